package io.jenkins.plugins.stackorder.cli;

import static io.jenkins.plugins.stackorder.testing.Repo.output;
import static io.jenkins.plugins.stackorder.testing.Repo.resource;
import static io.jenkins.plugins.stackorder.testing.Repo.running;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PlanApplyTest extends CliTestBase {

    @ParameterizedTest
    @EnumSource(Tool.class)
    void appliesInDependencyOrderAndOnlyOnce(Tool tool) {
        open(tool)
                .stack("a", traces("a"))
                .stack("b", traces("b"))
                .stack("c", traces("c"))
                .dependsOn("a", "b")
                .dependsOn("b", "c")
                .commit();

        Cli.Result plan = cli.planAll();
        assertThat(plan.statuses()).isEqualTo("c planned, b planned, a planned");
        assertThat(plan.json().path("sha").asText()).isEqualTo(repo.git("rev-parse", "HEAD"));
        assertThat(plan.addresses("a", "added")).containsExactly("terraform_data.trace");
        assertThat(trace()).isEmpty();

        assertThat(cli.apply().exits(0).json().path("status").asText()).isEqualTo("applied");
        assertThat(cli.apply().onlyMessage(3)).contains("are used up");
        assertThat(trace()).containsExactly("c", "b", "a");
        assertThat(cli.locks()).isEmpty();
        assertThat(repo.git("status", "--porcelain")).isEmpty();
        assertThat(repo.root().resolve(".git/stackorder/scratch")).isEmptyDirectory();
    }

    @Test
    void aStackDoesNotWaitForTheRestOfItsWave() {
        String waitsForSecond =
                "n=0; until grep -q second ../../../trace || [ $n -gt 600 ]; do sleep 0.1; n=$((n+1)); done; echo slow >> ../../../trace";
        open().stack("slow", running("wait", waitsForSecond))
                .stack("first", traces("first"))
                .stack("second", traces("second"))
                .dependsOn("second", "first")
                .commit();

        cli.deployAll();

        assertThat(trace()).containsExactly("first", "second", "slow");
    }

    @Test
    void aFailureBlocksItsDependentsOnlyAndUsesItsPlanUp() {
        open().stack("a", running("fail", "echo a >> ../../../trace; echo no such bucket; exit 7"))
                .stack("b", traces("b"))
                .stack("c", traces("c"))
                .stack("z", traces("z"))
                .dependsOn("b", "a")
                .dependsOn("c", "b")
                .commit();
        cli.planAll();

        Cli.Result apply = cli.apply("--parallel", "1").exits(1);

        assertThat(apply.statuses()).isEqualTo("a failed, z applied, b blocked, c blocked");
        assertThat(apply.error("a"))
                .startsWith("terraform apply failed: local-exec provisioner error (terraform_data.fail).")
                .contains("no such bucket");
        assertThat(apply.stack("c").path("blocked_by").toString()).isEqualTo("[\"stacks/a\"]");
        assertThat(cli.locks()).isEmpty();
        assertThat(cli.apply().onlyMessage(3)).contains("stacks/a has no plan: an earlier attempt");
        assertThat(trace()).containsExactly("a", "z");
    }

    @Test
    void onFailureStopStartsNothingMoreAndKeepsTheOtherPlans() {
        open("apply: {on_failure: stop, max_parallel: 1}")
                .stack("a", running("fail", "exit 1"))
                .stack("z", traces("z"))
                .commit();
        cli.planAll();

        assertThat(cli.apply().exits(1).statuses()).isEqualTo("a failed, z skipped");
        assertThat(trace()).isEmpty();
        assertThat(cli.apply("--stack", "stacks/z").exits(0).statuses()).isEqualTo("a skipped, z applied");
    }

    @Test
    void appliesExactlyTheSavedPlan() {
        open().stack("a", "variable \"size\" {}\n", resource("r", "var.size")).commit();
        cli.with("TF_VAR_size", "reviewed").planAll();
        repo.stack("a", "variable \"size\" {}\n", resource("r", "\"edited\""), resource("extra", "1"));

        Cli.Result apply = cli.with("TF_VAR_size", "reviewed").apply().exits(0);

        assertThat(repo.state("a")).contains("reviewed").doesNotContain("edited", "extra");
        assertThat(apply.err()).contains("uncommitted changes that were not planned");
    }

    @Test
    void countsEveryKindOfChange() {
        open().stack(
                        "a",
                        resource("gone", "1"),
                        resource("old_name", "1"),
                        resource("swap", "1"),
                        resource("forgotten", "1"),
                        "resource \"terraform_data\" \"edit\" { input = 1 }\n")
                .commit();
        cli.deployAll();
        repo.stack("a", resource("fresh", "1"), resource("new_name", "1"), resource("swap", "2"), output("o", "1"), """
                resource "terraform_data" "edit" { input = 2 }
                resource "terraform_data" "adopted" {}
                import {
                  to = terraform_data.adopted
                  id = "x"
                }
                moved {
                  from = terraform_data.old_name
                  to   = terraform_data.new_name
                }
                removed {
                  from = terraform_data.forgotten
                  lifecycle { destroy = false }
                }
                """)
                .commit();

        assertThat(cli.planLastCommit()
                        .exits(0)
                        .stack("a")
                        .path("summary")
                        .toString()
                        .replace("terraform_data.", "")
                        .replace("\"", ""))
                .isEqualTo(
                        "{adds:1,changes:1,destroys:1,replaces:1,imports:1,moves:1,forgets:1,invocations:0,unknown_actions:0,output_changes:1,"
                                + "added:[fresh],changed:[edit],destroyed:[gone],replaced:[swap],imported:[adopted],"
                                + "moved:[{from:old_name,to:new_name}],forgotten:[forgotten],invoked:[],unknown:[],transfers:[]}");
        String id = cli.apply().exits(0).json().path("id").asText();
        assertThat(cli.json("runs", id)
                        .stack("a")
                        .path("resources")
                        .path("items")
                        .findValuesAsText("address"))
                .containsExactly(
                        "terraform_data.adopted",
                        "terraform_data.edit",
                        "terraform_data.fresh",
                        "terraform_data.new_name",
                        "terraform_data.swap");
    }

    @Test
    void anEmptyPlanIsAppliedOnlyWhenItsStackChanged() {
        open().stack("a", resource("r", "1"))
                .stack("b", resource("r", "1"))
                .dependsOn("b", "a")
                .commit();
        cli.deployAll();
        repo.stack("a", "# a comment\n", resource("r", "1")).commit();

        assertThat(cli.planLastCommit().statuses()).isEqualTo("a planned, b planned");
        assertThat(cli.apply().exits(0).statuses()).isEqualTo("a applied, b noop");
    }

    @Test
    void aChangeThatAffectsNothingPlansAndAppliesNothing() {
        open().stack("a", traces("a")).commit().write("README.md", "text").commit();

        assertThat(cli.run("plan", "--base", "HEAD~1").exits(0).out()).isEqualTo("No stack is affected.\n");
        assertThat(cli.run("apply").exits(0).out()).contains("Nothing to apply");
    }

    @Test
    void driftIsFoundWithoutHooksAndLeavesNoPlan() {
        open().stack("a", resource("r", "file(\"../../../size\")"))
                .stack("b", resource("r", "1"))
                .write("../size", "1")
                .commit();
        cli.deployAll();
        repo.hook("pre-plan", "exit 1").commit();
        assertThat(cli.run("drift").exits(0).all())
                .contains("No drift", "] checking", "] checked in", "  no drift  ", " checked).")
                .doesNotContain("planned", "planning");
        repo.write("../size", "2");

        Cli.Result drift = cli.json("drift").exits(2);

        assertThat(drift.addresses("a", "replaced")).containsExactly("terraform_data.r");
        assertThat(drift.stack("b").path("has_changes").asBoolean()).isFalse();
        assertThat(cli.apply().onlyMessage(3)).contains("There is no plan of commit");
    }

    @Test
    void summaryOutputShowsAddressesAndNoValues() throws IOException {
        open("plan_output: summary")
                .stack("a", resource("r", "\"private-value\""))
                .commit();

        assertThat(cli.run("plan", "--all", "-v").exits(0).all())
                .contains("+ terraform_data.r")
                .doesNotContain("private-value");
        assertNotInStore("private-value");
    }

    @Test
    void oddNamesAndValuesStayText() {
        String name = "it's $HOME; \"x\" `id` сеть";
        open("env: {TF_VAR_v: \"a 'b' $(touch pwned)\\nc\"}")
                .stack(name, "variable \"v\" {}\n", resource("r", "var.v"))
                .commit();

        assertThat(cli.json("apply", "--yes", "--local", "--stack", "./stacks/" + name + "/")
                        .exits(0)
                        .statuses())
                .isEqualTo(name + " applied");
        assertThat(repo.state(name)).contains("a 'b' $(touch pwned)\\nc");
    }

    @ParameterizedTest
    @EnumSource(Tool.class)
    void instancesGetTheirWorkspacesVarFilesAndModes(Tool tool) {
        open(tool)
                .stack(
                        "a",
                        "variable \"size\" {}\n",
                        resource("r", "\"${terraform.workspace}-${var.size}\""),
                        running("role", "echo $STACKORDER_INSTANCE $ROLE >> ../../../trace"))
                .write(
                        "stacks/a/.stackorder.yaml",
                        "instances: [blue, green]\nworkspace: '{{ .Instance }}'\nvar_files: ['{{ .Instance }}.tfvars']\nenv: {ROLE: {plan: reader, apply: deployer}}\n")
                .write("stacks/a/blue.tfvars", "size = 1\n")
                .write("stacks/a/green.tfvars", "size = 2\n")
                .commit();

        assertThat(cli.deployAll().statuses()).isEqualTo("a:blue applied, a:green applied");

        assertThat(repo.read("stacks/a/terraform.tfstate.d/blue/terraform.tfstate"))
                .contains("blue-1");
        assertThat(repo.read("stacks/a/terraform.tfstate.d/green/terraform.tfstate"))
                .contains("green-2");
        assertThat(trace()).containsExactlyInAnyOrder("blue deployer", "green deployer");
    }

    @Test
    void anotherToolVersionOnlyWarns() {
        open("tool_version: 0.1").stack("a").commit();

        assertThat(cli.planAll().json().path("warnings").toString())
                .contains("tool_version asks for terraform 0.1, but version 1.");
    }

    @Test
    void workspacesOfALocalBackendArePlannedOnceTheyHoldState() {
        open().stack("a", resource("r", "terraform.workspace"))
                .write("stacks/a/.stackorder.yaml", "instances: [one, two]\nworkspace: '{{ .Instance }}'\n")
                .commit();

        cli.deployAll();

        cli.run("drift").exits(0);
        assertThat(repo.read("stacks/a/terraform.tfstate.d/two/terraform.tfstate"))
                .contains("\"two\"")
                .doesNotContain("\"one\"");
    }

    @Test
    void twoCommandsInOneCheckoutTakeTurnsOnAStack() {
        open().stack("a", resource("r", "1"))
                .hook("pre-plan", "echo begin >> ../trace")
                .hook("post-plan", "echo end >> ../trace")
                .commit();

        CompletableFuture<Cli.Result> other = CompletableFuture.supplyAsync(cli::planAll);
        cli.planAll();
        other.join();

        assertThat(trace()).containsExactly("begin", "end", "begin", "end");
    }
}
