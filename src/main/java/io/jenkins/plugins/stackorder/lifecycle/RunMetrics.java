package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.run.JobAttempt;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSpec;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.support.metrics.Metric;

/** Counts runs, stacks and checks as their records change. */
final class RunMetrics {

    private RunMetrics() {}

    static void runStarted(RunSpec spec) {
        Metric.RUNS_CREATED_TOTAL.count(spec.origin().trigger(), spec.mode());
        Metric.RUNS_TOTAL.count(
                spec.mode() == Mode.APPLY ? RunStatus.APPLYING : RunStatus.PLANNING,
                spec.origin().trigger(),
                spec.mode());
    }

    static void runChanged(RunRecord before, RunRecord after) {
        if (after.status() != before.status()) {
            Metric.RUNS_TOTAL.count(after.status(), after.spec().origin().trigger(), after.mode());
        }

        for (StackRecord stack : after.changedSince(before)) {
            StackRecord was = before.stack(stack.key());
            StackStatus status = stack.status();

            JobAttempt job = stack.attempt();
            if (status != was.status() && status != StackStatus.PENDING && !status.isRunning()) {
                Metric.STACK_FINISHED_TOTAL.count(after.mode(), status);
                if (was.status().isRunning() && job != null) {
                    Metric.STACK_DURATION_SECONDS.observe(job.duration(), after.mode());
                }
            }
            stack.checks().stream()
                    .filter(check -> !was.checks().contains(check))
                    .forEach(check -> Metric.CHECKS_TOTAL.count(check.name(), check.status()));
            if (was.drift().isEmpty()) {
                stack.drift().ifPresent(drift -> Metric.DRIFT_CHECKS_TOTAL.count(drift.kind()));
            }
        }
    }
}
