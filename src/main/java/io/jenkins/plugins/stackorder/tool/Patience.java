package io.jenkins.plugins.stackorder.tool;

import java.time.Duration;
import java.util.function.LongSupplier;

/**
 * How long a worker waits before it gives something up.
 *
 * @param nanoTime a clock that is never set
 * @param silence how long a job whose process cannot be seen may be watched without a sign of life
 * @param errors how long something that fails is tried again, and a machine that is offline is waited for
 */
public record Patience(LongSupplier nanoTime, Duration silence, Duration errors) {
    public static final Patience DEFAULT =
            new Patience(System::nanoTime, Duration.ofSeconds(60), Duration.ofSeconds(10));

    public Patience withErrors(Duration limit) {
        return new Patience(nanoTime, silence, limit);
    }
}
