package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.engine.reuse.PlanReuse;
import io.jenkins.plugins.stackorder.lifecycle.ApplyPreconditions;
import io.jenkins.plugins.stackorder.lifecycle.ApplyRequest;
import io.jenkins.plugins.stackorder.lifecycle.ApplyScope;
import io.jenkins.plugins.stackorder.lifecycle.CrossRepoDependencies;
import io.jenkins.plugins.stackorder.lifecycle.DestroyPreconditions;
import io.jenkins.plugins.stackorder.lifecycle.DriftLog;
import io.jenkins.plugins.stackorder.lifecycle.MoveLog;
import io.jenkins.plugins.stackorder.lifecycle.PlannedSelection;
import io.jenkins.plugins.stackorder.lifecycle.PullRequestPolicy;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.RunLifecycle;
import io.jenkins.plugins.stackorder.lifecycle.SequenceApprovals;
import io.jenkins.plugins.stackorder.ownership.OwnershipIndex;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.BestEffort;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Starts plan, apply and drift runs on a checkout. The entry point for both the command line and the Pipeline steps.
 */
@Restricted(NoExternalUse.class)
public final class Engine {
    private static final String UNCOMMITTED =
            "The plans include changes that are not committed. They can be applied only while the checkout stays as it is.";

    private final Store store;
    private final ExecutionContext context;
    private final RunOrigin origin;
    private final ScanRunner scans;

    @CheckForNull
    private final String repo;

    /** @param repo {@code owner/name}, or null to take it from the checkout */
    public Engine(Store store, ExecutionContext context, RunOrigin origin, @CheckForNull String repo) {
        this.store = store;
        this.context = context;
        this.origin = origin;
        this.repo = repo;
        this.scans = new ScanRunner(context.host(), context.guard(), origin, repo);
    }

    /** @param mode {@code PLAN} or {@code DRIFT} */
    public Worker plan(Mode mode, Selection selection) throws IOException, InterruptedException {
        return plan(mode, selection, StackFilter.NONE);
    }

    public Worker plan(Mode mode, Selection selection, StackFilter filter) throws IOException, InterruptedException {
        return plan(mode, selection, filter, warning -> true, UnaryOperator.identity(), true);
    }

    public Worker plan(Selection selection, StackFilter filter, PlanOptions options)
            throws IOException, InterruptedException {
        return plan(Mode.PLAN, selection, filter, warning -> true, planned -> planned.withOptions(options), true);
    }

    /** The keys of the stacks that a plan of the selection would have. */
    public List<String> keys(Selection selection, StackFilter filter) throws IOException, InterruptedException {
        return scans
                .run(environment ->
                        new ScanTask(repo, selection, environment, false, Map.of(), filter, LastApplied.NOTHING, null))
                .scannedStacks()
                .stream()
                .map(ScannedStack::key)
                .toList();
    }

    /** Plans stacks that were chosen from the checkout and not by the controller, so the policy checks come from the clone's default branch. */
    public Worker planChosen(PlanRequest chosen) throws IOException, InterruptedException {
        ReadPolicyChecksTask.Result branch =
                context.host().run(new ReadPolicyChecksTask(chosen.policy().policyChecks()));
        return plan(chosen.with(
                chosen.policy()
                        .withPolicyChecks(
                                branch.files().store(store.repo(chosen.source().repo()), branch.gates())),
                Lists.concat(
                        chosen.warnings(),
                        branch.warnings(),
                        chosen.source().uncommitted().isEmpty() ? List.of() : List.of(UNCOMMITTED))));
    }

    /** Why these stacks may not be destroyed, if other repositories need them. */
    public Optional<String> neededElsewhere(String name, Collection<String> keys) throws IOException {
        return DestroyPreconditions.externalProblem(
                CrossRepoDependencies.allDependents(
                        store,
                        name,
                        keys,
                        other -> !other.equals(name) && context.guard().areRelated(name, other)),
                origin.build().isEmpty());
    }

