package io.jenkins.plugins.stackorder.control;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.run.Plan;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.Standing;
import io.jenkins.plugins.stackorder.store.History;
import io.jenkins.plugins.stackorder.store.LastApply;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps each stack's {@link History} in step with the applies of it. */
final class Histories {
    private Histories() {}

    /** Written before the run's record: after a crash between the two, plans look stale rather than fresh. */
    static void record(RepoStore repo, RunRecord before, RunRecord after, Instant now) throws IOException {
        Map<String, StackRecord> earlier = before.byKey();
        List<StackRecord> moved = after.stacks().stream()
                .filter(stack -> moved(earlier.get(stack.key()), stack))
                .toList();
        if (moved.isEmpty()) {
            return;
        }
        Map<String, History> histories = new HashMap<>(repo.histories());
        moved.forEach(stack ->
                histories.put(stack.key(), next(histories.getOrDefault(stack.key(), History.NONE), after, stack, now)));
        repo.saveHistories(histories);
    }

    private static boolean moved(StackRecord before, StackRecord after) {
        boolean attempted = after.standing() == Standing.SPENT || after.standing() == Standing.SETTLED;
        return attempted && (after.standing() != before.standing() || after.status() != before.status());
    }

    private static History next(History old, RunRecord run, StackRecord stack, Instant now) {
        if (stack.status() == StackStatus.NOOP) {
            // Nothing has looked at a stack that was pruned. A stage that is turned off goes by the diff.
            LastApply last = stack.subject().stage() != null
                    ? null
                    : stack.plan() == null ? old.last() : lastApply(run, stack, true);
            return new History(old.run(), old.changedAt(), old.outputsChangedAt(), now, old.millis(), last);
        }
        boolean applied = stack.status() == StackStatus.APPLIED;
        return new History(
                run.id(),
                stack.hasChanges() ? now : old.changedAt(),
                stack.changedOutputs().isEmpty() ? old.outputsChangedAt() : now,
                applied ? now : Instant.EPOCH,
                applied && stack.hasChanges() ? stack.job().duration().toMillis() : old.millis(),
                lastApply(run, stack, applied));
    }

    @CheckForNull
    private static LastApply lastApply(RunRecord run, StackRecord stack, boolean done) {
        Fingerprint fingerprint = stack.subject().inputs().fingerprint();
        if (stack.subject().destroys() || fingerprint.equals(Fingerprint.UNKNOWN)) {
            return null;
        }
        Plan plan = stack.plan();
        boolean partial = (plan != null && plan.facts().partial())
                || run.terms().policy().authoring().components().containsKey(stack.key());
        return new LastApply(fingerprint, run.terms().source().sha(), done && !partial);
    }
}
