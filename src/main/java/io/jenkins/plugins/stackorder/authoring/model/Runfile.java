package io.jenkins.plugins.stackorder.authoring.model;

import com.fasterxml.jackson.databind.node.NullNode;
import io.jenkins.plugins.stackorder.authoring.files.Fields;
import io.jenkins.plugins.stackorder.authoring.files.Layering;
import io.jenkins.plugins.stackorder.authoring.files.Nodes;
import io.jenkins.plugins.stackorder.authoring.files.Reference;
import io.jenkins.plugins.stackorder.config.Field;
import io.jenkins.plugins.stackorder.config.YamlNode;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.jinja.Budget;
import io.jenkins.plugins.stackorder.jinja.Names;
import io.jenkins.plugins.stackorder.tool.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Which files make up a stack, and how they are layered. */
public record Runfile(List<Reference> stacks, List<Reference> configs, List<Vars> vars, Layering layering) {
    public static final List<String> FILE_NAMES = List.of("stacksmith.yaml", "stacksmith.yml", "stacksmith.json");
    private static final Runfile NONE = new Runfile(List.of(), List.of(), List.of(), Layering.DEEP);

    private static final int MAX_FILES = 100;

    /** A file of inputs, or the inputs themselves. */
    public record Vars(Optional<Reference> file, YamlNode values) {
        public static Vars of(Reference file) {
            return new Vars(Optional.of(file), Nodes.of(NullNode.getInstance(), file.location()));
        }

        /** One input, whose text is read as JSON if it is JSON. */
        public static Vars of(String name, String text, Location location) {
            return new Vars(
                    Optional.empty(),
                    Nodes.of(Json.MAPPER.createObjectNode().set(name, Nodes.jsonOrText(text)), location));
        }
    }

    /** @param names what the values of a runfile may use, by their place */
    public static Runfile of(List<YamlNode> layers, Function<Location, Names> names, Budget budget) {
        if (layers.isEmpty()) {
            return NONE;
        }
        List<Layering.Rule> rules = new ArrayList<>();
        layers.forEach(layer -> rules.addAll(Field.read(layer, Layering::read).rules()));
        return Field.read(new Layering(Layering.Mode.DEEP, rules).merge(Layering.Scope.RUNFILE, layers), file -> {
            Fields.object(file, "stacks", "configs", "vars", "merge_mode", "merge_rules");
            Function<Field, Optional<Reference>> reference =
                    item -> Reference.read(item.holding(Nodes.render(item.node(), names, budget)));
            Function<String, List<Reference>> references = key -> items(file.get(key))
                    .flatMap(item -> reference.apply(item).stream())
                    .toList();
            return new Runfile(
                    references.apply("stacks"),
                    references.apply("configs"),
                    items(file.get("vars"))
                            .map(item -> Nodes.text(item.node(), "source").equals("inline")
                                    ? inline(item)
                                    : new Vars(reference.apply(item), item.node()))
                            .toList(),
                    Layering.read(file));
        });
    }

    private static Stream<Field> items(Field list) {
        List<Field> items = list.filledItems();
        if (items.size() > MAX_FILES) {
            list.fail("This has more than 100 entries, the limit.");
        }
        return items.stream().limit(MAX_FILES);
    }

    private static Vars inline(Field item) {
        Field data = Fields.required(Fields.object(item, "source", "data"), "data");
        data.pairs();
        return new Vars(Optional.empty(), data.node());
    }
}
