package io.jenkins.plugins.stackorder.portal.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeType;
import io.jenkins.plugins.stackorder.portal.Problem;
import io.jenkins.plugins.stackorder.portal.Query;
import io.jenkins.plugins.stackorder.tool.Json;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;

/**
 * A call of the API.
 *
 * @param path below {@code /v1}, still percent-encoded
 */
public record Request(String method, String path, Query query, String body) {
    /** A longer body is refused. */
    public static final int BODY_LIMIT = 1024 * 1024;

    /** With the cursor as the lists know it. */
    Query decodedQuery() {
        try {
            return query.with("cursor", new String(Base64.getUrlDecoder().decode(query.text("cursor")), UTF_8));
        } catch (IllegalArgumentException e) {
            throw Problem.invalid("cursor", "the next_cursor of an earlier answer");
        }
    }

    /**
     * A misspelt or mistyped field is refused, as leaving it out could drop a condition. Null counts as not given.
     *
     * @param fields all that it may have
     */
    JsonNode json(Map<String, JsonNodeType> fields) {
        JsonNode json = object();
        for (Map.Entry<String, JsonNode> field : json.properties()) {
            JsonNodeType type = fields.get(field.getKey());
            if (type == null) {
                throw Problem.invalid(
                        field.getKey(),
                        "left out: the fields are " + String.join(", ", new TreeSet<>(fields.keySet())));
            }
            if (field.getValue().getNodeType() != type && !field.getValue().isNull()) {
                throw Problem.invalid(
                        field.getKey(),
                        type == JsonNodeType.ARRAY
                                ? "a list"
                                : "a " + type.name().toLowerCase(Locale.ROOT));
            }
        }
        return json;
    }

    private JsonNode object() {
        try {
            JsonNode json = Json.STRICT.readTree(body.isBlank() ? "{}" : body.replaceFirst("^\uFEFF", ""));
            if (json.isObject() && body.length() <= BODY_LIMIT) {
                return json;
            }
        } catch (JsonProcessingException e) {
            throw Problem.invalid(
                    "body",
                    "JSON: "
                            + e.getOriginalMessage()
                                    .replaceFirst("(?s)[:(].*", "")
                                    .strip());
        }
        throw Problem.invalid("body", "a JSON object of at most 1 MiB");
    }
}
