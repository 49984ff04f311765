package io.jenkins.plugins.stackorder.jenkins;

import java.io.IOException;
import java.io.Serial;

/** A step cannot begin its run yet, and is to be asked again. It can be aborted meanwhile. */
public final class NotYet extends IOException {
    @Serial
    private static final long serialVersionUID = 1L;
}
