package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.lifecycle.UnappliedChanges;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.LastApply;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/**
 * Finds out from stored runs which changes of the default branch are applied, or need no apply. Use an instance once.
 */
final class AppliedChanges {
    private static final int MAX_RUNS = 50;

    private final RepositoryContext repoContext;
    private final Map<String, ApplyHistory> histories;
    private final Map<Integer, PullRequestState> pullStates = new HashMap<>();

    AppliedChanges(RepositoryContext repoContext) throws IOException {
        this.repoContext = repoContext;
        this.histories = repoContext.repo().applyHistories();
    }

    /** The changes that are still unapplied. An applied change also covers the earlier changes of its stack. */
    List<UnappliedChanges.Change> removeApplied(List<UnappliedChanges.Change> changes) throws IOException {
        if (changes.isEmpty()) {
            return changes;
        }
        Map<String, UnappliedChanges.Change> oldest = new HashMap<>();
        changes.forEach(change -> oldest.putIfAbsent(change.key(), change));
        Map<String, List<Map.Entry<RunRecord, StackRecord>>> clean =
                upToDateStacksSince(changes.get(0).since());
        Set<String> settled = new HashSet<>();
        Deque<UnappliedChanges.Change> left = new ArrayDeque<>();
        for (int i = changes.size() - 1; i >= 0; i--) {
            UnappliedChanges.Change change = changes.get(i);
            if (settled.contains(change.key())
                    || isInApplyHistory(change, oldest.get(change.key()))
                    || isAppliedByItsPullRequest(change)
                    || clean.getOrDefault(change.key(), List.of()).stream()
                            .anyMatch(found -> provesApplied(found.getKey(), found.getValue(), change))) {
                settled.add(change.key());
            } else {
                left.addFirst(change);
            }
        }
        return List.copyOf(left);
    }

    private boolean isInApplyHistory(UnappliedChanges.Change change, UnappliedChanges.Change oldest) {
        ApplyHistory history = histories.getOrDefault(change.key(), ApplyHistory.NONE);
        LastApply last = history.last();
        if (last == null) {
            // A revert, of a stack that no apply has touched.
            return history.run().isEmpty()
                    && !oldest.before().matches(oldest.content())
                    && change.content().matches(oldest.before())
                    && histories.keySet().stream().noneMatch(key -> key.startsWith(change.key() + ":"));
        }
        return last.fullyApplied(change.content())
                && (!change.before().matches(change.content())
                        || history.settledAt().isAfter(change.since()));
    }

    private boolean isAppliedByItsPullRequest(UnappliedChanges.Change change) throws IOException {
        if (!change.planned()) {
            return false;
        }
        if (!pullStates.containsKey(change.pull())) {
            pullStates.put(change.pull(), repoContext.pullState(change.pull()));
        }
        PullRequestState pullState = pullStates.get(change.pull());
        return pullState.lastPlanRun() != null
                && !pullState.running()
                && !pullState.rollsBack()
                && pullState.stacks().stream()
                        .filter(stack -> StackKey.isWithin(stack.key(), change.key()))
                        .allMatch(stack -> !stack.leavesCodeUnapplied()
                                && (stack.validity() == PlanValidity.SETTLED
                                        || (stack.validity().isUsable() && !stack.needsApply())));
    }

    private static boolean provesApplied(RunRecord run, StackRecord stack, UnappliedChanges.Change change) {
        SavedPlan plan = stack.plan();
        return plan != null
                && plan.begunAt().isAfter(change.since())
                && ((run.spec().source().sha().equals(change.commit())
                                && stack.key().equals(change.key()))
                        || stack.spec().inputs().fingerprint().matches(change.content()));
    }

    /** The stacks that recent runs planned in whole, and then applied or found to have no changes, by key. */
    private Map<String, List<Map.Entry<RunRecord, StackRecord>>> upToDateStacksSince(Instant since) throws IOException {
        Map<String, List<Map.Entry<RunRecord, StackRecord>>> clean = new HashMap<>();
        for (String id :
                repoContext.repo().runs().ids().stream().limit(MAX_RUNS).toList()) {
            RunRecord run = repoContext.repo().runs().find(id).orElse(null);
            if (run == null || run.spec().createdAt().isBefore(since)) {
                break;
            }
            BiConsumer<String, StackRecord> add = (key, stack) ->
                    clean.computeIfAbsent(key, absent -> new ArrayList<>()).add(Map.entry(run, stack));
            run.stacks().stream().filter(AppliedChanges::isUpToDate).forEach(stack -> add.accept(stack.key(), stack));
            // Instances that the graph has as one stack share its fingerprint, and count only if all are up to date.
            run.stacks().stream()
                    .collect(Collectors.groupingBy(
                            stack -> StackKey.parse(stack.key()).path()))
                    .forEach((path, instances) -> instances.stream()
                            .filter(AppliedChanges::isUpToDate)
                            .findFirst()
                            .filter(first -> instances.stream()
                                    .allMatch(stack -> isUpToDate(stack)
                                            || (stack.plan() == null && stack.validity() == PlanValidity.SETTLED)))
                            .ifPresent(first -> add.accept(path, first)));
        }
        return clean;
    }

    private static boolean isUpToDate(StackRecord stack) {
        return stack.plan() != null
                && !stack.partial()
                && !stack.spec().destroys()
                && (stack.validity() == PlanValidity.SETTLED
                        || (stack.validity() == PlanValidity.EXACT && !stack.hasChanges()));
    }
}
