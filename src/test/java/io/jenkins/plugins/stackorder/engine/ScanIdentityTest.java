package io.jenkins.plugins.stackorder.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.environment.AwsSession;
import io.jenkins.plugins.stackorder.environment.BuildIdentity;
import io.jenkins.plugins.stackorder.environment.Identity;
import io.jenkins.plugins.stackorder.environment.NamePatterns;
import io.jenkins.plugins.stackorder.environment.RepositoryRules;
import io.jenkins.plugins.stackorder.environment.RuleBasedEnvironmentGuard;
import io.jenkins.plugins.stackorder.environment.freeze.FixedFreezes;
import io.jenkins.plugins.stackorder.environment.freeze.FreezeCheck;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.Folders;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A backend resolver asks a stand-in for STS who it is, with the keys that an SDK would find. */
class ScanIdentityTest extends WorkerTestBase {
    private static final String RESOLVER = """
            import configparser, http.client, json, os, subprocess

            def keys():
                if "AWS_ACCESS_KEY_ID" in os.environ:
                    return {"AccessKeyId": os.environ["AWS_ACCESS_KEY_ID"]}
                profiles = configparser.ConfigParser()
                profiles.read(os.environ["AWS_CONFIG_FILE"])
                return json.loads(subprocess.check_output(profiles["default"]["credential_process"], shell=True))

            def config(**context):
                if context["stack"]["name"] == "leaky":
                    raise ValueError(keys()["SecretAccessKey"])
                sts = http.client.HTTPConnection("127.0.0.1", int(os.environ["STS_PORT"]))
                sts.request("GET", "/", headers={"Authorization": keys()["AccessKeyId"]})
                return {"type": "local", "path": os.environ["TEST"] + "/" + sts.getresponse().read().decode()}
            """;

    private HttpServer sts;
    private String job = "infra";

    @BeforeEach
    void start() throws IOException {
        sts = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        sts.createContext("/", http -> {
            try (http) {
                http.sendResponseHeaders(200, 0);
                http.getResponseBody()
                        .write(http.getRequestHeaders()
                                .getFirst("Authorization")
                                .replace("key-", "account-")
                                .getBytes(UTF_8));
            }
        });
        sts.start();
        open().write("resolver.py", RESOLVER)
                .write("stacksmith-config.yaml", """
                        backend: {script: {source: local, data: {path: resolver.py}}}
                        default_module_mapping: {source: {source: local, data: {path: modules}}}
                        """)
                .write("app/stack.yaml", "name: app")
                .write("app/.stackorder.yaml", "instances: [dev, prod, other]");
        environment.put("STS_PORT", String.valueOf(sts.getAddress().getPort()));
        environment.put("AWS_ACCESS_KEY_ID", "key-build");
        BuildIdentity buildIdentity = (BuildIdentity) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {BuildIdentity.class},
                (proxy, method, arguments) -> switch (method.getName()) {
                    case "job" -> job;
                    case "build" -> "";
                    default -> method.getReturnType() == Optional.class ? Optional.empty() : false;
                });
        RepositoryRules rules = new RepositoryRules(
                new NamePatterns("infra"),
                new NamePatterns(""),
                List.of(),
                List.of(role(":dev", "dev"), role(":prod", "prod"), role("leaky", "leaky")),
                new NamePatterns(""));
        Store store = Store.withKeyFile(temp.resolve("store"));
        guard = new RuleBasedEnvironmentGuard(
                store,
                name -> Optional.of(rules),
                buildIdentity,
                new FreezeCheck(store, new FixedFreezes(List.of()), Clock.systemUTC()));
    }

    @AfterEach
    void stop() {
        sts.stop(0);
    }

    private static Identity role(String stacks, String name) {
        AwsSession.Sts issuer = (arn, session, duration) -> new AwsSession.Keys(
                "key-" + name,
                "planted-secret-" + name,
                "token-" + name,
                Instant.now().plus(duration));
        return new Identity(
                Mode.PLAN,
                "",
                stacks,
                List.of(new AwsSession(issuer, "arn:aws:iam::123456789012:role/" + name, "", "", Duration.ofHours(1))));
    }

    private List<String> accounts(RunRecord run) {
        return run.stacks().stream()
                .map(stack -> stack.spec().stateId().replaceFirst(".*/account-", ""))
                .toList();
    }

    @Test
    void eachInstanceResolvesItsBackendAsItsPlanIdentityForThePlanAndTheApply() throws Exception {
        RunRecord planned = complete(plan());

        assertThat(accounts(planned))
                .containsExactlyInAnyOrder(
                        "dev/app/dev/terraform.tfstate",
                        "prod/app/prod/terraform.tfstate",
                        "build/app/other/terraform.tfstate");
        assertThat(statuses(complete(apply()))).hasSize(3).allMatch(status -> status.endsWith(" applied"));
        assertThat(Folders.names(temp.resolve("scratch"))).isEmpty();
    }

    @Test
    void aJobThatIsNotTheRepositorysGetsNone() throws Exception {
        job = "stranger";

        assertThat(accounts(plan().run())).hasSize(3).allMatch(state -> state.startsWith("build/"));
    }

    @Test
    void theErrorOfAResolverShowsNoCredentialAndLeavesNone() throws IOException {
        repo.write("leaky/stack.yaml", "name: leaky");

        assertThatThrownBy(this::plan).hasMessageContaining("ValueError: ***").hasMessageNotContaining("planted");
        assertThat(Folders.names(temp.resolve("scratch"))).isEmpty();
    }
}
