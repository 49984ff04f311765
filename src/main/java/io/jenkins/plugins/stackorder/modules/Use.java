package io.jenkins.plugins.stackorder.modules;

import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.ModuleNode;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.graph.Stack;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A stack's use of a module, by itself or through its local modules.
 *
 * @param module its key without the ref
 * @param ref the git ref or the registry's version constraint, or empty
 */
public record Use(String module, ModuleNode.Kind kind, String stack, String ref) {
    static List<Use> in(Graph graph) {
        Map<String, ModuleNode> modules =
                graph.modules().stream().collect(Collectors.toMap(ModuleNode::key, Function.identity()));
        List<Use> uses = new ArrayList<>();
        for (Stack stack : graph.stacks()) {
            SortedSet<String> reached = new TreeSet<>();
            Deque<Node> pending = new ArrayDeque<>(List.of(Node.stack(stack.key())));
            while (!pending.isEmpty()) {
                for (Edge edge : graph.edgesFrom(pending.remove())) {
                    if (edge.type() == Edge.Type.USES_MODULE
                            && reached.add(edge.to().key())) {
                        pending.add(edge.to());
                    }
                }
            }
            reached.stream().map(modules::get).forEach(module -> uses.add(of(module, stack.key())));
        }
        return uses;
    }

    public static Use of(ModuleNode module, String stack) {
        String key = module.key();
        return new Use(
                module.ref().isEmpty()
                        ? key
                        : key.substring(0, key.length() - module.ref().length() - 1),
                module.kind(),
                stack,
                module.ref());
    }

    /** The repository whose tags are the versions of a git module: {@code owner/name}, after its host unless that is github.com. */
    public Optional<String> repository() {
        return kind == ModuleNode.Kind.GIT ? Optional.of(module.split("//", 2)[0]) : Optional.empty();
    }
}
