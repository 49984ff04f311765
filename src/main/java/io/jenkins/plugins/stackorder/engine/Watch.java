package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.tool.JobStatus;
import io.jenkins.plugins.stackorder.tool.Redactor;
import java.time.Duration;

/** What a worker remembers of a job between two looks at it. Losing it loses nothing. */
final class Watch {
    /** How long a job's heartbeat may stand still before the job counts as lost. */
    private static final Duration SILENCE = Duration.ofSeconds(60);

    private final Assignment assignment;
    private final Redactor redactor;
    private final Supply supply;

    @CheckForNull
    private JobStatus.Cursor cursor;

    private long heartbeat;
    private long heardAt = System.nanoTime();
    private boolean launched;
    private boolean ended;

    Watch(Assignment assignment, Station station) {
        this.supply = new Supply(
                station, assignment.job().stack().key(), assignment.job().directory());
        this.assignment = assignment;
        this.redactor = new Redactor(assignment.job().secrets());
    }

    Assignment assignment() {
        return assignment;
    }

    Supply supply() {
        return supply;
    }

    String directory() {
        return assignment.job().directory();
    }

    Poll.Watched query() {
        return new Poll.Watched(directory(), cursor);
    }

    /** Whether the job is known to have been launched. */
    boolean launched() {
        return launched;
    }

    /** Whether its directory has not been looked at yet. */
    boolean isNew() {
        return cursor == null;
    }

    boolean running() {
        return launched && !ended;
    }

    void markLaunched() {
        launched = true;
        heardAt = System.nanoTime();
    }

    /** Takes a status in, and gives its new lines, redacted. */
    String take(JobStatus status) {
        if (status.heartbeat() != heartbeat || !status.cursor().equals(cursor)) {
            heardAt = System.nanoTime();
        }
        heartbeat = status.heartbeat();
        cursor = status.cursor();
        ended = status.stage() == JobStatus.Stage.ENDED;
        launched |= ended || status.stage() == JobStatus.Stage.EXITED || status.stage() == JobStatus.Stage.RUNNING;
        return status.log().isEmpty() ? "" : redactor.redact(status.log());
    }

    boolean quietFor(Duration duration) {
        return System.nanoTime() - heardAt > duration.toNanos();
    }

    boolean silent() {
        return quietFor(SILENCE);
    }
}
