package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.graph.ModuleNode;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.graph.WatchPath;
import io.jenkins.plugins.stackorder.scan.terraform.ScannedCode;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.scan.tree.FileTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Completes a stack's watches with the targets of links, and drops those that say nothing new. */
final class WatchPaths {
    private final Tree tree;
    private final VersionFiles versionFiles;
    private final List<Glob> ignore;
    private final SortedMap<String, FileTree.Kind> files;
    /** By stack directory, its files that only some of its instances read. */
    private final Map<String, SortedMap<String, Long>> instanceFiles = new HashMap<>();

    private final Map<List<String>, Boolean> readingIgnored = new HashMap<>();

    private final SortedMap<String, String> stackDirectories = new TreeMap<>();
    private final SortedMap<String, String> moduleDirectories = new TreeMap<>();
    private final SortedMap<String, Tree.Target> links = new TreeMap<>();
    private final Map<String, List<String>> linksByStack = new HashMap<>();
    private final Map<String, List<String>> linksByModule = new HashMap<>();

    WatchPaths(ScanContext context, List<ScannedCode> stacks) {
        tree = context.tree();
        versionFiles = new VersionFiles(tree);
        ignore = context.config().discovery().ignore();
        files = context.files();
        stacks.stream()
                .map(stack -> stack.instance().settings().path())
                .forEach(path -> stackDirectories.put(path, path));
        context.code().modules().stream()
                .filter(module -> module.kind() == ModuleNode.Kind.LOCAL)
                .forEach(module -> moduleDirectories.put(module.path(), module.path()));
        files.forEach((path, kind) -> {
            if (kind == FileTree.Kind.LINK) {
                links.put(path, tree.resolve(path));
                indexLink(path, TreePath.owner(path, stackDirectories.keySet()), linksByStack);
                indexLink(path, TreePath.enclosing(path, moduleDirectories.keySet()), linksByModule);
            }
        });
        stacks.stream()
                .collect(Collectors.groupingBy(
                        stack -> stack.instance().settings().path()))
                .forEach(this::findInstanceFiles);
    }

    private void findInstanceFiles(String directory, List<ScannedCode> instances) {
        if (instances.size() < 2
                || !instances.stream().allMatch(stack -> stack.kindData().equals(StackKindData.PLAIN))) {
            return;
        }
        SortedMap<String, Long> readers = instances.stream()
                .flatMap(stack -> stack.watches().stream()
                        .filter(watch -> watch.glob() == null && watch.reads(watch.path()))
                        .map(WatchPath::path)
                        .distinct())
                .collect(Collectors.groupingBy(path -> path, TreeMap::new, Collectors.counting()));
        readers.entrySet()
                .removeIf(file -> file.getValue() == instances.size()
                        || files.get(file.getKey()) == FileTree.Kind.DIRECTORY
                        || isLoadedUnasked(file.getKey(), directory)
                        || !TreePath.owner(file.getKey(), stackDirectories.keySet())
                                .equals(Optional.of(directory)));
        instanceFiles.put(directory, readers);
    }

    private static boolean isLoadedUnasked(String path, String directory) {
        return FileNames.isCode(path)
                || FileNames.isConfig(path)
                || (TreePath.parent(path).equals(directory)
                        && RepoPath.name(path)
                                .matches("(terraform|.*\\.auto)\\.tfvars(\\.json)?|\\.terraform\\.lock\\.hcl"));
    }

    private static void indexLink(String link, Optional<String> holder, Map<String, List<String>> byDirectory) {
        holder.ifPresent(owner ->
                byDirectory.computeIfAbsent(owner, absent -> new ArrayList<>()).add(link));
    }

    List<WatchPath> of(ScannedCode stack) {
        String directory = stack.instance().settings().path();
        SortedMap<String, Long> particular = instanceFiles.getOrDefault(directory, Collections.emptySortedMap());
        List<WatchPath> watches = new ArrayList<>(stack.watches());
        watches.removeIf(watch -> particular.isEmpty() && watch.cause().equals(WatchPath.UNKNOWN_FILE));
        watches.addAll(versionFiles.of(stack));
        stack.instance()
                .watch()
                .forEach(entry -> watches.add(WatchPath.matching(entry.value(), "watch", entry.location())));
        if (watches.isEmpty() && links.isEmpty()) {
            return List.of();
        }
        Deque<String> pending = new ArrayDeque<>(linksByStack.getOrDefault(directory, List.of()));
        pending.addAll(tree.resolve(directory).links());
        stack.moduleDirectories().forEach(module -> pending.addAll(linksByModule.getOrDefault(module, List.of())));
        watches.forEach(watch -> pending.addAll(linksIn(watch)));
        Set<String> seen = new HashSet<>();
        while (!pending.isEmpty()) {
            String link = pending.remove();
            Tree.Target target = links.get(link);
            if (target != null && seen.add(link)) {
                target.links().forEach(hop -> watches.add(new WatchPath(hop, null, "link", Location.of(link))));
                if (target.inside() && !leadsToModules(target, stack)) {
                    WatchPath watch = new WatchPath(target.path(), null, "link", Location.of(link));
                    watches.add(watch);
                    pending.addAll(linksIn(watch));
                }
            }
        }
        SortedMap<String, WatchPath> distinct = new TreeMap<>();
        watches.stream()
                .filter(watch -> !isCovered(watch, stack)
                        || watch.among(particular).findAny().isPresent()
                        || readsIgnoredFile(watch))
                .forEach(watch -> distinct.merge(
                        watch.text(),
                        watch,
                        (first, next) -> !first.reads(first.path()) && readsIgnoredFile(next) ? next : first));
        tree.memory().hold(stack.backendLocation(), 100L * distinct.size());
        return List.copyOf(distinct.values());
    }

    private boolean readsIgnoredFile(WatchPath watch) {
        return readingIgnored.computeIfAbsent(
                List.of(watch.text(), watch.cause()),
                absent -> Stream.concat(Stream.of(watch.text()), watch.among(files))
                        .anyMatch(file -> watch.reads(file) && Glob.anyMatches(ignore, file)));
    }

    private List<String> linksIn(WatchPath watch) {
        Glob glob = watch.glob();
        return Stream.concat(
                        Stream.of(watch.path()),
                        TreePath.below(watch.path(), links).keySet().stream()
                                .filter(link -> glob == null || glob.matches(link)))
                .toList();
    }

    /** A link through which modules are called stands for those modules, not for all that lie beside them. */
    private boolean leadsToModules(Tree.Target target, ScannedCode stack) {
        return !target.path()
                        .equals(tree.resolve(stack.instance().settings().path()).path())
                && stack.moduleDirectories().stream()
                        .anyMatch(module -> TreePath.selfAndAncestors(module).contains(target.path()));
    }

    private boolean isCovered(WatchPath watch, ScannedCode stack) {
        String path = watch.path();
        // The root has its files, and none of its directories.
        Optional<String> owner = TreePath.owner(path, stackDirectories.keySet())
                .filter(found -> !found.equals(TreePath.ROOT) || files.get(path) == FileTree.Kind.FILE);
        return isOwned(
                        path,
                        owner,
                        stackDirectories,
                        Set.of(stack.instance().settings().path()))
                || (isOwned(
                        path,
                        TreePath.enclosing(path, moduleDirectories.keySet()),
                        moduleDirectories,
                        stack.moduleDirectories()));
    }

    private static boolean isOwned(
            String path, Optional<String> holder, SortedMap<String, String> directories, Set<String> own) {
        return holder.filter(own::contains).isPresent()
                && TreePath.below(path, directories).isEmpty();
    }
}
