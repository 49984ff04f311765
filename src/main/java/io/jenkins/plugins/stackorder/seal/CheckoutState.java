package io.jenkins.plugins.stackorder.seal;

import io.jenkins.plugins.stackorder.store.KeyedFile;
import io.jenkins.plugins.stackorder.support.AtomicFile;
import io.jenkins.plugins.stackorder.support.DirectoryLock;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The state that the jobs in one checkout share. It is kept in a file, so that it survives a killed command.
 *
 * @param jobs those that have begun and are not collected, by directory
 * @param replaced the files that are moved aside for those jobs, by path
 * @param leftovers the files that plans created, by path
 * @param applied the signature of each file that an apply wrote, by path
 * @param moved path and signature of each file that was put in place while the present jobs ran
 * @param contested the areas into which plans write, where only one may run at a time
 * @param unwritten run and directory, where an apply of that run has written nothing into that directory
 * @param repeats for a job that is to be repeated, the areas that it needs to itself
 */
record CheckoutState(
        Map<String, RunningJob> jobs,
        Map<String, Replaced> replaced,
        PathTable<Leftover> leftovers,
        PathTable<String> applied,
        Set<String> moved,
        Set<String> contested,
        Set<String> unwritten,
        Map<String, Set<String>> repeats) {
    private static final Pattern MOVE_SIGNATURE = Pattern.compile(" (\\d+ -?\\d+ \\d+)?\\z");
    private static final String FILE = "jobs.json";
    private static final String DRAFT = "jobs.new";
    private static final KeyedFile.Format<Leftovers, Leftover> LEFTOVERS =
            new KeyedFile.Format<>(Leftovers.class, Leftover.class, Leftovers::files, Leftovers::new);
    private static final KeyedFile.Format<Signatures, String> APPLIED =
            new KeyedFile.Format<>(Signatures.class, String.class, Signatures::files, Signatures::new);

    private record Stored(
            Map<String, RunningJob> jobs,
            Map<String, Replaced> replaced,
            Map<String, Leftover> leftovers,
            Map<String, String> applied,
            Set<String> moved,
            Set<String> contested,
            Set<String> unwritten,
            Map<String, Set<String>> repeats) {}

    private record Leftovers(Map<String, Leftover> files) {}

    private record Signatures(Map<String, String> files) {}

    /**
     * @param copy the name under which the original file is kept; empty if there was none
     * @param placed the signature of its replacement; empty for none
     * @param precious whether the original is a user's uncommitted work, which must not be lost
     */
    record Replaced(String copy, String placed, boolean precious) {}

    /** @param hidden whether later plans do not see it, as it is surely generated and not a user's file */
    record Leftover(String signature, boolean hidden) {}

    interface Change<T> {
        T on(CheckoutState state) throws IOException;
    }

    /** Reads it, lets the caller change it and writes it, with other threads and processes kept out. */
    static <T> T change(Path directory, Change<T> change) throws IOException {
        return new DirectoryLock(directory).withLock(() -> {
            Path file = directory.resolve(Files.exists(directory.resolve(FILE)) ? FILE : DRAFT);
            Stored stored = Files.exists(file) && Files.size(file) > 0
                    ? Json.MAPPER.readValue(file.toFile(), Stored.class)
                    : new Stored(
                            new TreeMap<>(),
                            new TreeMap<>(),
                            new TreeMap<>(),
                            new TreeMap<>(),
                            new TreeSet<>(),
                            new TreeSet<>(),
                            new TreeSet<>(),
                            new TreeMap<>());
            CheckoutState state = new CheckoutState(
                    stored.jobs(),
                    stored.replaced(),
                    new PathTable<>(
                            new KeyedFile<>(directory, directory.resolve("leftovers.json"), LEFTOVERS),
                            stored.leftovers()),
                    new PathTable<>(
                            new KeyedFile<>(directory, directory.resolve("applied.json"), APPLIED), stored.applied()),
                    stored.moved(),
                    stored.contested(),
                    stored.unwritten(),
                    stored.repeats());
            try {
                return change.on(state);
            } finally {
                state.save(directory);
            }
        });
    }

    void save(Path directory) throws IOException {
        byte[] content = Json.MAPPER.writeValueAsBytes(
                new Stored(jobs, replaced, leftovers.save(), applied.save(), moved, contested, unwritten, repeats));
        if (replaced.values().stream().anyMatch(Replaced::precious)) {
            try (AtomicFile file = new AtomicFile(directory.resolve(FILE))) {
                file.out().write(content);
                file.commit();
            }
            return;
        }
        // Renaming over a file makes Linux write it out at once, which every job would pay for several times.
        Path draft = FileOutput.write(directory.resolve(DRAFT + ".part"), content);
        Files.move(draft, directory.resolve(DRAFT), StandardCopyOption.ATOMIC_MOVE);
        Files.deleteIfExists(directory.resolve(FILE));
        Files.move(directory.resolve(DRAFT), directory.resolve(FILE));
    }

    boolean isLeftover(String path, FileState file) {
        return leftovers
                .find(path)
                .filter(left -> left.signature().equals(file.signature()))
                .isPresent();
    }

    boolean isApplied(String path, FileState file) {
        return applied.find(path).filter(file.signature()::equals).isPresent();
    }

    boolean isMoved(String path, FileState file) {
        return moved.contains(path + " " + file.signature());
    }

    /** The earliest time from which a running job looks for changed files. */
    long watchedSince() {
        return jobs.values().stream()
                .flatMap(job -> Stream.concat(Stream.of(job.startedAt()), job.sharedSince().values().stream()))
                .min(Comparator.naturalOrder())
                .orElse(Long.MAX_VALUE);
    }

    /** Forgets the moves that no job can take for a write any longer. In a long run some job is always running. */
    void forgetOldMoves(Path root) throws IOException {
        long since = watchedSince();
        for (String entry : List.copyOf(moved)) {
            String path = MOVE_SIGNATURE.matcher(entry).replaceFirst("");
            if (!replaced.containsKey(path)
                    && FileState.of(root.resolve(Utf8Path.of(path)))
                            .filter(file -> file.changed() >= since)
                            .isEmpty()) {
                moved.remove(entry);
            }
        }
    }

    boolean isClaimed(String path) {
        return jobs.values().stream().anyMatch(job -> job.claims().containsKey(path));
    }
}
