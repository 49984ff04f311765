package io.jenkins.plugins.stackorder.scan;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.ProjectsFile;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.AffectedStacks;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.scan.tree.FileTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The paths that a change touches, and what they mean for the stacks of a scan. */
final class ChangeSet {
    /**
     * Changes under {@code .terraform} affect nothing, except in {@code .terraform/stackorder}: a file committed there
     * could replace a downloaded module.
     */
    static final Pattern UNUSED_DATA = Pattern.compile("(?:^|/)\\.terraform/(?!stackorder(?:/|$))");

    private final RepositoryScanner scanner;
    private final Scan head;
    private final AffectedStacks affectedStacks;
    private final List<String> paths;
    private final Set<String> rootConfigPaths = new HashSet<>(Set.of(RootConfig.FILE_NAME));
    private final Set<String> formerDirectories = new HashSet<>();
    private final Set<String> takenOver = new HashSet<>();
    private final Set<String> formerlyRead = new HashSet<>();

    /**
     * The root config after the change and before it. Both count, so that a change cannot hide a stack by editing that
     * file.
     */
    private final List<RootConfig> configs = new ArrayList<>();

    @CheckForNull
    private Graph before;

    ChangeSet(RepositoryScanner scanner, Scan head, List<String> paths, AffectedStacks affectedStacks) {
        this.scanner = scanner;
        this.head = head;
        this.paths = paths;
        this.affectedStacks = affectedStacks;
        configs.add(head.config());
        if (!head.config().projects().equals(ProjectsFile.NONE)
                || !scanner.files().containsKey(ProjectsFile.FILE_NAME)) {
            rootConfigPaths.add(ProjectsFile.FILE_NAME);
        }
        Tree.Target rootConfig = scanner.tree().resolve(RootConfig.FILE_NAME);
        if (rootConfig.inside()) {
            rootConfigPaths.add(rootConfig.path());
        }
        rootConfigPaths.addAll(rootConfig.links());
    }

    private boolean changesRootConfig() {
        return paths.stream().anyMatch(rootConfigPaths::contains);
    }

    /** Whether the differences can have removed a stack or changed settings, which only the base's graph tells. */
    boolean needsBase(List<Repository.Difference> differences) {
        Set<String> stackDirectories = new HashSet<>();
        Set<String> inputs = new HashSet<>();
        for (Stack stack : head.graph().stacks()) {
            stackDirectories.add(stack.settings().path());
            inputs.addAll(stack.kindData().inputs());
        }
        Set<String> linked = new HashSet<>();
        scanner.files().forEach((path, kind) -> {
            if (kind == FileTree.Kind.LINK) {
                linked.add(scanner.tree().resolve(path).path());
            }
        });
        // An edit of any file may rename what a data source found.
        return changesRootConfig()
                || scanner.hasDataSources()
                || differences.stream().anyMatch(difference -> {
                    String path = difference.path();
                    String directory = TreePath.parent(path);
                    return !difference.edited()
                            || FileNames.isConfig(path)
                            || StackSource.anyReads(path)
                            || inputs.contains(path)
                            || TreePath.enclosing(path, linked).isPresent()
                            || (FileNames.isCode(path)
                                    && !stackDirectories.contains(directory)
                                    && Discovery.isCandidate(head.config().discovery(), directory));
                });
    }

