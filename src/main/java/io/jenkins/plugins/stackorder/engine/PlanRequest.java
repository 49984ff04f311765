package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A request to plan. The controller chooses its stacks and policy, so the checkout cannot change them.
 *
 * @param basis a run whose plans are reused for the stacks that are not {@code named}, or empty to plan all
 * @param lock whether the stacks are locked as soon as they are planned
 * @param formerLookUps by stack, those of the base commit, which the checkout may not have
 */
@Restricted(NoExternalUse.class)
public record PlanRequest(
        SourceCommit source,
        RunPolicy policy,
        List<Item> items,
        List<String> removed,
        List<String> warnings,
        String basis,
        Set<String> named,
        boolean lock,
        Map<String, List<LookUp>> formerLookUps) {
    /**
     * @param stateId as the commit gives it, if it does
     * @param destroyFrom for a removed stack, the commit that still has its code; else empty. Dependents come first.
     */
    public record Item(
            AffectedStack affected,
            @CheckForNull String stateId,
            String environment,
            PlanOutput planOutput,
            String destroyFrom,
            Relations relations,
            PlanOptions options) {
        public Item withRelations(Relations found) {
            return new Item(affected, stateId, environment, planOutput, destroyFrom, found, options);
        }

        public Item withOptions(PlanOptions asked) {
            return new Item(affected, stateId, environment, planOutput, destroyFrom, relations, asked);
        }

        public boolean destroys() {
            return !destroyFrom.isEmpty() || options.destroy();
        }
    }

    PlanRequest with(RunPolicy otherPolicy, List<String> otherWarnings) {
        return new PlanRequest(source, otherPolicy, items, removed, otherWarnings, basis, named, lock, formerLookUps);
    }

    List<ScannedStack> addFormerLookUps(List<ScannedStack> scannedStacks) {
        Map<String, AffectedStack> chosen =
                items.stream().map(Item::affected).collect(Collectors.toMap(AffectedStack::key, affected -> affected));
        return scannedStacks.stream()
                .map(scanned -> scanned.withFormer(
                        formerLookUps.getOrDefault(scanned.key(), List.of()),
                        chosen.getOrDefault(scanned.key(), scanned.affected())))
                .toList();
    }

    /** Replaces each stack whose state the controller does not know with the instances that the checkout has for it. */
    PlanRequest expandedTo(Collection<String> keys) {
        Map<String, List<String>> byPath = keys.stream()
                .collect(Collectors.groupingBy(key -> StackKey.parse(key).path()));
        List<Item> all = new ArrayList<>();
        Set<String> namedKeys = new HashSet<>(named);
        for (Item item : items) {
            AffectedStack whole = item.affected();
            if (keys.contains(whole.key()) || item.stateId() != null || !byPath.containsKey(whole.key())) {
                all.add(item);
                continue;
            }
            for (String key : byPath.get(whole.key())) {
                all.add(new Item(
                        new AffectedStack(key, whole.wave(), whole.reasons(), whole.via(), whole.upstreams()),
                        null,
                        item.environment(),
                        item.planOutput(),
                        item.destroyFrom(),
                        Relations.NONE,
                        item.options()));
                namedKeys.addAll(named.contains(whole.key()) ? Set.of(key) : Set.of());
            }
        }
        return new PlanRequest(source, policy, all, removed, warnings, basis, namedKeys, lock, formerLookUps);
    }
}
