package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.Failures;
import io.jenkins.plugins.stackorder.run.Outcome;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.tool.JobStatus;
import io.jenkins.plugins.stackorder.tool.Liveness;
import io.jenkins.plugins.stackorder.tool.Patience;
import io.jenkins.plugins.stackorder.tool.Worksite;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;

/**
 * What a worker remembers of a job between two looks at it, and what it does next. Only the worker's own thread calls
 * it, and nothing here waits longer than a look does. Losing it loses nothing.
 *
 * <p>A step that fails is tried again each second, for as long as the site's patience lasts. The job then ends with
 * the error, and no other job is touched.
 */
final class Watch {
    private static final long PAUSE = Duration.ofSeconds(1).toNanos();

    private final JobWork work;
    private final JobWork.Context context;
    private final Background background;
    private final Patience patience;
    private final Silence silence;

    /** Whether the job's own worker is gone. Such a job is never launched, and gets no new credentials. */
    private final boolean inherited;

    @CheckForNull
    private final Target target;

    @CheckForNull
    private Future<JobWork.Next> step;

    @CheckForNull
    private Future<Liveness> question;

    @CheckForNull
    private Future<Boolean> renewal;

    @CheckForNull
    private JobStatus status;

    @CheckForNull
    private LogRedactor redactor;

    /** The error with which the job is to end, as trying again has not helped. */
    @CheckForNull
    private Exception givenUp;

    /** Set while not even that can be recorded. */
    @CheckForNull
    private Exception obstacle;

    private int failures;
    private long notBefore;
    private boolean launched;
    private boolean started;
    private boolean seenAlive;
    private boolean askAtOnce;
    private boolean done;

    /** @param target null if the checkout no longer has the stack */
    Watch(JobWork.Context context, Background background, StackRecord stack, @CheckForNull Target target) {
        this(context, background, new JobWork(context, stack.key(), stack.job()), target, false);
    }

    Watch(JobWork.Context context, Background background, JobRecord job) {
        this(context, background, new JobWork(context, job.key(), job.attempt()), null, true);
        work.open(job);
    }

    private Watch(
            JobWork.Context context,
            Background background,
            JobWork work,
            @CheckForNull Target target,
            boolean inherited) {
        this.context = context;
        this.background = background;
        this.work = work;
        this.target = target;
        this.inherited = inherited;
        this.askAtOnce = inherited;
        this.patience = context.station().site().patience();
        this.silence = new Silence(patience);
        this.notBefore = now();
    }

    String key() {
        return work.key();
    }

    String directory() {
        return work.record().job().directory();
    }

    boolean isDone() {
        return done;
    }

    /** Whether one of its steps is under way in the background. */
    boolean isWorking() {
        return step != null && !step.isDone();
    }

    /** Whether the job was launched, and had not ended at the last look. */
    boolean isRunning() {
        return (launched || started) && !work.isEnding() && !hasExited();
    }

    /** Whether the job is running, and has shown that. */
    boolean isAlive() {
        return isRunning() && seenAlive;
    }

    Optional<Exception> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    /** Empty while its directory is not to be looked at. */
    Optional<Poll.Watched> query() {
        if (step != null || done || !work.isOpen() || work.isEnding()) {
            return Optional.empty();
        }
        JobStatus last = status;
        boolean stop = context.updates().stopping() || work.record().stop() || !work.isWanted();
        return Optional.of(new Poll.Watched(directory(), last == null ? null : last.cursor(), stop));
    }

    /** Takes a status in, and gives its new lines, redacted. */
    String take(JobStatus next) throws IOException, InterruptedException {
        // First, so that the lines are asked for again if this fails.
        String lines = next.log().isEmpty() || work.record().stripped() ? "" : redacted(next.log());
        JobStatus last = status;
        status = next;
        if (!started && next.stage() != JobStatus.Stage.ABSENT && next.stage() != JobStatus.Stage.PREPARED) {
            started = true;
            givenUp = null;
        }
        boolean beats = last != null && next.heartbeat() != last.heartbeat();
        seenAlive |= beats;
        // The log is no sign of life: a tool that has outlived its script still writes to it.
        silence.looked(beats || hasExited() || !(launched || started));
        return lines;
    }

    private String redacted(String lines) throws IOException, InterruptedException {
        LogRedactor known = redactor == null ? new LogRedactor(context, work.record()) : redactor;
        redactor = known;
        return known.redact(lines);
    }

    /**
     * Takes in what the background has done. It comes before a look, so that the look is the later of the two.
     *
     * @return whether a step has ended
     */
    boolean catchUp() throws InterruptedException {
        Future<Liveness> asked = question;
        if (asked != null && asked.isDone()) {
            question = null;
            Liveness answer = answerTo(asked);
            seenAlive |= answer == Liveness.ALIVE;
            silence.answered(answer);
        }
        Future<JobWork.Next> ended = step;
        if (ended == null || !ended.isDone()) {
            return false;
        }
        step = null;
        try {
            JobWork.Next next = Background.result(ended);
            launched |= next == JobWork.Next.LAUNCHED;
            done = next == JobWork.Next.NOTHING;
            notBefore = now() + (next == JobWork.Next.WAIT ? PAUSE : 0);
            failures = 0;
            givenUp = null;
            obstacle = null;
        } catch (IOException | RuntimeException e) {
            failed(e);
        }
        return true;
    }

