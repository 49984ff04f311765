package io.jenkins.plugins.stackorder.outputs;

import io.jenkins.plugins.stackorder.tool.StateObject;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Bounds how many states a server reads at once, and so how much memory they take. */
final class Slots {
    private static final int READS = 4;
    private static final Duration ONE_READ = Duration.ofSeconds(30);

    private final Semaphore free = new Semaphore(READS, true);
    private final Duration patience;

    Slots() {
        this(Duration.ofSeconds(20));
    }

    /** @param patience how long a read waits for a slot */
    Slots(Duration patience) {
        this.patience = patience;
    }

    StateOutputs read(Buckets buckets, StateObject state) throws Denial {
        Denial busy = new Denial(Denial.Code.UNAVAILABLE, "Too many states are being read. Try again.");
        try {
            if (!free.tryAcquire(patience.toMillis(), TimeUnit.MILLISECONDS)) {
                throw busy;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw busy;
        }
        try {
            return buckets.read(state, ONE_READ);
        } finally {
            free.release();
        }
    }
}
