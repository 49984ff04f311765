package io.jenkins.plugins.stackorder.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** The tool's {@code http} backend on loopback: one state, its lock, and a switch that refuses writes. */
public final class HttpBackend implements AutoCloseable {
    private final HttpServer server;
    private volatile String state = "";
    private volatile String lock = "";
    private volatile boolean refusing;

    public HttpBackend() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            try (exchange) {
                int status = answer(
                        exchange.getRequestMethod(),
                        new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                byte[] body =
                        (status == 423 ? lock : exchange.getRequestMethod().equals("GET") ? state : "").getBytes(UTF_8);
                exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
                exchange.getResponseBody().write(body);
            }
        });
        server.start();
    }

    private int answer(String method, String body) {
        if (method.equals("GET")) {
            return state.isEmpty() ? 404 : 200;
        }
        if (method.equals("POST")) {
            state = refusing ? state : body;
            return refusing ? 403 : 200;
        }
        if (method.equals("LOCK") && !lock.isEmpty()) {
            return 423;
        }
        lock = method.equals("LOCK") ? body : "";
        return 200;
    }

    /** The code of a backend block. */
    public String block() {
        return "terraform {\n  backend \"http\" {\n    address = \"%1$s\"\n    lock_address = \"%1$s\"\n    unlock_address = \"%1$s\"\n  }\n}\n"
                .formatted(address());
    }

    public String address() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/state";
    }

    /** As somebody does who runs the tool by hand. */
    public void write(String json) {
        state = json;
    }

    public void refuseWrites(boolean refuse) {
        refusing = refuse;
    }

    /** As a tool does that is killed. */
    public void leaveLock(String id) {
        lock = "{\"ID\": \"" + id + "\", \"Operation\": \"OperationTypeApply\"}";
    }

    public boolean isLocked() {
        return !lock.isEmpty();
    }

    public String state() {
        return state;
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
