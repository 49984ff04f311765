package io.jenkins.plugins.stackorder.control;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Shelf;
import io.jenkins.plugins.stackorder.store.Store;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** What ties one repository to others: its default branch's edges to their stacks, and the applies they have yet to hear of. */
public final class Ties {
    private static final String NAME = "ties";
    private static final String APPLIES = "applies";

    /** Nobody takes them from the command line's store. */
    private static final Duration NEWS_FOR = Duration.ofDays(1);

    private record Tie(String stack, String upstream) {}

    private record Edges(List<Tie> ties) {}

    /** @param runs when each ended */
    private record Applies(Map<String, Instant> runs) {}

    private final RepoStore repo;
    private final Shelf shelf;

    public Ties(RepoStore repo) {
        this.repo = repo;
        this.shelf = repo.shelf(NAME);
    }

    /** Whether two repositories may hear of each other when no configuration says so. */
    public static boolean haveOneOwner(String repo, String other) {
        return repo.split("/")[0].equalsIgnoreCase(other.split("/")[0]);
    }

    /**
     * The stacks of other repositories that depend directly on these, by repository.
     *
     * @param related whether a repository may hear of {@code upstream}
     */
    public static SortedMap<String, SortedSet<String>> dependents(
            Store store, String upstream, Collection<String> keys, Predicate<String> related) throws IOException {
        SortedMap<String, SortedSet<String>> found = new TreeMap<>();
        Set<String> wanted = Set.copyOf(keys);
        for (RepoStore other : wanted.isEmpty() ? List.<RepoStore>of() : store.repos()) {
            for (Tie tie : related.test(other.name()) ? new Ties(other).ties() : List.<Tie>of()) {
                StackKey target = StackKey.parse(tie.upstream()).relativeTo(upstream);
                if (!target.isExternal() && wanted.contains(target.toString())) {
                    found.computeIfAbsent(other.name(), name -> new TreeSet<>()).add(tie.stack());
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
    public void follow(Graph graph) throws IOException {
        List<Tie> ties = graph.externalStacks().stream()
                .flatMap(key -> graph.edgesTo(Node.stack(key.toString())).stream())
                .map(edge -> new Tie(edge.from().key(), edge.to().key()))
                .distinct()
                .toList();
        repo.exclusively(() -> {
            if (!ties.equals(ties())) {
                repo.runs().register();
                shelf.write(NAME, new Edges(ties));
            }
            return ties;
        });
    }

    private List<Tie> ties() throws IOException {
        return shelf.read(NAME, Edges.class).map(Edges::ties).orElse(List.of());
    }

    /** The wholly successful applies that have not been {@linkplain #told told}, the oldest first. */
    public List<String> untold(Instant now) throws IOException {
        return List.copyOf(applies(now).keySet());
    }

    private SortedMap<String, Instant> applies(Instant now) throws IOException {
        SortedMap<String, Instant> runs = new TreeMap<>(
                shelf.read(APPLIES, Applies.class).map(Applies::runs).orElse(Map.of()));
        runs.values().removeIf(ended -> ended.plus(NEWS_FOR).isBefore(now));
        return runs;
    }

    void applied(String run) throws IOException {
        change(runs -> runs.put(run, Instant.now()));
    }

    public void told(String run) throws IOException {
        change(runs -> runs.remove(run));
    }

    private void change(Consumer<Map<String, Instant>> change) throws IOException {
        repo.exclusively(() -> {
            Map<String, Instant> runs = applies(Instant.now());
            change.accept(runs);
            shelf.write(APPLIES, new Applies(runs));
            return runs;
        });
    }
}
