package io.jenkins.plugins.stackorder.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.ownership.SampleIndex;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.view.Query;
import io.jenkins.plugins.stackorder.view.SampleRepositories;
import io.jenkins.plugins.stackorder.view.TestViewer;
import io.jenkins.plugins.stackorder.view.VisibleStore;
import io.jenkins.plugins.stackorder.view.api.Api;
import io.jenkins.plugins.stackorder.view.api.Reply;
import io.jenkins.plugins.stackorder.view.api.Request;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code --server}, against the real API behind a plain HTTP server. */
class ControllerClientTest extends CliTestBase {
    private final AtomicInteger outages = new AtomicInteger();
    private HttpServer server;
    private SampleRepositories sampleRepos;
    private Store store;
    private String url;

    @BeforeEach
    void serve() throws IOException {
        store = Store.withKeyFile(temp.resolve("controller"));
        sampleRepos = SampleRepositories.in(store);
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/ci/stackorder/v1", this::answer);
        server.start();
        url = "http://127.0.0.1:" + server.getAddress().getPort() + "/ci/";
        cli = new Cli(temp, temp)
                .with("STACKORDER_REPOSITORY", "acme/infra")
                .with("STACKORDER_SERVER_URL", url)
                .with("STACKORDER_API_KEY", "ann:token");
    }

    @AfterEach
    void stop() {
        server.stop(0);
    }

    private void answer(HttpExchange exchange) throws IOException {
        String basic = Objects.toString(exchange.getRequestHeaders().getFirst("Authorization"), "Basic ");
        String user = new String(Base64.getDecoder().decode(basic.substring(6)), UTF_8).replace(":token", "");
        Map<String, String> query = new TreeMap<>();
        Pattern.compile("(\\w+)=([^&]*)")
                .matcher(exchange.getRequestURI().toString())
                .results()
                .forEach(pair -> query.put(pair.group(1), pair.group(2)));
        Request request = new Request(
                exchange.getRequestMethod(),
                exchange.getRequestURI().getRawPath().substring("/ci/stackorder/v1".length()),
                new Query(query),
                new String(exchange.getRequestBody().readAllBytes(), UTF_8));
        Reply reply = outages.getAndDecrement() > 0 || user.isEmpty()
                ? new Reply(user.isEmpty() ? 401 : 502, "text/html", "<html>")
                : Api.handle(new VisibleStore(store, new TestViewer(user, "infra", user.equals("ann"))), request);
        exchange.sendResponseHeaders(reply.status(), 0);
        exchange.getResponseBody().write(reply.body().getBytes(UTF_8));
        exchange.close();
    }

    private String locally(String... arguments) {
        return cli.run(Stream.concat(Stream.of(arguments), Stream.of("--home", "controller"))
                        .toArray(String[]::new))
                .exits(ExitCode.OK)
                .out();
    }

    @Test
    void showsRunsAndLocksAsTheEmbeddedStoreDoesAndUnlocks() throws IOException {
        outages.set(1);
        assertThat(cli.run("locks").exits(ExitCode.OK).out())
                .contains("staging/cluster")
                .isEqualTo(locally("locks"));
        assertThat(cli.run("runs", "--limit", "3").exits(ExitCode.OK).out())
                .hasLineCount(4)
                .isEqualTo(locally("runs", "--limit", "3"));
        assertThat(cli.run("runs", sampleRepos.failed().id()).exits(ExitCode.OK).out())
                .contains(
                        "aws_eks_cluster.this will change",
                        "did not become ready",
                        RunText.summary(sampleRepos.failed()));

        SampleIndex.shareSubnet(sampleRepos.infra().repo(), sampleRepos.vault().repo(), temp);
        assertThat(cli.run("find", "subnet-07d2aa01").exits(ExitCode.OK).out())
                .containsPattern("prod/database +data.aws_subnet.shared +looks up aws_subnet.private")
                .doesNotContain("vault");

        assertThat(cli.run("unlock", "staging/cluster/", "prod/api", "--reason", "stuck")
                        .exits(ExitCode.OK)
                        .out())
                .isEqualTo("staging/cluster is unlocked.\nprod/api was not locked.\n"
                        + "Without the lock, an apply of staging/cluster from any other branch can undo what PR #126 applied:"
                        + " change back aws_eks_cluster.this.\n");
        assertThat(store.audit().newest(1).toString()).contains("actor=ann", "reason=stuck");
    }

    @Test
    void whatGoesWrongIsOneMessage() throws IOException {
        assertThat(cli.run("unlock", "prod/ap").onlyMessage(ExitCode.ERROR)).contains("Did you mean \"prod/api\"?");
        assertThat(cli.run("runs", sampleRepos.hidden().id()).onlyMessage(ExitCode.ERROR))
                .contains("There is no run");
        assertThat(cli.run("locks", "--server", url + "elsewhere").onlyMessage(ExitCode.ERROR))
                .contains("no answer of Stackorder's");
        assertThat(cli.run("locks", "--server", url.replace("//", "//ann:hunter2@"))
                        .onlyMessage(ExitCode.ERROR))
                .doesNotContain("hunter2");
        assertThat(cli.run("audit", "--server", url).onlyMessage(ExitCode.ERROR))
                .contains("--server is for find, runs, locks, unlock and provider install");
        outages.set(1);
        assertThat(cli.run("unlock", "staging/cluster").onlyMessage(ExitCode.ERROR))
                .contains("HTTP 502");
        assertThat(cli.with("STACKORDER_API_KEY", "eve:token")
                        .run("unlock", "staging/cluster")
                        .onlyMessage(ExitCode.REFUSED))
                .contains("Stackorder/Unlock");
        assertThat(cli.with("STACKORDER_API_KEY", "token").run("locks").onlyMessage(ExitCode.ERROR))
                .contains("user:token");
        assertThat(cli.with("STACKORDER_API_KEY", "").run("locks").onlyMessage(ExitCode.ERROR))
                .contains("Set STACKORDER_API_KEY");
        assertThat(sampleRepos.infra().repo().locks()).hasSize(1);
    }
}
