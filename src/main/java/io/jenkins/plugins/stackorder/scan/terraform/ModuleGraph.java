package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.ModuleNode;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The modules of a repository and the calls between them. Calls with a literal source are worked out once. */
final class ModuleGraph {

    private final TerraformCode code;
    private final String repo;
    private final ScanWarnings warnings;
    private final Map<String, ModuleNode> nodes = new HashMap<>();
    private final Set<Edge> edges = new TreeSet<>(Edge.ORDER);
    private final Map<ModuleCode, List<Tree.Target>> callees = new HashMap<>();
    private final Map<Tool, Map<String, Boolean>> needsValues = new EnumMap<>(Tool.class);
    private final SortedMap<String, String> withoutBackend = new TreeMap<>();

    ModuleGraph(TerraformCode code, String repo, ScanWarnings warnings) {
        this.code = code;
        this.repo = repo;
        this.warnings = warnings;
    }

    Collection<ModuleNode> nodes() {
        return nodes.values();
    }

    Collection<Edge> edges() {
        return edges;
    }

    boolean has(String directory) {
        return nodes.containsKey(ModuleNode.local(repo, directory).key());
    }

    Node node(String directory) {
        return add(ModuleNode.local(repo, directory));
    }

    private Node add(ModuleNode module) {
        nodes.putIfAbsent(module.key(), module);
        return Node.module(module.key());
    }

    static boolean isLiteral(Declaration call) {
        return Stream.of("source", "version")
                .flatMap(name -> call.attribute(name).stream())
                .allMatch(Expression.Literal.class::isInstance);
    }

    /** Adds the edge of one call, and returns where a local source leads. */
    Optional<Tree.Target> connect(Node from, String directory, Declaration call, String source, String version) {
        String shown = ModuleSource.withoutCredentials(source);
        if (!ModuleSource.isLocal(source)) {
            ModuleSource.remote(source, version)
                    .ifPresentOrElse(
                            module -> use(from, module, source, call.location()),
                            () -> warnSkipped(
                                    call,
                                    source.isEmpty()
                                            ? "it has no source. Give it one."
                                            : "its source is not"
                                                    + " local, in git or in a registry. A local source starts with ./ or ../."));
            return Optional.empty();
        }
        if (ModuleSource.isDownloaded(source)) {
            // The block that downloads it has the edge.
            return Optional.empty();
        }
        Tree.Target target = code.locate(directory, source);
        if (target.status() != Tree.Status.DIRECTORY) {
            warnings.addForCause(
                    "module " + target.path(),
                    call.location(),
                    call.address() + " is not in the graph: " + shown + " " + target.problem()
                            + ". Point the source at a directory of the repository.");
        } else if (target.path().equals(directory)) {
            warnSkipped(call, "it calls its own directory. Point the source at another one.");
            return Optional.empty();
        } else {
            connect(from, node(target.path()), call, Map.of("ref", "", "source", shown));
        }
        return Optional.of(target);
    }

    void use(Node from, ModuleNode remote, String source, Location location) {
        add(new Edge(
                from,
                add(remote),
                Edge.Type.USES_MODULE,
                location,
                Map.of("ref", remote.ref(), "source", ModuleSource.withoutCredentials(source))));
    }

    private void connect(Node from, Node to, Declaration call, Map<String, String> meta) {
        add(new Edge(from, to, Edge.Type.USES_MODULE, call.location(), meta));
    }

    private void add(Edge edge) {
        if (edges.add(edge)) {
            warnings.memory().hold(edge.location(), 250 + 2 * ScannedCode.length(edge.meta()));
        }
    }

    private void warnSkipped(Declaration call, String why) {
        warnings.add(call.location(), call.address() + " is not in the graph: " + why);
    }

    /**
     * Follows literal sources from a module, to any depth.
     *
     * @param reached the directories to pass over; those found are added
     * @return where the sources of the newly reached modules lead
     */
    List<Tree.Target> followCalls(String start, Tool tool, Set<String> reached) {
        List<Tree.Target> targets = new ArrayList<>();
        Deque<String> pending = new ArrayDeque<>(List.of(start));
        while (!pending.isEmpty()) {
            String directory = pending.remove();
            if (reached.add(directory)) {
                for (Tree.Target target : callees(code.module(directory, tool))) {
                    targets.add(target);
                    if (target.status() == Tree.Status.DIRECTORY) {
                        pending.add(target.path());
                    }
                }
            }
        }
        return targets;
    }

    private List<Tree.Target> callees(ModuleCode module) {
        return callees.computeIfAbsent(module, absent -> {
            Node node = node(module.directory());
            return module.calls().stream()
                    .filter(ModuleGraph::isLiteral)
                    .flatMap(call -> connect(
                            node,
                            module.directory(),
                            call,
                            call.literal("source").orElse(""),
                            call.literal("version").orElse(""))
                            .stream())
                    .toList();
        });
    }

    /** Whether a module, or one that it reaches, has anything that must be evaluated with a stack's values. */
    boolean needsValues(String directory, Tool tool) {
        return needsValues.computeIfAbsent(tool, first -> new HashMap<>()).computeIfAbsent(directory, absent -> {
            Set<String> reached = new HashSet<>();
            followCalls(directory, tool, reached);
            return reached.stream()
                    .map(found -> code.module(found, tool))
                    .anyMatch(module -> !module.remoteStates().isEmpty()
                            || !module.sharedOutputs().isEmpty()
                            || !module.fileUses().isEmpty()
                            || !module.calls().stream().allMatch(ModuleGraph::isLiteral));
        });
    }

    /** The directories below one that could be called as a module: they have code and no backend. */
    Set<String> candidates(String directory, Tool tool) {
        if (withoutBackend.isEmpty()) {
            code.tree().walk(TreePath.ROOT).keySet().stream()
                    .filter(FileNames::isCode)
                    .map(TreePath::parent)
                    .filter(found -> !found.equals(TreePath.ROOT)
                            && code.backend(found, tool).isEmpty())
                    .forEach(found -> withoutBackend.put(found, found));
        }
        Set<String> found =
                new TreeSet<>(TreePath.below(directory, withoutBackend).keySet());
        if (withoutBackend.containsKey(directory)) {
            found.add(directory);
        }
        return found;
    }
}
