package io.jenkins.plugins.stackorder.deployment.lock;

import java.time.Instant;
import java.util.Locale;

/** A hold that has ended. */
public record Tenure(Hold hold, Instant until, Ending ending, String by) {
    public enum Ending {
        RELEASED,
        FORCED,
        EXPIRED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
