package io.jenkins.plugins.stackorder.engine;

import com.fasterxml.jackson.annotation.JsonProperty;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Backend;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.SensitiveReads;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.run.PlanInputs;
import io.jenkins.plugins.stackorder.run.SequenceEntry;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.scan.move.MoveSelection;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.LastApply;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What the scan found for one stack, as far as its jobs need it.
 *
 * @param unresolvedReads whether it may read more than {@code reads} says
 * @param modules the directories of its local modules, and of other code that it runs
 * @param dependsOn the stacks of the repository that it names under {@code depends_on}
 * @param mocks the mock outputs of the stacks that it reads, by key
 * @param sharedWith some of the other stacks that have its state
 */
@Restricted(NoExternalUse.class)
public record ScannedStack(
        AffectedStack affected,
        StackSettings settings,
        @CheckForNull String stateId,
        Backend backend,
        List<StateRead> reads,
        boolean unresolvedReads,
        Set<String> modules,
        @JsonProperty("recipe") StackKindData kindData,
        List<String> dependsOn,
        Fingerprint fingerprint,
        SensitiveReads sensitiveReads,
        Map<String, Outputs> mocks,
        @MayBeAbsent List<LookUp> lookUps,
        @MayBeAbsent List<String> sharedWith) {

    public ScannedStack {
        lookUps = Objects.requireNonNullElse(lookUps, List.of());
        sharedWith = Objects.requireNonNullElse(sharedWith, List.of());
    }

    static ScannedStack of(AffectedStack affected, Graph graph, Fingerprint fingerprint) {
        Stack stack = graph.stack(affected.key());
        return new ScannedStack(
                affected,
                stack.settings(),
                stack.stateId(),
                stack.backend(),
                stack.reads(),
                stack.unresolvedReads(),
                codeDirectories(stack),
                stack.kindData(),
                graph.dependsOn(stack.key()),
                fingerprint,
                stack.sensitiveReads(),
                Map.of(),
                stack.lookUps(),
                List.of());
    }

    static ScannedStack of(MoveSelection.FormerSource former) {
        return of(
                        new AffectedStack(former.stack().key(), 0, List.of(), List.of(), List.of()),
                        former.graph(),
                        Fingerprint.UNKNOWN)
                .asFormerSource(former.affected());
    }

    /** Only its state is used, so it needs no other stack. */
    ScannedStack asFormerSource(AffectedStack chosen) {
        return new ScannedStack(
                chosen,
                settings,
                stateId,
                backend,
                List.of(),
                false,
                modules,
                kindData,
                List.of(),
                fingerprint,
                SensitiveReads.NONE,
                Map.of(),
                List.of(),
                List.of());
    }

    private static Set<String> codeDirectories(Stack stack) {
        Set<String> directories = new TreeSet<>(stack.moduleDirectories());
        StackKinds.of(stack.kindData()).ifPresent(kind -> directories.addAll(kind.codeDirectories(stack)));
        return directories;
    }

    ScannedStack with(Map<String, Outputs> others) {
        return with(affected, reads, others);
    }

    /** With the controller's reasons, as the checkout's scan selected the stack only by name. */
    ScannedStack withReasonsOf(AffectedStack chosen) {
        return withAffected(
                new AffectedStack(key(), affected.wave(), chosen.reasons(), chosen.via(), affected.upstreams()));
    }

    ScannedStack withAffected(AffectedStack newAffected) {
        return with(newAffected, reads, mocks);
    }

    ScannedStack withInputs(List<String> paths) {
        return new ScannedStack(
                affected,
                settings,
                stateId,
                backend,
                reads,
                unresolvedReads,
                modules,
                new StackKindData(
                        kindData.kind(), kindData.directory(), paths, kindData.inputsDigest(), kindData.details()),
                dependsOn,
                fingerprint,
                sensitiveReads,
                mocks,
                lookUps,
                sharedWith);
    }

    ScannedStack withSharedState(List<String> others) {
        return new ScannedStack(
                affected,
                settings,
                stateId,
                backend,
                reads,
                unresolvedReads,
                modules,
                kindData,
                dependsOn,
                fingerprint,
                sensitiveReads,
                mocks,
                lookUps,
                others);
    }

    /** For a stack to which a hook may add code that the scan has not seen. */
    ScannedStack usingAnyOutput() {
        return with(affected, reads.stream().map(StateRead::ofAnyOutput).toList(), mocks);
    }

    private ScannedStack with(AffectedStack newAffected, List<StateRead> stateReads, Map<String, Outputs> mockOutputs) {
        return new ScannedStack(
                newAffected,
                settings,
                stateId,
                backend,
                stateReads,
                unresolvedReads,
                modules,
                kindData,
                dependsOn,
                fingerprint,
                sensitiveReads,
                mockOutputs,
                lookUps,
                sharedWith);
    }

    /**
     * Adds what it looked up at the base commit, as the change may delete that or take it out of a selection. An edited
     * stack may have dropped the data source, so only those count that still look into the same stack.
     */
    ScannedStack withFormer(List<LookUp> former, AffectedStack chosen) {
        boolean edited = chosen.reasons().stream().anyMatch(Reason::isDirect);
        Map<List<String>, LookUp> all = new LinkedHashMap<>();
        lookUps.forEach(present -> all.merge(List.of(present.address(), present.target()), present, LookUp::and));
        for (LookUp old : former) {
            List<String> key = List.of(old.address(), old.target());
            if (!edited || all.containsKey(key)) {
                all.merge(key, old, LookUp::and);
            }
        }
        return new ScannedStack(
                affected,
                settings,
                stateId,
                backend,
                reads,
                unresolvedReads,
                modules,
                kindData,
                dependsOn,
                fingerprint,
                sensitiveReads,
                mocks,
                List.copyOf(all.values()),
                sharedWith);
    }

    String key() {
        return affected.key();
    }

    /**
     * @param run the keys of the run's stacks
     * @param named whether the user picked the stacks, and so wants each of them planned
     */
    StackSpec toSpec(Tool tool, Set<String> run, boolean named, Map<String, ApplyHistory> histories) {
        Map<String, UpstreamRead> byUpstream = new TreeMap<>();
        reads.forEach(read ->
                byUpstream.merge(read.target(), new UpstreamRead(read.target(), read.outputs()), ScannedStack::union));
        Map<String, Set<String>> lookedUp = new HashMap<>();
        lookUps.forEach(lookUp -> lookedUp.computeIfAbsent(lookUp.target(), absent -> new TreeSet<>())
                .addAll(lookUp.resources()));
        lookedUp.forEach((target, resources) -> byUpstream.put(
                target,
                byUpstream
                        .getOrDefault(target, new UpstreamRead(target, Set.of()))
                        .lookingUp(resources)));
        ApplyHistory own = histories.getOrDefault(key(), ApplyHistory.NONE);
        // If an upstream was applied without this stack, the upstream's plan no longer shows the change that this stack
        // still needs.
        boolean upToDate = byUpstream.values().stream()
                        .noneMatch(read -> histories
                                .getOrDefault(read.key(), ApplyHistory.NONE)
                                .changedFor(read)
                                .isAfter(own.settledAt()))
                && dependsOn.stream()
                        .noneMatch(upstream -> histories
                                .getOrDefault(upstream, ApplyHistory.NONE)
                                .changedAt()
                                .isAfter(own.settledAt()))
                && !own.changedAt().isAfter(own.settledAt());
        LastApply last = own.last();
        boolean applied = last != null && last.fullyApplied(fingerprint);
        boolean onlyThroughReads = byUpstream.keySet().containsAll(affected.via())
                && byUpstream.keySet().stream().filter(run::contains).allMatch(affected.upstreams()::contains);
        SequenceEntry entry = StackKinds.sequenceEntry(kindData).orElse(null);
        boolean prunable = !affected.reasons().isEmpty()
                && List.of(Reason.READS_STATE, Reason.LOOKS_UP).containsAll(affected.reasons())
                && !named
                && entry == null
                && !unresolvedReads
                && onlyThroughReads
                && upToDate
                && (applied || last == null);
        return new StackSpec(
                key(),
                affected.wave(),
                affected.reasons(),
                settings.environment(),
                tool,
                stateId,
                affected.upstreams(),
                List.copyOf(byUpstream.values()),
                prunable,
                own.millis(),
                settings.planOutput(),
                "",
                entry,
                inputs(List.copyOf(byUpstream.values()), applied, entry != null),
                Relations.NONE);
    }

    private PlanInputs inputs(List<UpstreamRead> merged, boolean applied, boolean inSequence) {
        // A stack in a sequence is always planned again before its apply.
        List<String> awaited = inSequence
                ? List.of()
                : Stream.concat(dependsOn.stream(), StackSpec.upstreamsNotRead(affected.upstreams(), merged).stream())
                        .distinct()
                        .toList();
        return new PlanInputs(
                fingerprint,
                !applied && affected.reasons().stream().anyMatch(Reason::isDirect),
                awaited,
                StackKinds.of(kindData)
                        .filter(kind -> kind.isTargeted(kindData))
                        .isPresent(),
                PlanOptions.NONE);
    }

    private static UpstreamRead union(UpstreamRead a, UpstreamRead b) {
        Set<String> first = a.outputs();
        Set<String> second = b.outputs();
        return new UpstreamRead(
                a.key(),
                first == null || second == null
                        ? null
                        : Stream.concat(first.stream(), second.stream())
                                .collect(Collectors.toCollection(TreeSet::new)));
    }
}
