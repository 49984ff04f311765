package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.lifecycle.StackLocks;
import io.jenkins.plugins.stackorder.lifecycle.UnlockWarnings;
import io.jenkins.plugins.stackorder.ownership.OwnershipIndex;
import io.jenkins.plugins.stackorder.pullrequest.authorization.ApplyAuthorizer;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.changes.PullRequestChanges;
import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.pullrequest.host.CheckRun;
import io.jenkins.plugins.stackorder.pullrequest.host.FailureKind;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestRecord;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.pullrequest.report.MergeGate;
import io.jenkins.plugins.stackorder.pullrequest.report.Replies;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.StackLock;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Handles the end of a pull request: auto-merge, the apply after its merge, and releasing its locks. */
final class ClosedPullRequests {
    private static final LocalTime REMINDER_TIME = LocalTime.of(8, 0);

    /** Other required checks, such as the apply build's own status, may need a while to turn green. */
    private static final Duration MERGE_RETRY_PERIOD = Duration.ofMinutes(10);

    /** How long a merged pull request with stacks left to apply is polled for a command. */
    private static final Duration POLL_PERIOD_AFTER_MERGE = Duration.ofDays(7);

    private static final String MERGE_SEEN = "merge";

    /** Merged into the default branch. A merge into any other counts as a close. */
    private static final String MERGED_INTO_DEFAULT = "landed";

    private final RepositoryContext repoContext;
    private final int number;

    ClosedPullRequests(RepositoryContext repoContext, int number) {
        this.repoContext = repoContext;
        this.number = number;
    }

    /**
     * Records the merge and, once, requests the apply that it calls for.
     *
     * @return whether the merge was seen for the first time
     */
    boolean handleMerge(RepositoryClient client) throws IOException {
        PullRequestState pullState = repoContext.pullState(number);
        PullRequest pull = pullState.pull();
        if (pull.state() != PullRequest.State.MERGED
                || pullState.pullRecord().doneOnce().contains(MERGE_SEEN)) {
            return false;
        }
        DefaultBranchPolicy policy = repoContext.policyOrDefaults(client);
        boolean due = ApplyAuthorizer.appliesOnMerge(pullState, policy)
                && !pull.closedAt().isBefore(repoContext.pullRequests().since())
                && (pullState.lastPlanRun() == null || pullState.rollsBack()
                        ? !PullRequestChanges.terraformPaths(repoContext.commits(client), policy, pull)
                                .isEmpty()
                        : pullState.stacks().stream().anyMatch(StackRecord::needsApply));
        BuildRequest buildRequest = repoContext
                .newBuildRequest(Verb.APPLY, Trigger.PUSH, pull.mergedBy(), pull, List.of(), 0)
                .withRunAndCommit(pullState.latestRun().map(RunRecord::id).orElse(""), pull.mergeCommit());
        boolean merged = pull.baseRef().equals(policy.branch());
        if (merged) {
            new OwnershipIndex(repoContext.repo()).acceptMerged(pullState.applies(), pullState.latestRun());
        }
        repoContext
                .pullRequests()
                .update(
                        number,
                        pullRecord -> (due ? pullRecord.with(buildRequest) : pullRecord)
                                .withDone(MERGE_SEEN)
                                .withDone(merged ? MERGED_INTO_DEFAULT : MERGE_SEEN));
        return true;
    }

    /** Releases the locks that are no longer needed, and comments on those that stay. It makes no request to GitHub. */
    void updateLocks() throws IOException {
        repoContext.repo().exclusively(() -> {
            PullRequestState pullState = repoContext.pullState(number);
            PullRequestRecord pullRecord = pullState.pullRecord();
            Set<String> held =
                    pullState.ownLocks().stream().map(StackLock::stackKey).collect(Collectors.toSet());
            List<String> lost = pullRecord.locked().stream()
                    .filter(key -> !held.contains(key) && !pullState.rolledBack())
                    .toList();
            if (!lost.isEmpty()) {
                repoContext.postComment(
                        number,
                        Replies.unlocked(
                                UUID.randomUUID().toString(),
                                "Somebody freed this pull request's locks in Jenkins:",
                                lost,
                                lost.stream()
                                        .map(key -> UnlockWarnings.ofUnmergedStack(number, key, pullState.applies()))
                                        .toList()));
            }
            boolean busy = pullState.applying()
                    || pullRecord.buildRequests().stream().anyMatch(buildRequest -> buildRequest.verb() == Verb.APPLY);
            if (!pullRecord.pull().open() && !busy) {
                boolean landed = pullRecord.doneOnce().contains(MERGED_INTO_DEFAULT);
                new StackLocks(repoContext.repo())
                        .release(
                                number,
                                lock -> lock.kept() != StackLock.HeldUntil.UNKNOWN && (landed || !lock.outlastsPlans()),
                                landed ? "the pull request was merged" : "the pull request was closed");
            }
            new StackLocks(repoContext.repo())
                    .setPullClosed(number, pullRecord.pull().state() == PullRequest.State.CLOSED);
            List<StackLock> kept = repoContext.repo().locks().stream()
                    .filter(lock -> lock.pull() == number && lock.outlastsPlans())
                    .toList();
            repoContext
                    .pullRequests()
                    .update(
                            number,
                            known -> known.withLocked(
                                    kept.stream().map(StackLock::stackKey).toList()));
            if (!kept.isEmpty()
                    && !busy
                    && (pullRecord.pull().state() == PullRequest.State.CLOSED
                            || pullRecord.doneOnce().contains(MERGE_SEEN))) {
                remindOfLocks(pullRecord, kept);
            }
            return kept;
        });
    }

