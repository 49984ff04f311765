package io.jenkins.plugins.stackorder.migrate;

import static io.jenkins.plugins.stackorder.migrate.SettingsYaml.putUnlessEmpty;
import static io.jenkins.plugins.stackorder.migrate.SettingsYaml.yaml;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Renders the proposed configuration as the root file and the stacks' files, each setting at the widest level that
 * fits.
 */
final class ConfigWriter {
    private final RepositoryContents contents;
    private final ProposedConfig proposed;
    private final InitNotes notes;
    private final Map<String, List<ProposedStack>> byDirectory = new TreeMap<>();
    private final Map<ProposedStack, String> instances = new HashMap<>();

    ConfigWriter(RepositoryContents contents, ProposedConfig proposed, InitNotes notes) {
        this.contents = contents;
        this.proposed = proposed;
        this.notes = notes;
        for (ProposedStack project : proposed.projects()) {
            if (project.selectedWorkspace().matches("(?s).*([/:\\s]|\\{\\{).*")) {
                notes.add(project.location, "This was not carried over, as its workspace's name is not valid here.");
            } else {
                byDirectory
                        .computeIfAbsent(project.directory, none -> new ArrayList<>())
                        .add(project);
            }
        }
        byDirectory.values().forEach(this::nameInstances);
        byDirectory.values().forEach(this::reportStateProblems);
        if (byDirectory.isEmpty()) {
            notes.add(null, "No stack was found. Put each in a directory under stacks/, with a backend block.");
        }
    }

    private void nameInstances(List<ProposedStack> projects) {
        if (projects.size() == 1 && projects.get(0).workspace.equals("default")) {
            instances.put(projects.get(0), "");
            return;
        }
        Map<String, Long> uses =
                projects.stream().collect(Collectors.groupingBy(it -> it.workspace, Collectors.counting()));
        Set<String> taken = new HashSet<>();
        for (ProposedStack project : projects) {
            String base = Stream.of(
                            uses.get(project.workspace) == 1 ? project.workspace : "",
                            project.name.replaceAll("[^\\w.-]+", "-"),
                            project.workspace)
                    .filter(name -> StackKey.instanceProblem(name).isEmpty())
                    .findFirst()
                    .orElse("main");
            String name = base;
            for (int n = 2; !taken.add(name); n++) {
                name = base.substring(0, Math.min(base.length(), 56)) + "-" + n;
            }
            instances.put(project, name);
        }
    }

    private void reportStateProblems(List<ProposedStack> projects) {
        Map<List<Object>, ProposedStack> byState = new HashMap<>();
        for (ProposedStack project : projects) {
            List<String> backend =
                    project.backendConfig.stream().map(project::literal).toList();
            ProposedStack first = byState.putIfAbsent(List.of(project.selectedWorkspace(), backend), project);
            if (first != null) {
                notes.add(
                        project.location,
                        key(project) + " and " + key(first) + " share one state. Give each its own key in"
                                + " backend_config, or its own workspace, before you apply.");
            }
            contents.backend(project.directory)
                    .filter(it ->
                            it.needsWorkspace() && project.selectedWorkspace().isEmpty())
                    .ifPresent(it -> notes.add(
                            it.location(),
                            "This block names no single workspace. Set workspace or instances in "
                                    + StackConfig.FILE_NAME + " before you plan."));
            contents.backend(project.directory)
                    .filter(it -> it.partial() && backend.isEmpty())
                    .ifPresent(it -> notes.add(
                            it.location(), "This backend is partial. Add what init needs to backend_config."));
        }
    }

    private String key(ProposedStack project) {
        return new StackKey("", project.directory, instances.get(project)).toString();
    }

    /** The root file comes last, so that a run that fails halfway can be repeated. */
    Map<String, String> render() {
        Optional<String> varFiles = fromVarFilesGlob();
        RepositoryContents.ToolVersion toolVersion = commonToolVersion();
        Map<String, String> texts = new LinkedHashMap<>();
        byDirectory.forEach((directory, projects) -> {
            Map<String, Object> stack = stack(projects, toolVersion, varFiles.isPresent());
            String file = TreePath.child(directory, StackConfig.FILE_NAME);
            if (!stack.isEmpty()) {
                texts.put(file, yaml(stack));
                if (contents.hasFile(file)) {
                    notes.add(
                            Location.of(file),
                            "This file was kept. See that it sets " + String.join(", ", stack.keySet()) + ".");
                }
            }
        });
        DiscoverySettings discoverySettings = new DiscoverySettings(contents, byDirectory.keySet(), notes);
        Map<String, Object> stacks = discoverySettings.stacks();
        varFiles.ifPresent(glob -> stacks.put("instances", Map.of("from_var_files", glob)));
        Map<String, Object> root = SettingsYaml.root(toolVersion);
        putUnlessEmpty(root, "stacks", stacks);
        putUnlessEmpty(root, "modules", discoverySettings.modules());
        putUnlessEmpty(root, "apply", proposed.apply());
        texts.put(RootConfig.FILE_NAME, yaml(root));
        return texts;
    }

