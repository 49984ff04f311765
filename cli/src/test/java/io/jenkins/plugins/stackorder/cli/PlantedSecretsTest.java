package io.jenkins.plugins.stackorder.cli;

import static io.jenkins.plugins.stackorder.testing.Repo.from;
import static io.jenkins.plugins.stackorder.testing.Repo.output;
import static io.jenkins.plugins.stackorder.testing.Repo.reads;
import static io.jenkins.plugins.stackorder.testing.Repo.resource;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Secrets that the store has never seen, as the stacks were applied without Stackorder. Each holds {@link #MARK}. */
class PlantedSecretsTest extends CliTestBase {
    private static final String MARK = "Xq7";
    private static final String PRODUCER = """
            variable "round" { default = "unset" }
            locals { s = "X${"q"}7${var.round}" }
            output "host" { value = "db.example.org" }
            """
            + secret("text", "\"${local.s}-text\"")
            + secret("odd", "\"${local.s} a\\\"b <c> $${d} ${local.s}\"")
            + secret("json", "jsonencode({ user = \"zed\", port = 6543, keys = [\"${local.s}-json\"] })")
            + secret("yaml", "yamlencode({ user = \"zed\", key = \"${local.s}-yaml\" })")
            + secret("lines", "\"${local.s}-one\\n${local.s}-two\\n\"")
            + secret("object", "{ user = \"zed\", host = \"db.example.org\", key = \"${local.s}-object\" }");
    private static final String READER = reads("db") + """
            locals { db = data.terraform_remote_state.db.outputs }
            resource "terraform_data" "whole" {
              for_each = toset(["text", "odd", "json", "yaml", "lines", "object"])
              input    = local.db[each.key]
            }
            resource "terraform_data" "parts" {
              input = {
                url    = "pg://app:${local.db.text}@${local.db.host}"
                json   = jsondecode(local.db.json).keys[0]
                yaml   = yamldecode(local.db.yaml).key
                line   = split("\\n", local.db.lines)[1]
                loud   = upper(local.db.text)
                cut    = substr(local.db.text, 0, 9)
                coded  = base64encode("a=${local.db.text}")
                list   = ["visible-member", local.db.text]
                policy = jsonencode({ env = [{ name = "A", value = local.db.odd }] })
                script = "#!/bin/sh\\nlogin ${local.db.object.key}\\n"
                host   = local.db.host
              }
            }
            resource "terraform_data" "keyed" {
              for_each = toset([local.db.text])
              provisioner "local-exec" { command = "echo said ${each.key}" }
            }
            check "login" {
              assert {
                condition     = local.db.odd == ""
                error_message = "A message that is so long that the tool wraps it, and within ${local.db.odd}."
              }
            }
            output "passed_on" { value = terraform_data.parts.output.url }
            output "host" { value = terraform_data.parts.output.host }
            """;

    private Tool tool = Tool.TERRAFORM;

    private static String secret(String name, String value) {
        return "output \"%s\" {\n  value = %s\n  sensitive = true\n}\n".formatted(name, value);
    }

    private void applyByHand(String stack, String... more) {
        Shell.run(
                repo.root().resolve("stacks/" + stack),
                cli.environment(),
                List.of("sh", "-c", "$0 init && $0 apply -auto-approve " + String.join(" ", more), tool.toString()));
    }

    /** As with a remote backend, the state's own marks are not there to be seen, and only the code can tell. */
    private void produce(String round) {
        applyByHand("db", "-var round=" + round);
        repo.write("stacks/db/terraform.tfstate", repo.state("db").replaceAll(",\\s*\"sensitive\": ?true", ""));
    }

    private String assertClean(Cli.Result result) throws IOException {
        Base64.Encoder coder = Base64.getEncoder();
        for (String planted : List.of(
                MARK,
                "XQ7",
                coder.encodeToString("q7old-".getBytes(UTF_8)),
                coder.encodeToString("q7new-".getBytes(UTF_8)))) {
            assertThat(result.all()).doesNotContain(planted);
            assertNotInStore(planted);
        }
        return result.all();
    }

    @ParameterizedTest
    @EnumSource(Tool.class)
    void noneIsShownNorItsFormerValue(Tool chosen) throws IOException {
        tool = chosen;
        open(tool)
                .stack("db", PRODUCER)
                .stack("app", READER, resource("gone", "local.db.text"))
                .stack(
                        "web",
                        reads("app"),
                        resource("page", "[%s, %s]".formatted(from("app", "passed_on"), from("app", "host"))))
                .hook("post-plan", "[ \"$STACKORDER_STACK\" = stacks/web ] || cat \"$STACKORDER_PLAN_JSON\"");
        produce("old");
        applyByHand("app");
        produce("new");
        repo.stack("app", READER, resource("plain", "local.db.host")).commit();

        String web = assertClean(cli.run("plan", "--stack", "stacks/web").exits(ExitCode.OK));
        assertThat(web).contains("+ \"***\",", "+ \"db.example.org\",");

        Cli.Result plan = cli.run("plan", "--stack", "stacks/app", "--verbose").exits(ExitCode.OK);
        assertClean(plan);
        assertThat(plan.out())
                .doesNotContain("zed", "6543")
                .contains(
                        "terraform_data.gone will be destroyed",
                        "terraform_data.keyed[\"***\"] will be created",
                        "~ input  = \"***\" -> \"***\"",
                        "~ output = (sensitive value) -> (known after apply)",
                        "~ policy = (sensitive value)",
                        "\"visible-member\",",
                        "triggers_replace = \"db.example.org\"",
                        "Plan: 2 to add, 7 to change, 2 to destroy.",
                        "the tool wraps it, and within ***.");

        assertThat(assertClean(cli.run("apply", "--yes").exits(ExitCode.OK))).contains("said ***", "Apply complete!");
    }

    @Test
    void noneIsInTheErrorOfAPlanOrOfAnApply() throws IOException {
        open().stack("db", PRODUCER)
                .stack("typo", reads("db"), resource("a", "tonumber(%s)".formatted(from("db", "text"))))
                .stack("app", reads("db"), Repo.running("a", "echo '${%s}'; exit 3".formatted(from("db", "json"))))
                .commit();
        produce("new");

        assertThat(assertClean(cli.run("plan", "--stack", "stacks/typo"))).contains("cannot convert \"***\"");
        assertClean(cli.run("plan", "--stack", "stacks/app").exits(ExitCode.OK));
        assertThat(assertClean(cli.run("apply", "--yes"))).contains("exit status 3");
    }

    @Test
    void noneIsShownWhenTheReadIsRemoved() throws IOException {
        open().stack("db", PRODUCER).stack("app", READER).commit();
        produce("old");
        applyByHand("app");
        Files.delete(repo.root().resolve("stacks/db/terraform.tfstate"));
        repo.stack("app", resource("plain", "\"db.example.org\"")).commit();

        assertThat(assertClean(cli.run("plan", "--stack", "stacks/app").exits(ExitCode.OK)))
                .contains("triggers_replace = \"db.example.org\"", "Plan: 1 to add, 0 to change, 8 to destroy.");
    }

    /** Such a plan cannot be opened for the values that it began from. */
    @Test
    void aFormerValueIsHiddenInAnEncryptedPlan() throws IOException {
        tool = Tool.TOFU;
        open(tool)
                .stack("db", PRODUCER)
                .stack("app", READER.replace("[local.db.text])", "[])"), """
                        terraform {
                          encryption {
                            key_provider "pbkdf2" "k" {
                              passphrase = "long-enough-for-the-tool"
                              iterations = 200000
                            }
                            method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
                            plan { method = method.aes_gcm.m }
                          }
                        }
                        """)
                .commit();
        produce("old");
        applyByHand("app");
        produce("new");

        assertThat(assertClean(cli.run("plan", "--stack", "stacks/app").exits(ExitCode.OK)))
                .contains("Plan: 0 to add, 7 to change");
    }

    @Test
    void aCopyOfTheStacksOwnSecretIsHiddenAndSoIsAReadOfAnUnknownState() throws IOException {
        open().write("elsewhere/main.tf", PRODUCER).stack("app", """
                        variable "pin" { sensitive = true }
                        data "terraform_remote_state" "far" {
                          backend = "local"
                          config  = { path = "../../elsewhere/terraform.tfstate" }
                        }
                        resource "terraform_data" "own" { input = var.pin }
                        resource "terraform_data" "copy" { input = terraform_data.own.output }
                        resource "terraform_data" "far" { input = data.terraform_remote_state.far.outputs.lines }
                        """).commit();
        applyByHand("../elsewhere", "-var round=old");
        applyByHand("app", "-var pin=" + MARK + "old-pin");
        applyByHand("../elsewhere", "-var round=new");

        assertThat(assertClean(cli.with("TF_VAR_pin", MARK + "new-pin").run("plan", "--stack", "stacks/app")))
                .contains("Plan: 0 to add, 3 to change");
    }

    @Test
    void aUnitHidesWhatItsDependencyMarks() throws IOException {
        String backend = "terraform {\n  backend \"local\" { path = \"%s/%s.tfstate\" }\n}\n";
        open("terragrunt: {root: stacks}")
                .write("stacks/db/main.tf", backend.formatted(temp, "db"), PRODUCER)
                .write("stacks/db/terragrunt.hcl", "")
                .write(
                        "stacks/app/main.tf",
                        backend.formatted(temp, "app"),
                        "variable \"login\" { type = string }\n",
                        resource("a", "var.login"),
                        output("login", "var.login"))
                .write("stacks/app/terragrunt.hcl", """
                        dependency "db" { config_path = "../db" }
                        inputs = { login = dependency.db.outputs.json }
                        """)
                .write(
                        "stacks/web/main.tf",
                        backend.formatted(temp, "web"),
                        "variable \"login\" { type = string }\n",
                        resource("a", "var.login"))
                .write("stacks/web/terragrunt.hcl", """
                        dependency "app" { config_path = "../app" }
                        inputs = dependency.app.outputs
                        """)
                .commit();
        applyByHand("db", "-var round=new");

        assertThat(assertClean(cli.run("plan", "--stack", "stacks/app").exits(ExitCode.OK)))
                .contains("triggers_replace = (sensitive value)");
        assertClean(cli.run("apply", "--yes").exits(ExitCode.OK));

        Folders.delete(repo.root().resolve(".git/stackorder"));
        assertThat(assertClean(cli.run("plan", "--stack", "stacks/web").exits(ExitCode.OK)))
                .contains("triggers_replace = (sensitive value)");
    }
}
