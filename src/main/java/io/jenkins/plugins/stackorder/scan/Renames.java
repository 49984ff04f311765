package io.jenkins.plugins.stackorder.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.graph.Recipe;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.scan.tree.FileTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the removed stack that a new one was renamed from: one that declares mostly the same resources and modules. */
final class Renames {
    private static final int LARGEST_FILE = 1024 * 1024;

    /** Past this many removed stacks, only the same declarations make a rename, so that the cost stays linear. */
    private static final int MOST_COMPARED = 200;

    private static final Pattern DECLARATION = Pattern.compile("(?m)^(?:resource|module)[ \\t]+[^{\\n]++");
    private static final Pattern UNIT_SOURCE =
            Pattern.compile("(?m)^[ \\t]*+(?:terraform[ \\t]*+\\{[ \\t]*+)?source[ \\t]*+=[ \\t]*+\"[./]*+([^?\\n]*+)");

    private record Removed(Stack stack, Set<String> declared) {}

    private final Tree head;
    private final List<Removed> removed;
    private final Map<List<Object>, Stack> exact = new HashMap<>();

    Renames(List<Stack> gone, Tree base, Tree head) {
        this.head = head;
        this.removed = gone.stream()
                .map(stack -> new Removed(stack, declared(base, stack)))
                .filter(old -> !old.declared().isEmpty())
                .toList();
        removed.forEach(
                old -> marks(old.stack(), old.declared()).forEach(mark -> exact.putIfAbsent(mark, old.stack())));
    }

    Optional<Stack> formerOf(Stack added) {
        if (removed.isEmpty()) {
            return Optional.empty();
        }
        Set<String> declared = declared(head, added);
        return marks(added, declared)
                .filter(exact::containsKey)
                .map(exact::get)
                .findFirst()
                .or(() -> removed.stream()
                        .limit(MOST_COMPARED)
                        .filter(old -> kept(old, declared) >= 0.5)
                        .max(Comparator.comparingDouble((Removed old) -> kept(old, declared))
                                .thenComparing(old -> old.stack()
                                        .settings()
                                        .instance()
                                        .equals(added.settings().instance())))
                        .map(Removed::stack));
    }

    /** What tells stacks with the same declarations apart, the most telling first. */
    private static Stream<List<Object>> marks(Stack stack, Set<String> declared) {
        String instance = stack.settings().instance();
        String name = stack.settings().path().replaceFirst(".*/", "");
        return Stream.of(List.of(declared, instance, name), List.of(declared, instance), List.of(declared));
    }

    private static double kept(Removed old, Set<String> declared) {
        return (double) declared.stream().filter(old.declared()::contains).count()
                / old.declared().size();
    }

    /** A stack that is not written as Terraform's blocks is known by its lines. */
    private static Set<String> declared(Tree tree, Stack stack) {
        String path = stack.settings().path();
        Stream<String> files = tree.resolve(path).status() == Tree.Status.FILE
                ? Stream.of(path)
                : tree.list(path).entrySet().stream()
                        .filter(entry -> entry.getValue() != FileTree.Kind.DIRECTORY)
                        .map(entry -> TreePath.child(path, entry.getKey()))
                        .filter(file -> StackSource.isInput(file) && !FileNames.isConfig(file));
        List<String> texts = files.map(tree::resolve)
                .filter(file -> file.status() == Tree.Status.FILE)
                .map(file -> new String(tree.read(file.path(), LARGEST_FILE), UTF_8))
                .toList();
        Set<String> blocks = texts.stream()
                .flatMap(text -> Stream.concat(
                        DECLARATION
                                .matcher(text)
                                .results()
                                .map(found -> found.group()
                                        .replaceAll("[\\s\"]+", " ")
                                        .strip()),
                        UNIT_SOURCE
                                .matcher(stack.recipe().kind() == Recipe.Kind.TERRAGRUNT ? text : "")
                                .results()
                                .map(found -> found.group(1))))
                .collect(Collectors.toSet());
        return !blocks.isEmpty()
                ? blocks
                : texts.stream()
                        .flatMap(String::lines)
                        .map(String::strip)
                        .filter(line -> line.length() > 1)
                        .collect(Collectors.toSet());
    }
}
