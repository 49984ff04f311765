package io.jenkins.plugins.stackorder.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSummary;
import io.jenkins.plugins.stackorder.support.AtomicFile;
import io.jenkins.plugins.stackorder.support.DirectoryLock;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A line for each run of a repository, so that a list opens no run's record. The lines lie in files of 200, each
 * named after its first run. All of it follows from the records, and is made again if its directory is deleted.
 */
@Restricted(NoExternalUse.class)
public final class RunIndex {
    private static final int LINES = 200;
    private static final String LINE_PREFIX = "{\"format\":" + VersionedJson.FORMAT + ",\"id\":\"";
    private static final int ID_LENGTH = 36;

    /** Lines that one search looks at before it hands back a cursor. */
    private static final int SEARCH_BUDGET = 25_000;

    private final Runs runs;
    private final Path repository;
    private final Path directory;

    /** @param fields that a matching summary has, such as {@code "pull":7}; lines without them are not parsed */
    public record Search(List<String> fields, Predicate<RunSummary> wanted) {}

    RunIndex(Runs runs, Path repository) {
        this.runs = runs;
        this.repository = repository;
        this.directory = repository.resolve("index");
    }

    /** The line of a run that is going keeps the figures of its start. */
    void put(RunRecord run) throws IOException {
        new DirectoryLock(repository).withLock(() -> {
            NavigableSet<String> files = files();
            String name = Objects.requireNonNullElse(files.floor(run.id()), run.id());
            TreeMap<String, String> lines = read(name);
            String old = lines.get(run.id());
            String line = old != null && !run.status().isOver() ? old : line(run);
            if (line.equals(old)) {
                return run;
            }
            if (old == null && lines.size() >= LINES && lines.higherKey(run.id()) == null) {
                name = run.id();
                lines.clear();
            }
            lines.put(run.id(), line);
            write(name, lines.values());
            return run;
        });
    }

    /** The caller holds the repository. */
    void remove(List<String> ids) throws IOException {
        NavigableSet<String> files = files();
        for (String name : ids.stream()
                .map(files::floor)
                .filter(Objects::nonNull)
                .distinct()
                .toList()) {
            TreeMap<String, String> lines = read(name);
            ids.forEach(lines::remove);
            if (lines.isEmpty()) {
                Files.deleteIfExists(directory.resolve(name + ".jsonl"));
            } else {
                write(name, lines.values());
            }
        }
    }

    private static String line(RunRecord run) throws IOException {
        return new String(VersionedJson.bytes(RunSummary.of(run)), UTF_8).strip();
    }

