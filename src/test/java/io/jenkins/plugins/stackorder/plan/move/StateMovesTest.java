package io.jenkins.plugins.stackorder.plan.move;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.config.MoveAddress;
import io.jenkins.plugins.stackorder.graph.Move;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StateMovesTest {
    private static Move entry(String from, String to) {
        return new Move("a", "b", from, to, "b.tfstate", "b/.stackorder.yaml:2:5", "", false);
    }

    /** Each resource has the id of its stack and its first address. */
    private static StateFile state(String key, Collection<String> addresses) throws IOException {
        ObjectNode state = Json.MAPPER
                .createObjectNode()
                .put("version", 4)
                .put("serial", 7)
                .put("lineage", key);
        ArrayNode resources = state.putArray("resources");
        for (String text : addresses) {
            MoveAddress address = MoveAddress.parse(text);
            ObjectNode instance = resources
                    .addObject()
                    .put("mode", "managed")
                    .put("module", address.module())
                    .put("type", address.type())
                    .put("name", address.name())
                    .putArray("instances")
                    .addObject();
            instance.putObject("attributes").put("id", key + " " + text);
            if (!address.key().isEmpty()) {
                instance.set("index_key", Json.parse(address.key(), JsonNode.class));
            }
        }
        return StateFile.parse(key, Json.MAPPER.writeValueAsBytes(state));
    }

    private static StateMoves moves(StateFile a, StateFile b, List<Move> entries) {
        return new StateMoves(entries, Map.of("a", a, "b", b), Set.of());
    }

    private static List<String> ids(StateFile state) {
        return state.addresses().stream()
                .map(address -> state.instance(address)
                        .orElseThrow()
                        .objects()
                        .get(0)
                        .at("/attributes/id")
                        .asText())
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            t.x           | module.m.t.y  | module.m.t.y
            t.n           | t.m           | t.m[0] t.m[1]
            t.n[1]        | t.one         | t.one
            t.x           | t.x["a.b"]    | t.x["a.b"]
            module.d      | module.e      | module.e["k"].t.x
            module.d["k"] | module.e      | module.e.t.x
            """)
    void anEntryTakesWhatItsAddressCovers(String from, String to, String expected) throws IOException {
        StateMoves moves = moves(
                state("a", List.of("t.x", "t.xy", "t.n[0]", "t.n[1]", "module.d[\"k\"].t.x", "module.dd.t.x")),
                state("b", List.of()),
                List.of(entry(from, to)));
        assertThat(moves.problems()).isEmpty();
        assertThat(String.join(" ", StateFile.parse("b", moves.afterMove("b")).addresses()))
                .isEqualTo(expected);
    }

    @Test
    void whatCannotMoveHasOneSentence() throws IOException {
        StateFile a = state("a", List.of("t.main", "t.other"));
        assertThat(moves(a, state("b", List.of()), List.of(entry("t.mian", "t.main")))
                        .problems()
                        .values())
                .singleElement()
                .asString()
                .contains("b/.stackorder.yaml:2:5", "has no t.mian", "Did you mean \"t.main\"?");
        assertThat(moves(a, state("b", List.of("t.main")), List.of(entry("t.main", "t.main")))
                        .problems()
                        .values())
                .singleElement()
                .asString()
                .contains("b already has t.main");
        assertThat(moves(a, state("b", List.of()), List.of(entry("t.main", "t.x"), entry("t.other", "t.x")))
                        .problems()
                        .values())
                .singleElement()
                .asString()
                .contains("also moves a resource to t.x");
        assertThat(moves(a, state("a", List.of("t.main", "t.other")), List.of(entry("", "")))
                        .problems()
                        .values())
                .singleElement()
                .asString()
                .contains("have one state");
        assertThatThrownBy(() -> StateFile.parse("a", "{\"password\": hunter2".getBytes(UTF_8)))
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void aFinishedEntryAsksNothingOfAnInstanceThatWasAddedLater() throws IOException {
        Move first = entry("t.x", "t.x");
        Move second = new Move("a", "c", "t.x", "t.x", "c.tfstate", first.location(), "", false);
        Map<String, StateFile> states = new HashMap<>(Map.of(
                "a", state("a", List.of("t.kept")), "b", state("b", List.of("t.x")), "c", state("c", List.of())));
        assertThat(new StateMoves(List.of(first, second), states, Set.of()).problems())
                .isEmpty();

        states.put("b", state("b", List.of()));
        assertThat(new StateMoves(List.of(first, second), states, Set.of()).problems())
                .containsOnlyKeys(first, second);

        Move later = new Move("a", "c", "t.x", "t.x", "c.tfstate", first.location(), "", true);
        Move sourceless = new Move("z", "c", "", "", "c.tfstate", first.location(), "No source.", true);
        assertThat(new StateMoves(List.of(later, sourceless), states, Set.of()).problems())
                .isEmpty();
        states.put("a", state("a", List.of("t.x")));
        assertThat(new StateMoves(List.of(later), states, Set.of()).steps()).hasSize(1);
        states.put("a", StateFile.parse("a", StateFile.unread("Denied.")));
        assertThat(new StateMoves(List.of(later), states, Set.of()).problems()).containsOnlyKeys(later);
    }

    @Provide
    Arbitrary<Set<String>> addresses() {
        return Combinators.combine(
                        Arbitraries.of("", "module.m.", "module.m.module.n[0].", "module.k[\"a\"]."),
                        Arbitraries.of("t.x", "t.xx", "u.y"),
                        Arbitraries.of("", "[0]", "[\"k\"]"))
                .as((module, name, key) -> module + name + key)
                .set()
                .ofMinSize(1)
                .ofMaxSize(12);
    }

    @Property(tries = 150, seed = "1")
    void aMoveThatIsBegunAgainAfterEitherWriteEndsTheSame(
            @ForAll("addresses") Set<String> addresses, @ForAll Random random) throws IOException {
        StateFile a = state("a", addresses);
        StateFile b = state("b", List.of("t.own"));
        List<Move> entries = new ArrayList<>(new TreeSet<>(addresses)
                .stream()
                        .filter(address -> address.endsWith("]") && random.nextBoolean())
                        .map(address -> entry(address, "module.new." + address))
                        .toList());
        if (entries.isEmpty() || random.nextBoolean()) {
            entries.add(entry("", ""));
        }
        StateMoves first = moves(a, b, entries);
        StateFile added = StateFile.parse("b", first.withArrivals("b"));

        StateMoves second = moves(a, added, entries);
        assertThat(second.problems()).isEmpty();
        assertThat(second.steps()).isEqualTo(first.steps()).allMatch(step -> second.hasArrived(step, added));
        StateFile removed = StateFile.parse("a", second.withoutDepartures("a", a));

        assertThat(Lists.concat(ids(removed), ids(added)))
                .containsExactlyInAnyOrderElementsOf(Lists.concat(ids(a), ids(b)));
        assertThat(moves(removed, added, entries).steps()).isEmpty();
        assertThat(moves(removed, added, entries).problems()).isEmpty();
    }
}
