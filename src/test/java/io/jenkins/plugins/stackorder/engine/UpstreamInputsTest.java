package io.jenkins.plugins.stackorder.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.lookahead.PlannedUpstream;
import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.ReadyJob;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSamples;
import io.jenkins.plugins.stackorder.run.RunSpec;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.Transitions;
import io.jenkins.plugins.stackorder.run.UpstreamChange;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.Artifacts.ArtifactKind;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunIds;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UpstreamInputsTest {
    private static final Instant NOW = Instant.parse("2030-01-01T00:00:00Z");
    private static final String PLANS = RunIds.after(Optional.empty(), NOW);
    private static final String LAST_APPLY = RunIds.after(Optional.of(PLANS), NOW);
    private static final UpstreamChange ID_CHANGES = new UpstreamChange("vpc", List.of("id"));

    private final ScannedStackBuilder app = new ScannedStackBuilder();
    private UpstreamRead.Sensitive sensitive = UpstreamRead.Sensitive.UNSAID;
    private RepoStore repo;

    @BeforeEach
    void openStore(@TempDir Path home) {
        repo = Store.withKeyFile(home).repo("acme/infra");
    }

    private static Outputs outputs(String password) {
        JsonNode string = new TextNode("string");
        return new Outputs(
                Map.of(
                        "id", new Outputs.Output(new TextNode("vpc-1"), string, BooleanNode.FALSE, false),
                        "password", new Outputs.Output(new TextNode(password), string, BooleanNode.FALSE, true)),
                List.of(password));
    }

    private void store(String run, String key, ArtifactKind kind, Object value) throws IOException {
        repo.artifacts().put(run, key, kind, new ByteArrayInputStream(Json.STRICT.writeValueAsBytes(value)));
    }

    private void markUpstreamApplied() throws IOException {
        store(LAST_APPLY, "vpc", ArtifactKind.APPLIED_OUTPUTS, outputs("applied-password"));
        repo.saveApplyHistories(Map.of("vpc", new ApplyHistory(LAST_APPLY, NOW, NOW, NOW, 0, null)));
    }

    private static StackRecord planned(StackSpec spec) {
        SavedPlan plan = RunSamples.savedPlan(
                PLANS, NOW, RunSamples.facts(true, Summary.EMPTY, List.of("id"), false, "1.0.0", false), List.of());
        return new StackRecord(spec, StackStatus.PLANNED, PlanValidity.EXACT, plan, null, List.of(), "", List.of());
    }

    private UpstreamInputs inputs(Phase phase, UpstreamChange... lookAhead) throws IOException {
        ScannedStack scanned = app.build();
        StackSpec reader = scanned.toSpec(Tool.TERRAFORM, Set.of("vpc", "app"), false, Map.of())
                .withReads(List.of(new UpstreamRead("vpc", Set.of("id")).with(sensitive)), true);
        StackSpec upstream = RunSamples.spec(
                "vpc",
                0,
                List.of(Reason.CHANGED),
                "default",
                Tool.TERRAFORM,
                null,
                List.of(),
                List.of(),
                false,
                0,
                PlanOutput.FULL,
                "");
        RunSpec spec = new RunSpec(
                PLANS,
                phase.mode(),
                new SourceCommit("acme/infra", "abc", ""),
                new RunOrigin("ann", ""),
                PLANS,
                RunPolicy.DEFAULT,
                List.of(),
                NOW);
        RunRecord run = Transitions.start(
                RunRecord.begin(spec, "worker", List.of(), List.of(planned(upstream), planned(reader))),
                new ReadyJob("app", phase, List.of(lookAhead)),
                "worker",
                NOW);
        return new UpstreamInputs(repo, run, run.stack("app"), scanned);
    }

    @Test
    void aReaderMasksItsUpstreamsPlannedAndAppliedSecretsAndItsApplyAlsoItsOwn() throws IOException {
        markUpstreamApplied();
        store(PLANS, "vpc", ArtifactKind.PLANNED_OUTPUTS, outputs("planned-password"));
        store(PLANS, "app", ArtifactKind.MASKS, List.of("own-password"));

        assertThat(inputs(Phase.PLAN).masks()).containsExactly("applied-password", "planned-password");
        assertThat(inputs(Phase.APPLY).masks()).containsExactly("applied-password", "planned-password", "own-password");
    }

    @Test
    void aReaderThroughTheProviderIsSentOnlyWhatIsSharedWithIt() throws IOException {
        store(PLANS, "vpc", ArtifactKind.PLANNED_OUTPUTS, outputs("planned-password"));
        app.reads = List.of(ScannedStackBuilder.read("vpc", "data." + StateRead.SHARED, "id"));

        UpstreamInputs unlisted = inputs(Phase.PLAN, ID_CHANGES);
        assertThat(unlisted.secrets()).isEmpty();
        assertThat(Json.STRICT.writeValueAsString(unlisted.lookAhead())).doesNotContain("planned-password", "vpc-1");

        sensitive = UpstreamRead.Sensitive.SHARED;
        assertThat(inputs(Phase.PLAN).secrets()).containsExactly("planned-password");
    }

    @Test
    void aLookAheadPlanGetsThePlannedOutputsOrFails() throws IOException {
        assertThat(inputs(Phase.PLAN).lookAhead()).isNull();
        assertThatThrownBy(() -> inputs(Phase.PLAN, ID_CHANGES))
                .hasMessageContaining("The planned outputs of vpc are missing from the store. Plan again.");

        store(PLANS, "vpc", ArtifactKind.PLANNED_OUTPUTS, outputs("planned-password"));
        assertThat(inputs(Phase.PLAN, ID_CHANGES).lookAhead().upstreams())
                .containsExactly(new PlannedUpstream("vpc", outputs("planned-password"), List.of("id")));
    }

    @Test
    void mockOutputsServeOnlyAFirstPlanWhoseUpstreamWasNeverApplied() throws IOException {
        app.mocks = Map.of("vpc", outputs("mock"));
        assertThat(inputs(Phase.PLAN).mocks()).containsExactly(new UpstreamChange("vpc", List.of(), true));
        assertThat(inputs(Phase.REPLAN).mocks()).isEmpty();

        markUpstreamApplied();
        assertThat(inputs(Phase.PLAN).mocks()).isEmpty();
    }
}
