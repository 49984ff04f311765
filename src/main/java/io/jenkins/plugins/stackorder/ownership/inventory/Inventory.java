package io.jenkins.plugins.stackorder.ownership.inventory;

import io.jenkins.plugins.stackorder.graph.LearntEdges;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What a stack manages and uses, as one plan or state has it.
 *
 * @param objects those that exist; for a plan, before its apply
 * @param changes what a plan does to the ownership of objects
 * @param deferred the data sources that a plan reads only in its apply
 * @param scopes those of the providers, by the address of each resource without instance keys; a state lacks them
 */
@Restricted(NoExternalUse.class)
public record Inventory(
        List<ManagedObject> objects,
        List<ObjectUse> uses,
        List<LearntEdges.FoundState> states,
        List<Change> changes,
        List<String> deferred,
        Map<String, ProviderScope> scopes) {
    public static final Inventory EMPTY =
            new Inventory(List.of(), List.of(), List.of(), List.of(), List.of(), Map.of());

    private static final Pattern INSTANCE_KEY = Pattern.compile("\\[(?:\\d++|\"(?:[^\"\\\\]++|\\\\.)*+\")]");

    public record Change(Action action, ManagedObject object) {}

    public enum Action {
        CREATE,
        IMPORT,
        REPLACE,
        DESTROY,
        FORGET
    }

    public List<Change> changes(Action first, Action second) {
        return changes.stream()
                .filter(change -> change.action() == first || change.action() == second)
                .toList();
    }

    /**
     * With keyed digests, and with each provider's scope for what an object does not say itself.
     *
     * @param planned for a state, the keyed inventory of the plan that was applied
     */
    public Inventory keyed(Digests digests, Inventory planned) {
        Map<String, ProviderScope> all = new TreeMap<>(planned.scopes);
        scopes.forEach((block, scope) -> all.put(block, scope.keyed(digests)));
        Function<String, ProviderScope> provider = address -> all.getOrDefault(blockOf(address), ProviderScope.UNKNOWN);
        UnaryOperator<ManagedObject> keyed = object -> object.keyed(digests, provider.apply(object.address()));
        return new Inventory(
                objects.stream().map(keyed).toList(),
                uses.stream()
                        .map(use -> use.keyed(digests, provider.apply(use.address())))
                        .toList(),
                states,
                changes.stream()
                        .map(change -> new Change(change.action(), keyed.apply(change.object())))
                        .toList(),
                deferred,
                all);
    }

    public Inventory withStates(List<LearntEdges.FoundState> others) {
        return new Inventory(objects, uses, others, changes, deferred, scopes);
    }

    /** What the index keeps of it. A data source that could not be read yet keeps its earlier result. */
    public Inventory succeeding(Inventory earlier) {
        Set<String> unread = Set.copyOf(deferred);
        return new Inventory(
                objects,
                Stream.concat(uses.stream(), earlier.uses.stream().filter(use -> unread.contains(use.address())))
                        .toList(),
                Stream.concat(states.stream(), earlier.states.stream().filter(read -> unread.contains(read.address())))
                        .toList(),
                List.of(),
                List.of(),
                Map.of());
    }

    /** An address without its instance keys. */
    public static String blockOf(String address) {
        return INSTANCE_KEY.matcher(address).replaceAll("");
    }
}