    /**
     * Begins whatever is due. If the job has a {@link #query}, that has just been answered.
     *
     * @param room false while the reader is far behind; a plan then waits on its disk, and not in memory
     */
    void advance(boolean room) {
        if (step != null || done) {
            return;
        }
        if (!inherited && !work.isEnding() && !work.isCurrent()) {
            // Somebody else has ended it in the record. Recovery sees to what is left.
            done = true;
            return;
        }
        if (isRunning()) {
            attend();
        }
        if (now() - notBefore >= 0 && (room || work.applies() || !hasExited())) {
            step = next();
        }
    }

    @CheckForNull
    private Future<JobWork.Next> next() {
        Exception cause = givenUp;
        String error = cause == null
                ? ""
                : cause instanceof DiagnosticException ? cause.getMessage() : Failures.sentence(cause);
        if (work.isEnding()) {
            return background.run(() -> cause == null ? work.end() : work.failToRecord(error));
        }
        JobStatus last = status;
        if (last == null) {
            return background.prepare(() -> cause == null ? work.open(target) : work.failToStart(error));
        }
        if (last.stage() == JobStatus.Stage.ENDED) {
            Callable<JobWork.Next> collection = () -> cause == null ? work.collect() : work.failToCollect(error);
            return work.applies() ? background.run(collection) : background.readPlan(collection);
        }
        boolean absent = last.stage() == JobStatus.Stage.ABSENT;
        if (absent ? launched || started || work.isCommitted() : started && last.stage() == JobStatus.Stage.PREPARED) {
            return background.run(
                    () -> work.lose("The job's directory is gone, and its result with it.", Liveness.GONE));
        }
        return started || launched ? whileRunning() : beforeLaunch(error);
    }

    private Future<JobWork.Next> beforeLaunch(String error) {
        if (inherited) {
            String reason = "The process or build that was to run it ended before it started.";
            return background.run(() -> work.cancel(
                    work.isCommitted()
                            ? new Outcome.Failed(reason + "\nNothing was changed.")
                            : new Outcome.Lost(reason)));
        }
        return background.prepare(() -> error.isEmpty() ? work.start() : work.failToStart(error));
    }

    @CheckForNull
    private Future<JobWork.Next> whileRunning() {
        if (hasExited()) {
            return null;
        }
        if (work.record().stripped()) {
            // It was given up before, and still has no result.
            return background.run(() -> work.lose("", Liveness.UNSEEN));
        }
        Optional<Liveness> verdict = silence.verdict();
        if (verdict.isEmpty()) {
            return null;
        }
        if (!started) {
            return background.run(
                    () -> work.failToStart("The job was launched, but did not start. Nothing was changed."));
        }
        String reason =
                switch (verdict.get()) {
                    case UNSEEN ->
                        "The job gave no sign of life for " + patience.silence().toSeconds()
                                + " s. If it still leaves a result in " + directory() + ", that is collected.";
                    case ORPHANED -> "The job ended without a result. Its tool was still running.";
                    case GONE, ALIVE -> "The job ended without a result.";
                };
        return background.run(() -> work.lose(reason, verdict.get()));
    }

    /** Looks for the process of a job that is silent, and renews credentials that are due. */
    private void attend() {
        if (question == null && (silence.shouldAsk() || askAtOnce)) {
            askAtOnce = false;
            boolean visible = started;
            question = background.run(() -> liveness(visible));
        }
        Future<Boolean> last = renewal;
        if (!inherited && (last == null || last.isDone()) && work.supply().isDue()) {
            renewal = background.run(() -> work.supply().renew(context.updates().run()));
        }
    }

    private Liveness liveness(boolean visible) throws IOException, InterruptedException {
        Worksite site = context.station().site();
        Liveness found = visible ? Liveness.of(site, directory()) : Liveness.UNSEEN;
        return found == Liveness.UNSEEN && site.ended(directory()) ? Liveness.GONE : found;
    }

    private static Liveness answerTo(Future<Liveness> question) throws InterruptedException {
        try {
            return Background.result(question);
        } catch (IOException | RuntimeException e) {
            return Liveness.UNSEEN;
        }
    }

    private void failed(Exception e) {
        notBefore = now() + PAUSE;
        if (context.station().site().connection() != Worksite.Connection.ONLINE) {
            return;
        }
        boolean lasting = e instanceof DiagnosticException
                || ++failures > patience.errors().toSeconds();
        if (!lasting) {
            if (failures == 1 && !inherited) {
                context.station().progress().output(key(), "Error: " + Failures.sentence(e) + " Trying again.");
            }
        } else if (work.isRecorded()) {
            // Its record is still in the store, so recovery removes what is left.
            done = true;
        } else if (givenUp == null) {
            givenUp = e;
            notBefore = now();
        } else {
            obstacle = e;
        }
    }

    private boolean hasExited() {
        JobStatus last = status;
        return last != null && (last.stage() == JobStatus.Stage.ENDED || last.stage() == JobStatus.Stage.EXITED);
    }

    private long now() {
        return patience.nanoTime().getAsLong();
    }
}