    void compareWith(Scan base) {
        configs.add(base.config());
        before = base.graph();
        Graph graph = head.graph();
        Map<String, Stack> byState = new HashMap<>();
        Set<String> touched = new HashSet<>();
        paths.forEach(path -> touched.addAll(TreePath.selfAndAncestors(path)));
        if (paths.stream()
                .allMatch(path -> TreePath.owner(path, Set.of(TreePath.ROOT)).isEmpty())) {
            touched.remove(TreePath.ROOT);
        }
        boolean reconfigured = changesRootConfig();
        Map<String, List<String>> formerKeys = base.graph().stacks().stream()
                .map(Stack::key)
                .collect(Collectors.groupingBy(StackKey::withoutInstance));
        for (Stack stack : graph.stacks()) {
            stack.instance().moved().stream()
                    .filter(entry -> entry.from().isEmpty())
                    .flatMap(entry -> entry
                            .sourceAmong(
                                    formerKeys.getOrDefault(StackKey.withoutInstance(entry.stack()), List.of()),
                                    stack.settings().instance())
                            .stream())
                    .forEach(takenOver::add);
            boolean existed = base.graph().has(stack.key());
            if (!existed && stack.stateId() != null) {
                byState.putIfAbsent(stack.stateId(), stack);
            }
            boolean differs = existed
                    ? !base.graph().stack(stack.key()).settings().equals(stack.settings())
                    : !touched.contains(stack.settings().path());
            if (reconfigured && differs) {
                affectedStacks.addReconfigured(stack.key());
            }
        }
        graph.stacks().stream()
                .filter(stack -> stack.stateId() != null)
                .forEach(stack -> byState.putIfAbsent(stack.stateId(), stack));
        base.graph().stacks().stream()
                .filter(stack -> !graph.has(stack.key()))
                .forEach(stack -> reportRemoved(stack, byState.get(stack.stateId()), touched));
        // The file may be one that the change leaves alone, and a pull request shows no warning of such a file.
        new DanglingReaders(base.graph(), head)
                .ofRemoved(stack -> true)
                .forEach(error -> affectedStacks.warn(Diagnostic.warning(null, error.toString())));
    }

    private void reportRemoved(Stack stack, @CheckForNull Stack newOwner, Set<String> touched) {
        String directory = stack.settings().path();
        formerDirectories.add(directory);
        String message;
        if (newOwner != null) {
            message = stack.key() + " is gone, and its state object now belongs to " + newOwner.key() + ".";
        } else if (takenOver.contains(stack.key())) {
            message = stack.key() + " is gone, and an entry under moved takes its whole state.";
        } else if (changesRootConfig() && (!touched.contains(directory) || isOnlyUnlisted(stack))) {
            message = stack.key() + " is no longer a stack under the new " + RootConfig.FILE_NAME
                    + ". Its resources stay as they are, and nothing plans it any more.";
        } else if (!touched.contains(directory) && scanner.files().containsKey(directory) && hasCode(directory)) {
            message = stack.key()
                    + " is no longer a stack, though its code is still there. Its resources stay as they are, and nothing plans it any more.";
        } else {
            affectedStacks.markRemoved(stack.key());
            message = Resolution.removalWarning(stack.key());
        }
        affectedStacks.warn(Diagnostic.warning(null, message));
    }

    private boolean hasCode(String directory) {
        return scanner.tree().list(directory).keySet().stream().anyMatch(StackSource::isCode)
                && head.graph().stacks().stream()
                        .noneMatch(other -> other.settings().path().equals(directory));
    }

    private boolean isOnlyUnlisted(Stack stack) {
        String directory = stack.settings().path();
        RootConfig.Discovery rules = head.config().discovery();
        return TreePath.below(directory, scanner.files()).keySet().stream()
                        .anyMatch(path ->
                                FileNames.isCode(path) && TreePath.parent(path).equals(directory))
                && !(Discovery.isCandidate(rules, directory)
                        && rules.backends().contains(stack.backend().type()));
    }

    /** With nothing to compare against, a new root file may have changed any stack. */
    void withoutBase(String why) {
        if (changesRootConfig()) {
            head.graph().stacks().forEach(stack -> affectedStacks.addReconfigured(stack.key()));
            affectedStacks.warn(Diagnostic.warning(
                    Location.of(RootConfig.FILE_NAME), "Every stack counts as affected by this file, because " + why));
        }
    }

