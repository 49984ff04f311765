package io.jenkins.plugins.stackorder.scan;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.AffectedStacks;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.lang.yaml.YamlFile;
import io.jenkins.plugins.stackorder.scan.git.CommitTree;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.scan.tree.DirectoryTree;
import io.jenkins.plugins.stackorder.scan.tree.FileTree;
import io.jenkins.plugins.stackorder.scan.tree.Overlay;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A directory of Terraform code, with or without git history. Every call reads it afresh. Bad input gives a
 * {@link DiagnosticException}.
 */
@Restricted(NoExternalUse.class)
public final class Checkout {
    private static final Pattern REPO = Pattern.compile("[^/\\s]+/[^/]+");

    private final Path root;
    private final String repo;
    private final Map<String, String> environment;
    private final Map<String, String> replaced;
    private final LearntEdges learnt;

    private Checkout(
            Path root, String repo, Map<String, String> environment, Map<String, String> replaced, LearntEdges learnt) {
        this.learnt = learnt;
        this.replaced = replaced;
        this.environment = environment;
        this.root = root;
        this.repo = repo;
    }

    /**
     * @param root the directory that all paths are relative to; it may lie below the top of a git work tree
     * @param repo {@code owner/name}; when null, that of the {@code origin} remote, else {@code local/<directory name>}
     */
    public static Checkout open(Path root, @CheckForNull String repo) throws IOException {
        if (!Files.isDirectory(root)) {
            throw new DiagnosticException(root + " is not a directory. Give the root of the repository.");
        }
        if (repo != null && !REPO.matcher(repo).matches()) {
            throw new DiagnosticException("\"" + repo + "\" is no repository name. Write it as owner/name.");
        }
        Path real = root.toRealPath();
        String local = "local/" + Objects.toString(real.getFileName(), "root");
        return new Checkout(
                real,
                repo != null
                        ? repo
                        : queryGitIfAvailable(real, Repository::origin).orElse(local),
                Map.of(),
                Map.of(),
                LearntEdges.NONE);
    }

    /** With the variables that jobs start with, which some sources of stacks read. */
    public Checkout withEnvironment(Map<String, String> variables) {
        return new Checkout(root, repo, variables, replaced, learnt);
    }

    /** With these texts, by path, in place of its own files. */
    public Checkout withFiles(Map<String, String> texts) {
        return new Checkout(root, repo, environment, texts, learnt);
    }

    /** With these edges in the graph of a {@linkplain #resolve selection}. */
    public Checkout with(LearntEdges edges) {
        return new Checkout(root, repo, environment, replaced, edges);
    }

    /** Its files and configuration, with no stack looked for yet. */
    public ScanContext scanContext() {
        return scanner().context(List.of());
    }

    /** The top of the git work tree, else the nearest directory with {@code stackorder.yaml}, else this one. */
    public static Path findRoot(Path directory) {
        Path start = directory.toAbsolutePath().normalize();
        return Repository.topLevel(start)
                .or(() -> Stream.iterate(start, Objects::nonNull, Path::getParent)
                        .filter(at -> Files.isRegularFile(at.resolve(RootConfig.FILE_NAME)))
                        .findFirst())
                .orElse(start);
    }

    public Path root() {
        return root;
    }

    public String repo() {
        return repo;
    }

    /** Empty outside git and before the first commit. */
    public Optional<String> head() throws IOException {
        Optional<Repository> git = Repository.of(root);
        return git.isPresent() ? git.get().head() : Optional.empty();
    }

    /** The git directory that all work trees of the repository share. */
    public Optional<Path> gitDirectory() throws IOException {
        Optional<Repository> git = Repository.of(root);
        return git.isPresent() ? Optional.of(git.get().commonDirectory()) : Optional.empty();
    }

    /**
     * Empty for a clean tree, else a digest of the uncommitted changes to tracked files and of untracked Terraform,
     * var and Stackorder files. Outside git, and in a directory that git ignores, nothing is committed, so it covers all files of those kinds.
     */
    public String uncommittedDigest() throws IOException {
        Optional<Repository> git = Repository.of(root);
        return git.isPresent() && !git.get().ignoresRoot()
                ? git.get().uncommittedDigest()
                : scanner().treeHash();
    }

    public Scan scan() throws IOException {
        return scanner().scan(sha(), List.of());
    }

    /** The graph with an empty commit and tree hash, which take time to work out. */
    public Graph graphWithoutHashes() {
        return scanner().graphWithoutHashes();
    }

    public ResolvedSelection resolve(Selection selection) throws IOException {
        return resolve(selection, ExtraSelection.NONE);
    }

    /** @param extra is used only for a selection by the commits since a base */
    public ResolvedSelection resolve(Selection selection, ExtraSelection extra) throws IOException {
        if (selection instanceof Selection.Since since) {
            return since(since, extra);
        }
        RepositoryScanner scanner = scanner();
        TypedKeys typed = TypedKeys.of(selection instanceof Selection.Named named ? named.keys() : List.of(), root);
        Scan scan = scanner.scan(sha(), parse(typed.exact())).with(learnt);
        Graph graph = scan.graph();
        AffectedStacks affectedStacks = new AffectedStacks(graph);
        if (selection instanceof Selection.Changed changed) {
            ChangeSet change = new ChangeSet(
                    scanner,
                    scan,
                    changed.paths().stream().map(this::relative).distinct().toList(),
                    affectedStacks);
            change.withoutBase("a list of paths does not say what changed in it.");
            change.apply();
        } else if (selection instanceof Selection.Named) {
            Set<String> keys = typed.matchesIn(graph);
            typed.exact().forEach(key -> keys.add(graph.requireKey(key)));
            affectedStacks.limitTo(keys);
        } else {
            affectedStacks.limitTo(graph.stacks().stream().map(Stack::key).collect(Collectors.toSet()));
        }
        return new ResolvedSelection(scan, affectedStacks.resolution());
    }

