package io.jenkins.plugins.stackorder.graph;

import io.jenkins.plugins.stackorder.config.ProjectsFile;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.support.RepoPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Clean paths below the repository root as places in a tree. The root itself is {@code .}. */
@Restricted(NoExternalUse.class)
public final class TreePath {
    public static final String ROOT = ".";

    private static final Set<String> REPOSITORY_FILES =
            Set.of(RootConfig.FILE_NAME, ProjectsFile.FILE_NAME, "Jenkinsfile", "CODEOWNERS", ".gitignore");

    private TreePath() {}

    /** Joins and cleans without looking at any file. The result starts with {@code ..} if it leaves the root. */
    public static String join(String directory, String relative) {
        return RepoPath.clean("./" + directory + "/" + relative);
    }

    public static String child(String directory, String name) {
        return directory.equals(ROOT) ? name : directory + "/" + name;
    }

    public static String parent(String path) {
        int slash = path.lastIndexOf('/');
        return slash <= 0 ? ROOT : path.substring(0, slash);
    }

    /** The path itself, then each directory above it, ending with the root. */
    public static List<String> selfAndAncestors(String path) {
        List<String> lineage = new ArrayList<>();
        for (String at = path; !at.equals(ROOT); at = parent(at)) {
            lineage.add(at);
        }
        lineage.add(ROOT);
        return lineage;
    }

    /** The relative path from a directory to another place in the tree. */
    public static String relativize(String directory, String to) {
        List<String> above = selfAndAncestors(directory);
        String shared = enclosing(to, Set.copyOf(above)).orElse(ROOT);
        return join("../".repeat(above.indexOf(shared)), shared.equals(ROOT) ? to : to.substring(shared.length()));
    }

    /** The deepest of the directories that is the path or holds it. */
    public static Optional<String> enclosing(String path, Set<String> directories) {
        return selfAndAncestors(path).stream().filter(directories::contains).findFirst();
    }

    /**
     * The one of these stack directories that a path belongs to. The root has only the files that lie directly in it, less
     * those that concern the whole repository.
     */
    public static Optional<String> owner(String path, Set<String> stackDirectories) {
        return enclosing(path, stackDirectories)
                .filter(directory ->
                        !directory.equals(ROOT) || !(path.contains("/") || REPOSITORY_FILES.contains(path)));
    }

    /** The entries for the paths strictly below a directory. */
    public static <V> SortedMap<String, V> below(String directory, SortedMap<String, V> paths) {
        // '0' is the character after '/'.
        return directory.equals(ROOT) ? paths : paths.subMap(directory + "/", directory + "0");
    }
}
