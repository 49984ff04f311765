package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class DoctorTest extends SealTestBase {
    private static final String LOCK_FILE = "stacks/a/.terraform.lock.hcl";
    private static final String FILE = "resource \"local_file\" \"a\" {\n  filename = \"a\"\n  content = \"a\"\n}\n";

    private static List<String> findings(Cli.Result result) {
        return result.json()
                .path("findings")
                .valueStream()
                .map(finding -> finding.path("status").asText() + " "
                        + finding.path("check").asText() + ": "
                        + finding.path("message").asText())
                .toList();
    }

    @Test
    void followingItsFixOfALockFileEndsWithAllInOrder() throws IOException {
        openSealed(Tool.TERRAFORM);
        stack("a", FILE);
        stack("b").commit();

        assertThat(findings(cli.json("doctor").exits(ExitCode.OK)))
                .anyMatch(line -> line.startsWith("warning lock_file: stacks/a has no lock file")
                        && line.contains("terraform get && terraform providers lock -platform="))
                .anyMatch(line -> line.matches("ok tool: terraform 1\\.\\d+\\.\\d+ runs 2 stacks\\."))
                .contains("ok backend: The local backend of stacks/a can be read.")
                .noneMatch(line -> line.contains("stacks/b"));
        assertThat(repo.git("status", "--porcelain", "--", "*.hcl")).isEmpty();

        Shell.run(
                repo.root().resolve("stacks/a"),
                cli.environment(),
                List.of("terraform", "providers", "lock", "-fs-mirror=" + System.getenv("STACKORDER_TEST_PROVIDERS")));
        repo.commit();
        assertThat(findings(cli.json("doctor").exits(ExitCode.OK)))
                .allMatch(line -> line.startsWith("ok "))
                .anyMatch(line -> line.startsWith("ok lock_file"));

        String ofAnotherPlatform = repo.read(LOCK_FILE).replaceFirst("h1:[^\"]+", "h1:" + "A".repeat(43) + "=");
        repo.write(LOCK_FILE, ofAnotherPlatform).commit();
        assertThat(cli.run("doctor").exits(ExitCode.ERROR).out())
                .contains("The lock file of stacks/a does not fit", "Not ready: 1 error.");
        assertThat(repo.read(LOCK_FILE)).isEqualTo(ofAnotherPlatform);

        repo.write(LOCK_FILE, ofAnotherPlatform.replaceFirst("version *= \"[^\"]+", "version = \"1.0.0"))
                .write(
                        "stacks/a/versions.tf",
                        "terraform {\n  required_providers {\n    local = { version = \">= 2.0\" }\n  }\n}\n");
        stack("d");
        Files.writeString(temp.resolve("d.tfstate"), "planted-secret");
        stack("c").write("stacks/c/.stackorder.yaml", "var_files: [missing.tfvars]\n");
        stack("b", FILE, FILE).commit();
        assertThat(findings(cli.json("doctor", "--all").exits(ExitCode.ERROR)))
                .anyMatch(line -> line.matches("(?s)error lock_file: .*exec stacks/a -- init -upgrade.*"))
                .anyMatch(line -> line.startsWith("error configuration: stacks/b cannot be initialised."))
                .anyMatch(line -> line.startsWith("error configuration: stacks/c cannot be initialised."))
                .anyMatch(line -> line.startsWith("error backend: The local backend of stacks/d cannot be read."))
                .noneMatch(line -> line.contains("planted-secret"));
        List<String> fix = List.of("exec", "stacks/a", "--", "init", "-upgrade");
        Shell.run(repo.root(), cli.environment(), Lists.concat(Cli.command(), fix));
        assertThat(repo.read(LOCK_FILE)).doesNotContain("\"1.0.0");
    }

    @Test
    void namesEveryProblemOfOneMachineWithItsFix() throws IOException {
        openSealed(Tool.TOFU, "environments: {stacks/a/: production}");
        stack("a");
        stack("old").write("stacks/old/.stackorder.yaml", "tool_version: 1.6.0\n");
        stack("other")
                .write("stacks/other/.stackorder.yaml", "tool: terraform\n")
                .hook("pre-plan", "true\r")
                .commit()
                .commit();
        repo.git("clone", "-q", "--depth", "1", repo.root().toUri().toString(), "../shallow");

        Cli.Result result = in(temp.resolve("shallow"))
                .with("STACKORDER_TERRAFORM_BIN", "/nowhere/terraform")
                .json("doctor")
                .exits(ExitCode.ERROR);

        assertThat(findings(result))
                .anyMatch(line -> line.matches("warning git: .*shallow.*git fetch --unshallow.*"))
                .anyMatch(line -> line.matches("warning configuration: .*stacks/old, stacks/other fell back.*"))
                .anyMatch(line -> line.matches("error bash: .*pre-plan.sh:1.*LF line ends\\."))
                .anyMatch(line -> line.startsWith("error tool: STACKORDER_TERRAFORM_BIN names /nowhere/terraform"))
                .anyMatch(line -> line.startsWith("error tool: tool_version asks for tofu 1.6.0"))
                .anyMatch(line -> line.startsWith("error configuration: stacks/a cannot be initialised."));
    }

    @Test
    void outsideGitItSaysSoAndStillChecksTheConfiguration() throws IOException {
        open("tool_versoin: 1").stack("a");
        Folders.delete(repo.root().resolve(".git"));

        assertThat(findings(cli.json("doctor").exits(ExitCode.ERROR)))
                .anyMatch(line -> line.startsWith("error git: "))
                .anyMatch(line -> line.startsWith("error configuration: stackorder.yaml:4"));
    }
}
