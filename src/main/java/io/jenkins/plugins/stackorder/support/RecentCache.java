package io.jenkins.plugins.stackorder.support;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.ToLongFunction;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Keeps the values that were used last, up to a total weight and for a day at most. Safe between threads. */
@Restricted(NoExternalUse.class)
public final class RecentCache<K, V> {
    private final long limit;
    private final ToLongFunction<V> weight;
    private final Cache<K, V> cache;

    public interface Loader<V> {
        V load() throws IOException;
    }

    /** A value that weighs more than the limit is kept alone. */
    public RecentCache(long limit, ToLongFunction<V> weight) {
        this.limit = limit;
        this.weight = weight;
        this.cache = Caffeine.newBuilder()
                .maximumWeight(limit)
                .weigher((K key, V value) -> weigh(value))
                .expireAfterAccess(Duration.ofDays(1))
                .executor(Runnable::run)
                .build();
    }

    private int weigh(V value) {
        return (int) Math.min(weight.applyAsLong(value), Math.min(limit, Integer.MAX_VALUE));
    }

    public Optional<V> find(K key) {
        return Optional.ofNullable(cache.getIfPresent(key));
    }

    /**
     * Makes room first. A full Caffeine cache would turn the new value away in favour of those that were used more
     * often, and here the newest commit or run is the one that is needed next.
     */
    public synchronized void put(K key, V value) {
        Policy.Eviction<K, V> size = cache.policy().eviction().orElseThrow();
        Policy.FixedExpiration<K, V> age = cache.policy().expireAfterAccess().orElseThrow();
        cache.invalidate(key);
        while (size.weightedSize().orElseThrow() + weigh(value) > limit) {
            cache.invalidateAll(age.oldest(1).keySet());
        }
        cache.put(key, value);
    }

    /** No lock is held while a value is loaded, so two threads may load the same one. */
    public V get(K key, Loader<V> loader) throws IOException {
        Optional<V> known = find(key);
        if (known.isPresent()) {
            return known.get();
        }
        V value = loader.load();
        put(key, value);
        return value;
    }

    public void remove(K key) {
        cache.invalidate(key);
    }
}
