package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.graph.SensitiveReads;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.lookahead.LookAhead;
import io.jenkins.plugins.stackorder.lookahead.PlannedLookUp;
import io.jenkins.plugins.stackorder.lookahead.PlannedUpstream;
import io.jenkins.plugins.stackorder.lookahead.SharedUpstream;
import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.plan.PlannedResource;
import io.jenkins.plugins.stackorder.plan.ReviewedPlan;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.UpstreamChange;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.Artifacts.ArtifactKind;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;

/** What a job needs from the stacks that it reads: their planned outputs or mock outputs, and their secrets to mask. */
final class UpstreamInputs {
    private final RunRecord run;
    private final StackRecord stack;
    private final Artifacts artifacts;
    private final Set<String> producers;
    private final List<String> secrets;
    private final SensitiveReads sensitiveReads;
    private final List<PlannedUpstream> upstreams;
    private final List<UpstreamChange> mocks = new ArrayList<>();

    @CheckForNull
    private final LookAhead lookAhead;

    UpstreamInputs(RepoStore repo, RunRecord run, StackRecord stack, ScannedStack scanned) throws IOException {
        this.run = run;
        this.stack = stack;
        this.artifacts = repo.artifacts();
        this.producers = SharedReads.producers(scanned);
        Map<String, ApplyHistory> histories =
                stack.spec().reads().isEmpty() && scanned.mocks().isEmpty() ? Map.of() : repo.applyHistories();
        List<PlannedLookUp> lookUps = plannedLookUps(scanned);
        this.secrets = Lists.concat(
                upstreamSecrets(histories),
                lookUps.stream()
                        .flatMap(planned -> planned.resources().stream())
                        .flatMap(resource -> resource.secrets().stream())
                        .distinct()
                        .toList());
        this.sensitiveReads = scanned.sensitiveReads();
        this.upstreams = lookAheadChanges().isEmpty() ? List.of() : upstreams(scanned);
        this.lookAhead = upstreams.isEmpty()
                ? null
                : new LookAhead(
                        upstreams.stream()
                                .map(upstream ->
                                        producers.contains(upstream.key()) ? upstream.withoutValues() : upstream)
                                .toList(),
                        scanned.reads(),
                        scanned.modules(),
                        List.of(),
                        lookUps);
        scanned.mocks().keySet().stream()
                .filter(key -> stack.job().phase() == Phase.PLAN
                        && histories.getOrDefault(key, ApplyHistory.NONE).run().isEmpty())
                .filter(key -> stack.job().lookAhead().stream()
                        .noneMatch(change -> change.stack().equals(key)))
                .forEach(key -> mocks.add(new UpstreamChange(key, List.of(), true)));
    }

    /** The upstreams' secret output values that are in the store. Others are found in the job's plan. */
    List<String> secrets() {
        return secrets;
    }

    /** {@link #secrets}, and for an apply also the secrets that were found in its plan. */
    List<String> masks() throws IOException {
        return stack.job().phase() == Phase.APPLY ? Lists.concat(secrets, artifacts.masks(stack)) : secrets;
    }

    SensitiveReads sensitiveReads() {
        return sensitiveReads;
    }

    /** The upstreams that were never applied, and for which the stack has mock outputs. */
    List<UpstreamChange> mocks() {
        return mocks;
    }

    /** Null for an ordinary plan. It holds no values of upstreams that are read through the provider. */
    @CheckForNull
    LookAhead lookAhead() {
        return lookAhead;
    }

    /** The look-ahead with the shared outputs of the upstreams that are read through the provider. */
    @CheckForNull
    LookAhead lookAhead(SharedOutputsAccess sharedOutputs) throws IOException {
        return lookAhead == null ? null : lookAhead.withShared(previews(lookAhead, sharedOutputs));
    }

    private List<String> upstreamSecrets(Map<String, ApplyHistory> histories) throws IOException {
        Set<String> secrets = new TreeSet<>();
        for (UpstreamRead read : stack.spec().reads()) {
            if (read.onlyLooksUp()) {
                continue;
            }
            // Secrets are sent to the job host, so leave out those that this stack may not read.
            boolean receivesSensitive =
                    !producers.contains(read.key()) || read.sensitive() == UpstreamRead.Sensitive.SHARED;
            Set<String> runs = new HashSet<>(List.of(
                    run.spec().planRun(),
                    histories.getOrDefault(read.key(), ApplyHistory.NONE).run()));
            run.find(read.key()).map(StackRecord::plan).ifPresent(plan -> runs.add(plan.run()));
            for (String id : runs) {
                for (ArtifactKind kind : List.of(ArtifactKind.PLANNED_OUTPUTS, ArtifactKind.APPLIED_OUTPUTS)) {
                    artifacts
                            .outputs(id, read.key(), kind)
                            .map(outputs -> receivesSensitive ? outputs : outputs.withoutSensitive())
                            .ifPresent(outputs -> secrets.addAll(outputs.secrets()));
                }
            }
        }
        return List.copyOf(secrets);
    }

