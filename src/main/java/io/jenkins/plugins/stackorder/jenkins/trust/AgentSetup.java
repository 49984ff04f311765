package io.jenkins.plugins.stackorder.jenkins.trust;

import hudson.EnvVars;
import hudson.FilePath;
import hudson.model.Computer;
import hudson.model.Node;
import hudson.model.TaskListener;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.jenkins.settings.Remedy;
import io.jenkins.plugins.stackorder.jenkins.settings.SetupStep;
import io.jenkins.plugins.stackorder.jenkins.tools.StackorderTool;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import jenkins.model.Jenkins;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Checks that there is an agent on which a plan can run, for the setup page. */
@Restricted(NoExternalUse.class)
public final class AgentSetup {
    private static final String TITLE = "Agents";
    private static final int MAX_AGENTS_ASKED = 10;
    private static final int ANSWER_SECONDS = 5;

    private AgentSetup() {}

    public static SetupStep check(List<StackSettings> stacks) throws InterruptedException {
        Jenkins jenkins = Jenkins.get();
        List<Computer> agents = jenkins.getNodes().stream()
                .filter(node ->
                        node.getNumExecutors() > 0 && !TrustConfiguration.get().reserves(node))
                .flatMap(node -> Stream.ofNullable(node.toComputer()))
                .filter(computer -> computer.isOnline() && Boolean.TRUE.equals(computer.isUnix()))
                .limit(MAX_AGENTS_ASKED)
                .toList();
        if (agents.isEmpty()) {
            return jenkins.clouds.isEmpty()
                    ? SetupStep.toDo(
                            TITLE,
                            "No Linux or macOS agent is online for plans. Connect one that no environment reserves.",
                            Remedy.NODES)
                    : SetupStep.notChecked(
                            TITLE,
                            "A cloud starts the agents, and none is online now. Run \"stackorder doctor\" in their image.");
        }
        return describe(agents, stacks);
    }

    private static SetupStep describe(List<Computer> agents, List<StackSettings> stacks) throws InterruptedException {
        List<Callable<List<String>>> questions = agents.stream()
                .<Callable<List<String>>>map(agent -> () -> missingOn(agent, stacks))
                .toList();
        List<Future<List<String>>> answers =
                Computer.threadPoolForRemoting.invokeAll(questions, ANSWER_SECONDS, TimeUnit.SECONDS);
        List<String> ready = new ArrayList<>();
        List<String> problems = new ArrayList<>();
        for (int i = 0; i < agents.size(); i++) {
            String name = agents.get(i).getName();
            try {
                List<String> missing = answers.get(i).get();
                if (missing.isEmpty()) {
                    ready.add(name);
                } else {
                    problems.add(name + " has no " + String.join(" and no ", missing) + " on its PATH.");
                }
            } catch (ExecutionException | CancellationException e) {
                problems.add(name + " does not answer.");
            }
        }
        if (problems.isEmpty()) {
            return SetupStep.done(TITLE, "Plans can run on " + String.join(", ", ready) + ".");
        }
        String text = String.join(" ", problems)
                + " Install what is missing, add a Stackorder tool under Tools, or have the Jenkinsfile run in a container that has it.";
        return ready.isEmpty()
                ? SetupStep.toDo(TITLE, text, Remedy.NODES)
                : SetupStep.optional(
                        TITLE,
                        "Plans can run on " + String.join(", ", ready) + ", so name their label in the Jenkinsfile. "
                                + text,
                        Remedy.NODES);
    }

    /** A stack that names its tool's version gets it from an installation, if there is one. */
    private static SortedSet<String> programs(Node node, List<StackSettings> stacks) {
        SortedSet<String> programs = new TreeSet<>(Set.of("git"));
        stacks.stream()
                .map(stack -> Map.entry(stack.tool().toString(), stack.toolVersion()))
                .distinct()
                .filter(tool -> !StackorderTool.isOffered(tool.getKey(), tool.getValue(), node))
                .forEach(tool -> programs.add(tool.getKey()));
        return programs;
    }

    private static List<String> missingOn(Computer agent, List<StackSettings> stacks)
            throws IOException, InterruptedException {
        Node node = agent.getNode();
        if (node == null) {
            throw new IOException(agent.getName() + " was removed");
        }
        EnvVars environment = agent.getEnvironment();
        environment.overrideAll(agent.buildEnvironment(TaskListener.NULL));
        List<String> missing = new ArrayList<>();
        for (String program : programs(node, stacks)) {
            String named = environment.get("STACKORDER_" + program.toUpperCase(Locale.ROOT) + "_BIN", program);
            boolean found = false;
            for (String directory : named.startsWith("/")
                    ? new String[] {"/"}
                    : environment.get("PATH", "").split(":")) {
                found = found
                        || new FilePath(agent.getChannel(), directory)
                                .child(named)
                                .exists();
            }
            if (!found) {
                missing.add(program);
            }
        }
        return missing;
    }
}
