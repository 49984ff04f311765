package io.jenkins.plugins.stackorder.provision;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.jenkins.plugins.stackorder.tool.Flags;
import io.jenkins.plugins.stackorder.tool.Json;

/**
 * Stands in a preview for an output that is known only after an earlier stage is applied. Tools other than Terraform
 * have no unknown values, so it is text. As a host name it never resolves.
 */
final class Unknown {
    static final String TEXT = "known-after-apply.invalid";

    private Unknown() {}

    /** The value, with the stand-in wherever the flags say that it is unknown. */
    static JsonNode standIn(JsonNode value, JsonNode flags) {
        if (flags.booleanValue()) {
            return TextNode.valueOf(TEXT);
        }
        if (flags.isObject() && value.isObject()) {
            ObjectNode copy = value.deepCopy();
            flags.propertyStream()
                    .filter(flag -> Flags.any(flag.getValue()))
                    .forEach(flag -> copy.set(flag.getKey(), standIn(value.path(flag.getKey()), flag.getValue())));
            return copy;
        }
        if (flags.isArray() && value.isArray()) {
            ArrayNode copy = Json.MAPPER.createArrayNode();
            for (int i = 0; i < value.size(); i++) {
                copy.add(standIn(value.get(i), flags.path(i)));
            }
            return copy;
        }
        return value;
    }

    /** The flags of a value, which are also true wherever it holds the stand-in. */
    static JsonNode flags(JsonNode value, JsonNode known) {
        if (known.booleanValue() || (value.isTextual() && value.asText().contains(TEXT))) {
            return BooleanNode.TRUE;
        }
        if (value.isObject()) {
            ObjectNode flags = known.isObject() ? known.deepCopy() : Json.MAPPER.createObjectNode();
            value.properties()
                    .forEach(each -> flags.set(each.getKey(), flags(each.getValue(), known.path(each.getKey()))));
            return flags;
        }
        if (value.isArray()) {
            ArrayNode flags = Json.MAPPER.createArrayNode();
            for (int i = 0; i < value.size(); i++) {
                flags.add(flags(value.get(i), known.path(i)));
            }
            return flags;
        }
        return BooleanNode.FALSE;
    }
}
