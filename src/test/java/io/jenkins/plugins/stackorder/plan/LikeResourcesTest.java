package io.jenkins.plugins.stackorder.plan;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Lists;
import java.io.IOException;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LikeResourcesTest {
    private static List<Change> changes(String action, String addresses) {
        JsonNode change =
                Json.parse("{\"actions\": [\"" + action + "\"], \"before\": {}, \"after\": {}}", JsonNode.class);
        return Stream.of(addresses.split(" "))
                .map(address -> Change.of(address, MissingNode.getInstance(), change))
                .toList();
    }

    private static void add(LikeResources like, String stack, List<Change> resources) throws IOException {
        Changes changes = new Changes(resources, List.of());
        like.add(
                stack,
                Json.MAPPER.writeValueAsBytes(ReviewedPlan.of(changes, PlanContext.NONE)),
                Summary.of(changes, UnaryOperator.identity()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            module.a.t.x module.a.t.y[0] | module.ab.t.x | module.b.t.x module.b.t.y[0] | module.a>module.b
            module.a.t.y[0] module.a.t.y[1] | module.a.t.x | module.b.t.y[0] module.b.t.y[1] | module.a.t.y>module.b.t.y
            t.y["a.b"] t.y["c"] | t.yy | module.b.t.y["a.b"] module.b.t.y["c"] | t.y>module.b.t.y
            t.y[1] | t.y[0] | t.y[1] | t.y[1]>t.y[1]
            module.a[1].t.x | module.a[0].t.x | module.b.t.x | module.a[1]>module.b
            """)
    void aHintNamesTheWidestAddressThatMovesWhole(String destroyed, String kept, String created, String expected)
            throws IOException {
        LikeResources like = new LikeResources();
        add(like, "a", Lists.concat(changes("delete", destroyed), changes("no-op", kept)));
        add(like, "b", changes("create", created));

        assertThat(like.moves().stream()
                        .map(move -> move.from() + ">" + move.to())
                        .collect(Collectors.joining(" ")))
                .isEqualTo(expected);
    }
}
