package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.control.Refusal;
import io.jenkins.plugins.stackorder.diagnostic.Failures;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.tool.Secrets;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Gives one job its credentials, and renews them before they expire. */
final class Supply {
    private static final Duration RETRY = Duration.ofSeconds(30);
    private static final Duration LONGEST = Duration.ofDays(365);
    private static final long STOP_CHECK_MILLIS = 200;

    private final Station station;
    private final String key;
    private final String directory;

    /** A worker that finds a job running does not know how old its credentials are. */
    private volatile Due due = new Due(Instant.EPOCH, 0);

    private boolean closed;

    /** By both clocks: the time of day may be set back, and the other stands still while a machine sleeps. */
    private record Due(Instant time, long nanoTime) {}

    Supply(Station station, String key, String directory) {
        this.station = station;
        this.key = key;
        this.directory = directory;
    }

    record Install(String directory, Secrets secrets) implements JobErrands.Chore {
        @Override
        public void perform(Path root) throws IOException {
            secrets.install(directory);
        }
    }

    /**
     * The checks before it may wait long for GitHub, so a stop does not wait for them.
     *
     * @throws DiagnosticException if the job may not run
     */
    void issue(RunUpdates updates) throws IOException, InterruptedException {
        FutureTask<Optional<Warden.Lease>> asking = new FutureTask<>(() -> ask(updates.run()));
        station.site().executor().execute(asking);
        while (!asking.isDone()) {
            try {
                asking.get(STOP_CHECK_MILLIS, TimeUnit.MILLISECONDS);
            } catch (ExecutionException | TimeoutException e) {
                if (updates.stopping()) {
                    throw new Refusal(JobWork.INTERRUPTED);
                }
            }
        }
        install(Background.result(asking));
    }

    boolean isDue() {
        Due next = due;
        return !Instant.now().isBefore(next.time()) || nanoTime() - next.nanoTime() >= 0;
    }

    /** A running job is never stopped for this: what it has may well last until it ends. */
    boolean renew(RunRecord run) throws InterruptedException {
        try {
            install(ask(run));
            return true;
        } catch (IOException | RuntimeException e) {
            renewAt(Instant.now().plus(RETRY));
            station.progress()
                    .notice("Warning: the credentials of " + key + " were not renewed. Trying again. "
                            + Failures.describe(e));
            return false;
        }
    }

    /** From here on, a renewal that is still on its way puts nothing into the job's directory. */
    synchronized void close() {
        closed = true;
    }

    private Optional<Warden.Lease> ask(RunRecord run) throws IOException {
        return station.warden().issue(run, run.stack(key), Secrets.folder(directory));
    }

    private synchronized void install(Optional<Warden.Lease> lease) throws IOException, InterruptedException {
        if (lease.isPresent() && !closed) {
            station.site().run(new Install(directory, lease.get().secrets()));
        }
        renewAt(lease.map(Warden.Lease::renewAt).orElse(Instant.MAX));
    }

    private void renewAt(Instant time) {
        Instant now = Instant.now();
        Duration left = time.isAfter(now.plus(LONGEST)) ? LONGEST : Duration.between(now, time);
        due = new Due(time, nanoTime() + left.toNanos());
    }

    private long nanoTime() {
        return station.site().patience().nanoTime().getAsLong();
    }
}
