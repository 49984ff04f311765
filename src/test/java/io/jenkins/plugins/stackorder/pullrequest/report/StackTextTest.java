package io.jenkins.plugins.stackorder.pullrequest.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.plan.OtherCauses;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.RunSamples;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.UpstreamChange;
import io.jenkins.plugins.stackorder.store.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StackTextTest {
    private static final UpstreamChange LOOKED_UP = new UpstreamChange("db", List.of("aws_ssm_parameter.url"));

    @Test
    void aPlanNamesAsLookedAheadOnlyWhatItHasSeen(@TempDir Path home) throws IOException {
        StackRecord none = planned(LOOKED_UP);
        StackRecord some = planned(new UpstreamChange("db", List.of("port", "aws_ssm_parameter.url")));

        assertThat(StackText.status(none)).isEqualTo("planned, and again after its upstream");
        assertThat(StackText.hasDetail(none)).isTrue();
        assertThat(List.of(
                        new StackText(Store.withKeyFile(home).repo("acme/infra")).detail(none),
                        RunText.note(none),
                        RunText.plan(none, "")))
                .allSatisfy(text -> assertThat(text)
                        .contains(
                                "planned again once db is applied", "without the changes to db (aws_ssm_parameter.url)")
                        .doesNotContainIgnoringCase("look-ahead"));
        assertThat(RunText.plan(some, ""))
                .contains("against what db (port) will output", "without the changes to db (aws_ssm_parameter.url)");
    }

    private static StackRecord planned(UpstreamChange change) {
        return StackRecord.pending(RunSamples.spec(
                        "app",
                        1,
                        List.of(Reason.LOOKS_UP),
                        "default",
                        Tool.TERRAFORM,
                        null,
                        List.of("db"),
                        List.of(),
                        false,
                        0,
                        PlanOutput.FULL,
                        ""))
                .keeping(
                        new SavedPlan(
                                "run",
                                Instant.EPOCH,
                                RunSamples.facts(false, Summary.EMPTY, List.of(), false, "1.11.4", false),
                                List.of(change),
                                null,
                                OtherCauses.NONE,
                                null,
                                List.of(LOOKED_UP)),
                        List.of());
    }
}
