package io.jenkins.plugins.stackorder.jinja;

import java.io.Serial;

/** A template that cannot be rendered. Whoever knows the file and the line turns it into a diagnostic. */
final class Fault extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    enum Kind {
        ERROR,
        LIMIT,
        /** The expression uses a name that gets its value in a later pass. */
        POSTPONED
    }

    private final Kind kind;

    Fault(String message) {
        this(Kind.ERROR, message);
    }

    Fault(Kind kind, String message) {
        super(message, null, false, false);
        this.kind = kind;
    }

    Kind kind() {
        return kind;
    }
}
