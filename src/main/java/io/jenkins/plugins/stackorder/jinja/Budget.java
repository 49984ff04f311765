package io.jenkins.plugins.stackorder.jinja;

import java.time.Duration;
import java.util.function.Supplier;

/** What a group of templates may use up together. Only the time spent rendering counts. */
public final class Budget {
    /** The limit of one text, and so of a rendered file. */
    public static final int MAX_TEXT = 16 << 20;

    private static final long MAX_MEMORY = 128L << 20;
    private static final int ITEM_BYTES = 64;
    private static final int MAX_DEPTH = 100;

    private final Duration time;
    private long spent;
    private long startedAt;
    private long memory;
    private int depth;
    private boolean exceeded;

    public Budget() {
        this(Duration.ofSeconds(10));
    }

    Budget(Duration time) {
        this.time = time;
    }

    /** Whether a template has run into a limit. */
    public boolean exceeded() {
        return exceeded;
    }

    void start() {
        startedAt = System.nanoTime();
        depth = 0;
    }

    void stop() {
        spent += System.nanoTime() - startedAt;
    }

    void tick() {
        if (spent + System.nanoTime() - startedAt > time.toNanos()) {
            throw limit("Rendering takes more than " + time.toSeconds() + " s, the limit. Make the loops smaller.");
        }
    }

    /** Asked before a text of this length is made. */
    void text(long length) {
        grow(length, length);
    }

    void grow(long added, long length) {
        if (length > MAX_TEXT) {
            throw limit("This renders more than 16 MiB of text, the limit.");
        }
        use(added);
    }

    /** Asked before this many items are put in a list or a map. */
    void items(long count) {
        use(Math.min(count, MAX_MEMORY) * ITEM_BYTES);
    }

    private void use(long bytes) {
        memory += Math.max(0, bytes);
        if (memory > MAX_MEMORY) {
            throw limit("The values that this makes need more than 128 MiB, the limit. Make fewer or smaller ones.");
        }
        tick();
    }

    <T> T deeper(Supplier<T> work) {
        if (++depth > MAX_DEPTH) {
            throw tooDeep();
        }
        try {
            tick();
            return work.get();
        } finally {
            depth--;
        }
    }

    Fault tooDeep() {
        return limit("Calls or values are nested more than 100 deep, the limit.");
    }

    Fault limit(String message) {
        exceeded = true;
        return new Fault(Fault.Kind.LIMIT, message);
    }
}
