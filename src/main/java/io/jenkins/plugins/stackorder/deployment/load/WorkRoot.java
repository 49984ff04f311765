package io.jenkins.plugins.stackorder.deployment.load;

import io.jenkins.plugins.stackorder.config.Field;
import io.jenkins.plugins.stackorder.config.RepoPath;
import io.jenkins.plugins.stackorder.config.YamlNode;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The directory that a deployment's paths are written from. It follows from the files alone, wherever one runs. */
final class WorkRoot {
    private WorkRoot() {}

    /** The nearest one with {@code .strata}; else the outermost in which its first path leads to a file. */
    static String find(Library library, String file, YamlNode document) {
        List<String> above = new ArrayList<>(TreePath.lineage(TreePath.parent(file)));
        Tree tree = library.tree();
        for (String directory : above) {
            if (tree.resolve(TreePath.child(directory, ".strata")).status() == Tree.Status.DIRECTORY) {
                return directory;
            }
        }
        Collections.reverse(above);
        Optional<String> first = firstPath(Field.of(document, new ArrayList<>()).get("spec"));
        return first.flatMap(path -> above.stream()
                        .filter(directory -> !RepoPath.leaves(TreePath.join(directory, path)))
                        .filter(directory ->
                                library.use(TreePath.join(directory, path)).status() == Tree.Status.FILE)
                        .findFirst())
                .orElse(TreePath.ROOT);
    }

    private static Optional<String> firstPath(Field spec) {
        return Stream.of("extends", "workspace", "environments", "configurations")
                .flatMap(key -> Keys.oneOrMany(spec.get(key)).stream())
                .flatMap(entry -> Stream.of(entry, entry.get("file"), localPath(entry.get("source"))))
                .map(Keys::text)
                .filter(path -> !path.isBlank() && !path.startsWith("@"))
                .findFirst();
    }

    private static Field localPath(Field source) {
        return Set.of("local", "script").contains(Keys.text(source.get("type"))) ? source.get("source_path") : source;
    }
}
