package io.jenkins.plugins.stackorder.store;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.time.Instant;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What later plans need to know of a stack's applies. The epoch stands for "never".
 *
 * @param run the last run that tried to apply it, or empty
 * @param changedAt when an apply last changed its state, or may have
 * @param outputsChangedAt when an apply last changed its outputs, or may have
 * @param settledAt when it was last known to agree with its code and its upstreams
 * @param millis how long its last apply with changes took
 * @param last absent if no apply has recorded its content, and once it is destroyed
 */
@Restricted(NoExternalUse.class)
public record ApplyHistory(
        String run,
        Instant changedAt,
        Instant outputsChangedAt,
        Instant settledAt,
        long millis,
        @CheckForNull @MayBeAbsent LastApply last) {
    public static final ApplyHistory NONE = new ApplyHistory("", Instant.EPOCH, Instant.EPOCH, Instant.EPOCH, 0, null);

    /** When an apply last changed what a reader takes from the stack, or may have. */
    public Instant changedFor(UpstreamRead read) {
        return read.resources().isEmpty() || outputsChangedAt.isAfter(changedAt) ? outputsChangedAt : changedAt;
    }
}
