package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The stacks to plan, in the order of their waves, with what was noticed while finding them.
 *
 * @param kept those that are not planned again, as an earlier run left them
 * @param lock whether the run's pull request takes the locks that are free
 */
@Restricted(NoExternalUse.class)
public record PlannedSelection(
        RunPolicy policy,
        List<StackSpec> specs,
        List<String> removed,
        List<String> warnings,
        Map<String, StackRecord> kept,
        boolean lock) {
    public PlannedSelection(RunPolicy policy, List<StackSpec> specs, List<String> removed, List<String> warnings) {
        this(policy, specs, removed, warnings, Map.of(), false);
    }

    /**
     * With each stack planned in that way. A stack of operations that only follows another is planned as usual, and not at all after a partial plan.
     *
     * @throws DiagnosticException if there is no stack for an address, or one cannot be planned in that way
     */
    public PlannedSelection withOptions(PlanOptions options) {
        if (options.equals(PlanOptions.NONE)) {
            return this;
        }
        if (specs.isEmpty() && options.hasAddresses()) {
            throw new DiagnosticException(
                    "No stack is selected, so the addresses name nothing. \"stackorder graph\" lists the stacks.");
        }
        Set<String> awaited =
                specs.stream().flatMap(spec -> spec.upstreams().stream()).collect(Collectors.toSet());
        boolean onlyOperations = specs.stream().allMatch(spec -> spec.inputs().targeted());
        List<StackSpec> changed = new ArrayList<>();
        for (StackSpec spec : specs) {
            if (onlyOperations || !spec.inputs().targeted()) {
                changed.add(spec.withOptions(options));
            } else if (!options.partial() || awaited.contains(spec.key())) {
                changed.add(spec);
            }
        }
        return new PlannedSelection(policy, changed, removed, warnings, Map.of(), lock);
    }
}
