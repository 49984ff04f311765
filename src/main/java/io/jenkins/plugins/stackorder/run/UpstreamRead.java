package io.jenkins.plugins.stackorder.run;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A stack whose state another one reads.
 *
 * @param outputs those that the reader uses, or null when it may use any
 */
@Restricted(NoExternalUse.class)
public record UpstreamRead(
        String key, @CheckForNull @MayBeAbsent Set<String> outputs, Sensitive sensitive) {
    /** What the default branch says of the producer's sensitive outputs, for a reader that uses the provider. */
    public enum Sensitive {
        /** The reader reads the state itself, or is not known to be listed. */
        UNSAID,
        WITHHELD,
        SHARED
    }

    public UpstreamRead(String key, @CheckForNull Set<String> outputs) {
        this(key, outputs, Sensitive.UNSAID);
    }

    /** Whether somebody other than this store has changed an output that the reader uses. */
    public boolean isChangedElsewhere(PlanFacts plan) {
        return plan.changedElsewhere().stream().anyMatch(this::uses);
    }

    private boolean uses(String output) {
        return outputs == null || outputs.contains(output);
    }

    /** What the reader will see differently once the plan is applied; nothing if it will see the same. */
    public Optional<UpstreamChange> changeBy(PlanFacts plan) {
        List<String> changed = plan.changedOutputs().stream()
                .filter(this::uses)
                .filter(name -> sensitive != Sensitive.WITHHELD
                        || !plan.sensitiveOutputs().contains(name))
                .toList();
        return changed.isEmpty() && !plan.fromNothing()
                ? Optional.empty()
                : Optional.of(new UpstreamChange(key, changed));
    }
}
