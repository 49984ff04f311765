package io.jenkins.plugins.stackorder.tool;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What {@code state pull} says. Unlike {@code show}, it does not have to start the providers. */
final class StateJson {
    private static final int MOST_ITEMS = 5000;
    private static final Pattern PROVIDER = Pattern.compile("provider\\[\"([^\"]+)\"]");

    private final List<Inventory.Item> items = new ArrayList<>();
    private final Map<String, Outputs.Output> outputs = new TreeMap<>();
    private final Redactor redactor;
    private int total;

    private StateJson(Redactor redactor) {
        this.redactor = redactor;
    }

    static StateJson read(Path file, Redactor redactor) throws IOException {
        StateJson state = new StateJson(redactor);
        if (Files.size(file) > 1) {
            JsonFields.ofFile(file, "state pull", state::field);
        }
        return state;
    }

    private void field(String name, JsonParser parser) throws IOException {
        if (name.equals("resources")) {
            JsonFields.ofArray(parser, this::resource);
        } else if (name.equals("outputs")) {
            JsonFields.ofObject(parser, (output, value) -> {
                JsonNode node = value.readValueAsTree();
                outputs.put(
                        output,
                        new Outputs.Output(
                                node.path("value"),
                                node.path("type"),
                                BooleanNode.FALSE,
                                node.path("sensitive").asBoolean()));
            });
        }
    }

    private void resource(JsonNode resource) {
        if (!resource.path("mode").asText().equals("managed")) {
            return;
        }
        String module = resource.path("module").asText();
        String type = resource.path("type").asText();
        String address = (module.isEmpty() ? "" : module + ".") + type + "."
                + resource.path("name").asText();
        Matcher source = PROVIDER.matcher(resource.path("provider").asText());
        String provider = source.find() ? source.group(1) : "";
        for (JsonNode instance : resource.path("instances")) {
            if (++total <= MOST_ITEMS) {
                String key = instance.has("index_key") ? "[" + instance.get("index_key") + "]" : "";
                items.add(new Inventory.Item(
                        redactor.redactKeys(address + key),
                        type,
                        redactor.redactKeys(module),
                        provider,
                        instance.path("status").asText().equals("tainted"),
                        instance.has("deposed")));
            }
        }
    }

    Inventory inventory() {
        return new Inventory(
                total,
                total > items.size(),
                items.stream()
                        .sorted(Comparator.comparing(Inventory.Item::address))
                        .toList());
    }

    Outputs outputs(List<String> inheritedSecrets) {
        return Outputs.of(outputs, List.of(), inheritedSecrets);
    }
}
