package io.jenkins.plugins.stackorder.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MappingIterator;
import com.fasterxml.jackson.databind.node.TextNode;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Reads the text and JSON that a job's commands wrote into its directory. */
@Restricted(NoExternalUse.class)
public final class CommandOutput {
    /** The text of a stage's preview. */
    public static final String PREVIEW = "preview.txt";
    /** Where a script writes its outputs. */
    public static final String OUTPUTS = "stage-outputs";

    /** Where a playbook's sensitive outputs are noted as they are set, as JSON objects. */
    public static final String SENSITIVE_STATS = "sensitive-stats";

    private static final int LIMIT = 32 * 1024 * 1024;

    private CommandOutput() {}

    /** Empty if there is no such file. */
    public static String text(Path job, String name) throws IOException {
        if (!Files.exists(job.resolve(Utf8Path.of(name)))) {
            return "";
        }
        try (InputStream in = Files.newInputStream(job.resolve(Utf8Path.of(name)))) {
            return new String(in.readNBytes(LIMIT), UTF_8);
        }
    }

    /** One document after another. A parser's message could quote a secret, so none is passed on. */
    public static List<JsonNode> parseJson(String text, String printer) {
        if (text.length() > LIMIT / 4 && text.getBytes(UTF_8).length >= LIMIT) {
            throw new DiagnosticException(printer + " is larger than the limit of 32 MiB.");
        }
        try (MappingIterator<JsonNode> documents =
                Json.MAPPER.readerFor(JsonNode.class).readValues(text)) {
            return documents.readAll();
        } catch (StreamConstraintsException e) {
            throw new DiagnosticException(Json.tooLargeMessage(printer));
        } catch (IOException e) {
            throw new DiagnosticException(printer + " is not valid JSON.");
        }
    }

    /** JSON objects, or lines of {@code KEY=text}. */
    public static Map<String, JsonNode> parseOutputs(String written) {
        String text = written.replaceFirst("^\ufeff", "");
        Map<String, JsonNode> outputs = new TreeMap<>();
        if (text.strip().startsWith("{")) {
            parseJson(text, "What the stage wrote to $STACKORDER_OUTPUTS").forEach(object -> {
                if (!object.isObject()) {
                    throw new DiagnosticException(
                            "$STACKORDER_OUTPUTS holds JSON that is no object. Write names with their values.");
                }
                object.properties().forEach(each -> outputs.put(each.getKey(), each.getValue()));
            });
            return outputs;
        }
        List<String> lines = text.lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            String[] pair = lines.get(i).split("=", 2);
            if (pair.length == 2 && pair[0].strip().matches("[\\w.-]+")) {
                outputs.put(pair[0].strip(), TextNode.valueOf(pair[1]));
            } else if (!lines.get(i).isBlank()) {
                throw new DiagnosticException(
                        "Line " + (i + 1)
                                + " of $STACKORDER_OUTPUTS is not KEY=value. For a value of several lines, write one JSON object instead.");
            }
        }
        return outputs;
    }

    /** The texts of the sensitive outputs that a script or a playbook has written so far. */
    static List<String> sensitiveOutputTexts(Path job) throws IOException {
        return Stream.concat(
                        sensitiveTexts(text(job, OUTPUTS)),
                        text(job, SENSITIVE_STATS).lines().flatMap(CommandOutput::sensitiveTexts))
                .toList();
    }

    private static Stream<String> sensitiveTexts(String written) {
        try {
            return parseOutputs(written).entrySet().stream()
                    .filter(output -> output.getKey().startsWith("_"))
                    .flatMap(output -> Json.texts(output.getValue()));
        } catch (DiagnosticException malformed) {
            // Nothing tells which of its values are sensitive, so all may be.
            return Pattern.compile("(?m)(?:^|[\"\\s])_[\\w.-]+\"?\\s*[=:]")
                            .matcher(written)
                            .find()
                    ? written.lines()
                            .flatMap(line -> Stream.concat(
                                    Stream.of(
                                            line.strip(),
                                            line.substring(line.indexOf('=') + 1)
                                                    .strip()),
                                    Stream.of(line.split("\"")).filter(part -> part.matches(".*\\w.*"))))
                    : Stream.empty();
        }
    }
}
