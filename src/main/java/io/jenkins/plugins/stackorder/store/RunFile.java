package io.jenkins.plugins.stackorder.store;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.io.CharConversionException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The file of one run's record: a {@link JournalFile} while the run goes on, and one line again when it ends. */
final class RunFile {
    private static final JournalFile.Format<RunRecord, Change> FORMAT = new RunFormat();

    private final Path file;
    private final JournalFile<RunRecord, Change> journal;

    /**
     * @param run the record without its stacks, if any of that has changed
     * @param stacks those that have changed
     */
    private record Change(@CheckForNull @MayBeAbsent RunRecord run, List<StackRecord> stacks) {}

    private static final class RunFormat extends JournalFile.Format<RunRecord, Change> {
        RunFormat() {
            super(Json.STRICT.constructType(Change.class));
        }

        @Override
        RunRecord parse(Location location, byte[] firstLine) throws IOException {
            return VersionedJson.parse(location, firstLine, RunRecord.class);
        }

        @Override
        byte[] bytes(RunRecord run) throws IOException {
            return VersionedJson.bytes(run);
        }

        @Override
        RunRecord apply(RunRecord run, Change change) {
            RunRecord rest = change.run();
            return (rest == null ? run : rest.withStacks(run.stacks())).withChanged(change.stacks());
        }
    }

    RunFile(Path file) {
        this.file = file;
        this.journal = new JournalFile<>(file, FORMAT);
    }

    Optional<RunRecord> read() throws IOException {
        return journal.read();
    }

    /**
     * Reads one field of the run's spec, which comes first in the file. Empty if the whole file has to be parsed for
     * it.
     */
    Optional<String> specField(String name) throws IOException {
        try (JsonParser parser = Json.STRICT.createParser(Files.newInputStream(file))) {
            if (parser.nextToken() == JsonToken.START_OBJECT
                    && "format".equals(parser.nextFieldName())
                    && parser.nextIntValue(0) == VersionedJson.FORMAT
                    && "terms".equals(parser.nextFieldName())
                    && parser.nextToken() == JsonToken.START_OBJECT) {
                for (String field = parser.nextFieldName(); field != null; field = parser.nextFieldName()) {
                    if (field.equals(name)) {
                        return Optional.ofNullable(parser.nextTextValue());
                    }
                    parser.nextToken();
                    parser.skipChildren();
                }
            }
            return Optional.empty();
        } catch (NoSuchFileException | JsonProcessingException | CharConversionException e) {
            return Optional.empty();
        }
    }

    /** The caller keeps other writers out. */
    void write(RunRecord run) throws IOException {
        Optional<RunRecord> stored = read();
        if (run.status().isOver() && stored.filter(old -> old.status().isOver()).isEmpty()) {
            journal.writeWhole(run);
        } else {
            journal.write(run, old -> change(old, run));
        }
    }

    /** A run's spec is never left to a later line, as {@link #specField} reads the first. */
    private static Optional<Change> change(RunRecord before, RunRecord after) {
        if (!after.hasSameStackKeys(before) || !after.spec().equals(before.spec())) {
            return Optional.empty();
        }
        RunRecord rest = after.withStacks(List.of());
        return Optional.of(
                new Change(rest.equals(before.withStacks(List.of())) ? null : rest, after.changedSince(before)));
    }
}
