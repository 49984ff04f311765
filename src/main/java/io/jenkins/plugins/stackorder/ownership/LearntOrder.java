package io.jenkins.plugins.stackorder.ownership;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.graph.StronglyConnectedComponents;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.store.Graphs;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Orders a run by the reads that its own plans have shown, and that its graph lacked. Such a reader is applied after
 * its upstream, and planned again before that. No other run is touched.
 */
final class LearntOrder {
    private final Map<String, Integer> positions = new HashMap<>();
    private final List<Read> reads = new ArrayList<>();

    private record Read(String reader, String upstream, String address) {}

    LearntOrder(RepoStore repo, RunRecord run, Collection<StackEntry> plans) throws IOException {
        Map<String, String> byState = new HashMap<>();
        for (StackRecord stack : run.stacks()) {
            positions.put(stack.key(), positions.size());
            byState.put(LearntEdges.stackDigest(stack.key()), stack.key());
            Optional.ofNullable(stack.spec().stateId())
                    .ifPresent(id -> byState.put(LearntEdges.stateDigest(id), stack.key()));
        }
        IndexView view = IndexView.accepted(repo.ownership());
        plans.forEach(view::overlay);
        for (StackEntry plan : plans) {
            Map<String, String> addresses = new TreeMap<>();
            lookUps(view, plan).forEach(found -> addresses.putIfAbsent(found.target(), found.address()));
            plan.latest()
                    .states()
                    .forEach(found -> found.digests().stream()
                            .filter(byState::containsKey)
                            .forEach(digest -> addresses.putIfAbsent(byState.get(digest), found.address())));
            StackSpec reader = run.stack(plan.key()).spec();
            addresses.forEach((upstream, address) -> {
                if (run.find(upstream).filter(other -> isNew(reader, other)).isPresent()) {
                    reads.add(new Read(reader.key(), upstream, address));
                }
            });
        }
        if (!reads.isEmpty()) {
            dropIgnored(repo, run);
            int[] component = StronglyConnectedComponents.of(upstreams(run.stacks()));
            reads.removeIf(
                    read -> component[positions.get(read.reader())] == component[positions.get(read.upstream())]);
        }
    }

    /** The stack's checks say so if the index cannot be read. */
    private static List<LearntEdges.FoundResources> lookUps(IndexView view, StackEntry plan) throws IOException {
        try {
            return view.lookUps(plan);
        } catch (StoreException damaged) {
            return List.of();
        }
    }

    private static boolean isNew(StackSpec reader, StackRecord upstream) {
        String key = upstream.key();
        return upstream.needsApply()
                && !key.equals(reader.key())
                && !reader.destroys()
                && !reader.inSequence()
                && !upstream.spec().destroys()
                && !reader.upstreams().contains(key)
                && reader.reads().stream().noneMatch(read -> read.key().equals(key));
    }

    /** A run's record lacks {@code ignore_inferred}, and the graph of its commit has it. */
    private void dropIgnored(RepoStore repo, RunRecord run) throws IOException {
        Optional<Graphs.Head> head = repo.graphs().at(run.spec().source().sha());
        Map<String, JsonNode> ignored = new HashMap<>();
        if (head.isPresent()) {
            repo.graphs()
                    .report(head.get())
                    .ifPresent(graph -> graph.path("stacks")
                            .forEach(stack ->
                                    ignored.put(stack.path("key").asText(), stack.at("/config/ignore_inferred"))));
        }
        reads.removeIf(read -> ignored.getOrDefault(read.reader(), MissingNode.getInstance())
                .valueStream()
                .anyMatch(entry -> LearntEdges.ignores(entry.asText(), repo.name(), read.upstream())));
    }

    private List<List<Integer>> upstreams(List<StackRecord> stacks) {
        List<List<Integer>> upstreams = StronglyConnectedComponents.lists(stacks.size());
        stacks.forEach(stack -> stack.spec()
                .upstreams()
                .forEach(key -> upstreams.get(positions.get(stack.key())).add(positions.get(key))));
        reads.forEach(read -> upstreams.get(positions.get(read.reader())).add(positions.get(read.upstream())));
        return upstreams;
    }

    List<String> notes() {
        return reads.stream()
                .map(read -> read.reader() + " is applied after " + read.upstream()
                        + ", and planned again first: its plan shows that " + read.address() + " reads from there.")
                .toList();
    }

    /** @param stacks those of the run, in its order */
    List<StackRecord> reorder(List<StackRecord> stacks) {
        if (reads.isEmpty()) {
            return stacks;
        }
        Map<String, List<String>> added = reads.stream()
                .collect(Collectors.groupingBy(Read::reader, Collectors.mapping(Read::upstream, Collectors.toList())));
        List<List<Integer>> upstreams = upstreams(stacks);
        int[] rank = StronglyConnectedComponents.of(upstreams);
        int[] waves = new int[rank.length];
        List<StackRecord> placed = new ArrayList<>();
        for (int at : IntStream.range(0, rank.length)
                .boxed()
                .sorted(Comparator.comparingInt(i -> rank[i]))
                .toList()) {
            StackRecord stack = stacks.get(at);
            waves[at] = upstreams.get(at).stream()
                    .mapToInt(first -> waves[first] + 1)
                    .max()
                    .orElse(0);
            placed.add(stack.withSpec(stack.spec().after(waves[at], added.getOrDefault(stack.key(), List.of()))));
        }
        placed.sort(Comparator.comparingInt((StackRecord stack) -> stack.spec().wave())
                .thenComparing(StackRecord::key));
        return placed;
    }
}
