package io.jenkins.plugins.stackorder.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.http.HttpEndpoint;
import io.jenkins.plugins.stackorder.support.http.HttpReply;
import io.jenkins.plugins.stackorder.view.PathTemplate;
import io.jenkins.plugins.stackorder.view.Query;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A controller's read API, for the commands that take {@code --server}. */
final class ControllerClient {
    private static final String KEY = "STACKORDER_API_KEY";
    private static final HttpEndpoint.Limits LIMITS =
            new HttpEndpoint.Limits(Duration.ofMinutes(2), 128 << 20, List.of(200, 800, 2000));
    private static final int PAGE_SIZE = 500;

    private final String root;
    private final Optional<String> key;

    /** @param url the root of Jenkins */
    ControllerClient(String url, Terminal terminal) {
        this.root = url.strip().replaceFirst("/+$", "");
        this.key = terminal.variable(KEY).map(String::strip);
        if (!root.matches("https?://[\\w.:\\[\\]-]+(/[\\w.~%/-]*)?") || !isUri(root)) {
            throw new DiagnosticException(
                    "The server must be the URL of Jenkins with no password in it, such as https://jenkins.example.com.");
        }
        if (key.isPresent() && !key.get().contains(":")) {
            throw new DiagnosticException(KEY + " must be a Jenkins user and its API token, as user:token.");
        }
    }

    String url() {
        return root;
    }

    private static boolean isUri(String text) {
        try {
            return URI.create(text).getHost() != null;
        } catch (IllegalArgumentException e) {
            return false;
        }
    }

    static String path(String repo) {
        return Stream.of(repo.split("/"))
                .map(PathTemplate::encodeSegment)
                .collect(Collectors.joining("/", "/repos/", ""));
    }

    JsonNode get(String path) throws IOException {
        return json(api().get(path));
    }

    /** Empty if the server keeps no such text, or does not show it. */
    Optional<String> text(String path) throws IOException {
        HttpReply response = api().get(path);
        return response.status() == 404
                ? Optional.empty()
                : Optional.of(new String(requireSuccess(response).body(), UTF_8));
    }

    /** At most so many items, over as many pages as that takes. */
    <T> List<T> list(String path, int limit, Class<T> type) throws IOException {
        return list(path, Query.NONE, limit, type);
    }

    <T> List<T> list(String path, Query filter, int limit, Class<T> type) throws IOException {
        List<T> items = new ArrayList<>();
        String cursor = "";
        while (items.size() < limit) {
            JsonNode page = get(path
                    + filter.with("limit", Math.min(PAGE_SIZE, limit - items.size()))
                            .with("cursor", cursor));
            items.addAll(parseList(page.path("items"), type));
            cursor = page.path("next_cursor").asText("");
            if (cursor.isEmpty()) {
                break;
            }
        }
        return items;
    }

    /** A newer server may send fields that this program does not know. */
    static <T> List<T> parseList(JsonNode items, Class<T> type) throws IOException {
        return Json.MAPPER
                .readerForListOf(type)
                .without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
                .readValue(items);
    }

    /** Sent once: by a second try, another run could hold the lock. */
    JsonNode post(String path, Object body) throws IOException {
        return json(api().send("POST", path, body));
    }

    private HttpEndpoint api() throws IOException {
        return HttpEndpoint.at(root + "/stackorder/v1", Map.of(), Optional.empty())
                .withLimits(LIMITS)
                .with(
                        "Authorization",
                        key.map(pair -> "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8))));
    }

    private JsonNode json(HttpReply response) {
        return parse(requireSuccess(response))
                .orElseThrow(() -> new DiagnosticException(unexpectedResponseMessage(response)));
    }

    private static Optional<JsonNode> parse(HttpReply response) {
        try {
            return Optional.of(Json.MAPPER.readTree(new String(response.body(), UTF_8)))
                    .filter(JsonNode::isObject);
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    private HttpReply requireSuccess(HttpReply response) {
        int status = response.status();
        if (status / 100 == 2) {
            return response;
        }
        String message = parse(response)
                .filter(error -> error.has("code"))
                .map(error -> error.path("message").asText())
                .orElseGet(() -> status == 401 || status == 403
                        ? "Jenkins does not let you in."
                        : unexpectedResponseMessage(response));
        if (status == 401 || (status == 403 && key.isEmpty())) {
            throw new DiagnosticException(message + " Set " + KEY + " to user:token, with an API token of Jenkins.");
        }
        throw status == 403 || status == 409 || status == 423 ? new Refusal(message) : new DiagnosticException(message);
    }

    private String unexpectedResponseMessage(HttpReply response) {
        return root + " gave HTTP " + response.status()
                + " and no answer of Stackorder's. Give the URL that Jenkins itself goes by, and check that the plugin is installed.";
    }
}
