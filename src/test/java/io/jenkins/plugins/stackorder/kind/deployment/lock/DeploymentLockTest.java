package io.jenkins.plugins.stackorder.kind.deployment.lock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.kind.deployment.Deployment;
import io.jenkins.plugins.stackorder.kind.deployment.Locking;
import io.jenkins.plugins.stackorder.kind.deployment.client.BackendOptions;
import io.jenkins.plugins.stackorder.kind.deployment.client.ConsulAgent;
import io.jenkins.plugins.stackorder.kind.deployment.client.FakeService;
import io.jenkins.plugins.stackorder.kind.deployment.load.InMemoryRepository;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.client.ClientEnvironment;
import io.jenkins.plugins.stackorder.support.http.HttpEndpoint;
import io.jenkins.plugins.stackorder.testing.Daemon;
import io.jenkins.plugins.stackorder.testing.Minio;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every backend: a file, real Consul, Azurite and MinIO, and stand-ins for GCS and Terraform Cloud. */
class DeploymentLockTest {
    private static final String ACCOUNT_KEY =
            Base64.getEncoder().encodeToString("key of the test's account".getBytes(UTF_8));
    private static final int ROUNDS = 12;
    private static final HostedBackends HOSTED = new HostedBackends();
    private static final Map<String, String> ENVIRONMENT = new HashMap<>();
    private static final Map<String, String> BACKENDS = new LinkedHashMap<>();
    private static final List<AutoCloseable> SERVERS = new ArrayList<>();

    private static Path home;

    @BeforeAll
    static void start(@TempDir Path temp) throws Exception {
        home = temp;
        ConsulAgent consul = started(new ConsulAgent(temp.resolve("consul")));
        int port = Daemon.ports(1)[0];
        Daemon azurite = started(new Daemon(
                temp.resolve("azurite"),
                Map.of("AZURITE_ACCOUNTS", "shop:" + ACCOUNT_KEY),
                "azurite-blob",
                "--blobHost",
                "127.0.0.1",
                "--blobPort",
                String.valueOf(port),
                "--inMemoryPersistence",
                "--disableTelemetry",
                "--silent"));
        ENVIRONMENT.putAll(started(new Minio(temp.resolve("minio"))).credentials());
        String hosted = started(new FakeService(HOSTED)).address();
        ENVIRONMENT.putAll(Map.of(
                "HOME",
                temp.toString(),
                "CONSUL_HTTP_TOKEN",
                ConsulAgent.TOKEN,
                "AZURE_STORAGE_SERVICE_ENDPOINT",
                "http://127.0.0.1:" + port + "/shop",
                "ARM_ACCESS_KEY",
                ACCOUNT_KEY,
                "GOOGLE_OAUTH_ACCESS_TOKEN",
                HostedBackends.TOKEN,
                "TFE_ADDRESS",
                hosted,
                "TF_TOKEN_tfe__1_test",
                HostedBackends.TOKEN));
        BACKENDS.put("local", "{}");
        BACKENDS.put("consul", "{address: '" + consul.address() + "'}");
        BACKENDS.put("azurerm", "{storage_account_name: shop, container_name: state}");
        BACKENDS.put("s3", "{bucket: state, region: us-east-1}");
        BACKENDS.put("gcs", "{bucket: state, storage_custom_endpoint: '" + hosted + "/storage/v1/'}");
        BACKENDS.put("terraform_cloud", "{hostname: tfe-1.test, organization: acme}");
        consul.await();
        azurite.awaitLog("successfully listens");
        azure().send("PUT", "/state?restype=container&" + signature(), Map.of(), new byte[0])
                .requireSuccess();
    }

    private static <T extends AutoCloseable> T started(T server) {
        SERVERS.add(server);
        return server;
    }

    @AfterAll
    static void stop() throws Exception {
        for (AutoCloseable server : SERVERS) {
            server.close();
        }
    }

    private static HttpEndpoint azure() throws IOException {
        return new ClientEnvironment(Map.of(), home).endpoint(ENVIRONMENT.get("AZURE_STORAGE_SERVICE_ENDPOINT"));
    }

