package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.store.DocumentStore;
import io.jenkins.plugins.stackorder.store.Graphs;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A repository's dependencies on stacks of other repositories, and its applies of which dependent repositories have not
 * been notified yet.
 */
@Restricted(NoExternalUse.class)
public final class CrossRepoDependencies {
    private static final String NAME = "ties";
    private static final String APPLIES = "applies";

    /** Older entries are dropped, as nothing consumes them in the command line's store. */
    private static final Duration NOTIFY_WITHIN = Duration.ofDays(1);

    private record Dependency(String stack, String upstream) {}

    private record Edges(List<Dependency> ties) {}

    /** @param runs when each ended */
    private record Applies(Map<String, Instant> runs) {}

    private final RepoStore repo;
    private final DocumentStore documents;

    public CrossRepoDependencies(RepoStore repo) {
        this.repo = repo;
        this.documents = repo.documents(NAME);
    }

    /** Whether two repositories have the same owner. By default only those are notified of each other's changes. */
    public static boolean haveSameOwner(String repo, String other) {
        return repo.split("/")[0].equalsIgnoreCase(other.split("/")[0]);
    }

    /**
     * The stacks of other repositories that depend directly on these, by repository.
     *
     * @param related whether a repository may be notified of changes in {@code upstream}
     */
    public static SortedMap<String, SortedSet<String>> dependents(
            Store store, String upstream, Collection<String> keys, Predicate<String> related) throws IOException {
        return dependents(store, upstream, keys, related, false);
    }

    /** As {@link #dependents}, and also of the repositories that only plain jobs or the command line have planned. */
    public static SortedMap<String, SortedSet<String>> allDependents(
            Store store, String upstream, Collection<String> keys, Predicate<String> related) throws IOException {
        return dependents(store, upstream, keys, related, true);
    }

    private static SortedMap<String, SortedSet<String>> dependents(
            Store store, String upstream, Collection<String> keys, Predicate<String> related, boolean fromGraphs)
            throws IOException {
        SortedMap<String, SortedSet<String>> found = new TreeMap<>();
        Set<String> wanted = Set.copyOf(keys);
        for (RepoStore other : wanted.isEmpty() ? List.<RepoStore>of() : store.repos()) {
            for (Dependency dependency : related.test(other.name())
                    ? new CrossRepoDependencies(other).edges(fromGraphs)
                    : List.<Dependency>of()) {
                StackKey target = StackKey.parse(dependency.upstream()).relativeTo(upstream);
                if (!target.isExternal() && wanted.contains(target.toString())) {
                    found.computeIfAbsent(other.name(), name -> new TreeSet<>()).add(dependency.stack());
                }
            }
        }
        return found;
    }

    /** Each as {@code owner/repo//key}. */
    public static List<String> keys(SortedMap<String, SortedSet<String>> dependents) {
        return dependents.entrySet().stream()
                .flatMap(each -> each.getValue().stream().map(key -> each.getKey() + "//" + key))
                .toList();
    }

    /** @param graph that of the default branch */
    public void recordEdges(Graph graph) throws IOException {
        List<Dependency> dependencies = graph.externalStacks().stream()
                .flatMap(key -> graph.edgesTo(Node.stack(key.toString())).stream())
                .map(edge -> new Dependency(edge.from().key(), edge.to().key()))
                .distinct()
                .toList();
        repo.exclusively(() -> {
            if (!dependencies.equals(edges())) {
                repo.runs().register();
                documents.write(NAME, new Edges(dependencies));
            }
            return dependencies;
        });
    }

    private List<Dependency> edges(boolean fromGraph) throws IOException {
        Optional<Graphs.Head> head = fromGraph
                ? repo.graphs().current().filter(known -> known.rank() != Graphs.Rank.DEFAULT_BRANCH)
                : Optional.empty();
        if (head.isEmpty()) {
            return edges();
        }
        return repo.graphs().report(head.get()).stream()
                .flatMap(graph -> graph.path("edges").valueStream())
                .filter(edge -> edge.at("/to/kind").asText().equals("stack")
                        && edge.at("/to/key").asText().contains("//"))
                .map(edge -> new Dependency(
                        edge.at("/from/key").asText(), edge.at("/to/key").asText()))
                .toList();
    }

    private List<Dependency> edges() throws IOException {
        return documents.read(NAME, Edges.class).map(Edges::ties).orElse(List.of());
    }

    /** The successful applies that have not been {@linkplain #markNotified marked as notified}, oldest first. */
    public List<String> unnotifiedApplies(Instant now) throws IOException {
        return List.copyOf(applies(now).keySet());
    }

    private SortedMap<String, Instant> applies(Instant now) throws IOException {
        SortedMap<String, Instant> runs = new TreeMap<>(
                documents.read(APPLIES, Applies.class).map(Applies::runs).orElse(Map.of()));
        runs.values().removeIf(ended -> ended.plus(NOTIFY_WITHIN).isBefore(now));
        return runs;
    }

    void recordApply(String run) throws IOException {
        change(runs -> runs.put(run, Instant.now()));
    }

    public void markNotified(String run) throws IOException {
        change(runs -> runs.remove(run));
    }

    private void change(Consumer<Map<String, Instant>> change) throws IOException {
        repo.exclusively(() -> {
            Map<String, Instant> runs = applies(Instant.now());
            change.accept(runs);
            documents.write(APPLIES, new Applies(runs));
            return runs;
        });
    }
}
