package io.jenkins.plugins.stackorder.graph;

import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The order in which stacks are destroyed: each after everything that depends, or depended, on it. */
@Restricted(NoExternalUse.class)
public final class DestroyOrder {
    private DestroyOrder() {}

    /**
     * @param graphs of the commits that have the stacks' code
     * @param surviving the stacks of the run that stay; they are applied before a stack that they depended on is
     *     destroyed
     * @throws DiagnosticException if the graphs contradict each other
     */
    public static List<AffectedStack> of(Collection<Graph> graphs, Set<String> toDestroy, Set<String> surviving) {
        Map<String, SortedSet<String>> first = new TreeMap<>();
        toDestroy.forEach(key -> first.put(key, new TreeSet<>()));
        graphs.stream()
                .filter(graph -> toDestroy.stream().anyMatch(graph::has))
                .forEach(graph -> addDependents(graph, surviving, first));
        Map<String, Long> waiting = new HashMap<>();
        Map<String, List<String>> later = new HashMap<>();
        Deque<String> ready = new ArrayDeque<>();
        first.forEach((key, dependents) -> {
            dependents.forEach(dependent -> later.computeIfAbsent(dependent, absent -> new ArrayList<>())
                    .add(key));
            waiting.put(key, dependents.stream().filter(toDestroy::contains).count());
            if (waiting.get(key) == 0) {
                ready.add(key);
            }
        });
        List<AffectedStack> order = new ArrayList<>();
        while (!ready.isEmpty()) {
            String key = ready.remove();
            waiting.remove(key);
            order.add(new AffectedStack(key, 0, List.of(Reason.REQUESTED), List.of(), List.copyOf(first.get(key))));
            for (String upstream : later.getOrDefault(key, List.of())) {
                if (waiting.merge(upstream, -1L, Long::sum) == 0) {
                    ready.add(upstream);
                }
            }
        }
        if (!waiting.isEmpty()) {
            throw new DiagnosticException(
                    String.join(", ", new TreeSet<>(waiting.keySet()))
                            + " have needed each other at different commits, so they have no order. Destroy them one at a time.");
        }
        return order;
    }

    private static void addDependents(Graph graph, Set<String> surviving, Map<String, SortedSet<String>> toDestroy) {
        AffectedStacks affectedStacks = new AffectedStacks(graph);
        affectedStacks.limitTo(Stream.concat(toDestroy.keySet().stream(), surviving.stream())
                .filter(graph::has)
                .collect(Collectors.toSet()));
        Resolution resolution = affectedStacks.resolution();
        resolution.requireAcyclic();
        Map<String, Set<String>> dependents = new HashMap<>();
        for (int i = resolution.affected().size() - 1; i >= 0; i--) {
            AffectedStack stack = resolution.affected().get(i);
            Set<String> first = dependents.getOrDefault(stack.key(), Set.of());
            boolean destroyed = toDestroy.containsKey(stack.key());
            for (String upstream : stack.upstreams()) {
                Set<String> others = dependents.computeIfAbsent(upstream, key -> new HashSet<>());
                others.add(stack.key());
                others.addAll(destroyed ? Set.of() : first);
            }
            if (destroyed) {
                toDestroy.get(stack.key()).addAll(first);
            }
        }
    }
}
