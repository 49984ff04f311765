package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.Sha256;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.terraform.Codebase;
import io.jenkins.plugins.stackorder.scan.terraform.Findings;
import io.jenkins.plugins.stackorder.scan.terraform.Warnings;
import io.jenkins.plugins.stackorder.scan.tree.FileTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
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

/** One pass over a tree of files, from which its graph is made. */
final class Survey {
    private final Tree tree;
    private final SortedMap<String, FileTree.Kind> files;
    private final Warnings warnings;
    private final String repo;
    private final String absoluteRoot;
    private final Reach reach;

    /** @param absoluteRoot where the tool finds the files, for {@code path.cwd} and {@code abspath} */
    Survey(FileTree source, String repo, String absoluteRoot, Reach reach) {
        this.reach = reach;
        tree = new Tree(source);
        warnings = new Warnings(tree.memory());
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

    Terrain terrain(Collection<StackKey> requested) {
        return new Terrain(
                tree,
                files,
                config(),
                repo,
                absoluteRoot,
                reach,
                new Codebase(tree, repo, absoluteRoot, warnings),
                warnings,
                requested);
    }

    Reach reach() {
        return reach;
    }

    /** @param requested keys that a user named, among which may be ad hoc workspaces */
    Scan scan(String sha, Collection<StackKey> requested) {
        tree.digestWhileReading();
        return scan(sha, requested, true);
    }

    Graph outline() {
        return scan("", List.of(), false).graph();
    }

    /** A refusal for memory comes first: what else went wrong may only follow from it. */
    private Scan scan(String sha, Collection<StackKey> requested, boolean hashed) {
        try {
            return graph(sha, requested, hashed);
        } finally {
            tree.memory().check();
        }
    }

    private Scan graph(String sha, Collection<StackKey> requested, boolean hashed) {
        Terrain terrain = terrain(requested);
        RootConfig config = terrain.config();
        Codebase code = terrain.code();
        List<Findings> findings = new ArrayList<>();
        Set<String> claimed = new HashSet<>();
        for (StackSource source : StackSource.all()) {
            StackSource.Found found = source.find(terrain);
            findings.addAll(found.stacks());
            claimed.addAll(found.claimed());
            found.stacks()
                    .forEach(stack -> claimed.add(stack.instance().settings().path()));
        }
        new Discovery(tree, config, code, claimed, warnings, stack -> findings.add(terrain.held(code.examine(stack))))
                .findAll(files, requested);
        requireDistinct(findings);
        if (!code.errors().isEmpty()) {
            throw new DiagnosticException(code.errors());
        }
        Map<String, String> digests = hashed ? digests() : Map.of();
        ForkJoinTask<String> treeHash =
                ForkJoinTask.adapt(() -> hashed ? hash(digests) : "").fork();
        Dependencies dependencies = new Dependencies(repo, absoluteRoot, findings, warnings);
        WatchPaths watches = new WatchPaths(tree, files, findings, code.modules());
        List<Stack> stacks = findings.stream()
                .map(stack -> dependencies.link(stack, watches.of(stack)))
                .toList();
        List<Edge> edges = new ArrayList<>(dependencies.edges());
        edges.addAll(code.moduleEdges());
        edges.replaceAll(
                edge -> new Edge(edge.from(), edge.to(), edge.type(), tree.origin(edge.location()), edge.meta()));
        Graph.Origin origin = new Graph.Origin(repo, sha, treeHash.join());
        tree.warnings().forEach(warnings::add);
        List<Diagnostic> placed = warnings.all().stream()
                .map(warning -> Diagnostic.warning(
                        Optional.ofNullable(warning.location())
                                .map(tree::origin)
                                .orElse(null),
                        warning.message()))
                .toList();
        return new Scan(config, new Graph(origin, stacks, code.modules(), edges, placed));
    }

    private static void requireDistinct(List<Findings> stacks) {
        Discovery.requireWithinLimit(stacks.size());
        Map<String, Findings> byKey = new HashMap<>();
        for (Findings stack : stacks) {
            Findings first = byKey.put(stack.instance().key(), stack);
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
                digests.put(path, tree.digest(path, Codebase.MAX_FILE_BYTES + 1));
            }
        });
        return digests;
    }
}
