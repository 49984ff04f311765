package io.jenkins.plugins.stackorder.cli;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.jenkins.plugins.stackorder.config.Offer;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.engine.Sharing;
import io.jenkins.plugins.stackorder.outputs.AwsAccount;
import io.jenkins.plugins.stackorder.outputs.Buckets;
import io.jenkins.plugins.stackorder.outputs.Denial;
import io.jenkins.plugins.stackorder.outputs.Exchange;
import io.jenkins.plugins.stackorder.outputs.Grant;
import io.jenkins.plugins.stackorder.outputs.Operator;
import io.jenkins.plugins.stackorder.outputs.Route;
import io.jenkins.plugins.stackorder.outputs.S3Buckets;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.scan.Mainline;
import io.jenkins.plugins.stackorder.store.Store;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** Serves the outputs route on loopback for the jobs of one command, from the embedded store. */
final class OutputsServer implements Operator, AutoCloseable {
    private static final String GRANTS = "STACKORDER_STATE_BUCKETS";
    private static final String SERVER = "STACKORDER_SERVER_URL";
    private static final String ROLE = "STACKORDER_STATE_ROLE_ARN";

    private final Session session;
    private final String repo;
    private final List<Grant> grants;
    private final Mainline branch;
    private final Exchange exchange;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;

    OutputsServer(Session session, Store store) throws IOException {
        this.session = session;
        repo = session.checkout().repo();
        try {
            grants = Grant.parseAll(variable(GRANTS));
        } catch (IllegalArgumentException e) {
            throw new DiagnosticException(GRANTS + ": " + e.getMessage());
        }
        if (grants.isEmpty() && !variable(ROLE).isEmpty()) {
            throw new DiagnosticException(ROLE + " is set, and " + GRANTS + " is not. Set both, or neither.");
        }
        session.warn(Grant.overlaps(grants));
        branch = Mainline.of(session.checkout());
        exchange = new Exchange(store, this);
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0), 0);
        server.createContext("/", this::answer);
        server.setExecutor(threads);
        server.start();
    }

    private void answer(HttpExchange http) throws IOException {
        try (http) {
            Route.Reply reply = new Route(exchange)
                    .answer(
                            http.getRequestMethod(),
                            http.getRequestURI().toString(),
                            http.getRequestHeaders().getFirst("Authorization"),
                            () -> {
                                throw new Denial(Denial.Code.UNAUTHORIZED, "Only this command's jobs may read.");
                            });
            Route.HEADERS.forEach(http.getResponseHeaders()::set);
            http.sendResponseHeaders(reply.status(), reply.body().length);
            http.getResponseBody().write(reply.body());
        }
    }

    /** With a controller's URL, an API key and no grant, jobs read from there, and so get no token. */
    private boolean remote() {
        return grants.isEmpty()
                && !variable(SERVER).isEmpty()
                && !variable("STACKORDER_API_KEY").isEmpty();
    }

    String url() {
        return remote()
                ? variable(SERVER)
                : "http://127.0.0.1:" + server.getAddress().getPort();
    }

    Sharing sharing() {
        return remote() ? Sharing.NONE : exchange;
    }

    /** The first of them that is set, or empty. */
    private String variable(String... names) {
        return Stream.of(names)
                .flatMap(name -> session.terminal().variable(name).stream())
                .findFirst()
                .orElse("");
    }

    @Override
    public List<Grant> grants() {
        return grants;
    }

    @Override
    public Buckets buckets() {
        List<String> key = Stream.of("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN")
                .map(this::variable)
                .takeWhile(value -> !value.isBlank())
                .toList();
        return new S3Buckets(new AwsAccount(
                key.size() < 2 ? List.of() : key,
                variable(ROLE),
                variable("AWS_REGION", "AWS_DEFAULT_REGION"),
                variable("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL")));
    }

    @Override
    public Map<String, Offer> offers(String producerRepo, Set<String> keys) throws IOException {
        return producerRepo.equalsIgnoreCase(repo) ? branch.offers(keys) : Map.of();
    }

    @Override
    public boolean vouchesFor(RunRecord run) {
        return run.terms().source().repo().equalsIgnoreCase(repo);
    }

    @Override
    public boolean believes(RunRecord run) {
        return vouchesFor(run);
    }

    /** A clone knows the default branch of no other repository. */
    @Override
    public boolean related(String one, String other) {
        return false;
    }

    @Override
    public void warn(String message) {
        session.warn(List.of(message));
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
