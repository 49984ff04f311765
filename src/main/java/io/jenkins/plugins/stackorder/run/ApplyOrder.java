package io.jenkins.plugins.stackorder.run;

import io.jenkins.plugins.stackorder.graph.Components;
import io.jenkins.plugins.stackorder.run.Removal.Weight;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The order of an apply. Upstreams go first, but a dependent goes before an upstream that takes away what it lets go
 * of. Where reasons for both directions form a cycle, the weaker ones give way; if both are certain, that is a conflict.
 */
public final class ApplyOrder {
    /** A dependent that lets go of something that an upstream takes away. */
    public record Pair(String dependent, String upstream) {}

    private record Arc(int first, int then, Weight weight, boolean reversed) {}

    private final List<StackRecord> planned;
    private final Map<String, Integer> positions = new HashMap<>();
    private final List<Arc> kept = new ArrayList<>();
    private final List<Pair> conflicts = new ArrayList<>();

    /**
     * @param planned in the order of the plan run, with its upstreams
     * @param selected tells the stacks that are to be applied
     * @param byValue whether the plan of a dependent drops a value that stands for something an upstream destroys
     */
    public ApplyOrder(
            List<StackRecord> planned, Predicate<String> selected, BiPredicate<StackRecord, StackRecord> byValue) {
        this.planned = planned;
        planned.forEach(stack -> positions.put(stack.key(), positions.size()));
        List<Arc> reversed = releases(byValue).stream()
                // Who applies an upstream alone overrules a guess.
                .filter(arc -> arc.weight() == Weight.LETS_GO_BY_VALUE || selected.test(key(arc.first())))
                .toList();
        if (!reversed.isEmpty()) {
            choose(Stream.concat(reversed.stream(), needs(reversed).stream()).toList());
        }
    }

    /** Those that need both directions. They stay in the usual order. */
    public List<Pair> conflicts() {
        return conflicts;
    }

    /** Those in which the dependent goes first. */
    public List<Pair> reversals() {
        return kept.stream().filter(Arc::reversed).map(this::pair).toList();
    }

    /** The stacks with their waves and upstreams for the apply, by wave and then key. */
    public List<StackRecord> stacks() {
        if (reversals().isEmpty()) {
            return planned;
        }
        List<List<Integer>> awaited = awaited(kept);
        int[] rank = Components.of(awaited);
        int[] waves = new int[rank.length];
        List<StackRecord> placed = new ArrayList<>();
        for (int at : IntStream.range(0, rank.length)
                .boxed()
                .sorted(Comparator.comparingInt(i -> rank[i]))
                .toList()) {
            waves[at] = awaited.get(at).stream()
                    .mapToInt(first -> waves[first] + 1)
                    .max()
                    .orElse(0);
            List<String> first =
                    awaited.get(at).stream().map(this::key).distinct().sorted().toList();
            placed.add(planned.get(at).as(planned.get(at).subject().placed(waves[at], first)));
        }
        placed.sort(
                Comparator.comparingInt((StackRecord stack) -> stack.subject().wave())
                        .thenComparing(StackRecord::key));
        return placed;
    }

    private List<Arc> releases(BiPredicate<StackRecord, StackRecord> byValue) {
        List<Set<Integer>> dependents = Stream.<Set<Integer>>generate(HashSet::new)
                .limit(planned.size())
                .toList();
        for (int at = 0; at < planned.size(); at++) {
            Subject stack = planned.get(at).subject();
            int dependent = at;
            // A stack that is being destroyed has its dependents for upstreams.
            Stream.concat(
                            stack.destroys() ? Stream.empty() : stack.upstreams().stream(),
                            stack.relations().formerUpstreams().stream())
                    .filter(positions::containsKey)
                    .forEach(upstream -> dependents.get(positions.get(upstream)).add(dependent));
        }
        List<Arc> arcs = new ArrayList<>();
        for (int upstream = 0; upstream < planned.size(); upstream++) {
            if (Removal.mayTakeAway(planned.get(upstream))) {
                releasesOf(upstream, dependents, byValue, arcs);
            }
        }
        return arcs;
    }

    /** A value may be passed on through other stacks. Past one that destroys and goes first, order follows from its own. */
    private void releasesOf(
            int upstream,
            List<Set<Integer>> dependents,
            BiPredicate<StackRecord, StackRecord> byValue,
            List<Arc> arcs) {
        Set<Integer> seen = new HashSet<>(Set.of(upstream));
        Deque<Integer> open = new ArrayDeque<>(seen);
        while (!open.isEmpty()) {
            int above = open.remove();
            for (int at :
                    dependents.get(above).stream().sorted().filter(seen::add).toList()) {
                Optional<Weight> weight =
                        new Removal(planned.get(at), planned.get(upstream)).release(above == upstream, byValue);
                weight.ifPresent(found -> arcs.add(new Arc(at, upstream, found, true)));
                if (Removal.destroys(planned.get(upstream))
                        && (weight.isEmpty() || !Removal.destroys(planned.get(at)))) {
                    open.add(at);
                }
            }
        }
    }

    private List<Arc> needs(List<Arc> reversed) {
        Set<Integer> lettingGo = new HashSet<>();
        reversed.forEach(arc -> lettingGo.add(arc.first()));
        List<Arc> arcs = new ArrayList<>();
        for (int at = 0; at < planned.size(); at++) {
            for (String key : planned.get(at).subject().upstreams()) {
                int upstream = positions.get(key);
                Weight weight = new Removal(planned.get(at), planned.get(upstream)).need();
                arcs.add(new Arc(
                        upstream,
                        at,
                        weight == Weight.USUAL && lettingGo.contains(at) ? Weight.NOT_FOR_THIS_ONE : weight,
                        false));
            }
        }
        return arcs;
    }

    /** From the strongest reason down, keeps the arcs that are in no cycle with those kept so far. */
    private void choose(List<Arc> arcs) {
        for (Weight weight :
                Stream.of(Weight.values()).sorted(Comparator.reverseOrder()).toList()) {
            List<Arc> offered =
                    arcs.stream().filter(arc -> arc.weight() == weight).toList();
            int[] component = Components.of(
                    awaited(Stream.concat(kept.stream(), offered.stream()).toList()));
            for (Arc arc : offered) {
                if (component[arc.first()] != component[arc.then()]) {
                    kept.add(arc);
                } else if (weight.isCertain()) {
                    conflicts.add(pair(arc));
                }
            }
        }
    }

    private List<List<Integer>> awaited(List<Arc> arcs) {
        List<List<Integer>> awaited = Components.lists(planned.size());
        arcs.forEach(arc -> awaited.get(arc.then()).add(arc.first()));
        return awaited;
    }

    private Pair pair(Arc reversed) {
        return new Pair(key(reversed.first()), key(reversed.then()));
    }

    private String key(int position) {
        return planned.get(position).key();
    }
}
