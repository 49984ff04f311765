package io.jenkins.plugins.stackorder.authoring.generate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.jenkins.plugins.stackorder.authoring.files.Nodes;
import io.jenkins.plugins.stackorder.authoring.model.Mapping;
import io.jenkins.plugins.stackorder.authoring.model.ModulePlace;
import io.jenkins.plugins.stackorder.authoring.model.StackFile;
import io.jenkins.plugins.stackorder.config.Field;
import io.jenkins.plugins.stackorder.config.YamlNode;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.diagnostic.Suggestions;
import io.jenkins.plugins.stackorder.jinja.Budget;
import io.jenkins.plugins.stackorder.jinja.Placeholders;
import io.jenkins.plugins.stackorder.scan.terraform.Warnings;
import io.jenkins.plugins.stackorder.tool.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Turns the uses of components' outputs into Terraform references. */
final class Binder {

    private final Blueprint blueprint;
    private final Modules modules;
    private final Map<String, ModulePlace> places = new HashMap<>();
    private long size;

    Binder(Blueprint blueprint, Modules modules) {
        this.blueprint = blueprint;
        this.modules = modules;
    }

    /** What templates and hooks know as {@code component}. */
    ObjectNode component(String name) {
        return Json.MAPPER
                .createObjectNode()
                .put("name", name)
                .put("type", blueprint.stack().components().get(name).type().value());
    }

    ModulePlace place(String name) {
        return places.computeIfAbsent(name, unread -> {
            StackFile.Component component = blueprint.stack().components().get(name);
            YamlNode source = blueprint.mapping(component).source();
            if (!blueprint.config().mappings().containsKey(component.type().value())) {
                // The type becomes part of an address, and must not lead out of what the platform team set up.
                if (!component.type().value().matches("\\w[\\w./-]*")
                        || component.type().value().contains("..")) {
                    throw new DiagnosticException(
                            component.type().location(),
                            "This type cannot name a module. Use letters, digits, \"_\", \"-\", \".\" and \"/\".");
                }
                source = blueprint
                        .hooks()
                        .render(source, Json.MAPPER.createObjectNode().set("component", component(name)));
            }
            return Field.read(source, ModulePlace::read);
        });
    }

    /** Counts a value towards the limit of the generated code. */
    JsonNode counted(JsonNode value, Location location) {
        size += weight(value, 0);
        if (size > Budget.MAX_TEXT) {
            throw Generator.tooLarge(location);
        }
        return value;
    }

    /** About as many characters as it takes with its indentation. */
    private static long weight(JsonNode value, int depth) {
        long keys =
                value.propertyStream().mapToLong(pair -> pair.getKey().length()).sum();
        return keys
                + 2L * depth
                + 4
                + value.asText().length()
                + value.valueStream()
                        .mapToLong(child -> weight(child, depth + 1))
                        .sum();
    }

    /** @param owner the component that gets the value, or empty */
    JsonNode bind(YamlNode value, String owner) {
        if (value instanceof YamlNode.Mapping map) {
            ObjectNode bound = Json.MAPPER.createObjectNode();
            map.pairs().forEach((key, pair) -> bound.set(key(pair), bind(pair.value(), owner)));
            return bound;
        }
        if (value instanceof YamlNode.Sequence list) {
            return Json.MAPPER
                    .createArrayNode()
                    .addAll(list.items().stream().map(item -> bind(item, owner)).toList());
        }
        String text = Nodes.text(value);
        if (Placeholders.holdsPostponed(text)) {
            throw new DiagnosticException(
                    value.location(),
                    "\"output\" has a value only in the transform of an output, and this is "
                            + Placeholders.readable(text) + ".");
        }
        if (!Placeholders.holdsOutput(text)) {
            return Nodes.json(value);
        }
        return Placeholders.only(text)
                .map(use -> reference(use, owner, value.location()))
                .orElseGet(() -> TextNode.valueOf(Placeholders.replaceOutputs(text, use -> {
                    JsonNode part = reference(use, owner, value.location());
                    if (part.isContainerNode()) {
                        throw new DiagnosticException(
                                value.location(),
                                "The managed config makes a list or a map of " + use
                                        + ", which cannot be part of a longer text. Use it as the whole value.");
                    }
                    return part.asText();
                })));
    }

    static String key(YamlNode.Pair pair) {
        if (Placeholders.holdsOutput(pair.key())) {
            throw new DiagnosticException(
                    pair.location(),
                    Placeholders.readable(pair.key())
                            + " cannot be the key of a map, because keys must be known before the stack is applied. Use a fixed key, and the output as its value.");
        }
        return pair.key();
    }

    private JsonNode reference(Placeholders.Use use, String owner, Location location) {
        StackFile.Component component = blueprint.stack().components().get(use.component());
        if (component == null) {
            throw new DiagnosticException(
                    location,
                    use + ": This stack has no component \"" + use.component() + "\"."
                            + Suggestions.didYouMean(
                                    use.component(),
                                    blueprint.stack().components().keySet()));
        }
        if (use.component().equals(owner)) {
            throw new DiagnosticException(location, use + ": A component cannot use its own output.");
        }
        Mapping.Output output = exposed(use, component, location);
        JsonNode reference = TextNode.valueOf("${module." + use.component() + "." + output.from() + "}");
        return counted(
                output.transform()
                        .map(code -> {
                            ObjectNode context = Json.MAPPER.createObjectNode();
                            context.putObject("output")
                                    .put("name", use.output())
                                    .put("module_output", output.from())
                                    .set("value", reference);
                            context.set("component", component(use.component()));
                            return blueprint
                                    .hooks()
                                    .transform(
                                            code,
                                            reference,
                                            context.set(
                                                    "stack",
                                                    blueprint.stack().outline().context()));
                        })
                        .orElse(reference),
                location);
    }

    private Mapping.Output exposed(Placeholders.Use use, StackFile.Component component, Location location) {
        Mapping mapping = blueprint.mapping(component);
        if (mapping.outputs().containsKey(use.output())) {
            return mapping.outputs().get(use.output());
        }
        Set<String> others = new TreeSet<>();
        if (mapping.exposesOutputs()) {
            // The tool says so itself if a remote module lacks the output.
            others.addAll(modules.local(place(use.component()), component.type())
                    .map(Modules.Declared::outputs)
                    .orElse(use.output().matches("[A-Za-z_][\\w-]*") ? Set.of(use.output()) : Set.of()));
            mapping.outputs().values().forEach(claimed -> others.remove(claimed.from()));
        }
        if (others.contains(use.output())) {
            return new Mapping.Output(use.output(), Optional.empty());
        }
        others.addAll(mapping.outputs().keySet());
        throw new DiagnosticException(
                location,
                use + ": The type \"" + component.type().value() + "\" does not expose an output \"" + use.output()
                        + "\". It exposes " + (others.isEmpty() ? "none" : Warnings.some(others)) + ".");
    }
}