    private NavigableSet<String> files() throws IOException {
        Path complete = directory.resolve(".complete");
        if (!Files.exists(complete) && Files.isDirectory(repository)) {
            new DirectoryLock(repository).withLock(() -> {
                if (!Files.exists(complete)) {
                    rebuild();
                    VersionedJson.write(complete, Map.of());
                }
                return complete;
            });
        }
        return Folders.names(directory).stream()
                .map(name -> name.replace(".jsonl", ""))
                .filter(RunIds::isId)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private void rebuild() throws IOException {
        Folders.delete(directory);
        List<String> ids = runs.ids().stream().sorted().toList();
        for (int from = 0; from < ids.size(); from += LINES) {
            List<String> lines = new ArrayList<>();
            for (String id : ids.subList(from, Math.min(ids.size(), from + LINES))) {
                Optional<RunRecord> run = readable(id);
                if (run.isPresent()) {
                    lines.add(line(run.get()));
                }
            }
            write(ids.get(from), lines);
        }
    }

    private Optional<RunRecord> readable(String id) throws IOException {
        try {
            return runs.find(id);
        } catch (StoreException e) {
            return Optional.empty();
        }
    }

    private TreeMap<String, String> read(String name) throws IOException {
        TreeMap<String, String> lines = new TreeMap<>();
        Path file = directory.resolve(name + ".jsonl");
        if (Files.exists(file)) {
            for (String line : new String(Files.readAllBytes(file), UTF_8).split("\n")) {
                if (line.startsWith(LINE_PREFIX) && line.length() > LINE_PREFIX.length() + ID_LENGTH) {
                    lines.put(line.substring(LINE_PREFIX.length(), LINE_PREFIX.length() + ID_LENGTH), line);
                }
            }
        }
        return lines;
    }

    private void write(String name, Collection<String> lines) throws IOException {
        try (AtomicFile file = new AtomicFile(directory.resolve(name + ".jsonl"))) {
            file.out().write((String.join("\n", lines) + "\n").getBytes(UTF_8));
            file.commit();
        }
    }

    /**
     * The runs of several repositories, newest first.
     *
     * @param before the id of a run, or empty to begin with the newest
     */
    public static ResultPage<RunSummary> search(List<RepoStore> repos, Search search, String before, int limit)
            throws IOException {
        PriorityQueue<Cursor> cursors =
                new PriorityQueue<>(Comparator.comparing(Cursor::id).reversed());
        for (RepoStore repo : repos) {
            Cursor cursor = new Cursor(repo.runs().index(), before.isEmpty() ? "z" : before);
            if (cursor.advance()) {
                cursors.add(cursor);
            }
        }
        List<RunSummary> found = new ArrayList<>();
        String last = "";
        for (int seen = 0; !cursors.isEmpty() && found.size() < limit && seen < SEARCH_BUDGET; seen++) {
            Cursor cursor = cursors.remove();
            last = cursor.id();
            cursor.summary(search.fields()).filter(search.wanted()).ifPresent(found::add);
            if (cursor.advance()) {
                cursors.add(cursor);
            }
        }
        return new ResultPage<>(found, cursors.isEmpty() ? "" : last);
    }

    /** @param field of a {@link RunSummary}; one that never changes, and is not its last */
    Filter filter(String field, Object value) throws IOException {
        return new Filter("\"" + field + "\":", Json.STRICT.writeValueAsString(value) + ",", files());
    }

    /** Rules runs out by their lines, reading a file at a time. A run whose line is missing or cut is never ruled out. */
    final class Filter {
        private final String field;
        private final String value;
        private final NavigableSet<String> files;
        private String name = "";
        private Map<String, String> lines = Map.of();

        private Filter(String field, String value, NavigableSet<String> files) {
            this.field = field;
            this.value = value;
            this.files = files;
        }

        boolean mayMatch(String id) throws IOException {
            String holder = files.floor(id);
            if (holder != null && !holder.equals(name)) {
                lines = read(holder);
                name = holder;
            }
            String line = lines.getOrDefault(id, "");
            return !line.endsWith("}") || !line.contains(field) || line.contains(field + value);
        }
    }

    /** Goes back through one repository's lines, a file at a time. */
    private static final class Cursor {
        private final RunIndex index;
        private final Iterator<String> files;
        private Iterator<Map.Entry<String, String>> lines = Collections.emptyIterator();
        private Map.Entry<String, String> current;

        Cursor(RunIndex index, String before) throws IOException {
            this.index = index;
            this.files = index.files().headSet(before, false).descendingIterator();
            this.current = Map.entry(before, "");
        }

        boolean advance() throws IOException {
            while (!lines.hasNext() && files.hasNext()) {
                lines = index.read(files.next())
                        .headMap(id(), false)
                        .descendingMap()
                        .entrySet()
                        .iterator();
            }
            if (!lines.hasNext()) {
                return false;
            }
            current = lines.next();
            return true;
        }

        String id() {
            return current.getKey();
        }

        Optional<RunSummary> summary(List<String> fields) throws IOException {
            String line = current.getValue();
            if (line.contains("\"finished_at\":null")) {
                return index.readable(id()).map(RunSummary::of);
            }
            return fields.stream().allMatch(line::contains)
                    ? JsonLinesFile.parse(line, RunSummary.class)
                    : Optional.empty();
        }
    }
}
