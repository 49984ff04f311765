package io.jenkins.plugins.stackorder.engine.reuse;

import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.ForeignPaths;
import io.jenkins.plugins.stackorder.engine.ScannedStack;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.seal.Seal;
import io.jenkins.plugins.stackorder.seal.SharedCheckout;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Failures;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Stores what a plan was made from, so that a later commit can keep it. */
@Restricted(NoExternalUse.class)
public record InputRecorder(RepoStore repo, ExecutionContext context, RunRecord run, ScannedStack scanned, Job job) {
    /** Call it before the job's files are released. If it fails, the plan is only not reused. */
    public void record(SharedCheckout.PlanResult result, JobOutcome outcome) throws InterruptedException {
        Seal.Contents seal = result.contents();
        RunOrigin origin = run.spec().origin();
        StackSpec spec = run.stack(job.stack().key()).spec();
        if (seal != null
                && job.phase() == Phase.PLAN
                && (origin.pull() > 0
                        || (!origin.cameFromGitHub() && !context.guard().appliesOnlyOwnPlans(repo.name())))
                && outcome instanceof JobOutcome.Planned planned
                && !planned.facts().partial()
                && PlanReuse.isTraceable(spec, scanned)) {
            try {
                store(spec, seal, result.named());
            } catch (IOException | DiagnosticException e) {
                context.progress().output(spec.key(), "Its plan cannot be reused. " + Failures.sentence(e));
            }
        }
    }

    private void store(StackSpec spec, Seal.Contents seal, Set<String> named) throws IOException, InterruptedException {
        JobHost host = context.host();
        RecordInputsTask.Result found =
                host.run(new RecordInputsTask(job, scanned, ForeignPaths.of(host), seal, named, host.environment()));
        UsedInputs.OnHost onHost = found.onHost();
        if (onHost == null) {
            return;
        }
        Artifacts artifacts = repo.artifacts();
        RunPolicy policy = run.spec().policy();
        if (policy.policyChecks().runsPrograms()) {
            try (InputStream json = host.read(JobFile.PLAN_JSON.in(job.directory()))) {
                artifacts.put(run.id(), spec.key(), Artifacts.ArtifactKind.PLAN_JSON, json);
            }
        }
        String identity =
                context.guard().planIdentity(run.spec().source(), run.spec().origin(), spec);
        UsedInputs used = new UsedInputs(
                UsedInputs.settingsOf(spec, scanned, policy, identity),
                found.variables(),
                onHost,
                UsedInputs.upstreamsOf(artifacts, run, spec));
        artifacts.put(
                run.id(),
                spec.key(),
                Artifacts.ArtifactKind.INPUTS,
                new ByteArrayInputStream(Json.MAPPER.writeValueAsBytes(used)));
    }
}
