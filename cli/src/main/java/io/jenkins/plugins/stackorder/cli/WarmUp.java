package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.engine.Target;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.seal.Seal;
import io.jenkins.plugins.stackorder.tool.Diff;
import io.jenkins.plugins.stackorder.tool.Job;
import io.jenkins.plugins.stackorder.tool.Json;
import io.jenkins.plugins.stackorder.tool.Outputs;
import java.util.Collections;
import java.util.List;

/** Does on a second processor what every run has to do once, while the first reads the options and the checkout. */
final class WarmUp implements Runnable {
    private static final List<String> RUNNING = List.of("plan", "apply", "drift");

    private WarmUp() {}

    static void beside(String... arguments) {
        if (Runtime.getRuntime().availableProcessors() > 1 && !Collections.disjoint(RUNNING, List.of(arguments))) {
            Thread thread = new Thread(new WarmUp(), "stackorder warm-up");
            thread.setDaemon(true);
            thread.start();
        }
    }

    @Override
    public void run() {
        // Each of these looks into the types that it is for.
        Json.STRICT.writerFor(RunRecord.class);
        Json.STRICT.readerFor(RunRecord.class);
        Json.STRICT.writerFor(StackRecord.class);
        List.of(Job.class, Target.class, Seal.class, Outputs.class, Diff.class).forEach(Json.MAPPER::writerFor);
    }
}
