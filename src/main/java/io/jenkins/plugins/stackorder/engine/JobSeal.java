package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.engine.StackJob.Preparation;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.job.ToolEnvironment;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.seal.CallerSettings;
import io.jenkins.plugins.stackorder.seal.ModuleVersion;
import io.jenkins.plugins.stackorder.seal.ReviewedInputs;
import io.jenkins.plugins.stackorder.seal.Seal;
import io.jenkins.plugins.stackorder.seal.SharedCheckout;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.Artifacts.ArtifactKind;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Failures;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Restores the seal of the reviewed plan for a job of an apply, and stores the seal of a plan that the job makes. */
final class JobSeal {
    /** After this many polls without a heartbeat, a second apart, a conflicting job counts as abandoned. */
    private static final int MAX_SILENT_POLLS = 60;

    private final Artifacts artifacts;
    private final ExecutionContext context;
    private final RunRecord run;
    private final StackRecord stack;
    private final ScannedStack scanned;
    private final ReviewedInputs reviewedInputs;
    private final boolean protectedEnvironment;

    @CheckForNull
    private final CallerSettings caller;

    private final Map<String, Long> heartbeats = new HashMap<>();
    private final Map<String, Integer> silentPolls = new HashMap<>();

    JobSeal(RepoStore repo, ExecutionContext context, RunRecord run, StackRecord stack, ScannedStack scanned)
            throws IOException {
        this.artifacts = repo.artifacts();
        this.context = context;
        this.run = run;
        this.stack = stack;
        this.scanned = scanned;
        this.protectedEnvironment =
                run.checkpoint(stack.key()).filter(ApprovalCheckpoint::guarded).isPresent()
                        && !planRunOf(stack).equals(run.id());
        if (run.mode() != Mode.APPLY) {
            this.reviewedInputs = ReviewedInputs.NONE;
            this.caller = null;
            return;
        }
        Optional<Seal> seal = read(stack);
        SavedPlan plan = stack.plan();
        boolean committed =
                seal.isPresent() || isOfCleanCommit(repo.runs().get(run.spec().planRun()));
        this.reviewedInputs = new ReviewedInputs(
                seal.map(Seal::contents).orElse(null),
                plan == null || !plan.lookAhead().isEmpty(),
                !protectedEnvironment,
                committed && !protectedEnvironment);
        this.caller =
                (seal.isPresent() ? seal : upstreamSeal()).map(Seal::caller).orElse(null);
    }

    /** Only then is it known that the build changed no file before it planned. */
    static boolean isOfCleanCommit(RunRecord plans) {
        return plans.spec().origin().trigger() == Trigger.MANUAL
                && plans.spec().source().uncommitted().isEmpty();
    }

    private String planRunOf(StackRecord any) {
        SavedPlan plan = any.plan();
        return plan == null ? run.spec().planRun() : plan.run();
    }

    private Optional<Seal> read(StackRecord any) throws IOException {
        return artifacts.read(planRunOf(any), any.key(), ArtifactKind.SEAL, Seal.class);
    }

    /** A stack without a plan of its own takes the caller's settings from an upstream's seal. */
    private Optional<Seal> upstreamSeal() throws IOException {
        for (String key : stack.spec().upstreams()) {
            Optional<Seal> seal = read(run.stack(key));
            if (seal.isPresent()) {
                return seal;
            }
        }
        return Optional.empty();
    }

    ReviewedInputs reviewedInputs() {
        return reviewedInputs;
    }

    /** @param own the further {@code -backend-config} values of this job's caller */
    List<String> backendConfig(List<String> own) {
        return caller == null || protectedEnvironment ? own : caller.backendConfigWith(own);
    }

    ToolEnvironment environment(StackSettings settings, List<String> secrets) throws IOException, InterruptedException {
        Map<String, String> own = context.host().environment();
        Seal.Contents seal = reviewedInputs.seal();
        if (caller == null) {
            return ToolEnvironment.of(
                    own, settings.env().getOrDefault(stack.job().phase().mode(), Map.of()), Set.of());
        }
        return caller.environmentForApply(
                own,
                settings,
                secrets,
                seal == null ? null : seal.variables(),
                !run.spec().policy().fromPlan());
    }

    /** Sends the sealed files to the job's directory. */
    void upload(Job job) throws IOException, InterruptedException {
        SavedPlan plan = stack.plan();
        if (run.mode() == Mode.APPLY && plan != null && Artifacts.isExpired(plan.begunAt(), Instant.now())) {
            throw new Refusal("Not applied: its plan is 30 days old. Plan again.");
        }
        if (protectedEnvironment && caller != null) {
            List<String> differing = caller.argumentsOtherThan(context.host().environment(), job);
            if (!differing.isEmpty()) {
                throw new Refusal(
                        "Not applied: the plan was made with another " + String.join(" and ", differing)
                                + ", and a protected environment takes no arguments from it. Set the same for plan and apply, and plan again.");
            }
        }
        Seal.Contents seal = reviewedInputs.seal();
        if (seal != null && seal.hasArchive()) {
            try (OutputStream out = context.host().write(JobFile.REVIEWED_FILES.in(job.directory()))) {
                artifacts.copy(planRunOf(stack), stack.key(), ArtifactKind.FILES, out);
            }
        }
    }