    public ScanRunner scans() {
        return scans;
    }

    public ExecutionContext context() {
        return context;
    }

    public RunOrigin origin() {
        return origin;
    }

    /** The store of the checkout's repository. */
    public RepoStore repoStore() throws IOException, InterruptedException {
        return store.repo(context.host().run(new IdentifyCommitTask(repo)).repo());
    }

    /**
     * @param relevant selects the scan's warnings that concern the run
     * @param adjust changes the selected stacks before the run begins
     * @param reviewed false if the run is applied at once, without a review
     */
    public Worker plan(
            Mode mode,
            Selection selection,
            StackFilter filter,
            Predicate<String> relevant,
            UnaryOperator<PlannedSelection> adjust,
            boolean reviewed)
            throws IOException, InterruptedException {
        LastApplied applied = lastApplied(selection);
        MoveLog.Known moves =
                mode == Mode.PLAN ? new MoveLog(repo != null ? store.repo(repo) : repoStore()).known() : null;
        ScanTask.Result found = scans.run(
                environment -> new ScanTask(repo, selection, environment, true, Map.of(), filter, applied, moves));
        RepoStore repoStore = store.repo(found.source().repo());
        ToolLocator tools = new ToolLocator(context.host());
        Set<String> keys = found.scannedStacks().stream().map(ScannedStack::key).collect(Collectors.toSet());
        boolean named =
                selection instanceof Selection.Since since && !since.only().isEmpty();
        Map<String, ApplyHistory> histories = repoStore.applyHistories();
        List<StackSpec> specs = found.scannedStacks().stream()
                .map(scanned -> scanned.toSpec(tools.tool(scanned.settings()), keys, named, histories))
                .toList();

        List<String> warnings =
                new ArrayList<>(found.warnings().stream().filter(relevant).toList());
        if (mode == Mode.PLAN && reviewed && !found.source().uncommitted().isEmpty() && !keys.isEmpty()) {
            warnings.add(UNCOMMITTED);
        }
        if (mode == Mode.PLAN && origin.trigger() == Trigger.MANUAL) {
            BranchComparison.refusalReason(scans, found.source().repo(), List.copyOf(keys))
                    .ifPresent(warnings::add);
        }
        context.host().run(new JobTasks.DeleteOldDirectories(context.host().scratch()));
        ReadPolicyChecksTask.Result branch =
                context.host().run(new ReadPolicyChecksTask(found.policy().policyChecks()));
        warnings.addAll(branch.warnings());
        // In a GitHub project only the controller knows whether a build is of the default branch.
        boolean recordsDrift =
                mode == Mode.DRIFT && origin.trigger() == Trigger.MANUAL && branch.isCheckedOutIn(found.source());
        if (mode == Mode.DRIFT && !recordsDrift) {
            warnings.add("This is not the default branch as it stands, so the results stay out of the drift history.");
        }
        PlannedSelection planned = adjust.apply(new PlannedSelection(
                found.policy().withPolicyChecks(branch.files().store(repoStore, branch.gates())),
                SharedReads.narrow(
                        context.sharedOutputs(),
                        repoStore.name(),
                        RelationsResolver.resolve(specs, found, repoStore, context.host()),
                        found.scannedStacks()),
                found.removed(),
                warnings));
        tools.requireInstalled(
                planned.specs().stream()
                        .map(spec -> planned.kept().getOrDefault(spec.key(), StackRecord.pending(spec)))
                        .filter(stack -> stack.validity() != PlanValidity.SETTLED)
                        .toList(),
                found.scannedStacks(),
                repoStore.artifacts());
        new GraphRecording(repoStore, context.host(), found).record(origin, branch, recordsDrift);
        PlanReuse reuse = new PlanReuse(repoStore, context, found.source(), origin);
        RunRecord run = new RunLifecycle(repoStore)
                .beginPlan(
                        mode,
                        found.source(),
                        origin,
                        reuse.keepIn(planned, found.scannedStacks(), mode, selection),
                        context.worker());
        reuse.begun(run);
        if (origin.trigger() == Trigger.MANUAL && branch.isCheckedOutIn(found.source())) {
            new OwnershipIndex(repoStore).accept(run);
        }
        if (recordsDrift) {
            new DriftLog(repoStore).track(run);
        }
        BestEffort.write(() -> repoStore
                .runDetails(run.id())
                .putVia(found.scannedStacks().stream()
                        .map(ScannedStack::affected)
                        .toList()));
        return startWorker(repoStore, run, found.scannedStacks());
    }

