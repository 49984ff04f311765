package io.jenkins.plugins.stackorder.pullrequest.record;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.graph.Move;
import io.jenkins.plugins.stackorder.graph.Moves;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.LocksByStack;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A pull request's record, with the runs and locks that it refers to.
 *
 * @param lastPlanRun the plan run of its present head, unless there is none or it is superseded
 * @param applies oldest first, of any head
 * @param locks its own, and those on its stacks
 * @param overwritten the stacks that it applied and that somebody else has applied since
 */
@Restricted(NoExternalUse.class)
public record PullRequestState(
        PullRequestRecord pullRecord,
        @CheckForNull RunRecord lastPlanRun,
        List<RunRecord> applies,
        List<StackLock> locks,
        Set<String> overwritten) {
    public static PullRequestState read(RepoStore repo, PullRequestRecord pullRecord) throws IOException {
        String planRun = pullRecord.currentAttempt().map(PlanAttempt::run).orElse("");
        RunRecord plans =
                repo.runs().find(planRun).filter(run -> !run.superseded()).orElse(null);
        List<RunRecord> applies = new ArrayList<>();
        for (BuildLink buildLink : pullRecord.applyBuilds()) {
            repo.runs().find(buildLink.run()).ifPresent(applies::add);
        }
        List<StackRecord> planned = plans == null ? List.of() : plans.stacks();
        List<StackLock> all = repo.locks();
        LocksByStack held = new LocksByStack(all);
        Set<StackLock> onPlanned = planned.stream()
                .flatMap(stack -> held.covering(stack.spec()).stream())
                .collect(Collectors.toSet());
        List<StackLock> locks = all.stream()
                .filter(lock -> lock.pull() == pullRecord.number() || onPlanned.contains(lock))
                .toList();
        PullRequestState pullState = new PullRequestState(pullRecord, plans, applies, locks, Set.of());
        Map<String, ApplyHistory> histories = repo.applyHistories();
        Set<String> own = applies.stream().map(RunRecord::id).collect(Collectors.toSet());
        Set<String> overwritten = pullState.stacks().stream()
                .filter(stack -> pullRecord.pull().open() && stack.validity().isDone() && stack.hasChanges())
                .filter(stack -> {
                    ApplyHistory history = histories.getOrDefault(stack.key(), ApplyHistory.NONE);
                    return !own.contains(history.run()) && history.changedAt().isAfter(appliedAt(applies, stack));
                })
                .map(StackRecord::key)
                .collect(Collectors.toSet());
        return new PullRequestState(pullRecord, plans, applies, locks, overwritten);
    }

    private static Instant appliedAt(List<RunRecord> applies, StackRecord stack) {
        return applies.stream()
                .filter(run -> run.find(stack.key())
                        .filter(own -> own.status() == StackStatus.APPLIED)
                        .isPresent())
                .map(run -> Objects.requireNonNullElse(run.finishedAt(), Instant.MAX))
                .max(Comparator.naturalOrder())
                .orElse(Instant.MAX);
    }

    public PullRequest pull() {
        return pullRecord.pull();
    }

    /** The applies of the present plans. */
    public List<RunRecord> currentApplies() {
        return applies.stream()
                .filter(run -> lastPlanRun != null && run.spec().planRun().equals(lastPlanRun.id()))
                .toList();
    }

    /** The run that the next apply goes on from: the last apply of the present plans, or else those plans. */
    public Optional<RunRecord> latestRun() {
        return currentApplies().stream().reduce((earlier, later) -> later).or(() -> Optional.ofNullable(lastPlanRun));
    }

    /** Each stack as the last run that handled it left it, with its present validity and checks. */
    public List<StackRecord> stacks() {
        if (lastPlanRun == null) {
            return List.of();
        }
        Map<String, StackRecord> stacks = lastPlanRun.byKey();
        for (RunRecord apply : currentApplies()) {
            for (StackRecord stack : apply.stacks()) {
                stacks.computeIfPresent(
                        stack.key(),
                        (key, earlier) -> stack.status() == StackStatus.SKIPPED
                                ? earlier.withValidity(stack.validity())
                                : stack.withChecksOf(earlier));
            }
        }
        return List.copyOf(stacks.values());
    }

    /** The stacks whose state an apply of earlier plans has changed since the present plans were made. */
    public List<String> changedSincePlan() {
        if (lastPlanRun == null) {
            return List.of();
        }
        Map<String, StackRecord> present =
                stacks().stream().collect(Collectors.toMap(StackRecord::key, stack -> stack));
        return applies.stream()
                .filter(run -> !run.spec().planRun().equals(lastPlanRun.id()))
                .flatMap(run -> run.stacks().stream())
                .filter(stack -> stack.hasChanges()
                        && stack.attempt() != null
                        && stack.job().launchRecorded())
                .filter(stack -> Objects.requireNonNullElse(stack.job().finishedAt(), Instant.MAX)
                        .isAfter(stateKnownAt(present.get(stack.key()), lastPlanRun)))
                .map(StackRecord::key)
                .distinct()
                .toList();
    }

    /**
     * Up to when the present plans reflect a stack's state. A stack that is done has met the preconditions since, so it
     * is current.
     */
    private static Instant stateKnownAt(@CheckForNull StackRecord stack, RunRecord plans) {
        SavedPlan plan = stack == null ? null : stack.plan();
        if (plan == null) {
            return plans.spec().createdAt();
        }
        return stack.validity().isDone() ? Instant.MAX : plan.begunAt();
    }

    /** Whether its present plans are those of a rollback, and so of the default branch's code. */
    public boolean rollsBack() {
        return lastPlanRun != null && lastPlanRun.rollsBack();
    }

    /** Whether such plans are applied in full. */
    public boolean rolledBack() {
        return rollsBack() && latestRun().filter(RunRecord::appliedInFull).isPresent();
    }

    public boolean applying() {
        return applies.stream().anyMatch(run -> !run.status().isOver());
    }

    public boolean running() {
        return applying() || (lastPlanRun != null && !lastPlanRun.status().isOver());
    }

    public List<StackLock> ownLocks() {
        return locks.stream().filter(lock -> lock.pull() == pullRecord.number()).toList();
    }

    /** Somebody else's lock on a stack that still has something to apply. */
    public Optional<StackLock> blockingLock(StackRecord stack) {
        return locks.stream()
                .filter(lock ->
                        stack.hasUnappliedChanges() && lock.pull() != pullRecord.number() && lock.covers(stack.spec()))
                .findFirst();
    }

    /** The page of the build that began a run, or empty. */
    public String buildUrl(String run) {
        return pullRecord.applyBuilds().stream()
                .filter(buildLink -> buildLink.run().equals(run))
                .findFirst()
                .map(BuildLink::url)
                .orElse("");
    }

    /** The commit whose code the pull request last applied to a stack, unless it has since destroyed the stack or moved its whole state. */
    public Optional<String> lastAppliedCommit(String key) {
        String commit = null;
        for (RunRecord run : applies) {
            StackRecord stack = run.find(key)
                    .filter(own -> own.attempt() != null && own.job().launchRecorded())
                    .orElse(null);
            if (run.find(key).filter(PullRequestState::gaveUpItsState).isPresent()) {
                commit = null;
            } else if (stack != null && !stack.spec().destroys()) {
                commit = run.spec().source().sha();
            } else if (stack != null) {
                commit = stack.status() == StackStatus.APPLIED
                        ? null
                        : stack.spec().destroyFrom();
            }
        }
        return Optional.ofNullable(commit).filter(sha -> !sha.isEmpty());
    }

    private static boolean gaveUpItsState(StackRecord stack) {
        Moves moves = stack.spec().relations().moves();
        return stack.status() == StackStatus.APPLIED
                && moves.hasFormerCode()
                && moves.entries().stream().anyMatch(Move::takesWholeState);
    }

    /** The stacks that it applied, still has locked and no longer has, and whose destruction is not planned. */
    public List<String> orphanedStacks() {
        RunRecord run = lastPlanRun;
        return run == null
                ? List.of()
                : ownLocks().stream()
                        .filter(StackLock::outlastsPlans)
                        .map(StackLock::stackKey)
                        .filter(key -> run.spec().removed().contains(key)
                                && run.find(key).isEmpty()
                                && lastAppliedCommit(key).isPresent())
                        .toList();
    }
}
