package io.jenkins.plugins.stackorder.run;

import java.util.Locale;

/** Why a run began. */
public enum Trigger {
    /** The command line, or a step that names what to do. Only such plans can be applied in the same way. */
    MANUAL,
    PULL_REQUEST,
    COMMENT,
    PUSH,
    SCHEDULE,
    REREQUEST;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
