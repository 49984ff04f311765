package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.AffectedStacks;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.graph.Moves;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.graph.StackState;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Works out the {@link Relations} of a run's stacks from the head's graph and the base commit's. */
@Restricted(NoExternalUse.class)
public final class StackRelations {
    private static final int MOST_SHARERS = 20;

    private final Graph head;
    private final Set<String> unmanaged;
    private final Map<String, List<Stack>> owners;
    private final Map<String, Relations> found = new TreeMap<>();
    private final Map<String, List<LookUp>> formerLookUps = new HashMap<>();

    /** @param keys the stacks of the run */
    public StackRelations(Scan scan, Collection<String> keys) {
        head = scan.graph();
        unmanaged = scan.config().unmanagedStates();
        owners = byState(head);
        for (String key : keys) {
            found.put(
                    key,
                    head.has(key)
                            ? new Relations(
                                    Set.of(),
                                    Map.of(),
                                    StackState.of(head.stack(key)),
                                    StackState.NONE,
                                    stacksSharingState(head.stack(key)),
                                    Moves.NONE)
                            : Relations.NONE);
        }
    }

    /** By stack key, what it looked up at the base commit. */
    public Map<String, List<LookUp>> formerLookUps() {
        return formerLookUps;
    }

    /** By stack key. */
    public Map<String, Relations> all() {
        return found;
    }

    public StackRelations compareWithBase(Graph base, Tree baseFiles, Tree headFiles) {
        Map<String, List<Stack>> formerOwners = byState(base);
        Map<String, String> formerKeys = new HashMap<>();
        List<String> added = new ArrayList<>();
        found.forEach((key, own) -> {
            Optional<Stack> former = base.has(key)
                    ? Optional.of(base.stack(key))
                    : formerOwners.getOrDefault(own.state().id(), List.of()).stream()
                            .filter(old -> !head.has(old.key()))
                            .findFirst();
            former.ifPresentOrElse(old -> formerKeys.put(key, old.key()), () -> added.add(key));
        });
        if (!added.isEmpty()) {
            List<Stack> gone = base.stacks().stream()
                    .filter(old -> !head.has(old.key())
                            && !owners.containsKey(old.stateId())
                            && !unmanaged.contains(StackState.of(old).name()))
                    .toList();
            Renames renames = new Renames(gone, baseFiles, headFiles);
            added.forEach(key -> renames.renamedFrom(head.stack(key)).ifPresent(old -> formerKeys.put(key, old.key())));
        }
        Map<String, String> presentKeys = new HashMap<>();
        formerKeys.forEach((key, former) -> presentKeys.put(former, key));
        AffectedStacks before = new AffectedStacks(base);
        before.limitTo(presentKeys.keySet());
        Map<String, AffectedStack> places =
                before.resolution().affected().stream().collect(Collectors.toMap(AffectedStack::key, place -> place));
        formerKeys.forEach((key, former) -> {
            Stack old = base.stack(former);
            formerLookUps.put(key, old.lookUps());
            Map<String, Set<String>> outputs = new TreeMap<>();
            for (StateRead read : old.reads()) {
                if (presentKeys.containsKey(read.target())) {
                    outputs.computeIfAbsent(presentKeys.get(read.target()), absent -> new TreeSet<>())
                            .addAll(Objects.requireNonNullElse(read.outputs(), Set.of()));
                }
            }
            old.lookUps().stream()
                    .filter(lookUp -> presentKeys.containsKey(lookUp.target()))
                    .forEach(lookUp -> outputs.computeIfAbsent(
                                    presentKeys.get(lookUp.target()), absent -> new TreeSet<>())
                            .addAll(lookUp.resources()));
            Relations own = found.get(key);
            StackState state = StackState.of(old);
            // Of those that shared a state, all but one have to leave it.
            boolean leftToAnother =
                    formerOwners.getOrDefault(state.id(), List.of()).size() > 1 && owners.containsKey(state.id());
            boolean moved = head.has(key)
                    && own.state().differsFrom(state)
                    && !leftToAnother
                    && !unmanaged.contains(state.name());
            found.put(
                    key,
                    new Relations(
                            places.get(former).upstreams().stream()
                                    .map(presentKeys::get)
                                    .collect(Collectors.toSet()),
                            outputs,
                            own.state(),
                            moved ? state : StackState.NONE,
                            own.sharedWith(),
                            own.moves()));
        });
        return this;
    }

    private static Map<String, List<Stack>> byState(Graph graph) {
        Map<String, List<Stack>> byState = new HashMap<>();
        graph.stacks().stream()
                .filter(stack -> stack.stateId() != null)
                .forEach(stack -> byState.computeIfAbsent(stack.stateId(), id -> new ArrayList<>())
                        .add(stack));
        return byState;
    }

    private List<String> stacksSharingState(Stack stack) {
        String owner = StackSource.stateOwnerOf(stack.kindData(), stack.key());
        return owners.getOrDefault(stack.stateId(), List.of()).stream()
                .filter(other ->
                        !StackSource.stateOwnerOf(other.kindData(), other.key()).equals(owner)
                                && isShared(stack, other))
                .limit(MOST_SHARERS)
                .map(Stack::key)
                .toList();
    }

    /** One name may mean two objects: on two servers, or where the credentials of an environment choose the place. */
    private static boolean isShared(Stack one, Stack other) {
        boolean intended = one.kindData().has(StackKindData.Trait.INSTANCES_SHARE_STATE)
                && one.settings().path().equals(other.settings().path());
        boolean placed = !String.valueOf(one.stateId()).matches("[^:]*://[/@].*");
        return !intended
                && endpoints(one).equals(endpoints(other))
                && Stream.of(one, other)
                                .map(stack -> stack.backend().settings().get("region"))
                                .filter(Objects::nonNull)
                                .distinct()
                                .count()
                        < 2
                && (placed
                        || (one.settings().environment().equals(other.settings().environment())
                                && one.settings().env().equals(other.settings().env())));
    }

    private static Set<String> endpoints(Stack stack) {
        return Stream.concat(
                        stack.settings().backendConfig().stream(),
                        stack.settings().env().values().stream()
                                .flatMap(variables -> variables.entrySet().stream())
                                .map(Object::toString))
                .filter(setting -> setting.matches("(?s)(endpoints?|AWS_ENDPOINT_URL(_S3)?|AWS_S3_ENDPOINT) *=.*"))
                .collect(Collectors.toSet());
    }
}
