package io.jenkins.plugins.stackorder.tool;

import java.util.List;

/**
 * What may be said of a plan in the open.
 *
 * @param sensitiveOutputs those of the changed outputs that are sensitive both before and after, if they exist
 * @param fromNothing whether the stack seems to have no state yet, so that nobody can read it before the apply
 * @param truncated whether the plan text that is kept was cut
 */
public record PlanFacts(
        boolean hasChanges,
        Summary summary,
        List<String> changedOutputs,
        boolean fromNothing,
        String toolVersion,
        boolean truncated,
        List<String> sensitiveOutputs) {

    public PlanFacts(
            boolean hasChanges,
            Summary summary,
            List<String> changedOutputs,
            boolean fromNothing,
            String toolVersion,
            boolean truncated) {
        this(hasChanges, summary, changedOutputs, fromNothing, toolVersion, truncated, List.of());
    }
}
