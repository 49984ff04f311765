package io.jenkins.plugins.stackorder.graph;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The stacks and modules of a repository and the edges between them. Every list is sorted. */
@Restricted(NoExternalUse.class)
public final class Graph {
    private static final int MOST_ALIKE_WARNINGS = 5;

    /**
     * What a graph was made from.
     *
     * @param sha the commit, or empty without one
     * @param treeHash a digest of the Terraform, var, backend and Stackorder files
     */
    public record Origin(String repo, String sha, String treeHash) {}

    private final Origin origin;
    private final List<Stack> stacks;
    private final Map<String, Stack> byKey = new HashMap<>();
    private final List<ModuleNode> modules;
    private final List<Edge> edges;
    private final Map<Node, List<Edge>> outgoing = new HashMap<>();
    private final Map<Node, List<Edge>> incoming = new HashMap<>();
    private final Ordering ordering;
    private final List<Diagnostic> warnings;

    /** Of several edges with the same ends and type, the first is kept. */
    public Graph(
            Origin origin,
            Collection<Stack> stacks,
            Collection<ModuleNode> modules,
            List<Edge> edges,
            Collection<Diagnostic> warnings) {
        this.origin = origin;
        this.stacks = stacks.stream().sorted(Comparator.comparing(Stack::key)).toList();
        stacks.forEach(stack -> byKey.put(stack.key(), stack));
        this.modules =
                modules.stream().sorted(Comparator.comparing(ModuleNode::key)).toList();
        this.edges = distinct(edges);
        for (Edge edge : this.edges) {
            outgoing.computeIfAbsent(edge.from(), node -> new ArrayList<>()).add(edge);
            incoming.computeIfAbsent(edge.to(), node -> new ArrayList<>()).add(edge);
        }
        Map<String, Set<String>> idle = new HashMap<>();
        ordering = new Ordering(
                this.stacks.stream().map(Stack::key).toList(),
                this.edges.stream()
                        .filter(edge -> edge.type() != Edge.Type.USES_MODULE
                                && has(edge.to().key()))
                        .toList(),
                edge -> edge.type() == Edge.Type.READS_STATE
                        && idle.computeIfAbsent(edge.from().key(), key -> readWithoutOutputs(byKey.get(key)))
                                .contains(edge.to().key()));
        this.warnings = Stream.concat(warnings.stream(), unorderedWarnings(ordering.dropped()))
                .distinct()
                .sorted(Diagnostic.ORDER)
                .toList();
    }

    /** A scan's edges are nearly in order, which a sort gains from and a sorted set does not. */
    private static List<Edge> distinct(List<Edge> edges) {
        List<Edge> sorted = new ArrayList<>(edges);
        sorted.sort(Edge.ORDER);
        List<Edge> distinct = new ArrayList<>(sorted.size());
        for (Edge edge : sorted) {
            if (distinct.isEmpty() || Edge.ORDER.compare(distinct.get(distinct.size() - 1), edge) != 0) {
                distinct.add(edge);
            }
        }
        return List.copyOf(distinct);
    }

    /** The stacks whose state this one reads without using any output. */
    private static Set<String> readWithoutOutputs(Stack stack) {
        Set<String> targets = new HashSet<>();
        stack.reads().forEach(read -> targets.add(read.target()));
        for (StateRead read : stack.reads()) {
            if (stack.unresolvedReads() || !Set.of().equals(read.outputs())) {
                targets.remove(read.target());
            }
        }
        return targets;
    }

    /** One block may close a cycle in each of hundreds of instances. */
    private static Stream<Diagnostic> unorderedWarnings(Collection<Edge> dropped) {
        Map<String, List<Edge>> byBlock = new HashMap<>();
        dropped.stream()
                .sorted(Edge.ORDER)
                .forEach(edge -> byBlock.computeIfAbsent(String.valueOf(edge.location()), absent -> new ArrayList<>())
                        .add(edge));
        return byBlock.values().stream()
                .flatMap(alike ->
                        alike.size() > MOST_ALIKE_WARNINGS && alike.get(0).location() != null
                                ? Stream.of(unorderedWarning(
                                        alike.get(0), " This block closes " + (alike.size() - 1) + " more cycles."))
                                : alike.stream().map(edge -> unorderedWarning(edge, "")));
    }

    private static Diagnostic unorderedWarning(Edge edge, String ending) {
        return Diagnostic.warning(
                edge.location(),
                ("%1$s %3$s %2$s, which in turn needs %1$s. To break the cycle, %1$s does not wait for %2$s; a"
                                        + " change still reaches it. To choose the order yourself, use depends_on or ignore_inferred.")
                                .formatted(
                                        edge.from().key(),
                                        edge.to().key(),
                                        edge.type() == Edge.Type.LOOKS_UP ? "looks up resources of" : "reads")
                        + ending);
    }

    public String repo() {
        return origin.repo();
    }

    /** Empty when there is no commit. */
    public String sha() {
        return origin.sha();
    }

    public String treeHash() {
        return origin.treeHash();
    }

    /** The repository's own stacks. */
    public List<Stack> stacks() {
        return stacks;
    }

