package io.jenkins.plugins.stackorder.kind.terragrunt;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.lang.hcl.Attribute;
import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.Body;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A block of a Terragrunt file, or an object that stands for one. Its settings are evaluated when they are asked for. */
final class UnitBlock {
    private final UnitFile unitFile;
    private final String name;
    private final Location location;
    private final Map<String, Expression> expressions = new HashMap<>();

    /** The settings, when it is written as an object. */
    private final Value objectValue;

    @CheckForNull
    private final Body body;

    private UnitBlock(UnitFile unitFile, String name, Location location, Value given, @CheckForNull Body body) {
        this.unitFile = unitFile;
        this.name = name;
        this.location = location;
        this.objectValue = given;
        this.body = body;
        if (body != null) {
            body.attributes().forEach(attribute -> expressions.put(attribute.name(), attribute.expression()));
        }
    }

    static UnitBlock of(UnitFile unitFile, Block block) {
        return new UnitBlock(unitFile, String.join("", block.labels()), block.location(), Value.NULL, block.body());
    }

    static List<UnitBlock> of(UnitFile unitFile, Attribute attribute, int labels) {
        Value value = unitFile.evaluate(attribute.expression());
        Map<String, Value> byName =
                labels > 0 && value instanceof Value.Mapping mapping ? mapping.entries() : Map.of("", value);
        return byName.entrySet().stream()
                .filter(entry -> !(entry.getValue() instanceof Value.Null))
                .map(entry -> new UnitBlock(unitFile, entry.getKey(), attribute.location(), entry.getValue(), null))
                .toList();
    }

    /** Null where there is no such attribute. */
    static Value member(Value object, String name) {
        if (object instanceof Value.Mapping mapping) {
            return mapping.entries().getOrDefault(name, Value.NULL);
        }
        return object instanceof Value.Unknown ? object : Value.NULL;
    }

    /** The elements of a list. An unknown list gives one unknown element. */
    static List<Value> elements(Value list) {
        if (list instanceof Value.Sequence sequence) {
            return sequence.values();
        }
        return list instanceof Value.Unknown ? List.of(list) : List.of();
    }

    String name() {
        return name;
    }

    Location location() {
        return location;
    }

    Value get(String setting) {
        return expressions.containsKey(setting)
                ? unitFile.evaluate(expressions.get(setting))
                : member(objectValue, setting);
    }

    boolean sets(String setting) {
        return !(get(setting) instanceof Value.Null);
    }

    /** Whether the setting surely has that value. */
    boolean is(String setting, boolean value) {
        return get(setting).asString().equals(Optional.of(String.valueOf(value)));
    }

    String knownPrefix(String setting) {
        return expressions.containsKey(setting) ? unitFile.knownPrefix(expressions.get(setting)) : "";
    }

    /** The setting as it is written. */
    String sourceText(String setting) {
        return expressions.containsKey(setting)
                ? expressions.get(setting).range().text()
                : "";
    }

    List<UnitBlock> nestedBlocks(String type) {
        return body == null
                ? List.of()
                : body.blocks(type, 1).stream()
                        .map(block -> of(unitFile, block))
                        .toList();
    }

    Optional<UnitFile> autoinclude() {
        return Stream.ofNullable(body)
                .flatMap(own -> own.blocks("autoinclude", 0).stream())
                .findFirst()
                .map(block -> new UnitFile(unitFile, block));
    }

    Value value() {
        Map<String, Value> all = new HashMap<>();
        expressions.keySet().forEach(setting -> all.put(setting, get(setting)));
        return body == null ? objectValue : Value.object(all);
    }
}