    /** Adds the stacks whose fingerprint differs because an input changed, and returns the inputs of all stacks. */
    private Set<String> compareKindInputs(List<String> counted) {
        Set<String> changed = new HashSet<>(paths);
        // An input may be a directory. In it, a layer concerns only the stacks that list it.
        Set<String> layers = layers();
        counted.stream()
                .filter(path -> !layers.contains(path))
                .forEach(path -> changed.addAll(TreePath.selfAndAncestors(path)));
        Set<String> withLayers = new HashSet<>(changed);
        counted.stream().filter(layers::contains).forEach(path -> withLayers.addAll(TreePath.selfAndAncestors(path)));
        Set<String> all = new HashSet<>();
        Graph base = before;
        for (Stack stack : head.graph().stacks()) {
            StackKindData kindData = stack.kindData();
            StackKindData old = base != null && base.has(stack.key())
                    ? base.stack(stack.key()).kindData()
                    : StackKindData.PLAIN;
            all.addAll(kindData.inputs());
            all.addAll(old.inputs());
            if (kindData.differsFrom(
                    old, kindData.has(StackKindData.Trait.WATCHES_ITS_LAYERS) ? changed : withLayers)) {
                affectedStacks.addReconfigured(stack.key());
            }
        }
        return all;
    }

    private Set<String> layers() {
        return Stream.concat(Stream.of(head.graph()), Stream.ofNullable(before))
                .flatMap(graph -> graph.stacks().stream())
                .flatMap(StackSource::layersOf)
                .collect(Collectors.toSet());
    }

    void apply() {
        List<String> counted = paths.stream()
                .filter(path -> !UNUSED_DATA.matcher(path).find())
                .filter(path -> !configs.stream()
                        .allMatch(config -> Glob.anyMatches(config.discovery().ignore(), path)))
                .toList();
        addReadersOfUncounted(counted);
        Set<String> inputs = compareKindInputs(counted);
        StackSource.all()
                .forEach(source -> source.mayRead(head.graph(), counted).forEach(affectedStacks::addReconfigured));
        List<String> unmatched = affectedStacks.addChangedPaths(counted).stream()
                .filter(path -> !inputs.contains(path))
                .filter(path -> !rootConfigPaths.contains(path)
                        && !path.startsWith(".stackorder/hooks/")
                        && !formerlyRead.contains(path))
                .filter(path -> TreePath.owner(path, formerDirectories).isEmpty())
                .toList();
        if (!unmatched.isEmpty()) {
            affectedStacks.warn(Diagnostic.warning(
                    null,
                    "No stack or module holds or reads " + ScanWarnings.abbreviate(unmatched)
                            + ". If a stack needs such a file, list it under watch in the stack's "
                            + StackConfig.FILE_NAME + "."));
        }
        if (configs.stream().anyMatch(RootConfig::propagateDependents)) {
            if (before != null) {
                LostLookUps.addDependents(before, head, affectedStacks);
            }
            do {
                affectedStacks.propagate(this::propagates);
            } while (scanner.permissions() instanceof ScanPermissions.Confined
                    && StackSource.all().stream()
                            .anyMatch(source -> source.addUnseenDependents(head.graph(), affectedStacks)));
        }
    }

    /** A file that a stack reads counts even if it is ignored, or if it is deleted and so no longer watched. */
    private void addReadersOfUncounted(List<String> counted) {
        Set<String> notIgnored = new HashSet<>(counted);
        affectedStacks.addReadersOf(paths.stream()
                .filter(path ->
                        !notIgnored.contains(path) && !UNUSED_DATA.matcher(path).find())
                .toList());
        if (before != null) {
            AffectedStacks former = new AffectedStacks(before);
            formerlyRead.addAll(former.addReadersOf(paths.stream()
                    .filter(path -> !scanner.files().containsKey(path))
                    .toList()));
            AffectedStacks present = new AffectedStacks(head.graph());
            if (!formerlyRead.isEmpty()) {
                present.addChangedPaths(counted);
            }
            Set<String> found = present.keys();
            former.keys().stream()
                    .filter(key -> head.graph().has(key) && !found.contains(key))
                    .forEach(key -> affectedStacks.add(key, Reason.WATCH_PATH));
        }
    }

    private boolean propagates(Edge edge) {
        return StackSource.of(head.graph().stack(edge.from().key()).kindData())
                .map(source -> source.propagates(edge, configs))
                .orElse(true);
    }
}
