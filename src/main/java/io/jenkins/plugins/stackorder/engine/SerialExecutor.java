package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;

/** Runs tasks one at a time, in the order given, on the threads of another executor. */
final class SerialExecutor implements Executor {
    private final Executor threads;
    private final Deque<Runnable> queue = new ArrayDeque<>();
    private boolean working;

    SerialExecutor(Executor threads) {
        this.threads = threads;
    }

    /** @param task must not throw */
    @Override
    public synchronized void execute(Runnable task) {
        queue.add(task);
        if (!working) {
            threads.execute(this::drain);
            working = true;
        }
    }

    private void drain() {
        for (Runnable task = next(); task != null; task = next()) {
            task.run();
        }
    }

    @CheckForNull
    private synchronized Runnable next() {
        working = !queue.isEmpty();
        return queue.poll();
    }
}
