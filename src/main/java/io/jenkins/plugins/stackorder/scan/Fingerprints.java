package io.jenkins.plugins.stackorder.scan;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.ModuleNode;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.graph.WatchPath;
import io.jenkins.plugins.stackorder.scan.git.FileIds;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.Sha256;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Takes the fingerprints of a scan's stacks. A file counts for a stack just when a change of it would affect the stack.
 * No file is read, and what many stacks share is digested once.
 */
@Restricted(NoExternalUse.class)
public final class Fingerprints {
    private final Scan scan;
    private final SortedMap<String, String> files;
    private final Set<String> stackDirectories = new HashSet<>();
    private final Set<String> moduleDirectories = new HashSet<>();
    private final Set<String> layers = new HashSet<>();
    /** The files of a stack directory that count through the watches of its instances. */
    private final Set<String> instanceFiles = new HashSet<>();

    private final Map<String, String> digests = new HashMap<>();

    /** @param files their ids by path; none if git does not know them */
    private Fingerprints(Scan scan, SortedMap<String, String> files) {
        this.scan = scan;
        this.files = files;
        scan.graph().modules().stream()
                .filter(module -> module.kind() == ModuleNode.Kind.LOCAL)
                .forEach(module -> moduleDirectories.add(module.path()));
        for (Stack stack : scan.graph().stacks()) {
            stackDirectories.add(stack.settings().path());
            StackSource.layersOf(stack).forEach(layers::add);
        }
        for (Stack stack : scan.graph().stacks()) {
            stack.watches().stream()
                    .map(WatchPath::path)
                    .filter(path -> isOwnedBy(stack.settings().path(), path))
                    .forEach(instanceFiles::add);
        }
    }

    /** Of the files at HEAD. */
    public static Fingerprints committed(Path root, Scan scan) throws IOException {
        return new Fingerprints(scan, new FileIds(root).at("HEAD"));
    }

    /** @param files as {@code git ls-tree} gives them: mode, type and object id, by path */
    public static Fingerprints listed(Scan scan, SortedMap<String, String> files) {
        return new Fingerprints(scan, files);
    }

    /** Of the files that a plan would use. */
    public Fingerprints withUncommitted(Path root) throws IOException {
        return files.isEmpty() ? this : new Fingerprints(scan, new FileIds(root).withUncommitted(files));
    }

    public Fingerprint of(Stack stack) {
        if (files.isEmpty()) {
            return Fingerprint.UNKNOWN;
        }
        SortedMap<String, String> own = new TreeMap<>();
        String directory = stack.settings().path();
        add(own, "stack " + directory, directory, path -> isOwnedBy(directory, path) && !instanceFiles.contains(path));
        for (String module : stack.moduleDirectories()) {
            add(own, "module " + module, module, path -> belongsTo(module, path, moduleDirectories));
        }
        for (WatchPath watch : stack.watches()) {
            Glob glob = watch.glob();
            own.put(
                    "watch " + watch.text(),
                    digests.computeIfAbsent(
                            "watch " + watch.cause() + " " + watch.text(),
                            absent -> digest(watch.path(), path -> glob == null || glob.matches(path), watch::reads)));
        }
        own.put("settings", settings(stack.settings()));
        StackKindData kindData = stack.kindData();
        SortedMap<String, String> inputs = new TreeMap<>();
        for (String input : kindData.inputs()) {
            add(
                    inputs,
                    kindData.kind() + " " + input,
                    input,
                    path -> !kindData.has(StackKindData.Trait.WATCHES_ITS_LAYERS) || !layers.contains(path));
        }
        return new Fingerprint(Sha256.of(own), inputs.isEmpty() ? "" : Sha256.of(inputs), kindData.inputsDigest());
    }

    private boolean isOwnedBy(String directory, String path) {
        return TreePath.owner(path, stackDirectories).equals(Optional.of(directory));
    }

    private static boolean belongsTo(String directory, String path, Set<String> directories) {
        return TreePath.enclosing(path, directories).equals(Optional.of(directory));
    }

    private void add(Map<String, String> parts, String name, String top, Predicate<String> counts) {
        parts.put(name, digests.computeIfAbsent(name, absent -> digest(top, counts, path -> false)));
    }

    private String digest(String top, Predicate<String> counts, Predicate<String> read) {
        SortedMap<String, String> found = new TreeMap<>();
        TreePath.below(top, files).forEach((path, id) -> {
            if (counts.test(path)) {
                found.put(path, id);
            }
        });
        // It may be a file itself, or lie in a submodule.
        TreePath.selfAndAncestors(top).stream()
                .filter(files::containsKey)
                .forEach(path -> found.put(path, files.get(path)));
        found.keySet()
                .removeIf(path -> ChangeSet.UNUSED_DATA.matcher(path).find()
                        || (Glob.anyMatches(scan.config().discovery().ignore(), path) && !read.test(path)));
        return Sha256.of(found);
    }

    /** Only those that can change what an apply does. */
    private static String settings(StackSettings settings) {
        Map<Mode, Map<String, String>> variables = new TreeMap<>();
        settings.env().forEach((mode, values) -> variables.put(mode, new TreeMap<>(values)));
        variables.remove(Mode.DRIFT);
        return Sha256.of(List.of(
                        settings.workspace(),
                        settings.tool(),
                        settings.toolVersion(),
                        settings.backendConfig(),
                        settings.varFiles(),
                        variables)
                .toString()
                .getBytes(UTF_8));
    }
}
