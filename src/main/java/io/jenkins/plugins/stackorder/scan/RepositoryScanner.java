package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.lookup.LookUpMatcher;
import io.jenkins.plugins.stackorder.scan.terraform.LookUpSearch;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import io.jenkins.plugins.stackorder.scan.terraform.ScannedCode;
import io.jenkins.plugins.stackorder.scan.terraform.TerraformCode;
import io.jenkins.plugins.stackorder.scan.tree.FileTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ForkJoinTask;

/** Scans a tree of files and builds its graph. */
final class RepositoryScanner {
    private final Tree tree;
    private final SortedMap<String, FileTree.Kind> files;
    private final ScanWarnings warnings;
    private final String repo;
    private final String absoluteRoot;
    private final ScanPermissions permissions;
    private boolean hasDataSources;

    /** @param absoluteRoot where the tool finds the files, for {@code path.cwd} and {@code abspath} */
    RepositoryScanner(FileTree source, String repo, String absoluteRoot, ScanPermissions permissions) {
        this.permissions = permissions;
        tree = new Tree(source);
        warnings = new ScanWarnings(tree.memory());
        files = tree.walk(TreePath.ROOT);
        this.repo = repo;
        this.absoluteRoot = absoluteRoot;
    }

    Tree tree() {
        return tree;
    }

    SortedMap<String, FileTree.Kind> files() {
        return files;
    }

    RootConfig config() {
        return new ConfigFiles(tree, warnings).root();
    }

    ScanContext context(Collection<StackKey> requested) {
        return new ScanContext(
                tree,
                files,
                config(),
                repo,
                absoluteRoot,
                permissions,
                new TerraformCode(tree, repo, absoluteRoot, warnings)
                        .withCallerVariables(
                                permissions instanceof ScanPermissions.Local local ? local.environment() : Map.of()),
                warnings,
                requested);
    }

    /** Whether the last scan found a data source that may look something up. */
    boolean hasDataSources() {
        return hasDataSources;
    }

    ScanPermissions permissions() {
        return permissions;
    }

    /** @param requested keys that a user named, among which may be ad hoc workspaces */
    Scan scan(String sha, Collection<StackKey> requested) {
        tree.digestWhileReading();
        return scan(sha, requested, true);
    }

    Graph graphWithoutHashes() {
        return scan("", List.of(), false).graph();
    }

    /** Exceeding the memory budget is reported in place of any other error, which may only follow from it. */
    private Scan scan(String sha, Collection<StackKey> requested, boolean hashed) {
        try {
            return graph(sha, requested, hashed);
        } finally {
            tree.memory().check();
        }
    }

    private Scan graph(String sha, Collection<StackKey> requested, boolean hashed) {
        ScanContext context = context(requested);
        RootConfig config = context.config();
        TerraformCode code = context.code();
        List<ScannedCode> scanned = new ArrayList<>();
        Set<String> claimed = new HashSet<>();
        for (StackSource source : StackSource.all()) {
            StackSource.Found found = source.find(context);
            scanned.addAll(found.stacks());
            claimed.addAll(found.claimed());
            found.stacks()
                    .forEach(stack -> claimed.add(stack.instance().settings().path()));
        }
        new Discovery(
                        tree,
                        config,
                        code,
                        claimed,
                        warnings,
                        stack -> scanned.add(context.countMemory(code.scanStack(stack))))
                .findAll(files, requested);
        requireDistinct(scanned);
        if (!code.errors().isEmpty()) {
            throw new DiagnosticException(code.errors());
        }
        LookUpSearch search = new LookUpSearch(code, scanned);
        LookUpMatcher lookUps = search.run();
        hasDataSources = search.sawDataSources();
        Map<String, String> digests = hashed ? digests() : Map.of();
        ForkJoinTask<String> treeHash =
                ForkJoinTask.adapt(() -> hashed ? hash(digests) : "").fork();
        Dependencies dependencies = new Dependencies(repo, absoluteRoot, scanned, lookUps, warnings);
        WatchPaths watches = new WatchPaths(context, scanned);
        List<Stack> stacks = scanned.stream()
                .map(stack -> dependencies.link(stack, watches.of(stack)))
                .toList();
        List<Edge> edges = new ArrayList<>(dependencies.edges());
        edges.addAll(code.moduleEdges());
        edges.replaceAll(edge ->
                new Edge(edge.from(), edge.to(), edge.type(), tree.sourceLocation(edge.location()), edge.meta()));
        Graph.Origin origin = new Graph.Origin(repo, sha, treeHash.join());
        tree.warnings().forEach(warnings::add);
        List<Diagnostic> placed = warnings.all().stream()
                .map(warning -> Diagnostic.warning(
                        Optional.ofNullable(warning.location())
                                .map(tree::sourceLocation)
                                .orElse(null),
                        warning.message()))
                .toList();
        return new Scan(config, new Graph(origin, stacks, code.modules(), edges, placed), lookUps.unmatched());
    }

    private static void requireDistinct(List<ScannedCode> stacks) {
        Discovery.requireWithinLimit(stacks.size());
        Map<String, ScannedCode> byKey = new HashMap<>();
        for (ScannedCode stack : stacks) {
            ScannedCode first = byKey.put(stack.instance().key(), stack);
            if (first != null) {
                throw new DiagnosticException(
                        stack.backendLocation(),
                        "This and " + first.backendLocation() + " both define the stack "
                                + stack.instance().key() + ". Move one of them to another directory.");
            }
        }
    }

    String treeHash() {
        return hash(digests());
    }

    private static String hash(Map<String, String> digests) {
        return Sha256.of(new TreeMap<>(digests));
    }

    private Map<String, String> digests() {
        Map<String, String> digests = new LinkedHashMap<>();
        files.forEach((path, kind) -> {
            if (kind != FileTree.Kind.DIRECTORY && StackSource.isInput(path)) {
                digests.put(path, tree.digest(path, TerraformCode.MAX_FILE_BYTES + 1));
            }
        });
        return digests;
    }
}
