package io.jenkins.plugins.stackorder.github.policy;

import io.jenkins.plugins.stackorder.diagnostic.MemoryBudget;
import io.jenkins.plugins.stackorder.github.api.Blob;
import io.jenkins.plugins.stackorder.github.api.Trees;
import io.jenkins.plugins.stackorder.scan.Scan;
import java.io.IOException;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.ToLongFunction;

/** Keeps what was read of a repository's commits, as none of it can change. Safe between threads. */
public final class Library {
    private static final long BLOB_BYTES = 32L * 1024 * 1024;
    private static final int COMMITS = 6;

    /** Drops what was used longest ago once the weights add up to more than the limit. */
    static final class Recent<T> {
        private final Map<String, T> entries = new LinkedHashMap<>(16, 0.75f, true);
        private final long limit;
        private final ToLongFunction<T> weight;
        private long total;

        Recent(long limit, ToLongFunction<T> weight) {
            this.limit = limit;
            this.weight = weight;
        }

        synchronized Optional<T> find(String key) {
            return Optional.ofNullable(entries.get(key));
        }

        synchronized void put(String key, T value) {
            if (entries.putIfAbsent(key, value) == null) {
                total += weight.applyAsLong(value);
            }
            for (Iterator<T> oldest = entries.values().iterator(); total > limit; oldest.remove()) {
                total -= weight.applyAsLong(oldest.next());
            }
        }

        /** The lock is not held while GitHub is asked. */
        T get(String key, Fetch<T> fetch) throws IOException {
            Optional<T> known = find(key);
            T value = known.isPresent() ? known.get() : fetch.run();
            put(key, value);
            return value;
        }
    }

    interface Fetch<T> {
        T run() throws IOException;
    }

    final Recent<byte[]> blobs = new Recent<>(BLOB_BYTES, bytes -> bytes.length + 1);
    private final long room = new MemoryBudget().limit();
    final Recent<SortedMap<String, Blob>> listings =
            new Recent<>(room, listing -> weight((long) Trees.FILE_BYTES * listing.size()));
    final Recent<Scanned> scans = new Recent<>(room, scanned -> weight(scanned.bytes()));

    record Scanned(Scan scan, long bytes) {}

    /** A few commits are kept, and fewer if together they take more than one scan may. */
    private long weight(long bytes) {
        return Math.max(bytes, room / COMMITS);
    }
}
