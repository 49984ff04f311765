package io.jenkins.plugins.stackorder.authoring;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.jenkins.plugins.stackorder.tool.Json;
import io.jenkins.plugins.stackorder.tool.Outputs;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Mock outputs in the form of planned ones. */
final class Mocks {
    private Mocks() {}

    /** @param declared the stack's output blocks; one without a mock is unknown */
    static Outputs of(Map<String, JsonNode> mocks, JsonNode declared) {
        Map<String, Outputs.Output> outputs = new TreeMap<>();
        if (!mocks.isEmpty()) {
            declared.forEachEntry((name, block) -> {
                JsonNode mock = mocks.getOrDefault(name, NullNode.getInstance());
                outputs.put(
                        name,
                        new Outputs.Output(
                                mock,
                                type(mock),
                                BooleanNode.valueOf(!mocks.containsKey(name)),
                                block.path("sensitive").asBoolean()));
            });
        }
        return new Outputs(outputs, List.of());
    }

    /** As a state file writes it. */
    private static JsonNode type(JsonNode value) {
        if (value.isArray()) {
            return Json.MAPPER
                    .createArrayNode()
                    .add("tuple")
                    .add(Json.MAPPER
                            .createArrayNode()
                            .addAll(value.valueStream().map(Mocks::type).toList()));
        }
        if (value.isObject()) {
            ArrayNode type = Json.MAPPER.createArrayNode().add("object");
            ObjectNode fields = type.addObject();
            value.forEachEntry((name, field) -> fields.set(name, type(field)));
            return type;
        }
        return TextNode.valueOf(
                value.isNull() ? "dynamic" : value.isNumber() ? "number" : value.isBoolean() ? "bool" : "string");
    }
}
