package io.jenkins.plugins.stackorder.migrate;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.RepoPath;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Converts a {@code .terrateam/config.yml}. */
final class TerrateamConverter {
    private final RepositoryContents contents;
    private final ForeignConfigValue config;
    private final ProposedConfig proposed = new ProposedConfig();
    private final Map<ProposedStack, Set<String>> tags = new HashMap<>();
    private final Map<ProposedStack, ForeignConfigValue> dependencies = new LinkedHashMap<>();

    TerrateamConverter(RepositoryContents contents, ForeignConfigValue config) {
        this.contents = contents;
        this.config = config;
    }

    ProposedConfig convert() {
        config.get("version").ignore();
        config.get("definitions").ignore();
        config.get("hooks").reportDropped(WorkflowConverter.USE_A_HOOK);
        config.get("drift").reportDropped("Set drift.schedule.");
        config.get("default_branch_overrides").reportDropped("The apply policy always comes from the default branch.");
        entriesByDirectory().forEach(this::readDirectory);
        dependencies.forEach(this::addDependencies);
        forFirstMatch(config.get("workflows"), this::readWorkflow);
        new TerrateamPolicyConverter(config, proposed).read();
        ForeignConfigValue access = config.get("access_control");
        if (access.get("enabled").flag(true)) {
            ForeignConfigValue policies = access.get("policies");
            forFirstMatch(policies, TerrateamPolicyConverter::readTeams)
                    .forEach(project -> policies.addNote("has no entry for " + project.directory
                            + ", so everyone with write access may apply it. Set apply.allowed_teams."));
        } else {
            access.ignore();
        }
        return proposed;
    }

    /** A directory's own entry, else the longest glob that matches it or a file in it, else an entry that is not set. */
    private Map<String, ForeignConfigValue> entriesByDirectory() {
        Map<String, ForeignConfigValue> entries = new TreeMap<>();
        contents.rootModules().stream()
                .filter(directory -> contents.backend(directory).isPresent())
                .forEach(directory -> entries.put(directory, config.get("dirs").get("")));
        Set<String> eligible = new HashSet<>(contents.rootModules());
        List<ForeignConfigValue> written = new ArrayList<>(config.get("dirs").pairs());
        written.sort(
                Comparator.comparing((ForeignConfigValue entry) -> !entry.key().contains("*"))
                        .thenComparing(entry -> entry.key().length()));
        for (ForeignConfigValue entry : written) {
            String key = RepoPath.clean(entry.key());
            List<String> matches = contents.directoriesMatching(key);
            if (matches.isEmpty()) {
                entry.reportDropped("No directory with Terraform code matches it.");
            }
            matches.stream()
                    .filter(it -> it.equals(key) || eligible.contains(it))
                    .forEach(directory -> entries.put(directory, entry));
            if (isDisabled(entry.get("when_modified").get("file_patterns"))
                    && !entry.get("workspaces").isSet()) {
                entry.ignore();
            }
        }
        return entries;
    }

    private static boolean isDisabled(ForeignConfigValue patterns) {
        return patterns.isSet() && patterns.items().isEmpty();
    }

    private void readDirectory(String directory, ForeignConfigValue entry) {
        List<ForeignConfigValue> workspaces = entry.get("workspaces").pairs();
        for (ForeignConfigValue workspace :
                workspaces.isEmpty() ? List.of(entry.get("workspaces").get("default")) : workspaces) {
            Function<String, ForeignConfigValue> whenModified = key -> workspace
                    .get("when_modified")
                    .get(key)
                    .or(entry.get("when_modified").get(key))
                    .or(config.get("when_modified").get(key));
            ForeignConfigValue patterns = whenModified.apply("file_patterns");
            if (isDisabled(patterns)) {
                continue;
            }
            ProposedStack project = new ProposedStack(
                    directory, workspace.key(), workspace.location(), contents.toolVersion(directory));
            proposed.projects().add(project);
            tags.put(project, new HashSet<>(entry.get("tags").texts()));
            tags.get(project).addAll(workspace.get("tags").texts());
            project.selectsWorkspace = entry.get("create_and_select_workspace")
                    .or(config.get("create_and_select_workspace"))
                    .flag(true);
            readEngine(project, config.get("engine"), config.get("default_tf_version"));
            patterns.items().forEach(pattern -> watch(project, pattern));
            if (!whenModified.apply("autoplan").flag(true)) {
                whenModified
                        .apply("autoplan")
                        .reportDropped("Every affected stack is planned, unless stacks.exclude lists it.");
            }
            dependencies.put(project, whenModified.apply("depends_on"));
        }
    }

