package io.jenkins.plugins.stackorder.ownership.inventory;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What a data source resolved to, or what a resource holds in its attributes.
 *
 * @param type that of the data source; for a held name, the provider and the attribute's noun, as in {@code aws_role}
 * @param ids digests, as in {@link ManagedObject}
 * @param name a digest, or empty
 */
@Restricted(NoExternalUse.class)
public record ObjectUse(String address, Kind kind, String type, List<String> ids, String name, ProviderScope scope) {
    public enum Kind {
        LOOKS_UP,
        HOLDS;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Whether it is known to mean the object. */
    public boolean means(ManagedObject object) {
        return !Collections.disjoint(ids, object.ids()) || (hasNameOf(object) && scope.sameAs(object.scope()));
    }

    /** Whether it has the object's name, and nothing says that it means another. */
    public boolean mayMean(ManagedObject object) {
        return hasNameOf(object) && scope.maySameAs(object.scope());
    }

    private boolean hasNameOf(ManagedObject object) {
        return !name.isEmpty()
                && name.equals(object.name())
                && (ids.isEmpty() || object.ids().isEmpty())
                && type.equals(kind == Kind.LOOKS_UP ? object.type() : ResourceIds.kind(object.type()));
    }

    /** The digests under which the index has what it {@link #means}. */
    public Stream<String> matchKeys() {
        return Stream.concat(ids.stream(), scope.indexKeys(type, name));
    }

    /** The digests under which the index has it. */
    public Stream<String> indexKeys() {
        return kind == Kind.LOOKS_UP && ids.isEmpty() ? Stream.concat(matchKeys(), Stream.of(name)) : matchKeys();
    }

    ObjectUse keyed(Digests digests, ProviderScope provider) {
        return new ObjectUse(
                address,
                kind,
                type,
                digests.keyed(ids),
                digests.keyed(name),
                scope.keyed(digests).or(provider));
    }
}
