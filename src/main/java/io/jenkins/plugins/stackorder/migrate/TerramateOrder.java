package io.jenkins.plugins.stackorder.migrate;

import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.Dialect;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.RepoPath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Carries over the order and the watched files of Terramate's {@code stack} blocks. */
final class TerramateOrder {
    private final RepositoryContents contents;
    private final InitNotes notes;
    private final Map<String, List<ProposedStack>> projects;
    private final SortedMap<String, Block> stacks = new TreeMap<>();
    private final Map<String, List<String>> tags = new HashMap<>();

    TerramateOrder(RepositoryContents contents, ProposedConfig proposed, InitNotes notes) {
        this.contents = contents;
        this.notes = notes;
        projects = proposed.projects().stream().collect(Collectors.groupingBy(project -> project.directory));
    }

    void addToProjects() {
        for (String file : contents.filesMatching(".*\\.tm(\\.hcl)?")) {
            contents.parse(file, notes)
                    .body()
                    .blocks("stack", 0)
                    .forEach(block -> stacks.put(TreePath.parent(file), block));
        }
        stacks.forEach((directory, block) -> tags.put(directory, texts(block, "tags")));
        stacks.forEach((directory, block) -> {
            texts(block, "after")
                    .forEach(entry -> select(directory, block, entry).forEach(other -> order(other, directory, block)));
            texts(block, "before")
                    .forEach(entry -> select(directory, block, entry).forEach(other -> order(directory, other, block)));
            // Terramate runs a stack before those inside it.
            TreePath.selfAndAncestors(directory).stream()
                    .skip(1)
                    .filter(above -> stacks.containsKey(above) && projects.containsKey(above))
                    .findFirst()
                    .ifPresent(above -> order(above, directory, block));
            texts(block, "watch").stream()
                    .map(path -> resolve(directory, path))
                    .filter(path -> !RepoPath.escapesRoot(path))
                    .forEach(path -> projects.getOrDefault(directory, List.of())
                            .forEach(project -> project.watch.add(Glob.escape(path))));
            Stream.of("wants", "wanted_by")
                    .flatMap(name -> block.body().attribute(name).stream())
                    .forEach(unused -> notes.add(
                            unused.location(),
                            "Terramate's " + unused.name()
                                    + " was not carried over. A stack is planned with those under its depends_on."));
        });
    }

    private List<String> texts(Block stack, String name) {
        return stack.body()
                .attribute(name)
                .map(attribute -> {
                    Optional<List<String>> texts = RepositoryContents.texts(attribute, Dialect.NONE);
                    if (texts.isEmpty()) {
                        notes.add(
                                attribute.location(),
                                "Terramate's " + name
                                        + " is no list of constants, and was not carried over. Set depends_on or watch before you apply.");
                    }
                    return texts.orElse(List.of());
                })
                .orElse(List.of());
    }

    private static String resolve(String directory, String path) {
        return TreePath.join(path.startsWith("/") ? TreePath.ROOT : directory, path);
    }

    /** A path names the stacks in and below it. In a query of tags, ":" is "and", and binds tighter than ",". */
    private List<String> select(String from, Block block, String entry) {
        String path = resolve(from, entry);
        List<String> selected = (entry.startsWith("tag:")
                        ? stacks.keySet().stream()
                                .filter(other -> Stream.of(entry.substring(4).split(","))
                                        .anyMatch(all -> Stream.of(all.split(":"))
                                                .allMatch(tag -> tag.startsWith("~")
                                                        != tags.get(other).contains(tag.replace("~", "")))))
                        : Stream.concat(
                                Stream.of(path).filter(stacks::containsKey),
                                TreePath.below(path, stacks).keySet().stream()))
                .filter(other -> !other.equals(from))
                .toList();
        if (selected.isEmpty()) {
            notes.add(block.location(), "Terramate's \"" + entry + "\" names no stack, so it sets no order.");
        }
        return selected;
    }

    private void order(String first, String then, Block block) {
        for (String directory : List.of(first, then)) {
            if (!projects.containsKey(directory)) {
                if (contents.directories().contains(directory)
                        || TreePath.below(directory, stacks).isEmpty()) {
                    notes.add(
                            stacks.get(directory).location(),
                            "This Terramate stack was not made a stack, so its order was not carried over. Commit its generated code, or list it in stacks.include and depends_on.");
                }
                return;
            }
        }
        for (ProposedStack project : projects.get(then)) {
            List<ProposedStack> alike = projects.get(first).stream()
                    .filter(other -> other.workspace.equals(project.workspace))
                    .toList();
            project.dependsOn.addAll(alike.isEmpty() ? projects.get(first) : alike);
        }
        notes.add(
                block.location(),
                "Terramate's order became depends_on. A change now also plans the stacks that come after it.");
    }
}
