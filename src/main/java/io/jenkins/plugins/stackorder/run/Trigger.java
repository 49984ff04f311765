package io.jenkins.plugins.stackorder.run;

import java.util.Locale;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Why a run began. */
@Restricted(NoExternalUse.class)
public enum Trigger {
    /** The command line, or a step that names what to do. Only such plans can be applied in the same way. */
    MANUAL,
    PULL_REQUEST,
    COMMENT,
    PUSH,
    SCHEDULE,
    REREQUEST,
    /** The fix of a drifted or unapplied stack of the default branch. Its apply always needs approvals. */
    FIX;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
