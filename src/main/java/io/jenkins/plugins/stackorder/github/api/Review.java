package io.jenkins.plugins.stackorder.github.api;

import java.time.Instant;

/** @param email the reviewer's public address, or empty */
public record Review(String author, String email, Verdict verdict, String commit, Instant submittedAt) {
    public enum Verdict {
        APPROVED,
        CHANGES_REQUESTED,
        DISMISSED
    }
}
