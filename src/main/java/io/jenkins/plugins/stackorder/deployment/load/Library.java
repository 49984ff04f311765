package io.jenkins.plugins.stackorder.deployment.load;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Field;
import io.jenkins.plugins.stackorder.config.RepoPath;
import io.jenkins.plugins.stackorder.config.YamlFile;
import io.jenkins.plugins.stackorder.config.YamlNode;
import io.jenkins.plugins.stackorder.deployment.Deployment;
import io.jenkins.plugins.stackorder.deployment.Place;
import io.jenkins.plugins.stackorder.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.diagnostic.Sha256;
import io.jenkins.plugins.stackorder.diagnostic.Suggestions;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/** Reads the documents of one deployment, and keeps what was used, what was wrong and what stayed unknown. */
final class Library {
    private static final int MAX_VALUES = 1_000_000;

    private final Tree tree;
    private final Sources sources;
    private final List<Diagnostic> found = new ArrayList<>();
    private final SortedSet<Diagnostic> unknown = new TreeSet<>(Diagnostic.ORDER);
    private final SortedSet<String> files = new TreeSet<>();
    private final SortedMap<String, String> digests = new TreeMap<>();
    private final Map<String, Optional<YamlNode>> documents = new HashMap<>();
    private int values;

    private interface Content {
        Optional<byte[]> get() throws IOException;
    }

    Library(Tree tree, Sources sources) {
        this.tree = tree;
        this.sources = sources;
    }

    Tree tree() {
        return tree;
    }

    Field field(YamlNode document) {
        return Field.of(document, found);
    }

    void report(Diagnostic diagnostic) {
        found.add(diagnostic);
    }

    boolean failed() {
        return found.stream().anyMatch(one -> one.severity() == Diagnostic.Severity.ERROR);
    }

    /** Counts a path of the repository among those that the deployment depends on. */
    Tree.Target use(String path) {
        Tree.Target target = tree.resolve(path);
        files.add(path);
        files.addAll(target.links());
        if (target.inside()) {
            files.add(target.path());
        }
        return target;
    }

    /** Whether it is a file, with an error if not. */
    boolean requireFile(String path, Consumer<String> failure) {
        Tree.Target target = use(path);
        if (target.status() != Tree.Status.FILE) {
            String directory = tree.resolve(TreePath.parent(path)).status() == Tree.Status.DIRECTORY
                    ? tree.resolve(TreePath.parent(path)).path()
                    : TreePath.ROOT;
            Set<String> others = new HashSet<>(tree.list(directory).keySet());
            others.remove(RepoPath.name(path));
            failure.accept(path + " " + target.problem() + "." + Suggestions.didYouMean(RepoPath.name(path), others));
        }
        return target.status() == Tree.Status.FILE;
    }

    Optional<YamlNode> local(String path, Consumer<String> failure) {
        return requireFile(path, failure)
                ? document(path, () -> Optional.of(tree.read(path, YamlFile.MAX_BYTES + 1)), failure)
                : Optional.empty();
    }

    Optional<YamlNode> read(Place place, Field from) {
        return place.inRepository()
                ? local(place.path(), from::fail)
                : elsewhere(place.toString(), () -> sources.read(place), from, "is not fetched");
    }

    Optional<YamlNode> generate(String workRoot, String script, String reference, Field from) {
        String name = script + (reference.isEmpty() ? " (output)" : " (output for " + reference + ")");
        return requireFile(script, from::fail)
                ? elsewhere(name, () -> sources.generate(workRoot, script, reference), from, "is not generated")
                : Optional.empty();
    }

    private Optional<YamlNode> elsewhere(String name, Content content, Field from, String why) {
        return document(
                name,
                () -> {
                    Optional<byte[]> bytes = content.get();
                    if (bytes.isEmpty()) {
                        unknown.add(Diagnostic.warning(
                                from.location(),
                                from.path() + ": " + name + " " + why + " here, so what it holds is not checked."));
                    }
                    return bytes;
                },
                from::fail);
    }

    private Optional<YamlNode> document(String name, Content content, Consumer<String> failure) {
        if (values > MAX_VALUES) {
            return Optional.empty();
        }
        Optional<YamlNode> document = documents.computeIfAbsent(name, unread -> {
            Optional<byte[]> bytes;
            try {
                bytes = content.get();
            } catch (DiagnosticException | IOException e) {
                failure.accept(String.valueOf(e.getMessage()));
                return Optional.empty();
            }
            return bytes.flatMap(text -> parse(name, text));
        });
        if (document.isPresent() && !count(document.get())) {
            failure.accept(
                    "With " + name + " and its aliases, the deployment has more than 1,000,000 values, the limit.");
            return Optional.empty();
        }
        return document;
    }

    /** Aliases, and a file that is listed again and again, would let a few lines fill the controller's memory. */
    private boolean count(YamlNode node) {
        if (++values > MAX_VALUES) {
            return false;
        }
        return node instanceof YamlNode.Mapping map
                ? map.pairs().values().stream().allMatch(pair -> count(pair.value()))
                : !(node instanceof YamlNode.Sequence list)
                        || list.items().stream().allMatch(this::count);
    }

    private Optional<YamlNode> parse(String name, byte[] bytes) {
        digests.put(name, Sha256.of(bytes));
        List<Diagnostic> problems = new ArrayList<>();
        Optional<YamlNode> document = Optional.empty();
        try {
            document = YamlFile.read(name, bytes, problems)
                    .filter(node -> field(node).isSet());
        } catch (DiagnosticException e) {
            problems.addAll(e.diagnostics());
        }
        if (document.isEmpty() && problems.isEmpty()) {
            problems.add(Diagnostic.error(Location.of(name), "This is empty. It needs at least the key spec."));
        }
        found.addAll(problems);
        return problems.isEmpty() ? document : Optional.empty();
    }

    Loaded result(String file, @CheckForNull Deployment deployment, boolean partial) {
        return new Loaded(
                file,
                failed() || partial ? null : deployment,
                partial,
                Collections.unmodifiableSortedSet(files),
                found.stream().distinct().sorted(Diagnostic.ORDER).toList(),
                List.copyOf(unknown),
                Sha256.of(digests));
    }
}
