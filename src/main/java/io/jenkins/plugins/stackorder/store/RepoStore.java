package io.jenkins.plugins.stackorder.store;

import io.jenkins.plugins.stackorder.tool.Folders;
import io.jenkins.plugins.stackorder.tool.Slug;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What is kept about one repository. A change that reads before it writes goes inside {@link #exclusively}. */
public final class RepoStore {
    private final String name;
    private final Path directory;
    private final Vault vault;
    private final AuditLog audit;

    private record Locks(List<Lock> locks) {}

    private record Histories(Map<String, History> stacks) {}

    RepoStore(String name, Path directory, Vault vault, AuditLog audit) {
        this.name = name;
        this.directory = directory;
        this.vault = vault;
        this.audit = audit;
    }

    public String name() {
        return name;
    }

    public <T> T exclusively(Mutex.Section<T> section) throws IOException {
        return new Mutex(directory).hold(section);
    }

    public Runs runs() {
        return new Runs(name, directory);
    }

    public Artifacts artifacts() {
        return new Artifacts(directory, vault);
    }

    public JobRecords jobs() {
        return new JobRecords(directory, vault);
    }

    /** The time of day, but later than any that was given before. The caller holds the repository. */
    public Instant nextTime() {
        return new OrderedClock(directory).next(Instant.now());
    }

    public Graphs graphs() {
        return new Graphs(directory);
    }

    public Trails trails() {
        return new Trails(directory);
    }

    public Notes notes(String run) {
        return new Notes(directory, run);
    }

    public Shelf shelf(String shelfName) {
        return new Shelf(directory.resolve("shelves").resolve(Slug.of(shelfName)));
    }

    public List<Shelf> shelves() throws IOException {
        Path shelves = directory.resolve("shelves");
        return Folders.names(shelves).stream()
                .map(shelves::resolve)
                .filter(Files::isDirectory)
                .map(Shelf::new)
                .toList();
    }

    public AuditLog audit() {
        return audit;
    }

    public List<Lock> locks() throws IOException {
        return Documents.read(directory.resolve("locks.json"), Locks.class)
                .map(Locks::locks)
                .orElse(List.of());
    }

    /** All of a repository's locks are one file, so that several are taken at once or not at all. */
    public void saveLocks(List<Lock> locks) throws IOException {
        Documents.write(
                directory.resolve("locks.json"),
                new Locks(locks.stream()
                        .sorted(Comparator.comparing(Lock::stackKey))
                        .toList()));
    }

    /** By stack key. */
    public Map<String, History> histories() throws IOException {
        return Documents.read(directory.resolve("stacks.json"), Histories.class)
                .map(Histories::stacks)
                .orElse(Map.of());
    }

    public void saveHistories(Map<String, History> histories) throws IOException {
        Documents.write(directory.resolve("stacks.json"), new Histories(new TreeMap<>(histories)));
    }
}
