package io.jenkins.plugins.stackorder.lookahead;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.tool.Json;
import io.jenkins.plugins.stackorder.tool.Outputs;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * An upstream as it will be once its plan is applied.
 *
 * @param changed the names of those outputs that the reader uses and the plan changes
 */
public record Upstream(String key, Outputs outputs, List<String> changed) {

    /** The name of the output by which a stand-in state says which upstream it is. */
    static final String MARKER = "stackorder_look_ahead";

    boolean hasUnknowns() {
        return outputs.values().values().stream().anyMatch(output -> !output.whollyKnown());
    }

    /** No value, but enough to tell why a plan had to wait. */
    public Upstream outline() {
        Map<String, Outputs.Output> unknown = new TreeMap<>();
        outputs.values().forEach((name, output) -> {
            if (!output.whollyKnown()) {
                JsonNode shape =
                        output.value().isContainerNode() ? Json.MAPPER.createArrayNode() : Json.MAPPER.nullNode();
                unknown.put(name, new Outputs.Output(shape, Json.MAPPER.nullNode(), BooleanNode.TRUE, false));
            }
        });
        return new Upstream(key, new Outputs(unknown, List.of()), changed);
    }

    /** An HCL object of the outputs that are not wholly known. */
    String unknowns(boolean withSensitive) {
        StringJoiner entries = new StringJoiner(", ", "{", "}");
        outputs.values().forEach((name, output) -> {
            if (!output.whollyKnown() && (withSensitive || !output.sensitive())) {
                entries.add(
                        Literals.string(name) + " = " + Literals.of(output.value(), output.unknown(), output.type()));
            }
        });
        return entries.toString();
    }

    /** A state file that holds the outputs that are known, with their exact types. */
    ObjectNode state(int number) {
        ObjectNode state = Json.MAPPER
                .createObjectNode()
                .put("version", 4)
                .put("terraform_version", "1.0.0")
                .put("serial", 1)
                .put("lineage", "stackorder-look-ahead");
        ObjectNode values = state.putObject("outputs");
        values.putObject(MARKER).put("value", number).put("type", "number");
        outputs.values().forEach((name, output) -> {
            if (output.whollyKnown()) {
                values.putObject(name)
                        .put("sensitive", output.sensitive())
                        .<ObjectNode>set("value", output.value())
                        .set("type", output.type());
            }
        });
        state.putArray("resources");
        return state;
    }

    /**
     * An HCL object of what a state file cannot say: the outputs that are not wholly known, and the changed ones
     * that are sensitive.
     *
     * @param known the expression for the outputs of the stand-in state
     */
    String overlay(String known) {
        StringJoiner entries = new StringJoiner(", ", "{", "}");
        outputs.values().forEach((name, output) -> {
            boolean marked = output.sensitive() && changed.contains(name);
            if (marked || !output.whollyKnown()) {
                String value = output.whollyKnown()
                        ? "lookup(" + known + ", " + Literals.string(name) + ", null)"
                        : Literals.of(output.value(), output.unknown(), output.type());
                entries.add(Literals.string(name) + " = "
                        + (marked ? "[" + value + ", sensitive(" + value + ")][" + Names.MARKED + "]" : value));
            }
        });
        return entries.toString();
    }
}
