package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.engine.review.GroupedPlans;
import io.jenkins.plugins.stackorder.engine.review.PlanGroups;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.JobAttempt;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.store.BestEffort;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunDetails;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashSet;
import java.util.Set;

/**
 * Reports changes of a run's record to {@link Progress}. Each worker reports its own stacks, and the first worker also
 * those without a job.
 */
final class ProgressReporter {
    private static final Duration STILL_RUNNING_INTERVAL = Duration.ofSeconds(30);

    /** A run in which nothing has changed for so long waits for a slow stack, and the other plans need not. */
    private static final Duration PLANS_WAIT = Duration.ofSeconds(20);

    private final ExecutionContext context;
    private final RepoStore repo;
    private final RunDetails details;
    private final Set<String> reportedWaitReasons = new HashSet<>();
    private RunRecord lastReported;
    private final GroupedPlans plans;
    private boolean plansShown;
    private boolean plansWaiting;
    private long lastChangeAt = System.nanoTime();
    private volatile long lastReportedAt = System.nanoTime();

    ProgressReporter(ExecutionContext context, RepoStore repo, RunRecord told) {
        this.context = context;
        this.repo = repo;
        this.details = repo.runDetails(told.id());
        this.lastReported = told;
        this.plans = new GroupedPlans(PlanGroups.Plans.in(repo), context.progress()::plan);
    }

    void output(String key, String lines) {
        context.progress().output(key, lines);
        log(key, lines);
    }

    private void log(String key, String lines) {
        BestEffort.write(() -> details.log(key, lines));
    }

    void reportChanges(RunRecord run) throws IOException {
        RunRecord before = lastReported;
        lastReported = run;
        if (!run.warnings().equals(before.warnings())) {
            run.warnings().stream()
                    .filter(warning -> !before.warnings().contains(warning))
                    .forEach(warning -> context.progress().notice("Warning: " + warning));
        }
        if (run.interrupted() && !before.interrupted() && !run.status().isOver()) {
            context.progress()
                    .notice("Interrupted. Nothing new starts; waiting for running tools to save their state.");
        }
        for (ApprovalCheckpoint checkpoint : run.checkpoints()) {
            if (checkpoint.state() == ApprovalCheckpoint.State.WAITING
                    && !run.status().isOver()
                    && reportedWaitReasons.add(checkpoint.waitReason())) {
                context.progress()
                        .notice(checkpoint.waitReason()
                                + checkpoint
                                        .whoMayApprove()
                                        .map(who -> " " + who)
                                        .orElse("") + " Approvers decide on this build's Stackorder page.");
            }
        }
        for (StackRecord stack : run.changedSince(before)) {
            lastChangeAt = System.nanoTime();
            plansWaiting |= GroupedPlans.isGrouped(run, stack);
            JobAttempt attempt = stack.attempt();
            String reportingWorker =
                    attempt == null ? run.workers().stream().findFirst().orElse(context.worker()) : attempt.worker();
            if (stack.status() != before.stack(stack.key()).status() && reportingWorker.equals(context.worker())) {
                log(
                        stack.key(),
                        "--- " + Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + RunText.statusLine(stack));
                reportStatus(run, stack);
                lastReportedAt = System.nanoTime();
            }
        }
        boolean due = run.status().isOver()
                ? !plansShown
                : plansWaiting && System.nanoTime() - lastChangeAt > PLANS_WAIT.toNanos();
        if (due && context.progress().showsPlans() && run.workers().indexOf(context.worker()) == 0) {
            plansShown = run.status().isOver();
            plansWaiting = false;
            plans.print(run.stacks().stream()
                    .filter(stack -> GroupedPlans.isGrouped(run, stack))
                    .toList());
        }
    }

    private void reportStatus(RunRecord run, StackRecord stack) throws IOException {
        if (GroupedPlans.isGrouped(run, stack)) {
            context.progress().output(stack.key(), RunText.statusLine(stack));
            return;
        }
        boolean forReview = stack.hasChanges()
                && (stack.status() == StackStatus.PLANNED
                        || stack.status() == StackStatus.CHANGED
                        || (stack.status() == StackStatus.PENDING
                                && stack.spec().unreviewed()));
        context.progress()
                .statusChanged(stack, forReview ? repo.artifacts().text(stack).orElse("") : "");
    }

    void reportIfQuiet(RunRecord run) {
        if (System.nanoTime() - lastReportedAt > STILL_RUNNING_INTERVAL.toNanos()) {
            context.progress().stillRunning(run.runningStacks());
            lastReportedAt = System.nanoTime();
        }
    }
}
