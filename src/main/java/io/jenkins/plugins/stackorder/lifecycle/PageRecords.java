package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.run.JobAttempt;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.BestEffort;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunDetails;

/** Keeps the records that the pages read in step with the runs: earlier jobs, stack histories and deployed graphs. */
final class PageRecords {
    private PageRecords() {}

    static void runChanged(RepoStore repo, RunRecord before, RunRecord after) {

        for (StackRecord stack : after.changedSince(before)) {
            JobAttempt old = before.stack(stack.key()).attempt();
            JobAttempt job = stack.attempt();
            if (old != null && job != null && old.phase() != job.phase()) {
                BestEffort.write(() -> repo.runDetails(after.id()).add(new RunDetails.EarlierJob(stack.key(), old)));
            }
        }
    }

    static void lateResultRecorded(RepoStore repo, RunRecord run, StackRecord stack) {
        BestEffort.write(() -> repo.stackHistory().recordLateResult(run, stack, repo.artifacts()));
    }

    static void runEnded(RepoStore repo, RunRecord run) {
        BestEffort.write(() -> repo.stackHistory().record(run, repo.artifacts()));
        boolean tried = run.mode() == Mode.APPLY && run.stacks().stream().anyMatch(stack -> stack.attempt() != null);
        if (tried || run.status() == RunStatus.APPLIED) {
            BestEffort.write(
                    () -> repo.graphs().markDeployed(run.spec().source().sha()));
        }
    }
}