    private static void watch(ProposedStack project, ForeignConfigValue pattern) {
        String glob = pattern.text()
                .replace("${DIR}", Glob.escape(project.directory))
                .replace("${WORKSPACE}", project.workspace);
        // Such a pattern is how a directory says "my own files"; as a watch it would plan every stack on any change.
        if (glob.startsWith("**/*.")) {
            pattern.reportDropped("A stack is affected by its own files and by the modules that it calls.");
        } else {
            project.addWatch(glob.startsWith("!") || glob.contains("\\") ? glob : RepoPath.clean(glob), pattern);
        }
    }

    private void addDependencies(ProposedStack project, ForeignConfigValue dependency) {
        ForeignConfigValue query = dependency.isMap() ? dependency.get("tag_query") : dependency;
        if (!query.text().isBlank()) {
            List<ProposedStack> targets = proposed.projects().stream()
                    .filter(TagQuery.parse(query, tags::get, project.directory))
                    .toList();
            project.dependsOn.addAll(targets);
            if (targets.isEmpty()) {
                query.addNote("matches no converted directory.");
            }
        }
    }

    /** Applies to each project the first rule that matches it, and returns the projects that none matches. */
    private Set<ProposedStack> forFirstMatch(
            ForeignConfigValue rules, BiConsumer<ProposedStack, ForeignConfigValue> reader) {
        Set<ProposedStack> waiting = new LinkedHashSet<>(proposed.projects());
        for (ForeignConfigValue rule : rules.items()) {
            List<ProposedStack> matched = waiting.stream()
                    .filter(TagQuery.parse(rule.get("tag_query"), tags::get, "."))
                    .toList();
            if (matched.isEmpty()) {
                rule.reportDropped("This entry is the first match of no converted directory.");
            }
            for (ProposedStack project : matched) {
                waiting.remove(project);
                reader.accept(project, rule);
            }
        }
        return waiting;
    }

    private static void readEngine(ProposedStack project, ForeignConfigValue engine, ForeignConfigValue legacyVersion) {
        project.useVersion(legacyVersion);
        switch (engine.get("name").text()) {
            case "tofu" -> project.useTool(Tool.TOFU);
            case "terraform" -> project.useTool(Tool.TERRAFORM);
            case "" -> {}
            default -> {
                engine.reportDropped("The tool is terraform or tofu.");
                return;
            }
        }
        project.useVersion(engine.get("version"));
    }

    private void readWorkflow(ProposedStack project, ForeignConfigValue workflow) {
        readEngine(project, workflow.get("engine"), workflow.get("terraform_version"));
        project.environment = workflow.get("environment").text();
        Map<String, String> variables =
                Map.of("TERRATEAM_WORKSPACE", ProposedStack.WORKSPACE, "TERRATEAM_DIR", project.directory);
        String root = TreePath.relativize(project.directory, TreePath.ROOT);
        for (Mode mode : List.of(Mode.PLAN, Mode.APPLY)) {
            WorkflowConverter steps = new WorkflowConverter(project, mode, variables, Map.of("TERRATEAM_ROOT", root));
            workflow.get(mode.toString()).items().forEach(step -> readStep(steps, step));
        }
    }

    private static void readStep(WorkflowConverter steps, ForeignConfigValue step) {
        switch (step.get("type").text()) {
            case "init", "plan", "apply" -> {
                step.get("env").pairs().forEach(it -> steps.setVariable(it.key(), steps.expand(it.text()), it));
                steps.readExtraArguments(step.get("extra_args"));
            }
            case "env" -> readVariable(steps, step);
            case "oidc" -> step.reportDropped("Give the Jenkins job credentials for this role.");
            default -> step.reportDropped(WorkflowConverter.USE_A_HOOK);
        }
    }

    private static void readVariable(WorkflowConverter steps, ForeignConfigValue step) {
        String name = step.get("name").text();
        List<String> command = step.get("cmd").texts();
        if (name.isEmpty() || step.get("sensitive").flag(false)) {
            step.reportDropped("Set sourced and sensitive variables in the Jenkinsfile.");
        } else if (command.size() == 3
                && command.get(0).matches("(ba)?sh")
                && command.get(1).equals("-c")) {
            steps.setVariableFromShell(name, command.get(2), step);
        } else {
            boolean echo = command.size() == 2 && command.get(0).equals("echo");
            steps.setVariable(name, echo ? steps.expand(command.get(1)) : Optional.empty(), step);
        }
    }
}
