package io.jenkins.plugins.stackorder.graph;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.Words;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What earlier plans and states have shown that the stacks of one repository read.
 *
 * @param readers by stack key
 */
@Restricted(NoExternalUse.class)
public record LearntEdges(Map<String, Reads> readers) {
    public static final LearntEdges NONE = new LearntEdges(Map.of());

    /** In the {@code meta} of a learnt edge: what a plan has shown. */
    public static final String EVIDENCE = "evidence";

    public record Reads(List<FoundResources> lookUps, List<FoundState> states) {}

    /** A data source that resolved to these resources of the stack {@code target}. */
    public record FoundResources(String address, String target, List<String> resources) {}

    /** @param digests of each way to name the state that this data source read */
    public record FoundState(String address, List<String> digests) {}

    /** It has no key, as a scan has none. A graph shows the identity of each stack's state anyway. */
    public static String stateDigest(String stateId) {
        return Sha256.of(stateId.getBytes(UTF_8));
    }

    /** For a read that names the stack, and not its state. */
    public static String stackDigest(String key) {
        return stateDigest("stack:" + key);
    }

    /** Whether an entry of {@code ignore_inferred} means the stack {@code target}. */
    public static boolean ignores(String entry, String repo, String target) {
        try {
            String written = StackKey.parse(entry).relativeTo(repo).toString();
            return written.equals(target) || written.equals(StackKey.withoutInstance(target));
        } catch (IllegalArgumentException reportedByTheScan) {
            return false;
        }
    }

    /** The graph with these edges too. What concerns a stack that it lacks is left out. */
    public Graph addTo(Graph graph) {
        if (readers.isEmpty()) {
            return graph;
        }
        Map<String, List<String>> byState = new HashMap<>();
        for (Stack stack : graph.stacks()) {
            byState.put(stackDigest(stack.key()), List.of(stack.key()));
            Optional.ofNullable(stack.stateId())
                    .ifPresent(id -> byState.computeIfAbsent(stateDigest(id), absent -> new ArrayList<>())
                            .add(stack.key()));
        }
        List<Edge> edges = new ArrayList<>(graph.edges());
        List<Stack> stacks = new ArrayList<>();
        for (Stack stack : graph.stacks()) {
            Reads reads = readers.get(stack.key());
            stacks.add(reads == null ? stack : new Reader(graph, stack, edges).link(reads, byState));
        }
        return new Graph(
                new Graph.Origin(graph.repo(), graph.sha(), graph.treeHash()),
                stacks,
                graph.modules(),
                edges,
                graph.warnings());
    }

    private record Reader(Graph graph, Stack stack, List<Edge> edges) {
        Stack link(Reads reads, Map<String, List<String>> byState) {
            Set<List<String>> inCode = stack.lookUps().stream()
                    .map(known -> List.of(known.address(), known.target()))
                    .collect(Collectors.toSet());
            List<LookUp> lookUps = new ArrayList<>(stack.lookUps());
            for (FoundResources found : reads.lookUps()) {
                if (counts(found.target()) && !inCode.contains(List.of(found.address(), found.target()))) {
                    lookUps.add(new LookUp(
                            found.target(),
                            location(),
                            "",
                            found.address(),
                            found.resources(),
                            "the same id in a plan or state",
                            LookUp.Source.PLAN));
                    addEdge(
                            found.target(),
                            Edge.Type.LOOKS_UP,
                            found.address() + " resolved to " + Words.firstFew(found.resources(), 3));
                }
            }
            boolean unresolved = stack.unresolvedReads();
            for (FoundState found : reads.states()) {
                List<String> targets = found.digests().stream()
                        .flatMap(digest -> byState.getOrDefault(digest, List.of()).stream())
                        .toList();
                for (String target : targets.contains(stack.key()) ? List.<String>of() : targets) {
                    if (counts(target) && !readsInCode(found.address(), target)) {
                        // A plan does not say which outputs the code uses.
                        unresolved = true;
                        addEdge(target, Edge.Type.READS_STATE, found.address() + " read its state");
                    }
                }
            }
            return new Stack(
                    stack.instance(),
                    stack.backend(),
                    stack.reads(),
                    stack.outsideReads(),
                    unresolved,
                    stack.watches(),
                    stack.moduleDirectories(),
                    stack.kindData(),
                    stack.sensitiveReads(),
                    List.copyOf(lookUps));
        }

        private boolean counts(String target) {
            return graph.has(target)
                    && !target.equals(stack.key())
                    && stack.instance().ignoreInferred().stream()
                            .noneMatch(entry -> ignores(entry.value(), graph.repo(), target));
        }

        /** A block of a remote module can have the name of one that the scan has seen in the stack's directory. */
        private boolean readsInCode(String address, String target) {
            String block = address.replaceFirst("\\[[^\\[]*]$", "");
            return stack.reads().stream()
                    .anyMatch(read -> read.target().equals(target)
                            && block.endsWith("." + read.name())
                            && block.startsWith("module.")
                                    == stack.moduleDirectories().contains(read.directory()));
        }

        private void addEdge(String target, Edge.Type type, String evidence) {
            Node from = Node.stack(stack.key());
            Node to = Node.stack(target);
            if (graph.edgesFrom(from).stream()
                    .noneMatch(edge ->
                            edge.type() == Edge.Type.DEPENDS_ON && edge.to().equals(to))) {
                edges.add(new Edge(
                        from,
                        to,
                        type,
                        location(),
                        Map.of("source", LookUp.Source.PLAN.toString(), EVIDENCE, evidence)));
            }
        }

        private Location location() {
            return Location.of(stack.settings().path());
        }
    }
}
