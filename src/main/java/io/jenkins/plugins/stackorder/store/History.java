package io.jenkins.plugins.stackorder.store;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.tool.MayBeAbsent;
import java.time.Instant;

/**
 * What applies have done to a stack, as far as later plans have to know. A time that never was is the epoch.
 *
 * @param run the last run that tried to apply it, or empty
 * @param changedAt when an apply last worked on its state
 * @param outputsChangedAt when an apply last worked on its outputs
 * @param settledAt when it was last known to agree with its code and its upstreams
 * @param millis how long its last apply with changes took
 * @param last absent if no apply has recorded its content, and once it is destroyed
 */
public record History(
        String run,
        Instant changedAt,
        Instant outputsChangedAt,
        Instant settledAt,
        long millis,
        @CheckForNull @MayBeAbsent LastApply last) {
    public static final History NONE = new History("", Instant.EPOCH, Instant.EPOCH, Instant.EPOCH, 0, null);
}
