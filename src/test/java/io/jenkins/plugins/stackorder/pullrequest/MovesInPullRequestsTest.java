package io.jenkins.plugins.stackorder.pullrequest;

import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.stickyComment;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.run.RunRecord;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** With the real tool, as a move is made of states. */
class MovesInPullRequestsTest extends PullRequestServiceTestBase {
    private RunRecord planDestroy(FakePull pull) throws Exception {
        assertThat(fixture.command(pull, scenario.bob, "/destroy stacks/old")).isEmpty();
        return fixture.buildWithTool(pull);
    }

    @Test
    void aDestroyPrintsTheEntryAndThenSparesWhatIsToMove() throws Exception {
        Files.writeString(scenario.file("old.tfstate"), """
                {"version": 4, "serial": 2, "lineage": "old", "outputs": {}, "resources": [{
                  "mode": "managed", "type": "terraform_data", "name": "db",
                  "provider": "provider[\\"terraform.io/builtin/terraform\\"]",
                  "instances": [{"schema_version": 0, "attributes": {"id": "1"}}]}]}
                """);
        String code = "resource \"terraform_data\" \"db\" {}\n";
        fixture.main().write(scenario.stack("old", code)).push();
        FakePull first = scenario.open("first", scenario.stack("new", code));
        fixture.buildWithTool(first);

        planDestroy(first);
        assertThat(stickyComment(first))
                .contains("```yaml\nmoved:\n  - {stack: stacks/old, from: terraform_data.db}\n```");

        fixture.main()
                .write(scenario.stack("new", code))
                .write("stacks/new/.stackorder.yaml", "moved: [{stack: stacks/old, from: terraform_data.db}]")
                .push();
        Summary destroy = planDestroy(fixture.planned("second", Map.of("README.md", "Retire it")))
                .stack("stacks/old")
                .summary();
        assertThat(destroy.counts()).isEqualTo("1 to move out");
    }
}
