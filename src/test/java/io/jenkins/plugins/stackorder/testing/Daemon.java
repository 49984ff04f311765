package io.jenkins.plugins.stackorder.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/** A real server on loopback, which runs until it is closed. */
public final class Daemon implements AutoCloseable {
    private final Process process;
    private final Path log;

    public Daemon(Path directory, Map<String, String> variables, String... command) throws IOException {
        Map<String, String> environment = Shell.environment(Files.createDirectories(directory));
        environment.putAll(variables);
        log = directory.resolve("log");
        process = Shell.builder(directory, environment, List.of(command))
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    /** Different ports that are free now. */
    public static int[] ports(int count) throws IOException {
        List<ServerSocket> sockets = new ArrayList<>();
        try {
            while (sockets.size() < count) {
                sockets.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
            }
            return sockets.stream().mapToInt(ServerSocket::getLocalPort).toArray();
        } finally {
            for (ServerSocket socket : sockets) {
                socket.close();
            }
        }
    }

    /** Waits until its log holds all of these. */
    public void awaitLog(String... texts) throws InterruptedException {
        BooleanSupplier logged = () -> Stream.of(texts).allMatch(log()::contains);
        Shell.await("the log says " + List.of(texts), () -> !process.isAlive() || logged.getAsBoolean());
        assertThat(process.isAlive()).as(log()).isTrue();
    }

    private String log() {
        try {
            return new String(Files.readAllBytes(log), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
