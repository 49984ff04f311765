package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.lang.hcl.Attribute;
import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.Body;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.Scope;
import io.jenkins.plugins.stackorder.lang.hcl.Step;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.lookup.Argument;
import io.jenkins.plugins.stackorder.scan.lookup.EvaluatedBlock;
import io.jenkins.plugins.stackorder.scan.lookup.Rule;
import io.jenkins.plugins.stackorder.scan.lookup.Rules;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Evaluates the arguments of one instance of a data source or resource. */
final class BlockArguments {
    private static final Set<String> META =
            Set.of("count", "for_each", "provider", "depends_on", "lifecycle", "filter", "dynamic", "metadata");
    private static final Pattern TAKES_ID =
            Pattern.compile(".*_(id|arn)|secret|bucket|network|key_ring|crypto_key|cluster");
    private static final List<String> TAKES_ARN = List.of("name", "arn", "key_id", "secret_id");
    private static final List<String> GOOGLE_PARENTS = List.of("secret", "key_ring", "crypto_key");

    private final ModuleInstance module;
    private final Declaration block;
    private final Scope scope;
    private final Map<String, Argument> found = new TreeMap<>();

    BlockArguments(ModuleInstance module, Declaration block, Scope scope) {
        this.module = module;
        this.block = block;
        this.scope = scope;
    }

    Map<String, Argument> ofDataSource() {
        block.bodies().stream()
                .flatMap(body -> body.attributes().stream())
                .map(Attribute::name)
                .filter(name -> !META.contains(name))
                .distinct()
                .forEach(this::add);
        List.of("name", "namespace").forEach(this::addMetadata);
        ModuleBlocks.nested(block, "filter").forEach(filter -> addFilter(filter.body(), scope));
        dynamic("filter").forEach(this::addDynamicFilter);
        if (ModuleBlocks.type(block).startsWith("aws_")) {
            TAKES_ARN.forEach(name -> arn(name).ifPresent(arn -> {
                found.remove(name);
                found.put(name.equals("arn") ? "name" : name, Argument.of(arn.name()));
            }));
            found.replaceAll((name, argument) ->
                    name.contains(Argument.TAG) ? new Argument(argument.values(), argument.namedBy(), true) : argument);
        }
        return found;
    }

    /** @param names those to evaluate; {@code x{}} asks whether there is a block {@code x} */
    Map<String, Argument> ofResource(Collection<String> names) {
        for (String name : names) {
            if (name.equals("tags")) {
                BlockProvider.of(module, block).addDefaultTags(found);
            }
            if (name.endsWith("{}")) {
                String type = name.substring(0, name.length() - 2);
                found.put(
                        name,
                        dynamic(type).isEmpty()
                                ? Argument.of(String.valueOf(
                                        !ModuleBlocks.nested(block, type).isEmpty()))
                                : Argument.UNKNOWN);
            } else {
                add(name);
                addMetadata(name);
                addAzureParent(name);
            }
        }
        if (names.contains("name") && !found.containsKey("name")) {
            // The provider makes up the rest, which only a wildcard can match.
            block.attribute("name_prefix")
                    .flatMap(prefix -> module.evaluate(prefix, scope).asString())
                    .ifPresent(prefix -> found.put("name", Argument.of(prefix + Argument.UNKNOWN_PART)));
        }
        if (Argument.UNKNOWN.equals(found.get("name"))) {
            block.attribute("name").ifPresent(name -> addKnownParts("name", name));
        }
        if (names.contains("tags")) {
            block.attribute("tags").ifPresent(this::addKnownPartsOfTags);
        }
        return found;
    }

    private void addKnownPartsOfTags(Expression tags) {
        if (tags instanceof Expression.Call call && call.name().equals("merge")) {
            // Of a merge, the last one counts.
            for (int i = call.arguments().size() - 1; i >= 0; i--) {
                addKnownPartsOfTags(call.arguments().get(i));
            }
        } else if (tags instanceof Expression.ObjectOf object) {
            for (Expression.Item item : object.items()) {
                module.evaluate(item.key(), scope)
                        .asString()
                        .map(Argument.TAG::concat)
                        .filter(name -> Argument.UNKNOWN.equals(found.get(name)))
                        .ifPresent(name -> addKnownParts(name, item.value()));
            }
        }
    }

