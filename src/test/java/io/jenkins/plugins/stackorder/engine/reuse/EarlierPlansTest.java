package io.jenkins.plugins.stackorder.engine.reuse;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.lifecycle.LastExec;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.ReusedPlan;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSamples;
import io.jenkins.plugins.stackorder.run.RunSpec;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Store;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EarlierPlansTest {
    private static final RunOrigin PULL = new RunOrigin("ann", "job#1", Trigger.PULL_REQUEST, 7);
    private static final StackSpec SPEC = RunSamples.spec(
            "a",
            0,
            List.of(Reason.CHANGED),
            "default",
            Tool.TERRAFORM,
            null,
            List.of(),
            List.of(new UpstreamRead("up", null)),
            false,
            0,
            PlanOutput.FULL,
            "");

    @Test
    void aPlanIsKeptForAnHourByItsOwnPullRequestUntilAnUpstreamIsApplied(@TempDir Path directory) throws IOException {
        RepoStore repo = Store.withKeyFile(directory).repo("acme/infra");
        Instant then = Instant.now();
        save(repo, PULL, then);
        Instant soon = then.plus(Duration.ofMinutes(59));

        assertThat(earlier(repo, PULL, soon).of(SPEC).map(SavedPlan::reused)).contains(new ReusedPlan("one", 59 * 60));
        assertThat(earlier(repo, PULL, then.plus(Duration.ofHours(1))).of(SPEC)).isEmpty();
        assertThat(earlier(repo, new RunOrigin("bob", "job#2", Trigger.PULL_REQUEST, 8), soon)
                        .of(SPEC))
                .isEmpty();
        assertThat(earlier(repo, new RunOrigin("bob", ""), soon).of(SPEC)).isEmpty();

        Instant applied = then.plusSeconds(1);
        repo.saveApplyHistories(Map.of("up", new ApplyHistory("other", applied, applied, applied, 0, null)));
        assertThat(earlier(repo, PULL, soon).of(SPEC)).isEmpty();
    }

    @Test
    void aPlainJobKeepsOnlyItsOwnPlansAndAnExecCountsAsAnApply(@TempDir Path directory) throws IOException {
        RepoStore repo = Store.withKeyFile(directory).repo("acme/infra");
        SavedPlan plan = save(repo, new RunOrigin("ann", "infra/MR-1#9"), Instant.now());
        Instant soon = plan.begunAt().plusSeconds(60);
        RunOrigin next = new RunOrigin("bob", "infra/MR-1#10");

        assertThat(earlier(repo, next, soon).of(SPEC)).isPresent();
        for (String other : List.of("infra/MR-12#10", "")) {
            assertThat(earlier(repo, new RunOrigin("ann", other), soon).of(SPEC))
                    .isEmpty();
        }

        assertThat(earlier(repo, next, soon).isAnyAppliedSince(plan)).isFalse();
        LastExec.record(repo);
        assertThat(earlier(repo, next, soon).isAnyAppliedSince(plan)).isTrue();
    }

    private static SavedPlan save(RepoStore repo, RunOrigin origin, Instant then) throws IOException {
        String id = repo.runs().newId(then);
        SavedPlan plan = RunSamples.savedPlan(
                id, then, RunSamples.facts(true, Summary.EMPTY, List.of(), false, "1.11.4", false), List.of());
        repo.runs()
                .save(RunRecord.begin(
                        new RunSpec(id, Mode.PLAN, commit("one"), origin, id, RunPolicy.DEFAULT, List.of(), then),
                        "worker",
                        List.of(),
                        List.of(StackRecord.pending(SPEC).keeping(plan, List.of()))));
        repo.artifacts().put(id, "a", Artifacts.ArtifactKind.PLAN, InputStream.nullInputStream());
        return plan;
    }

    private static EarlierPlans earlier(RepoStore repo, RunOrigin origin, Instant now) throws IOException {
        return new EarlierPlans(repo, commit("two"), origin, List.of(SPEC.key()), now);
    }

    private static SourceCommit commit(String sha) {
        return new SourceCommit("acme/infra", sha, "");
    }
}
