package io.jenkins.plugins.stackorder.deployment.lock;

import java.time.Instant;
import java.time.temporal.ChronoUnit;

/**
 * One holder's claim on a lock. No process has to live for it to stand.
 *
 * @param id unique to the run; whoever knows it can take the lock again, or release it
 * @param holder who it is, for people
 */
public record Hold(String id, String holder, String reason, Instant since) {
    public static Hold of(String id, String holder, String reason) {
        return new Hold(id, holder, reason, Instant.now());
    }

    @Override
    public String toString() {
        return holder + " since " + since.truncatedTo(ChronoUnit.SECONDS) + " ("
                + (reason.isEmpty() ? "" : reason + ", ") + id + ")";
    }
}
