package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.config.Instances;
import io.jenkins.plugins.stackorder.config.ProjectsFile;
import io.jenkins.plugins.stackorder.config.RenderedValue;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.terraform.BackendBlock;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import io.jenkins.plugins.stackorder.scan.terraform.TerraformCode;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.scan.tree.FileTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.scan.tree.Tree.Status;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.Collection;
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
import java.util.stream.Collectors;

/** Decides which directories are stacks and which are modules, and expands the instances of each stack. */
final class Discovery {
    static final int MAX_STACKS = 50_000;

    private final Tree tree;
    private final RootConfig root;
    private final RootConfig.Discovery rules;
    private final TerraformCode code;
    private final Set<String> claimed;
    private final ScanWarnings warnings;
    private final Consumer<StackInstance> onStack;
    private final ConfigFiles configFiles;
    private final Set<String> included = new HashSet<>();
    private final Set<String> keys = new HashSet<>();
    private final Set<Diagnostic> errors = new TreeSet<>(Diagnostic.ORDER);

    /** @param found is called for each stack while its parsed code is still in memory */
    Discovery(
            Tree tree,
            RootConfig root,
            TerraformCode code,
            Set<String> claimed,
            ScanWarnings warnings,
            Consumer<StackInstance> found) {
        this.onStack = found;
        this.claimed = claimed;
        this.tree = tree;
        this.root = root;
        this.code = code;
        this.warnings = warnings;
        rules = root.discovery();
        configFiles = new ConfigFiles(tree, warnings);
    }

    /**
     * @param files everything in the tree
     * @param requested keys that a user named; {@code path:x} on a directory without instances adds a stack
     */
    void findAll(SortedMap<String, FileTree.Kind> files, Collection<StackKey> requested) {
        SortedSet<String> withCode = files.keySet().stream()
                .filter(FileNames::isCode)
                .map(TreePath::parent)
                .collect(Collectors.toCollection(TreeSet::new));
        rules.include().forEach(entry -> collectErrors(() -> include(entry)));
        withCode.removeAll(claimed);
        code.visit(
                List.copyOf(withCode),
                directory -> isDiscovered(directory) && !included.contains(directory),
                directory -> collectErrors(() -> classifyDirectory(directory)));
        files.forEach((path, kind) -> {
            if (kind == FileTree.Kind.LINK) {
                collectErrors(() -> warnIfLinkedStack(path, withCode));
            }
        });
        if (!errors.isEmpty()) {
            throw new DiagnosticException(List.copyOf(errors));
        }
        if (keys.isEmpty() && claimed.isEmpty() && !withCode.isEmpty()) {
            warnings.add(
                    null,
                    "No stack was found. A stack is a directory that matches stacks.discover " + rules.discover()
                            + " and has a backend of stacks.backends " + rules.backends() + ". Set these in "
                            + RootConfig.FILE_NAME + ", or run \"stackorder init\".");
        }
        for (StackKey key : requested) {
            if (!key.isExternal()
                    && !key.instance().isEmpty()
                    && keys.contains(key.path())
                    && keys.add(key.toString())) {
                onStack.accept(Instances.adHoc(root, key.path(), configFiles.stack(key.path()), key.instance()));
            }
        }
    }

    /** The stacks of one directory, whatever is wrong with the others. */
    void findIn(String directory) {
        rules.include().stream()
                .filter(entry -> entry.value().equals(directory))
                .forEach(this::include);
        if (tree.resolve(directory).status() == Status.DIRECTORY
                && tree.resolve(directory).links().isEmpty()) {
            classifyDirectory(directory);
        }
    }

    private void collectErrors(Runnable step) {
        try {
            step.run();
        } catch (DiagnosticException e) {
            tree.memory().check();
            tree.memory().hold(e.diagnostics().stream().filter(errors::add).toList());
        }
        requireWithinLimit(keys.size());
    }

    static void requireWithinLimit(int stacks) {
        if (stacks > MAX_STACKS) {
            throw new DiagnosticException(
                    Location.of(RootConfig.FILE_NAME),
                    "This repository has more than 50,000 stacks, which is the limit. Narrow stacks.discover, or add"
                            + " to stacks.exclude.");
        }
    }

    private void include(RenderedValue entry) {
        String directory = entry.value();
        if (claimed.contains(directory) || !included.add(directory) || Glob.anyMatches(rules.exclude(), directory)) {
            return;
        }
        boolean project = entry.location().file().equals(ProjectsFile.FILE_NAME);
        Tree.Target target = tree.resolve(directory);
        if (target.status() != Status.DIRECTORY) {
            warnings.add(
                    entry.location(),
                    (project ? "projects: " : "stacks.include: ") + directory + " " + target.problem()
                            + ". Correct or remove the entry.");
        } else {
            String type = backend(directory).map(BackendBlock::type).orElse("local");
            if (!project
                    && RootConfig.BACKENDS.contains(type)
                    && !rules.backends().contains(type)) {
                warnings.addForCause(
                        "included " + type,
                        entry.location(),
                        "stacks.include: " + directory + " keeps its state in a " + type + " backend, which"
                                + " stacks.backends " + rules.backends() + " does not list. If that is meant, add "
                                + type + " there.");
            }
            add(directory);
            code.release(target.path());
        }
    }

