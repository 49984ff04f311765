package io.jenkins.plugins.stackorder.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPairGenerator;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A real API server with its etcd, on loopback. No controller runs, so objects are stored and nothing acts on them. */
public final class Kubernetes implements AutoCloseable {
    public static final String TOKEN = "kubernetes-test-token";

    private final List<Process> processes = new ArrayList<>();
    private final Path data;
    private final int port = freePort();

    public Kubernetes(Path data) throws IOException, GeneralSecurityException {
        this.data = Files.createDirectories(data);
        String etcd = "http://127.0.0.1:" + freePort();
        String peer = "http://127.0.0.1:" + freePort();
        start(
                "etcd",
                "--data-dir=etcd-data",
                "--listen-client-urls=" + etcd,
                "--advertise-client-urls=" + etcd,
                "--listen-peer-urls=" + peer,
                "--initial-advertise-peer-urls=" + peer,
                "--initial-cluster=default=" + peer);
        KeyPairGenerator keys = KeyPairGenerator.getInstance("RSA");
        keys.initialize(2048);
        String key = Base64.getMimeEncoder()
                .encodeToString(keys.generateKeyPair().getPrivate().getEncoded());
        Files.writeString(
                data.resolve("accounts.key"), "-----BEGIN PRIVATE KEY-----\n" + key + "\n-----END PRIVATE KEY-----\n");
        Files.writeString(data.resolve("tokens.csv"), TOKEN + ",tester,1,system:masters\n");
        start(
                "kube-apiserver",
                "--etcd-servers=" + etcd,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--secure-port=" + port,
                "--endpoint-reconciler-type=none",
                "--cert-dir=certificates",
                "--token-auth-file=tokens.csv",
                "--service-account-key-file=accounts.key",
                "--service-account-signing-key-file=accounts.key",
                "--service-account-issuer=https://localhost",
                "--service-cluster-ip-range=10.0.0.0/24",
                "--enable-priority-and-fairness=false");
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }

    private void start(String... command) throws IOException {
        processes.add(Shell.builder(data, Shell.environment(data), List.of(command))
                .redirectErrorStream(true)
                .redirectOutput(data.resolve(command[0] + ".log").toFile())
                .start());
    }

    public void awaitReady() throws InterruptedException {
        Shell.await("the API server is ready", () -> {
            assertThat(processes).as("see the logs in " + data).allMatch(Process::isAlive);
            LockSupport.parkNanos(200_000_000);
            return get("/readyz").equals("ok");
        });
    }

    public String kubeconfig() {
        return """
                apiVersion: v1
                kind: Config
                current-context: test
                clusters: [{name: test, cluster: {server: "https://127.0.0.1:%d", insecure-skip-tls-verify: true}}]
                users: [{name: test, user: {token: %s}}]
                contexts: [{name: test, context: {cluster: test, user: test}}]
                """.formatted(port, TOKEN);
    }

    /** The body of the answer, whatever its status. */
    public String get(String path) {
        return request(path);
    }

    /** Creates an object, unless it has a field that the server does not know. Gives the body of the answer. */
    public String create(String path, String yaml) {
        return request(path + "?fieldValidation=Strict", "-H", "Content-Type: application/yaml", "--data-binary", yaml);
    }

    private String request(String path, String... options) {
        List<String> command = new ArrayList<>(List.of("sh", "-c", "curl -sk \"$@\" || true", "sh"));
        command.addAll(List.of(options));
        command.addAll(List.of("-H", "Authorization: Bearer " + TOKEN, "https://127.0.0.1:" + port + path));
        return Shell.run(data, Shell.environment(data), command);
    }

    @Override
    public void close() {
        processes.forEach(process -> process.destroyForcibly().onExit().join());
    }
}
