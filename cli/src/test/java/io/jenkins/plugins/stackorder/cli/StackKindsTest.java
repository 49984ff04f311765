package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.portal.Showcase;
import io.jenkins.plugins.stackorder.portal.Somebody;
import io.jenkins.plugins.stackorder.portal.StackSheet;
import io.jenkins.plugins.stackorder.portal.Stacks;
import io.jenkins.plugins.stackorder.store.Graphs;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.tool.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the pages and the API make of the graph of a real scan. */
class StackKindsTest extends CliTestBase {
    private List<StackSheet> scan(Path root) throws IOException {
        String graph = cli.json("graph", "--repo-root", root.toAbsolutePath().toString())
                .exits(Exit.OK)
                .out();
        RepoStore records = Store.withKeyFile(temp.resolve("store")).repo("acme/infra");
        records.graphs().put(Showcase.MAIN, (ObjectNode) Json.MAPPER.readTree(graph), Graphs.Rank.PLANNED);
        Stacks stacks = new Stacks(records, new Somebody("ann", "infra", false));
        return stacks.atlas().keys().stream().map(stacks::get).toList();
    }

    @Test
    void eachSourceOfStacksIsToldApart() throws IOException {
        open("terragrunt: {root: live}")
                .write("live/db/terragrunt.hcl", "")
                .write("live/db/main.tf", "")
                .write("stacks/vpc/main.tf", "terraform {\n  backend \"local\" {}\n}\n")
                .write("stacks/vpc/.stackorder.yaml", "outputs: {readers: [live/db]}\n");

        assertThat(scan(repo.root()))
                .extracting(stack -> stack.key() + " " + stack.kind() + " " + stack.tool() + " " + stack.readers())
                .containsExactly("live/db terragrunt terraform []", "stacks/vpc plain terraform [live/db]");
        assertThat(scan(Path.of("examples/authored")))
                .extracting(StackSheet::kind)
                .contains("authored");
        assertThat(scan(Path.of("examples/deployment")))
                .extracting(stack -> stack.kind() + " " + stack.tool())
                .containsOnly("stage ");
    }
}
