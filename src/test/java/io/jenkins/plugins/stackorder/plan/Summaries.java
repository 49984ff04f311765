package io.jenkins.plugins.stackorder.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.jenkins.plugins.stackorder.support.Json;
import java.util.List;
import java.util.function.UnaryOperator;

/** Summaries of plans that no tool has made. */
public final class Summaries {
    private Summaries() {}

    public static Summary forgetting(String address) {
        Change change = Change.of(
                address, MissingNode.getInstance(), Json.parse("{\"actions\": [\"forget\"]}", JsonNode.class));
        return Summary.of(new Changes(List.of(change), List.of()), UnaryOperator.identity());
    }

    public static Summary of(List<String> added, List<String> changed, List<String> destroyed, List<String> replaced) {
        return new Summary(
                added.size(),
                changed.size(),
                destroyed.size(),
                replaced.size(),
                0,
                0,
                0,
                0,
                0,
                0,
                added,
                changed,
                destroyed,
                replaced,
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of(),
                List.of());
    }
}
