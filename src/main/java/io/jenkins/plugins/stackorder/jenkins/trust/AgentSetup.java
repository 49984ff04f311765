package io.jenkins.plugins.stackorder.jenkins.trust;

import hudson.EnvVars;
import hudson.FilePath;
import hudson.model.Computer;
import hudson.model.Label;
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
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jenkins.model.Jenkins;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Checks that there are agents on which plans and applies can run, for the setup page. */
@Restricted(NoExternalUse.class)
public final class AgentSetup {
    private static final String TITLE = "Agents";
    private static final String JENKINSFILE = "Jenkinsfile";
    private static final String IN_A_CLOUD =
            "A cloud starts the agents, and none is online now. Run \"stackorder doctor\" in their image.";
    private static final Pattern STEP = Pattern.compile("\\bstackorder\\s*\\(");
    private static final int MAX_AGENTS_ASKED = 10;
    private static final int ANSWER_SECONDS = 5;

    /** @param ready the names of the agents that have every program */
    private record Answers(List<String> ready, List<String> problems) {
        String advice() {
            return String.join(" ", problems)
                    + " Install what is missing, add a Stackorder tool under Tools, or have the Jenkinsfile run in a container that has it.";
        }
    }

    private AgentSetup() {}

    /** One step for each of the repository's environments that has agents of its own. */
    public static List<SetupStep> forApplies(String repo, List<StackSettings> stacks) throws InterruptedException {
        List<SetupStep> steps = new ArrayList<>();
        for (EnvironmentEntry environment : withOwnAgents(repo)) {
            steps.add(forEnvironment(environment, stacks));
        }
        return steps;
    }

    /**
     * Empty if no environment has agents of its own, or if the call of the step is elsewhere, as in a library.
     *
     * @param text of the default branch's Jenkinsfile
     */
    public static Optional<SetupStep> checkJenkinsfile(String repo, String text, Remedy edit) {
        if (withOwnAgents(repo).isEmpty() || !STEP.matcher(text).find()) {
            return Optional.empty();
        }
        return Optional.of(
                text.contains("next_agent")
                        ? SetupStep.done(JENKINSFILE, "It follows an apply to the agents of its environment.")
                        : SetupStep.toDo(
                                JENKINSFILE,
                                withOwnAgents(repo).get(0).getName() + " has agents of its own. "
                                        + AgentChecks.CHANGE_THE_JENKINSFILE,
                                edit));
    }

    private static List<EnvironmentEntry> withOwnAgents(String repo) {
        return TrustConfiguration.get().entry(repo).stream()
                .flatMap(entry -> entry.getEnvironments().stream())
                .filter(environment -> !environment.getAgent().isEmpty())
                .toList();
    }

    public static SetupStep forPlans(List<StackSettings> stacks) throws InterruptedException {
        List<Computer> agents = online(node -> !TrustConfiguration.get().reserves(node));
        if (agents.isEmpty()) {
            return Jenkins.get().clouds.isEmpty()
                    ? SetupStep.toDo(
                            TITLE,
                            "No Linux or macOS agent is online for plans. Connect one that no environment reserves.",
                            Remedy.NODES)
                    : SetupStep.notChecked(TITLE, IN_A_CLOUD);
        }
        Answers answers = ask(agents, stacks);
        String ready = "Plans can run on " + String.join(", ", answers.ready());
        if (answers.problems().isEmpty()) {
            return SetupStep.done(TITLE, ready + ".");
        }
        return answers.ready().isEmpty()
                ? SetupStep.toDo(TITLE, answers.advice(), Remedy.NODES)
                : SetupStep.optional(
                        TITLE, ready + ", so name their label in the Jenkinsfile. " + answers.advice(), Remedy.NODES);
    }

    /** An apply may get any agent with the label, so each has to be ready. */
    private static SetupStep forEnvironment(EnvironmentEntry environment, List<StackSettings> stacks)
            throws InterruptedException {
        String title = TITLE + " of " + environment.getName();
        List<Computer> agents = online(environment::reserves);
        if (agents.isEmpty()) {
            Label label = Jenkins.get().getLabel(environment.getAgent());
            return label == null || label.getClouds().isEmpty()
                    ? SetupStep.toDo(
                            title,
                            "No Linux or macOS agent with the label " + environment.getAgent()
                                    + " is online, so an approved apply would wait for one. Connect it.",
                            Remedy.NODES)
                    : SetupStep.notChecked(title, IN_A_CLOUD);
        }
        Answers answers = ask(
                agents,
                stacks.stream()
                        .filter(stack -> stack.environment().equalsIgnoreCase(environment.getName()))
                        .toList());
        return answers.problems().isEmpty()
                ? SetupStep.done(title, "Its applies run on " + String.join(", ", answers.ready()) + ".")
                : SetupStep.toDo(title, answers.advice(), Remedy.NODES);
    }

    private static List<Computer> online(Predicate<Node> wanted) {
        return Jenkins.get().getNodes().stream()
                .filter(node -> node.getNumExecutors() > 0 && wanted.test(node))
                .flatMap(node -> Stream.ofNullable(node.toComputer()))
                .filter(computer -> computer.isOnline() && Boolean.TRUE.equals(computer.isUnix()))
                .limit(MAX_AGENTS_ASKED)
                .toList();
    }

    private static Answers ask(List<Computer> agents, List<StackSettings> stacks) throws InterruptedException {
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
        return new Answers(ready, problems);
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
