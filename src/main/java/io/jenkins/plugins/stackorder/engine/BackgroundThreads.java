package io.jenkins.plugins.stackorder.engine;

import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Runs a worker's slow operations, so that the worker's own thread stays free to poll jobs and to stop them. */
@Restricted(NoExternalUse.class)
public final class BackgroundThreads {
    private final Executor threads;
    private final Executor preparations;
    private final Executor plans;
    private final Semaphore wakeUps = new Semaphore(0);

    BackgroundThreads(Executor threads) {
        this.threads = threads;
        this.preparations = new SerialExecutor(threads);
        this.plans = new SerialExecutor(threads);
    }

    <T> Future<T> run(Callable<T> work) {
        return submit(threads, work);
    }

    /** One at a time, in the scheduler's order: jobs share the checkout. */
    <T> Future<T> runPreparation(Callable<T> work) {
        return submit(preparations, work);
    }

    /** One at a time, as each may need much memory. */
    <T> Future<T> runPlanRead(Callable<T> work) {
        return submit(plans, work);
    }

    private <T> Future<T> submit(Executor executor, Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work) {
            @Override
            protected void done() {
                wake();
            }
        };
        executor.execute(task);
        return task;
    }

    void wake() {
        wakeUps.release();
    }

    /** Waits until a task has finished or {@link #wake} is called, for at most {@code millis}. */
    void await(long millis) throws InterruptedException {
        if (wakeUps.tryAcquire(millis, TimeUnit.MILLISECONDS)) {
            wakeUps.drainPermits();
        }
    }

    /** Waits for the task, and throws what it threw. */
    public static <T> T result(Future<T> task) throws IOException, InterruptedException {
        try {
            return task.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException io) {
                throw io;
            }
            if (e.getCause() instanceof RuntimeException unchecked) {
                throw unchecked;
            }
            throw new IOException(String.valueOf(e.getCause()), e);
        }
    }
}
