package io.jenkins.plugins.stackorder.graph;

import java.util.Locale;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Why a stack is affected, in the order in which reasons are listed. */
@Restricted(NoExternalUse.class)
public enum Reason {
    CHANGED,
    WATCH_PATH,
    MODULE,
    CONFIG,
    /** It differs from what was last applied to it, though the diff does not touch it. */
    UNAPPLIED,
    READS_STATE,
    LOOKS_UP,
    DEPENDENT,
    /** Resources may move between it and another stack. */
    MOVE,
    REQUESTED;

    /** Whether it lies in the stack's own content. */
    public boolean isDirect() {
        return this != READS_STATE && this != LOOKS_UP && this != DEPENDENT && this != MOVE && this != REQUESTED;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
