package io.jenkins.plugins.stackorder.plan;

import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.util.List;
import java.util.Objects;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The facts about a plan that hold no secret, and so may be stored unencrypted and shown.
 *
 * @param sensitiveOutputs those of the changed outputs that are sensitive both before and after, if they exist
 * @param fromNothing whether the stack seems to have no state yet, so that nobody can read it before the apply
 * @param truncated whether the plan text that is kept was cut
 * @param partial whether the tool left a part of the code out, as with {@code -target}
 * @param changedElsewhere the outputs that the plan leaves as they are, but that are not as this store last applied
 *     them
 * @param drifted the resources that its refresh found changed or gone
 */
@Restricted(NoExternalUse.class)
public record PlanFacts(
        boolean hasChanges,
        Summary summary,
        List<String> changedOutputs,
        boolean fromNothing,
        String toolVersion,
        boolean truncated,
        List<String> sensitiveOutputs,
        @MayBeAbsent boolean partial,
        @MayBeAbsent List<ToolWarning> warnings,
        @MayBeAbsent List<String> changedElsewhere,
        @MayBeAbsent List<String> drifted) {

    public static final PlanFacts NONE = new PlanFacts(
            false, Summary.EMPTY, List.of(), false, "", false, List.of(), false, List.of(), List.of(), List.of());

    public PlanFacts {
        warnings = Objects.requireNonNullElse(warnings, List.of());
        changedElsewhere = Objects.requireNonNullElse(changedElsewhere, List.of());
        drifted = Objects.requireNonNullElse(drifted, List.of());
    }

    public PlanFacts withChangedElsewhere(List<String> outputs) {
        return new PlanFacts(
                hasChanges,
                summary,
                changedOutputs,
                fromNothing,
                toolVersion,
                truncated,
                sensitiveOutputs,
                partial,
                warnings,
                outputs,
                drifted);
    }

    /** @param stateless whether the stack has no state until they have moved */
    public PlanFacts withTransfers(List<Transfer> transfers, boolean stateless) {
        return new PlanFacts(
                true,
                summary.withTransfers(transfers),
                changedOutputs,
                stateless,
                toolVersion,
                truncated,
                sensitiveOutputs,
                partial,
                warnings,
                changedElsewhere,
                drifted);
    }
}
