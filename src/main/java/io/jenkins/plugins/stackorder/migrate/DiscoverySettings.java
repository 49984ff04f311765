package io.jenkins.plugins.stackorder.migrate;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The shortest root settings under which discovery finds the wanted directories and no others. */
final class DiscoverySettings {
    private static final Pattern MODULES = Pattern.compile("(?:^|/)_?modules(?=/|$)");
    private static final int MAX_MODULE_PATHS = 5;

    private final SortedSet<String> discover = new TreeSet<>();
    private final SortedSet<String> backends = new TreeSet<>();
    private final SortedSet<String> modulePaths = new TreeSet<>();
    private final List<String> include = new ArrayList<>();
    private final List<String> exclude = new ArrayList<>();

    DiscoverySettings(RepositoryContents contents, Set<String> wanted, InitNotes notes) {
        for (String directory : contents.directories()) {
            Matcher modules = MODULES.matcher(directory);
            if (modules.find()) {
                modulePaths.add(Glob.escape(directory.substring(0, modules.end())) + "/**");
            }
        }
        if (modulePaths.size() > MAX_MODULE_PATHS) {
            modulePaths.clear();
            modulePaths.add("**/{modules,_modules}/**");
        }
        for (String directory : wanted) {
            String backend = contents.backend(directory)
                    .map(RepositoryContents.Backend::type)
                    .orElse("");
            Optional.of(backend.isEmpty() ? "local" : backend)
                    .filter(RootConfig.BACKENDS::contains)
                    .ifPresent(backends::add);
            if (RootConfig.BACKENDS.contains(backend)
                    && !MODULES.matcher(directory).find()
                    && !directory.equals(TreePath.ROOT)) {
                discover.add(topGlob(directory));
            } else {
                include.add(directory);
            }
            if (backend.isEmpty() || backend.equals("local")) {
                notes.add(
                        Location.of(directory), "This stack has local state, which is lost with a Jenkins workspace.");
            }
        }
        Set<String> searched = discover.isEmpty() ? Set.of("stacks/**") : discover;
        for (String directory : contents.directories()) {
            if (!wanted.contains(directory)
                    && contents.backend(directory).isPresent()
                    && searched.contains(topGlob(directory))
                    && !MODULES.matcher(directory).find()) {
                exclude.add(Glob.escape(directory));
                notes.add(Location.of(directory), "This directory has a backend, but was put in stacks.exclude.");
            }
        }
    }

    private static String topGlob(String directory) {
        return Glob.escape(directory.split("/")[0]) + "/**";
    }

    Map<String, Object> stacks() {
        Map<String, Object> stacks = new LinkedHashMap<>();
        SettingsYaml.putUnlessEmpty(stacks, "discover", List.copyOf(discover));
        SettingsYaml.putUnlessEmpty(
                stacks, "backends", backends.equals(Set.of("s3")) ? List.of() : List.copyOf(backends));
        SettingsYaml.putUnlessEmpty(stacks, "include", include);
        SettingsYaml.putUnlessEmpty(stacks, "exclude", exclude);
        return stacks;
    }

    Map<String, Object> modules() {
        return Set.of("modules/**").containsAll(modulePaths) ? Map.of() : Map.of("paths", List.copyOf(modulePaths));
    }
}
