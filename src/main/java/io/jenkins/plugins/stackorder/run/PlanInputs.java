package io.jenkins.plugins.stackorder.run;

import java.util.List;

/**
 * What a stack's plan rests on, besides the outputs that it reads.
 *
 * @param fingerprint of its content in the repository; empty if that is not known
 * @param unapplied whether the change touches that content, and this store has not applied it in that form
 * @param dependsOn the stacks, in the run or not, of which any change may reach it
 */
public record PlanInputs(String fingerprint, boolean unapplied, List<String> dependsOn) {
    public static final PlanInputs NONE = new PlanInputs("", false, List.of());

    /** Stands in for the fingerprint when only some components are planned. It equals that of no content. */
    public static final String PARTIAL = "partial";

    public PlanInputs partial() {
        return new PlanInputs(PARTIAL, unapplied, dependsOn);
    }
}
