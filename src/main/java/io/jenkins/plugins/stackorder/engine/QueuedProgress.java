package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Delivers progress in order on another thread, so that a slow consumer never blocks the worker. */
final class QueuedProgress implements Progress {
    private static final Logger LOGGER = Logger.getLogger(QueuedProgress.class.getName());

    /** While more characters than this are queued, the jobs' logs are not fetched. */
    private static final long BACKLOG = 8L * 1024 * 1024;

    private final Progress delegate;
    private final Executor queue;
    private final Runnable whenDrained;
    private final AtomicLong queuedChars = new AtomicLong();

    QueuedProgress(Progress reader, Executor threads, Runnable whenDrained) {
        this.delegate = reader;
        this.queue = new SerialExecutor(threads);
        this.whenDrained = whenDrained;
    }

    boolean hasRoom() {
        return queuedChars.get() < BACKLOG;
    }

    boolean isDrained() {
        return queuedChars.get() == 0;
    }

    @Override
    public void runStarted(RunRecord run) {
        send("", () -> delegate.runStarted(run));
    }

    @Override
    public void output(String key, String lines) {
        queuedChars.addAndGet(lines.length() + 1);
        queue.execute(() -> deliver(lines.length() + 1, () -> delegate.output(key, lines)));
    }

    @Override
    public void statusChanged(StackRecord stack, String planText) {
        send(planText, () -> delegate.statusChanged(stack, planText));
    }

    @Override
    public void plan(String block) {
        send(block, () -> delegate.plan(block));
    }

    @Override
    public boolean showsPlans() {
        return delegate.showsPlans();
    }

    @Override
    public void stillRunning(List<StackRecord> running) {
        if (isDrained()) {
            send("", () -> delegate.stillRunning(running));
        }
    }

    @Override
    public void notice(String message) {
        send(message, () -> delegate.notice(message));
    }

    private void send(String text, Runnable call) {
        queuedChars.addAndGet(text.length() + 1);
        queue.execute(() -> {
            if (deliver(text.length() + 1, call)) {
                whenDrained.run();
            }
        });
    }

    /** @return whether nothing else is waiting */
    private boolean deliver(long size, Runnable call) {
        try {
            call.run();
        } catch (RuntimeException | VirtualMachineError e) {
            LOGGER.log(Level.WARNING, "Cannot show the progress of a run", e);
        }
        return queuedChars.addAndGet(-size) == 0;
    }
}
