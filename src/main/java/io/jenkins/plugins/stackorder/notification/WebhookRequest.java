package io.jenkins.plugins.stackorder.notification;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLConnection;
import java.util.Optional;
import java.util.regex.Pattern;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** One POST to a webhook. Its URL is a secret, so no failure quotes it, or anything that could hold it. */
@Restricted(NoExternalUse.class)
public final class WebhookRequest {
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int REPLY_BYTES = 1000;
    private static final Pattern ADDRESS =
            Pattern.compile("https://\\S+|http://(localhost|127\\.0\\.0\\.1)(:\\d+)?/\\S*");

    /** Opens a connection, through a proxy if there is one. */
    public interface Connector {
        URLConnection open(URL url) throws IOException;
    }

    private WebhookRequest() {}

    /** @return why the message was not accepted, if it was not */
    public static Optional<String> post(Connector connector, String url, byte[] json) {
        if (!ADDRESS.matcher(url).matches()) {
            return Optional.of("its credential holds no https URL");
        }
        try {
            HttpURLConnection request = (HttpURLConnection) connector.open(new URI(url).toURL());
            try {
                return send(request, json);
            } finally {
                request.disconnect();
            }
        } catch (IOException | URISyntaxException | RuntimeException e) {
            return Optional.of("it cannot be reached (" + e.getClass().getSimpleName() + ")");
        }
    }

    private static Optional<String> send(HttpURLConnection request, byte[] json) throws IOException {
        request.setInstanceFollowRedirects(false);
        request.setConnectTimeout(TIMEOUT_MILLIS);
        request.setReadTimeout(TIMEOUT_MILLIS);
        request.setRequestMethod("POST");
        request.setRequestProperty("Content-Type", "application/json; charset=utf-8");
        request.setFixedLengthStreamingMode(json.length);
        request.setDoOutput(true);
        try (OutputStream body = request.getOutputStream()) {
            body.write(json);
        }
        int status = request.getResponseCode();
        if (status < HttpURLConnection.HTTP_OK || status >= HttpURLConnection.HTTP_MULT_CHOICE) {
            return Optional.of("it answered with the status " + status);
        }
        try (InputStream reply = request.getInputStream()) {
            // An incoming webhook of Teams reports its rate limit in the text of a successful answer.
            return new String(reply.readNBytes(REPLY_BYTES), UTF_8).contains("HTTP error 429")
                    ? Optional.of("it takes no more messages for now")
                    : Optional.empty();
        }
    }
}
