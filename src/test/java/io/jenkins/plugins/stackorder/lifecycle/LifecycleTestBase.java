package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.plan.ReviewedPlan;
import io.jenkins.plugins.stackorder.plan.Summaries;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.PlanInputs;
import io.jenkins.plugins.stackorder.run.ReadyJob;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSamples;
import io.jenkins.plugins.stackorder.run.Scheduler;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.Transitions;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.store.Artifacts.ArtifactKind;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs on a temporary store. No tool is started: a test says how each job ends. */
abstract class LifecycleTestBase {
    static final SourceCommit COMMIT = new SourceCommit("acme/infra", "a".repeat(40), "");
    static final RunOrigin ANN = new RunOrigin("ann", "");
    static final String WORKER = "worker";

    RepoStore repo;
    RunLifecycle lifecycle;

    @BeforeEach
    void openStore(@TempDir Path home) {
        repo = Store.withKeyFile(home).repo(COMMIT.repo());
        lifecycle = new RunLifecycle(repo);
    }

    static RunOrigin pull(int number) {
        return new RunOrigin("ann", "", Trigger.PULL_REQUEST, number);
    }

    static StackSpec stack(String key, String... upstreams) {
        return stackWithState(key, "s3://states/" + key, upstreams);
    }

    /** It reads the output {@code id} of its upstreams. */
    static StackSpec stackWithState(String key, String stateId, String... upstreams) {
        List<UpstreamRead> reads = Stream.of(upstreams)
                .map(upstream -> new UpstreamRead(upstream, Set.of("id")))
                .toList();
        return new StackSpec(
                key,
                upstreams.length,
                List.of(Reason.CHANGED),
                "default",
                Tool.TERRAFORM,
                stateId,
                List.of(upstreams),
                reads,
                false,
                0,
                PlanOutput.FULL,
                "",
                null,
                new PlanInputs(new Fingerprint("code of " + key, "", ""), true, List.of(), false, PlanOptions.NONE),
                Relations.NONE);
    }

    static JobOutcome changes(String... outputs) {
        Summary summary = Summaries.of(List.of("aws_vpc.main"), List.of(), List.of(), List.of());
        return RunSamples.planned(RunSamples.facts(true, summary, List.of(outputs), false, "1.0.0", false), List.of());
    }

    RunRecord beginPlan(Mode mode, SourceCommit source, RunOrigin origin, StackSpec... stacks) throws IOException {
        return lifecycle.beginPlan(
                mode,
                source,
                origin,
                new PlannedSelection(RunPolicy.DEFAULT, List.of(stacks), List.of(), List.of()),
                WORKER);
    }

    RunRecord plan(StackSpec... stacks) throws IOException {
        return plan(ANN, stacks);
    }

    RunRecord plan(RunOrigin origin, StackSpec... stacks) throws IOException {
        return finishAll(beginPlan(Mode.PLAN, COMMIT, origin, stacks), changes());
    }

    static ApplyRequest request(RunRecord plans, String... keys) {
        RunOrigin origin = plans.spec().origin();
        return new ApplyRequest(
                COMMIT,
                origin,
                plans.id(),
                List.of(keys),
                0,
                origin.pull() == 0 ? null : pullPolicy(false, List.of(), List.of()));
    }

    static PullRequestPolicy pullPolicy(boolean merged, List<String> requiredChecks, List<RefusalReason> reasons) {
        return new PullRequestPolicy(
                COMMIT.sha(), merged, RunPolicy.DEFAULT, requiredChecks, Set.of(), reasons, Map.of(), null);
    }

    RunRecord beginApply(RunRecord plans, String... keys) throws IOException {
        return lifecycle.beginApply(request(plans, keys), null, WORKER, List.of());
    }

    RunRecord apply(RunRecord plans, String... keys) throws IOException {
        return finishAll(beginApply(plans, keys), new JobOutcome.Applied());
    }

    /** Claims the next job, and launches it if it is an apply. */
    RunRecord startNext(RunRecord run) throws IOException {
        ReadyJob job = Scheduler.next(run, 1).get(0);
        RunRecord claimed =
                lifecycle.update(run.id(), current -> Transitions.start(current, job, WORKER, repo.nextTime()));
        return job.phase() == Phase.APPLY ? lifecycle.recordLaunch(run.id(), job.key(), WORKER) : claimed;
    }

    RunRecord finishAll(RunRecord begun, JobOutcome outcome) throws IOException {
        RunRecord run = begun;
        while (!run.status().isOver()) {
            String key = startNext(run).stacksRunningOn(WORKER).get(0).key();
            if (outcome instanceof JobOutcome.Planned) {
                byte[] changes = Json.STRICT.writeValueAsBytes(ReviewedPlan.NONE);
                for (ArtifactKind kind : List.of(ArtifactKind.PLAN, ArtifactKind.CHANGES, ArtifactKind.SEAL)) {
                    repo.artifacts().put(run.id(), key, kind, new ByteArrayInputStream(changes));
                }
            }
            run = lifecycle.update(run.id(), current -> Transitions.finish(current, key, outcome, repo.nextTime()));
        }
        return run;
    }

    List<String> locks() throws IOException {
        return repo.locks().stream()
                .map(lock -> lock.stackKey() + " " + lock.kept())
                .toList();
    }
}
