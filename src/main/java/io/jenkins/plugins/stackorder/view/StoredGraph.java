package io.jenkins.plugins.stackorder.view;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.engine.StackKinds;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.store.Graphs;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Json;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A repository's graph, read from its stored JSON. That may come from an agent, so nothing is assumed of its shape. */
@Restricted(NoExternalUse.class)
public final class StoredGraph {
    private final ObjectNode report;
    private final SortedMap<String, JsonNode> stacks = new TreeMap<>();
    private final Map<String, List<Link>> needs = new HashMap<>();
    private final Map<String, List<Link>> dependents = new HashMap<>();
    private final Map<String, List<String>> modules = new HashMap<>();

    /**
     * @param type {@code depends_on}, {@code reads_state} or {@code looks_up}
     * @param reads whether the state is read or a resource is looked up, which a {@code depends_on} entry does not rule out
     */
    public record Link(String key, String type, boolean reads) {}

    private StoredGraph(ObjectNode report) {
        this.report = report;
        report.path("stacks").forEach(stack -> stacks.put(stack.path("key").asText(), stack));
        for (JsonNode edge : report.path("edges")) {
            String from = edge.path("from").path("key").asText();
            String to = edge.path("to").path("key").asText();
            String type = edge.path("type").asText();
            if (type.equals(Edge.Type.USES_MODULE.toString())) {
                modules.computeIfAbsent(from, key -> new ArrayList<>()).add(to);
            } else if (stacks.containsKey(from) && stacks.containsKey(to)) {
                boolean reads = type.equals(Edge.Type.READS_STATE.toString())
                        || type.equals(Edge.Type.LOOKS_UP.toString())
                        || edge.path("meta").has(Edge.ALSO_LOOKS_UP)
                        || edge.path("meta").has(Edge.ALSO_READS);
                needs.computeIfAbsent(from, key -> new ArrayList<>()).add(new Link(to, type, reads));
                dependents.computeIfAbsent(to, key -> new ArrayList<>()).add(new Link(from, type, reads));
            }
        }
        needs.values().forEach(links -> links.sort(Comparator.comparing(Link::key)));
        dependents.values().forEach(links -> links.sort(Comparator.comparing(Link::key)));
    }

    /** The default branch's, with no stacks if none is known yet. */
    public static StoredGraph current(RepoStore repo) throws IOException {
        return read(repo.graphs(), repo.graphs().current()).orElseGet(StoredGraph::empty);
    }

    /** With no stacks if none is kept. */
    static StoredGraph ofCommit(Graphs graphs, String sha) throws IOException {
        return read(graphs, graphs.at(sha)).orElseGet(StoredGraph::empty);
    }

    private static StoredGraph empty() {
        return new StoredGraph(Json.MAPPER.createObjectNode());
    }

    /** With more stacks, and the edges that they have in another graph. */
    StoredGraph with(Collection<String> keys, StoredGraph source) {
        Set<String> added = Set.copyOf(keys);
        Map<String, JsonNode> nodes = new TreeMap<>(stacks);
        added.forEach(key -> nodes.put(
                key, source.stacks.getOrDefault(key, report.objectNode().put("key", key))));
        Set<JsonNode> edges = new LinkedHashSet<>();
        report.path("edges").forEach(edges::add);
        for (JsonNode edge : source.report.path("edges")) {
            String from = edge.at("/from/key").asText();
            String to = edge.at("/to/key").asText();
            boolean ofNewModule = !source.stacks.containsKey(from) && !modules.containsKey(from);
            if (added.contains(from) || added.contains(to) || ofNewModule) {
                edges.add(edge);
                if (source.stacks.containsKey(to) && !source.owns(to)) {
                    nodes.putIfAbsent(to, source.stacks.get(to));
                }
            }
        }
        ObjectNode joined = report.objectNode();
        joined.setAll(report);
        joined.putArray("stacks").addAll(nodes.values());
        joined.putArray("edges").addAll(edges);
        return new StoredGraph(joined);
    }

    /** @param ref a commit, seven or more of its digits, or {@code default} */
    public static StoredGraph at(RepoStore repo, String ref) throws IOException {
        Optional<Graphs.Head> head;
        if (ref.isEmpty() || ref.equals("default")) {
            head = repo.graphs().current();
        } else {
            List<String> commits = repo.graphs().commits(ref.toLowerCase(Locale.ROOT));
            if (!ref.matches("\\p{XDigit}{7,64}") || commits.size() > 1) {
                throw RequestError.invalid("ref", "default, or seven or more digits that name one commit");
            }
            head = commits.isEmpty() ? Optional.empty() : repo.graphs().at(commits.get(0));
        }
        return read(repo.graphs(), head)
                .orElseThrow(() ->
                        RequestError.notFound("graph of " + repo.name() + " at " + (ref.isEmpty() ? "default" : ref)));
    }

    private static Optional<StoredGraph> read(Graphs graphs, Optional<Graphs.Head> head) throws IOException {
        return head.isEmpty() ? Optional.empty() : graphs.report(head.get()).map(StoredGraph::new);
    }

    public ObjectNode report() {
        return report;
    }

    public String sha() {
        return report.path("sha").asText();
    }

    public List<String> warnings() {
        return report.path("warnings").valueStream().map(JsonNode::asText).toList();
    }

    /** The stacks' keys, with those of other repositories that its stacks need. */
    public Set<String> keys() {
        return stacks.keySet();
    }

    boolean owns(String key) {
        return stacks.containsKey(key) && !stacks.get(key).path("external").asBoolean();
    }

    /** Empty if the stack has no such field. */
    String field(String key, String name) {
        return stacks.getOrDefault(key, MissingNode.getInstance()).path(name).asText();
    }

    String kind(String key) {
        return field(key, "kind").isEmpty() ? StackKindData.Kind.PLAIN.toString() : field(key, "kind");
    }

    /** Empty for a stage: only its run knows its provisioner. */
    String tool(String key) {
        return StackKinds.has(kind(key), StackKindData.Trait.CHOOSES_ITS_PROGRAM) ? "" : field(key, "tool");
    }

    /** Who may read its shared outputs. */
    List<String> readers(String key) {
        return stacks.getOrDefault(key, MissingNode.getInstance())
                .at("/config/outputs/readers")
                .valueStream()
                .map(JsonNode::asText)
                .toList();
    }

    List<Link> needs(String key) {
        return needs.getOrDefault(key, List.of());
    }

    List<Link> dependents(String key) {
        return dependents.getOrDefault(key, List.of());
    }

    List<String> neighbours(String key) {
        return Stream.concat(needs(key).stream(), dependents(key).stream())
                .map(Link::key)
                .toList();
    }

    /** The modules that a stack uses, at any depth. */
    List<String> modules(String key) {
        Set<String> reached = reachableFrom(Set.of(key), from -> modules.getOrDefault(from, List.of()));
        reached.remove(key);
        return List.copyOf(reached);
    }

    /** These stacks, all that they need, and all that need them. */
    Set<String> withUpstreamsAndDependents(Set<String> keys) {
        Set<String> all =
                reachableFrom(keys, key -> needs(key).stream().map(Link::key).toList());
        all.addAll(reachableFrom(
                keys, key -> dependents(key).stream().map(Link::key).toList()));
        return all;
    }

    private static Set<String> reachableFrom(Set<String> start, Function<String, List<String>> step) {
        Set<String> seen = new TreeSet<>(start);
        Deque<String> open = new ArrayDeque<>(start);
        while (!open.isEmpty()) {
            step.apply(open.pop()).stream().filter(seen::add).forEach(open::push);
        }
        return seen;
    }
}
