package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.job.JobScript;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.testing.HttpBackend;
import io.jenkins.plugins.stackorder.testing.Manual;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** The tool gets the command's own streams, so the command runs in a process of its own. */
class ExecTest extends CliTestBase {
    private String shell(String script) {
        repo.executable(
                "../bin/stackorder",
                "#!/bin/sh\nexec "
                        + Cli.command().stream().map(JobScript::quote).collect(Collectors.joining(" ")) + " \"$@\"\n");
        Map<String, String> environment = new HashMap<>(cli.environment());
        environment.put("PATH", temp.resolve("bin") + ":" + environment.get("PATH"));
        return Shell.run(repo.root(), environment, List.of("sh", "-ec", script));
    }

    private static String recipe(String part) {
        return Manual.examples("sh")
                .filter(example ->
                        example.isOn("operations.md") && example.text().contains(part))
                .findFirst()
                .orElseThrow()
                .text();
    }

    @Test
    void theRecipesOfTheManualMendAnUnknownStack() throws IOException {
        try (HttpBackend backend = new HttpBackend()) {
            open().write("stackorder.yaml", "tool: tofu\nstacks: {backends: [http]}\n")
                    .write("stacks/app/.stackorder.yaml", "var_files: [app.tfvars]\n")
                    .write("stacks/app/app.tfvars", "size = 1\n")
                    .write(
                            "stacks/app/main.tf",
                            backend.block(),
                            "variable \"size\" {}\n",
                            Repo.resource("early", "var.size"))
                    .commit();
            cli.planAll();
            backend.refuseWrites(true);
            Cli.Result apply = cli.apply().exits(ExitCode.ERROR);
            assertThat(apply.statuses()).isEqualTo("app unknown");
            backend.refuseWrites(false);
            backend.leaveLock("left-behind");
            repo.write(
                            "stacks/app/main.tf",
                            repo.read("stacks/app/main.tf"),
                            "resource \"terraform_data\" \"lost\" {}\n")
                    .commit();
            Folders.delete(repo.root().resolve("stacks/app/.terraform"));
            cli.with("RUN", apply.json().path("id").asText())
                    .with("LOCK", "left-behind")
                    .with("ADDRESS", "terraform_data.lost")
                    .with("ID", "found");

            shell(recipe("force-unlock") + recipe("state push"));
            assertThat(backend.isLocked()).isFalse();
            assertThat(cli.locks()).as("the lock of the unknown apply").containsExactly("stacks/app");
            assertThat(shell(recipe("import"))).contains("terraform_data.early", "Import successful");

            assertThat(cli.locks()).isEmpty();
            assertThat(cli.planAll().json().path("has_changes").asBoolean()).isFalse();
            assertThat(cli.json("audit").out())
                    .contains("state push -", "force-unlock -force left-behind", "state list");
        }
    }

    @Test
    void theToolGetsTheStacksSettingsAndTheCommandsStreamsAndLock() {
        open().stack(
                        "a",
                        "variable \"size\" {}\nvariable \"zone\" {}\nvariable \"word\" { default = \"\" }\n",
                        Repo.running("look", "cat $STACKORDER_HOME/repos/*/locks.json* >../../../trace"))
                .write(
                        "stacks/a/.stackorder.yaml",
                        "workspace: blue\nvar_files: [a.tfvars]\nenv: {TF_VAR_zone: {plan: read, apply: written}}\n")
                .write("stacks/a/a.tfvars", "size = 3\n")
                .commit();

        assertThat(
                        shell(
                                "echo '\"${terraform.workspace} ${var.size} ${var.zone}\"' | stackorder exec stacks/a:blue -- console"))
                .isEqualTo("\"blue 3 read\"");
        assertThat(shell("stackorder exec stacks/a:blue -- plan -detailed-exitcode >/dev/null || echo $?"))
                .isEqualTo("2");
        assertThat(shell("echo yes | stackorder exec stacks/a:blue -- apply -var word=hunter2"))
                .contains("Apply complete");
        assertThat(String.join("", trace())).contains("stacks/a:blue", "apply -var word=***");
        assertThat(cli.locks()).isEmpty();
        assertThat(cli.json("audit").out()).contains("console").doesNotContain("hunter2");
        assertThat(cli.run("exec", "stacks/b", "--", "plan").onlyMessage(ExitCode.ERROR))
                .contains("There is no stack");
    }
}
