package io.jenkins.plugins.stackorder.authoring.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.authoring.files.Layering;
import io.jenkins.plugins.stackorder.authoring.files.Nodes;
import io.jenkins.plugins.stackorder.config.Entry;
import io.jenkins.plugins.stackorder.config.YamlNode;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.LimitException;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.jinja.Template;
import io.jenkins.plugins.stackorder.tool.Json;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.regex.Pattern;

/** What a stack is called, how it is tagged and which stacks come before it. */
public record Outline(Entry name, List<String> tags, List<Entry> dependsOn) {
    private static final Pattern KEY = Pattern.compile("[\"']?(name|tags|depends_on)[\"']?\\s*:.*");

    /** What can be read of files that were rendered without their inputs, and so may not be valid. */
    public static Outline guess(Map<String, Template.Result> rendered, Layering layering) {
        List<YamlNode> layers = new ArrayList<>();
        rendered.forEach((file, result) -> layers.add(parse(file, result.text(), result.lines())
                .or(() -> parse(file, ownLines(result.text()), result.lines()))
                .orElse(new YamlNode.Mapping(Map.of(), Location.of(file)))));
        YamlNode merged = layering.merge(Layering.Scope.STACK, layers);
        return new Outline(
                new Entry(Nodes.text(merged, "name"), merged.location()),
                list(merged, "tags").stream().map(Entry::value).distinct().toList(),
                list(merged, "depends_on"));
    }

    private static Optional<YamlNode> parse(String file, String text, IntUnaryOperator lines) {
        try {
            return Optional.of(Nodes.parse(file, text, lines));
        } catch (LimitException e) {
            throw e;
        } catch (DiagnosticException e) {
            return Optional.empty();
        }
    }

    /** The text with every other key blanked. */
    private static String ownLines(String text) {
        StringBuilder kept = new StringBuilder();
        boolean keeping = false;
        for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); ) {
            String line = lines.next();
            keeping = line.isEmpty() || " -#".indexOf(line.charAt(0)) >= 0
                    ? keeping
                    : KEY.matcher(line).matches();
            kept.append(keeping ? line : "").append('\n');
        }
        return kept.toString();
    }

    private static List<Entry> list(YamlNode stack, String key) {
        List<Entry> entries = new ArrayList<>();
        if (Nodes.get(stack, key).orElse(null) instanceof YamlNode.Sequence list) {
            list.items().stream()
                    .filter(item -> !Nodes.text(item).isEmpty())
                    .forEach(item -> entries.add(new Entry(Nodes.text(item), item.location())));
        }
        return entries;
    }

    /** What templates and hooks know as {@code stack}. */
    public ObjectNode context() {
        ObjectNode stack = Json.MAPPER.createObjectNode().put("name", name.value());
        tags.forEach(stack.putArray("tags")::add);
        return stack;
    }
}
