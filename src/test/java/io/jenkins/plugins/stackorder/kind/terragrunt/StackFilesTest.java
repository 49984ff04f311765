package io.jenkins.plugins.stackorder.kind.terragrunt;

import static io.jenkins.plugins.stackorder.kind.terragrunt.UnitTree.INCLUDE;
import static io.jenkins.plugins.stackorder.kind.terragrunt.UnitTree.dependency;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.scan.Selection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Units that are not written as a plain {@code terragrunt.hcl}. */
class StackFilesTest {
    private static final String STACK = """
            locals { size = %s }
            unit "db" {
              source = "../catalog/db"
              path   = "db"
              values = { size = local.size }
            }
            stack "web" {
              source = "../catalog/web"
              path   = "web"
              values = { db = unit.db.path }
            }
            unit "dns" {
              source = "../catalog//dns"
              path   = "dns"
              no_dot_terragrunt_stack = true
              autoinclude {
                dependency "web" { config_path = stack.web.path }
              }
            }
            """;

    @TempDir
    Path root;

    private static List<String> edges(UnitTree tree) throws IOException {
        return tree.graph().edges().stream()
                .filter(edge -> edge.type() != Edge.Type.USES_MODULE)
                .map(edge ->
                        (edge.from().key() + " -> " + edge.to().key()).replaceAll("live/|\\.terragrunt-stack/", ""))
                .toList();
    }

    @Test
    void aStackFileGivesItsUnitsAndAChangeAffectsOnlyThoseThatDiffer() throws IOException {
        UnitTree tree = new UnitTree(root, "terragrunt: {root: live, include_dependents: false}")
                .unit("catalog/db", "inputs = { size = values.size }")
                .unit("catalog/dns")
                .unit("catalog/app", dependency("db", "values.db"))
                .unit("catalog/unused", "inputs = values")
                .write(
                        "live/catalog/web/terragrunt.stack.hcl",
                        "unit \"app\" {\n source = \"${get_repo_root()}/live/catalog/app\"\n path = \"app\"\n values = values\n}")
                .write("live/prod/terragrunt.stack.hcl", STACK.formatted(1))
                .write("live/prod/.stackorder.yaml", "environment: production")
                .write("live/prod/.terragrunt-stack/stale/terragrunt.hcl", INCLUDE);
        assertThat(tree.warnings()).isEmpty();
        assertThat(edges(tree)).containsExactly("prod/web/app -> prod/db", "prod/dns -> prod/web/app");
        assertThat(tree.graph().stacks())
                .hasSize(3)
                .allMatch(stack -> stack.settings().environment().equals("production"));
        assertThat(tree.graph().stack("live/prod/.terragrunt-stack/db").stateId())
                .isEqualTo("s3://state/prod/.terragrunt-stack/db/terraform.tfstate");
        assertThat(tree.affectedBy("live/catalog/dns/main.tf")).containsExactly("prod/dns [watch_path]");

        tree.repo().commit();
        tree.write("live/prod/terragrunt.stack.hcl", STACK.formatted(2)).repo().commit();
        assertThat(tree.checkout()
                        .resolve(new Selection.Since("HEAD~1", List.of()))
                        .resolution()
                        .affected())
                .extracting(AffectedStack::key)
                .containsExactly("live/prod/.terragrunt-stack/db");
    }

    @Test
    void unitsFromARemoteSourceAreOrderedByThePathsInTheirValues() throws IOException {
        String block =
                "%s \"%s\" {\n source = \"git::https://example.com/catalog.git//x?ref=v1\"\n path = \"%2$s\"\n values = { up = \"%s\" }\n}\n";
        UnitTree tree = new UnitTree(root)
                .write(
                        "live/terragrunt.stack.hcl",
                        block.formatted("unit", "a", ""),
                        block.formatted("unit", "b", "../a"),
                        block.formatted("unit", "c", ""),
                        block.formatted("stack", "d", ""));
        assertThat(edges(tree)).containsExactly("b -> a");
        assertThat(tree.affectedBy("live/root.hcl")).hasSize(3);
        assertThat(tree.warnings())
                .satisfiesExactly(
                        text -> assertThat(text)
                                .startsWith(
                                        "live/terragrunt.stack.hcl:11:1: The source of this unit is not in the repository"),
                        text -> assertThat(text).contains("\"d\" is not in the graph"));
    }

    @Test
    void jsonUnitsAutoincludesExcludesAndGeneratedReadsCount() throws IOException {
        UnitTree tree = new UnitTree(root)
                .unit("vpc")
                .unit("old/a")
                .unit("x/by-hand")
                .unit("x/by-hand/below")
                .write("live/.terragrunt-excludes", "# no CI\r\n./old/*\r\nby-hand\r\n")
                .write("live/json/terragrunt.hcl.json", """
                        {"include": {"root": {"path": "${find_in_parent_folders(\\"root.hcl\\")}"}},
                         "dependency": {"vpc": {"config_path": "../vpc"}}}
                        """)
                .unit("auto")
                .write("live/auto/terragrunt.autoinclude.hcl", dependency("json", "\"../json\""))
                .write("live/reader/main.tf", "output \"a\" { value = data.terraform_remote_state.up.outputs.id }")
                .unit("reader", """
                        generate "up" {
                          path     = "up.tf"
                          contents = <<-T
                            data "terraform_remote_state" "up" {
                              backend = "s3"
                              config  = { bucket = "state", key = "${"vpc"}/terraform.tfstate" }
                            }
                          T
                        }
                        """);
        assertThat(tree.warnings()).isEmpty();
        assertThat(tree.graph().stacks())
                .extracting(Stack::key)
                .containsExactly("live/auto", "live/json", "live/reader", "live/vpc", "live/x/by-hand/below");
        assertThat(edges(tree)).containsExactly("auto -> json", "json -> vpc", "reader -> vpc");
        assertThat(tree.graph().stack("live/reader").reads().get(0).outputs()).containsExactly("id");
    }
}
