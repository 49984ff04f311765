package io.jenkins.plugins.stackorder.ownership.inventory;

import java.util.Collections;
import java.util.List;
import java.util.Map;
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
 */
@Restricted(NoExternalUse.class)
public record ManagedObject(
        String address,
        String type,
        List<String> ids,
        String name,
        Map<String, String> arguments,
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
        return !name.isEmpty() && name.equals(other.name) && scope.sameAs(other.scope);
    }

    /** Whether creating this one would give it the id of one that exists. */
    public boolean wouldBe(ManagedObject existing) {
        return sameAs(existing)
                || (type.equals(existing.type)
                        && !existing.arguments.isEmpty()
                        && arguments.entrySet().containsAll(existing.arguments.entrySet())
                        && scope.sameAs(existing.scope));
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
        Map<String, String> keyed = new TreeMap<>(arguments);
        keyed.replaceAll((argument, value) -> digests.keyed(value));
        return new ManagedObject(
                address,
                type,
                digests.keyed(ids),
                digests.keyed(name),
                keyed,
                scope.keyed(digests).or(provider));
    }
}
