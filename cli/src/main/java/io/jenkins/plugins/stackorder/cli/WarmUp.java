package io.jenkins.plugins.stackorder.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.engine.ScannedStack;
import io.jenkins.plugins.stackorder.engine.reuse.PlanReuse;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.ownership.inventory.Inventory;
import io.jenkins.plugins.stackorder.plan.Diff;
import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.seal.Seal;
import io.jenkins.plugins.stackorder.store.StackHistoryStore;
import io.jenkins.plugins.stackorder.support.Json;
import java.util.Collections;
import java.util.List;

/** Prepares the JSON serializers on a second processor while the main thread reads the options and the checkout. */
final class WarmUp implements Runnable {
    private static final List<String> RUN_COMMANDS = List.of("plan", "apply", "drift");

    private final boolean forRun;

    private WarmUp(boolean forRun) {
        this.forRun = forRun;
    }

    static void startInBackground(String... arguments) {
        List<String> words = List.of(arguments);
        boolean forRun = !Collections.disjoint(RUN_COMMANDS, words);
        if (Runtime.getRuntime().availableProcessors() > 1 && (forRun || words.contains("json"))) {
            Thread thread = new Thread(new WarmUp(forRun), "stackorder warm-up");
            thread.setDaemon(true);
            thread.start();
        }
    }

    @Override
    public void run() {
        // Each call makes Jackson introspect and cache its type.
        Json.MAPPER.writerFor(ObjectNode.class);
        if (!forRun) {
            return;
        }
        Json.STRICT.writerFor(RunRecord.class);
        Json.STRICT.readerFor(RunRecord.class);
        Json.STRICT.writerFor(StackRecord.class);
        PlanReuse.prepareJson();
        Json.STRICT.readerFor(Diff.class);
        List.of(Job.class, ScannedStack.class, Seal.class, Outputs.class, Diff.class)
                .forEach(Json.MAPPER::writerFor);
        // A run's end needs these.
        Json.MAPPER.readerFor(Inventory.class);
        Json.STRICT.readerFor(StackHistoryStore.Latest.class);
        Json.STRICT.writerFor(StackHistoryStore.Latest.class);
    }
}
