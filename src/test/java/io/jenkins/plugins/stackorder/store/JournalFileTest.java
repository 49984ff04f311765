package io.jenkins.plugins.stackorder.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jenkins.plugins.stackorder.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JournalFileTest {
    private record Notes(Map<String, String> notes) {}

    /** A format remembers what was read, so each is like another process. */
    private static KeyedFile<String> process(Path home) {
        return new KeyedFile<>(
                home, file(home), new KeyedFile.Format<>(Notes.class, String.class, Notes::notes, Notes::new));
    }

    private static Path file(Path home) {
        return home.resolve("notes.json");
    }

    private static Map<String, String> notes(int count, String text) {
        return IntStream.range(0, count).boxed().collect(Collectors.toMap(i -> "k" + i, i -> text));
    }

    @Property(tries = 25, seed = "20303")
    void aCrashLeavesAllOfAChangeOrNoneOfItForEveryProcess(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Path home = Files.createTempDirectory("journal");
        try {
            List<KeyedFile<String>> processes = new ArrayList<>(List.of(process(home), process(home), process(home)));
            Map<String, String> stored = notes(1 + random.nextInt(40), "é\n".repeat(60));
            processes.get(0).change(stored, Set.of());
            for (int step = 0; step < 30; step++) {
                byte[] before = Files.readAllBytes(file(home));
                Map<String, String> put =
                        Map.of("k" + random.nextInt(20), step + "\0🚀".repeat(random.nextInt(90)), "step", "" + step);
                Set<String> remove = Set.of("k" + (20 + random.nextInt(20)));
                int writer = random.nextInt(3);
                processes.get(writer).change(put, remove);
                if (random.nextInt(4) == 0) {
                    if (random.nextBoolean()) {
                        // A reader can see a line that then fails to reach the disk.
                        assertThat(processes.get(random.nextInt(3)).read()).containsAllEntriesOf(put);
                        Files.write(file(home), before);
                    } else {
                        Files.write(file(home), torn(random, before, Files.readAllBytes(file(home))));
                        processes.set(writer, process(home));
                    }
                } else {
                    stored.keySet().removeAll(remove);
                    stored.putAll(put);
                }
                assertThat(processes.get(random.nextInt(3)).read()).isEqualTo(stored);
                assertThat(process(home).read()).isEqualTo(stored);
            }
        } finally {
            Folders.delete(home);
        }
    }

    /** A file that was being replaced stays as it was. Of a line, any beginning and any block may have arrived. */
    private static byte[] torn(Random random, byte[] before, byte[] after) {
        if (!isAppended(before, after)) {
            return before;
        }
        int at = before.length + random.nextInt(after.length - before.length);
        if (random.nextBoolean()) {
            return Arrays.copyOf(after, at);
        }
        Arrays.fill(after, at, at + 1 + random.nextInt(after.length - at), (byte) 0);
        return after;
    }

    private static boolean isAppended(byte[] before, byte[] after) {
        return after.length > before.length && Arrays.equals(before, 0, before.length, after, 0, before.length);
    }

    @Test
    void theBytesWrittenGrowWithTheChangesAndNotWithTheRecord(@TempDir Path home) throws IOException {
        KeyedFile<String> notes = process(home);
        String text = "x".repeat(500);
        byte[] before = {};
        long written = 0;
        for (int i = 0; i < 150; i++) {
            notes.change(Map.of("k" + i % 100, text + i), Set.of());
            byte[] after = Files.readAllBytes(file(home));
            written += after.length - (isAppended(before, after) ? before.length : 0);
            before = after;
        }

        assertThat(written).isLessThan(4 * 150 * text.length());
        assertThat(before.length).isLessThan(3 * 100 * text.length());
    }

    @Test
    void aStoredChangeThatIsDamagedIsRefusedAndNotOverwritten(@TempDir Path home) throws IOException {
        process(home).change(notes(50, "x".repeat(100)), Set.of());
        process(home).change(Map.of("a", "first"), Set.of());
        process(home).change(Map.of("a", "second"), Set.of());
        String whole = Files.readString(file(home));

        for (String damaged :
                List.of(whole.replace("first", "fi\0st"), whole.replace("second", "sekond"), whole + "{}\n")) {
            Files.writeString(file(home), damaged);
            assertThatThrownBy(() -> process(home).change(Map.of("a", "third"), Set.of()))
                    .hasMessageStartingWith(file(home) + ": This file is damaged");
            assertThat(file(home)).hasBinaryContent(damaged.getBytes(UTF_8));
        }
        Files.writeString(file(home), whole + "{\"format\":2,\"change\":1}\n");
        assertThatThrownBy(() -> process(home).read()).hasMessageContaining("from a newer Stackorder");
    }

    @Test
    void aRecordThatWasSpreadOverLinesIsReadAndChanged(@TempDir Path home) throws IOException {
        Files.writeString(file(home), "{\n \"format\": 1,\n \"notes\": {\"a\": \"" + "x".repeat(5000) + "\"}\n}\n");

        process(home).change(Map.of("b", "new"), Set.of());

        assertThat(process(home).read()).containsOnlyKeys("a", "b");
    }

    @Test
    void aReaderWithoutTheLockSeesOnlyWholeChangesAndNeverGoesBack(@TempDir Path home) throws Exception {
        process(home).change(notes(50, "x".repeat(100)), Set.of());
        ExecutorService threads = Executors.newFixedThreadPool(2);
        try {
            List<Future<Path>> writers = Stream.of("a", "b")
                    .map(name -> threads.submit(() -> {
                        KeyedFile<String> own = process(home);
                        for (int i = 1; i <= 60; i++) {
                            own.change(Map.of(name, "" + i, name + "-twin", "" + i), Set.of());
                        }
                        return home;
                    }))
                    .toList();
            KeyedFile<String> reader = process(home);
            int last = 0;
            while (!writers.stream().allMatch(Future::isDone)) {
                Map<String, String> seen = reader.read();
                assertThat(seen.get("a")).isEqualTo(seen.get("a-twin"));
                int now = Integer.parseInt(seen.getOrDefault("a", "0"));
                assertThat(now).isGreaterThanOrEqualTo(last);
                last = now;
                Thread.yield();
            }
            for (Future<Path> writer : writers) {
                writer.get();
            }
            assertThat(reader.read())
                    .containsEntry("a", "60")
                    .containsEntry("b", "60")
                    .hasSize(54);
        } finally {
            threads.shutdownNow();
        }
    }
}
