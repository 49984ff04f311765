package io.jenkins.plugins.stackorder.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.WatchPath;
import io.jenkins.plugins.stackorder.scan.Checkout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code init} writes for each layout finds the right stacks, and gives no warning. */
class LayoutsTest {
    @TempDir
    Path root;

    private InitFixture repo;

    @BeforeEach
    void start() {
        repo = new InitFixture(root);
    }

    private List<String> keys() throws IOException {
        assertThat(Checkout.open(root, "acme/infra").validate(null)).isEmpty();
        return repo.graph().stacks().stream().map(Stack::key).toList();
    }

    @Test
    void theRootAndCloudBlocksAreStacksAndFixturesAreNot() throws IOException {
        repo.stacks(".", "live/test", "live/tests/one", "test/case", "test-fixtures/x")
                .empty("test/all_test.go")
                .file(
                        "live/hosted/main.tf",
                        "terraform {\n cloud {\n organization = \"acme\"\n workspaces { name = \"a\" }\n }\n}")
                .init();
        assertThat(keys()).containsExactly(".", "live/hosted", "live/test");
    }

    @Test
    void stacksWithoutABackendGiveOneNoteAndNoWarning() throws IOException {
        for (int i = 0; i < 8; i++) {
            repo.empty("infra/s" + i + "/main.tf");
        }
        assertThat(repo.init()).singleElement().asString().contains("local state", "infra/s1");
        assertThat(keys()).hasSize(8);
    }

    @Test
    void aDirectoryForEachEnvironmentGivesItsBackendAndVarFiles() throws IOException {
        repo.file("src/app/main.tf", InitFixture.PARTIAL)
                .empty("src/app/env/prod/terraform.tfvars", "src/app/env/prod/sizes.tfvars", "src/app/common.tfvars");
        for (String env : List.of("pre-prod", "prod")) {
            repo.file("src/app/env/" + env + "/backend.tfvars", "bucket = \"b\"\nkey = \"" + env + "\"");
        }
        assertThat(repo.init()).isEmpty();
        assertThat(keys()).containsExactly("src/app:pre-prod", "src/app:prod");
        assertThat(repo.graph().stacks()).extracting(Stack::stateId).containsExactly("s3://b/pre-prod", "s3://b/prod");
        assertThat(repo.settings().get(1).varFiles())
                .containsExactly("common.tfvars", "env/prod/terraform.tfvars", "env/prod/sizes.tfvars");
    }

    @Test
    void keepsTerramatesOrder() throws IOException {
        repo.stacks("s/vpc", "s/eks", "s/eks/apps", "s/iam", "s/dns")
                .file("s/vpc/stack.tm.hcl", "stack { tags = [\"net\", \"core\"] }")
                .file("s/dns/stack.tm.hcl", "stack {\n tags = [\"net\"]\n after = [\"/s/eks\"]\n}")
                .file("s/eks/stack.tm.hcl", "stack { after = [\"tag:net:core\"] }")
                .file("s/eks/apps/stack.tm", "stack {}")
                .file("s/iam/stack.tm.hcl", "stack {\n before = [\"../vpc\"]\n after = [global.x]\n}");
        assertThat(repo.init())
                .anyMatch(note -> note.startsWith("s/iam/stack.tm.hcl:3: Terramate's after is no list of constants"));
        assertThat(keys()).hasSize(5);
        assertThat(repo.edges())
                .containsExactly(
                        "s/dns -> s/eks",
                        "s/dns -> s/eks/apps",
                        "s/eks -> s/vpc",
                        "s/eks/apps -> s/eks",
                        "s/vpc -> s/iam");
    }

    @Test
    void keepsTheLocalsThatAtlantisRead() throws IOException {
        String state = "remote_state {\n backend = \"s3\"\n config = { bucket = \"b\", key = \"k\" }\n}\n";
        repo.file(
                        "live/app/terragrunt.hcl",
                        state
                                + "locals { extra_atlantis_dependencies = [\"../../version\", find_in_parent_folders(\"env.yaml\")] }")
                .file("live/by-hand/terragrunt.hcl", "locals { atlantis_skip = true }")
                .file("live/root.hcl", "locals { atlantis_workflow = \"x\" }")
                .empty("live/env.yaml", "live/examples/a/terragrunt.hcl");
        assertThat(repo.init())
                .anyMatch(note -> note.startsWith("live/root.hcl:1: atlantis_workflow was not carried over."));
        assertThat(keys()).containsExactly("live/app");
        assertThat(repo.graph().stack("live/app").watches())
                .extracting(WatchPath::text)
                .containsExactly("live/env.yaml", "version");
    }

    @Test
    void keepsTheAtlantisLocalsOfIncludedFiles() throws IOException {
        String root = "include \"root\" { path = find_in_parent_folders(\"root.hcl\") }\n";
        String manual = root + "include \"manual\" { path = \"${get_repo_root()}/live/manual.hcl\" }\n";
        repo.file("live/root.hcl", """
                        remote_state {
                          backend = "s3"
                          config  = { bucket = "b", key = path_relative_to_include() }
                        }
                        locals {
                          extra_atlantis_dependencies = ["${get_parent_terragrunt_dir()}/tags.yaml", find_in_parent_folders("none", "")]
                        }
                        """)
                .file("live/manual.hcl", "locals { atlantis_skip = true }")
                .file("live/by-hand/terragrunt.hcl", manual)
                .file("live/kept/terragrunt.hcl", manual + "locals { atlantis_skip = false }")
                .file("live/app/terragrunt.hcl", root + "dependency \"d\" { config_path = \"../by-hand\" }")
                .empty("live/tags.yaml");

        assertThat(repo.init()).noneMatch(note -> note.contains("not carried over"));

        assertThat(keys()).containsExactly("live/app", "live/kept");
        assertThat(repo.read("live/app/.stackorder.yaml")).isEqualTo("watch:\n  - live/tags.yaml\n");
        assertThat(repo.graph().warnings()).isEmpty();
    }

    @Test
    void whatNoStackFileTakesFromItsCatalogIsNoStack() throws IOException {
        String state = "remote_state {\n backend = \"s3\"\n config = { bucket = \"b\", key = \"%s\" }\n}\n";
        repo.file(
                        "live/prod/terragrunt.stack.hcl",
                        "unit \"a\" {\n source = \"${get_repo_root()}/units/a\"\n path = \"a\"\n}\n")
                .file("units/a/terragrunt.hcl", state.formatted("a"))
                .file("units/unused/terragrunt.hcl", state.formatted("unused"))
                .file("dns/terragrunt.hcl", state.formatted("dns"));

        repo.init();

        assertThat(keys()).containsExactly("dns", "live/prod/.terragrunt-stack/a");
    }
}
