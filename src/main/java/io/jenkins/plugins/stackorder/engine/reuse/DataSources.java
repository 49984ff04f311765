package io.jenkins.plugins.stackorder.engine.reuse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.support.JsonFields;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Finds the data sources that read a state or a file in a plan's JSON, without holding all of its prior state. */
final class DataSources {
    static final String REMOTE_STATE = "terraform_remote_state";
    private static final Set<String> TYPES = Set.of(REMOTE_STATE, "local_file", "local_sensitive_file");

    private DataSources() {}

    /** Each instance, with its {@code type}, {@code index} and {@code values}. */
    static List<JsonNode> readBy(Path planJson) throws IOException {
        List<JsonNode> found = new ArrayList<>();
        JsonFields.readFile(planJson, "show -json", (name, parser) -> collect(name, parser, found));
        return found;
    }

    private static void collect(String field, JsonParser parser, List<JsonNode> found) throws IOException {
        JsonFields.Visitor descend = (name, value) -> collect(name, value, found);
        if (List.of("prior_state", "values", "root_module").contains(field)) {
            JsonFields.readObject(parser, descend);
        } else if (field.equals("child_modules") && parser.isExpectedStartArrayToken()) {
            while (parser.nextToken() == JsonToken.START_OBJECT) {
                JsonFields.readObject(parser, descend);
            }
        } else if (field.equals("resources")) {
            JsonFields.readArray(parser, resource -> {
                if (resource.path("mode").asText().equals("data")
                        && TYPES.contains(resource.path("type").asText())) {
                    found.add(resource);
                }
            });
        }
    }
}
