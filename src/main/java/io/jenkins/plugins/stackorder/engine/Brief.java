package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.graph.Affected;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.run.Source;
import java.util.List;
import java.util.Set;

/**
 * A plan run whose stacks and rules the controller has chosen, so that the checkout has no say in them.
 *
 * @param basis a run whose plans are kept for the stacks that are not {@code named}, or empty to plan all
 * @param lock whether the stacks are locked as soon as they are planned
 */
public record Brief(
        Source source,
        RunPolicy policy,
        List<Item> items,
        List<String> removed,
        List<String> warnings,
        String basis,
        Set<String> named,
        boolean lock) {
    /**
     * @param stateId as the commit gives it, if it does
     * @param destroyFrom for a removed stack, the commit that still has its code; else empty. Dependents come first.
     */
    public record Item(
            Affected affected,
            @CheckForNull String stateId,
            String environment,
            PlanOutput planOutput,
            String destroyFrom,
            Relations relations) {
        public Item related(Relations found) {
            return new Item(affected, stateId, environment, planOutput, destroyFrom, found);
        }
    }
}
