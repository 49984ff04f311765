package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Progress as text. Every line names its stack and a plan is one block, so parallel stacks stay readable. */
@Restricted(NoExternalUse.class)
public final class ConsoleProgress implements Progress {
    /** For what nobody reads. */
    public static final Consumer<String> DISCARD = text -> {};

    private final Consumer<String> progress;
    private final Consumer<String> plans;

    /** Each consumer is given whole lines, the last one ended. */
    public ConsoleProgress(Consumer<String> progress, Consumer<String> plans) {
        this.progress = progress;
        this.plans = plans;
    }

    @Override
    public void runStarted(RunRecord run) {
        run.warnings().forEach(warning -> notice("Warning: " + warning));
        long count = run.stacks().stream()
                .filter(stack -> stack.status() != StackStatus.SKIPPED)
                .count();
        String verb =
                switch (run.mode()) {
                    case PLAN -> "Planning ";
                    case APPLY -> "Applying ";
                    case DRIFT -> "Checking ";
                };
        notice(verb + RunText.stacks(count) + " at commit "
                + run.spec().source().shortSha() + " (run " + run.id() + ")");
    }

    @Override
    public void output(String key, String lines) {
        progress.accept(lines.lines()
                .filter(line -> !line.isBlank())
                .map(line -> "[" + key + "] " + line + "\n")
                .collect(Collectors.joining()));
    }

    @Override
    public void statusChanged(StackRecord stack, String planText) {
        output(stack.key(), RunText.statusLine(stack));
        if (!planText.isEmpty() || (stack.hasChanges() && stack.status() == StackStatus.PLANNED)) {
            plans.accept(RunText.plan(stack, planText));
        }
        if (stack.attempt() != null
                && stack.job().phase() != Phase.APPLY
                && !stack.status().isRunning()) {
            RunText.findings(stack).forEach(plans);
        }
    }

    @Override
    public void plan(String block) {
        plans.accept(block);
    }

    @Override
    public boolean showsPlans() {
        return plans != DISCARD;
    }

    @Override
    public void stillRunning(List<StackRecord> running) {
        Instant now = Instant.now();
        if (!running.isEmpty()) {
            notice(running.stream()
                    .map(stack -> stack.key() + " ("
                            + RunText.duration(Duration.between(stack.job().startedAt(), now)) + ")")
                    .collect(Collectors.joining(", ", "Still running: ", "")));
        }
    }

    @Override
    public void notice(String message) {
        progress.accept(message + "\n");
    }
}