    private void addKnownParts(String name, Expression written) {
        knownParts(written)
                .filter(text -> text.contains(Argument.UNKNOWN_PART))
                .ifPresent(text -> found.put(name, Argument.of(text)));
    }

    private Optional<String> knownParts(Expression written) {
        Expression inner = written instanceof Expression.JsonString json ? json.template() : written;
        return inner instanceof Expression.Template template
                ? Optional.of(template.parts().stream()
                        .map(part -> module.evaluate(part, scope).asString().orElse(Argument.UNKNOWN_PART))
                        .collect(Collectors.joining()))
                : module.evaluate(written, scope).asString();
    }

    private Optional<Arn> arn(String name) {
        return block.attribute(name).flatMap(this::knownParts).flatMap(Arn::parse);
    }

    /** Where an Azure data source takes the name of what holds it, the resource often takes the id, or the reverse. */
    private void addAzureParent(String name) {
        boolean byName = name.endsWith("_name");
        if (!ModuleBlocks.type(block).startsWith("azurerm_")
                || found.containsKey(name)
                || !(byName || name.endsWith("_id"))) {
            return;
        }
        String other = "_" + name.substring(0, name.lastIndexOf('_')) + (byName ? "_id" : "_name");
        block.bodies().stream()
                .flatMap(body -> body.attributes().stream())
                .map(Attribute::name)
                .filter(own -> ("_" + own).endsWith(other))
                .findFirst()
                .ifPresent(own -> {
                    add(own);
                    Argument given = found.getOrDefault(own, Argument.UNKNOWN);
                    if (given.known() && given.namedBy().equals(byName ? "name" : "")) {
                        found.put(name, new Argument(given.values(), byName ? "" : "name", false));
                    }
                });
    }

    /** The block's own project or region goes before its provider's. */
    EvaluatedBlock.Place place() {
        EvaluatedBlock.Place place = BlockProvider.of(module, block).place();
        String type = ModuleBlocks.type(block);
        Optional<Arn> arn = ModuleBlocks.reads(block)
                ? TAKES_ARN.stream().flatMap(name -> arn(name).stream()).findFirst()
                : Optional.empty();
        if (arn.isPresent()) {
            return new EvaluatedBlock.Place(arn.get().account(), arn.get().region(), "", EvaluatedBlock.Role.UNSAID);
        }
        return new EvaluatedBlock.Place(
                type.startsWith("google_")
                        ? own("project", projectOfParent().orElse(place.account()))
                        : place.account(),
                type.startsWith("aws_") ? own("region", place.region()) : place.region(),
                place.profile(),
                place.role());
    }

    /** A secret's version, or a key, is in the project of the block that it refers to. */
    private Optional<String> projectOfParent() {
        for (String name : GOOGLE_PARENTS) {
            if (block.attribute(name).orElse(null) instanceof Expression.Traversal reference
                    && reference.steps().size() > 1) {
                List<Step> steps = new ArrayList<>(reference.steps());
                steps.set(steps.size() - 1, new Step.Member(reference.range(), "project"));
                return module.evaluate(new Expression.Traversal(reference.range(), reference.target(), steps), scope)
                        .asString();
            }
        }
        return Optional.empty();
    }

    private String own(String name, String otherwise) {
        return block.attribute(name)
                .map(expression -> module.evaluate(expression, scope))
                .filter(value -> !(value instanceof Value.Null))
                .map(value -> value.asString().orElse(""))
                .orElse(otherwise);
    }

    private void add(String name) {
        block.attribute(name).ifPresent(expression -> {
            if (name.endsWith("tags")) {
                addTags(module, scope, expression, name + ".", found);
            } else {
                put(name, expression, module.evaluate(expression, scope));
            }
        });
    }

    /** Kubernetes names its objects in a block. */
    private void addMetadata(String name) {
        ModuleBlocks.nested(block, "metadata").stream()
                .flatMap(metadata -> metadata.body().attribute(name).stream())
                .forEach(
                        attribute -> put(name, attribute.expression(), module.evaluate(attribute.expression(), scope)));
        if (name.equals("namespace") && ModuleBlocks.type(block).startsWith("kubernetes_")) {
            found.putIfAbsent(name, Argument.of("default"));
        }
    }

