package io.jenkins.plugins.stackorder.config;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.lang.gotemplate.GoTemplate;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.MemoryBudget;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The instances of one stack directory.
 *
 * @param all sorted by name, and never empty: a directory without instances is one instance with an empty name
 * @param warnings about var files that no instance uses
 */
@Restricted(NoExternalUse.class)
public record Instances(List<StackInstance> all, List<Diagnostic> warnings) {
    /**
     * Finds a directory's instances and their effective settings.
     *
     * @param directory clean, and relative to the repository root
     * @param config the directory's file, or null without one
     * @param files the files under the directory, at any depth and relative to it. Only those that
     *     {@link RootConfig.Discovery#fromVarFiles} matches are needed, so none when it is not set.
     * @throws DiagnosticException with every template that fails and every name that is not valid
     */
    public static Instances expand(
            RootConfig root, String directory, @CheckForNull StackConfig config, Collection<String> files) {
        return expand(root, directory, config, files, new MemoryBudget());
    }

    /** The same, as a part of a scan. */
    public static Instances expand(
            RootConfig root,
            String directory,
            @CheckForNull StackConfig config,
            Collection<String> files,
            MemoryBudget memory) {
        StackConfig stack = config == null ? StackConfig.EMPTY : config;
        Set<Diagnostic> errors = new LinkedHashSet<>();
        List<Diagnostic> warnings = new ArrayList<>();
        SortedMap<String, SettingsMerge.Origin> origins = new TreeMap<>();
        stack.instances()
                .forEach((name, it) ->
                        origins.put(name, new SettingsMerge.Origin(it.location(), it.level(), null, null)));
        boolean listed = !origins.isEmpty();
        varFilesByName(root, files).forEach((name, paths) -> {
            Location first = Location.of(RepoPath.resolveDots(directory + "/" + paths.get(0)));
            Optional<String> problem = StackKey.instanceProblem(name);
            if (listed && !origins.containsKey(name)) {
                paths.forEach(path -> warnings.add(unused(directory, path, name)));
            } else if (problem.isPresent()) {
                errors.add(Diagnostic.error(
                        first, "stacks.instances.from_var_files: " + problem.get() + " Rename or move this file."));
            } else if (paths.size() > 1) {
                errors.add(Diagnostic.error(
                        first,
                        "stacks.instances.from_var_files: " + String.join(" and ", paths)
                                + " give the same instance, \"" + name + "\". Keep one of them."));
            } else {
                SettingsMerge.Origin origin = origins.getOrDefault(name, SettingsMerge.Origin.at(first));
                RenderedValue varFile = new RenderedValue(paths.get(0), first);
                origins.put(name, new SettingsMerge.Origin(origin.location(), origin.override(), varFile, null));
            }
        });
        if (origins.isEmpty() && errors.isEmpty()) {
            SettingsMerge bare = new SettingsMerge(
                    root, stack, new GoTemplate.Data(directory, ""), SettingsMerge.Origin.at(null), errors, memory);
            Optional<RenderedValue> workspace = bare.workspace();
            workspace.ifPresent(it -> StackKey.instanceProblem(it.value())
                    .ifPresent(problem -> errors.add(Diagnostic.error(
                            it.location(), "workspace: It names the instance of " + directory + ", and " + problem))));
            origins.put(
                    workspace.map(RenderedValue::value).orElse(""),
                    workspace.map(SettingsMerge.Origin::of).orElse(SettingsMerge.Origin.at(null)));
        }
        List<StackInstance> all = new ArrayList<>();
        origins.forEach((name, origin) ->
                all.add(new SettingsMerge(root, stack, new GoTemplate.Data(directory, name), origin, errors, memory)
                        .instance()));
        throwAny(errors);
        return new Instances(List.copyOf(all), List.copyOf(warnings));
    }

    /**
     * The stack that {@code --stack directory:workspace} means when the directory has no instances: an instance of that
     * name, which selects the workspace of that name.
     *
     * @throws DiagnosticException when the name is not valid, or a template fails
     */
    public static StackInstance adHoc(
            RootConfig root, String directory, @CheckForNull StackConfig config, String workspace) {
        StackKey.instanceProblem(workspace).ifPresent(problem -> {
            throw new DiagnosticException(directory + ":" + workspace + ": " + problem);
        });
        Set<Diagnostic> errors = new LinkedHashSet<>();
        StackInstance instance = new SettingsMerge(
                        root,
                        config == null ? StackConfig.EMPTY : config,
                        new GoTemplate.Data(directory, workspace),
                        SettingsMerge.Origin.of(new RenderedValue(workspace, Location.of("--stack"))),
                        errors,
                        new MemoryBudget())
                .instance();
        throwAny(errors);
        return instance;
    }

    private static SortedMap<String, List<String>> varFilesByName(RootConfig root, Collection<String> files) {
        SortedMap<String, List<String>> byName = new TreeMap<>();
        root.discovery()
                .fromVarFiles()
                .ifPresent(glob -> files.stream().filter(glob::matches).sorted().forEach(path -> {
                    String name = RepoPath.name(path).split("\\.", -1)[0];
                    byName.computeIfAbsent(name, unused -> new ArrayList<>()).add(path);
                }));
        return byName;
    }

    private static Diagnostic unused(String directory, String path, String name) {
        return Diagnostic.warning(
                Location.of(directory + "/" + path),
                "This var file is not used, because " + directory + "/" + StackConfig.FILE_NAME + " does not list \""
                        + name + "\" under instances.");
    }

    private static void throwAny(Set<Diagnostic> errors) {
        if (!errors.isEmpty()) {
            throw new DiagnosticException(
                    errors.stream().sorted(Diagnostic.ORDER).toList());
        }
    }
}
