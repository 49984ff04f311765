package io.jenkins.plugins.stackorder.run;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.tool.MayBeAbsent;
import io.jenkins.plugins.stackorder.tool.Phase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * A job that a worker has claimed.
 *
 * @param committed whether an apply may have been launched; it is on disk before the launch
 */
public record Attempt(
        Phase phase,
        String worker,
        List<Cause> lookAhead,
        boolean committed,
        Instant startedAt,
        @CheckForNull @MayBeAbsent Instant finishedAt) {

    Attempt commit() {
        return new Attempt(phase, worker, lookAhead, true, startedAt, finishedAt);
    }

    Attempt finish(Instant now) {
        return new Attempt(phase, worker, lookAhead, committed, startedAt, now);
    }

    /** Whether the two are of one job, however far it had come in each. */
    public boolean isSameJob(Attempt other) {
        return phase == other.phase && worker.equals(other.worker) && startedAt.equals(other.startedAt);
    }

    public Duration duration() {
        return finishedAt == null ? Duration.ZERO : Duration.between(startedAt, finishedAt);
    }
}
