package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.graph.Moves;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.StackState;
import io.jenkins.plugins.stackorder.plan.RemovedValues;
import io.jenkins.plugins.stackorder.plan.StateResources;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.Artifacts;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** Checks that no stack of an apply shares its state with another, or moves to a new state without its resources. */
final class StateChecks {
    private final Artifacts artifacts;
    private final Map<String, ApplyHistory> histories;

    /** Former states whose resources some stack of the run now holds. */
    private final Set<StackState> migrated = new HashSet<>();

    StateChecks(Artifacts artifacts, Map<String, ApplyHistory> histories, Collection<StackRecord> stacks)
            throws IOException {
        this.artifacts = artifacts;
        this.histories = histories;
        for (StackRecord stack : stacks) {
            StackState former = stack.spec().relations().movedFrom();
            if (stack.spec().relations().hasMoved()
                    && stack.plan() != null
                    && (takesOver(stack, former) || !createsAgain(stack, former))) {
                migrated.add(former);
            }
        }
    }

    /** Why the stack may not be applied. One that has no plan yet is looked at when it has, as that needs a review. */
    Optional<String> problem(StackRecord stack) {
        Relations relations = stack.spec().relations();
        StackState state = relations.state();
        StackState former = relations.movedFrom();

        if (!relations.sharedWith().isEmpty() && stack.validity() != PlanValidity.PRUNED) {
            return Optional.of(stack.key() + " shares the state "
                    + Objects.toString(stack.spec().stateId(), state.name()) + " with "
                    + ApplyOrderResolver.abbreviate(relations.sharedWith())
                    + ", so each would undo what the other applies. Leave that state to one of them, give the others"
                    + " their own key or workspace, and plan again.");
        }
        return !relations.hasMoved() || stack.plan() == null || migrated.contains(former)
                ? Optional.empty()
                : Optional.of(relations.moveRefusalMessage());
    }

    /** What a reviewer should know of a move that is allowed. */
    static Optional<String> note(StackRecord stack) {
        return Optional.of(stack.spec().relations()).filter(Relations::hasMoved).map(Relations::moveMessage);
    }

    private static boolean takesOver(StackRecord stack, StackState former) {
        return stack.summary().transfers().stream()
                .anyMatch(
                        each -> each.incoming() && Moves.stackOf(each.source()).equals(former.key()));
    }

    private boolean createsAgain(StackRecord stack, StackState former) throws IOException {
        SavedPlan plan = stack.plan();
        if (plan == null || stack.validity().isDone() || stack.summary().adds() == 0) {
            return false;
        }
        String run = histories.getOrDefault(former.key(), ApplyHistory.NONE).run();
        Optional<StateResources> held = run.isEmpty() ? Optional.empty() : artifacts.resources(run, former.key());
        Set<String> added = Set.copyOf(stack.summary().added());
        if (held.isPresent() && held.get().items().stream().anyMatch(item -> added.contains(item.address()))) {
            return true;
        }
        return plan.facts().fromNothing()
                || RemovedValues.in(ApplyOrderResolver.changes(artifacts, stack))
                        .keepsNothing();
    }
}
