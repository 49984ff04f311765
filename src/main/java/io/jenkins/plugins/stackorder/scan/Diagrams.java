package io.jenkins.plugins.stackorder.scan;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.graph.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Draws a graph, or the affected part of one, for Graphviz and Mermaid. An arrow points at what a stack needs: solid
 * for {@code depends_on}, dashed for {@code reads_state} and {@code looks_up}, dotted for {@code uses_module}.
 */
@Restricted(NoExternalUse.class)
public final class Diagrams {
    private record Drawing(SortedMap<Node, List<String>> labels, List<Arrow> arrows) {}

    /** @param type null for an order that holds through stacks that are not drawn */
    private record Arrow(Node from, Node to, @CheckForNull Edge.Type type, String label) {}

    private Diagrams() {}

    public static String dot(Graph graph) {
        return dot(drawing(graph));
    }

    public static String dot(ResolvedSelection resolved) {
        return dot(drawing(resolved));
    }

    public static String mermaid(Graph graph) {
        return mermaid(drawing(graph));
    }

    public static String mermaid(ResolvedSelection resolved) {
        return mermaid(drawing(resolved));
    }

    private static Drawing drawing(Graph graph) {
        SortedMap<Node, List<String>> labels = new TreeMap<>();
        graph.stacks().forEach(stack -> labels.put(Node.stack(stack.key()), List.of(stack.key())));
        graph.externalStacks()
                .forEach(key -> labels.put(Node.stack(key.toString()), List.of(key.toString(), "external")));
        graph.modules()
                .forEach(module -> labels.put(
                        Node.module(module.key()), List.of(module.path().isEmpty() ? module.key() : module.path())));
        graph.edges()
                .forEach(edge -> labels.putIfAbsent(edge.to(), List.of(edge.to().key(), "unknown")));
        return new Drawing(
                labels, graph.edges().stream().map(edge -> arrow(graph, edge)).toList());
    }

    private static Drawing drawing(ResolvedSelection resolved) {
        Graph graph = resolved.scan().graph();
        SortedMap<Node, List<String>> labels = new TreeMap<>();
        for (AffectedStack stack : resolved.resolution().affected()) {
            String reasons = stack.reasons().stream().map(Reason::toString).collect(Collectors.joining(", "));
            labels.put(Node.stack(stack.key()), List.of(stack.key(), "wave " + stack.wave() + ": " + reasons));
        }
        List<Arrow> arrows = new ArrayList<>();
        for (AffectedStack stack : resolved.resolution().affected()) {
            Node node = Node.stack(stack.key());
            Set<String> indirect = new TreeSet<>(stack.upstreams());
            for (Edge edge : graph.edgesFrom(node)) {
                if (labels.containsKey(edge.to())) {
                    arrows.add(arrow(graph, edge));
                    indirect.remove(edge.to().key());
                }
            }
            indirect.forEach(
                    upstream -> arrows.add(new Arrow(node, Node.stack(upstream), null, "through other stacks")));
        }
        return new Drawing(labels, arrows);
    }

    private static Arrow arrow(Graph graph, Edge edge) {
        boolean alsoLooksUp = edge.meta().containsKey(Edge.ALSO_LOOKS_UP);
        boolean alsoReads = edge.meta().containsKey(Edge.ALSO_READS);
        return new Arrow(
                edge.from(),
                edge.to(),
                alsoReads || alsoLooksUp ? Edge.Type.READS_STATE : edge.type(),
                edge.type()
                        + (alsoReads ? ", " + Edge.Type.READS_STATE : "")
                        + (alsoLooksUp ? ", " + Edge.Type.LOOKS_UP : "")
                        + (graph.breaksCycle(edge) ? ", unordered" : ""));
    }

    private static String dot(Drawing drawing) {
        StringBuilder text = new StringBuilder("digraph stackorder {\n  rankdir=RL;\n");
        drawing.labels()
                .forEach((node, lines) -> text.append("  %s [label=\"%s\", shape=%s];\n"
                        .formatted(
                                dotName(node),
                                lines.stream().map(Diagrams::dotText).collect(Collectors.joining("\\n")),
                                node.kind() == Node.Kind.STACK ? "box" : "ellipse")));
        for (Arrow arrow : drawing.arrows()) {
            String style = arrow.type() == Edge.Type.DEPENDS_ON
                    ? "solid"
                    : arrow.type() == Edge.Type.READS_STATE || arrow.type() == Edge.Type.LOOKS_UP ? "dashed" : "dotted";
            text.append("  %s -> %s [label=\"%s\", style=%s];\n"
                    .formatted(dotName(arrow.from()), dotName(arrow.to()), arrow.label(), style));
        }
        return text.append("}\n").toString();
    }

    private static String dotName(Node node) {
        return '"' + (node.kind() == Node.Kind.MODULE ? "module " : "") + dotText(node.key()) + '"';
    }

    private static String dotText(String text) {
        return text.replace("\\", "\\\\")
                .replace("\"", "\\\"")
                .replace("&", "&amp;")
                .replace("\n", "\\n");
    }

    private static String mermaid(Drawing drawing) {
        StringBuilder text = new StringBuilder("flowchart RL\n");
        Map<Node, String> names = new HashMap<>();
        drawing.labels().forEach((node, lines) -> {
            names.put(node, "n" + names.size());
            String label = lines.stream().map(Diagrams::mermaidText).collect(Collectors.joining("<br>"));
            text.append("  ").append(names.get(node));
            text.append(node.kind() == Node.Kind.STACK ? "[\"" + label + "\"]\n" : "([\"" + label + "\"])\n");
        });
        for (Arrow arrow : drawing.arrows()) {
            String line = arrow.type() == Edge.Type.DEPENDS_ON ? "-->" : "-.->";
            text.append("  %s %s|\"%s\"| %s\n"
                    .formatted(names.get(arrow.from()), line, arrow.label(), names.get(arrow.to())));
        }
        return text.toString();
    }

    /** Mermaid reads HTML and Markdown in a label, so all but plain characters are written as numbers. */
    private static String mermaidText(String text) {
        return text.codePoints()
                .mapToObj(c -> Character.isLetterOrDigit(c) || " /:.,-_@".indexOf(c) >= 0
                        ? Character.toString(c)
                        : "#" + c + ";")
                .collect(Collectors.joining());
    }
}
