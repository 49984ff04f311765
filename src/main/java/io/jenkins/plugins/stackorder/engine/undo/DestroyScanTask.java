package io.jenkins.plugins.stackorder.engine.undo;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.config.StackPatterns;
import io.jenkins.plugins.stackorder.engine.StackKinds;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.graph.Move;
import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.scan.Checkout;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.scan.move.GitHistory;
import io.jenkins.plugins.stackorder.scan.move.MoveSelection;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Finds the stacks that a user wants destroyed, in the checkout or in its history.
 *
 * @param typed keys or globs
 * @param applied by key, the commit at which each stack was last applied
 * @param doneMoves the identities of the entries of {@code moved} that are known to be done
 */
record DestroyScanTask(
        String repo,
        List<String> typed,
        List<String> environments,
        Map<String, String> applied,
        Set<String> doneMoves,
        LearntEdges learnt,
        Map<String, String> environment)
        implements AgentTask<ChosenStacks> {
    @Override
    public ChosenStacks run(Path root) throws IOException {
        StackVersions versions = new StackVersions(root, repo, environment, learnt);
        Map<String, String> commits = new TreeMap<>();
        for (String text : typed) {
            commits.putAll(find(versions, text));
        }
        Map<String, String> found = new HashMap<>();
        for (Map.Entry<String, String> stack : commits.entrySet()) {
            found.put(
                    stack.getKey(),
                    versions.graphOf(stack.getValue())
                            .stack(stack.getKey())
                            .settings()
                            .environment());
        }
        commits.keySet().retainAll(StackPatterns.inEnvironments(found, environments, "named stack"));
        requireNoMoveOut(root, versions.scan().graph(), commits.keySet());
        for (Map.Entry<String, String> stack : Map.copyOf(commits).entrySet()) {
            StackKinds.ownedBy(versions.graphOf(stack.getValue()), stack.getKey())
                    .forEach(owned -> commits.putIfAbsent(owned, stack.getValue()));
        }
        return versions.choose(Set.of(), commits, false);
    }

    private void requireNoMoveOut(Path root, Graph graph, Set<String> keys) throws IOException {
        MoveSelection selection = new MoveSelection(
                graph, List.of(), doneMoves, new GitHistory(Checkout.open(root, repo), environment, List.of()));
        selection.follow(keys);
        Optional<Move> open = selection.moves().values().stream()
                .flatMap(moves -> moves.entries().stream())
                .filter(move -> keys.contains(move.source()) && !keys.contains(move.destination()))
                .findFirst();
        if (open.isPresent()) {
            Move move = open.get();
            throw new DiagnosticException(move.location() + ": moved: " + move.source()
                    + " may still hold what is to move to " + move.destination() + ". Plan and apply "
                    + move.destination() + " first, or remove this entry.");
        }
    }

    /** A glob that matches removed stacks means only those, so that cleaning up after them takes no live one along. */
    private Map<String, String> find(StackVersions versions, String text) throws IOException {
        Graph graph = versions.scan().graph();
        String key = StackKey.normalize(text);
        if (graph.has(key)) {
            return Map.of(key, "");
        }
        boolean glob = StackPatterns.isGlob(key);
        Map<String, String> found = new HashMap<>();
        for (String commit : commitsToSearch(versions, key, glob)) {
            Graph former = versions.graphAt(commit).orElse(graph);
            for (String match : StackPatterns.matching(key, StackVersions.keysOf(former))) {
                if (!graph.has(match)
                        && (glob ? versions.ownersOfState(former.stack(match)).isEmpty() : match.equals(key))) {
                    found.putIfAbsent(match, commit);
                }
            }
        }
        if (found.isEmpty()) {
            (glob
                            ? StackPatterns.requireMatching(text, StackVersions.keysOf(graph), "stack")
                            : List.of(graph.requireKey(text)))
                    .forEach(live -> found.put(live, ""));
        }
        return found;
    }

    /** The code that was last applied comes first, as its backend is the one that holds the resources. */
    private Set<String> commitsToSearch(StackVersions versions, String key, boolean glob) throws IOException {
        Repository git = versions.git();
        Set<String> commits = new LinkedHashSet<>();
        StackPatterns.matching(key, applied.keySet()).stream()
                .filter(match -> !versions.scan().graph().has(match))
                .forEach(match -> commits.add(applied.get(match)));
        Optional<String> branch = git.defaultCommit();
        if (branch.isPresent()) {
            git.sharedCommit(branch.get()).ifPresent(commits::add);
        }
        if (!glob) {
            git.beforeDeletionOf(StackKey.withoutInstance(key)).ifPresent(commits::add);
        }
        return commits;
    }

    @Override
    public Class<ChosenStacks> resultType() {
        return ChosenStacks.class;
    }
}
