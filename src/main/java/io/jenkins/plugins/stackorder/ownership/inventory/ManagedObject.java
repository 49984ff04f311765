package io.jenkins.plugins.stackorder.ownership.inventory;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * An object that a resource instance manages, or is planned to. All but the address and the type are digests.
 *
 * @param ids those that mean it anywhere, such as its ARN
 * @param name the id that means it within its type and scope, or empty
 * @param arguments those that its id is made of; for one that is yet to be created, all that are known
 * @param parents the attributes that may name what it belongs to, as a permission's name is unique only in its function
 */
@Restricted(NoExternalUse.class)
public record ManagedObject(
        String address,
        String type,
        List<String> ids,
        String name,
        Map<String, String> arguments,
        Map<String, String> parents,
        ProviderScope scope) {
    /** Whether both exist, or are to be created under a known name, and are one object. */
    public boolean sameAs(ManagedObject other) {
        if (!type.equals(other.type)) {
            return false;
        }
        if (!ids.isEmpty() && !other.ids.isEmpty()) {
            return !Collections.disjoint(ids, other.ids)
                    && (name.equals(other.name) || name.isEmpty() || other.name.isEmpty());
        }
        return !name.isEmpty() && name.equals(other.name) && isInSamePlaceAs(other);
    }

    private boolean isInSamePlaceAs(ManagedObject other) {
        return scope.sameAs(other.scope)
                && parents.entrySet().stream()
                        .allMatch(parent -> other.parents
                                .getOrDefault(parent.getKey(), parent.getValue())
                                .equals(parent.getValue()));
    }

    /** @param configured the arguments that its block sets; one that the plan lacks names an object yet to be made */
    ManagedObject withNewParents(Set<String> configured) {
        Map<String, String> all = new TreeMap<>(parents);
        configured.stream()
                .filter(argument -> ResourceValues.mayNameParent(type, argument))
                .forEach(argument -> all.putIfAbsent(argument, Digests.plain("(known after apply)")));
        return new ManagedObject(address, type, ids, name, arguments, all, scope);
    }

    /** Whether creating this one would give it the id of one that exists. */
    public boolean wouldBe(ManagedObject existing) {
        return sameAs(existing)
                || (type.equals(existing.type)
                        && !existing.arguments.isEmpty()
                        && arguments.entrySet().containsAll(existing.arguments.entrySet())
                        && isInSamePlaceAs(existing));
    }

    /** The digests under which the index has it. */
    public Stream<String> indexKeys() {
        String argument = arguments.isEmpty()
                ? ""
                : arguments.getOrDefault("name", arguments.get(Collections.min(arguments.keySet())));
        return Stream.of(
                        matchKeys(), Stream.of(name).filter(known -> !known.isEmpty()), scope.indexKeys(type, argument))
                .flatMap(Function.identity())
                .distinct();
    }

    /** The digests under which the index has its other owners, and its users. */
    public Stream<String> matchKeys() {
        return Stream.concat(ids.stream(), scope.indexKeys(type, name));
    }

    /** The digests under which the index has what this one {@link #wouldBe}. */
    public Stream<String> creationKeys() {
        return Stream.concat(matchKeys(), arguments.values().stream().flatMap(value -> scope.indexKeys(type, value)))
                .distinct();
    }

    ManagedObject keyed(Digests digests, ProviderScope provider) {
        return new ManagedObject(
                address,
                type,
                digests.keyed(ids),
                digests.keyed(name),
                digests.keyed(arguments),
                digests.keyed(parents),
                scope.keyed(digests).or(provider));
    }
}
