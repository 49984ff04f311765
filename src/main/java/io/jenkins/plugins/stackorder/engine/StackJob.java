package io.jenkins.plugins.stackorder.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.PolicyChecks;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.engine.reuse.InputRecorder;
import io.jenkins.plugins.stackorder.engine.reuse.KeptPlan;
import io.jenkins.plugins.stackorder.engine.review.CauseFinder;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.job.JobResult;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.job.ProviderCache;
import io.jenkins.plugins.stackorder.lifecycle.DriftLog;
import io.jenkins.plugins.stackorder.outputs.provider.ProviderBundle;
import io.jenkins.plugins.stackorder.plan.Diff;
import io.jenkins.plugins.stackorder.plan.OtherCauses;
import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.plan.PlanErrors;
import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.plan.StateResources;
import io.jenkins.plugins.stackorder.policy.PolicyFiles;
import io.jenkins.plugins.stackorder.policy.PolicyResults;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.run.Drift;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.seal.SharedCheckout;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.Artifacts.ArtifactKind;
import io.jenkins.plugins.stackorder.store.BestEffort;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.Slug;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** One job of one stack: uploads its inputs before it starts, and afterwards stores its files and gives its outcome. */
final class StackJob {
    private static final int TEXT_LIMIT = 17 * 1024 * 1024;

    private final RepoStore repo;
    private final RunRecord run;
    private final StackRecord stack;
    private final JobHost host;
    private final Progress progress;
    private final Artifacts artifacts;
    private final SharedOutputsAccess sharedOutputs;
    private final String token;
    private final boolean readsSharedOutputs;
    private final UpstreamInputs upstreamInputs;
    private final Job job;
    private final PolicyChecks policyChecks;
    private final JobSeal seal;
    private final JobInventory inventory;
    private boolean inputsUploaded;

    private final JobExtension extension;
    private final MoveJob moves;
    private final Optional<KeptPlan> keptPlan;
    private final CauseFinder causeFinder;
    private final InputRecorder inputRecorder;

    /** How far a job has come towards its launch. */
    enum Preparation {
        READY,
        /** Another job needs other files at the same paths of the checkout. */
        WAITING,
        /** The saved plan names another checkout, so the stack is planned again in this one and compared. */
        PLAN_AGAIN
    }

    /** @param prepared the job as an earlier worker prepared it, or null to build it anew */
    StackJob(
            RepoStore repo,
            ExecutionContext executionContext,
            RunRecord run,
            StackRecord stack,
            ScannedStack scanned,
            @CheckForNull Job prepared)
            throws IOException, InterruptedException {
        this.repo = repo;
        this.run = run;
        this.stack = stack;
        this.host = executionContext.host();
        this.progress = executionContext.progress();
        this.artifacts = repo.artifacts();

        this.sharedOutputs = executionContext.sharedOutputs();

        this.token = sharedOutputs.token(run, stack);
        this.readsSharedOutputs = scanned.reads().stream().anyMatch(StateRead::shared);
        this.upstreamInputs = new UpstreamInputs(repo, run, stack, scanned);
        this.seal = new JobSeal(repo, executionContext, run, stack, scanned);
        this.inventory = new JobInventory(repo, host, run, stack, scanned);
        this.job = prepared == null ? buildJob(executionContext, scanned) : prepared;
        this.moves = new MoveJob(repo, run, stack, job);
        this.policyChecks = run.spec().policy().policyChecks();
        this.keptPlan = KeptPlan.find(repo, run, stack);
        this.causeFinder = new CauseFinder(repo, host, run, scanned, job);
        this.inputRecorder = new InputRecorder(repo, executionContext, run, scanned, job);
        JobExtension.Context extensionContext = new JobExtension.Context(artifacts, executionContext, run, stack, job);
        this.extension = StackKinds.of(scanned.kindData())
                .map(kind -> kind.extendJob(extensionContext))
                .orElse(JobExtension.NONE);
    }

