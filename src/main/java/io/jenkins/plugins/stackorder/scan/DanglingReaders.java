package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StackState;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.graph.WatchPath;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Finds the stacks that still read a stack which a change deletes, or a state which it leaves behind. */
@Restricted(NoExternalUse.class)
public final class DanglingReaders {
    private static final Pattern NO_PRODUCER = Pattern.compile(StateRead.SHARED + ": \"([^\"]+)\" names no stack");

    private final Graph base;
    private final Graph head;
    private final Set<String> unmanaged;

    /** By the identity of a state that no stack owns, or by the directory of a missing unit: who reads it, and where. */
    private final Map<String, Map<String, Location>> reads = new HashMap<>();

    private final Set<String> states = new HashSet<>();

    /** By file and stack key, the {@code stackorder_outputs} blocks that name no stack. */
    private final Map<List<String>, Location> unresolved = new HashMap<>();

    public DanglingReaders(Graph base, Scan scan) {
        this.base = base;
        this.head = scan.graph();
        this.unmanaged = scan.config().unmanagedStates();
        for (Stack stack : head.stacks()) {
            Optional.ofNullable(stack.stateId()).ifPresent(states::add);
            stack.outsideReads().forEach(read -> addRead(read.value(), stack, read.location()));
            dependencies(stack).forEach(watch -> addRead(watch.path(), stack, watch.location()));
        }
        for (Diagnostic warning : head.warnings()) {
            Matcher named = NO_PRODUCER.matcher(warning.message());
            Location location = warning.location();
            if (location != null && named.find()) {
                unresolved.put(List.of(location.file(), named.group(1)), location);
            }
        }
    }

    private void addRead(String what, Stack reader, Location location) {
        reads.computeIfAbsent(what, absent -> new TreeMap<>()).putIfAbsent(reader.key(), location);
    }

    /** Whether a graph reads anything that a change could have deleted. */
    static boolean mayExistIn(Graph head) {
        return head.stacks().stream()
                        .anyMatch(stack -> stack.unresolvedReads()
                                || !stack.outsideReads().isEmpty()
                                || dependencies(stack).findAny().isPresent())
                || head.edges().stream()
                        .anyMatch(edge -> edge.type() == Edge.Type.DEPENDS_ON
                                && !head.has(edge.to().key()));
    }

    private static Stream<WatchPath> dependencies(Stack stack) {
        return stack.watches().stream().filter(watch -> watch.cause().equals("dependency"));
    }

    /** An error for each stack that is gone and still read. */
    List<Diagnostic> ofRemoved(Predicate<Stack> isDeleted) {
        List<Diagnostic> errors = new ArrayList<>();
        for (Stack old : base.stacks()) {
            if (head.has(old.key()) || !isStateAbandoned(old) || !isDeleted.test(old)) {
                continue;
            }
            Map<String, Location> readers = readersOf(old);
            if (!readers.isEmpty()) {
                errors.add(Diagnostic.error(
                        readers.values().iterator().next(),
                        "This change removes " + old.key() + ", which is still needed by "
                                + ScanWarnings.abbreviate(readers.keySet())
                                + ". Take out what refers to it there, or keep the stack. If its state is kept up elsewhere now, add \""
                                + StackState.of(old).name() + "\" to stacks.unmanaged_states in " + RootConfig.FILE_NAME
                                + "."));
            }
        }
        return errors;
    }

    /** The stacks that still refer to one that is gone, each with the place where it does. */
    Map<String, Location> readersOf(Stack old) {
        Map<String, Location> readers = readersOfState(old);
        readers.putAll(reads.getOrDefault(old.settings().path(), Map.of()));
        head.edgesTo(Node.stack(old.key()))
                .forEach(edge -> readers.put(edge.from().key(), edge.location()));
        base.edgesTo(Node.stack(old.key())).stream()
                .filter(edge -> head.has(edge.from().key())
                        && unresolved.containsKey(List.of(edge.location().file(), old.key())))
                .forEach(edge -> readers.put(
                        edge.from().key(),
                        unresolved.get(List.of(edge.location().file(), old.key()))));
        return readers;
    }

    /** A warning for each stack that has another state now, while the old one is still read. */
    public List<Diagnostic> ofMoved() {
        List<Diagnostic> warnings = new ArrayList<>();
        for (Stack old : base.stacks()) {
            Map<String, Location> readers =
                    head.has(old.key()) && isStateAbandoned(old) ? readersOfState(old) : Map.of();
            if (!readers.isEmpty()) {
                warnings.add(Diagnostic.warning(
                        readers.values().iterator().next(),
                        old.key() + " leaves the state " + old.stateId() + " behind, which is still read by "
                                + ScanWarnings.abbreviate(readers.keySet()) + ". Read "
                                + StackState.of(head.stack(old.key())).name() + " there instead."));
            }
        }
        return warnings;
    }

    private boolean isStateAbandoned(Stack old) {
        return !states.contains(old.stateId())
                && !unmanaged.contains(StackState.of(old).name());
    }

    /** A reader may spell the state's path in another way than its owner did. */
    private Map<String, Location> readersOfState(Stack old) {
        Map<String, Location> readers = new TreeMap<>();
        Stream.concat(
                        Stream.of(old.stateId()),
                        base.edgesTo(Node.stack(old.key())).stream()
                                .map(edge -> edge.meta().get("state")))
                .filter(Objects::nonNull)
                .distinct()
                .forEach(id -> readers.putAll(reads.getOrDefault(id, Map.of())));
        return readers;
    }
}
