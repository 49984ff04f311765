package io.jenkins.plugins.stackorder.provision;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.jenkins.plugins.stackorder.diagnostic.FileOutput;
import io.jenkins.plugins.stackorder.diagnostic.Sha256;
import io.jenkins.plugins.stackorder.tool.JobFile;
import io.jenkins.plugins.stackorder.tool.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What a stage would do whose provisioner is not Terraform.
 *
 * @param items also the things that are left as they are
 * @param text not yet redacted
 * @param outputs as far as the preview tells them
 * @param keep what the apply has to know of the preview
 */
record Preview(List<Item> items, String text, Map<String, JsonNode> outputs, ObjectNode keep) {
    static final String UNCHANGED = "no-op";

    /** @param action as in a plan of Terraform's */
    record Item(String address, String action, JsonNode before, JsonNode after, boolean sensitive) {
        static Item named(String address, boolean changes) {
            return new Item(
                    address, changes ? "update" : UNCHANGED, NullNode.getInstance(), NullNode.getInstance(), false);
        }
    }

    Preview(List<Item> items, String text) {
        this(items, text, Map.of(), Json.MAPPER.createObjectNode());
    }

    boolean changes() {
        return items.stream().anyMatch(item -> !item.action().equals(UNCHANGED));
    }

    /** Leaves the files of a Terraform plan, so that it is counted, compared, checked and shown like one. */
    void write(Path job, WorkOrder order) throws IOException {
        ObjectNode plan = Json.MAPPER.createObjectNode().put("format_version", "1.2");
        ArrayNode resources = plan.putArray("resource_changes");
        for (Item item : items) {
            ObjectNode entry = resources
                    .addObject()
                    .put("address", item.address())
                    .put("mode", "managed")
                    .put("type", "stackorder_" + order.type())
                    .put("name", item.address());
            entry.set("change", change(item.action(), item.before(), item.after(), item.sensitive()));
        }
        boolean changes = changes() || !order.lastOutputs().equals(digests(outputs));
        ObjectNode planned = plan.putObject("output_changes");
        SortedSet<String> names = new TreeSet<>(outputs.keySet());
        names.addAll(order.lastOutputs().keySet());
        for (String name : order.destroy() ? Set.<String>of() : names) {
            JsonNode value = changes ? TextNode.valueOf(Unknown.TEXT) : outputs.get(name);
            planned.set(
                    name, change(changes ? "update" : UNCHANGED, NullNode.getInstance(), value, name.startsWith("_")));
        }
        if (changes() && order.opaque()) {
            // Such a preview says what runs and not with what, so a review covers the inputs as well.
            ObjectNode inputs = plan.putArray("action_invocations").addObject().put("address", "inputs");
            inputs.set("config_values", order.inputs());
            inputs.set("config_unknown", Unknown.flags(order.inputs(), BooleanNode.FALSE));
        }
        Json.write(JobFile.PLAN_JSON.in(job), plan);
        FileOutput.writeString(JobFile.PLAN_CODE.in(job), changes() || (changes && !names.isEmpty()) ? "2" : "0");
        Json.write(
                JobFile.PLAN.in(job),
                new SavedPreview(
                        SavedPreview.FORMAT, order.inputs().path("code").asText(), order.context(), keep));
    }

    /** By name. They tell whether an output has changed, and give no sensitive one away. */
    static Map<String, String> digests(Map<String, JsonNode> outputs) {
        Map<String, String> digests = new TreeMap<>();
        outputs.forEach(
                (name, value) -> digests.put(name, Sha256.of(value.toString().getBytes(UTF_8))));
        return digests;
    }

    private static ObjectNode change(String action, JsonNode before, JsonNode after, boolean sensitive) {
        ObjectNode change =
                Json.MAPPER.createObjectNode().put("after_sensitive", sensitive).put("before_sensitive", sensitive);
        change.putArray("actions").add(action);
        change.set("before", before);
        change.set("after", after);
        change.set("after_unknown", Unknown.flags(after, BooleanNode.FALSE));
        return change;
    }
}
