package io.jenkins.plugins.stackorder.deployment.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.tool.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.Serial;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** One HTTP service. It follows no redirect, so a token goes to this address alone. */
public final class Endpoint {
    private static final Duration LIMIT = Duration.ofSeconds(60);
    private static final int LARGEST_ANSWER = 16 << 20;
    private static final int TRIES = 3;
    private static final Map<List<String>, HttpClient> CLIENTS = new ConcurrentHashMap<>();

    private final URI base;
    private final HttpClient client;
    private final Signature signature;

    /** Adds to a request's headers whatever lets it in. */
    public interface Signature {
        Signature NONE = (method, uri, headers, body) -> {};

        void add(String method, URI uri, Map<String, String> headers, byte[] body) throws IOException;
    }

    private Endpoint(URI base, HttpClient client, Signature signature) {
        this.base = base;
        this.client = client;
        this.signature = signature;
    }

    public static Endpoint at(String address, Machine machine) throws IOException {
        return at(address, machine, Optional.empty());
    }

    /** @param authorities a PEM file with the certificates to trust, in place of Java's own */
    public static Endpoint at(String address, Machine machine, Optional<String> authorities) throws IOException {
        URI base = parse(address.replaceFirst("/+$", ""));
        String pem = authorities.isPresent() ? machine.read(authorities.get()) : "";
        Optional<String> proxy = proxy(base, machine);
        List<String> key = List.of(pem, proxy.orElse(""));
        HttpClient known = CLIENTS.get(key);
        if (known == null) {
            HttpClient.Builder builder =
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(LIMIT);
            if (!pem.isEmpty()) {
                builder.sslContext(trusting(pem, authorities.get()));
            }
            if (proxy.isPresent()) {
                URI via = parse(proxy.get().contains("://") ? proxy.get() : "http://" + proxy.get());
                builder.proxy(ProxySelector.of(
                        InetSocketAddress.createUnresolved(via.getHost(), via.getPort() < 0 ? 80 : via.getPort())));
            }
            known = CLIENTS.computeIfAbsent(key, absent -> builder.build());
        }
        return new Endpoint(base, known, Signature.NONE);
    }

    private static URI parse(String address) throws IOException {
        String problem = "\"" + address.replaceFirst("[^/]*@", "").replaceFirst("\\?.*", "")
                + "\" is no address. Write it like https://host:port.";
        try {
            URI uri = new URI(address);
            if (uri.getHost() == null || !List.of("http", "https").contains(String.valueOf(uri.getScheme()))) {
                throw new IOException(problem);
            }
            return uri;
        } catch (URISyntaxException e) {
            throw new IOException(problem);
        }
    }

    private static Optional<String> proxy(URI base, Machine machine) {
        String host = base.getHost();
        boolean direct = host.matches("localhost|127(\\.\\d+){3}|\\[::1]")
                || Stream.of(machine.variable("NO_PROXY", "no_proxy").orElse("").split("[, ]+"))
                        .map(entry -> entry.replaceFirst("^\\*?\\.", ""))
                        .anyMatch(entry -> entry.equals("*") || host.equals(entry) || host.endsWith("." + entry));
        String name = base.getScheme() + "_proxy";
        return direct ? Optional.empty() : machine.variable(name.toUpperCase(Locale.ROOT), name);
    }

    private static SSLContext trusting(String pem, String file) throws IOException {
        try {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate : CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))) {
                store.setCertificateEntry(String.valueOf(store.size()), certificate);
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IOException(file + " holds no certificate in PEM form.", e);
        }
    }

    public Endpoint signed(Signature next) {
        return new Endpoint(base, client, (method, uri, headers, body) -> {
            signature.add(method, uri, headers, body);
            next.add(method, uri, headers, body);
        });
    }

    public Endpoint with(String header, String value) {
        return signed((method, uri, headers, body) -> headers.putIfAbsent(header, value));
    }

    public Endpoint with(String header, Optional<String> value) {
        return value.map(text -> with(header, text)).orElse(this);
    }

    /** One segment of a path, or a value of a query. */
    public static String encode(String text) {
        return URLEncoder.encode(text, UTF_8)
                .replace("+", "%20")
                .replace("*", "%2A")
                .replace("%7E", "~");
    }

    /** A key with slashes in it, which cannot climb out of the path that it is added to. */
    public static String path(String key) throws IOException {
        List<String> segments =
                Stream.of(key.split("/")).filter(one -> !one.isEmpty()).toList();
        if (segments.isEmpty() || segments.contains("..") || segments.contains(".")) {
            throw new IOException("\"" + key + "\" is no key. Write it without . and .. between its slashes.");
        }
        return segments.stream().map(Endpoint::encode).collect(Collectors.joining("/"));
    }

    /** Reading changes nothing, so it is tried again after a failure. */
    public Reply get(String target) throws IOException {
        for (int attempt = 1; attempt < TRIES; attempt++) {
            try {
                Reply reply = send("GET", target, Map.of(), new byte[0]);
                if (!reply.is(429, 500, 502, 503, 504)) {
                    return reply;
                }
                Machine.pause(100L * attempt * attempt);
            } catch (Unreachable e) {
                Machine.pause(100L * attempt);
            }
        }
        return send("GET", target, Map.of(), new byte[0]);
    }

    /** Sends a value as JSON. */
    public Reply send(String method, String target, Object json) throws IOException {
        return with("Content-Type", "application/json")
                .send(method, target, Map.of(), Json.MAPPER.writeValueAsBytes(json));
    }

    public Reply form(String target, Map<String, String> fields) throws IOException {
        String body = fields.entrySet().stream()
                .map(field -> field.getKey() + "=" + encode(field.getValue()))
                .collect(Collectors.joining("&"));
        return send("POST", target, Map.of("Content-Type", "application/x-www-form-urlencoded"), body.getBytes(UTF_8));
    }

    /** @param target the encoded path below the address, with its query */
    public Reply send(String method, String target, Map<String, String> headers, byte[] body) throws IOException {
        URI uri = parse(base + target);
        String name = method + " " + this + target.replaceFirst("\\?.*", "");
        Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        all.putAll(headers);
        signature.add(method, uri, all, body);
        HttpRequest.Builder request =
                HttpRequest.newBuilder(uri).method(method, HttpRequest.BodyPublishers.ofByteArray(body));
        for (Map.Entry<String, String> header : all.entrySet()) {
            if (!header.getValue().matches("[ -~]*")) {
                throw new IOException("The value for " + header.getKey() + " holds a line break or an odd character.");
            }
            request.header(header.getKey(), header.getValue());
        }
        try {
            HttpResponse<byte[]> response = LimitedAnswer.to(client, request.build(), name, LIMIT, LARGEST_ANSWER);
            return new Reply(name, response.statusCode(), response.headers(), response.body());
        } catch (LimitedAnswer.PastLimit e) {
            throw e;
        } catch (IOException e) {
            throw new Unreachable(this + " cannot be reached (" + e.getMessage() + ").", e);
        } catch (InterruptedException e) {
            throw Machine.interrupted();
        }
    }

    private static final class Unreachable extends IOException {
        @Serial
        private static final long serialVersionUID = 1L;

        Unreachable(String message, Throwable cause) {
            super(message, cause);
        }
    }

    @Override
    public String toString() {
        return base.toString().replaceFirst("(?<=://)[^/]*@", "");
    }
}