    /**
     * The upstream changes to plan against by look-ahead. A stack in a sequence gets the outputs of stacks whose state
     * it does not read as inputs instead.
     */
    private List<UpstreamChange> lookAheadChanges() {
        return stack.job().lookAhead().stream()
                .filter(change -> !stack.spec().inSequence()
                        || stack.spec().reads().stream()
                                .anyMatch(read -> read.key().equals(change.stack())))
                .toList();
    }

    private List<PlannedLookUp> plannedLookUps(ScannedStack scanned) throws IOException {
        List<PlannedLookUp> planned = new ArrayList<>();
        for (UpstreamChange change : lookAheadChanges()) {
            if (change.resources().isEmpty()) {
                continue;
            }
            StackRecord upstream = run.stack(change.stack());
            ReviewedPlan plan = artifacts
                    .read(
                            Objects.requireNonNull(upstream.plan()).run(),
                            change.stack(),
                            ArtifactKind.CHANGES,
                            ReviewedPlan.class)
                    .orElseThrow(() -> new DiagnosticException(
                            "The plan of " + change.stack() + " is missing from the store. Plan again."));
            Redactor masks = new Redactor(artifacts.masks(upstream));
            scanned.lookUps().stream()
                    .filter(lookUp -> lookUp.target().equals(change.stack()))
                    .map(lookUp ->
                            new PlannedLookUp(lookUp, PlannedResource.in(plan, Set.copyOf(lookUp.resources()), masks)))
                    .filter(lookUp -> !lookUp.resources().isEmpty())
                    .forEach(planned::add);
        }
        return planned;
    }

    private List<PlannedUpstream> upstreams(ScannedStack scanned) throws IOException {
        List<PlannedUpstream> upstreams = new ArrayList<>();
        List<UpstreamChange> changes = new ArrayList<>(lookAheadChanges());

        for (int i = 0; i < changes.size() && scanned.kindData().has(StackKindData.Trait.READS_TRANSITIVELY); i++) {
            run.stack(changes.get(i).stack()).lookAhead().stream()
                    .filter(further -> !further.mock()
                            && !further.onlyResources()
                            && changes.stream().noneMatch(known -> known.stack().equals(further.stack())))
                    .filter(further ->
                            run.find(further.stack()).map(StackRecord::plan).isPresent())
                    .forEach(changes::add);
        }
        for (UpstreamChange change : changes) {
            if (change.mock()) {
                upstreams.add(
                        new PlannedUpstream(change.stack(), scanned.mocks().get(change.stack()), List.of()));
                continue;
            }
            if (change.onlyResources()
                    && scanned.reads().stream().noneMatch(read -> read.target().equals(change.stack()))) {
                // To look a resource up gives no right to the outputs of its stack.
                upstreams.add(new PlannedUpstream(change.stack(), new Outputs(Map.of(), List.of()), List.of()));
                continue;
            }
            Outputs outputs = artifacts
                    .outputs(
                            Objects.requireNonNull(run.stack(change.stack()).plan())
                                    .run(),
                            change.stack(),
                            ArtifactKind.PLANNED_OUTPUTS)
                    .orElseThrow(() -> new DiagnosticException(
                            "The planned outputs of " + change.stack() + " are missing from the store. Plan again."));
            upstreams.add(new PlannedUpstream(change.stack(), outputs, change.outputs()));
        }
        return upstreams;
    }

    private List<SharedUpstream> previews(LookAhead ahead, SharedOutputsAccess sharedOutputs) throws IOException {
        List<SharedUpstream> previews = new ArrayList<>();
        for (PlannedUpstream upstream : upstreams) {
            try {
                if (ahead.reads().stream()
                        .anyMatch(read -> read.shared() && read.target().equals(upstream.key()))) {
                    sharedOutputs.preview(run, stack.key(), upstream).ifPresent(previews::add);
                }
            } catch (IOException e) {
                throw new DiagnosticException(
                        "It cannot be told what " + upstream.key() + " shares. Plan again. " + e.getMessage());
            }
        }
        return previews;
    }
}
