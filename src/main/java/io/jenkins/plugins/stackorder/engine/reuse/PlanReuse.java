package io.jenkins.plugins.stackorder.engine.reuse;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.PolicyChecks;
import io.jenkins.plugins.stackorder.engine.BackgroundThreads;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.ForeignPaths;
import io.jenkins.plugins.stackorder.engine.PlanRequest;
import io.jenkins.plugins.stackorder.engine.ScannedStack;
import io.jenkins.plugins.stackorder.engine.ToolLocator;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.lifecycle.PlannedSelection;
import io.jenkins.plugins.stackorder.plan.OtherCauses;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.policy.PolicyResults;
import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.store.BestEffort;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunDetails;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Words;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.FutureTask;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Chooses the plans that a new run keeps. One that needs no upstream's plan, remote state or policy program is in the run
 * from its start. The others are offered to their stacks' jobs, where {@link KeptPlan} has the last word.
 */
@Restricted(NoExternalUse.class)
public final class PlanReuse {
    private final RepoStore repo;
    private final ExecutionContext context;
    private final SourceCommit source;
    private final RunOrigin origin;
    private final Map<String, SavedPlan> offered = new HashMap<>();
    private final Set<String> withRemoteStates = new HashSet<>();

    /** The revision that the user named as the change's beginning, which is empty for the default branch. */
    private Optional<String> base = Optional.empty();

    /** For each reason, the stacks whose recent plans are not kept. */
    private final Map<String, List<String>> refused = new TreeMap<>();

    public PlanReuse(RepoStore repo, ExecutionContext context, SourceCommit source, RunOrigin origin) {
        this.repo = repo;
        this.context = context;
        this.source = source;
        this.origin = origin;
    }

    /** Has Jackson prepare the type that is read for each earlier plan. */
    public static void prepareJson() {
        Json.MAPPER.readerFor(UsedInputs.class);
        Json.MAPPER.writerFor(UsedInputs.class);
    }

    /** Whether what such a stack's plan uses can be known. Another kind's code may run programs and fetch files. */
    static boolean isTraceable(StackSpec spec, ScannedStack scanned) {
        return scanned.kindData().kind().equals(StackKindData.Kind.PLAIN)
                && !spec.destroys()
                && spec.inputs().options().equals(PlanOptions.NONE)
                && spec.relations().moves().entries().isEmpty()
                && !scanned.fingerprint().equals(Fingerprint.UNKNOWN)
                && spec.reads().stream()
                        .noneMatch(read ->
                                read.key().contains("//") && !read.resources().isEmpty());
    }

    /** Adds the plans that are kept from the start, if the selection is of a whole change. */
    public PlannedSelection keepIn(
            PlannedSelection planned, List<ScannedStack> scannedStacks, Mode mode, Selection selection)
            throws IOException, InterruptedException {
        if (mode != Mode.PLAN || !(selection instanceof Selection.Since since)) {
            return planned;
        }
        base = Optional.of(Objects.toString(since.base(), ""));
        return since.only().isEmpty()
                        && !origin.cameFromGitHub()
                        && !context.guard().appliesOnlyOwnPlans(source.repo())
                ? keep(planned, scannedStacks)
                : planned;
    }

    /** The same, if the request is for a push to a pull request. */
    public PlannedSelection keepIn(PlannedSelection planned, List<ScannedStack> scannedStacks, PlanRequest request)
            throws IOException, InterruptedException {
        return origin.trigger() == Trigger.PULL_REQUEST && request.named().isEmpty()
                ? keep(planned, scannedStacks)
                : planned;
    }

    private PlannedSelection keep(PlannedSelection selection, List<ScannedStack> scannedStacks)
            throws IOException, InterruptedException {
        EarlierPlans earlier = new EarlierPlans(
                repo,
                source,
                origin,
                selection.specs().stream().map(StackSpec::key).toList(),
                Instant.now());
        if (earlier.isEmpty()) {
            return selection;
        }
        Map<String, ScannedStack> scanned = new HashMap<>();
        scannedStacks.forEach(stack -> scanned.put(stack.affected().key(), stack));
        Map<String, SavedPlan> same = unchanged(selection, scanned, earlier);
        if (base.isPresent()) {
            dropLabelsOfOtherBases(same, base.get());
        }
        Map<String, StackRecord> kept = new HashMap<>(selection.kept());
        PolicyChecks checks = selection.policy().policyChecks();
        for (StackSpec spec : selection.specs()) {
            SavedPlan plan = same.get(spec.key());
            if (plan == null) {
                continue;
            }
            if (!spec.upstreams().isEmpty() || withRemoteStates.contains(spec.key()) || checks.runsPrograms()) {
                offered.put(spec.key(), plan);
            } else if (plan.lookAhead().isEmpty()) {
                List<Check> results = PolicyResults.ofSavedPlan(checks, spec, plan.run(), List.of(), repo.artifacts());
                kept.put(spec.key(), StackRecord.pending(spec).keeping(plan, results));
            }
        }
        refused.forEach((reason, keys) ->
                context.progress().notice("Not reusing the plan of " + Words.firstFew(keys, 3) + ": " + reason + "."));
        return new PlannedSelection(
                selection.policy(),
                selection.specs(),
                selection.removed(),
                selection.warnings(),
                kept,
                selection.lock());
    }

