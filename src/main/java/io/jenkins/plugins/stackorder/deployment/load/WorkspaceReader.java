package io.jenkins.plugins.stackorder.deployment.load;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.config.Field;
import io.jenkins.plugins.stackorder.deployment.Overrides;
import io.jenkins.plugins.stackorder.deployment.Provisioner;
import io.jenkins.plugins.stackorder.deployment.Workspace;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a workspace file. */
final class WorkspaceReader {
    static final String NOT_GENERATED =
            "no variable files are generated from the workspace. Pass the values as variables.";
    private static final List<String> PARTS =
            List.of("providers", "resources", "namespaces", "firewalls", "networks", "dns_zones");

    private final Field spec;
    private final Places places;
    private final Layer layer;
    private final ProvisionerReader provisioners;

    WorkspaceReader(Field spec, Places places) {
        this.spec = spec;
        this.places = places;
        layer = Layer.read(
                spec,
                places,
                Stream.concat(Stream.of("provisioners", "topology"), PARTS.stream())
                        .toArray(String[]::new));
        provisioners = new ProvisionerReader(spec.get("provisioners"), places);
        if (provisioners.provisioners().isEmpty()) {
            spec.warn("This workspace has no provisioners, so there is nothing to run.");
        }
    }

    Layer layer() {
        return layer;
    }

    Map<String, ProvisionerReader.Obstacle> obstacles() {
        return provisioners.obstacles();
    }

    Workspace workspace(String name, Overrides overrides) {
        Keys.noEffect(spec, NOT_GENERATED, PARTS.toArray(String[]::new));
        Map<String, List<Workspace.Part>> parts = new LinkedHashMap<>();
        Map<String, List<Overrides.Named>> changes =
                Map.of("resources", overrides.resources(), "providers", overrides.providers());
        PARTS.forEach(key -> parts.put(key, parts(spec.get(key), changes.getOrDefault(key, List.of()))));
        Map<String, Set<String>> names = new HashMap<>();
        PARTS.forEach(key -> names.put(
                key,
                Keys.maps(spec.get(key)).stream()
                        .map(item -> Keys.text(item.get("name")))
                        .collect(Collectors.toCollection(LinkedHashSet::new))));
        return new Workspace(
                name,
                provisioners.provisioners(),
                Keys.unique(spec.get("topology"), "name").stream()
                        .map(item -> topology(item, names))
                        .toList(),
                parts);
    }

    private List<Workspace.Part> parts(Field list, List<Overrides.Named> overrides) {
        Map<String, ObjectNode> changes =
                overrides.stream().collect(Collectors.toMap(Overrides.Named::name, Overrides.Named::settings));
        List<Workspace.Part> parts = new ArrayList<>();
        for (Field item : Keys.unique(list, "name")) {
            if (list.name().equals("resources")) {
                resource(item, "name", "file", "modules");
            } else {
                item.section("name", "description", "file");
            }
            String name = Keys.name(item.get("name"));
            ObjectNode settings = Keys.object(item).remove(List.of("name", "file"));
            Optional.ofNullable(changes.get(name)).ifPresent(settings::setAll);
            places.file(Keys.required(item.get("file")))
                    .ifPresent(file -> parts.add(new Workspace.Part(name, file, settings)));
        }
        return parts;
    }

    /** Checks the keys that a resource and its override share. */
    static void resource(Field item, String... own) {
        item.section(Stream.concat(
                        Stream.of(own),
                        Stream.of(
                                "description",
                                "enabled",
                                "count",
                                "role",
                                "condition",
                                "depends_on",
                                "references",
                                "firewalls",
                                "configuration",
                                "custom",
                                "labels",
                                "tags"))
                .toArray(String[]::new));
        item.get("enabled").flag(true);
        Keys.between(item.get("count"), 1, 100, 1);
    }

    private Workspace.Topology topology(Field item, Map<String, Set<String>> names) {
        item.section("name", "description", "provider", "provisioner", "type", "components", "namespaces", "volumes");
        List<String> idle = Stream.of("provider", "type", "components", "namespaces", "volumes")
                .filter(key -> item.get(key).isSet())
                .toList();
        if (!idle.isEmpty()) {
            item.warn("These have no effect, as a topology only leads a stage to its provisioner: "
                    + String.join(", ", idle) + ".");
        }
        Keys.among(item.get("provider"), "provider", names.get("providers"));
        return new Workspace.Topology(
                Keys.name(item.get("name")),
                provisioner(item.get("provisioner")),
                members(item.get("components"), "resource", names.get("resources")),
                members(item.get("namespaces"), "namespace", names.get("namespaces")));
    }

    private static List<String> members(Field list, String key, Set<String> known) {
        List<Field> members = Keys.maps(list).stream()
                .map(item -> Keys.required(item.section(key).get(key)))
                .toList();
        members.forEach(member -> Keys.among(member, key, known));
        return members.stream().map(Keys::text).toList();
    }

    /** By its name, else by its type. */
    private String provisioner(Field field) {
        String written = Keys.requiredText(field);
        List<Provisioner> all = provisioners.provisioners();
        List<String> names = all.stream().map(Provisioner::name).toList();
        List<String> ofType = all.stream()
                .filter(one -> one.type().toString().equals(written))
                .map(Provisioner::name)
                .toList();
        if (names.contains(written) || ofType.isEmpty()) {
            Keys.among(field, "provisioner", names);
            return written;
        }
        if (ofType.size() > 1) {
            field.warn("Several provisioners have this type, and the first, " + ofType.get(0)
                    + ", is used. Write its name.");
        }
        return ofType.get(0);
    }
}