    private void put(String name, Expression written, Value value) {
        if (value instanceof Value.Null || value.equals(Value.of(""))) {
            return;
        }
        Argument argument = argument(name, written, value);
        // Azure's names are the same in any case.
        if (ModuleBlocks.type(block).startsWith("azurerm_")
                && (name.endsWith("name") || !argument.namedBy().isEmpty())) {
            argument = argument.map(text -> text.toLowerCase(Locale.ROOT));
        }
        boolean file = Rules.of(ModuleBlocks.type(block)).stream().anyMatch(rule -> rule.has(Rule.Option.FILE));
        found.put(
                name,
                file && name.equals("filename") && argument.known()
                        ? Argument.of(module.evaluation()
                                .root()
                                .identity(argument.values().get(0)))
                        : argument);
    }

    private static Argument argument(String name, Expression written, Value value) {
        List<Value> values = value instanceof Value.Sequence list ? list.values() : List.of(value);
        // Text that is built around an id is as unknown as the id, and is not that id.
        if (values.size() == 1
                && values.get(0) instanceof Value.Unknown
                && TAKES_ID.matcher(name).matches()
                && !(written instanceof Expression.Template)) {
            return BlockReferences.asId(values.get(0));
        }
        List<String> texts =
                values.stream().flatMap(one -> one.asString().stream()).toList();
        return texts.size() == values.size() ? new Argument(texts, "", false) : Argument.UNKNOWN;
    }

    /** Of a {@code merge}, the known parts count even if others are not known. */
    static void addTags(
            ModuleInstance module, Scope scope, Expression tags, String prefix, Map<String, Argument> into) {
        Value value = module.evaluate(tags, scope);
        if (value instanceof Value.Mapping mapping) {
            mapping.entries()
                    .forEach((key, tag) -> into.put(
                            prefix + key, tag.asString().map(Argument::of).orElse(Argument.UNKNOWN)));
        } else if (tags instanceof Expression.Call call && call.name().equals("merge") && !call.expand()) {
            call.arguments().forEach(part -> addTags(module, scope, part, prefix, into));
        } else if (!(value instanceof Value.Null)) {
            into.put(prefix, Argument.UNKNOWN);
        }
    }

    private void addFilter(Body filter, Scope inner) {
        String name = filter.attribute("name")
                .flatMap(attribute ->
                        module.evaluate(attribute.expression(), inner).asString())
                .map(text -> text.startsWith("tag:")
                        ? Argument.TAG + text.substring(4)
                        : text.replaceAll("(?<=[a-z])(?=[A-Z])|-", "_").toLowerCase(Locale.ROOT))
                .orElse(Argument.TAG);
        Argument values = filter.attribute("values")
                .filter(attribute -> !name.equals(Argument.TAG))
                .map(attribute ->
                        argument(name, attribute.expression(), module.evaluate(attribute.expression(), inner)))
                .orElse(Argument.UNKNOWN);
        found.put(name, new Argument(values.values(), values.namedBy(), true));
    }

    private List<Block> dynamic(String type) {
        return block.bodies().stream()
                .flatMap(body -> body.blocks("dynamic", 1).stream())
                .filter(dynamic -> dynamic.labels().get(0).equals(type))
                .toList();
    }

    private void addDynamicFilter(Block dynamic) {
        Value each = dynamic.body()
                .attribute("for_each")
                .map(attribute -> module.evaluate(attribute.expression(), scope))
                .orElse(Value.NULL);
        String iterator = dynamic.body()
                .attribute("iterator")
                .map(name -> name.expression().range().text())
                .orElse("filter");
        BiConsumer<Value, Value> add = (key, value) -> dynamic.body()
                .blocks("content", 0)
                .forEach(content -> addFilter(
                        content.body(),
                        (name, at) -> name.equals(iterator)
                                ? Value.object(Map.of("key", key, "value", value))
                                : scope.lookup(name, at)));
        if (each instanceof Value.Mapping mapping) {
            mapping.entries().forEach((key, value) -> add.accept(Value.of(key), value));
        } else if (each instanceof Value.Sequence list) {
            for (int i = 0; i < list.values().size(); i++) {
                add.accept(
                        list.kind() == Value.Kind.SET ? list.values().get(i) : Value.of(i),
                        list.values().get(i));
            }
        } else {
            found.put(Argument.TAG, Argument.UNKNOWN);
        }
    }
}