    private void classifyDirectory(String directory) {
        boolean excluded = Glob.anyMatches(rules.exclude(), directory);
        if (included.contains(directory) && !excluded) {
            return;
        }
        if (!directory.equals(TreePath.ROOT) && isUnderModules(rules, directory)) {
            code.addModule(directory, root.tool());
        } else if (isDiscovered(directory)) {
            backend(directory)
                    .ifPresentOrElse(backend -> addIfBackendListed(directory, backend), () -> warnAboutTool(directory));
            code.release(directory);
        }
    }

    private boolean isDiscovered(String directory) {
        return Glob.anyMatches(rules.discover(), directory) && !Glob.anyMatches(rules.exclude(), directory);
    }

    private void addIfBackendListed(String directory, BackendBlock backend) {
        boolean listed = rules.backends().contains(backend.type());
        if (listed) {
            add(directory);
        } else {
            warnings.addForCause(
                    "backend " + backend.type(),
                    backend.location(),
                    directory + " is no stack, because stacks.backends " + rules.backends() + " does not list its "
                            + backend.type() + " backend. Add "
                            + (RootConfig.BACKENDS.contains(backend.type())
                                    ? backend.type() + " there"
                                    : "the directory to stacks.include")
                            + ", or add the directory to stacks.exclude.");
        }
    }

    private void warnAboutTool(String directory) {
        code.backend(directory, Tool.TOFU)
                .ifPresent(backend -> warnings.addForCause(
                        "tofu",
                        backend.location(),
                        directory + " is no stack, because Terraform does not read this file. Set \"tool: tofu\"."));
    }

    /** A link to a directory is not followed, or each stack behind it would be found twice. */
    private void warnIfLinkedStack(String link, Set<String> withCode) {
        Tree.Target target = tree.resolve(link);
        if (target.status() == Status.DIRECTORY
                && withCode.contains(target.path())
                && !included.contains(link)
                && isCandidate(rules, link)
                && backend(link).isPresent()) {
            warnings.add(
                    Location.of(link),
                    "This link to " + target.path() + " is not followed. To make it a stack, add it to"
                            + " stacks.include; else add it to stacks.exclude.");
        }
    }

    /** Whether the rules let the directory be a stack, given the right backend. */
    static boolean isCandidate(RootConfig.Discovery rules, String directory) {
        return !Glob.anyMatches(rules.exclude(), directory)
                && (Glob.anyMatches(rules.discover(), directory) && !isUnderModules(rules, directory)
                        || rules.include().stream()
                                .anyMatch(entry -> entry.value().equals(directory)));
    }

    private static boolean isUnderModules(RootConfig.Discovery rules, String directory) {
        for (String above = directory; !above.equals(TreePath.ROOT); above = TreePath.parent(above)) {
            if (Glob.anyMatches(rules.modulePaths(), above)) {
                return true;
            }
        }
        return false;
    }

    private Optional<BackendBlock> backend(String directory) {
        String real = tree.resolve(directory).path();
        boolean toolMatters = code.hasTofuFiles(real);
        return code.backend(
                real, toolMatters ? expand(directory).all().get(0).settings().tool() : root.tool());
    }

    private void add(String directory) {
        Instances expanded = expand(directory);
        expanded.warnings().forEach(warnings::add);
        for (StackInstance instance : expanded.all()) {
            if (!keys.add(instance.key())) {
                throw new DiagnosticException(
                        Location.of(directory),
                        "A directory and an instance both have the key " + instance.key() + ". Rename one of them.");
            }
        }
        requireWithinLimit(keys.size());
        expanded.all().forEach(onStack);
    }

    private Instances expand(String directory) {
        List<String> files = rules.fromVarFiles().isPresent() ? filesOf(tree, directory) : List.of();
        StackConfig config = configFiles.stack(directory);
        requireWithinLimit(config.instanceCount());
        return Instances.expand(root, directory, config, files, tree.memory());
    }

    /** Relative to the directory. Var files are often shared through a link to their directory. */
    static List<String> filesOf(Tree tree, String directory) {
        List<String> files = new ArrayList<>();
        below(tree, tree.resolve(directory).path()).forEach((name, kind) -> {
            Tree.Target target = tree.resolve(directory + "/" + name);
            if (target.status() != Status.DIRECTORY) {
                files.add(name);
            } else if (kind == FileTree.Kind.LINK) {
                below(tree, target.path()).keySet().forEach(inner -> files.add(name + "/" + inner));
            }
        });
        return files;
    }

    private static Map<String, FileTree.Kind> below(Tree tree, String directory) {
        int prefix = TreePath.child(directory, "").length();
        Map<String, FileTree.Kind> relative = new TreeMap<>();
        tree.walk(directory).forEach((path, kind) -> {
            if (kind != FileTree.Kind.DIRECTORY) {
                relative.put(path.substring(prefix), kind);
            }
        });
        return relative;
    }
}
