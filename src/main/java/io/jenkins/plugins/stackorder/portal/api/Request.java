package io.jenkins.plugins.stackorder.portal.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.portal.Problem;
import io.jenkins.plugins.stackorder.portal.Query;
import io.jenkins.plugins.stackorder.tool.Json;
import java.util.Base64;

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

    JsonNode json() {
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
