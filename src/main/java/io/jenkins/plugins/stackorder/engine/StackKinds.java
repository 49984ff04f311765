package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.job.JobDriver;
import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.run.SequenceEntry;
import io.jenkins.plugins.stackorder.scan.ResolvedSelection;
import io.jenkins.plugins.stackorder.scan.StackSource;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The registered kinds of stack. */
@Restricted(NoExternalUse.class)
public final class StackKinds {
    private static final List<StackKind> ALL =
            StackSource.all().stream().map(StackKind.class::cast).toList();

    private StackKinds() {}

    public static List<StackKind> all() {
        return ALL;
    }

    /** Empty for a plain stack. */
    static Optional<StackKind> of(StackKindData kindData) {
        return StackSource.of(kindData).map(StackKind.class::cast);
    }

    /** A stack of a kind that is not registered is never run as plain code. */
    static JobDriver driver(StackKindData kindData) {
        return kindData.kind().equals(StackKindData.Kind.PLAIN)
                ? JobDriver.PLAIN
                : of(kindData)
                        .orElseThrow(() ->
                                new DiagnosticException("This version of Stackorder cannot run a stack of the kind \""
                                        + kindData.kind() + "\". Plan again."))
                        .driver(kindData);
    }

    public static Optional<SequenceEntry> sequenceEntry(StackKindData kindData) {
        return of(kindData).flatMap(kind -> kind.sequenceEntry(kindData));
    }

    /** The stacks whose {@link StackKind#owner} this one is. */
    public static List<String> ownedBy(Graph graph, String key) {
        return graph.edgesTo(Node.stack(key)).stream()
                .map(edge -> edge.from().key())
                .distinct()
                .filter(graph::has)
                .filter(other -> {
                    StackKindData kindData = graph.stack(other).kindData();
                    return of(kindData).flatMap(kind -> kind.owner(kindData)).equals(Optional.of(key));
                })
                .toList();
    }

    /** @param name as the graph's JSON has it */
    public static boolean has(String name, StackKindData.Trait trait) {
        return ALL.stream()
                .map(StackKind::kind)
                .anyMatch(kind -> kind.name().equals(name) && kind.traits().contains(trait));
    }

    /** Lets each kind in turn narrow what the one before has left. */
    static StackKind.Narrowed narrow(ResolvedSelection selected, StackFilter filter) {
        ResolvedSelection left = selected;
        Map<String, List<String>> parts = new TreeMap<>();
        for (StackKind kind : ALL) {
            StackKind.Narrowed narrowed = kind.narrow(left, filter);
            left = narrowed.resolved();
            parts.putAll(narrowed.parts());
        }
        return new StackKind.Narrowed(left, parts);
    }

    /** The mock outputs of the stacks whose state a stack reads, by their keys. */
    static Map<String, Outputs> mocksRead(Stack reader, Graph graph) {
        Map<String, Outputs> mocks = new TreeMap<>();
        for (StateRead read : reader.reads()) {
            StackKindData upstream = graph.stack(read.target()).kindData();
            of(upstream)
                    .filter(kind -> !read.shared())
                    .flatMap(kind -> kind.mockOutputs(upstream))
                    .ifPresent(outputs -> mocks.put(read.target(), outputs));
        }
        return mocks;
    }
}
