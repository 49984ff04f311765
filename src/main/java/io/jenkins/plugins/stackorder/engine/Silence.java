package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.tool.Liveness;
import io.jenkins.plugins.stackorder.tool.Patience;
import java.time.Duration;
import java.util.Optional;

/**
 * Decides whether a job that shows no sign of life is lost. Silence is counted from one look to the next, and a gap
 * between two counts for two seconds at most, so the time that the watcher was away is not held against the job.
 */
final class Silence {
    private static final long LONGEST_GAP = Duration.ofSeconds(2).toNanos();

    /** After so much silence the job's process is looked for, and again after as much more. */
    private static final long SUSPICION = Duration.ofSeconds(2).toNanos();

    private final Patience patience;
    private long lookedAt;
    private long quiet;
    private long askedAt;

    /** What the process table last said during this silence. */
    @CheckForNull
    private Liveness answer;

    private boolean lookedSinceAnswer;

    Silence(Patience patience) {
        this.patience = patience;
        this.lookedAt = patience.nanoTime().getAsLong();
    }

    /** A look at the job's directory has been made. */
    void looked(boolean signOfLife) {
        long now = patience.nanoTime().getAsLong();
        quiet += Math.min(now - lookedAt, LONGEST_GAP);
        lookedAt = now;
        lookedSinceAnswer = true;
        if (signOfLife) {
            reset();
        }
    }

    /** Whether it is time to look for the job's process. The caller then does. */
    boolean shouldAsk() {
        boolean due = quiet - askedAt >= SUSPICION;
        askedAt = due ? quiet : askedAt;
        return due;
    }

    void answered(Liveness liveness) {
        if (liveness == Liveness.ALIVE) {
            reset();
        } else {
            lookedSinceAnswer &= liveness == answer;
            answer = liveness;
        }
    }

    /** Present once the job is lost. That takes a look after the answer, as the job may have ended just before it. */
    Optional<Liveness> verdict() {
        long limit = patience.silence().toNanos();
        if (answer == null) {
            // Looking for the process may hang, as in a container that is paused.
            return quiet > 2 * limit ? Optional.of(Liveness.UNSEEN) : Optional.empty();
        }
        return lookedSinceAnswer && (answer != Liveness.UNSEEN || quiet > limit)
                ? Optional.of(answer)
                : Optional.empty();
    }

    private void reset() {
        quiet = 0;
        askedAt = 0;
        answer = null;
    }
}
