package io.jenkins.plugins.stackorder.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Move;
import io.jenkins.plugins.stackorder.graph.Moves;
import io.jenkins.plugins.stackorder.scan.move.GitHistory;
import io.jenkins.plugins.stackorder.scan.move.MoveSelection;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which instances of a destination may find nothing to move. */
class LaterInstancesOfMovesTest {
    private static final String ENTRY = "moved: [{stack: stacks/a, from: t.x}]\n";

    private Monorepo repo;

    @BeforeEach
    void create(@TempDir Path root) throws IOException {
        repo = new Monorepo(root).stacks("a", "b");
    }

    private Monorepo instances(String stack, String names, String more) throws IOException {
        return repo.write(
                "stacks/" + stack + "/.stackorder.yaml",
                "instances: [" + names + "]\nworkspace: '{{ .Instance }}'\n",
                more);
    }

    private List<Move> into(String instance, Set<String> done) throws IOException {
        String key = "stacks/b:" + instance;
        MoveSelection selection = new MoveSelection(
                repo.graph(),
                List.of(new AffectedStack(key, 0, List.of(), List.of(), List.of())),
                done,
                new GitHistory(repo.checkout(), Map.of(), List.of()));
        selection.follow();
        return selection.moves().getOrDefault(key, Moves.NONE).entries().stream()
                .filter(move -> move.destination().equals(key))
                .toList();
    }

    private boolean mayFindNothing(String instance, Set<String> done) throws IOException {
        return into(instance, done).get(0).addedLater();
    }

    @Test
    void oneThatTheSourceNeverHadMayUnlessAnInstanceOfTheSourceIsLeftOver() throws IOException {
        instances("a", "prod, test", "");
        instances("b", "prod, test, early", ENTRY).branch();
        instances("b", "prod, test, early, qa", ENTRY).commit();
        assertThat(mayFindNothing("qa", Set.of())).isTrue();
        assertThat(mayFindNothing("early", Set.of())).isFalse();

        instances("b", "production, test", ENTRY).commit();
        assertThat(mayFindNothing("production", Set.of())).isFalse();
        instances("b", "prod, test, qa", ENTRY.replace("stacks/a", "stacks/aa")).commit();
        assertThat(mayFindNothing("qa", Set.of())).isFalse();
    }

    @Test
    void oneWithASourceMayOnceAnotherHasFinishedTheEntry() throws IOException {
        instances("a", "prod, test", "");
        instances("b", "prod, test", ENTRY).branch();
        Set<String> done = Set.of(into("test", Set.of()).get(0).identity());
        instances("a", "prod, test, qa", "");
        instances("b", "prod, test, qa", ENTRY).commit();

        assertThat(mayFindNothing("qa", done)).isTrue();
        assertThat(mayFindNothing("qa", Set.of())).isFalse();
        assertThat(mayFindNothing("prod", done)).isFalse();
    }

    @Test
    void aSourceThatIsGoneIsNotReadAgain() throws IOException {
        repo.branch().git("rm", "-rq", "stacks/a");
        instances("b", "prod", ENTRY).commit();
        Set<String> done = Set.of(into("prod", Set.of()).get(0).identity());
        instances("b", "prod, qa", ENTRY).commit();

        assertThat(into("qa", done)).isEmpty();
        assertThat(into("qa", Set.of())).extracting(Move::source).containsExactly("stacks/a");
    }
}
