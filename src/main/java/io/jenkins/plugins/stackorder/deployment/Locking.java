package io.jenkins.plugins.stackorder.deployment;

import java.util.Locale;

public record Locking(boolean enabled, Strategy strategy, long waitSeconds, long staleSeconds) {
    public static final Locking OFF = new Locking(false, Strategy.WRAP, 30 * 60, 8 * 3600);

    public enum Strategy {
        WRAP,
        DELEGATE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Whether a run takes the deployment's lock. */
    public boolean wraps() {
        return enabled && strategy == Strategy.WRAP;
    }
}
