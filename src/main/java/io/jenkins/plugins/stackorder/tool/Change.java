package io.jenkins.plugins.stackorder.tool;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.NullNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;

/**
 * What a plan does to one resource or output. It holds values, sensitive ones too.
 *
 * @param deposed the key of a left-over object of the resource, or empty
 * @param importing what is imported, or empty
 * @param unknown shaped like {@code after}, true where a value is known only after the apply
 * @param sensitive shaped like {@code after}, true where a value is sensitive
 * @param former null for an invocation, and in a review that was stored without it
 */
record Change(
        String address,
        String deposed,
        Action action,
        String movedFrom,
        String importing,
        JsonNode after,
        JsonNode unknown,
        JsonNode sensitive,
        @CheckForNull @MayBeAbsent Former former) {

    /** The value that the change starts from, with its flags. */
    record Former(JsonNode value, JsonNode sensitive) {}

    /** @param owner the entry of {@code resource_changes}, or nothing for an output */
    static Change of(String address, JsonNode owner, JsonNode change) {
        return new Change(
                address,
                owner.path("deposed").asText(),
                Action.of(change.path("actions")),
                owner.path("previous_address").asText(),
                change.has("importing") ? change.get("importing").toString() : "",
                field(change, "after"),
                field(change, "after_unknown"),
                field(change, "after_sensitive"),
                new Former(field(change, "before"), field(change, "before_sensitive")));
    }

    static Change invocation(JsonNode invocation) {
        return new Change(
                invocation.path("address").asText(),
                "",
                Action.INVOKE,
                "",
                "",
                field(invocation, "config_values"),
                field(invocation, "config_unknown"),
                field(invocation, "config_sensitive"),
                null);
    }

    private static JsonNode field(JsonNode object, String name) {
        return object.has(name) ? object.get(name) : NullNode.getInstance();
    }

    String identity() {
        return deposed.isEmpty() ? address : address + " (deposed " + deposed + ")";
    }

    boolean doesSomething() {
        return action != Action.NONE || !movedFrom.isEmpty() || !importing.isEmpty();
    }
}
