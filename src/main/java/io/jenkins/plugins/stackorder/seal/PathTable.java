package io.jenkins.plugins.stackorder.seal;

import io.jenkins.plugins.stackorder.store.KeyedFile;
import java.io.IOException;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * What is known of files of a checkout, by path. The latest entries are part of the {@link CheckoutState}, which every
 * job rewrites. Once they are many they move to a file of their own, so that this costs no more in a large checkout.
 */
final class PathTable<V> {
    private static final int MOST_RECENT = 32;

    private final KeyedFile<V> file;
    private final Map<String, V> recent;
    private final Set<String> removed = new HashSet<>();
    private Map<String, V> earlier;

    PathTable(KeyedFile<V> file, Map<String, V> recent) throws IOException {
        this.file = file;
        this.recent = new TreeMap<>(recent);
        this.earlier = file.read();
    }

    Optional<V> find(String path) {
        return Optional.ofNullable(recent.getOrDefault(path, removed.contains(path) ? null : earlier.get(path)));
    }

    /** For a path that has an entry. */
    V get(String path) {
        return find(path).orElseThrow();
    }

    void put(String path, V value) {
        recent.put(path, value);
    }

    void remove(String path) {
        recent.remove(path);
        if (earlier.containsKey(path)) {
            removed.add(path);
        }
    }

    void removeIf(Predicate<String> paths) throws IOException {
        recent.keySet().removeIf(paths);
        file.keys().filter(paths).forEach(removed::add);
    }

    /** Stores what belongs in its own file, and gives the rest. */
    Map<String, V> save() throws IOException {
        if (recent.size() > MOST_RECENT || !removed.isEmpty()) {
            file.change(recent, removed);
            recent.clear();
            removed.clear();
            earlier = file.read();
        }
        return recent;
    }
}
