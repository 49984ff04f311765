package io.jenkins.plugins.stackorder.outputs.provider;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Reads shared outputs from the server, and retries after a transient failure. */
final class OutputsClient {
    /** The key of the stack in the root, spelled so that no server takes it for a step of the path. */
    private static final String ROOT_KEY = ".:default";

    private static final List<Duration> RETRY_DELAYS = List.of(Duration.ofMillis(500), Duration.ofSeconds(2));
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final Duration MAX_RETRY_DELAY = Duration.ofSeconds(60);
    private static final int MAX_RESPONSE_BYTES = 32 * 1024 * 1024;

    private final ProviderSettings settings;
    private final String token;
    private final CountDownLatch stop;

    /** @param status 0 if there was no answer; the body then says why */
    private record Reply(int status, String body, String retryAfter) {
        boolean isRetryable() {
            return status == 0 || status == 429 || status >= 500;
        }
    }

    /** @param token the job's, or empty */
    OutputsClient(ProviderSettings settings, String token, CountDownLatch stop) {
        this.settings = settings;
        this.token = token;
        this.stop = stop;
    }

    /** The body of the response. */
    String outputs(Producer producer) throws ProviderError {
        String url = settings.serverUrl() + "/stackorder/v1/repos/" + encode(producer.repo()) + "/stacks/"
                + encode(producer.key().equals(".") ? ROOT_KEY : producer.key()) + "/outputs";
        if (!token.isEmpty()) {
            url += "?run=" + encode(settings.variable("run_id")) + "&reader=" + encode(settings.variable("stack"));
        }
        String authorization = token.isEmpty() ? settings.basicAuthorization() : "Bearer " + token;
        Reply reply = get(url, authorization);
        for (int i = 0;
                i < RETRY_DELAYS.size() && reply.isRetryable() && pause(delay(reply.retryAfter(), RETRY_DELAYS.get(i)));
                i++) {
            reply = get(url, authorization);
        }
        if (reply.status() != 200) {
            throw new ProviderError("Cannot read the outputs of " + producer, errorDetail(reply));
        }
        return reply.body();
    }

    /** Slashes stay, as some proxies refuse encoded ones. */
    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20").replace("%2F", "/");
    }

    private Reply get(String url, String authorization) throws ProviderError {
        Instant deadline = Instant.now().plus(TIMEOUT);
        try {
            HttpURLConnection connection =
                    (HttpURLConnection) URI.create(url).toURL().openConnection();
            connection.setInstanceFollowRedirects(false);
            connection.setConnectTimeout((int) TIMEOUT.toMillis());
            connection.setReadTimeout((int) TIMEOUT.toMillis());
            connection.setRequestProperty("Authorization", authorization);
            connection.setRequestProperty("Accept", "application/json");
            try {
                int status = connection.getResponseCode();
                InputStream in = status < 400 ? connection.getInputStream() : connection.getErrorStream();
                return new Reply(
                        status,
                        in == null ? "" : body(in, deadline),
                        Objects.toString(connection.getHeaderField("Retry-After"), ""));
            } finally {
                connection.disconnect();
            }
        } catch (IOException | IllegalArgumentException e) {
            return new Reply(0, e.toString(), "");
        }
    }

    private static String body(InputStream in, Instant deadline) throws IOException, ProviderError {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        byte[] buffer = new byte[16 * 1024];
        for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
            body.write(buffer, 0, read);
            if (body.size() > MAX_RESPONSE_BYTES) {
                throw new ProviderError("The server's answer is too large", "The limit is 32 MiB. Check server_url.");
            }
            if (Instant.now().isAfter(deadline)) {
                throw new IOException("The answer took more than 30 seconds");
            }
        }
        return body.toString(UTF_8);
    }

    /** @param retryAfter the header: seconds, a date, or empty */
    static Duration delay(String retryAfter, Duration usual) {
        Duration asked;
        try {
            asked = retryAfter.matches("\\d{1,18}")
                    ? Duration.ofSeconds(Long.parseLong(retryAfter))
                    : Duration.between(
                            Instant.now(), ZonedDateTime.parse(retryAfter, DateTimeFormatter.RFC_1123_DATE_TIME));
        } catch (DateTimeParseException e) {
            return usual;
        }
        return asked.compareTo(MAX_RETRY_DELAY) > 0 ? MAX_RETRY_DELAY : asked;
    }

    /** False if Terraform asks the provider to stop meanwhile. */
    private boolean pause(Duration duration) {
        try {
            return !stop.await(duration.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    /** Never quotes a body that is not the route's own error. */
    private String errorDetail(Reply reply) throws ProviderError {
        if (reply.status() == 0) {
            return settings.serverUrl() + " cannot be reached from where the tool runs: " + reply.body();
        }
        try {
            Map<String, RawJson> error = new RawJson(reply.body()).members();
            return RawJson.member(error, "code").string() + ": "
                    + RawJson.member(error, "message").string();
        } catch (IllegalArgumentException e) {
            return settings.serverUrl() + " answered with the status " + reply.status()
                    + ". Check the URL and the credentials. Redirects are not followed.";
        }
    }
}
