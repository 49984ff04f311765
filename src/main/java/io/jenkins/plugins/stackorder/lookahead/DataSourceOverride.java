package io.jenkins.plugins.stackorder.lookahead;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.lang.hcl.Attribute;
import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import io.jenkins.plugins.stackorder.plan.PlannedResource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Gives one data source the planned attributes of what it looks up. An instance that finds an existing object still
 * reads it, and a local lays the changes over the result. An instance that names a new object is given an unknown
 * argument, so that the tool does not read it.
 *
 * @param address such as {@code data.aws_subnet.private}
 * @param definitions the block, then those that override it
 */
record DataSourceOverride(String address, List<Block> definitions, List<PlannedResource> resources) {
    private static final Pattern NAMES_NO_OBJECT = Pattern.compile(
            "for_each|count|provider|depends_on|.*_id|resource_group_name|region|project|location|zone");
    private static final List<String> LISTS = List.of("ids", "arns", "names", "values");

    static List<DataSourceOverride> of(List<HclFile> files, List<PlannedLookUp> lookUps) {
        Map<String, Map<List<String>, PlannedResource>> byBlock = new TreeMap<>();
        for (PlannedLookUp planned : lookUps) {
            planned.resources()
                    .forEach(resource -> byBlock.computeIfAbsent(planned.block(), absent -> new LinkedHashMap<>())
                            .put(List.of(planned.lookUp().target(), resource.address()), resource));
        }
        return byBlock.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith("data."))
                .map(entry -> new DataSourceOverride(
                        entry.getKey(),
                        SharedOutputsOverride.definitions(files, entry.getKey()),
                        List.copyOf(entry.getValue().values())))
                .filter(override -> !override.definitions.isEmpty()
                        && (override.findsMany() || !override.alike().isEmpty()))
                .toList();
    }

    /** Whether the plan sees this change. A new object is seen only by an instance that names it. */
    boolean gives(PlannedResource resource) {
        return findsMany()
                || (resource.type().equals(type())
                        && (!resource.ids().isEmpty()
                                || naming().filter(name -> isNewUnder(name, resource))
                                        .isPresent()));
    }

    private String type() {
        return definitions.get(0).labels().get(0);
    }

    /** Only a resource of its own type is known to have the data source's attributes. */
    private List<PlannedResource> alike() {
        return resources.stream()
                .filter(resource -> resource.type().equals(type()))
                .toList();
    }

    /** Such as {@code aws_subnets}, whose list changes when a resource comes, goes or gets other tags. */
    private boolean findsMany() {
        return alike().isEmpty()
                && (type().endsWith("s") || type().endsWith("_by_path"))
                && resources.stream()
                        .anyMatch(resource ->
                                Stream.of("id", "tags", "name", "value").anyMatch(resource.changed()::contains));
    }

    /** The argument by which an instance can be seen to name a new object. */
    private Optional<String> naming() {
        return Stream.concat(
                        Stream.of("name", "tags"),
                        definitions.stream()
                                .flatMap(block -> block.body().attributes().stream())
                                .map(Attribute::name))
                .filter(name -> attribute(name).isPresent()
                        && !NAMES_NO_OBJECT.matcher(name).matches())
                .findFirst()
                .filter(name -> alike().stream().anyMatch(resource -> isNewUnder(name, resource)));
    }

    /** Tags that change mostly leave those that select the object as they are. */
    private static boolean isNewUnder(String name, PlannedResource resource) {
        return resource.values().containsKey(name)
                && (resource.ids().isEmpty()
                        || (!name.equals("tags") && resource.changed().contains(name)));
    }

    /** What {@link #locals} reads from its file. The values stay out of the code, which errors quote. */
    List<Map<String, Object>> plannedValues() {
        Optional<String> naming = naming();
        return alike().stream()
                .map(resource -> Map.<String, Object>of(
                        "new",
                        naming.filter(name -> isNewUnder(name, resource)).isPresent(),
                        "values",
                        resource.values()))
                .toList();
    }

    Optional<String> overrideFile(ReferenceRewriter rewriter) {
        return naming().map(name -> "data %s %s {\n  %s = [%s, %s][min(1, %s)]\n}\n"
                .formatted(
                        HclLiterals.string(type()),
                        HclLiterals.string(definitions.get(0).labels().get(1)),
                        name,
                        rewriter.expression(attribute(name).orElseThrow()),
                        GeneratedNames.UNKNOWN,
                        numberOfNew(name, rewriter)));
    }

    /** The number of the new object that an instance names, from 1, or 0. */
    private String numberOfNew(String name, ReferenceRewriter rewriter) {
        String same = name.equals("tags")
                ? "try(length(wanted) > 0 && alltrue([for key, value in wanted : planned.values.tags[key] == value]), false)"
                : "lookup(planned.values, " + HclLiterals.string(name) + ", null) == wanted";
        return "[for wanted in [%s] : concat([for i, planned in %s : i + 1 if planned.new && %s], [0])[0]][0]"
                .formatted(rewriter.expression(attribute(name).orElseThrow()), valuesLocal(), same);
    }

    private String valuesLocal() {
        return GeneratedNames.localFor(address).replace("_found_", "_planned_");
    }

    String locals(ReferenceRewriter rewriter, Path values) {
        String overlay = findsMany()
                ? LISTS.stream()
                        .map(name -> name + " = " + GeneratedNames.UNKNOWN)
                        .collect(Collectors.joining(", ", "{", "}"))
                : overlays(rewriter);
        String instance =
                "merge(state, {for name, value in " + overlay + " : name => value if contains(keys(state), name)})";
        return GeneratedNames.declare(valuesLocal(), "jsondecode(file(" + HclLiterals.string(values.toString()) + "))")
                + GeneratedNames.declare(GeneratedNames.localFor(address), eachInstance(instance, rewriter));
    }

    private String overlays(ReferenceRewriter rewriter) {
        List<PlannedResource> alike = alike();
        Map<String, Integer> byId = new TreeMap<>();
        List<String> existing = new ArrayList<>(List.of("{}"));
        List<String> added = new ArrayList<>();
        for (int i = 0; i < alike.size(); i++) {
            PlannedResource resource = alike.get(i);
            resource.ids().forEach(id -> byId.put(id, existing.size()));
            existing.add(overlay(resource, i, resource.changed()));
            added.add(overlay(resource, i, resource.values().keySet()));
        }
        String numbers = byId.entrySet().stream()
                .map(entry -> HclLiterals.string(entry.getKey()) + " = " + entry.getValue())
                .collect(Collectors.joining(", ", "{", "}"));
        // The id of a secret's version is not the same in the resource and in the data source.
        String id = type().startsWith("aws_secretsmanager_secret_version")
                ? "try(state.secret_arn, state.arn)"
                : "try(coalesce(state.id), \"\")";
        String present = "[" + String.join(", ", existing) + "][lookup(" + numbers + ", " + id + ", 0)]";
        return naming().map(name ->
                        "[" + present + ", " + String.join(", ", added) + "][" + numberOfNew(name, rewriter) + "]")
                .orElse(present);
    }

    private String overlay(PlannedResource resource, int index, Set<String> names) {
        StringJoiner entries = new StringJoiner(", ", "{", "}");
        for (String name : names) {
            JsonNode planned = resource.values().get(name);
            String value = valuesLocal() + "[" + index + "].values[" + HclLiterals.string(name) + "]";
            value = planned == null ? GeneratedNames.UNKNOWN : planned.isObject() ? "tomap(" + value + ")" : value;
            entries.add(HclLiterals.string(name) + " = "
                    + (resource.sensitive().contains(name)
                            ? "[" + value + ", sensitive(" + value + ")][" + GeneratedNames.MARKED + "]"
                            : value));
        }
        return entries.toString();
    }

    /** Binds {@code each} and {@code count} as the block does, as the expression repeats one of its arguments. */
    private String eachInstance(String instance, ReferenceRewriter rewriter) {
        Optional<Expression> forEach = attribute("for_each");
        if (forEach.isPresent()) {
            return "{for each in [for key, value in %s : {key = key, value = value}] : each.key => [for state in [%s[each.key]] : %s][0]}"
                    .formatted(rewriter.expression(forEach.get()), address, instance);
        }
        return attribute("count").isPresent()
                ? "[for index, state in %s : [for count in [{index = index}] : %s][0]]".formatted(address, instance)
                : RemoteStateOverride.eachInstance(address, definitions, instance, "can(keys(state))");
    }

    private Optional<Expression> attribute(String name) {
        return definitions.stream()
                .flatMap(block -> block.body().attribute(name).stream())
                .map(Attribute::expression)
                .reduce((earlier, later) -> later);
    }
}