    /**
     * Puts the job's files in place, unless another job needs other files there. Call it again while it returns {@code
     * WAITING}.
     */
    Preparation begin(Job job) throws IOException, InterruptedException {

        Set<String> abandoned = silentPolls.keySet().stream()
                .filter(directory -> silentPolls.get(directory) >= MAX_SILENT_POLLS)
                .collect(Collectors.toSet());
        SealTasks.BeginResult beginResult = context.host()
                .run(new SealTasks.Begin(
                        job, scanned.modules(), ForeignPaths.of(context.host()), reviewedInputs, abandoned));

        log(beginResult.admission().notices());
        Map<String, Long> waitsFor = beginResult.admission().waitsFor();
        if (heartbeats.isEmpty() && !waitsFor.isEmpty()) {
            log(List.of("Waiting for another job that uses the same files."));
        }
        waitsFor.forEach((directory, heartbeat) -> silentPolls.put(
                directory,
                heartbeat.equals(heartbeats.put(directory, heartbeat)) ? silentPolls.get(directory) + 1 : 0));
        return beginResult.plannedElsewhere()
                ? Preparation.PLAN_AGAIN
                : waitsFor.isEmpty() ? Preparation.READY : Preparation.WAITING;
    }

    /** Records what the ended plan read and wrote in the checkout, before its files are restored. */
    SharedCheckout.PlanResult endPlan(Job job) throws IOException, InterruptedException {
        SharedCheckout.PlanResult planResult = context.host().run(new SealTasks.EndPlan(job, reviewedInputs));
        if (planResult.repeat()) {
            log(List.of("Files that it uses were written while other jobs ran, so it is planned again by itself."));
        }
        return planResult;
    }

    /**
     * Stores the seal of a successful or deferred plan. Returns the outcome, or a failure if the tool's version or a
     * module differs from the reviewed plan's.
     */
    JobOutcome store(Job job, SharedCheckout.PlanResult planResult, JobOutcome outcome)
            throws IOException, InterruptedException {
        Seal.Contents contents = planResult.contents();
        if (contents == null
                || !(outcome instanceof JobOutcome.Planned
                        || outcome instanceof JobOutcome.Mocked
                        || outcome instanceof JobOutcome.Deferred)) {
            return outcome;
        }
        Seal.Contents reviewed = reviewedInputs.seal();
        String version = ToolVersions.plannedVersion(stack);
        if (job.phase() == Phase.REPLAN
                && outcome instanceof JobOutcome.Planned planned
                && !version.isEmpty()
                && ToolVersions.isPinned(artifacts, stack, job.stack().toolVersion())
                && !version.equals(planned.facts().toolVersion())) {
            return new JobOutcome.Failed("Not applied: "
                    + ToolVersions.mismatchMessage(stack, planned.facts().toolVersion()));
        }
        List<String> moved =
                reviewed == null ? List.of() : ModuleVersion.changedContent(reviewed.modules(), contents.modules());
        if (!moved.isEmpty()) {
            return new JobOutcome.Failed("Not applied: " + String.join(" and ", moved)
                    + " can no longer be downloaded as it was reviewed. Plan again.");
        }
        if (contents.hasArchive()) {
            try (InputStream in = context.host().read(JobFile.SEALED_FILES.in(job.directory()))) {
                artifacts.put(run.id(), stack.key(), ArtifactKind.FILES, in);
            }
        }

        Seal seal = new Seal(
                CallerSettings.of(
                        job.toolEnvironment().effective(), job.backendConfig(), job.secrets(), contents.variables()),
                contents);
        artifacts.put(
                run.id(),
                stack.key(),
                ArtifactKind.SEAL,
                new ByteArrayInputStream(Json.MAPPER.writeValueAsBytes(seal)));
        return outcome;
    }

    /** Restores the checkout's own files. A failure is only a warning, and never changes the job's result. */
    void release(Job job) throws InterruptedException {
        try {
            if (job.phase() == Phase.APPLY) {
                Set<String> dependents = run.directDependents(stack.key()).stream()
                        .filter(other -> other.spec().upstreams().contains(stack.key()))
                        .map(other -> StackKey.parse(other.key()).path())
                        .collect(Collectors.toSet());
                context.host().run(new SealTasks.EndApply(job, dependents));
            }
            log(context.host().run(new SealTasks.Release(job.directory())).lines());
        } catch (IOException | DiagnosticException e) {
            log(List.of("Warning: files that were set aside for this job are put back by the next one. "
                    + Failures.sentence(e)));
        }
    }

    private void log(List<String> lines) {
        lines.forEach(line -> context.progress().output(stack.key(), line));
    }
}
