package io.jenkins.plugins.stackorder.jenkins.pages;

import io.jenkins.plugins.stackorder.testing.Daemon;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.jar.JarFile;

/** A Jenkins that is started from its war, on loopback, with nothing configured. It calls nobody. */
final class EmptyJenkins implements AutoCloseable {
    private static final Path PLUGINS = Path.of("target/test-classes/test-dependencies");
    private static final Path OFFLINE = Path.of("config/offline").toAbsolutePath();

    private final Path directory;
    private final Map<String, String> variables;
    private final int port = Daemon.ports(1)[0];
    private final List<Daemon> processes = new ArrayList<>();

    /**
     * @param plugins those that the update centre would install, with what they and the upload require
     * @param variables for the controller and its agents
     */
    EmptyJenkins(Path war, Path directory, List<String> plugins, Path upload, Map<String, String> variables)
            throws IOException, InterruptedException {
        this.directory = directory;
        this.variables = variables;
        Files.createDirectories(directory.resolve("home/plugins"));
        for (String plugin : plugins) {
            install(plugin);
        }
        installDependenciesOf(upload);
        java(
                        "controller",
                        Map.of("JENKINS_HOME", directory.resolve("home").toString()),
                        "-Xmx1g",
                        "-Dhudson.model.UpdateCenter.updateCenterUrl=" + OFFLINE.toUri(),
                        "-Dhudson.model.UpdateCenter.never=true",
                        "-Dhudson.model.DownloadService.never=true",
                        "-Dhudson.model.UsageStatistics.disabled=true",
                        "-Djenkins.model.Jenkins.slaveAgentPort=-1",
                        "-jar",
                        war.toString(),
                        "--httpListenAddress=127.0.0.1",
                        "--httpPort=" + port)
                .awaitLog("Jenkins is fully up and running");
    }

    private void install(String name) throws IOException {
        Path copy = directory.resolve("home/plugins/" + name + ".jpi");
        if (!Files.exists(copy)) {
            installDependenciesOf(Files.copy(PLUGINS.resolve(name + ".hpi"), copy));
        }
    }

    private void installDependenciesOf(Path plugin) throws IOException {
        try (JarFile archive = new JarFile(plugin.toFile())) {
            String declared = archive.getManifest().getMainAttributes().getValue("Plugin-Dependencies");
            for (String dependency : Objects.toString(declared, "").split(",")) {
                if (!dependency.isEmpty() && !dependency.endsWith("optional")) {
                    install(dependency.split(":")[0]);
                }
            }
        }
    }

    private Daemon java(String name, Map<String, String> more, String... arguments) throws IOException {
        Map<String, String> environment = new HashMap<>(variables);
        environment.putAll(more);
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Duser.home=" + directory.resolve(name),
                "-Djdk.net.hosts.file=" + OFFLINE.resolve("hosts")));
        command.addAll(List.of(arguments));
        Daemon process = new Daemon(directory.resolve(name), environment, command.toArray(String[]::new));
        processes.add(0, process);
        return process;
    }

    String url() {
        return "http://localhost:" + port + "/";
    }

    String initialPassword() throws IOException {
        return Files.readString(directory.resolve("home/secrets/initialAdminPassword"))
                .strip();
    }

    /** Runs the command that the agent's page shows. */
    void connect(String agent, String secret) throws IOException, InterruptedException {
        Path jar = directory.resolve(agent + ".jar");
        try (InputStream in = URI.create(url() + "jnlpJars/agent.jar").toURL().openStream()) {
            Files.copy(in, jar);
        }
        java(agent, Map.of(), "-jar", jar.toString(), "-url", url(), "-secret", secret, "-name", agent, "-webSocket")
                .awaitLog("Connected");
    }

    @Override
    public void close() {
        processes.forEach(Daemon::close);
    }
}
