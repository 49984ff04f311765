package io.jenkins.plugins.stackorder.authoring.files;

import java.io.Serial;

/** What is needed cannot be had on the controller, which runs no program, fetches nothing and reads no variable. */
public final class Unknowable extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    /** @param needed such as "the variable HOME" */
    public Unknowable(String needed) {
        super(needed, null, false, false);
    }
}
