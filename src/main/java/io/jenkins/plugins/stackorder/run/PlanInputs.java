package io.jenkins.plugins.stackorder.run;

import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.util.List;
import java.util.Objects;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What a stack's plan depends on, besides the outputs that it reads.
 *
 * @param unapplied whether the change touches the stack's own content, and this store has no apply of that content
 * @param dependsOn the stacks, in the run or not, of which any change may affect it
 * @param targeted whether its whole plan is made with {@code -target}
 * @param options how it was asked to be planned
 */
@Restricted(NoExternalUse.class)
public record PlanInputs(
        Fingerprint fingerprint,
        boolean unapplied,
        List<String> dependsOn,
        boolean targeted,
        @MayBeAbsent PlanOptions options) {
    public static final PlanInputs NONE =
            new PlanInputs(Fingerprint.UNKNOWN, false, List.of(), false, PlanOptions.NONE);

    public PlanInputs {
        options = Objects.requireNonNullElse(options, PlanOptions.NONE);
    }

    PlanInputs with(PlanOptions asked) {
        return new PlanInputs(fingerprint, unapplied, dependsOn, targeted, asked);
    }

    PlanInputs dependingOn(List<String> more) {
        return new PlanInputs(fingerprint, unapplied, Lists.concat(dependsOn, more), targeted, options);
    }
}