    /** A shared access signature for the account. */
    private static String signature() throws GeneralSecurityException {
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(Base64.getDecoder().decode(ACCOUNT_KEY), "HmacSHA256"));
        byte[] signed = mac.doFinal("shop\nrwc\nb\nco\n\n2099-01-01T00:00:00Z\n\n\n2019-12-12\n".getBytes(UTF_8));
        return "sv=2019-12-12&ss=b&srt=co&sp=rwc&se=2099-01-01T00:00:00Z&sig="
                + HttpEndpoint.encode(Base64.getEncoder().encodeToString(signed));
    }

    static Set<String> types() {
        return BACKENDS.keySet();
    }

    private static Deployment deployment(String name, String type, String configuration, String... lines) {
        return new InMemoryRepository()
                .layer(
                        "ws.yaml",
                        "provisioners:",
                        "- " + InMemoryRepository.APP,
                        "- {name: net, provisioner: terraform, source: {source_path: tf}, backend: {type: %s, configuration: %s}}"
                                .formatted(type, configuration))
                .write(
                        "d.yaml",
                        "meta: {name: " + name + "}\nspec:\n"
                                + (InMemoryRepository.WORKSPACE + "\n" + String.join("\n", lines)).indent(2))
                .require();
    }

    /** Each call stands for another process: nothing is shared but the backend. */
    private static DeploymentLock open(String name, String type, String... lines) throws IOException {
        return DeploymentLock.open(
                deployment(name, type, BACKENDS.get(type), lines), ENVIRONMENT, Map.of(), home, home);
    }

    private static JsonNode configuration(String type) {
        return deployment("any", type, BACKENDS.get(type))
                .workspace()
                .lockBackend()
                .orElseThrow()
                .configuration();
    }

    private static LockBackend lockBackend(String name, String type, Map<String, String> changes) throws IOException {
        return DeploymentLock.createBackend(
                type,
                new BackendOptions(configuration(type), new ClientEnvironment(ENVIRONMENT, home).with(changes)),
                name,
                home);
    }

    private static DeploymentLock later(String name, String type, int hours) throws IOException {
        LockBackend lockBackend = lockBackend(name, type, Map.of("TF_TOKEN_tfe__1_test", HostedBackends.OTHER_USER));
        return new DeploymentLock(
                name, Locking.OFF, lockBackend, Clock.offset(Clock.systemUTC(), Duration.ofHours(hours)));
    }

    @ParameterizedTest
    @MethodSource("types")
    void aHoldStandsUntilItIsReleasedForcedOrStale(String type) throws IOException {
        DeploymentLock lock = open("life", type);
        assertThat(lock.holder()).isEmpty();
        assertThat(lock.history(9)).isEmpty();
        LockHolder first =
                lock.tryAcquire(LockHolder.of("1", "zoë", "deploy run")).hold();
        assertThat(open("life", type).tryAcquire(LockHolder.of("1", "zoë", "")))
                .isEqualTo(new DeploymentLock.Attempt(true, first, ""));
        assertThat(later("life", type, 7).tryAcquire(LockHolder.of("2", "bob", "")))
                .isEqualTo(new DeploymentLock.Attempt(false, first, "life is locked by " + first + "."));
        assertThat(open("other", type).tryAcquire(LockHolder.of("2", "bob", "")).taken())
                .isTrue();
        assertThat(lock.release("2")).isFalse();
        assertThat(open("life", type).release("1")).isTrue();
        assertThat(lock.release("1")).isFalse();

        LockHolder second = lock.tryAcquire(LockHolder.of("2", "bob", "")).hold();
        assertThat(lock.forceRelease(first, "eve")).as("a hold that has ended").isFalse();
        assertThat(lockBackend("life", type, Map.of()).tryAcquire(first)).isFalse();
        assertThat(lock.holder()).contains(second);
        assertThat(later("life", type, 0).forceRelease(second, "eve")).isTrue();

        LockHolder third = lock.tryAcquire(LockHolder.of("3", "cy", "")).hold();
        DeploymentLock.Attempt takeover = later("life", type, 8).tryAcquire(LockHolder.of("4", "di", ""));
        assertThat(takeover.note()).isEqualTo("Ended the stale lock of life, held by " + third + ".");
        assertThat(lock.release("3")).isFalse();
        assertThat(lock.holder()).contains(takeover.hold());
        assertThat(takeover.hold().since())
                .as("it ages from when it was taken")
                .isAfter(third.since().plus(Duration.ofHours(7)));
        assertThat(lock.history(9))
                .extracting(past -> past.hold().id() + " " + past.ending() + " by " + past.by())
                .containsExactly("3 expired by di", "2 forced by eve", "1 released by zoë");
        assertThat(lock.history(1)).extracting(LockHistoryEntry::hold).containsExactly(third);

        assertThat(later("life", type, 17)
                        .tryAcquire(LockHolder.of("4", "di", ""))
                        .taken())
                .isTrue();
        assertThat(later("life", type, 18)
                        .tryAcquire(LockHolder.of("5", "ed", ""))
                        .taken())
                .as("its holder has begun a stage an hour ago")
                .isFalse();
    }

    /** In every other round they race for a lock that has gone stale, which both try to end. */
    @Test
    void twoRacingProcessesNeverBothHoldIt() throws Exception {
        List<String> command = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                LockContender.class.getName());
        List<Process> racers = new ArrayList<>();
        try {
            for (int i = 0; i < 2; i++) {
                racers.add(Shell.builder(home, ENVIRONMENT, command)
                        .redirectError(home.resolve("racer" + i).toFile())
                        .start());
            }
            for (String type : types()) {
                int won = 0;
                for (int round = 0; round < ROUNDS; round++) {
                    List<String> winners = race(racers, type, round);
                    DeploymentLock lock = open("race", type);
                    assertThat(lock.holder().map(LockHolder::id).stream())
                            .as("%s, round %d", type, round)
                            .isEqualTo(winners);
                    won += winners.size();
                    if (round % 2 == 1 && !winners.isEmpty()) {
                        assertThat(lock.release(winners.get(0))).isTrue();
                    }
                }
                assertThat(won).as(type).isGreaterThan(ROUNDS / 2);
                assertThat(open("race", type).history(100)).as(type).hasSize(won);
            }
        } finally {
            racers.forEach(Process::destroyForcibly);
        }
    }

    private static List<String> race(List<Process> racers, String type, int round) throws IOException {
        JsonNode configuration = configuration(type);
        for (int i = 0; i < racers.size(); i++) {
            LockContender.LockRequest lockRequest =
                    new LockContender.LockRequest(type, configuration, "race", round + "-" + i, 9 * round);
            racers.get(i).outputWriter(UTF_8).write(Json.MAPPER.writeValueAsString(lockRequest) + "\n");
        }
        for (Process racer : racers) {
            racer.outputWriter(UTF_8).flush();
        }
        List<String> winners = new ArrayList<>();
        for (int i = 0; i < racers.size(); i++) {
            String answer = racers.get(i).inputReader(UTF_8).readLine();
            assertThat(answer).as(Files.readString(home.resolve("racer" + i))).isIn("true", "false");
            if (answer.equals("true")) {
                winners.add(round + "-" + i);
            }
        }
        return winners;
    }

    @ParameterizedTest
    @CsvSource({
        "consul, CONSUL_HTTP_TOKEN",
        "azurerm, ARM_ACCESS_KEY",
        "s3, AWS_SECRET_ACCESS_KEY",
        "gcs, GOOGLE_OAUTH_ACCESS_TOKEN",
        "terraform_cloud, TF_TOKEN_tfe__1_test"
    })
    void wrongCredentialsAreAnErrorAndNoFreeLock(String type, String variable) {
        assertThatThrownBy(() -> lockBackend("denied", type, Map.of(variable, "d3Jvbmc0"))
                        .holder())
                .hasMessageContaining("Check the credentials")
                .hasMessageNotContaining("d3Jvbmc0");
    }

    @Test
    void aBackendsSettingsMayReferToValuesAndMustBeWhole() throws IOException {
        Deployment deployment = deployment(
                "values",
                "s3",
                "{bucket: '${var:bucket}', region: us-east-1, access_key: " + Minio.USER
                        + ", secret_key: '${secret:key}'}",
                "variables: [{key: bucket, value: state}, {key: unused, store: environment, value: UNSET}]",
                "secrets: [{key: key, store: jenkins, value: s3}]");
        DeploymentLock lock = DeploymentLock.open(
                deployment,
                Map.of("AWS_ENDPOINT_URL", ENVIRONMENT.get("AWS_ENDPOINT_URL")),
                Map.of("s3", Minio.PASSWORD),
                home,
                home);
        assertThat(lock.tryAcquire(LockHolder.of("1", "ann", "")).taken()).isTrue();
        assertThat(lock.location()).isEqualTo("s3://state/stackorder/locks/values.json");

        assertThatThrownBy(
                        () -> DeploymentLock.open(deployment("values", "s3", "{}"), ENVIRONMENT, Map.of(), home, home))
                .hasMessageStartingWith("ws.yaml:5:")
                .hasMessageEndingWith("Set bucket in the backend's configuration.");
        for (String type : List.of("s3", "azurerm")) {
            Deployment missing = deployment("values", type, BACKENDS.get(type).replace("state", "absent"));
            assertThatThrownBy(() -> DeploymentLock.open(missing, ENVIRONMENT, Map.of(), home, home)
                            .holder())
                    .hasMessageContaining("404");
        }
    }

    @Test
    void s3TakesItsKeysFromAWebIdentityOrFromAwsItself() throws IOException {
        String keys = """
                <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
                <AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey><SessionToken>for-%s</SessionToken>
                </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>""";
        List<String> seen = new CopyOnWriteArrayList<>();
        try (FakeService aws = new FakeService(request -> {
            if (request.is("POST /")) {
                return FakeService.Answer.ok(
                        keys.formatted("WEB", "s", request.form().get("WebIdentityToken")));
            }
            seen.add(request.header("Authorization").replaceAll(".*Credential=(\\w+).*", "$1 ")
                    + request.header("X-Amz-Security-Token"));
            return FakeService.Answer.error(404, "NoSuchKey");
        })) {
            Files.writeString(home.resolve("jwt"), "jwt");
            Path program = Files.createDirectories(home.resolve("bin")).resolve("aws");
            Files.writeString(
                    program,
                    "#!/bin/sh\n[ $2 = export-credentials ] && echo '{\"AccessKeyId\": \"CLI\", \"SecretAccessKey\": \"s\"}'");
            assertThat(program.toFile().setExecutable(true)).isTrue();
            Map<String, String> changes =
                    new HashMap<>(Map.of("AWS_ENDPOINT_URL", aws.address(), "AWS_ACCESS_KEY_ID", "", "PATH", "bin"));
            lockBackend("keys", "s3", changes).holder();
            changes.putAll(Map.of("AWS_ROLE_ARN", "role", "AWS_WEB_IDENTITY_TOKEN_FILE", "jwt"));
            lockBackend("keys", "s3", changes).holder();
        }
        assertThat(seen).containsExactly("CLI ", "WEB for-jwt");
    }

    @Test
    void azureTakesASignatureAndBreaksALeaseThatWasTakenByHand() throws Exception {
        LockBackend lockBackend =
                lockBackend("sas", "azurerm", Map.of("ARM_ACCESS_KEY", "", "ARM_SAS_TOKEN", "?" + signature()));
        DeploymentLock lock = new DeploymentLock("sas", Locking.OFF, lockBackend, Clock.systemUTC());
        LockHolder lockHolder = lock.tryAcquire(LockHolder.of("1", "ann", "")).hold();
        assertThat(lock.release("1")).isTrue();
        azure().send(
                        "PUT",
                        "/state/stackorder/locks/sas.lock?comp=lease&" + signature(),
                        Map.of("x-ms-lease-action", "acquire", "x-ms-lease-duration", "-1"),
                        new byte[0])
                .requireSuccess();

        assertThat(lock.tryAcquire(LockHolder.of("2", "bob", "")).taken()).isFalse();
        assertThat(lock.forceRelease(lockHolder, "bob")).isTrue();
        assertThat(lock.tryAcquire(LockHolder.of("2", "bob", "")).taken()).isTrue();
        assertThat(lock.location()).doesNotContain("sig=");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            .terraformrc                       | credentials "other.test" { token = "no" } credentials "tfe-1.test" { token = "%s" }
            .terraform.d/credentials.tfrc.json | {"credentials": {"tfe-1.test": {"token": "%s"}}}
            """)
    void terraformCloudLocksAWorkspaceBesideTheOneWithTheState(String file, String text, @TempDir Path user)
            throws IOException {
        Files.createDirectories(user.resolve(".terraform.d"));
        Files.writeString(user.resolve(file), text.formatted(HostedBackends.TOKEN));
        Deployment deployment =
                deployment("cloud", "remote", "{hostname: tfe-1.test, organization: acme, workspaces: {name: net}}");
        DeploymentLock lock = DeploymentLock.open(
                deployment,
                Map.of("HOME", user.toString(), "TFE_ADDRESS", ENVIRONMENT.get("TFE_ADDRESS")),
                Map.of(),
                home,
                home);
        assertThat(lock.tryAcquire(LockHolder.of("1", "ann", "")).taken()).isTrue();
        assertThat(HOSTED.workspaces()).contains("stackorder-lock-net").doesNotContain("net");
    }

    @Test
    void aDamagedFileIsNeitherFreeNorReplacedAndHistoryIsBounded() throws IOException {
        DeploymentLock lock = open("file", "local");
        for (int i = 0; i <= LockBackend.MAX_HISTORY; i++) {
            lock.tryAcquire(LockHolder.of("" + i, "ann", ""));
            lock.release("" + i);
        }
        assertThat(lock.history(999))
                .hasSize(LockBackend.MAX_HISTORY)
                .last()
                .extracting(past -> past.hold().id())
                .isEqualTo("1");
        Path file = Files.writeString(Path.of(lock.location()), "{\"format\": 1, \"hold\":");
        assertThatThrownBy(() -> lock.tryAcquire(LockHolder.of("1", "ann", "")))
                .hasMessageContaining("This file is damaged");
        assertThat(file).content().endsWith(":");
    }
}
