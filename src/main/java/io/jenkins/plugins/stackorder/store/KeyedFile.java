package io.jenkins.plugins.stackorder.store;

import io.jenkins.plugins.stackorder.support.DirectoryLock;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A file with an entry for each stack. Reading or changing one entry costs the same however many there are, and
 * several entries change at once or not at all.
 */
@Restricted(NoExternalUse.class)
public final class KeyedFile<V> {
    private final JournalFile<BucketMap<V>, Change<V>> journal;
    private final Path lockedDirectory;

    record Change<V>(Map<String, V> put, Set<String> remove) {}

    /** One kind of such files. Keep it in a constant, as it holds what was read. */
    public static final class Format<D, V> extends JournalFile.Format<BucketMap<V>, Change<V>> {
        private final Class<D> document;
        private final Function<D, Map<String, V>> entries;
        private final Function<Map<String, V>, D> toDocument;

        /** @param document the record that holds all entries, as the file's first line does */
        public Format(
                Class<D> document,
                Class<V> entry,
                Function<D, Map<String, V>> entries,
                Function<Map<String, V>, D> toDocument) {
            super(Json.STRICT.getTypeFactory().constructParametricType(Change.class, entry));
            this.document = document;
            this.entries = entries;
            this.toDocument = toDocument;
        }

        @Override
        BucketMap<V> parse(Location location, byte[] firstLine) throws IOException {
            return BucketMap.of(entries.apply(VersionedJson.parse(location, firstLine, document)));
        }

        @Override
        byte[] bytes(BucketMap<V> record) throws IOException {
            return VersionedJson.bytes(toDocument.apply(record));
        }

        @Override
        BucketMap<V> apply(BucketMap<V> record, Change<V> change) {
            return record.with(change.put(), change.remove());
        }
    }

    /** @param lockedDirectory the directory whose lock keeps other writers out */
    public KeyedFile(Path lockedDirectory, Path file, Format<?, V> format) {
        this.journal = new JournalFile<>(file, format);
        this.lockedDirectory = lockedDirectory;
    }

    /** The entries as they are now, sorted by key. The map is immutable. */
    public Map<String, V> read() throws IOException {
        return entries();
    }

    /** In no order. */
    public Stream<String> keys() throws IOException {
        return entries().keys();
    }

    /** Sets some entries and removes others. The rest stay. */
    public void change(Map<String, V> put, Set<String> remove) throws IOException {
        Change<V> change = new Change<>(new TreeMap<>(put), new TreeSet<>(remove));
        new DirectoryLock(lockedDirectory).withLock(() -> {
            BucketMap<V> next = entries().with(put, remove);
            // Readers need not go through entries of which most are gone.
            journal.write(next, stored -> remove.size() > next.size() ? Optional.empty() : Optional.of(change));
            return change;
        });
    }

    /** Makes these the only entries. */
    void replace(Map<String, V> all) throws IOException {
        new DirectoryLock(lockedDirectory).withLock(() -> {
            Map<String, V> stored = entries();
            Map<String, V> put = new HashMap<>(all);
            put.entrySet().removeIf(entry -> entry.getValue().equals(stored.get(entry.getKey())));
            Set<String> remove = new HashSet<>(stored.keySet());
            remove.removeIf(all::containsKey);
            change(put, remove);
            return all;
        });
    }

    private BucketMap<V> entries() throws IOException {
        return journal.read().orElseGet(() -> BucketMap.of(Map.of()));
    }
}
