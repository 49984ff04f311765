package io.jenkins.plugins.stackorder.store;

import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** An immutable map whose changed copy shares all buckets but those that differ. It lists its entries by key. */
final class BucketMap<V> extends AbstractMap<String, V> {
    private static final int BUCKETS = 256;

    private final List<Map<String, V>> buckets;

    private BucketMap(List<Map<String, V>> buckets) {
        this.buckets = buckets;
    }

    static <V> BucketMap<V> of(Map<String, V> entries) {
        return new BucketMap<V>(Collections.nCopies(BUCKETS, Map.of())).with(entries, Set.of());
    }

    BucketMap<V> with(Map<String, V> put, Set<String> remove) {
        Map<Integer, Map<String, V>> edited = new HashMap<>();
        Function<String, Map<String, V>> copy =
                key -> edited.computeIfAbsent(bucket(key), at -> new HashMap<>(buckets.get(at)));
        remove.forEach(key -> copy.apply(key).remove(key));
        put.forEach((key, value) -> copy.apply(key).put(key, value));
        List<Map<String, V>> next = new ArrayList<>(buckets);
        edited.forEach((at, entries) -> next.set(at, Map.copyOf(entries)));
        return new BucketMap<>(next);
    }

    private static int bucket(Object key) {
        return Math.floorMod(key.hashCode(), BUCKETS);
    }

    @Override
    public V get(Object key) {
        return buckets.get(bucket(key)).get(key);
    }

    @Override
    public boolean containsKey(Object key) {
        return get(key) != null;
    }

    @Override
    public int size() {
        return buckets.stream().mapToInt(Map::size).sum();
    }

    @Override
    public Set<Entry<String, V>> entrySet() {
        Map<String, V> sorted = new TreeMap<>();
        buckets.forEach(sorted::putAll);
        return Collections.unmodifiableMap(sorted).entrySet();
    }

    Stream<String> keys() {
        return buckets.stream().flatMap(bucket -> bucket.keySet().stream());
    }
}
