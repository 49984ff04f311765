package io.jenkins.plugins.stackorder.lookahead;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.support.Json;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * An upstream as it will be once its plan is applied.
 *
 * @param changed the names of those outputs that the reader uses and the plan changes
 */
@Restricted(NoExternalUse.class)
public record PlannedUpstream(String key, Outputs outputs, List<String> changed) {

    /** The output that holds the upstream's number in a generated state, and by which such a state is known. */
    public static final String MARKER = "stackorder_look_ahead";

    boolean hasUnknowns() {
        return outputs.values().values().stream().anyMatch(output -> !output.whollyKnown());
    }

    /** This upstream without any value. It keeps which outputs are unknown, to explain a deferred plan. */
    public PlannedUpstream withoutValues() {
        Map<String, Outputs.Output> unknown = new TreeMap<>();
        outputs.values().forEach((name, output) -> {
            if (!output.whollyKnown()) {
                JsonNode shape =
                        output.value().isContainerNode() ? Json.MAPPER.createArrayNode() : Json.MAPPER.nullNode();
                unknown.put(name, new Outputs.Output(shape, Json.MAPPER.nullNode(), BooleanNode.TRUE, false));
            }
        });
        return new PlannedUpstream(key, new Outputs(unknown, List.of()), changed);
    }

    /** An HCL object of the outputs that are not wholly known. */
    String unknowns(boolean withSensitive) {
        StringJoiner entries = new StringJoiner(", ", "{", "}");
        outputs.values().forEach((name, output) -> {
            if (!output.whollyKnown() && (withSensitive || !output.sensitive())) {
                entries.add(HclLiterals.string(name) + " = "
                        + HclLiterals.of(output.value(), output.unknown(), output.type()));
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
     * An HCL object of what a state file cannot express: the outputs that are not wholly known, and the changed ones
     * that are sensitive.
     *
     * @param known the expression for the outputs of the generated state
     */
    String overlay(String known) {
        StringJoiner entries = new StringJoiner(", ", "{", "}");
        outputs.values().forEach((name, output) -> {
            boolean marked = output.sensitive() && changed.contains(name);
            if (marked || !output.whollyKnown()) {
                String value = output.whollyKnown()
                        ? "lookup(" + known + ", " + HclLiterals.string(name) + ", null)"
                        : HclLiterals.of(output.value(), output.unknown(), output.type());
                entries.add(HclLiterals.string(name) + " = "
                        + (marked
                                ? "[" + value + ", sensitive(" + value + ")][" + GeneratedNames.MARKED + "]"
                                : value));
            }
        });
        return entries.toString();
    }
}
