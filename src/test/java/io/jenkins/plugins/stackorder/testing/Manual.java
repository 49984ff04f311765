package io.jenkins.plugins.stackorder.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The README and the pages under {@code docs}. */
public final class Manual {
    private static final Pattern FENCED = Pattern.compile("(?ms)^ *```(\\w+)\\n(.*?)^ *```");

    public record Example(Path page, long line, String text) {
        public boolean isOn(String name) {
            return page.endsWith(name);
        }

        @Override
        public String toString() {
            return page + ":" + line;
        }
    }

    private Manual() {}

    public static List<Path> pages() {
        try (Stream<Path> files = Files.list(Path.of("docs"))) {
            return Stream.concat(Stream.of(Path.of("README.md")), files.sorted())
                    .filter(file -> file.toString().endsWith(".md"))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static List<Path> readmesOfExamples() {
        try (Stream<Path> files = Files.walk(Path.of("examples"), 2)) {
            return files.filter(file -> file.endsWith("README.md")).sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String text(Path page) {
        try {
            return Files.readString(page);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Stream<Example> examples(String... languages) {
        return pages().stream().flatMap(page -> {
            String text = text(page);
            return FENCED.matcher(text)
                    .results()
                    .filter(block -> List.of(languages).contains(block.group(1)))
                    .map(block -> new Example(
                            page,
                            text.substring(0, block.start(2)).lines().count() + 1,
                            block.group(2).stripTrailing().stripIndent() + "\n"));
        });
    }
}
