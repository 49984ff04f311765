package io.jenkins.plugins.stackorder.terragrunt;

import io.jenkins.plugins.stackorder.hcl.Value;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Terragrunt file, merged with those that it includes. */
final class Configuration {
    /** @param deep whether the files after it are merged into it in depth */
    private record Layer(Document document, boolean deep) {}

    private final Document own;

    /** The weakest first. */
    private final List<Layer> layers = new ArrayList<>();

    Configuration(Reading reading, String file) {
        this(withIncludes(new Document(reading, file, Reading.join(file, ".."), false)));
    }

    Configuration(Document own) {
        this.own = own;
        own.includes().stream()
                .filter(Document.Include::merged)
                .forEach(include -> layers.add(new Layer(include.document(), include.deep())));
        layers.add(new Layer(own, false));
    }

    private static Document withIncludes(Document document) {
        document.readIncludes();
        return document;
    }

    String directory() {
        return own.directory();
    }

    /** The file itself and all that it includes, merged or not. */
    List<Document> documents() {
        return Stream.concat(Stream.of(own), own.includes().stream().map(Document.Include::document))
                .toList();
    }

    /** The blocks of a type in all merged files, the weakest first. */
    List<Section> all(String type, int labels) {
        return layers.stream()
                .flatMap(layer -> layer.document().sections(type, labels).stream())
                .toList();
    }

    /** Of a block that is never merged, the one that counts. */
    Optional<Section> last(String type) {
        return all(type, 0).stream().reduce((weaker, stronger) -> stronger);
    }

    /** The block of a type that gives a setting its value. */
    Optional<Section> setting(String type, String name) {
        return all(type, 0).stream().filter(block -> block.sets(name)).reduce((weaker, stronger) -> stronger);
    }

    Collection<Section> generated() {
        Map<String, Section> byName = new TreeMap<>();
        all("generate", 1).forEach(block -> byName.put(block.name(), block));
        return byName.values();
    }

    /** For each name, the blocks that make the dependency up, the strongest first. */
    Collection<List<Section>> dependencies() {
        Map<String, List<Section>> byName = new TreeMap<>();
        for (int i = layers.size() - 1; i >= 0; i--) {
            for (Section block : layers.get(i).document().sections("dependency", 1)) {
                List<Section> parts = byName.computeIfAbsent(block.name(), name -> new ArrayList<>());
                if (parts.isEmpty() || layers.get(i).deep()) {
                    parts.add(block);
                }
            }
        }
        return byName.values();
    }

    /** Null if no file sets it. */
    Value attribute(String name) {
        return layers.stream()
                .map(layer -> layer.document().attribute(name))
                .filter(value -> !(value instanceof Value.Null))
                .reduce((weaker, stronger) -> stronger)
                .orElse(Value.NULL);
    }

    Value inputs() {
        Value merged = Value.object(Map.of());
        for (int i = layers.size() - 1; i >= 0; i--) {
            Document document = layers.get(i).document();
            Value weaker = document.isBroken() ? document.broken() : document.attribute("inputs");
            if (!(weaker instanceof Value.Null)) {
                merged = merge(weaker, merged, layers.get(i).deep());
            }
        }
        return merged;
    }

    /** In depth, objects are merged at every level and lists are joined. */
    static Value merge(Value weaker, Value stronger, boolean deep) {
        if (weaker instanceof Value.Mapping under && stronger instanceof Value.Mapping over) {
            Map<String, Value> entries = new HashMap<>(under.entries());
            over.entries().forEach((name, value) -> entries.merge(name, value, (a, b) -> deep ? merge(a, b, true) : b));
            return Value.object(entries);
        }
        if (weaker instanceof Value.Sequence first && stronger instanceof Value.Sequence second) {
            return Value.tuple(Stream.concat(first.values().stream(), second.values().stream())
                    .toList());
        }
        return weaker instanceof Value.Unknown && stronger instanceof Value.Composite ? weaker : stronger;
    }

    /** As {@code read_terragrunt_config} and an exposed include give it. */
    Value value() {
        if (own.isBroken()) {
            return own.broken();
        }
        Map<String, Value> all = new HashMap<>();
        layers.forEach(layer -> layer.document()
                .body()
                .attributes()
                .forEach(attribute -> all.put(attribute.name(), attribute(attribute.name()))));
        all.put("locals", own.locals());
        all.put("inputs", inputs());
        for (String type : List.of("terraform", "dependencies")) {
            all(type, 0).forEach(block -> all.merge(type, block.value(), (a, b) -> merge(a, b, false)));
        }
        last("remote_state").ifPresent(block -> all.put("remote_state", block.value()));
        all.put(
                "generate",
                Value.object(generated().stream().collect(Collectors.toMap(Section::name, Section::value))));
        Map<String, Value> dependencies = new HashMap<>();
        for (List<Section> parts : dependencies()) {
            Section block = parts.get(0);
            Value outputs = Document.dependencyOutputs(block.location());
            dependencies.put(
                    block.name(),
                    parts.stream()
                            .map(Section::value)
                            .reduce(
                                    Value.object(Map.of("outputs", outputs)),
                                    (stronger, weaker) -> merge(weaker, stronger, false)));
        }
        all.put("dependency", Value.object(dependencies));
        all("feature", 1)
                .forEach(block -> all.merge(
                        "feature",
                        Value.object(Map.of(block.name(), Value.object(Map.of("value", block.get("default"))))),
                        (a, b) -> merge(a, b, false)));
        return Value.object(all);
    }
}