    /** A stack cannot unset the root's version, so the root names one only when every stack has one. */
    private RepositoryContents.ToolVersion commonToolVersion() {
        Map<RepositoryContents.ToolVersion, Integer> counts = new LinkedHashMap<>();
        byDirectory.values().forEach(projects -> counts.merge(projects.get(0).toolVersion, 1, Integer::sum));
        RepositoryContents.ToolVersion common = counts.keySet().stream()
                .max(Comparator.comparing(counts::get))
                .orElseGet(() -> contents.toolVersion(""));
        return counts.keySet().stream().anyMatch(it -> it.version().isEmpty())
                ? new RepositoryContents.ToolVersion(common.tool(), "")
                : common;
    }

    /** A {@code from_var_files} that gives every directory just its instances, each with its last var file. */
    private Optional<String> fromVarFilesGlob() {
        Optional<String> glob = byDirectory.values().stream()
                .flatMap(List::stream)
                .filter(project -> !instances.get(project).isEmpty() && !project.varFiles.isEmpty())
                .findFirst()
                .map(project -> {
                    String file = lastVarFile(project);
                    String name = RepoPath.name(file);
                    return Glob.escape(file.substring(0, file.length() - name.length())) + "*"
                            + Glob.escape(name.substring(Math.max(0, name.indexOf('.'))));
                });
        return glob.filter(it -> byDirectory.keySet().stream().allMatch(directory -> yieldsInstancesOf(it, directory)));
    }

    private boolean yieldsInstancesOf(String glob, String directory) {
        Set<String> matched = contents.filesUnder(directory).stream()
                .filter(Glob.compile(glob)::matches)
                .collect(Collectors.toSet());
        for (ProposedStack project : byDirectory.get(directory)) {
            String name = instances.get(project);
            String file = lastVarFile(project);
            if (!name.isEmpty() && !(RepoPath.name(file).split("\\.", -1)[0].equals(name) && matched.remove(file))) {
                return false;
            }
        }
        return matched.isEmpty() && !contents.hasFile(directory + "/" + StackConfig.FILE_NAME);
    }

    private static String lastVarFile(ProposedStack project) {
        return project.varFiles.isEmpty()
                ? ""
                : RepoPath.clean(project.literal(project.varFiles.get(project.varFiles.size() - 1)));
    }

    private Map<String, Object> stack(
            List<ProposedStack> projects, RepositoryContents.ToolVersion common, boolean derived) {
        ProposedStack first = projects.get(0);
        Map<String, Object> stack = new LinkedHashMap<>();
        putUnlessEmpty(
                stack,
                "tool",
                first.toolVersion.tool() == common.tool()
                        ? ""
                        : first.toolVersion.tool().toString());
        putUnlessEmpty(
                stack,
                "tool_version",
                first.toolVersion.version().equals(common.version()) ? "" : first.toolVersion.version());
        Map<String, Map<String, Object>> overrides = new LinkedHashMap<>();
        Set<String> watch = new TreeSet<>();
        for (ProposedStack project : projects) {
            overrides.put(instances.get(project), settings(project, derived));
            project.watch.forEach(glob -> watch.add(project.literal(glob)));
            if (!project.toolVersion.equals(first.toolVersion)) {
                notes.add(
                        project.location,
                        "A directory has one tool and version, so this takes those of " + key(first) + ".");
            }
        }
        new LinkedHashMap<>(overrides.get(instances.get(first))).forEach((key, value) -> {
            if (overrides.values().stream().allMatch(settings -> value.equals(settings.get(key)))) {
                stack.put(key, value);
                overrides.values().forEach(settings -> settings.remove(key));
            }
        });
        putUnlessEmpty(stack, "watch", List.copyOf(watch));
        if (!overrides.values().stream().allMatch(Map::isEmpty)) {
            stack.put("instances", overrides);
        } else if (!derived && !overrides.containsKey("")) {
            stack.put("instances", List.copyOf(overrides.keySet()));
        }
        return stack;
    }

    private Map<String, Object> settings(ProposedStack project, boolean derived) {
        String instance = instances.get(project);
        UnaryOperator<String> template = value -> project.template(value, instance);
        Map<String, Object> settings = new LinkedHashMap<>();
        putUnlessEmpty(
                settings,
                "workspace",
                project.selectedWorkspace().isEmpty() ? "" : template.apply(ProposedStack.WORKSPACE));
        putUnlessEmpty(settings, "environment", template.apply(project.environment));
        putUnlessEmpty(
                settings,
                "backend_config",
                project.backendConfig.stream().map(template).toList());
        int varFiles = project.varFiles.size() - (derived && !instance.isEmpty() ? 1 : 0);
        putUnlessEmpty(
                settings,
                "var_files",
                project.varFiles.stream().limit(varFiles).map(template).toList());
        Map<String, Object> env = new TreeMap<>();
        project.env.forEach((name, byMode) -> {
            Map<String, String> values = new LinkedHashMap<>();
            byMode.forEach((mode, value) -> values.put(mode.toString(), template.apply(value)));
            boolean same = values.size() == 2 && Set.copyOf(values.values()).size() == 1;
            env.put(name, same ? values.get("plan") : values);
        });
        putUnlessEmpty(settings, "env", env);
        putUnlessEmpty(
                settings,
                "depends_on",
                project.dependsOn.stream()
                        .filter(other -> other != project && instances.containsKey(other))
                        .map(other ->
                                project.literal(instances.get(other).equals(instance) ? other.directory : key(other)))
                        .toList());
        putUnlessEmpty(settings, "apply", project.teams.isEmpty() ? Map.of() : Map.of("allowed_teams", project.teams));
        return settings;
    }
}
