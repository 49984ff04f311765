package io.jenkins.plugins.stackorder.graph;

import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A stack's upstreams and its state, before the change and after it.
 *
 * @param formerUpstreams the stacks that it needed at the base commit, or when it was last applied
 * @param formerOutputs by stack, the outputs that it is known to have used then, and the resources that it looked up
 * @param movedFrom the state that it had then, if that is another; else {@link StackState#NONE}
 * @param sharedWith some of the other stacks that have its state
 */
@Restricted(NoExternalUse.class)
public record Relations(
        Set<String> formerUpstreams,
        Map<String, Set<String>> formerOutputs,
        StackState state,
        StackState movedFrom,
        List<String> sharedWith,
        @MayBeAbsent Moves moves) {
    public static final Relations NONE =
            new Relations(Set.of(), Map.of(), StackState.NONE, StackState.NONE, List.of(), Moves.NONE);

    public Relations {
        formerUpstreams = new TreeSet<>(formerUpstreams);
        moves = Objects.requireNonNullElse(moves, Moves.NONE);
    }

    public boolean hasMoved() {
        return !movedFrom.equals(StackState.NONE);
    }

    public Relations withMovedFrom(StackState from) {
        return new Relations(formerUpstreams, formerOutputs, state, from, sharedWith, moves);
    }

    public Relations withFormer(Set<String> upstreams, Map<String, Set<String>> outputs) {
        return new Relations(upstreams, outputs, state, movedFrom, sharedWith, moves);
    }

    public Relations withSharedState(List<String> others) {
        return new Relations(formerUpstreams, formerOutputs, state, movedFrom, others, moves);
    }

    public Relations withMoves(Moves found) {
        return new Relations(formerUpstreams, formerOutputs, state, movedFrom, sharedWith, found);
    }

    /** For a stack whose state has moved: a sentence that names both states. */
    public String moveMessage() {

        return (movedFrom.key().equals(state.key())
                        ? "The state of " + state.key()
                        : state.key() + " has the code of " + movedFrom.key() + ", and its state")
                + " changes from " + movedFrom.name() + " to " + state.name() + ".";
    }

    /** The refusal of a move to a state that lacks the resources. */
    public String moveRefusalMessage() {
        String from = movedFrom.name();
        return moveMessage()
                + " The new state does not hold its resources, so they would be created a second time. Add \"moved: ["
                + Move.yaml(movedFrom.key(), "", "") + "]\" to the .stackorder.yaml of " + state.key() + ", or keep"
                + " the old key, and plan again. To start afresh on purpose, add \"" + from
                + "\" to stacks.unmanaged_states in stackorder.yaml.";
    }
}