    /** The stacks of other repositories that edges point to. */
    public List<StackKey> externalStacks() {
        return incoming.keySet().stream()
                .filter(node -> node.kind() == Node.Kind.STACK && node.key().contains("//"))
                .sorted()
                .map(node -> StackKey.parse(node.key()))
                .toList();
    }

    public boolean has(String key) {
        return byKey.containsKey(key);
    }

    /** The key of the stack that {@linkplain Stack#representsUnlistedInstances stands for} a run's stack, else that key itself. */
    public String keyFor(String key) {
        Stack whole = has(key) ? null : byKey.get(StackKey.withoutInstance(key));
        return whole != null && whole.representsUnlistedInstances() ? whole.key() : key;
    }

    /** @throws DiagnosticException if no stack has exactly this key */
    public Stack stack(String key) {
        Stack stack = byKey.get(key);
        if (stack == null) {
            throw new DiagnosticException(whyUnknown(key));
        }
        return stack;
    }

    /**
     * The key of the stack that a user means.
     *
     * @throws DiagnosticException if there is none, or if it is a directory with instances
     */
    public String requireKey(String typed) {
        try {
            return stack(StackKey.parse(typed).relativeTo(repo()).toString()).key();
        } catch (IllegalArgumentException e) {
            throw new DiagnosticException(e.getMessage());
        }
    }

    private String whyUnknown(String key) {
        if (key.contains("//")) {
            return "\"" + key + "\" is a stack of another repository. Name one of " + repo() + ".";
        }
        String path = StackKey.withoutInstance(key);
        List<String> instances = stacks.stream()
                .filter(stack -> stack.settings().path().equals(path))
                .map(Stack::key)
                .toList();
        if (!instances.isEmpty() && !has(path)) {
            return (path.equals(key) ? "\"" + key + "\" has instances." : "There is no stack \"" + key + "\".")
                    + " Name one of " + String.join(", ", instances) + ".";
        }
        String suggestion = Suggestions.didYouMean(key, byKey.keySet());
        if (suggestion.isEmpty()) {
            suggestion = stacks.stream()
                    .filter(stack -> ("/" + stack.key()).endsWith("/" + key)
                            || stack.key().equals(path))
                    .findFirst()
                    .map(stack -> " Did you mean \"" + stack.key() + "\"?")
                    .orElse(" \"stackorder graph\" lists the stacks.");
        }
        return "There is no stack \"" + key + "\"." + suggestion;
    }

    public List<ModuleNode> modules() {
        return modules;
    }

    /** Among them are {@code depends_on} edges to stacks that do not exist. */
    public List<Edge> edges() {
        return edges;
    }

    public List<Edge> edgesFrom(Node node) {
        return Collections.unmodifiableList(outgoing.getOrDefault(node, List.of()));
    }

    public List<Edge> edgesTo(Node node) {
        return Collections.unmodifiableList(incoming.getOrDefault(node, List.of()));
    }

    /** The stacks of this repository of which any change may reach a stack, and not only a change of outputs. */
    public List<String> dependsOn(String key) {
        Stack stack = stack(key);
        Set<String> read = stack.reads().stream().map(StateRead::target).collect(Collectors.toSet());

        Predicate<Edge> onlyRead = edge -> stack.kindData().has(StackKindData.Trait.DEPENDENCIES_ARE_READS)
                && read.contains(edge.to().key())
                && !RepoPath.name(edge.location().file()).equals(StackConfig.FILE_NAME)
                && !edge.location().file().equals(RootConfig.FILE_NAME);
        return edgesFrom(Node.stack(key)).stream()
                .filter(edge ->
                        edge.type() == Edge.Type.DEPENDS_ON && has(edge.to().key()))
                .filter(onlyRead.negate())
                .map(edge -> edge.to().key())
                .toList();
    }

    /** These stacks, and all that depend on or read them, at any distance. */
    public SortedSet<String> withDependents(Collection<String> keys) {
        SortedSet<String> found = new TreeSet<>(keys);
        Deque<String> queue = new ArrayDeque<>(keys);
        while (!queue.isEmpty()) {
            edgesTo(Node.stack(queue.remove())).stream()
                    .map(edge -> edge.from().key())
                    .filter(found::add)
                    .forEach(queue::add);
        }
        return found;
    }

    /** Whether this is an inferred edge that the ordering ignores, to break a cycle. */
    public boolean breaksCycle(Edge edge) {
        return ordering.dropped().contains(edge);
    }

    /** The keys of all stacks, in the order of an apply. None if there is a cycle. */
    public List<List<String>> waves() {
        if (!cycles().isEmpty()) {
            return List.of();
        }
        Map<String, Ordering.Position> places = ordering.places(byKey.keySet());
        return List.copyOf(stacks.stream()
                .map(Stack::key)
                .collect(Collectors.groupingBy(key -> places.get(key).wave(), TreeMap::new, Collectors.toList()))
                .values());
    }

    /** The cycles of {@code depends_on} edges, one for each strongly connected group. */
    public List<Cycle> cycles() {
        return ordering.cyclesAmong(byKey.keySet());
    }

    public List<Diagnostic> warnings() {
        return warnings;
    }

    Ordering ordering() {
        return ordering;
    }
}
