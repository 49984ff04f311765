package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.AffectedStacks;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.ownership.OwnershipIndex;
import io.jenkins.plugins.stackorder.scan.Checkout;
import io.jenkins.plugins.stackorder.scan.ExtraSelection;
import io.jenkins.plugins.stackorder.scan.Fingerprints;
import io.jenkins.plugins.stackorder.scan.ResolvedSelection;
import io.jenkins.plugins.stackorder.scan.Scan;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.LastApply;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The apply history of each stack. Compared with a checkout, it finds the stacks that need a plan although the diff
 * does not touch them.
 *
 * @param learnt the edges that earlier plans and applies have shown
 */
@Restricted(NoExternalUse.class)
public record LastApplied(Map<String, ApplyHistory> stacks, LearntEdges learnt) {
    public static final LastApplied NOTHING = new LastApplied(Map.of(), LearntEdges.NONE);

    /**
     * Leaves out the stacks that a pull request has locked: until it is merged, they differ from every other branch.
     */
    public static LastApplied of(RepoStore repo) throws IOException {
        Map<String, ApplyHistory> stacks = new HashMap<>(repo.applyHistories());
        repo.locks().stream()
                .filter(lock -> lock.pull() > 0)
                .map(StackLock::stackKey)
                .forEach(stacks::remove);
        return new LastApplied(stacks, new OwnershipIndex(repo).learntEdges());
    }

    /** For a selection to which the histories add nothing. */
    public static LastApplied edgesOf(RepoStore repo) throws IOException {
        return new LastApplied(Map.of(), new OwnershipIndex(repo).learntEdges());
    }

    /** Resolves the selection. Stacks are added only to a selection by diff. */
    public ResolvedSelection resolve(Checkout checkout, Selection selection) throws IOException {
        return checkout.with(learnt)
                .resolve(
                        selection,
                        stacks.isEmpty()
                                ? ExtraSelection.NONE
                                : (scan, base, affectedStacks) ->
                                        addUnapplied(checkout.root(), scan, base, affectedStacks));
    }

    private void addUnapplied(Path root, Scan scan, String base, AffectedStacks affectedStacks) throws IOException {
        Graph graph = scan.graph();
        Fingerprints committed = Fingerprints.committed(root, scan);
        Fingerprints present = committed.withUncommitted(root);
        Set<String> directories =
                graph.stacks().stream().map(stack -> stack.settings().path()).collect(Collectors.toSet());
        Map<String, String> gone = new TreeMap<>();
        stacks.forEach((key, history) -> {
            LastApply last = history.last();
            if (last != null && graph.has(key)) {
                Stack stack = graph.stack(key);
                if (!last.fullyApplied(committed.of(stack)) && !last.fullyApplied(present.of(stack))) {
                    affectedStacks.addUnapplied(key);
                }
                findMissedChanges(graph, key, affectedStacks);
            } else if (last != null && !directories.contains(StackKey.parse(key).path())) {
                // A workspace that was only named is in no graph either, but its directory is.
                gone.put(key, last.commit());
            }
        });
        if (!gone.isEmpty()) {
            warnOfRemovedSinceApply(root, base, gone, affectedStacks);
        }
    }

    private void findMissedChanges(Graph graph, String key, AffectedStacks affectedStacks) {
        ApplyHistory own = stacks.get(key);
        Set<String> dependsOn = Set.copyOf(graph.dependsOn(key));
        for (Edge edge : graph.edgesFrom(Node.stack(key))) {
            ApplyHistory upstream = stacks.get(edge.to().key());
            if (upstream != null && edge.type() != Edge.Type.USES_MODULE) {
                Instant changed = edge.type() == Edge.Type.LOOKS_UP
                                || dependsOn.contains(edge.to().key())
                        ? upstream.changedAt()
                        : upstream.outputsChangedAt();
                if (changed.isAfter(own.settledAt())) {
                    affectedStacks.addMissedEdge(edge);
                }
            }
        }
    }

    /** A stack that was added, applied and taken out again since the base is in neither end of the diff. */
    private static void warnOfRemovedSinceApply(
            Path root, String base, Map<String, String> gone, AffectedStacks affectedStacks) throws IOException {
        Set<String> commits = Set.copyOf(Repository.require(root).commitsSince(base));
        gone.forEach((key, commit) -> {
            if (commits.contains(commit) && !affectedStacks.isRemoved(key)) {
                affectedStacks.warn(
                        Diagnostic.warning(
                                null,
                                key + " was applied at commit " + commit.substring(0, 7) + ", and is no stack any more."
                                        + " What it made lives on. Unless another stack has its state now, destroy it from that commit."));
            }
        });
    }
}