    private Job buildJob(ExecutionContext context, ScannedStack scanned) throws IOException, InterruptedException {
        Map<String, String> environment = host.environment();
        ToolLocator tools = new ToolLocator(host);
        StackSettings own = scanned.settings();
        StackSettings settings = new StackSettings(
                own.path(),
                own.instance(),
                own.workspace(),
                own.environment(),
                stack.spec().tool(),
                tools.version(own),
                stack.spec().planOutput(),
                own.backendConfig(),
                own.varFiles(),
                own.env(),
                own.allowedTeams(),
                own.timeouts());
        List<String> secrets = new ArrayList<>(upstreamInputs.secrets());
        secrets.addAll(Redactor.secretsOf(environment));
        secrets.addAll(host.secrets());
        Stream.of(token).filter(issued -> !issued.isEmpty()).forEach(secrets::add);
        own.env().values().forEach(variables -> secrets.addAll(Redactor.secretsOf(variables)));
        Stream.concat(own.backendConfig().stream(), tools.backendConfig().stream())
                .map(value -> value.split("=", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> secrets.addAll(Redactor.secretsOf(Map.of(pair[0], pair[1]))));
        Map<String, String> variables = new HashMap<>(Map.of(
                "STACKORDER_RUN_ID",
                run.id(),
                "STACKORDER_SERVER_URL",
                context.serverUrl(),
                "STACKORDER_REPOSITORY",
                run.spec().source().repo()));
        StackKinds.of(scanned.kindData())
                .ifPresent(kind -> variables.putAll(kind.jobVariables(run.spec().policy(), stack.key())));
        String directory = host.scratch() + "/" + run.id() + "-" + Slug.of(stack.key()) + "-"
                + stack.job().phase();
        return new Job(
                directory,
                stack.job().phase(),
                settings,
                tools.program(settings.tool(), settings.toolVersion()),
                ProviderCache.locate(environment, host.scratch()),
                Lists.concat(
                        MoveJob.backendConfig(
                                stack.spec(), scanned, host.address().root()),
                        seal.backendConfig(tools.backendConfig())),
                scanned.backend(),
                scanned.kindData(),
                variables,
                secrets,
                context.verbose(),
                stack.spec().relations().moves().codeCommit(stack.spec().destroyFrom()),
                seal.environment(settings, secrets),
                stack.optionsOfNextPlan());
    }

    Job job() {
        return job;
    }

    /** Present if it keeps an earlier plan, and has nothing to run. */
    Optional<JobOutcome> outcomeWithoutJob() throws IOException {
        return keptPlan.isPresent() ? keptPlan.get().outcomeWithoutJob() : Optional.empty();
    }

    JobExtension extension() {
        return extension;
    }

    /** Present if its move leaves nothing for the tool to do. */
    Optional<JobOutcome> outcomeOfMove() throws IOException {
        return inputsUploaded ? Optional.empty() : moves.outcomeWithoutJob();
    }

    /** Resets the job's directory and uploads its inputs. Call it again while it returns {@code WAITING}. */
    Preparation prepare() throws IOException, InterruptedException {
        if (keptPlan.isPresent()) {
            host.run(new JobTasks.Reset(job.directory()));
            installPolicyChecks();
            keptPlan.get().prepare(host, job);
            return Preparation.READY;
        }
        if (!inputsUploaded) {
            uploadInputs();
            extension.prepareCheckout();
        }
        Preparation preparation = seal.begin(job);
        inputsUploaded = preparation == Preparation.WAITING;
        if (preparation == Preparation.READY) {
            installPolicyChecks();
            extension.prepare();
            host.run(new SharedReads.InstallProvider(job.directory(), ProviderBundle.jar(), token));
            boolean namesProvider =
                    host.run(new JobTasks.Prepare(job, upstreamInputs.lookAhead(sharedOutputs), seal.reviewedInputs()));
            if (namesProvider || readsSharedOutputs) {
                ProviderLibraryUpload.run(host, job.directory(), job.providerCache());
            }
        }
        return preparation;
    }

    private void uploadInputs() throws IOException, InterruptedException {
        host.run(new JobTasks.Reset(job.directory()));
        moves.upload(host);
        if (job.phase() == Phase.APPLY) {
            StateRecovery.keepBackend(artifacts, run, stack, host.address().node());
        }
        SavedPlan plan = stack.plan();
        if (plan != null && !job.phase().isMoveStep()) {
            boolean applying = job.phase() == Phase.APPLY;
            try (OutputStream out = host.write((applying ? JobFile.PLAN : JobFile.REVIEWED).in(job.directory()))) {
                artifacts.copy(plan.run(), stack.key(), applying ? ArtifactKind.PLAN : ArtifactKind.CHANGES, out);
            }
        }
        seal.upload(job);
    }

    /** Stores the ended job's files and returns its outcome. Safe to repeat. */
    JobOutcome collect() throws IOException, InterruptedException {
        Optional<JobOutcome> kept =
                keptPlan.isPresent() ? keptPlan.get().collect(host, job, progress) : Optional.empty();
        if (kept.isPresent()) {
            return kept.get();
        }
        JobTasks.Report report = host.run(new JobTasks.Collect(
                job, upstreamInputs.masks(), upstreamInputs.sensitiveReads(), upstreamInputs.lookAhead()));
        JobOutcome outcome;
        if (job.phase().isMoveStep()) {
            outcome = moves.collect(host, report);
        } else if (job.phase() == Phase.APPLY) {
            outcome = inventory.record(
                    job, upstreamInputs.masks(), withResources(storeAndClassify(report), report.result()));
        } else {
            SharedCheckout.PlanResult planResult = seal.endPlan(job);
            outcome = planResult.repeat()
                    ? new JobOutcome.RepeatPlan()
                    : causeFinder.addTo(
                            seal.store(
                                    job,
                                    planResult,
                                    inventory.record(job, upstreamInputs.masks(), storeAndClassify(report))),
                            planResult.contents());
            inputRecorder.record(planResult, outcome);
        }
        seal.release(job);
        return outcome;
    }

    private JobOutcome withResources(JobOutcome outcome, JobResult result) throws IOException, InterruptedException {
        if (result.ending() == JobResult.Ending.DONE || !ReadApplyLogTask.supports(stack.spec())) {
            return outcome;
        }
        return new JobOutcome.Incomplete(
                outcome,
                host.run(new ReadApplyLogTask(job, result, stack.summary(), upstreamInputs.masks()))
                        .resources());
    }

    private JobOutcome storeAndClassify(JobTasks.Report report) throws IOException, InterruptedException {
        JobResult result = report.result();
        storeFiles(result, report.mocked().isEmpty() && stack.job().lookAhead().isEmpty() && !moves.isPreview());
        if ((job.phase() == Phase.APPLY || job.phase() == Phase.DRIFT)
                && Set.of("done", "apply", "post-apply").contains(result.step())) {
            String workspace = job.toolEnvironment().get("TF_WORKSPACE");
            sharedOutputs.recordStateLocation(
                    run,
                    stack.key(),
                    host.run(new SharedReads.LocateState(job, workspace)).state());
        }
        Optional<JobOutcome> special = extension.overrideOutcome(result);
        if (special.isPresent()) {
            return special.get();
        }
        if (result.ending() == JobResult.Ending.UNKNOWN) {
            return new JobOutcome.Lost(report.error()
                    + (result.files().contains(JobFile.ERRORED_STATE) ? rescuedStateMessage(run.id(), job) : ""));
        }

        if (result.ending() == JobResult.Ending.FAILED) {
            return classifyFailure(report);
        }
        if (job.phase() == Phase.APPLY) {
            return new JobOutcome.Applied();
        }
        PlanFacts facts = result.plan();
        if (facts == null) {
            return new JobOutcome.Failed("The job reported no plan.");
        }
        Optional<String> mismatch = moves.mismatch(facts.summary());
        if (mismatch.isPresent()) {
            return new JobOutcome.Failed(mismatch.get());
        }
        JobOutcome.Planned planned = evaluate(result, moves.addTo(facts)).madeWithout(report.notLookedAhead());
        return report.mocked().isEmpty() ? planned : new JobOutcome.Mocked(planned, report.mocked());
    }

    /** @param withPlan false for a look-ahead plan, which is not even stored, so that nothing can apply it */
    private void storeFiles(JobResult result, boolean withPlan) throws IOException, InterruptedException {
        for (JobFile file : result.files()) {
            if (file != JobFile.PLAN || withPlan) {
                storeFile(file);
            }
        }
        StateResources resources = result.resources();
        if (resources != null) {
            artifacts.putResources(run.id(), job.stack().key(), resources);
        }
    }

    private void storeFile(JobFile file) throws IOException, InterruptedException {
        String key = job.stack().key();
        try (InputStream in = host.read(file.in(job.directory()))) {
            switch (file) {
                case PLAN -> artifacts.put(run.id(), key, ArtifactKind.PLAN, in);
                case CHANGES -> artifacts.put(run.id(), key, ArtifactKind.CHANGES, in);
                case BACKEND -> artifacts.put(run.id(), key, ArtifactKind.BACKEND, in);
                case MASKS -> artifacts.put(run.id(), key, ArtifactKind.MASKS, in);
                case OUTPUTS ->
                    artifacts.put(
                            run.id(),
                            key,
                            job.phase() == Phase.APPLY ? ArtifactKind.APPLIED_OUTPUTS : ArtifactKind.PLANNED_OUTPUTS,
                            in);
                case ERRORED_STATE -> artifacts.put(run.id(), key, ArtifactKind.RESCUED_STATE, in);
                case DIFF -> {
                    byte[] diff = in.readNBytes(TEXT_LIMIT);
                    BestEffort.write(
                            () -> repo.runDetails(run.id()).putDiff(key, Json.STRICT.readValue(diff, Diff.class)));
                }
                case REDACTED_TEXT ->
                    artifacts.putText(run.id(), key, moves.heading() + new String(in.readNBytes(TEXT_LIMIT), UTF_8));
                default -> throw new DiagnosticException("The job offered a file that is never kept: " + file + ".");
            }
        }
    }

    private boolean runsPolicyTools() {
        return job.phase() != Phase.APPLY && !job.phase().isMoveStep() && policyChecks.runsPrograms();
    }

    private void installPolicyChecks() throws IOException, InterruptedException {
        if (runsPolicyTools()) {
            host.run(new JobTasks.InstallPolicyChecks(job, policyChecks, PolicyFiles.of(repo, policyChecks)));
        }
    }

    /** Runs the policy checks on the plan, and classifies drift. The job's files must have been stored. */
    private JobOutcome.Planned evaluate(JobResult result, PlanFacts facts) throws IOException, InterruptedException {
        JobResult checked = runsPolicyTools()
                ? result.withFindings(host.run(new JobTasks.ReadPolicyFindings(job, policyChecks))
                        .all())
                : result;
        return new JobOutcome.Planned(
                facts.withChangedElsewhere(changedElsewhere(facts)),
                result.differences(),
                PolicyResults.of(run, stack, checked, artifacts),
                job.phase() == Phase.DRIFT ? drift(facts) : null,
                OtherCauses.NONE);
    }

    /** Where a plan leaves an output as it is, the planned value is the present one. */
    private List<String> changedElsewhere(PlanFacts facts) throws IOException {
        String key = job.stack().key();
        Optional<Outputs> planned = artifacts
                .outputs(run.id(), key, ArtifactKind.PLANNED_OUTPUTS)
                .filter(outputs ->
                        !facts.changedOutputs().containsAll(outputs.values().keySet()));
        if (planned.isEmpty()) {
            return List.of();
        }
        String lastApply =
                repo.applyHistories().getOrDefault(key, ApplyHistory.NONE).run();
        return artifacts
                .outputs(lastApply, key, ArtifactKind.APPLIED_OUTPUTS)
                .map(planned.get()::changedSince)
                .orElse(List.of())
                .stream()
                .filter(name -> !facts.changedOutputs().contains(name))
                .toList();
    }

    private Drift drift(PlanFacts facts) throws IOException, InterruptedException {
        return facts.hasChanges()
                ? new DriftLog(repo)
                        .classify(
                                run,
                                stack.spec(),
                                host.run(new JobTasks.AnalyzeDrift(job.directory(), job.secrets(), facts.summary())))
                : Drift.of(Drift.Kind.CLEAN);
    }

    static String rescuedStateMessage(String run, Job job) {
        return "\nThe state that it could not save was rescued with run " + run
                + ". Push it with \"stackorder rescue\" and \"stackorder exec\", or in Jenkins under Manage Jenkins > Terraform state recovery.";
    }

    private JobOutcome classifyFailure(JobTasks.Report report) {
        if (!upstreamInputs.mocks().isEmpty() && report.error().contains("Unable to find remote state")) {
            return new JobOutcome.UpstreamStateMissing(upstreamInputs.mocks());
        }
        if (!report.deferral().isEmpty()) {
            return new JobOutcome.Deferred(report.deferral());
        }
        boolean unmet = job.phase() == Phase.PLAN
                && report.result().step().equals("plan")
                && PlanErrors.mayBeFixedByUpstreamApply(report.error());
        return unmet ? new JobOutcome.FailedBeforeUpstream(report.error()) : new JobOutcome.Failed(report.error());
    }

    Optional<String> versionWarning(JobOutcome outcome) {
        return outcome instanceof JobOutcome.Planned planned
                ? ToolVersions.versionConflict(
                                job.stack().tool(),
                                job.stack().toolVersion(),
                                planned.facts().toolVersion())
                        .map(warning ->
                                job.phase() == Phase.PLAN && !stack.spec().inSequence()
                                        ? warning + " Such a plan is not applied."
                                        : warning)
                : Optional.empty();
    }
}