    /** In a GitHub project the pull request decides which stacks are affected. */
    private LastApplied lastApplied(Selection selection) throws IOException, InterruptedException {
        RepoStore repoStore = store.repo(
                repo != null
                        ? repo
                        : context.host().run(new IdentifyCommitTask(null)).repo());
        return selection instanceof Selection.Since && origin.trigger() == Trigger.MANUAL
                ? LastApplied.of(repoStore)
                : LastApplied.edgesOf(repoStore);
    }

    /** Plans what the controller has chosen. */
    public Worker plan(PlanRequest request) throws IOException, InterruptedException {
        return plan(Mode.PLAN, request);
    }

    /** @param mode {@code PLAN}, or {@code DRIFT} for the default branch */
    public Worker plan(Mode mode, PlanRequest request) throws IOException, InterruptedException {
        RepoStore repoStore = store.repo(request.source().repo());
        Map<String, String> wanted = new LinkedHashMap<>();
        request.items()
                .forEach(item -> wanted.put(
                        item.affected().key(), item.relations().moves().codeCommit(item.destroyFrom())));
        List<String> warnings = new ArrayList<>(request.warnings());
        if (!wanted.isEmpty()
                && request.source().uncommitted().isEmpty()
                && !context.host()
                        .run(new IdentifyCommitTask(request.source().repo()))
                        .uncommitted()
                        .isEmpty()) {
            warnings.add(
                    "The build changed or added files before it planned, so the plans include code that is not in the commit.");
        }
        List<ScannedStack> scannedStacks = request.addFormerLookUps(
                scanStacks(request.source(), request.policy(), wanted, false, UnaryOperator.identity()));
        ToolLocator tools = new ToolLocator(context.host());
        PlannedSelection planned = new PlanRequestResolver(request, repoStore)
                .resolve(scannedStacks, tools, context.sharedOutputs(), warnings);
        tools.requireInstalled(
                planned.specs().stream().map(StackRecord::pending).toList(), scannedStacks, repoStore.artifacts());
        context.host().run(new JobTasks.DeleteOldDirectories(context.host().scratch()));
        PlanReuse reuse = new PlanReuse(repoStore, context, request.source(), origin);
        RunRecord run = new RunLifecycle(repoStore)
                .beginPlan(
                        mode,
                        request.source(),
                        origin,
                        reuse.keepIn(planned, scannedStacks, request),
                        context.worker());
        reuse.begun(run);
        if (origin.pull() == 0 && origin.trigger() != Trigger.MANUAL) {
            new OwnershipIndex(repoStore).accept(run);
        }
        if (mode == Mode.DRIFT) {
            new DriftLog(repoStore).track(run);
        }
        return startWorker(repoStore, run, scannedStacks);
    }

