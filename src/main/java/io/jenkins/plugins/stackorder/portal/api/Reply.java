package io.jenkins.plugins.stackorder.portal.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.portal.Problem;
import io.jenkins.plugins.stackorder.store.Slice;
import io.jenkins.plugins.stackorder.tool.Json;
import java.util.Base64;

/** An answer of the API. */
public record Reply(int status, String contentType, String body) {
    public static Reply text(String text) {
        return new Reply(200, "text/plain;charset=UTF-8", text);
    }

    static Reply json(int status, Object value) {
        return new Reply(status, "application/json;charset=UTF-8", Json.MAPPER.valueToTree(value) + "\n");
    }

    static Reply json(Object value) {
        return json(200, value);
    }

    static Reply list(Slice<?> slice) {
        ObjectNode page = Json.MAPPER.createObjectNode();
        page.set("items", Json.MAPPER.valueToTree(slice.items()));
        // The cursor may hold a stack's key, and goes into a URL as it is.
        return json(page.put(
                "next_cursor",
                slice.next().isEmpty()
                        ? null
                        : Base64.getUrlEncoder()
                                .withoutPadding()
                                .encodeToString(slice.next().getBytes(UTF_8))));
    }

    public static Reply of(Problem problem) {
        ObjectNode error = Json.MAPPER
                .createObjectNode()
                .put("code", problem.code().toString())
                .put("message", problem.getMessage());
        ObjectNode details = error.putObject("details");
        if (!problem.parameter().isEmpty()) {
            details.put("parameter", problem.parameter());
        }
        return json(problem.code().status(), error);
    }
}
