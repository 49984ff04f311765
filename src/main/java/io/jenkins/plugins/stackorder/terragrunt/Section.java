package io.jenkins.plugins.stackorder.terragrunt;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.hcl.Attribute;
import io.jenkins.plugins.stackorder.hcl.Block;
import io.jenkins.plugins.stackorder.hcl.Body;
import io.jenkins.plugins.stackorder.hcl.Expression;
import io.jenkins.plugins.stackorder.hcl.Value;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A block of a Terragrunt file, or an object that stands for one. Its settings are evaluated when they are asked for. */
final class Section {
    private final Document document;
    private final String name;
    private final Location location;
    private final Map<String, Expression> written = new HashMap<>();

    /** The settings, when it is written as an object. */
    private final Value given;

    @CheckForNull
    private final Body body;

    private Section(Document document, String name, Location location, Value given, @CheckForNull Body body) {
        this.document = document;
        this.name = name;
        this.location = location;
        this.given = given;
        this.body = body;
        if (body != null) {
            body.attributes().forEach(attribute -> written.put(attribute.name(), attribute.expression()));
        }
    }

    static Section of(Document document, Block block) {
        return new Section(document, String.join("", block.labels()), block.location(), Value.NULL, block.body());
    }

    static List<Section> of(Document document, Attribute attribute, int labels) {
        Value value = document.evaluate(attribute.expression());
        Map<String, Value> byName =
                labels > 0 && value instanceof Value.Mapping mapping ? mapping.entries() : Map.of("", value);
        return byName.entrySet().stream()
                .filter(entry -> !(entry.getValue() instanceof Value.Null))
                .map(entry -> new Section(document, entry.getKey(), attribute.location(), entry.getValue(), null))
                .toList();
    }

    /** Null where there is no such attribute. */
    static Value member(Value object, String name) {
        if (object instanceof Value.Mapping mapping) {
            return mapping.entries().getOrDefault(name, Value.NULL);
        }
        return object instanceof Value.Unknown ? object : Value.NULL;
    }

    /** An unknown list stands as its own only element. */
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
        return written.containsKey(setting) ? document.evaluate(written.get(setting)) : member(given, setting);
    }

    boolean sets(String setting) {
        return !(get(setting) instanceof Value.Null);
    }

    /** Whether the setting surely has that value. */
    boolean is(String setting, boolean value) {
        return get(setting).asString().equals(Optional.of(String.valueOf(value)));
    }

    String knownStart(String setting) {
        return written.containsKey(setting) ? document.knownStart(written.get(setting)) : "";
    }

    /** The setting as it is written. */
    String text(String setting) {
        return written.containsKey(setting) ? written.get(setting).range().text() : "";
    }

    List<Section> inner(String type) {
        return body == null
                ? List.of()
                : body.blocks(type, 1).stream()
                        .map(block -> of(document, block))
                        .toList();
    }

    Value value() {
        Map<String, Value> all = new HashMap<>();
        written.keySet().forEach(setting -> all.put(setting, get(setting)));
        return body == null ? given : Value.object(all);
    }
}
