package io.jenkins.plugins.stackorder.migrate;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.support.RepoPath;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The layout with a directory for each environment, such as {@code env/prod/}, that holds its backend and var files. */
final class EnvironmentDirectories {
    private static final Pattern VAR_FILE =
            Pattern.compile("([^/]+/){1,2}(?!.*(backend|secret|example|sample))[^/]+\\.tfvars(\\.json)?");

    private EnvironmentDirectories() {}

    /**
     * The var files of each such directory, by its path. None if the stack has another layout.
     *
     * @param files relative to the stack
     */
    static SortedMap<String, List<String>> find(List<String> files, List<String> backendFiles) {
        Map<String, List<String>> backends = backendFiles.stream().collect(Collectors.groupingBy(RepoPath::parent));
        SortedMap<String, List<String>> found = files.stream()
                .filter(VAR_FILE.asMatchPredicate())
                .filter(file -> !backendFiles.contains(file))
                .sorted(Comparator.comparing(file -> !RepoPath.name(file).startsWith("terraform.")))
                .collect(Collectors.groupingBy(RepoPath::parent, TreeMap::new, Collectors.toList()));
        found.entrySet()
                .removeIf(each -> !isEnvironment(
                        each.getKey(), each.getValue(), backends.getOrDefault(each.getKey(), List.of())));
        Set<String> parents = found.keySet().stream().map(RepoPath::parent).collect(Collectors.toSet());
        if (parents.size() != 1) {
            return Collections.emptySortedMap();
        }
        // An environment may need no variables.
        backends.forEach((directory, own) -> {
            if (!directory.isEmpty()
                    && own.size() == 1
                    && parents.contains(RepoPath.parent(directory))
                    && directory.contains("/")
                    && hasValidName(directory)) {
                found.putIfAbsent(directory, List.of());
            }
        });
        return found;
    }

    private static boolean isEnvironment(String directory, List<String> varFiles, List<String> backendFiles) {
        List<String> stems = varFiles.stream()
                .map(file -> RepoPath.name(file).split("\\.")[0])
                .toList();
        if (!hasValidName(directory)
                || backendFiles.size() > 1
                || RepoPath.name(directory).matches("common|shared|globals?|base")) {
            return false;
        }
        // With a backend file that is named after a var file, the files are the environments.
        return stems.contains("terraform")
                || stems.contains(RepoPath.name(directory))
                || (backendFiles.size() == 1
                        && !RepoPath.name(directory).matches("envs?|environments?|(tf)?vars|config")
                        && stems.stream().noneMatch(RepoPath.name(backendFiles.get(0))::contains));
    }

    private static boolean hasValidName(String directory) {
        return StackKey.instanceProblem(RepoPath.name(directory)).isEmpty();
    }
}
