package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.config.Promotion;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds the names in {@code promotion} that no stack has, and the edges that need the opposite order. */
final class PromotionChecks {
    private final Scan scan;
    private final Graph graph;
    private final Promotion promotion;

    PromotionChecks(Scan scan) {
        this.scan = scan;
        this.graph = scan.graph();
        this.promotion = scan.config().policy().promotion();
    }

    List<Diagnostic> diagnostics() {
        return promotion.environments().isEmpty()
                ? List.of()
                : Stream.concat(unknownEnvironments(), contradictions()).toList();
    }

    private Stream<Diagnostic> unknownEnvironments() {
        Set<String> known = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        graph.stacks().forEach(stack -> known.add(stack.settings().environment()));
        boolean complete = graph.stacks().stream().noneMatch(Stack::representsUnlistedInstances);
        return scan.config().promotionEntries().stream()
                .filter(entry -> !known.contains(entry.value()))
                .map(entry -> {
                    String message = "promotion names the environment \"" + entry.value() + "\", which no stack is in."
                            + Suggestions.didYouMean(entry.value(), known)
                            + " Map stacks to it under environments, or take it out.";
                    return complete
                            ? Diagnostic.error(entry.location(), message)
                            : Diagnostic.warning(entry.location(), message);
                });
    }

    private Stream<Diagnostic> contradictions() {
        Map<String, String> latest = latestNeeded();
        return graph.edges().stream()
                .filter(edge -> orders(edge) && latest.containsKey(edge.to().key()))
                .filter(edge -> rank(edge.from().key()) != Promotion.UNLISTED
                        && rank(edge.from().key()) < rank(latest.get(edge.to().key())))
                .map(edge -> contradiction(edge, latest.get(edge.to().key())));
    }

    /**
     * For a stack of a listed environment, itself. For any other, the stack of the latest environment that it needs,
     * directly or through others that are not listed.
     */
    private Map<String, String> latestNeeded() {
        Map<String, String> latest = new HashMap<>();
        List<String> listed = graph.stacks().stream()
                .map(Stack::key)
                .filter(key -> rank(key) != Promotion.UNLISTED)
                .sorted(Comparator.comparingInt(this::rank).reversed())
                .toList();
        listed.forEach(key -> latest.put(key, key));
        for (String source : listed) {
            for (Deque<String> open = new ArrayDeque<>(List.of(source)); !open.isEmpty(); ) {
                for (Edge edge : graph.edgesTo(Node.stack(open.remove()))) {
                    if (orders(edge) && latest.putIfAbsent(edge.from().key(), source) == null) {
                        open.add(edge.from().key());
                    }
                }
            }
        }
        return latest;
    }

    private boolean orders(Edge edge) {
        return edge.type() != Edge.Type.USES_MODULE
                && graph.has(edge.from().key())
                && graph.has(edge.to().key())
                && !graph.breaksCycle(edge);
    }

    private Diagnostic contradiction(Edge edge, String later) {
        String earlier = edge.from().key();
        return Diagnostic.error(
                edge.location(),
                ("%s (%s) needs %s (%s)%s, which contradicts promotion: that applies %2$s before %4$s. Remove the"
                                + " dependency, or move %3$s to an environment that promotion does not list.")
                        .formatted(
                                earlier,
                                environment(earlier),
                                later,
                                environment(later),
                                later.equals(edge.to().key())
                                        ? ""
                                        : " through " + edge.to().key()));
    }

    private String environment(String key) {
        return graph.stack(key).settings().environment();
    }

    private int rank(String key) {
        return promotion.rank(environment(key));
    }
}
