package io.jenkins.plugins.stackorder.cli;

import static io.jenkins.plugins.stackorder.testing.Repo.reads;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CommandsTest extends CliTestBase {

    @Test
    void helpAndVersionAnswerToTheirUsualSpellings() {
        open();

        assertThat(cli.run("help", "plan").exits(0).out()).startsWith("Usage: stackorder plan");
        assertThat(cli.run("--version").exits(0).out())
                .isEqualTo(cli.run("version").out());
    }

    @Test
    void optionsMayComeBeforeTheCommand() {
        open().stack("a").commit();

        assertThat(cli.run("--format", "text", "graph", "--home", "plan")
                        .exits(0)
                        .out())
                .isEqualTo("Wave 0: stacks/a\n\nstacks/a\n");
        assertThat(cli.run("--help", "plan").exits(0).out())
                .isEqualTo(cli.run("help").out());
    }

    @Test
    void aMissingVarFileFailsThePlanByName() {
        open().stack("a", "")
                .write("stacks/a/.stackorder.yaml", "var_files: [../gone.tfvars]\n")
                .commit();

        assertThat(cli.json("plan", "--all").exits(ExitCode.ERROR).error("a"))
                .contains("stacks/gone.tfvars does not exist");
    }

    @Test
    void aRoleForReadingStatesNeedsAGrant() {
        open().stack("a", "").commit();

        assertThat(cli.with("STACKORDER_STATE_ROLE_ARN", "arn:aws:iam::123456789012:role/read")
                        .run("plan", "--all")
                        .onlyMessage(ExitCode.ERROR))
                .contains("STACKORDER_STATE_BUCKETS is not");
    }

    @Test
    void aCycleIsOneMessage() {
        open().stack("a").stack("b").dependsOn("a", "b").dependsOn("b", "a").commit();

        assertThat(cli.run("plan", "--all").onlyMessage(1)).contains("stacks/a -> stacks/b -> stacks/a");
        assertThat(cli.json("affected", "--changed", "stacks/a/main.tf")
                        .exits(1)
                        .json()
                        .path("cycles"))
                .hasSize(1);
    }

    @Test
    void aMissingToolIsOneMessageAndUsesNoPlanUp() {
        open().stack("a").stack("b").commit();
        cli.planAll();
        cli.with("STACKORDER_TERRAFORM_BIN", "no-such-tool");

        assertThat(cli.run("plan", "--all").onlyMessage(1))
                .contains("STACKORDER_TERRAFORM_BIN names no-such-tool, which was not found");
        cli.apply().onlyMessage(1);
        cli.with("STACKORDER_TERRAFORM_BIN", "").apply().exits(0);
    }

    @Test
    void aBadConfigNamesFileLineAndFix() {
        open("aply: {}").stack("a").commit();

        assertThat(cli.run("plan", "--all").onlyMessage(1)).contains("stackorder.yaml:4", "Did you mean \"apply\"?");
        JsonNode report = cli.json("validate").exits(1).json();
        assertThat(report.path("valid").asBoolean()).isFalse();
        assertThat(report.at("/diagnostics/0/line").asInt()).isEqualTo(4);
    }

    @Test
    void strictValidationFailsOnAWarning() {
        open().stack("a").dependsOn("a", "nowhere");

        assertThat(cli.run("validate").exits(0).out())
                .contains("stacks/a/.stackorder.yaml:1", "warning", "stacks/nowhere");
        cli.run("validate", "--strict").exits(1);
    }

    @Test
    void aShallowCloneWithNoMergeBaseIsOneMessage() {
        open().stack("a").commit().git("checkout", "-q", "-b", "change");
        repo.stack("b").commit().git("checkout", "-q", "main");
        repo.commit()
                .git(
                        "clone",
                        "-q",
                        "--depth",
                        "1",
                        "--no-single-branch",
                        "-b",
                        "change",
                        repo.root().toUri().toString(),
                        "../shallow");

        assertThat(new Cli(temp.resolve("shallow"), temp)
                        .run("plan", "--base", "origin/main")
                        .onlyMessage(1))
                .contains("shallow", "git fetch");
    }

    @ParameterizedTest
    @ValueSource(strings = {"plan --stack", "apply --yes --stack", "drift --stack", "why", "unlock"})
    void anUnknownKeyIsOneMessage(String command) {
        open().stack("network").commit();

        assertThat(cli.run((command + " stacks/netwrok").split(" ")).onlyMessage(1))
                .contains("Did you mean \"stacks/network\"?");
    }

    @ParameterizedTest
    @CsvSource({
        "plna, plan",
        "plan --parallel 0 --all, 1 or more",
        "plan --all --base main, Leave it out",
        "locks --format dot, Use text or json",
        "runs 42, has no run"
    })
    void wrongUsageSaysWhatToDo(String command, String advice) {
        open().stack("a").commit();

        assertThat(cli.run(command.split(" ")).onlyMessage(1)).contains(advice);
    }

    @Test
    void affectedExitsTwoWithReasonsAndWaves() {
        open().stack("a").stack("b", reads("a")).commit();

        assertThat(cli.run("affected", "--changed", "stacks/a/main.tf").exits(2).out())
                .isEqualTo("""
                WAVE  STACK     REASONS      ENVIRONMENT
                0     stacks/a  changed      default
                1     stacks/b  reads_state  default
                """);
        cli.run("affected", "--base", "HEAD").exits(0);
        assertThat(cli.json("resolve", "--base", "HEAD", "--stacks", "stacks/b")
                        .exits(0)
                        .json()
                        .path("waves")
                        .toString())
                .isEqualTo("[[\"stacks/b\"]]");
    }

    @Test
    void graphWorksFromAnyDirectoryWithOrWithoutGit() throws IOException {
        open().stack("a").stack("b", reads("a"));
        Folders.delete(repo.root().resolve(".git"));
        Cli inside = new Cli(repo.root().resolve("stacks/b"), temp);

        assertThat(inside.run("graph").exits(0).out())
                .isEqualTo("Wave 0: stacks/a\nWave 1: stacks/b\n\nstacks/a\nstacks/b\n  reads_state stacks/a\n");
        assertThat(inside.run("graph", "--format", "dot").out()).startsWith("digraph");
        assertThat(inside.run("graph", "--format", "mermaid").out()).contains("stacks/b");
        assertThat(inside.run("plan", "--all").onlyMessage(1)).contains("not in a git repository");
    }

    @Test
    void initWritesAConfigurationThatFindsTheStacks() throws IOException {
        open().stack("a");
        Files.delete(repo.root().resolve("stackorder.yaml"));

        assertThat(cli.run("init").exits(0).out()).contains("Wrote stackorder.yaml", "Wrote Jenkinsfile");
        assertThat(cli.run("graph").out()).isEqualTo("Wave 0: stacks/a\n\nstacks/a\n");
    }

    @Test
    void aDamagedRunIsNamedAndLeftAlone() throws IOException {
        open().stack("a", traces("a")).commit();
        cli.planAll();
        String id = cli.planAll().json().path("id").asText();
        Path record = storeFiles().stream()
                .filter(file -> file.endsWith(id + ".json"))
                .findFirst()
                .orElseThrow();
        Files.writeString(record, "{\"format\": 1, \"ter");

        assertThat(cli.apply().onlyMessage(1)).contains(record + ": This file is damaged");
        assertThat(cli.json("runs").exits(1).json().path("runs")).hasSize(1);
        assertThat(record).hasContent("{\"format\": 1, \"ter");
        assertThat(trace()).isEmpty();
    }

    @Test
    void aCopyOfTheStoreIsAWholeBackup() {
        open().stack("a", traces("a")).commit();
        cli.planAll();
        Shell.run(
                repo.root(),
                cli.environment(),
                List.of(
                        "sh",
                        "-c",
                        "tar -C .git -cf ../backup.tar stackorder && rm -r .git/stackorder && tar -C .. -xf ../backup.tar"));

        cli.apply().exits(3);
        cli.apply("--home", "../stackorder").exits(0);
        assertThat(trace()).containsExactly("a");
    }

    @Test
    void everyCommandHasHelp() {
        open();
        String help = cli.run().exits(0).out();

        for (String command : List.of(
                "graph",
                "affected",
                "validate",
                "plan",
                "apply",
                "drift",
                "check",
                "locks",
                "unlock",
                "runs",
                "version")) {
            assertThat(help).contains("\n  " + command + " ");
            assertThat(cli.run(command, "--help").exits(0).out()).startsWith("Usage: stackorder " + command);
        }
        assertThat(cli.json("version").json().path("version").asText()).matches("\\d+\\.\\d+\\.\\d+.*");
    }
}
