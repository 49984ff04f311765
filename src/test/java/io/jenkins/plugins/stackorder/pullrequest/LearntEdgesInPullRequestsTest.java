package io.jenkins.plugins.stackorder.pullrequest;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.ownership.OwnershipIndex;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.testing.Repo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class LearntEdgesInPullRequestsTest extends PullRequestServiceTestBase {
    @Test
    void aReadInARemoteModuleReachesOtherPullRequestsOnlyOnceItIsMerged() throws Exception {
        Repo module = new Repo(scenario.file("module"), Tool.TERRAFORM)
                .write("main.tf", scenario.reads("net"))
                .commit();
        Files.writeString(
                scenario.file("net.tfstate"),
                "{\"version\": 4, \"serial\": 1, \"lineage\": \"a\", \"outputs\": {}, \"resources\": []}");
        fixture.main().write(stack("net")).push();
        FakePull reader = scenario.open(
                "reader",
                scenario.stack("app", "module \"m\" {\n  source = \"git::file://" + module.root() + "\"\n}\n"));
        assertThat(fixture.buildWithTool(reader).status()).isEqualTo(RunStatus.PLANNED);
        OwnershipIndex index = new OwnershipIndex(fixture.records);
        assertThat(index.learntEdges().readers()).isEmpty();

        reader.merge(scenario.bob);
        fixture.tickUntil(() -> !readers(index).isEmpty());
        FakePull later = scenario.open("later", Map.of("stacks/net/more.tf", "# more\n"));
        RunRecord run = fixture.begin(later);
        assertThat(run.stacks()).extracting(StackRecord::key).containsExactly("stacks/net", "stacks/app");
        assertThat(run.stack("stacks/app").spec().upstreams()).containsExactly("stacks/net");
        assertThat(run.stack("stacks/app").spec().reasons()).containsExactly(Reason.READS_STATE);
    }

    @Test
    void aDeletedResourceStillCountsForWhoLookedItUp() throws Exception {
        String parameters = "%s \"aws_ssm_parameter\" \"p\" {\n  for_each = toset(%s)\n  name = each.key\n}\n";
        String both = "[\"a\", \"b\"]";
        fixture.main()
                .write(scenario.stack("db", parameters.formatted("resource", both)))
                .write(scenario.stack("app", parameters.formatted("data", both)))
                .push();

        RunRecord run = fixture.begin(
                scenario.open("delete", Map.of("stacks/db/main.tf", parameters.formatted("resource", "[\"a\"]"))));

        assertThat(run.stack("stacks/app").spec().upstreams()).containsExactly("stacks/db");
        assertThat(run.stack("stacks/app").spec().reasons()).containsExactly(Reason.LOOKS_UP);
        assertThat(run.stack("stacks/app").spec().reads().get(0).resources())
                .containsExactly("aws_ssm_parameter.p[\"a\"]", "aws_ssm_parameter.p[\"b\"]");
    }

    private static Set<String> readers(OwnershipIndex index) {
        try {
            return index.learntEdges().readers().keySet();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
