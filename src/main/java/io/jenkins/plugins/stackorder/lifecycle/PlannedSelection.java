package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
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

    /** The scan does not know that a removed stack is destroyed already, or will be by this run. */
    List<String> warningsThatHold(RepoStore repo) throws IOException {
        if (removed.isEmpty()) {
            return warnings;
        }
        DestroyPreconditions applied = new DestroyPreconditions(repo);
        Set<String> planned =
                specs.stream().filter(StackSpec::destroys).map(StackSpec::key).collect(Collectors.toSet());
        Set<String> untrue = new HashSet<>();
        for (String key : removed) {
            if (planned.contains(key) || applied.isDestroyed(key)) {
                untrue.add(Resolution.removalWarning(key));
            }
        }
        return warnings.stream().filter(warning -> !untrue.contains(warning)).toList();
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
