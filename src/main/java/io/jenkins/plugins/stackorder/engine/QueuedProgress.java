package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Passes progress on in order from another thread, so that a reader who pauses holds nothing up. */
final class QueuedProgress implements Progress {
    private static final Logger LOGGER = Logger.getLogger(QueuedProgress.class.getName());

    /** With more characters than this waiting, the jobs' logs stay on their disks for now. */
    private static final long BACKLOG = 8L * 1024 * 1024;

    private final Progress reader;
    private final Executor queue;
    private final Runnable whenDrained;
    private final AtomicLong waiting = new AtomicLong();

    QueuedProgress(Progress reader, Executor threads, Runnable whenDrained) {
        this.reader = reader;
        this.queue = new SerialExecutor(threads);
        this.whenDrained = whenDrained;
    }

    boolean hasRoom() {
        return waiting.get() < BACKLOG;
    }

    boolean isDrained() {
        return waiting.get() == 0;
    }

    @Override
    public void began(RunRecord run) {
        send("", () -> reader.began(run));
    }

    @Override
    public void output(String key, String lines) {
        waiting.addAndGet(lines.length() + 1);
        queue.execute(() -> deliver(lines.length() + 1, () -> reader.output(key, lines)));
    }

    @Override
    public void moved(StackRecord stack, String planText) {
        send(planText, () -> reader.moved(stack, planText));
    }

    @Override
    public void waiting(List<StackRecord> running) {
        if (isDrained()) {
            send("", () -> reader.waiting(running));
        }
    }

    @Override
    public void notice(String message) {
        send(message, () -> reader.notice(message));
    }

    private void send(String text, Runnable call) {
        waiting.addAndGet(text.length() + 1);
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
        return waiting.addAndGet(-size) == 0;
    }
}
