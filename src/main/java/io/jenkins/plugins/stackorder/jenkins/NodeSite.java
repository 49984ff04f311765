package io.jenkins.plugins.stackorder.jenkins;

import hudson.EnvVars;
import hudson.FilePath;
import hudson.Launcher;
import hudson.model.Computer;
import hudson.model.TaskListener;
import io.jenkins.plugins.stackorder.authoring.files.Address;
import io.jenkins.plugins.stackorder.authoring.files.Python;
import io.jenkins.plugins.stackorder.diagnostic.FileOutput;
import io.jenkins.plugins.stackorder.github.api.Connection;
import io.jenkins.plugins.stackorder.tool.Errand;
import io.jenkins.plugins.stackorder.tool.Patience;
import io.jenkins.plugins.stackorder.tool.Worksite;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Executor;

/**
 * A node as the place where jobs have run, reached without a build. Files are handled by its JVM; only processes go
 * through the launcher.
 */
class NodeSite implements Worksite {
    private final Place place;
    private final EnvVars environment;

    NodeSite(Place place, EnvVars environment) {
        this.place = place;
        this.environment = new EnvVars(environment);
        if (place.nodeName().isEmpty()) {
            this.environment.put(Python.CONTROLLER_VARIABLE, "true");
        }
    }

    final Place place() {
        return place;
    }

    @Override
    public final Address address() {
        return place.address();
    }

    @Override
    public final Connection connection() {
        if (place.reachable()) {
            return Connection.ONLINE;
        }
        return place.removed() ? Connection.REMOVED : Connection.OFFLINE;
    }

    @Override
    public final Patience patience() {
        return Patience.DEFAULT.withErrors(
                Duration.ofSeconds(StackorderConfiguration.get().getAgentTimeoutSeconds()));
    }

    @Override
    public final Executor executor() {
        return Computer.threadPoolForRemoting;
    }

    @Override
    public final String scratch() {
        return place.scratch();
    }

    @Override
    public final EnvVars environment() {
        return environment;
    }

    @Override
    public final <T> T run(Errand<T> errand) throws IOException, InterruptedException {
        return ErrandCall.send(place.directory(), errand);
    }

    @Override
    public final InputStream read(String file) throws IOException, InterruptedException {
        return place.directory().child(file).read();
    }

    @Override
    public final OutputStream write(String file) throws IOException, InterruptedException {
        return new FileOutput(file, place.directory().child(file).write());
    }

    @Override
    public final int execute(List<String> command) throws IOException, InterruptedException {
        return execute(launcher(), environment, place.directory(), command);
    }

    static int execute(Launcher launcher, EnvVars environment, FilePath directory, List<String> command)
            throws IOException, InterruptedException {
        Map<String, String> variables = new TreeMap<>();
        environment.forEach((name, value) -> variables.put(name, literal(value)));
        return launcher.launch()
                .cmds(command.stream().map(NodeSite::literal).toList())
                .envs(variables)
                .pwd(directory)
                .quiet(true)
                .join();
    }

    /** Launchers expand variables in what they are given. */
    private static String literal(String text) {
        return text.replace("$", "$$");
    }

    @Override
    public void launch(String jobDirectory) throws IOException, InterruptedException {
        throw new IOException("Only a build starts jobs.");
    }

    @Override
    public boolean ended(String jobDirectory) throws IOException, InterruptedException {
        return false;
    }

    Launcher launcher() throws IOException, InterruptedException {
        return place.node().createLauncher(TaskListener.NULL);
    }

    /** Removes the durable tasks' own files, which lie beside the directories of a run's jobs. */
    void tidy(String runId) throws IOException, InterruptedException {
        for (FilePath entry : place.directory().child(scratch()).list()) {
            if (entry.getName().startsWith(runId) && entry.getName().endsWith("@tmp")) {
                entry.deleteRecursive();
            }
        }
    }

    @Override
    public final String toString() {
        return place.toString();
    }
}
