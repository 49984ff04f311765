package io.jenkins.plugins.stackorder.github;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;

/** How long the job or the build of each request has been missing. */
final class Patience {
    static final Duration FOR_JOB = Duration.ofMinutes(10);
    /** Between the queue and its start a build is in neither place. */
    static final Duration FOR_BUILD = Duration.ofSeconds(30);

    private final Clock clock;
    private final Map<String, Instant> missingSince = new HashMap<>();

    Patience(Clock clock) {
        this.clock = clock;
    }

    void reset(String id) {
        missingSince.remove(id);
    }

    boolean isOver(String id, Duration limit) {
        Instant now = clock.instant();
        return missingSince.computeIfAbsent(id, same -> now).plus(limit).isBefore(now)
                && missingSince.remove(id) != null;
    }
}