    /** What came before one base may be a part of the change since another. */
    private void dropLabelsOfOtherBases(Map<String, SavedPlan> plans, String revision) throws IOException {
        for (Map.Entry<String, SavedPlan> each : plans.entrySet()) {
            SavedPlan plan = each.getValue();
            if (!plan.otherCauses().notCaused().isEmpty()
                    && repo.runDetails(plan.run())
                            .change()
                            .filter(change -> change.base().equals(revision))
                            .isEmpty()) {
                OtherCauses undone = new OtherCauses(plan.otherCauses().undone(), new TreeSet<>(), new TreeSet<>());
                each.setValue(new SavedPlan(
                        plan.run(),
                        plan.begunAt(),
                        plan.facts(),
                        plan.lookAhead(),
                        null,
                        undone,
                        plan.reused(),
                        plan.notLookedAhead()));
            }
        }
    }

    /** Leaves the offers, and the change's base, for the run's jobs. */
    public void begun(RunRecord run) {
        base.ifPresent(revision ->
                BestEffort.write(() -> repo.runDetails(run.id()).putChange(new RunDetails.Change(revision, ""))));
        offered.forEach(
                (key, plan) -> BestEffort.write(() -> repo.runDetails(run.id()).putOfferedPlan(key, plan)));
    }

    private Map<String, SavedPlan> unchanged(
            PlannedSelection selection, Map<String, ScannedStack> scanned, EarlierPlans earlier)
            throws IOException, InterruptedException {
        JobHost host = context.host();
        Map<String, String> variables =
                host.run(new VariableDigests(host.environment())).digests();
        Map<String, SavedPlan> recent = new LinkedHashMap<>();
        List<StackSpec> specs = new ArrayList<>();
        for (StackSpec spec : selection.specs()) {
            ScannedStack stack = scanned.get(spec.key());
            earlier.of(spec)
                    .filter(plan -> stack != null && isTraceable(spec, stack))
                    .ifPresent(plan -> {
                        recent.put(spec.key(), plan);
                        specs.add(spec);
                    });
        }
        // The tool takes as long to say its version as all else that is compared.
        FutureTask<Set<String>> otherVersions = new FutureTask<>(() -> withOtherVersion(specs, scanned, recent));
        host.executor().execute(otherVersions);
        Map<String, SavedPlan> plans = new HashMap<>();
        List<CompareInputsTask.Item> items = new ArrayList<>();
        for (StackSpec spec : specs) {
            ScannedStack stack = scanned.get(spec.key());
            SavedPlan plan = recent.get(spec.key());
            Optional<UsedInputs> used = inputs(plan, spec.key());
            if (used.isEmpty()) {
                continue;
            }
            Map<String, String> settings = UsedInputs.settingsOf(
                    spec, stack, selection.policy(), context.guard().planIdentity(source, origin, spec));
            Optional<String> differing = UsedInputs.firstDifference(used.get().settings(), settings)
                    .or(() -> UsedInputs.firstDifference(used.get().variables(), variables));
            if (differing.isPresent()) {
                refuse(spec.key(), differing.get() + " differs");
            } else if (used.get().onHost().looksUp() && earlier.isAnyAppliedSince(plan)) {
                refuse(spec.key(), "its data sources may see what was applied since");

            } else {
                plans.put(spec.key(), plan);
                if (used.get().onHost().states().remote().needJob()) {
                    withRemoteStates.add(spec.key());
                }
                items.add(new CompareInputsTask.Item(
                        spec.key(), stack.settings().path(), used.get().onHost()));
            }
        }
        if (!items.isEmpty()) {
            new TreeMap<>(host.run(new CompareInputsTask(
                                    items,
                                    ForeignPaths.of(host),
                                    host.environment().getOrDefault("HOME", "")))
                            .differences())
                    .forEach((key, reason) -> {
                        plans.remove(key);
                        refuse(key, reason);
                    });
        }
        for (String key : BackgroundThreads.result(otherVersions)) {
            if (plans.remove(key) != null) {
                refuse(key, "the tool's version differs");
            }
        }
        return plans;
    }

    private Set<String> withOtherVersion(
            List<StackSpec> specs, Map<String, ScannedStack> scanned, Map<String, SavedPlan> plans)
            throws IOException, InterruptedException {
        ToolLocator tools = new ToolLocator(context.host());
        Set<String> keys = new TreeSet<>();
        for (StackSpec spec : specs) {
            if (!tools.hasVersion(
                    spec.tool(),
                    scanned.get(spec.key()).settings(),
                    plans.get(spec.key()).facts().toolVersion())) {
                keys.add(spec.key());
            }
        }
        return keys;
    }

    private Optional<UsedInputs> inputs(SavedPlan plan, String key) {
        try {
            return UsedInputs.read(repo.artifacts(), plan, key);
        } catch (IOException | DiagnosticException unreadable) {
            return Optional.empty();
        }
    }

    private void refuse(String key, String reason) {
        refused.computeIfAbsent(reason, absent -> new ArrayList<>()).add(key);
    }
}
