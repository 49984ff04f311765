package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.lifecycle.PlannedSelection;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Combines a plan request from the controller with the scan of those stacks in the checkout. */
final class PlanRequestResolver {
    private final PlanRequest request;
    private final RepoStore repo;

    PlanRequestResolver(PlanRequest request, RepoStore repo) {
        this.request = request;
        this.repo = repo;
    }

    PlannedSelection resolve(
            List<ScannedStack> scannedStacks,
            ToolLocator tools,
            SharedOutputsAccess sharedOutputs,
            List<String> warnings)
            throws IOException {
        Map<String, ScannedStack> found =
                scannedStacks.stream().collect(Collectors.toMap(ScannedStack::key, Function.identity()));
        PlanRequest expanded = request.expandedTo(found.keySet());
        if (!expanded.equals(request)) {
            return new PlanRequestResolver(expanded, repo).resolve(scannedStacks, tools, sharedOutputs, warnings);
        }
        Set<String> keys =
                request.items().stream().map(item -> item.affected().key()).collect(Collectors.toSet());
        if (!found.keySet().equals(keys)) {
            throw new DiagnosticException(
                    "The checkout does not have the stacks that the commit has. Call stackorder() in the root of an unchanged checkout.");
        }
        Map<String, ApplyHistory> histories = repo.applyHistories();
        Map<String, Integer> waves = new HashMap<>();
        List<StackSpec> specs = new ArrayList<>();
        for (PlanRequest.Item item : request.items()) {
            AffectedStack chosen = item.affected();
            ScannedStack scanned = found.get(chosen.key());
            if (item.stateId() != null && !Objects.equals(item.stateId(), scanned.stateId())) {
                throw new DiagnosticException("The commit gives " + chosen.key() + " the state " + item.stateId()
                        + ", and the checkout gives it another. Do not change a backend in the build.");
            }
            if (item.relations().moves().hasFormerCode()) {
                scanned = scanned.asFormerSource(chosen);
            } else if (!item.destroys()) {
                scanned = scanned.withReasonsOf(chosen);
            } else {
                int wave = chosen.upstreams().stream()
                        .mapToInt(upstream -> waves.get(upstream) + 1)
                        .max()
                        .orElse(0);
                scanned = scanned.withAffected(
                        new AffectedStack(chosen.key(), wave, chosen.reasons(), chosen.via(), chosen.upstreams()));
            }
            StackSpec own = scanned.toSpec(
                    tools.tool(scanned.settings()), keys, request.named().contains(chosen.key()), histories);
            waves.put(own.key(), own.wave());
            specs.add(new StackSpec(
                            own.key(),
                            own.wave(),
                            own.reasons(),
                            item.environment(),
                            own.tool(),
                            own.stateId(),
                            own.upstreams(),
                            own.reads(),
                            own.prunable(),
                            own.expectedMillis(),
                            item.planOutput(),
                            item.destroyFrom(),
                            own.sequenceEntry(),
                            own.inputs(),
                            relations(item, scanned))
                    .withOptions(item.options()));
        }
        specs.sort(Comparator.comparingInt(StackSpec::wave).thenComparing(StackSpec::key));
        List<StackSpec> narrowed = SharedReads.narrow(sharedOutputs, repo.name(), specs, scannedStacks);
        return new PlannedSelection(
                request.policy(), narrowed, request.removed(), warnings, reusablePlans(narrowed), request.lock());
    }

    /** The controller cannot tell that a state is shared if only the agent works out a backend, as from a hook. */
    private static Relations relations(PlanRequest.Item item, ScannedStack scanned) {
        Relations known = item.relations();
        return known.sharedWith().isEmpty() ? known.withSharedState(scanned.sharedWith()) : known;
    }

    /**
     * An earlier plan is reused unless its stack is named, it cannot be applied, or an upstream that it reads is
     * planned again.
     */
    private Map<String, StackRecord> reusablePlans(List<StackSpec> specs) throws IOException {
        Map<String, StackRecord> kept = new HashMap<>();
        if (request.basis().isEmpty()) {
            return kept;
        }
        RunRecord basis = repo.runs().get(request.basis());
        Map<String, StackRecord> earlier = basis.byKey();
        Map<String, StackRecord> planned =
                repo.runs().get(basis.spec().planRun()).byKey();
        for (StackSpec spec : specs) {
            StackRecord old = earlier.get(spec.key());
            boolean usable = old != null
                    && spec.relations().moves().entries().isEmpty()
                    && old.plan() != null
                    && (old.validity().isUsable() || old.validity() == PlanValidity.SETTLED)
                    && old.spec().destroyFrom().equals(spec.destroyFrom())
                    && old.options().equals(spec.inputs().options())
                    && Objects.equals(old.spec().stateId(), spec.stateId());
            if (usable
                    && !request.named().contains(spec.key())
                    && spec.upstreamReads().stream().allMatch(read -> kept.containsKey(read.key()))
                    && (old.validity() != PlanValidity.SETTLED || kept.keySet().containsAll(spec.upstreams()))) {
                kept.put(
                        spec.key(),
                        new StackRecord(
                                spec,
                                old.validity() == PlanValidity.SETTLED ? StackStatus.APPLIED : StackStatus.PLANNED,
                                old.validity(),
                                old.plan(),
                                null,
                                List.of(),
                                "",
                                old.withChecksOf(planned.get(spec.key())).checks()));
            }
        }
        return kept;
    }
}
