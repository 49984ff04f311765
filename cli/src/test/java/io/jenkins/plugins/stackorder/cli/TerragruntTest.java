package io.jenkins.plugins.stackorder.cli;

import static io.jenkins.plugins.stackorder.testing.Repo.output;
import static io.jenkins.plugins.stackorder.testing.Repo.resource;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TerragruntTest extends CliTestBase {
    private static final String INCLUDE = "include \"root\" {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n";
    private static final String SOURCE = "terraform {\n  source = \"../../modules//link\"\n}\n";

    /** A module whose resource is replaced when its input changes. The hyphen is lost in most shells. */
    private void openUnits(Tool tool, String... config) {
        open(tool, "terragrunt: {root: stacks}", String.join("\n", config))
                .write("stacks/root.hcl", """
                        remote_state {
                          backend  = "local"
                          generate = { path = "backend.tf", if_exists = "overwrite" }
                          config   = { path = "${get_repo_root()}/../states/${path_relative_to_include()}.tfstate" }
                        }
                        """)
                .write(
                        "modules/link/main.tf",
                        "variable \"up-stream\" { default = \"unset\" }\nvariable \"label\" { default = \"one\" }\n",
                        resource("link", "var.up-stream"),
                        output("id", "terraform_data.link.id"),
                        output("label", "var.label"));
    }

    private void unit(String name, String... parts) {
        repo.write("stacks/" + name + "/terragrunt.hcl", INCLUDE, SOURCE, String.join("\n", parts), "\n");
    }

    private static String needs(String name, String... more) {
        return "dependency \"%1$s\" {\n  config_path = \"../%1$s\"\n%2$s\n}\n".formatted(name, String.join("\n", more));
    }

    private JsonNode state(String name) throws IOException {
        return Json.MAPPER.readTree(repo.read("../states/" + name + ".tfstate"));
    }

    private void assertLinked(String name, String upstream) throws IOException {
        assertThat(state(name)
                        .at("/resources/0/instances/0/attributes/triggers_replace/value")
                        .asText())
                .isEqualTo("after " + state(upstream).at("/outputs/id/value").asText());
    }

    @ParameterizedTest
    @EnumSource(Tool.class)
    void aChainOfThreeIsPlannedOnWhatItsUpstreamsWillOutputAndApplied(Tool tool) throws IOException {
        openUnits(tool);
        unit("a", "inputs = { up-stream = 1 }");
        // With no remote_state, Terragrunt evaluates all of this unit to fetch its outputs.
        repo.write("stacks/b/terragrunt.hcl", SOURCE, needs("a"), """
                generate "backend" {
                  path      = "backend.tf"
                  if_exists = "overwrite"
                  contents  = "terraform {\\n backend \\"local\\" { path = \\"${get_repo_root()}/../states/b.tfstate\\" }\\n}"
                }
                inputs = { up-stream = "after ${dependency.a.outputs.id}", label = dependency.a.outputs.label }
                """);
        unit(
                "c",
                needs(
                        "b",
                        "mock_outputs = { id = \"mock-id\" }",
                        "mock_outputs_allowed_terraform_commands = [\"plan\"]"),
                "inputs = { up-stream = \"after ${dependency.b.outputs.id}\" }");
        repo.commit();

        Cli.Result first = cli.planAll();
        assertThat(first.statuses()).isEqualTo("a planned, b planned, c planned");
        assertThat(first.json().findValuesAsText("look_ahead")).containsExactly("false", "true", "true");
        assertThat(cli.apply().exits(0).statuses()).isEqualTo("a applied, b applied, c applied");
        assertLinked("b", "a");
        assertLinked("c", "b");
        assertThat(repo.git("status", "--porcelain")).isEmpty();
        if (tool == Tool.TOFU) {
            unit("c");
            repo.commit();
            cli.run("apply", "--yes", "--local", "--stack", "stacks/c").exits(0);
            repo.git("rm", "-rq", "stacks/c");
            repo.commit();
            cli.run("destroy", "stacks/c").exits(0);
            cli.apply().exits(0);
            assertThat(state("c").path("resources")).isEmpty();
            return;
        }

        unit("a", "inputs = { up-stream = 2, label = \"two\" }");
        repo.commit();
        assertThat(cli.run("plan", "--base", "HEAD~1").exits(0).out())
                .contains("=== stacks/c: 1 to replace", "after known-after-apply:stacks/a.id", "after mock-id")
                .containsPattern("(?s)=== stacks/b.*\"one\" -> \"two\".*=== stacks/c");
        assertThat(cli.apply().exits(0).statuses()).isEqualTo("a applied, b applied, c applied");
        assertLinked("c", "b");
    }

    @Test
    void aPlanOnMocksIsNeverAppliedAndConvergesOnceTheUpstreamIs() throws IOException {
        openUnits(Tool.TERRAFORM, "propagate: {look_ahead: false}");
        repo.executable("auth.sh", "#!/bin/sh\necho '{\"envs\": {\"TF_VAR_label\": \"from auth\"}}'\n")
                .hook("pre-apply", "grep -q resource_changes \"$STACKORDER_PLAN_JSON\"");
        cli.with("TG_AUTH_PROVIDER_CMD", repo.root() + "/auth.sh");
        repo.write("stacks/a/key.tf", "resource \"tls_private_key\" \"key\" { algorithm = \"ED25519\" }\n")
                .write(
                        "../settings.tfrc",
                        "provider_installation {\n  filesystem_mirror { path = \""
                                + System.getenv("STACKORDER_TEST_PROVIDERS") + "\" }\n}\n");
        cli.with("TF_CLI_CONFIG_FILE", temp + "/settings.tfrc");
        unit("a");
        unit(
                "b",
                needs("a", "mock_outputs = { id = \"mock-id\" }"),
                "inputs = { up-stream = \"after ${dependency.a.outputs.id}\" }");
        repo.commit();

        assertThat(cli.run("plan", "--stack", "stacks/b").exits(0).out())
                .contains("made on the mock outputs of stacks/a (mocked: id).");
        assertThat(storeFiles())
                .anyMatch(file -> file.toString().endsWith(".changes.enc"))
                .noneMatch(file -> file.toString().endsWith(".plan.enc"));
        assertThat(cli.apply().exits(1).error("b")).contains("still rests on the mock outputs of stacks/a");
        assertThat(repo.read("../states/b.tfstate")).isEmpty();

        assertThat(cli.deployAll().statuses()).isEqualTo("a applied, b applied");
        assertLinked("b", "a");
        assertThat(state("b").at("/outputs/label/value").asText()).isEqualTo("from auth");
        assertThat(storeFiles())
                .as("the states were read after the applies")
                .filteredOn(file -> file.toString().endsWith(".applied_outputs.enc"))
                .hasSize(2);
    }

    @Test
    void mocksThatTheScanCannotFollowAreNotAppliedEither() throws IOException {
        openUnits(Tool.TERRAFORM);
        String mocks = "mock_outputs = { id = \"mock-id\" }";
        unit("a");
        repo.write("stacks/b/up.hcl", needs("a", mocks), "inputs = { up-stream = dependency.a.outputs.id }\n");
        unit("b", "inputs = read_terragrunt_config(run_cmd(\"echo\", \"up.hcl\")).inputs");
        unit(
                "c",
                needs("a", mocks, "enabled = get_env(\"LINKED\", \"no\") == \"yes\""),
                "inputs = { up-stream = dependency.a.outputs.id }");
        repo.commit();
        cli.with("LINKED", "yes");

        assertThat(cli.run("plan", "--stack", "stacks/b", "--stack", "stacks/c")
                        .exits(0)
                        .out())
                .containsPattern(
                        "=== stacks/b and 1 more stack.*\n.*made on the mock outputs of stacks/a.*\n.*stacks/c");
        assertThat(storeFiles()).noneMatch(file -> file.toString().endsWith(".plan.enc"));
    }

    @Test
    void noMockIsAppliedHoweverItGotIntoThePlan() throws IOException {
        openUnits(Tool.TERRAFORM);
        unit("a");
        repo.commit();
        cli.deployAll();
        String mocks = "mock_outputs = { id = \"mock-id\", zone = \"mock-zone\" }";
        String merged = needs("a", mocks, "mock_outputs_merge_strategy_with_state = \"shallow\"");
        String uses = "inputs = { up-stream = dependency.a.outputs.%s }\n";
        repo.write("shared/zone.hcl", merged.replace("../a", "../stacks/a"), uses.formatted("zone"))
                .write("shared/merged.hcl", merged);
        String chosen =
                "include \"more\" { path = run_cmd(\"--terragrunt-quiet\", \"echo\", \"../../shared/merged.hcl\") }";
        unit("skipped", needs("a", mocks, "skip_outputs = get_terraform_command() == \"plan\""), uses.formatted("id"));
        unit(
                "switched",
                needs("a", "mock_outputs = { id = 7 }", "enabled = get_terraform_command() != \"plan\""),
                uses.formatted("id"));
        unit("disabled", needs("a", mocks, "enabled = false"), uses.formatted("id"));
        unit(
                "read",
                "inputs = read_terragrunt_config(run_cmd(\"--terragrunt-quiet\", \"echo\", \"../../shared/zone.hcl\")).inputs");
        unit("included", chosen, uses.formatted("zone"));
        unit("real", chosen, uses.formatted("id"));
        unit(
                "guarded",
                needs("a", mocks, "enabled = false"),
                "inputs = { up-stream = false ? dependency.a.outputs.id : \"none\" }");
        unit("ordered", needs("a", mocks, "skip_outputs = true"));
        repo.commit();

        Cli.Result plan = cli.planLastCommit().exits(0);

        assertThat(Stream.of("skipped", "switched", "disabled", "read", "included", "real", "guarded", "ordered")
                        .filter(name -> !plan.stack(name).path("look_ahead").asBoolean()))
                .containsExactly("real", "guarded", "ordered");
        assertThat(cli.apply("--stack", "stacks/included").exits(1).error("included"))
                .contains("still rests on the mock outputs of stacks/a (mocked: zone)");
        assertThat(repo.read("../states/included.tfstate")).doesNotContain("mock");
    }

    @Test
    void terragruntsOwnErrorIsShownWithoutItsDebugLog() {
        openUnits(Tool.TERRAFORM);
        unit(
                "a",
                "inputs = { up-stream = run_cmd(\"--terragrunt-quiet\", \"echo\", \"fine\"), label = local.nowhere }");
        repo.commit();

        assertThat(cli.json("plan", "--all").exits(1).error("a"))
                .contains("nowhere")
                .doesNotContain("Running command", "Terragrunt Version", "\u0001", "\u0002", "\u001f");
    }

    @Test
    void whatAStandInCannotShowWaitsForReview() {
        openUnits(Tool.TERRAFORM);
        unit("a");
        unit("hashed", needs("a"), "inputs = { up-stream = md5(dependency.a.outputs.id) }");
        unit("parsed", needs("a"), "inputs = { up-stream = parseint(substr(dependency.a.outputs.id, 0, 4), 16) }");
        unit("wrong", needs("a"), "inputs = { up-stream = dependency.a.outputs.id }");
        repo.write("stacks/wrong/more.tf", output("x", "var.nowhere")).commit();

        assertThat(cli.json("plan", "--all").statuses())
                .isEqualTo("a planned, hashed planned, parsed deferred, wrong failed");
        assertThat(cli.apply("--stack", "stacks/a", "--stack", "stacks/hashed", "--stack", "stacks/parsed")
                        .statuses())
                .isEqualTo("a applied, hashed changed, parsed changed, wrong skipped");
        assertThat(repo.read("../states/hashed.tfstate")).isEmpty();
    }

    @Test
    void errorsAreTheToolsOrTerragruntsOwnAndAnIgnoredOneStillFails() {
        openUnits(Tool.TERRAFORM);
        repo.write("stacks/cached/terragrunt.hcl", SOURCE)
                .write("stacks/failing/main.tf", Repo.running("fails", "echo try >> " + temp + "/trace; exit 1"))
                .write("stacks/failing/terragrunt.hcl", INCLUDE, """
                        errors {
                          ignore "all" {
                            ignorable_errors = [".*"]
                          }
                        }
                        """);
        unit("typo", "inputs = { label = local.nowhere }");
        repo.commit();

        Cli.Result plan = cli.json("plan", "--stack", "stacks/cached", "--stack", "stacks/typo")
                .exits(1);
        assertThat(plan.error("cached")).contains("would keep its state in Terragrunt's cache");
        assertThat(plan.error("typo")).contains("terragrunt.hcl", "local");

        cli.json("plan", "--stack", "stacks/failing").exits(0);
        assertThat(cli.apply().exits(1).error("failing")).containsOnlyOnce("Error: local-exec provisioner error");
        assertThat(trace()).containsExactly("try");
    }

    @Test
    void anInterruptReachesTheToolOnceAndItsStateIsSaved() throws Exception {
        openUnits(Tool.TERRAFORM);
        repo.write("stacks/a/terragrunt.hcl", INCLUDE)
                .write("stacks/a/main.tf", Repo.running("slow", "echo a >> " + temp + "/trace; sleep 120"))
                .commit();
        cli.planAll();

        Process apply = cli.start(temp.resolve("log"), "apply", "--yes");
        Shell.await("the apply has begun", () -> !trace().isEmpty() || !apply.isAlive());
        apply.destroy();
        apply.waitFor();

        assertThat(repo.read("../log")).contains("apply was interrupted").doesNotContain("Two interrupts");
        assertThat(state("a").at("/resources/0/instances/0/status").asText()).isEqualTo("tainted");
    }

    @Test
    void theUnitsOfAStackFileAreGeneratedPlannedAndApplied() throws IOException {
        openUnits(Tool.TERRAFORM);
        String source = "terraform { source = \"${get_repo_root()}/modules//link\" }\n";
        String stack = """
   unit "a" {
     source = "../../catalog/first"
     path   = "a"
     values = { size = %d }
   }
   unit "b" {
     source = "../../catalog/second"
     path   = "b"
     no_dot_terragrunt_stack = true
   }
   """;
        repo.write("catalog/first/terragrunt.hcl", INCLUDE, source, "inputs = { up-stream = values.size }")
                .write(
                        "catalog/second/terragrunt.hcl",
                        INCLUDE,
                        "dependency \"a\" { config_path = \"../.terragrunt-stack/a\" }\n",
                        "inputs = { up-stream = \"after ${dependency.a.outputs.id}\" }")
                .write("catalog/second/main.tf", repo.read("modules/link/main.tf"))
                .write("stacks/prod/terragrunt.stack.hcl", stack.formatted(1))
                .commit();

        assertThat(cli.planAll().statuses()).isEqualTo("prod/.terragrunt-stack/a planned, prod/b planned");
        assertThat(repo.git("status", "--porcelain")).isEmpty();
        repo.git("clean", "-qxdf", "stacks");
        assertThat(cli.apply().exits(0).statuses()).isEqualTo("prod/.terragrunt-stack/a applied, prod/b applied");
        assertLinked("prod/b", "prod/.terragrunt-stack/a");

        repo.write("stacks/prod/terragrunt.stack.hcl", stack.formatted(1).replaceFirst("(?s)unit \"b\".*", ""))
                .commit();
        cli.run("destroy", "stacks/prod/b").exits(0);
        assertThat(cli.apply().exits(0).statuses()).isEqualTo("prod/b applied");
        assertThat(state("prod/b").path("resources")).isEmpty();
    }
}
