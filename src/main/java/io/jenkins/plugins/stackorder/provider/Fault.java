package io.jenkins.plugins.stackorder.provider;

import java.io.Serial;

/** An error for Terraform to show: a summary, and a detail that says what to do. */
final class Fault extends Exception {
    @Serial
    private static final long serialVersionUID = 1L;

    private final String detail;

    Fault(String summary, String detail) {
        super(summary);
        this.detail = detail;
    }

    String detail() {
        return detail;
    }
}
