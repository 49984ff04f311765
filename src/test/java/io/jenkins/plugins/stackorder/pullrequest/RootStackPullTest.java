package io.jenkins.plugins.stackorder.pullrequest;

import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.MERGE_GATE;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.check;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.stickyComment;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.store.StackLock;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RootStackPullTest extends PullRequestServiceTestBase {
    @Test
    void aChangeOfAFileThatTheRootReadsIsPlannedLockedAndApplied() throws Exception {
        fixture.main("  include: [.]")
                .write("backend.tf", scenario.backend("top"))
                .write("main.tf", "resource \"terraform_data\" \"a\" { input = file(\"texts/banner.md\") }")
                .write("texts/banner.md", "one")
                .push();
        FakePull pull = fixture.planned("feature", Map.of("texts/banner.md", "two"));
        assertThat(stickyComment(pull)).contains("`.`");
        assertThat(check(pull, MERGE_GATE)).doesNotStartWith("success");

        assertThat(fixture.command(pull, scenario.bob, "stackorder apply .")).isEmpty();
        assertThat(fixture.build(pull).status()).isEqualTo(RunStatus.APPLIED);
        assertThat(fixture.records.locks()).extracting(StackLock::stackKey).containsExactly(".");
        assertThat(check(pull, MERGE_GATE)).startsWith("success");

        pull.merge(scenario.ann);
        fixture.poll();
        assertThat(fixture.records.locks()).isEmpty();
    }
}
