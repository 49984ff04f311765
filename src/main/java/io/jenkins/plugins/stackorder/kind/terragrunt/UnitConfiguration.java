package io.jenkins.plugins.stackorder.kind.terragrunt;

import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.support.Lists;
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
final class UnitConfiguration {
    /** @param deep whether the files after it are merged into it in depth */
    private record Layer(UnitFile unitFile, boolean deep) {}

    private final UnitFile own;
    private final List<UnitFile> autoincludes = new ArrayList<>();

    /** The weakest first. */
    private final List<Layer> layers = new ArrayList<>();

    UnitConfiguration(UnitEvaluation evaluation, String file) {
        this(withIncludes(new UnitFile(evaluation, file, UnitEvaluation.join(file, ".."), false)));
    }

    UnitConfiguration(UnitFile own) {
        this.own = own;
        own.includes().stream()
                .filter(UnitFile.Include::merged)
                .forEach(include -> layers.add(new Layer(include.unitFile(), include.deep())));
        layers.add(new Layer(own, false));
    }

    /** It wins over the unit's own file. */
    void addAutoinclude(UnitFile autoinclude) {
        layers.add(new Layer(autoinclude, false));
        autoincludes.add(autoinclude);
    }

    private static UnitFile withIncludes(UnitFile unitFile) {
        unitFile.readIncludes();
        return unitFile;
    }

    String directory() {
        return own.directory();
    }

    /** The file itself and all that it includes, merged or not. */
    List<UnitFile> unitFiles() {
        return Lists.concat(
                List.of(own),
                own.includes().stream().map(UnitFile.Include::unitFile).toList(),
                autoincludes);
    }

    /** The blocks of a type in all merged files, the weakest first. */
    List<UnitBlock> blocks(String type, int labels) {
        return layers.stream()
                .flatMap(layer -> layer.unitFile().blocks(type, labels).stream())
                .toList();
    }

    /** Of a block that is never merged, the one that counts. */
    Optional<UnitBlock> lastBlock(String type) {
        return blocks(type, 0).stream().reduce((weaker, stronger) -> stronger);
    }

    /** The block of a type that gives a setting its value. */
    Optional<UnitBlock> blockThatSets(String type, String name) {
        return blocks(type, 0).stream().filter(block -> block.sets(name)).reduce((weaker, stronger) -> stronger);
    }

    Collection<UnitBlock> generateBlocks() {
        Map<String, UnitBlock> byName = new TreeMap<>();
        blocks("generate", 1).forEach(block -> byName.put(block.name(), block));
        return byName.values();
    }

    /** For each name, the blocks that make the dependency up, the strongest first. */
    Collection<List<UnitBlock>> dependencies() {
        Map<String, List<UnitBlock>> byName = new TreeMap<>();
        for (int i = layers.size() - 1; i >= 0; i--) {
            for (UnitBlock block : layers.get(i).unitFile().blocks("dependency", 1)) {
                List<UnitBlock> parts = byName.computeIfAbsent(block.name(), name -> new ArrayList<>());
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
                .map(layer -> layer.unitFile().attribute(name))
                .filter(value -> !(value instanceof Value.Null))
                .reduce((weaker, stronger) -> stronger)
                .orElse(Value.NULL);
    }

    Value inputs() {
        Value merged = Value.object(Map.of());
        for (int i = layers.size() - 1; i >= 0; i--) {
            UnitFile unitFile = layers.get(i).unitFile();
            Value weaker = unitFile.hasSyntaxErrors() ? unitFile.unreadableValue() : unitFile.attribute("inputs");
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
        if (own.hasSyntaxErrors()) {
            return own.unreadableValue();
        }
        Map<String, Value> all = new HashMap<>();
        layers.forEach(layer -> layer.unitFile()
                .body()
                .attributes()
                .forEach(attribute -> all.put(attribute.name(), attribute(attribute.name()))));
        all.put("locals", own.locals());
        all.put("inputs", inputs());
        for (String type : List.of("terraform", "dependencies")) {
            blocks(type, 0).forEach(block -> all.merge(type, block.value(), (a, b) -> merge(a, b, false)));
        }
        lastBlock("remote_state").ifPresent(block -> all.put("remote_state", block.value()));
        all.put(
                "generate",
                Value.object(generateBlocks().stream().collect(Collectors.toMap(UnitBlock::name, UnitBlock::value))));
        Map<String, Value> dependencies = new HashMap<>();
        for (List<UnitBlock> parts : dependencies()) {
            UnitBlock block = parts.get(0);
            Value outputs = UnitFile.dependencyOutputs(block.location());
            dependencies.put(
                    block.name(),
                    parts.stream()
                            .map(UnitBlock::value)
                            .reduce(
                                    Value.object(Map.of("outputs", outputs)),
                                    (stronger, weaker) -> merge(weaker, stronger, false)));
        }
        all.put("dependency", Value.object(dependencies));
        blocks("feature", 1)
                .forEach(block -> all.merge(
                        "feature",
                        Value.object(Map.of(block.name(), Value.object(Map.of("value", block.get("default"))))),
                        (a, b) -> merge(a, b, false)));
        return Value.object(all);
    }
}
