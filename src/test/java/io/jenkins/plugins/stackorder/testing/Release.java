package io.jenkins.plugins.stackorder.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** Unpacks what release a88f565 stored. The README beside the archives says what they hold. */
public final class Release {
    private static final Path ARCHIVES = Path.of("src/test/resources/releases/a88f565");
    private static final Instant WRITTEN = Instant.parse("2100-01-01T00:00:00Z");
    private static final Pattern TIME = Pattern.compile("2100-01-01T\\d\\d:\\d\\d:\\d\\d");

    private Release() {}

    /** @param store the store's directory in the archive */
    public static void unpack(String archive, Path target, String store) throws IOException {
        try (ZipInputStream zip = new ZipInputStream(Files.newInputStream(ARCHIVES.resolve(archive)))) {
            for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
                Path file = target.resolve(entry.getName());
                Files.createDirectories(file.getParent());
                Files.copy(zip, file);
            }
        }
        makeRecent(target.resolve(store));
    }

    private static void makeRecent(Path store) throws IOException {
        LocalDateTime start = LocalDateTime.now(ZoneOffset.UTC).minusMinutes(30).withNano(0);
        rewrite(
                store,
                text -> TIME.matcher(text)
                        .replaceAll(time -> start.plus(Duration.between(WRITTEN, Instant.parse(time.group() + "Z")))
                                .format(DateTimeFormatter.ISO_LOCAL_DATE_TIME)));
        Files.move(store.resolve("audit/2100-01.jsonl"), store.resolve("audit/" + YearMonth.from(start) + ".jsonl"));
    }

    /** Edits every file below a directory, with one character for each byte. */
    public static void rewrite(Path directory, UnaryOperator<String> edit) throws IOException {
        for (Path file : files(directory)) {
            String before = Files.readString(file, ISO_8859_1);
            String after = edit.apply(before);
            if (!after.equals(before)) {
                Files.writeString(file, after, ISO_8859_1);
            }
        }
    }

    static List<Path> files(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(Files::isRegularFile).toList();
        }
    }

    /** Asserts that each value of the older document is at the same place in the newer, which may have more fields. */
    public static void assertKept(String place, JsonNode older, JsonNode newer) {
        if (older.isObject()) {
            older.properties()
                    .forEach(field ->
                            assertKept(place + "/" + field.getKey(), field.getValue(), newer.path(field.getKey())));
        } else if (older.isArray()) {
            assertThat(newer.size()).as("the length of %s", place).isEqualTo(older.size());
            for (int i = 0; i < older.size(); i++) {
                assertKept(place + "/" + i, older.get(i), newer.path(i));
            }
        } else if (!older.isNull()) {
            assertThat(newer.toString()).as(place).isEqualTo(older.toString());
        }
    }
}
