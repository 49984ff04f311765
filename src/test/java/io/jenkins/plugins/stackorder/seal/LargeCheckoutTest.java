package io.jenkins.plugins.stackorder.seal;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.testing.Repo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What keeps a job's cost from growing with the stacks of its checkout. */
class LargeCheckoutTest {
    @TempDir
    Path home;

    @Test
    void theSharedStateStaysSmallAndForgetsNoFile() throws IOException {
        for (int job = 0; job < 10; job++) {
            String directory = "s" + job + "/";
            CheckoutState.change(home, state -> {
                IntStream.range(0, 25).forEach(i -> state.applied().put(directory + i, "first"));
                return state;
            });
        }
        CheckoutState.change(home, state -> {
            state.applied().removeIf(path -> path.startsWith("s1/"));
            state.applied().remove("s2/0");
            state.applied().remove("s2/1");
            state.applied().put("s2/1", "second");
            assertThat(state.applied().find("s2/0")).isEmpty();
            return state;
        });

        PathTable<String> applied = CheckoutState.change(home, CheckoutState::applied);
        assertThat(Stream.of("s0/0", "s1/7", "s2/0", "s2/1", "s9/24")
                        .map(path -> applied.find(path).orElse("none")))
                .containsExactly("first", "none", "none", "second", "first");
        assertThat(Files.size(home.resolve("jobs.json"))).isLessThan(1000);
    }

    @Test
    void aMoveIsForgottenOnceNoRunningJobCanHaveSeenIt() throws IOException {
        Path root = Files.createDirectory(home.resolve("root"));
        FileState file =
                FileState.of(Files.writeString(root.resolve("a 1 2 3"), "x")).orElseThrow();
        CheckoutState.change(home, state -> {
            state.moved().addAll(List.of("a 1 2 3 " + file.signature(), "gone "));
            state.jobs().put("job", running(file.changed() + 1, Map.of("", file.changed())));
            state.forgetOldMoves(root);
            assertThat(state.isMoved("a 1 2 3", file)).isTrue();
            assertThat(state.moved()).hasSize(1);

            state.jobs().put("job", running(file.changed() + 1, Map.of()));
            state.forgetOldMoves(root);
            assertThat(state.moved()).isEmpty();
            return state;
        });
    }

    @Test
    void aJobFindsItsOwnFilesAndNewOnesBetweenTheStacks() throws IOException {
        Path root = home.toRealPath();
        Repo repo = new Repo(root, Tool.TERRAFORM)
                .stack("a", "")
                .stack("b", "")
                .stack("c", "")
                .commit();
        CommittedFiles commit = CommittedFiles.of(root, "run");
        for (String name : List.of("a", "b", "c")) {
            assertThat(stackFiles(root, commit, name))
                    .containsExactly("stacks/" + name + "/backend.tf", "stacks/" + name + "/main.tf");
        }

        repo.write("stacks/built/app.zip", "");

        assertThat(stackFiles(root, commit, "b"))
                .containsExactly("stacks/b/backend.tf", "stacks/b/main.tf", "stacks/built/app.zip");
    }

    private static List<String> stackFiles(Path root, CommittedFiles commit, String name) throws IOException {
        return new ScopeFiles(root, scope(name), commit)
                .all().keySet().stream()
                        .filter(path -> path.startsWith("stacks"))
                        .toList();
    }

    private static JobScope scope(String name) {
        return new JobScope("job", "run", Set.of("stacks/" + name), Set.of(), "data", false, Set.of());
    }

    private static RunningJob running(long startedAt, Map<String, Long> sharedSince) {
        return new RunningJob(scope("a"), startedAt, Map.of(), Set.of(), false, Set.of(), sharedSince, Set.of());
    }
}