    private void remindOfLocks(PullRequestRecord pullRecord, List<StackLock> kept) throws IOException {
        ZonedDateTime now = repoContext.clock().instant().atZone(ZoneOffset.UTC);
        LocalDate day =
                now.toLocalTime().isBefore(REMINDER_TIME) ? now.toLocalDate().minusDays(1) : now.toLocalDate();
        Instant due = day.atTime(REMINDER_TIME).toInstant(ZoneOffset.UTC);
        String warning = "warning-" + pullRecord.pull().closedAt().getEpochSecond();
        boolean warned = pullRecord.doneOnce().contains(warning);
        String actionKey = warned ? "reminder-" + day : warning;
        if (pullRecord.doneOnce().contains(actionKey)
                || (warned
                        && (due.isBefore(pullRecord.pull().closedAt())
                                || kept.stream()
                                        .noneMatch(lock -> lock.takenAt()
                                                .plus(Duration.ofDays(1))
                                                .isBefore(due))))) {
            return;
        }
        List<String> keys = kept.stream().map(StackLock::stackKey).toList();
        repoContext.postComment(
                number,
                Replies.aboutStacks(
                        actionKey,
                        "This pull request is closed, and still holds locks on",
                        keys,
                        pullRecord.doneOnce().contains(MERGED_INTO_DEFAULT)
                                ? "The result of their apply is unknown. Check their state, then comment `stackorder unlock`."
                                : "It changed these stacks, and the default branch does not have the change. Reopen and merge it, or comment"
                                        + " `stackorder rollback` to undo it. `stackorder unlock` frees the locks and leaves the change."));
        repoContext.audit(
                "stackorder",
                warned ? "lock_reminder" : "lock_warning",
                number,
                Map.of("stacks", String.join(", ", keys)));
        repoContext
                .pullRequests()
                .update(number, known -> known.withDone(actionKey).withDone("reminder-" + day));
    }

    /** Whether a pull request is closed and has no locks and nothing left to apply, so that it need not be polled. */
    static boolean canStopPolling(PullRequestState pullState, boolean unapplied, Instant now) {
        PullRequest pull = pullState.pull();
        if (pull.open() || !pullState.ownLocks().isEmpty()) {
            return false;
        }
        boolean needsApply = (unapplied || pullState.stacks().stream().anyMatch(StackRecord::needsApply))
                && pull.closedAt().plus(POLL_PERIOD_AFTER_MERGE).isAfter(now);
        return pull.state() == PullRequest.State.CLOSED
                || (pullState.pullRecord().doneOnce().contains(MERGE_SEEN) && !needsApply);
    }

    /** Whether {@code apply.auto_merge} asks for a merge that is not done yet. */
    static boolean isAutoMergeDue(PullRequestState pullState) {
        return pullState.pull().open()
                && pullState
                        .pullRecord()
                        .currentAttempt()
                        .filter(attempt -> !attempt.rules().autoMerge().isEmpty())
                        .isPresent()
                && pullState
                        .latestRun()
                        .filter(run -> run.status() == RunStatus.APPLIED
                                && !pullState.pullRecord().doneOnce().contains("merge-" + run.id()))
                        .isPresent()
                && MergeGate.of(pullState).result() == CheckRun.Result.SUCCESS;
    }

    /** GitHub merges only if the head is still the commit that was applied. */
    void autoMerge(RepositoryClient client, PullRequestState pullState) throws IOException {
        RunRecord apply = pullState.latestRun().orElseThrow();
        String actionKey = "merge-" + apply.id();
        try {
            PullRequest pull = repoContext.refresh(client, number).pull();
            Optional<String> method =
                    repoContext.policy(client).config().pullRequests().autoMerge();
            if (method.isPresent() && pull.open() && pull.baseRef().equals(client.defaultBranch())) {
                client.writer().merge(number, apply.spec().source().sha(), method.get());
                repoContext.audit(
                        apply.spec().origin().actor(),
                        "auto_merge",
                        number,
                        Map.of("sha", apply.spec().source().sha()));
            }
        } catch (IOException e) {
            FailureKind kind = client.classify(e);
            if (kind == FailureKind.OUTAGE || kind == FailureKind.RATE_LIMIT) {
                throw e;
            }
            if (kind == FailureKind.REJECTED
                    && Objects.requireNonNull(apply.finishedAt())
                            .plus(MERGE_RETRY_PERIOD)
                            .isAfter(repoContext.clock().instant())) {
                return;
            }
            repoContext.postComment(
                    number,
                    Replies.plain(
                            actionKey,
                            "Applied, but not merged.",
                            "GitHub said: " + FailureKind.describe(e) + ". Merge it by hand."));
        }
        repoContext.pullRequests().update(number, pullRecord -> pullRecord.withDone(actionKey));
    }
}