    /**
     * Turns what a user typed into a request to apply.
     *
     * @param planRun null for the newest plan run of the checkout's commit
     * @param typed stack keys or globs, or none for all that are left
     * @param environments those to which the apply is limited; none means all
     * @param maxParallel replaces {@code apply.max_parallel}, unless it is 0
     */
    public ApplyRequest applyRequest(
            @CheckForNull String planRun, List<String> typed, List<String> environments, int maxParallel)
            throws IOException, InterruptedException {
        SourceCommit source = context.host().run(new IdentifyCommitTask(repo));
        if (typed.isEmpty() && environments.isEmpty()) {
            return new ApplyRequest(source, origin, planRun, List.of(), maxParallel);
        }
        RepoStore repoStore = store.repo(source.repo());
        RunRecord plans;
        try {
            plans = planRun == null
                    ? ApplyPreconditions.newestPlanRun(repoStore, source)
                    : repoStore.runs().get(repoStore.runs().get(planRun).spec().planRun());
        } catch (Refusal neverPlanned) {
            // A wrong name is told first, as the plan that the refusal asks for would fail on it.
            keys(
                    typed.isEmpty() ? new Selection.All() : new Selection.Named(typed),
                    StackFilter.NONE.inEnvironments(environments));
            throw neverPlanned;
        }
        ApplySelection selection = new ApplySelection(repoStore, plans);
        Map<Boolean, List<String>> known = typed.stream().collect(Collectors.partitioningBy(selection::knows));
        List<String> scanned = known.get(false).isEmpty()
                ? List.of()
                : scan(new Selection.Named(known.get(false))).scannedStacks().stream()
                        .map(ScannedStack::key)
                        .toList();
        return new ApplyRequest(
                source, origin, plans.id(), selection.keys(known.get(true), scanned, environments), maxParallel);
    }

    /** What {@link #apply} would do now. It changes nothing. */
    public ApplyScope preview(ApplyRequest request) throws IOException, InterruptedException {
        ApplyScope scope = ApplyPreconditions.check(store.repo(request.source().repo()), request);
        if (request.pull() == null) {
            List<String> keys = scope.selected().stream().map(StackRecord::key).toList();
            Optional<String> refusalReason =
                    BranchComparison.refusalReason(scans, request.source().repo(), keys);

            if (refusalReason.isPresent()) {
                throw new Refusal("Nothing was applied: " + refusalReason.get());
            }
        }
        Optional<String> needed = neededElsewhere(
                request.source().repo(),
                scope.selected().stream()
                        .filter(stack -> stack.spec().destroys())
                        .map(StackRecord::key)
                        .toList());
        if (needed.isPresent()) {
            throw new Refusal("Nothing was applied: " + needed.get());
        }
        return scope;
    }

    /** @param shown the preview that the user agreed to, if there was one */
    public Worker apply(ApplyRequest request, @CheckForNull ApplyScope shown) throws IOException, InterruptedException {
        return apply(request, shown, Set.of());
    }

    /** @param approved the approvals of sequences that the user of the command line gives */
    public Worker apply(ApplyRequest request, @CheckForNull ApplyScope shown, Set<String> approved)
            throws IOException, InterruptedException {
        ApplyScope scope = shown != null ? shown : preview(request);
        List<ScannedStack> scannedStacks = scanStacks(request.source(), scope.basis(), scope.selected());
        RepoStore repoStore = store.repo(request.source().repo());
        new ToolLocator(context.host()).requireInstalled(scope.selected(), scannedStacks, repoStore.artifacts());
        SequenceApprovals sequenceApprovals = new SequenceApprovals(request, scope);
        List<ApprovalCheckpoint> checkpoints = new ArrayList<>(context.guard().checkpointsFor(request, scope));
        checkpoints.addAll(sequenceApprovals.checkpoints(approved));
        RunRecord run =
                new RunLifecycle(repoStore).beginApply(request, scope.basis().id(), context.worker(), checkpoints);
        sequenceApprovals.audit(repoStore, run.id());
        PullRequestPolicy pull = request.pull();
        if (pull == null || pull.merged()) {
            new OwnershipIndex(repoStore).accept(run);
        }
        return startWorker(repoStore, run, scannedStacks);
    }

    /** Joins a run that another worker began, or goes on with it after a restart. */
    public Worker join(String repoName, String runId) throws IOException, InterruptedException {
        RepoStore repoStore = store.repo(repoName);
        RunRecord run = repoStore.runs().get(runId);
        List<StackRecord> open = run.stacks().stream()
                .filter(stack ->
                        stack.status() == StackStatus.PENDING || stack.status().isRunning())
                .toList();
        List<ScannedStack> scannedStacks = scanStacks(run.spec().source(), run, open);
        if (!run.workers().contains(context.worker())) {
            new ToolLocator(context.host()).requireInstalled(open, scannedStacks, repoStore.artifacts());
            run = new RunLifecycle(repoStore)
                    .update(
                            runId,
                            current -> current.status().isOver() ? current : current.withWorker(context.worker()));
        }
        return new Worker(repoStore, context, run, scannedStacks);
    }