    private ResolvedSelection since(Selection.Since since, ExtraSelection extra) throws IOException {
        Repository git = Repository.of(root)
                .orElseThrow(() -> new DiagnosticException(root + " is not in a git repository, so there is no change"
                        + " to look at. Name the stacks or the changed paths, or select all stacks."));
        String base = git.mergeBase(since.base());
        List<Repository.Difference> differences = git.differences(base);
        RepositoryScanner scanner = scanner();
        Scan scan = scanner.scan(sha(), List.of()).with(learnt);
        AffectedStacks affectedStacks = new AffectedStacks(scan.graph());
        ChangeSet change = new ChangeSet(
                scanner,
                scan,
                differences.stream().map(Repository.Difference::path).toList(),
                affectedStacks);
        if (change.needsBase(differences)) {
            try (CommitTree files = git.tree(base)) {
                compare(change, scanner(files), base, affectedStacks);
            }
        }
        extra.add(scan, base, affectedStacks);
        change.apply();
        if (!git.uncommittedDigest().isEmpty()) {
            affectedStacks.warn(Diagnostic.warning(
                    null, "Changes that are not committed affect no stack. Commit them, or name the stacks."));
        }
        if (!since.only().isEmpty()) {
            affectedStacks.limitTo(knownKeys(TypedKeys.of(since.only(), root), scan.graph(), affectedStacks));
        }
        return new ResolvedSelection(scan, affectedStacks.resolution());
    }

    /** A change must be able to repair a base whose configuration is broken. */
    private static void compare(ChangeSet change, RepositoryScanner base, String sha, AffectedStacks affectedStacks) {
        try {
            change.compareWith(base.scan(sha, List.of()));
        } catch (DiagnosticException e) {
            change.withoutBase("the base cannot be scanned.");
            affectedStacks.warn(Diagnostic.warning(
                    null,
                    "The base cannot be scanned, so a removed stack would go unnoticed: "
                            + e.diagnostics().get(0)));
        }
    }

    private static Set<String> knownKeys(TypedKeys typed, Graph graph, AffectedStacks affectedStacks) {
        Set<String> keys = typed.matchesIn(graph);
        for (String key : typed.exact()) {
            try {
                keys.add(graph.requireKey(key));
            } catch (DiagnosticException e) {
                affectedStacks.warn(Diagnostic.warning(null, e.getMessage()));
            }
        }
        return keys;
    }

    private List<StackKey> parse(List<String> typed) {
        try {
            return typed.stream()
                    .map(key -> StackKey.parse(key).relativeTo(repo))
                    .toList();
        } catch (IllegalArgumentException e) {
            throw new DiagnosticException(e.getMessage());
        }
    }

    private String relative(String typed) {
        String path = RepoPath.clean(typed);
        String prefix = absoluteRoot() + "/";
        path = path.startsWith(prefix) ? path.substring(prefix.length()) : path;
        if (typed.isEmpty() || RepoPath.escapesRoot(path)) {
            throw new DiagnosticException(
                    "\"" + typed + "\" is no path in the repository. Write it from the root, " + root + ".");
        }
        return path;
    }

    /**
     * Every error and warning, by file and line. The graph is checked only when all configuration files parse.
     *
     * @param base the revision whose deleted stacks nothing may still read, or null for the default branch
     */
    public List<Diagnostic> validate(@CheckForNull String base) throws IOException {
        RepositoryScanner scanner = scanner();
        SortedSet<Diagnostic> found = new TreeSet<>(Diagnostic.ORDER);
        collect(scanner::config, found);
        for (String path : scanner.files().keySet()) {
            if (path.endsWith("/" + StackConfig.FILE_NAME)) {
                collect(() -> StackConfig.parse(path, scanner.tree().read(path, YamlFile.MAX_BYTES + 1)), found);
            }
        }
        if (found.isEmpty()) {
            try {
                Scan scan = scanner.scan("", List.of());
                found.addAll(scan.graph().warnings());
                scan.graph().cycles().forEach(cycle -> found.add(cycle.error()));
                found.addAll(new PromotionChecks(scan).diagnostics());
                found.addAll(new BaseCommit(this, environment, base).validate(scan));
            } catch (DiagnosticException e) {
                found.addAll(e.diagnostics());
            }
        }
        return List.copyOf(found);
    }

    private static void collect(Runnable check, Set<Diagnostic> found) {
        try {
            check.run();
        } catch (DiagnosticException e) {
            found.addAll(e.diagnostics());
        }
    }

    private RepositoryScanner scanner() {
        return new RepositoryScanner(
                new Overlay(new DirectoryTree(root), replaced),
                repo,
                absoluteRoot(),
                new ScanPermissions.Local(environment, true));
    }

    private RepositoryScanner scanner(FileTree files) {
        return new RepositoryScanner(files, repo, absoluteRoot(), new ScanPermissions.Local(environment, false));
    }

    private String absoluteRoot() {
        return RepoPath.clean(root.toString());
    }

    private String sha() throws IOException {
        return queryGitIfAvailable(root, Repository::head).orElse("");
    }

    private interface GitQuery {
        Optional<String> ask(Repository git) throws IOException;
    }

    /** Empty if git is missing or fails. For facts that only label a graph, and must not stop a scan. */
    private static Optional<String> queryGitIfAvailable(Path root, GitQuery gitQuery) throws IOException {
        Optional<Repository> git = Repository.of(root);
        try {
            return git.isPresent() ? gitQuery.ask(git.get()) : Optional.empty();
        } catch (DiagnosticException e) {
            return Optional.empty();
        }
    }
}
