package io.jenkins.plugins.stackorder.engine.reuse;

import io.jenkins.plugins.stackorder.config.PolicyChecks;
import io.jenkins.plugins.stackorder.engine.Progress;
import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobDirectory;
import io.jenkins.plugins.stackorder.job.JobDriver;
import io.jenkins.plugins.stackorder.job.JobExit;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.job.JobScript;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.plan.CheckFinding;
import io.jenkins.plugins.stackorder.policy.PolicyCheckRunner;
import io.jenkins.plugins.stackorder.policy.PolicyJob;
import io.jenkins.plugins.stackorder.policy.PolicyResults;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunDetails;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * An earlier plan that takes the place of a job's own. The job only reads the plan's remote states again, and
 * runs the policy's programs on its stored JSON.
 */
@Restricted(NoExternalUse.class)
public final class KeptPlan {
    private final Artifacts artifacts;
    private final PolicyChecks checks;
    private final StackSpec spec;
    private final SavedPlan plan;
    private final RemoteStates states;
    private final RunDetails details;

    private KeptPlan(RepoStore repo, RunRecord run, StackSpec spec, SavedPlan plan, RemoteStates states) {
        this.artifacts = repo.artifacts();
        this.details = repo.runDetails(run.id());
        this.checks = run.spec().policy().policyChecks();
        this.states = states;
        this.spec = spec;
        this.plan = plan;
    }

    /** The plan that was offered to a stack, if its upstreams' plans give it the values that they gave then. */
    public static Optional<KeptPlan> find(RepoStore repo, RunRecord run, StackRecord stack) throws IOException {
        Optional<SavedPlan> offered = stack.job().phase() == Phase.PLAN
                ? repo.runDetails(run.id()).offeredPlan(stack.key())
                : Optional.empty();
        if (offered.isEmpty() || !offered.get().lookAhead().equals(stack.job().lookAhead())) {
            return Optional.empty();
        }
        SavedPlan plan = offered.get();
        Artifacts artifacts = repo.artifacts();
        PolicyChecks checks = run.spec().policy().policyChecks();
        Optional<UsedInputs> used = UsedInputs.read(artifacts, plan, stack.key());
        return used.isPresent()
                        && hasSameUpstreams(artifacts, run, stack.spec(), used.get())
                        && (!checks.runsPrograms()
                                || artifacts.has(plan.run(), stack.key(), Artifacts.ArtifactKind.PLAN_JSON))
                ? Optional.of(new KeptPlan(
                        repo,
                        run,
                        stack.spec(),
                        plan,
                        used.get().onHost().states().remote()))
                : Optional.empty();
    }

    private static boolean hasSameUpstreams(Artifacts artifacts, RunRecord run, StackSpec spec, UsedInputs used)
            throws IOException {
        Map<String, UsedInputs.Upstream> present = UsedInputs.upstreamsOf(artifacts, run, spec);
        for (UpstreamRead read : spec.upstreamReads()) {
            SavedPlan upstream = run.stack(read.key()).plan();
            UsedInputs.Upstream now = present.get(read.key());
            UsedInputs.Upstream then = used.upstreams().get(read.key());
            if (upstream != null
                    && (then == null
                            ? read.isChangedElsewhere(upstream.facts())
                            : !then.equals(now)
                                    && (used.onHost().looksUp()
                                            || !then.outputs().equals(now.outputs())))) {
                return false;
            }
        }
        return true;
    }

    /** Empty if a job has to read its states or run the policy's programs first. */
    public Optional<JobOutcome> outcomeWithoutJob() throws IOException {
        return checks.runsPrograms() || states.needJob() ? Optional.empty() : Optional.of(outcome(List.of()));
    }

    /** For a job whose directory is empty but for the policy checks. */
    public void prepare(JobHost host, Job job) throws IOException, InterruptedException {
        for (Map.Entry<JobFile, Artifacts.ArtifactKind> file : Map.of(
                        JobFile.PLAN, Artifacts.ArtifactKind.PLAN,
                        JobFile.PLAN_JSON, Artifacts.ArtifactKind.PLAN_JSON,
                        JobFile.MASKS, Artifacts.ArtifactKind.MASKS)
                .entrySet()) {
            if (checks.runsPrograms() && artifacts.has(plan.run(), spec.key(), file.getValue())) {
                try (OutputStream out = host.write(file.getKey().in(job.directory()))) {
                    artifacts.copy(plan.run(), spec.key(), file.getValue(), out);
                }
            }
        }
        host.run(new Prepare(job, states));
    }

    /** Empty if the ended job made a plan of its own, as it began before the offer. */
    public Optional<JobOutcome> collect(JobHost host, Job job, Progress progress)
            throws IOException, InterruptedException {
        Checked checked = host.run(new Collect(job, checks, states));
        if (checked.planned()) {
            return Optional.empty();
        }
        if (!checked.difference().isEmpty()) {
            details.withdrawOfferedPlan(spec.key());
            progress.output(spec.key(), "Not reusing its plan: " + checked.difference() + ".");
            return Optional.of(new JobOutcome.RepeatPlan());
        }
        return Optional.of(
                checked.error().isEmpty() ? outcome(checked.findings()) : new JobOutcome.Failed(checked.error()));
    }

    private JobOutcome outcome(List<CheckFinding> findings) throws IOException {
        return new JobOutcome.Reused(plan, PolicyResults.ofSavedPlan(checks, spec, plan.run(), findings, artifacts));
    }

    record Prepare(Job job, RemoteStates states) implements AgentTask<Boolean> {
        @Override
        public Boolean run(Path root) throws IOException {
            states.writeCode(job);
            new JobDirectory(job.directory()).prepare(root, job, new Driver(states), null);
            return true;
        }

        @Override
        public Class<Boolean> resultType() {
            return Boolean.class;
        }
    }

    private record Driver(RemoteStates states) implements JobDriver {
        @Override
        public void writeSteps(JobScript script, Job job) {
            script.line(": >" + script.file(JobFile.KEEPS_PLAN));
            states.writeSteps(script, job);
        }
    }

    /** @param difference why the plan is made again, or empty */
    record Checked(boolean planned, String error, String difference, List<CheckFinding> findings) {}

    record Collect(Job job, PolicyChecks checks, RemoteStates states) implements AgentTask<Checked> {
        @Override
        public Checked run(Path root) throws IOException {
            Path directory = Path.of(job.directory());
            if (!Files.exists(JobFile.KEEPS_PLAN.in(directory))) {
                return new Checked(true, "", "", List.of());
            }
            return JobExit.read(directory).done()
                    ? new Checked(
                            false,
                            "",
                            states.difference(job).orElse(""),
                            checks.runsPrograms()
                                    ? new PolicyCheckRunner(PolicyJob.of(job), checks).findings()
                                    : List.of())
                    : new Checked(
                            false,
                            JobExit.timeoutMessage(job) + "The checks of its reused plan were stopped. Plan again.",
                            "",
                            List.of());
        }

        @Override
        public Class<Checked> resultType() {
            return Checked.class;
        }
    }
}