    private List<ScannedStack> scanStacks(SourceCommit source, RunRecord run, List<StackRecord> stacks)
            throws IOException, InterruptedException {
        boolean editedSince = !source.uncommitted().isEmpty()
                && JobSeal.isOfCleanCommit(
                        store.repo(source.repo()).runs().get(run.spec().planRun()));
        Map<String, String> wanted = stacks.stream()
                .collect(Collectors.toMap(
                        StackRecord::key,
                        stack -> stack.spec()
                                .relations()
                                .moves()
                                .codeCommit(stack.spec().destroyFrom())));
        List<ScannedStack> scanned =
                scanStacks(source, run.spec().policy(), wanted, editedSince, UnaryOperator.identity());
        PlannedVariables planned =
                new PlannedVariables(store.repo(source.repo()).artifacts(), stacks, scanned);
        Map<String, String> own = context.host().environment();
        return planned.replaceIn(own).equals(own)
                ? scanned
                : scanStacks(source, run.spec().policy(), wanted, editedSince, planned::replaceIn);
    }

    /**
     * @param stacks for each key, the commit to destroy it from, or empty
     * @param editedSince whether the checkout has changes that were made after the plans, and do not count
     */
    private List<ScannedStack> scanStacks(
            SourceCommit source,
            RunPolicy policy,
            Map<String, String> stacks,
            boolean editedSince,
            UnaryOperator<Map<String, String>> variables)
            throws IOException, InterruptedException {
        if (!stacks.isEmpty()) {
            CheckoutVerifier.require(context.host(), source);
        }
        LastApplied learnt = LastApplied.edgesOf(store.repo(source.repo()));
        Map<String, List<String>> byCommit = stacks.keySet().stream()
                .sorted()
                .collect(Collectors.groupingBy(stacks::get, TreeMap::new, Collectors.toList()));
        List<ScannedStack> scannedStacks = new ArrayList<>();
        for (Map.Entry<String, List<String>> group : byCommit.entrySet()) {
            if (group.getKey().isEmpty()) {
                scannedStacks.addAll(scans.run(environment -> {
                            ScanTask scan = new ScanTask(
                                    source.repo(),
                                    new Selection.Named(group.getValue()),
                                    variables.apply(environment),
                                    false,
                                    policy.replacedFiles(),
                                    null,
                                    learnt,
                                    null);
                            return editedSince ? new SealTasks.AsCommitted(scan) : scan;
                        })
                        .scannedStacks());
            } else {
                if (!context.host().run(new RemovedStackScanTask.HasCommit(group.getKey()))) {
                    context.host().fetch(group.getKey());
                }
                scannedStacks.addAll(scans.run(environment -> new RemovedStackScanTask(
                                source.repo(), group.getKey(), group.getValue(), variables.apply(environment)))
                        .scannedStacks());
            }
        }
        return scannedStacks;
    }

    private ScanTask.Result scan(Selection selection) throws IOException, InterruptedException {
        return scans.run(environment -> new ScanTask(repo, selection, environment));
    }

    private Worker startWorker(RepoStore repoStore, RunRecord run, List<ScannedStack> scannedStacks) {
        if (run.mode() == Mode.PLAN
                && run.stacks().stream().anyMatch(stack -> stack.spec().unreviewed())) {
            // It plans nothing, and only leads to its apply.
            run.warnings().forEach(warning -> context.progress().notice("Warning: " + warning));
        } else {
            context.progress().runStarted(run);
        }
        return new Worker(repoStore, context, run, scannedStacks);
    }
}
