package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The stacks that a pull request has changed, and that a rollback takes back to the default branch. */
final class RollbackStacks {
    private final Set<String> changed = new TreeSet<>();
    private final Set<String> states = new HashSet<>();

    /** A stack whose lock was freed still counts, until somebody else applies it. */
    RollbackStacks(RepoStore repo, PullRequestState pullState) throws IOException {
        for (StackLock lock : pullState.ownLocks()) {
            if (lock.outlastsPlans()) {
                changed.add(lock.stackKey());
                Optional.ofNullable(lock.stateId()).ifPresent(states::add);
            }
        }
        Map<String, ApplyHistory> histories = repo.applyHistories();
        Set<String> own = pullState.applies().stream()
                .filter(run -> !run.rollsBack())
                .map(RunRecord::id)
                .collect(Collectors.toSet());
        pullState.applies().stream()
                .filter(run -> own.contains(run.id()))
                .flatMap(run -> run.stacks().stream())
                .filter(stack -> stack.hasChanges()
                        && stack.attempt() != null
                        && stack.job().launchRecorded())
                .filter(stack -> own.contains(
                        histories.getOrDefault(stack.key(), ApplyHistory.NONE).run()))
                .forEach(stack -> {
                    changed.add(stack.key());
                    Optional.ofNullable(stack.spec().stateId()).ifPresent(states::add);
                });
    }

    Set<String> changed() {
        return changed;
    }

    /** Those that the default branch has, under whatever name, and their dependents. */
    Set<String> toRestore(Graph graph) {
        return graph.withDependents(Stream.concat(
                        changed.stream().map(graph::keyFor).filter(graph::has),
                        graph.stacks().stream()
                                .filter(stack -> states.contains(stack.stateId()))
                                .map(Stack::key))
                .toList());
    }
}
