package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.graph.Stack;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Finds the stacks of a scan that need a stack, whether that is still there or was removed. */
@Restricted(NoExternalUse.class)
public final class StackUsers {
    private final Scan scan;
    private final Map<String, List<String>> byState = new HashMap<>();
    private final Map<Graph, DanglingReaders> readers = new IdentityHashMap<>();

    public StackUsers(Scan scan) {
        this.scan = scan;
        for (Stack stack : scan.graph().stacks()) {
            Optional.ofNullable(stack.stateId())
                    .ifPresent(state -> byState.computeIfAbsent(state, absent -> new ArrayList<>())
                            .add(stack.key()));
        }
    }

    /** Those with an edge of any type to a stack of the scan, and those that have its state. */
    public SortedSet<String> of(String key) {
        SortedSet<String> users = new TreeSet<>(ownersOfState(scan.graph().stack(key)));
        scan.graph()
                .edgesTo(Node.stack(key))
                .forEach(edge -> users.add(edge.from().key()));
        users.remove(key);
        return users;
    }

    /**
     * @param former the graph of a commit that has the stack
     * @param changed whether a file differs from that commit's
     */
    public SortedSet<String> ofRemoved(String key, Graph former, Predicate<String> changed) {
        Stack old = former.stack(key);
        SortedSet<String> users = new TreeSet<>(ownersOfState(old));
        users.addAll(readers.computeIfAbsent(former, graph -> new DanglingReaders(graph, scan))
                .readersOf(old)
                .keySet());
        // Other edges leave no trace once their target is gone, so one counts while the code that made it is unchanged.
        former.edgesTo(Node.stack(key)).stream()
                .filter(edge -> edge.type() != Edge.Type.DEPENDS_ON && edge.type() != Edge.Type.READS_STATE)
                .filter(edge -> scan.graph().has(edge.from().key())
                        && !changed.test(edge.location().file()))
                .forEach(edge -> users.add(edge.from().key()));
        return users;
    }

    /** The stacks of the scan whose state is that of this one, which may be of another commit. */
    public List<String> ownersOfState(Stack stack) {
        return byState.getOrDefault(stack.stateId(), List.of());
    }
}
