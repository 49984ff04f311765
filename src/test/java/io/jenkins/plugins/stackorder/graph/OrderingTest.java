package io.jenkins.plugins.stackorder.graph;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Instances;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class OrderingTest {
    private static String key(int number) {
        return "s" + (100_000 + number);
    }

    private static Edge edge(int from, int to, Edge.Type type) {
        return new Edge(Node.stack(key(from)), Node.stack(key(to)), type, Location.of("x"), Map.of());
    }

    private static Graph graph(int size, List<Edge> edges) {
        List<Stack> stacks = IntStream.range(0, size)
                .mapToObj(number -> Instances.expand(RootConfig.DEFAULT, key(number), null, List.of())
                        .all()
                        .get(0))
                .map(instance -> new Stack(
                        instance,
                        new Backend("s3", Map.of(), null),
                        List.of(),
                        List.of(),
                        false,
                        List.of(),
                        Set.of(),
                        StackKindData.PLAIN,
                        SensitiveReads.NONE,
                        List.of()))
                .toList();
        return new Graph(new Graph.Origin("o/r", "", ""), stacks, List.of(), edges, List.of());
    }

    private static Resolution select(Graph graph, Set<String> keys) {
        AffectedStacks affectedStacks = new AffectedStacks(graph);
        affectedStacks.limitTo(keys);
        return affectedStacks.resolution();
    }

    /** Declared edges follow a random order unless they may be cyclic; inferred ones go anywhere. */
    private static List<Edge> randomEdges(Random random, int size, boolean declaredCycles) {
        List<Integer> rank = new ArrayList<>(IntStream.range(0, size).boxed().toList());
        Collections.shuffle(rank, random);
        List<Edge> edges = new ArrayList<>();
        for (int i = random.nextInt(3 * size); i > 0; i--) {
            int from = random.nextInt(size);
            int to = random.nextInt(size);
            boolean declared = random.nextBoolean() && (declaredCycles || rank.get(from) > rank.get(to));
            if (from != to) {
                edges.add(edge(from, to, declared ? Edge.Type.DEPENDS_ON : Edge.Type.READS_STATE));
            }
        }
        return edges;
    }

    /** The stacks that paths from {@code start} reach, going on only from those that {@code passes} allows. */
    private static SortedSet<String> reached(List<Edge> edges, String start, Predicate<String> passes) {
        SortedSet<String> found = new TreeSet<>();
        for (int round = 0; round <= edges.size(); round++) {
            for (Edge edge : edges) {
                String from = edge.from().key();
                if (from.equals(start) || (found.contains(from) && passes.test(from))) {
                    found.add(edge.to().key());
                }
            }
        }
        return found;
    }

    private static List<Edge> ordering(Graph graph) {
        return graph.edges().stream().filter(edge -> !graph.breaksCycle(edge)).toList();
    }

    @Property(seed = "1", tries = 1000)
    void dropsOnlyInferredEdgesThatCloseACycleAndAlwaysTheSame(
            @ForAll long seed, @ForAll @IntRange(min = 2, max = 12) int size) {
        Random random = new Random(seed);
        List<Edge> edges = randomEdges(random, size, false);
        Graph graph = graph(size, edges);
        List<Edge> kept = ordering(graph);
        for (Edge edge : graph.edges()) {
            boolean closesCycle = reached(kept, edge.to().key(), key -> true)
                    .contains(edge.from().key());
            assertThat(graph.breaksCycle(edge)).as("%s", edge).isEqualTo(closesCycle);
            assertThat(closesCycle && !edge.inferred()).isFalse();
        }
        Collections.shuffle(edges, random);
        assertThat(ordering(graph(size, edges))).isEqualTo(kept);
    }

    @Property(seed = "2", tries = 500)
    void upstreamsAreTheNearestSelectedStacksAndWavesFollowThem(
            @ForAll long seed, @ForAll @IntRange(min = 2, max = 12) int size) {
        Random random = new Random(seed);
        Graph graph = graph(size, randomEdges(random, size, false));
        Set<String> keys = graph.stacks().stream()
                .map(Stack::key)
                .filter(key -> random.nextBoolean())
                .collect(Collectors.toSet());
        Resolution resolution = select(graph, keys);
        Map<String, Integer> waves =
                resolution.affected().stream().collect(Collectors.toMap(AffectedStack::key, AffectedStack::wave));
        assertThat(waves.keySet()).isEqualTo(keys);
        for (AffectedStack stack : resolution.affected()) {
            SortedSet<String> nearest = reached(ordering(graph), stack.key(), key -> !keys.contains(key));
            nearest.retainAll(keys);
            assertThat(stack.upstreams()).containsExactlyElementsOf(nearest);
            assertThat(stack.wave())
                    .isEqualTo(1 + nearest.stream().mapToInt(waves::get).max().orElse(-1));
            assertThat(resolution.waves().get(stack.wave()))
                    .contains(stack.key())
                    .isSorted();
        }
    }

    @Property(seed = "3", tries = 500)
    void aSelectionFailsExactlyWhenTwoOfItsStacksDependOnEachOther(
            @ForAll long seed, @ForAll @IntRange(min = 2, max = 9) int size) {
        Random random = new Random(seed);
        Graph graph = graph(size, randomEdges(random, size, true));
        List<Edge> declared =
                graph.edges().stream().filter(edge -> !edge.inferred()).toList();
        Set<String> keys = graph.stacks().stream()
                .map(Stack::key)
                .filter(key -> random.nextBoolean())
                .collect(Collectors.toSet());
        boolean mutual = keys.stream()
                .anyMatch(one -> reached(declared, one, key -> true).stream()
                        .anyMatch(other -> !other.equals(one)
                                && keys.contains(other)
                                && reached(declared, other, key -> true).contains(one)));
        assertThat(select(graph, keys).cycles().isEmpty()).isEqualTo(!mutual);
    }

    @Test
    void reportsTheShortestLoopFromTheSmallestKeyOfEachGroup() {
        List<Edge> edges = Stream.of(new int[][] {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {3, 0}, {5, 4}, {4, 5}, {6, 5}})
                .map(ends -> edge(ends[0], ends[1], Edge.Type.DEPENDS_ON))
                .toList();
        assertThat(graph(7, edges).cycles())
                .extracting(Cycle::keys)
                .containsExactly(List.of(key(0), key(3), key(0)), List.of(key(4), key(5), key(4)));
    }

    @Test
    void ordersARingOfFiftyThousandStacks() {
        int size = 50_000;
        Graph graph = graph(
                size,
                IntStream.range(0, size)
                        .mapToObj(from -> edge(from, (from + 1) % size, Edge.Type.READS_STATE))
                        .toList());
        AffectedStacks affectedStacks = new AffectedStacks(graph);
        affectedStacks.addChangedPaths(List.of(key(7) + "/main.tf"));
        affectedStacks.propagate(edge -> true);
        assertThat(affectedStacks.resolution().affected().get(size - 1))
                .isEqualTo(new AffectedStack(
                        key(1), size - 1, List.of(Reason.READS_STATE), List.of(key(2)), List.of(key(2))));
        assertThat(select(graph, Set.of(key(0), key(1))).waves()).containsExactly(List.of(key(0)), List.of(key(1)));
    }
}
