package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Impact;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.scan.Checkout;
import io.jenkins.plugins.stackorder.scan.Fingerprints;
import io.jenkins.plugins.stackorder.scan.Resolved;
import io.jenkins.plugins.stackorder.scan.Scan;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.scan.Supplement;
import io.jenkins.plugins.stackorder.store.History;
import io.jenkins.plugins.stackorder.store.LastApply;
import io.jenkins.plugins.stackorder.store.Lock;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What a store has applied. Held against a checkout, it finds the stacks that need a plan though no diff shows it. */
public record LastApplied(Map<String, History> stacks) {
    public static final LastApplied NOTHING = new LastApplied(Map.of());

    /** A stack that a pull request holds is ahead of every branch but its own, until that is merged. */
    public static LastApplied of(RepoStore repo) throws IOException {
        Map<String, History> stacks = new HashMap<>(repo.histories());
        repo.locks().stream()
                .filter(lock -> lock.pull() > 0)
                .map(Lock::stackKey)
                .forEach(stacks::remove);
        return new LastApplied(stacks);
    }

    /** Only a selection by the diff gains stacks. */
    public Resolved resolve(Checkout checkout, Selection selection) throws IOException {
        return checkout.resolve(
                selection,
                stacks.isEmpty() ? Supplement.NONE : (scan, base, impact) -> add(checkout.root(), scan, base, impact));
    }

    private void add(Path root, Scan scan, String base, Impact impact) throws IOException {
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
                if (!last.gave(committed.of(stack)) && !last.gave(present.of(stack))) {
                    impact.unapplied(key);
                }
                findMissedChanges(graph, key, impact);
            } else if (last != null && !directories.contains(StackKey.parse(key).path())) {
                // A workspace that was only named is in no graph either, but its directory is.
                gone.put(key, last.commit());
            }
        });
        if (!gone.isEmpty()) {
            warnOfVanished(root, base, gone, impact);
        }
    }

    private void findMissedChanges(Graph graph, String key, Impact impact) {
        History own = stacks.get(key);
        Set<String> dependsOn = Set.copyOf(graph.dependsOn(key));
        for (Edge edge : graph.edgesFrom(Node.stack(key))) {
            History upstream = stacks.get(edge.to().key());
            if (upstream != null && edge.type() != Edge.Type.USES_MODULE) {
                Instant changed =
                        dependsOn.contains(edge.to().key()) ? upstream.changedAt() : upstream.outputsChangedAt();
                if (changed.isAfter(own.settledAt())) {
                    impact.missed(edge);
                }
            }
        }
    }

    /** A stack that was added, applied and taken out again since the base is in neither end of the diff. */
    private static void warnOfVanished(Path root, String base, Map<String, String> gone, Impact impact)
            throws IOException {
        Set<String> commits = Set.copyOf(Retrospection.git(root).commitsSince(base));
        gone.forEach((key, commit) -> {
            if (commits.contains(commit) && !impact.removes(key)) {
                impact.warn(
                        Diagnostic.warning(
                                null,
                                key + " was applied at commit " + commit.substring(0, 7) + ", and is no stack any more."
                                        + " What it made lives on. Unless another stack has its state now, destroy it from that commit."));
            }
        });
    }
}
