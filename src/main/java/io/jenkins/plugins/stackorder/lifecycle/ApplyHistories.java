package io.jenkins.plugins.stackorder.lifecycle;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.LastApply;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Keeps each stack's {@link ApplyHistory} in step with the applies of it. */
final class ApplyHistories {
    private ApplyHistories() {}

    /** Written before the run's record: after a crash between the two, plans look stale rather than fresh. */
    static void record(RepoStore repo, RunRecord before, RunRecord after, Instant now) throws IOException {

        List<StackRecord> moved = after.changedSince(before).stream()

                // A stack with nothing left to move was not planned, so nothing is known of it.
                .filter(stack ->
                        after.mode() == Mode.APPLY || !stack.spec().reasons().equals(List.of(Reason.MOVE)))
                .filter(stack -> hasApplyProgressed(before.stack(stack.key()), stack))
                .toList();
        boolean ended = after.mode() == Mode.APPLY
                && after.status().isOver()
                && !before.status().isOver();
        if (moved.isEmpty() && !ended) {
            return;
        }
        Map<String, ApplyHistory> stored = repo.applyHistories();
        Map<String, ApplyHistory> changed = new HashMap<>();
        Function<String, ApplyHistory> histories =
                key -> changed.getOrDefault(key, stored.getOrDefault(key, ApplyHistory.NONE));
        for (StackRecord stack : moved) {
            ApplyHistory old = histories.apply(stack.key());
            boolean idle = stack.status() == StackStatus.NOOP
                    || before.stack(stack.key()).validity().isDone();
            changed.put(stack.key(), idle ? confirmed(old, after, stack, now) : attempted(old, after, stack, now));
        }
        if (ended) {
            confirmEarlyReaders(histories, changed, after, now);
        }
        if (!changed.isEmpty()) {
            repo.saveApplyHistories(changed);
        }
    }

    private static boolean hasApplyProgressed(StackRecord before, StackRecord after) {
        if (before.validity().isDone()) {
            return before.status().isRunning()
                    && (after.status() == StackStatus.APPLIED || after.status() == StackStatus.NOOP);
        }
        boolean attempted =
                after.validity() == PlanValidity.SPENT || after.validity().isDone();
        return attempted && (after.validity() != before.validity() || after.status() != before.status());
    }

    /**
     * A reader that was applied before its upstream, and needs no new plan, uses none of the outputs that changed after
     * it.
     */
    private static void confirmEarlyReaders(
            Function<String, ApplyHistory> histories, Map<String, ApplyHistory> changed, RunRecord run, Instant now) {
        for (StackRecord stack : run.stacks()) {
            ApplyHistory own = histories.apply(stack.key());
            boolean early = stack.spec().reads().stream()
                    .anyMatch(read -> histories.apply(read.key()).run().equals(run.id())
                            && histories.apply(read.key()).changedFor(read).isAfter(own.settledAt()));
            if (early && stack.validity() == PlanValidity.SETTLED && stack.status() != StackStatus.SKIPPED) {
                changed.put(stack.key(), confirmed(own, run, stack, now));
            }
        }
    }

    private static ApplyHistory confirmed(ApplyHistory old, RunRecord run, StackRecord stack, Instant now) {
        // A pruned stack was not planned, so its last apply stays. One that is disabled in its sequence gets none, and
        // is selected by the diff alone.
        LastApply last = stack.spec().inSequence() && stack.status() == StackStatus.NOOP
                ? null
                : stack.plan() == null ? old.last() : lastApply(run, stack, true);
        return new ApplyHistory(
                old.run(),
                old.changedAt(),
                old.outputsChangedAt(),
                isPartial(stack) ? old.settledAt() : now,
                old.millis(),
                last);
    }

    /** Such an apply does not bring a stack up to date with its upstreams either. */
    private static boolean isPartial(StackRecord stack) {
        return stack.partial() && stack.leavesCodeUnapplied();
    }

    private static ApplyHistory attempted(ApplyHistory old, RunRecord run, StackRecord stack, Instant now) {
        boolean applied = stack.validity().isDone();
        return new ApplyHistory(
                run.id(),
                stack.hasChanges() ? now : old.changedAt(),
                stack.changedOutputs().isEmpty() && !isChangedElsewhere(stack) ? old.outputsChangedAt() : now,
                applied && !isPartial(stack) ? now : Instant.EPOCH,
                applied && stack.hasChanges() && !isPartial(stack)
                        ? stack.job().duration().toMillis()
                        : old.millis(),
                lastApply(run, stack, applied));
    }

    /**
     * The apply stores outputs that were changed elsewhere, so afterwards only the time of the change shows that a
     * reader is out of date.
     */
    private static boolean isChangedElsewhere(StackRecord stack) {
        SavedPlan plan = stack.plan();
        return plan != null && !plan.facts().changedElsewhere().isEmpty();
    }

    @CheckForNull
    private static LastApply lastApply(RunRecord run, StackRecord stack, boolean done) {
        Fingerprint fingerprint = stack.spec().inputs().fingerprint();
        if (stack.spec().destroys() || fingerprint.equals(Fingerprint.UNKNOWN)) {
            return null;
        }
        boolean partial = stack.leavesCodeUnapplied()
                || run.spec().policy().plannedParts(stack.key()).isPresent();
        return new LastApply(fingerprint, run.spec().source().sha(), done && !partial);
    }
}
