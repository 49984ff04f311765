package io.jenkins.plugins.stackorder.notification;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** A webhook on loopback that keeps what it accepts. */
public final class ChatService implements AutoCloseable {
    public static final String TOKEN = "planted-token";

    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final List<String> accepted = new CopyOnWriteArrayList<>();
    private volatile int status = 202;

    public ChatService() throws IOException {
        server.createContext("/" + TOKEN, exchange -> {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            if (status == 202) {
                accepted.add(body);
            }
            exchange.sendResponseHeaders(status, -1);
            exchange.close();
        });
        server.start();
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + "/" + TOKEN;
    }

    public List<String> accepted() {
        return List.copyOf(accepted);
    }

    void answerWith(int next) {
        status = next;
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
