package io.jenkins.plugins.stackorder.store;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JavaType;
import io.jenkins.plugins.stackorder.support.AtomicFile;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.RecentCache;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A record that changes often and a little at a time. The file's first line is the whole record, and each further one
 * is a {@link JournalLine} with a change to it. The file is replaced by a whole record again once the changes outweigh
 * that, so the bytes that are written grow only with the changes.
 *
 * <p>A change counts once its line is whole, and is on disk when {@link #write} returns. Readers need no lock. A
 * process remembers what it has read, and reads only the lines that were added since.
 *
 * @param <T> the record, which is immutable
 * @param <C> a change to it
 */
final class JournalFile<T, C> {
    /** Up to this size, replacing a file writes no more of the disk than adding to it. */
    private static final int SMALL = 4096;

    private static final long REMEMBERED_BYTES = 4L * 1024 * 1024;

    private final Path file;
    private final Format<T, C> format;

    /** How one kind of record is stored. It also holds what this process remembers of the files of that kind. */
    abstract static class Format<T, C> {
        private final JavaType changeType;
        private final RecentCache<Path, Version<T>> settled = new RecentCache<>(REMEMBERED_BYTES, Version::length);

        /** Kept apart, so that reading old records never displaces one that is changing. */
        private final RecentCache<Path, Version<T>> changing =
                new RecentCache<>(Runtime.getRuntime().maxMemory() / 16, Version::length);

        Format(JavaType changeType) {
            this.changeType = changeType;
        }

        abstract T parse(Location location, byte[] firstLine) throws IOException;

        abstract byte[] bytes(T record) throws IOException;

        abstract T apply(T record, C change);
    }

    /**
     * @param firstLine the length of the first line
     * @param length up to the end of the last whole line
     * @param ending the bytes just before {@code length} that no other content has there: the random end of the last
     *     change, or else the whole first line
     * @param appendable false if the file does not end in a whole line
     */
    private record Version<T>(T record, long firstLine, long length, byte[] ending, boolean appendable) {}

    JournalFile(Path file, Format<T, C> format) {
        this.file = file;
        this.format = format;
    }

    Optional<T> read() throws IOException {
        return version().map(Version::record);
    }

    /**
     * The caller keeps other writers out. What is remembered is decoded from what is written, so it is what another
     * process would read.
     *
     * @param changeFrom gives the change that makes {@code record} of the stored one, if there is such a change
     */
    void write(T record, Function<T, Optional<C>> changeFrom) throws IOException {
        Optional<Version<T>> stored = version();
        Optional<C> change = stored.map(Version::record).flatMap(changeFrom);
        if (change.isPresent()) {
            add(stored.get(), change.get());
        } else {
            replace(record, true);
        }
    }

    /** Leaves a file of one line, for a record that is not expected to change again. */
    void writeWhole(T record) throws IOException {
        replace(record, false);
    }

    private void add(Version<T> stored, C change) throws IOException {
        byte[] line = JournalLine.of(Json.STRICT.writeValueAsString(change));
        T record = apply(stored.record(), line);
        long length = stored.length() + line.length;
        if (!stored.appendable() || length <= SMALL || length > 2 * stored.firstLine()) {
            replace(record, format.bytes(record), true);
        } else {
            FileOutput.to(file, () -> append(stored.length(), line));
            remember(new Version<>(record, stored.firstLine(), length, JournalLine.ending(line), true));
        }
    }

    private void append(long position, byte[] line) throws IOException {
        try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
            try {
                out.seek(position);
                out.write(line);
                out.getFD().sync();
            } catch (IOException e) {
                // A line that may not be on disk must not be taken for stored when the change is tried again.
                try {
                    out.setLength(position);
                    out.getFD().sync();
                } catch (IOException second) {
                    e.addSuppressed(second);
                }
                throw e;
            }
        }
    }

    private void replace(T record, boolean changesFollow) throws IOException {
        byte[] bytes = format.bytes(record);
        replace(format.parse(location(), bytes), bytes, changesFollow);
    }

    private void replace(T record, byte[] bytes, boolean changesFollow) throws IOException {
        // By a line without a change, a reader knows the file again without reading all of it.
        byte[] line = changesFollow && bytes.length > SMALL ? JournalLine.of(JournalLine.NO_CHANGE) : new byte[0];
        try (AtomicFile target = new AtomicFile(file)) {
            target.out().write(bytes);
            target.out().write(line);
            target.commit();
        }
        remember(new Version<>(
                record,
                bytes.length,
                bytes.length + line.length,
                line.length == 0 ? bytes : JournalLine.ending(line),
                true));
    }

    private Optional<Version<T>> version() throws IOException {
        try {
            return load();
        } catch (StoreException e) {
            // A writer may have taken a failed line back, and added another, while it was being read.
            return load();
        }
    }

    private Optional<Version<T>> load() throws IOException {
        List<Version<T>> remembered = Stream.of(format.changing, format.settled)
                .flatMap(cache -> cache.find(file).stream())
                .toList();
        // One open file throughout, as the name may be given to a new one at any time.
        try (RandomAccessFile in = open()) {
            for (Version<T> known : remembered) {
                if (Arrays.equals(read(in, known.length() - known.ending().length, known.length()), known.ending())) {
                    byte[] added = read(in, known.length(), in.length());
                    if (added.length == 0 && known.appendable()) {
                        return Optional.of(known);
                    }
                    if (known.appendable()) {
                        return Optional.of(remember(withLines(known, added, 0)));
                    }
                }
            }
            return Optional.of(remember(parse(read(in, 0, in.length()))));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    /** Unlike a channel, it is not closed by an interrupt of the thread. */
    private RandomAccessFile open() throws IOException {
        try {
            return new RandomAccessFile(file.toFile(), "r");
        } catch (FileNotFoundException anyReason) {
            // This tells a file that is missing from one that cannot be read.
            Files.newInputStream(file).close();
            return new RandomAccessFile(file.toFile(), "r");
        }
    }

    /** Fewer bytes if the file ends before {@code to}. */
    private static byte[] read(RandomAccessFile in, long from, long to) throws IOException {
        byte[] bytes = new byte[Math.toIntExact(Math.max(0, to - from))];
        in.seek(from);
        int filled = 0;
        while (filled < bytes.length) {
            int count = in.read(bytes, filled, bytes.length - filled);
            if (count < 0) {
                return Arrays.copyOf(bytes, filled);
            }
            filled += count;
        }
        return bytes;
    }

    private Version<T> parse(byte[] bytes) throws IOException {
        int end = endOfLine(bytes, 0);
        // Somebody may have spread a record over several lines, to edit it.
        boolean spread = end < 2 || bytes[end - 2] != '}';
        byte[] first = spread || end == bytes.length ? bytes : Arrays.copyOf(bytes, end);
        Version<T> whole = new Version<>(format.parse(location(), first), first.length, first.length, first, !spread);
        return spread ? whole : withLines(whole, bytes, end);
    }

    private Version<T> withLines(Version<T> before, byte[] bytes, int from) throws IOException {
        Version<T> version = before;
        for (int start = from; start < bytes.length; ) {
            int end = endOfLine(bytes, start);
            byte[] line = Arrays.copyOfRange(bytes, start, end < 0 ? bytes.length : end);
            if (start + line.length == bytes.length && JournalLine.isUnfinished(line)) {
                return new Version<>(version.record(), version.firstLine(), version.length(), version.ending(), false);
            }
            version = new Version<>(
                    apply(version.record(), line),
                    version.firstLine(),
                    version.length() + line.length,
                    JournalLine.ending(line),
                    true);
            start = end;
        }
        return version;
    }

    private T apply(T record, byte[] line) throws IOException {
        String json = JournalLine.change(location(), line);
        try {
            return json.equals(JournalLine.NO_CHANGE)
                    ? record
                    : format.apply(record, Json.STRICT.<C>readValue(json, format.changeType));
        } catch (JsonProcessingException e) {
            throw VersionedJson.damaged(location(), "one of its changes is not a whole record");
        }
    }

    /** The position after the next line break, or -1. */
    private static int endOfLine(byte[] bytes, int from) {
        for (int i = from; i < bytes.length; i++) {
            if (bytes[i] == '\n') {
                return i + 1;
            }
        }
        return -1;
    }

    private Version<T> remember(Version<T> version) {
        boolean changing = version.length() > version.firstLine();
        (changing ? format.settled : format.changing).remove(file);
        (changing ? format.changing : format.settled).put(file, version);
        return version;
    }

    private Location location() {
        return Location.of(file.toString());
    }
}
