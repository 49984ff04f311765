package io.jenkins.plugins.stackorder.cli;

import static io.jenkins.plugins.stackorder.testing.Repo.resource;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FaultsTest extends CliTestBase {
    private static final String AFTER_FIRST =
            "resource \"terraform_data\" \"second\" {\n  input = terraform_data.first.id\n  provisioner \"local-exec\" {\n    command = \"%s\"\n  }\n}\n";

    private Process applyUntilHeld(String command) throws Exception {
        open().stack("a", resource("first", "1"), AFTER_FIRST.formatted(command + holds("a")))
                .stack("b", traces("b"))
                .stack("z", traces("z"))
                .dependsOn("b", "a")
                .commit();
        cli.planAll();
        Process process = cli.start(temp.resolve("log"), "apply", "--yes", "--parallel", "1");
        Shell.await("the apply runs", () -> trace().contains("a"));
        return process;
    }

    private Cli.Result lastRun() {
        return cli.json("runs", cli.json("runs").json().at("/runs/0/id").asText());
    }

    @AfterEach
    void letEverythingEnd() {
        release();
    }

    /** Ctrl-C signals the whole process group, and people press it more than once. */
    @ParameterizedTest
    @ValueSource(strings = {"INT", "TERM"})
    void aSignalReachesTheToolOnceAndItsStateIsSaved(String signal) throws Exception {
        Process process = applyUntilHeld("");

        Shell.run(
                temp,
                cli.environment(),
                List.of(
                        "bash",
                        "-c",
                        "for n in 1 2 3; do kill -" + signal + " -- -" + process.pid()
                                + " 2>/dev/null; sleep 0.2; done"));

        assertThat(process.waitFor()).isEqualTo(1);
        assertThat(repo.read("../log"))
                .containsOnlyOnce("Interrupt received")
                .doesNotContain("Two interrupts")
                .contains(
                        "The apply was interrupted by a signal to the command of ",
                        "\nNext: To go on, run \"stackorder plan\"")
                .containsPattern("done +create +terraform_data.first");
        assertThat(repo.state("a")).contains("\"first\"", "\"second\"");
        assertThat(repo.root().resolve("stacks/a/.terraform.tfstate.lock.info")).doesNotExist();
        assertThat(lastRun().statuses()).isEqualTo("a failed, z skipped, b blocked");
        assertThat(trace()).containsExactly("a");
        assertThat(cli.locks()).isEmpty();
    }

    @Test
    void theJobOfAKilledCommandRunsOnAndIsCollectedByALaterOne() throws Exception {
        applyUntilHeld("").destroyForcibly().waitFor();

        assertThat(lastRun().statuses()).startsWith("a applying");
        assertThat(cli.locks()).contains("stacks/a");

        release();
        Shell.await("the run is closed", () -> cli.locks().isEmpty());
        assertThat(lastRun().statuses()).isEqualTo("a applied, z skipped, b skipped");
        assertThat(repo.root().resolve(".git/stackorder/scratch")).isEmptyDirectory();
        cli.apply().exits(0);
        assertThat(trace()).containsExactlyInAnyOrder("a", "b", "z");
    }

    private Path exitFile() throws IOException {
        return storeFiles().stream()
                .filter(file -> file.endsWith("heartbeat"))
                .findFirst()
                .orElseThrow()
                .resolveSibling("exit");
    }

    @Test
    void cancelReachesTheJobOfAKilledCommand() throws Exception {
        applyUntilHeld("").destroyForcibly().waitFor();
        Path exit = exitFile();

        cli.run("cancel").exits(0);

        Shell.await("the job has ended", () -> Files.exists(exit));
        assertThat(lastRun().statuses()).isEqualTo("a failed, z skipped, b blocked");
        assertThat(repo.root().resolve("stacks/a/.terraform.tfstate.lock.info")).doesNotExist();
        assertThat(repo.state("a")).contains("\"first\"");
    }

    @Test
    void aResultIsCollectedAfterItsCloneWasMoved() throws Exception {
        open().stack("a", Repo.running("held", holds("a"))).commit();
        Process process = cli.start(temp.resolve("log"), "apply", "--yes", "--local", "--stack", "stacks/a");
        Shell.await("the apply runs", () -> trace().contains("a"));
        process.destroyForcibly().waitFor();
        assertThat(cli.run("unlock", "stacks/a", "--reason", "stuck").onlyMessage(ExitCode.REFUSED))
                .contains("is applying stacks/a");
        Path exit = exitFile();
        release();
        Shell.await("the job has ended", () -> Files.exists(exit));

        Path moved = Files.move(
                repo.root(), Files.createDirectory(temp.resolve("elsewhere")).resolve("repo"));
        Files.createDirectory(repo.root());
        cli = new Cli(moved, temp);

        assertThat(lastRun().statuses()).isEqualTo("a applied");
        assertThat(moved.resolve(".git/stackorder/scratch")).isEmptyDirectory();
    }

    @Test
    void anApplyWaitsForTheJobOfAKilledCommandAndThenGoesOn() throws Exception {
        applyUntilHeld("").destroyForcibly().waitFor();

        Process second = cli.start(temp.resolve("second"), "apply", "--yes");
        Shell.await("it waits", () -> repo.read("../second").contains("is still applying"));
        release();

        assertThat(second.waitFor()).as(repo.read("../second")).isZero();
        assertThat(trace()).containsExactlyInAnyOrder("a", "b", "z");
    }

    @Test
    void aJobThatIsKilledWithItsCommandLeavesItsStackUnknownAndLockedAndNoPlanInTheClear() throws Exception {
        Process process = applyUntilHeld("");
        List<ProcessHandle> all = process.descendants().toList();
        process.destroyForcibly().waitFor();
        all.forEach(ProcessHandle::destroyForcibly);

        Shell.await("the run is closed", () -> cli.locks().size() == 1);
        assertThat(lastRun().statuses()).isEqualTo("a unknown, z skipped, b blocked");
        assertThat(lastRun().error("a")).contains("stays locked", "unlock the stack and plan again");
        assertThat(storeFiles()).noneMatch(file -> file.endsWith("plan.tfplan"));

        release();
        assertThat(cli.planAll().err()).contains("stacks/a is locked by tester");
        assertThat(cli.apply().onlyMessage(3))
                .contains(
                        "the result of its apply is unknown",
                        "Compare its state with what exists, then unlock stacks/a");
        assertThat(cli.run("unlock", "stacks/a").onlyMessage(ExitCode.ERROR)).contains("Add --reason");
        assertThat(cli.json("unlock", "stacks/a", "--reason", "checked")
                        .json()
                        .at("/released/0/stack_key")
                        .asText())
                .isEqualTo("stacks/a");
        cli.apply().exits(0);
        assertThat(trace()).contains("b", "z");
    }

    @Test
    void aKilledToolLeavesItsStackUnknownAndTheRestGoesOn() throws Exception {
        Process process = applyUntilHeld("echo $PPID > ../../../pid; ");

        ProcessHandle.of(Long.parseLong(repo.read("../pid").strip()))
                .orElseThrow()
                .destroyForcibly();

        assertThat(process.waitFor()).isEqualTo(1);
        assertThat(lastRun().statuses()).isEqualTo("a unknown, z applied, b blocked");
        assertThat(cli.locks()).containsExactly("stacks/a");
    }

    @Test
    void aJobThatDiesWithoutAResultIsUnknown() throws Exception {
        Process process = applyUntilHeld("");

        process.children().forEach(ProcessHandle::destroyForcibly);

        assertThat(process.waitFor()).isEqualTo(1);
        assertThat(lastRun().error("a")).startsWith("The job ended without a result.");
        assertThat(cli.locks()).containsExactly("stacks/a");
        release();
        Shell.await(
                "the tool has finished by itself",
                () -> !Files.exists(repo.root().resolve("stacks/a/.terraform.tfstate.lock.info")));
    }

    @Test
    void noApplyStartsUnlessItsIntentIsOnDisk() throws IOException {
        open().stack("a", traces("a")).commit();
        cli.planAll();
        Path locks = storeFiles().stream()
                .filter(file -> file.endsWith("repository.json"))
                .findFirst()
                .orElseThrow()
                .resolveSibling("locks.json");
        // A limit on the size of files lets the locks be written, and not the run's record.
        List<String> command =
                new ArrayList<>(List.of("bash", "-c", "trap '' XFSZ; ulimit -f 1; \"$@\" 2>&1; echo exit $?", "bash"));
        command.addAll(Cli.command());
        command.addAll(List.of("apply", "--yes"));

        assertThat(Shell.run(repo.root(), cli.environment(), command))
                .contains("File too large")
                .endsWith("exit 1");

        assertThat(trace()).isEmpty();
        assertThat(locks).content().contains("stacks/a");
        assertThat(cli.locks()).isEmpty();
        cli.apply().exits(0);
    }

    @ParameterizedTest
    @EnumSource(Tool.class)
    void aStateThatTheBackendRefusesIsRescued(Tool tool) throws IOException {
        HttpServer backend = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        backend.createContext("/", exchange -> {
            exchange.sendResponseHeaders(exchange.getRequestMethod().equals("GET") ? 404 : 403, -1);
            exchange.close();
        });
        backend.start();
        try {
            open(tool)
                    .write("stackorder.yaml", "tool: " + tool + "\nplan_output: summary\nstacks: {backends: [http]}\n")
                    .write(
                            "stacks/a/main.tf",
                            resource("r", "\"only-in-state\""),
                            "terraform {\n  backend \"http\" {\n    address = \"http://127.0.0.1:"
                                    + backend.getAddress().getPort() + "/a\"\n  }\n}\n")
                    .commit();
            cli.planAll();

            Cli.Result apply = cli.apply().exits(1);

            assertThat(apply.statuses()).isEqualTo("a unknown");
            assertThat(apply.error("a")).contains("could not save its state", "was rescued");
            assertThat(repo.root().resolve("stacks/a/errored.tfstate")).doesNotExist();
            assertNotInStore("only-in-state");
            cli.run("rescue", "stacks/a", "--run-id", apply.json().path("id").asText(), "--out", "../rescued")
                    .exits(0);
            assertThat(repo.read("../rescued")).contains("only-in-state", "lineage");
            assertThat(cli.json("audit").json().at("/entries/0/action").asText())
                    .isEqualTo("state_rescued");
        } finally {
            backend.stop(0);
        }
    }
}
