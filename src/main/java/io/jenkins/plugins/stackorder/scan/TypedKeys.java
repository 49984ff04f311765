package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.config.StackPatterns;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.scan.tree.DirectoryTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Stack keys as a user typed them, told apart from the globs among them. */
record TypedKeys(List<String> exact, List<String> globs) {
    /** A directory whose name looks like a glob is meant as it is. */
    static TypedKeys of(List<String> typed, Path root) throws IOException {
        List<String> exact = new ArrayList<>();
        List<String> globs = new ArrayList<>();
        for (String text : typed) {
            String key = StackKey.normalize(text);
            String path = StackKey.withoutInstance(key);
            boolean glob = StackPatterns.isGlob(key.substring(path.length()))
                    || (StackPatterns.isGlob(path) && !Files.isDirectory(new DirectoryTree(root).locate(path)));
            (glob ? globs : exact).add(text);
        }
        return new TypedKeys(exact, globs);
    }

    /** @throws DiagnosticException if a glob matches no stack */
    Set<String> matchesIn(Graph graph) {
        Set<String> found = new HashSet<>();
        if (!globs.isEmpty()) {
            Set<String> keys = graph.stacks().stream().map(Stack::key).collect(Collectors.toSet());
            globs.forEach(glob -> found.addAll(StackPatterns.requireMatching(glob, keys, "stack")));
        }
        return found;
    }
}
