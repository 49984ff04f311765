package io.jenkins.plugins.stackorder.graph;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.support.Glob;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Finds the stacks that a path concerns, in time that does not grow with the number of other stacks. */
final class PathIndex {
    /** A path that a watch starts at, with the pattern that what lies below it must match. */
    private record Watched(String path, @CheckForNull Glob glob) {}

    private record Watcher(Stack stack, WatchPath watch) {}

    private final Graph graph;
    private final SortedMap<String, List<String>> owners = new TreeMap<>();
    private final SortedMap<String, List<String>> users = new TreeMap<>();
    private final SortedMap<String, Set<Watched>> watches = new TreeMap<>();
    private final Map<Watched, List<Watcher>> watchers = new HashMap<>();

    private final Set<String> changedStacks = new HashSet<>();
    private final Set<String> changedModules = new HashSet<>();
    private final Set<Watched> changedWatches = new HashSet<>();

    PathIndex(Graph graph) {
        this.graph = graph;
        graph.modules().stream()
                .filter(module -> module.kind() == ModuleNode.Kind.LOCAL)
                .forEach(module -> users.put(module.path(), new ArrayList<>()));
        for (Stack stack : graph.stacks()) {
            owners.computeIfAbsent(stack.settings().path(), path -> new ArrayList<>())
                    .add(stack.key());
            stack.moduleDirectories().forEach(directory -> users.get(directory).add(stack.key()));
            for (WatchPath watch : stack.watches()) {
                Watched watched = new Watched(watch.path(), watch.glob());
                watches.computeIfAbsent(watch.path(), path -> new HashSet<>()).add(watched);
                watchers.computeIfAbsent(watched, absent -> new ArrayList<>()).add(new Watcher(stack, watch));
            }
        }
    }

    /** Adds the stacks that these paths affect, and returns the paths that affect none. */
    List<String> match(Collection<String> paths, AffectedStacks affectedStacks) {
        List<String> unmatched = new ArrayList<>();
        Set<String> changed = new HashSet<>(paths);
        for (String path : paths) {
            List<String> readers = instancesThatName(path);
            readers.forEach(key -> affectedStacks.add(key, Reason.CHANGED));
            boolean owned =
                    !readers.isEmpty() || mark(path, TreePath.owner(path, owners.keySet()), owners, changedStacks);
            boolean used = mark(path, TreePath.enclosing(path, users.keySet()), users, changedModules);
            List<Watched> watching = watchesOf(path);
            changedWatches.addAll(watching);
            if (watching.isEmpty() && !owned && !used) {
                unmatched.add(path);
            }
        }
        changedStacks.forEach(
                directory -> owners.get(directory).forEach(key -> affectedStacks.add(key, Reason.CHANGED)));
        changedWatches.forEach(watched -> watchers.get(watched).stream()
                .filter(watcher -> !changed.contains(watched.path()) || !isOwnFile(watcher))
                .forEach(watcher -> affectedStacks.add(watcher.stack().key(), Reason.WATCH_PATH)));
        for (String directory : changedModules) {
            String module = ModuleNode.local(graph.repo(), directory).key();
            users.get(directory).forEach(key -> affectedStacks.add(key, Reason.MODULE, module));
        }
        return unmatched;
    }

    /** Adds the stacks that are known to read these files, and returns the files that one reads. */
    List<String> matchReads(Collection<String> paths, AffectedStacks affectedStacks) {
        List<String> read = new ArrayList<>();
        for (String path : paths) {
            List<Watcher> readers = watchesOf(path).stream()
                    .flatMap(watched -> watchers.get(watched).stream())
                    .filter(watcher -> watcher.watch().reads(path))
                    .toList();
            readers.forEach(reader ->
                    affectedStacks.add(reader.stack().key(), isOwnFile(reader) ? Reason.CHANGED : Reason.WATCH_PATH));
            if (!readers.isEmpty()) {
                read.add(path);
            }
        }
        return read;
    }

    /** A file of a stack's directory is watched when it concerns only those of its instances that do so. */
    private List<String> instancesThatName(String path) {
        return watchers.getOrDefault(new Watched(path, null), List.of()).stream()
                .filter(this::isOwnFile)
                .map(watcher -> watcher.stack().key())
                .toList();
    }

    private boolean isOwnFile(Watcher watcher) {
        String path = watcher.watch().path();
        return TreePath.owner(path, owners.keySet())
                        .filter(watcher.stack().settings().path()::equals)
                        .isPresent()
                && TreePath.below(path, owners).isEmpty();
    }

    /** A path can be a directory, as a submodule is, and then stands for everything in it. */
    private static boolean mark(
            String path, Optional<String> holder, SortedMap<String, List<String>> directories, Set<String> changed) {
        List<String> found = new ArrayList<>(TreePath.below(path, directories).keySet());
        holder.ifPresent(found::add);
        changed.addAll(found);
        return !found.isEmpty();
    }

    private List<Watched> watchesOf(String path) {
        List<Watched> found = new ArrayList<>();
        TreePath.below(path, watches).values().forEach(found::addAll);
        for (String above : TreePath.selfAndAncestors(path)) {
            for (Watched watched : watches.getOrDefault(above, Set.of())) {
                Glob glob = watched.glob();
                if (glob == null || above.equals(path) || glob.matches(path)) {
                    found.add(watched);
                }
            }
        }
        return found;
    }
}
