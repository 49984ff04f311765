package io.jenkins.plugins.stackorder.job;

import io.jenkins.plugins.stackorder.config.Mode;
import java.util.Locale;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** What one job does for a stack. */
@Restricted(NoExternalUse.class)
public enum Phase {
    PLAN(Mode.PLAN),
    DRIFT(Mode.DRIFT),
    /** Plans again just before an apply, and compares the result with the reviewed plan. */
    REPLAN(Mode.APPLY),
    APPLY(Mode.APPLY),
    /** Reads the state of a stack that takes part in a move, before it is planned. */
    READ_STATE(Mode.PLAN),
    /** Reads that state again in the apply, and keeps a copy. */
    COPY_STATE(Mode.APPLY),
    /** Adds to the state what the stack takes over. */
    MOVE_IN(Mode.APPLY),
    /** Removes from the state what other stacks have taken over. */
    MOVE_OUT(Mode.APPLY),
    /** Runs a user's own command of the tool, outside any run. */
    EXEC(Mode.APPLY);

    private final Mode mode;

    Phase(Mode mode) {
        this.mode = mode;
    }

    /** The mode whose {@code env} values the job gets. */
    public Mode mode() {
        return mode;
    }

    /** Whether the job only reads or writes the state, for a move. */
    public boolean isMoveStep() {
        return this == READ_STATE || this == COPY_STATE || writesState();
    }

    public boolean writesState() {
        return this == MOVE_IN || this == MOVE_OUT;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
