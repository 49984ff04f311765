package io.jenkins.plugins.stackorder.control;

import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.StackState;
import io.jenkins.plugins.stackorder.run.Plan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Standing;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.History;
import io.jenkins.plugins.stackorder.tool.Inventory;
import io.jenkins.plugins.stackorder.tool.RemovedValues;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Holds an apply to the states that its stacks own: none is shared, and none is left behind with its resources. */
final class StateChecks {
    private final Artifacts artifacts;
    private final Map<String, History> histories;

    /** Former states whose resources some stack of the run now holds. */
    private final Set<StackState> migrated = new HashSet<>();

    StateChecks(Artifacts artifacts, Map<String, History> histories, Collection<StackRecord> stacks)
            throws IOException {
        this.artifacts = artifacts;
        this.histories = histories;
        for (StackRecord stack : stacks) {
            StackState former = stack.subject().relations().movedFrom();
            if (stack.subject().relations().hasMoved() && stack.plan() != null && !createsAgain(stack, former)) {
                migrated.add(former);
            }
        }
    }

    /** Why the stack may not be applied. One that has no plan yet is looked at when it has, as that needs a review. */
    Optional<String> problem(StackRecord stack) {
        Relations relations = stack.subject().relations();
        StackState state = relations.state();
        StackState former = relations.movedFrom();

        if (!relations.sharedWith().isEmpty() && stack.standing() != Standing.PRUNED) {
            return Optional.of(
                    stack.key() + " shares the state " + state.name() + " with " + Removals.some(relations.sharedWith())
                            + ", so each would undo what the other applies. Leave that state to one of them, give the others"
                            + " their own key or workspace, and plan again.");
        }
        return !relations.hasMoved() || stack.plan() == null || migrated.contains(former)
                ? Optional.empty()
                : Optional.of(relations.whyNotMoved(stack.subject().tool()));
    }

    /** What a reviewer should know of a move that is allowed. */
    static Optional<String> note(StackRecord stack) {
        return Optional.of(stack.subject().relations())
                .filter(Relations::hasMoved)
                .map(Relations::move);
    }

    private boolean createsAgain(StackRecord stack, StackState former) throws IOException {
        Plan plan = stack.plan();
        if (plan == null || stack.standing().isDone() || stack.summary().adds() == 0) {
            return false;
        }
        String run = histories.getOrDefault(former.key(), History.NONE).run();
        Optional<Inventory> held = run.isEmpty() ? Optional.empty() : artifacts.resources(run, former.key());
        Set<String> added = Set.copyOf(stack.summary().added());
        if (held.isPresent() && held.get().items().stream().anyMatch(item -> added.contains(item.address()))) {
            return true;
        }
        return plan.facts().fromNothing()
                || RemovedValues.in(Removals.changes(artifacts, stack)).keepsNothing();
    }
}
