package io.jenkins.plugins.stackorder.deployment.load;

import io.jenkins.plugins.stackorder.config.Field;
import io.jenkins.plugins.stackorder.config.Glob;
import io.jenkins.plugins.stackorder.config.RepoPath;
import io.jenkins.plugins.stackorder.deployment.Overrides;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads an environment's {@code overrides}. */
final class OverridesReader {
    private OverridesReader() {}

    static Overrides read(Field overrides, Places places) {
        overrides.section("resources", "modules", "providers", "remotes", "includes", "properties", "output_files");
        Keys.noEffect(overrides, WorkspaceReader.NOT_GENERATED, "resources", "providers", "output_files");
        for (Field item : Keys.unique(overrides.get("resources"), "resource")) {
            WorkspaceReader.resource(item, "resource", "includes");
            Keys.requiredText(item.get("resource"));
        }
        for (Field item : Keys.unique(overrides.get("providers"), "provider")) {
            places.file(item.section("provider", "description", "file", "configuration")
                    .get("file"));
            Keys.requiredText(item.get("provider"));
        }
        for (Field item : Keys.unique(overrides.get("remotes"), "remote")) {
            item.section("remote", "description", "reference");
            Keys.requiredText(item.get("remote"));
            Keys.requiredText(item.get("reference"));
        }
        overrides.get("output_files").filledItems();
        return new Overrides(
                modules(overrides.get("modules")),
                Keys.maps(overrides.get("includes")).stream()
                        .flatMap(item -> include(item, places).stream())
                        .toList());
    }

    private static List<Overrides.ModuleChange> modules(Field list) {
        Map<List<String>, Overrides.ModuleChange> changes = new LinkedHashMap<>();
        for (Field item : Keys.maps(list)) {
            item.section(
                    "module",
                    "description",
                    "resource",
                    "namespace",
                    "slot_type",
                    "enabled",
                    "chart_version",
                    "services",
                    "configuration");
            Overrides.ModuleChange change = new Overrides.ModuleChange(
                    Keys.requiredText(item.get("module")),
                    Keys.text(item.get("resource")),
                    Keys.text(item.get("namespace")),
                    Keys.text(item.get("slot_type")),
                    item.get("enabled").flag(true),
                    Keys.text(item.get("chart_version")),
                    Keys.object(item.get("configuration")),
                    item.location());
            if (!change.resource().isEmpty() && !change.namespace().isEmpty()) {
                item.get("namespace").fail("Give resource or namespace, not both.");
            }
            Keys.noEffect(item, "only a Helm release is changed, through its values.", "services");
            Stream.of("resource", "slot_type")
                    .map(item::get)
                    .filter(Field::isSet)
                    .forEach(key -> key.warn("This only tells overrides apart: all that name a module apply to it."));
            Overrides.ModuleChange first = changes.putIfAbsent(
                    List.of(change.module(), change.resource(), change.namespace(), change.slotType()), change);
            if (first != null) {
                item.fail("This module is already overridden on line "
                        + first.location().line() + ". Keep one.");
            }
        }
        return List.copyOf(changes.values());
    }

    private static Optional<Overrides.Include> include(Field item, Places places) {
        item.section("source", "description", "target", "strategy", "optional", "order");
        String target = RepoPath.clean(Keys.requiredText(item.get("target")));
        if (RepoPath.leaves(target)) {
            item.get("target").fail("Name a file inside the provisioner's directory.");
        }
        if (item.get("strategy").choice(List.of("concatenate", "merge")).equals(Optional.of("merge"))) {
            item.get("strategy").warn("This acts as concatenate, so a block that two files define is an error.");
        }
        boolean optional = item.get("optional").flag(false);
        int order = item.get("order").count().orElse(0);
        return Keys.required(item.get("source"))
                .unlessBlank(Glob::compile)
                .flatMap(valid -> places.path(item.get("source")))
                .map(source -> new Overrides.Include(source, target, optional, order, item.location()));
    }
}
