package io.jenkins.plugins.stackorder.provision;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.tool.JobFile;
import io.jenkins.plugins.stackorder.tool.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/**
 * Takes the place of a saved plan where the tool has none.
 *
 * @param code a digest of what the stage runs
 * @param context the inputs that are not secret
 * @param kept what the provisioner wants to know again
 */
record SavedPreview(int format, String code, Map<String, JsonNode> context, ObjectNode kept) {
    static final int FORMAT = 1;

    static SavedPreview read(Path job) throws IOException {
        SavedPreview saved = Json.MAPPER.readValue(JobFile.PLAN.in(job).toFile(), SavedPreview.class);
        if (saved.format != FORMAT) {
            throw new DiagnosticException("Another version of Stackorder made this preview. Preview the stage again.");
        }
        return saved;
    }
}
