package io.jenkins.plugins.stackorder.graph;

import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Works out which stacks of a graph a change or a request is about. */
@Restricted(NoExternalUse.class)
public final class AffectedStacks {
    private final Graph graph;
    private final SortedMap<String, Set<Reason>> reasons = new TreeMap<>();
    private final Map<String, SortedSet<String>> via = new HashMap<>();
    private final SortedSet<String> removed = new TreeSet<>();
    private final List<Diagnostic> warnings = new ArrayList<>();

    private final List<Edge> missed = new ArrayList<>();

    public AffectedStacks(Graph graph) {
        this.graph = graph;
    }

    /** Adds the stacks that own, watch or use these paths, and returns the paths that concern none. */
    public List<String> addChangedPaths(Collection<String> paths) {
        return new PathIndex(graph).match(paths, this);
    }

    /** Adds only the stacks that are known to read these files, and returns the files that one reads. */
    public List<String> addReadersOf(Collection<String> paths) {
        return paths.isEmpty() ? List.of() : new PathIndex(graph).matchReads(paths, this);
    }

    /** Adds a stack whose settings the root configuration changed. */
    public void addReconfigured(String key) {
        add(key, Reason.CONFIG);
    }

    /** Adds a stack that differs from what was last applied to it. */
    public void addUnapplied(String key) {
        add(key, Reason.UNAPPLIED);
    }

    /** Notes an edge whose upstream was applied without its dependent, which {@link #propagate} then adds. */
    public void addMissedEdge(Edge edge) {
        missed.add(edge);
    }

    public boolean isRemoved(String key) {
        return removed.contains(key);
    }

    /** Adds a stack that another {@code AffectedStacks} has found, with its reasons. */
    public void addAffected(AffectedStack stack) {
        stack.reasons().forEach(reason -> add(stack.key(), reason, stack.via().toArray(String[]::new)));
    }

    public void markRemoved(String key) {
        removed.add(key);
    }

    public void warn(Diagnostic warning) {
        warnings.add(warning);
    }

    /** Adds everything that depends on or reads a stack added so far, at any distance along these edges. */
    public void propagate(Predicate<Edge> follows) {
        missed.stream().filter(follows).forEach(this::addDependent);
        Deque<String> queue = new ArrayDeque<>(reasons.keySet());
        while (!queue.isEmpty()) {
            String upstream = queue.remove();
            for (Edge edge : graph.edgesTo(Node.stack(upstream))) {
                if (!follows.test(edge)) {
                    continue;
                }
                String dependent = edge.from().key();
                if (!reasons.containsKey(dependent)) {
                    queue.add(dependent);
                }
                addDependent(edge);
            }
        }
    }

    private void addDependent(Edge edge) {
        add(
                edge.from().key(),
                edge.type() == Edge.Type.LOOKS_UP
                        ? Reason.LOOKS_UP
                        : edge.inferred() ? Reason.READS_STATE : Reason.DEPENDENT,
                edge.to().key());
    }

    /** The stacks added so far, sorted. */
    public Set<String> keys() {
        return new TreeSet<>(reasons.keySet());
    }

    /** Keeps only these stacks. One that nothing has affected is there because it was requested. */
    public void limitTo(Set<String> keys) {
        reasons.keySet().retainAll(keys);
        keys.forEach(key -> reasons.putIfAbsent(key, EnumSet.of(Reason.REQUESTED)));
    }

    /** @param viaKeys the stacks through which it is affected */
    public void add(String key, Reason reason, String... viaKeys) {
        reasons.computeIfAbsent(key, absent -> EnumSet.noneOf(Reason.class)).add(reason);
        via.computeIfAbsent(key, absent -> new TreeSet<>()).addAll(List.of(viaKeys));
    }

    public Resolution resolution() {
        List<Cycle> cycles = graph.ordering().cyclesAmong(reasons.keySet());
        Map<String, Ordering.Position> positions =
                cycles.isEmpty() ? graph.ordering().places(reasons.keySet()) : Map.of();
        List<AffectedStack> affected = new ArrayList<>();
        reasons.forEach((key, why) -> {
            Ordering.Position position = positions.getOrDefault(key, new Ordering.Position(0, List.of()));
            List<String> viaKeys = List.copyOf(via.getOrDefault(key, Collections.emptySortedSet()));
            // A reason from the diff is more specific, so it takes precedence.
            boolean explained = why.stream().anyMatch(reason -> reason.isDirect() && reason != Reason.UNAPPLIED);
            List<Reason> listed = why.stream()
                    .filter(reason -> !explained || reason != Reason.UNAPPLIED)
                    .toList();
            affected.add(new AffectedStack(key, position.wave(), listed, viaKeys, position.upstreams()));
        });
        affected.sort(Comparator.comparingInt(AffectedStack::wave));
        return new Resolution(
                List.copyOf(affected),
                cycles,
                List.copyOf(removed),
                Stream.concat(graph.warnings().stream(), warnings.stream()).toList());
    }
}
