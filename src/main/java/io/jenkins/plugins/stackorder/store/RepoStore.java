package io.jenkins.plugins.stackorder.store;

import io.jenkins.plugins.stackorder.support.DirectoryLock;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Slug;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** What is kept about one repository. A change that reads before it writes goes inside {@link #exclusively}. */
@Restricted(NoExternalUse.class)
public final class RepoStore {
    private static final KeyedFile.Format<Locks, StackLock> LOCKS = new KeyedFile.Format<>(
            Locks.class, StackLock.class, all -> byKey(all.locks()), locks -> new Locks(List.copyOf(locks.values())));
    private static final KeyedFile.Format<Histories, ApplyHistory> HISTORIES =
            new KeyedFile.Format<>(Histories.class, ApplyHistory.class, Histories::stacks, Histories::new);

    private final String name;
    private final Path directory;
    private final EncryptedFiles encrypted;
    private final AuditLog audit;

    private record Locks(List<StackLock> locks) {}

    private record Histories(Map<String, ApplyHistory> stacks) {}

    RepoStore(String name, Path directory, EncryptedFiles encrypted, AuditLog audit) {
        this.name = name;
        this.directory = directory;
        this.encrypted = encrypted;
        this.audit = audit;
    }

    public String name() {
        return name;
    }

    public <T> T exclusively(DirectoryLock.Section<T> section) throws IOException {
        return new DirectoryLock(directory).withLock(section);
    }

    public Runs runs() {
        return new Runs(name, directory);
    }

    public Artifacts artifacts() {
        return new Artifacts(directory, encrypted);
    }

    public JobRecords jobs() {
        return new JobRecords(directory, encrypted);
    }

    /** The time of day, but later than any that was given before. The caller holds the repository. */
    public Instant nextTime() {
        return new OrderedClock(directory).next(Instant.now());
    }

    public Graphs graphs() {
        return new Graphs(directory);
    }

    /** Those of all repositories of the store. */
    public OwnershipFiles ownership() {
        return new OwnershipFiles(directory.resolve("../../ownership").normalize(), encrypted);
    }

    public StackHistoryStore stackHistory() {
        return new StackHistoryStore(directory);
    }

    public RunDetails runDetails(String run) {
        return new RunDetails(directory, run);
    }

    public DocumentStore documents(String storeName) {
        return new DocumentStore(directory.resolve("shelves").resolve(Slug.of(storeName)));
    }

    /** A document of {@link #documents} that has an entry for each stack. */
    public <V> KeyedFile<V> keyedDocument(String storeName, String document, KeyedFile.Format<?, V> format) {
        return new KeyedFile<>(directory, documents(storeName).file(document), format);
    }

    public List<DocumentStore> allDocuments() throws IOException {
        Path shelves = directory.resolve("shelves");
        return Folders.names(shelves).stream()
                .map(shelves::resolve)
                .filter(Files::isDirectory)
                .map(DocumentStore::new)
                .toList();
    }

    public AuditLog audit() {
        return audit;
    }

    public List<StackLock> locks() throws IOException {
        return List.copyOf(lockFile().read().values());
    }

    /** The lock that was taken under this stack key. */
    public Optional<StackLock> lock(String key) throws IOException {
        return Optional.ofNullable(lockFile().read().get(key));
    }

    /** Replaces the lock of its stack, and leaves the others. */
    public void saveLock(StackLock lock) throws IOException {
        lockFile().change(Map.of(lock.stackKey(), lock), Set.of());
    }

    /** All of a repository's locks are one file, so that several are taken at once or not at all. */
    public void saveLocks(List<StackLock> locks) throws IOException {
        lockFile().replace(byKey(locks));
    }

    private KeyedFile<StackLock> lockFile() {
        return new KeyedFile<>(directory, directory.resolve("locks.json"), LOCKS);
    }

    private static Map<String, StackLock> byKey(List<StackLock> locks) {
        return locks.stream()
                .collect(Collectors.toMap(StackLock::stackKey, Function.identity(), (first, second) -> first));
    }

    /** By stack key. Only what has changed since the last call is read. */
    public Map<String, ApplyHistory> applyHistories() throws IOException {
        return historyFile().read();
    }

    /** Those of other stacks stay. */
    public void saveApplyHistories(Map<String, ApplyHistory> histories) throws IOException {
        historyFile().change(histories, Set.of());
    }

    private KeyedFile<ApplyHistory> historyFile() {
        return new KeyedFile<>(directory, directory.resolve("stacks.json"), HISTORIES);
    }
}
