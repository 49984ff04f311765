package io.jenkins.plugins.stackorder.kind.terragrunt;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.config.TerragruntConfig;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What Terragrunt logged of a unit's dependencies while it planned: the files that really declared them, and where it
 * gave mocks. {@code unit.sh} has each message written as its level, directory and text between control characters.
 */
final class PlanLog {
    private static final Pattern MESSAGE = Pattern.compile("\\x01\\w+\\x1f([^\\x1f]*+)\\x1f([^\\x02]*+)");
    private static final Pattern FETCHING = Pattern.compile("Getting output of dependency (.+?) for config (.+)");
    private static final Pattern FETCHED =
            Pattern.compile("Retrieved output from (.+?) as json|(.+?) was run before\\.");
    private static final Pattern MOCKED =
            Pattern.compile("Config (.+?) is a dependency of (.+?) that has no outputs, but mock outputs");
    private static final Pattern DISABLED = Pattern.compile("Skipping outputs reading for disabled dependency (.+)");
    private static final Pattern INCLUDED = Pattern.compile("Included config (/.+?) has strategy");

    /** One configuration that was evaluated for the unit: its own, or one that it reads. Units are directories. */
    record Evaluated(Set<Path> files, Set<Path> includes, Set<Path> fetched, Set<Path> mocked, Set<String> disabled) {}

    private final Path unit;
    private final Map<Path, Evaluated> byDirectory = new TreeMap<>();

    /**
     * The units whose outputs are being fetched, with the directory that asked. Messages about their own dependencies
     * are ignored.
     */
    private final Map<Path, Path> fetching = new HashMap<>();

    private PlanLog(Path unit) {
        this.unit = unit;
    }

    /** By the directory of each configuration. Empty if there is no log. */
    static Map<Path, Evaluated> read(Path log, Path unit) throws IOException {
        PlanLog reading = new PlanLog(unit);
        if (Files.exists(log)) {
            reading.evaluatedIn(unit)
                    .files()
                    .add(Stream.of(TerragruntConfig.UNIT_FILE, TerragruntKind.JSON_UNIT_FILE)
                            .map(unit::resolve)
                            .filter(Files::exists)
                            .findFirst()
                            .orElse(unit.resolve(TerragruntConfig.UNIT_FILE)));
            try (BufferedReader lines = new BufferedReader(new InputStreamReader(Files.newInputStream(log), UTF_8))) {
                lines.lines()
                        .map(MESSAGE::matcher)
                        .filter(Matcher::find)
                        .forEach(message -> reading.readMessage(reading.path(message.group(1)), message.group(2)));
            }
        }
        return reading.byDirectory;
    }

    private void readMessage(Path directory, String text) {
        ifMatches(FETCHING, text, found -> {
            Path target = directoryOf(found.group(1));
            if (isOwn(directory)) {
                evaluatedIn(directory).files().add(path(found.group(2)));
                evaluatedIn(directory).fetched().add(target);
                fetching.put(target, directory);
            }
        });
        ifMatches(FETCHED, text, found -> fetching.remove(directoryOf(found.group(found.group(1) == null ? 2 : 1))));
        if (isOwn(directory)) {
            ifMatches(MOCKED, text, found -> {
                evaluatedIn(directory).files().add(path(found.group(2)));
                evaluatedIn(directory).mocked().add(directoryOf(found.group(1)));
            });
            ifMatches(DISABLED, text, found -> evaluatedIn(directory).disabled().add(found.group(1)));
            ifMatches(INCLUDED, text, found -> evaluatedIn(directory).includes().add(path(found.group(1))));
        }
    }

    private boolean isOwn(Path directory) {
        return directory.equals(unit) || fetching.isEmpty() || fetching.containsValue(directory);
    }

    private static void ifMatches(Pattern pattern, String text, Consumer<Matcher> action) {
        Matcher found = pattern.matcher(text);
        if (found.lookingAt()) {
            action.accept(found);
        }
    }

    private Evaluated evaluatedIn(Path directory) {
        return byDirectory.computeIfAbsent(
                directory,
                absent -> new Evaluated(
                        new LinkedHashSet<>(),
                        new LinkedHashSet<>(),
                        new TreeSet<>(),
                        new TreeSet<>(),
                        new TreeSet<>()));
    }

    private Path directoryOf(String file) {
        return path(file + "/..");
    }

    private Path path(String text) {
        return unit.resolve(Utf8Path.of(text)).normalize();
    }
}
