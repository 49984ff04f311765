package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.lang.hcl.Binding;
import io.jenkins.plugins.stackorder.lang.hcl.EvaluationException;
import io.jenkins.plugins.stackorder.lang.hcl.Range;
import io.jenkins.plugins.stackorder.lang.hcl.Scope;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.lookup.Argument;
import io.jenkins.plugins.stackorder.scan.lookup.EvaluatedBlock;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Resolves references to the resources and data sources of one module instance, as far as the code tells. An argument
 * has the value that it was given. An id stays unknown, but says which block it is the id of.
 */
final class BlockReferences {
    private static final String ID_OF = "the id of the block with ";
    private static final Set<String> IDS = Set.of("id", "arn", "self_link", "zone_id", "name");
    private static final List<String> NAMES = List.of(
            "name",
            "bucket",
            "secret_id",
            "account_id",
            "identifier",
            "cluster_identifier",
            "function_name",
            "display_name");

    private final ModuleInstance module;
    private final Map<String, BlockInstances> instances = new HashMap<>();

    BlockReferences(ModuleInstance module) {
        this.module = module;
    }

    /** The name that stands for an id, if the value is one. */
    static Argument asId(Value value) {
        if (value instanceof Value.Unknown unknown && unknown.reason().startsWith(ID_OF)) {
            String[] pair = unknown.reason().substring(ID_OF.length()).split("=", 2);
            return new Argument(List.of(pair[1]), pair[0], false);
        }
        return Argument.UNKNOWN;
    }

    BlockInstances instances(Declaration block) {
        if (!instances.containsKey(block.address())) {
            instances.put(block.address(), new BlockInstances(Map.of(), unknown(block.location())));
            instances.put(block.address(), BlockInstances.of(block, module));
        }
        return instances.get(block.address());
    }

    /** @param prefix such as {@code aws_vpc} or {@code data.aws_vpc} */
    Scope ofType(String prefix) {
        return (name, at) -> module.code()
                .blocks()
                .find(prefix + "." + name)
                .map(block -> binding(block, at))
                .orElseGet(() -> unknown(at.location()));
    }

    private Binding binding(Declaration block, Range at) {
        BlockInstances found = instances(block);
        if (found.unknownCause() != null
                || (!block.isRepeated() && found.scopes().isEmpty())) {
            return unknown(at.location());
        }
        if (!block.isRepeated()) {
            return attributes(block, "", module);
        }
        return (Scope) (key, reference) -> {
            Scope scope = found.scopes().get(key);
            if (scope == null) {
                throw new EvaluationException(reference, block.address() + " has no instance with this key.");
            }
            return attributes(block, key, scope);
        };
    }

    private Scope attributes(Declaration block, String key, Scope scope) {
        return (name, at) -> module.memoized(
                block.address() + "[" + key + "]." + name,
                at,
                () -> block.attribute(name)
                        .map(expression -> module.evaluate(expression, scope))
                        .filter(value -> !(value instanceof Value.Null))
                        // A data source gives all tags of what it finds, and not only those that it asks for.
                        .filter(value -> !ModuleBlocks.reads(block) || !(value instanceof Value.Composite))
                        .or(() -> ofProvider(block, name))
                        .orElseGet(() -> IDS.contains(name) ? id(block, scope, at) : unknown(at.location())));
    }

    private Optional<Value> ofProvider(Declaration block, String name) {
        String type = ModuleBlocks.type(block);
        boolean region =
                type.equals("aws_region") && Set.of("name", "id", "region").contains(name);
        if (!region && !(type.equals("aws_caller_identity") && name.equals("account_id"))) {
            return Optional.empty();
        }
        EvaluatedBlock.Place place = ProviderSettings.of(module, block).place();
        return Optional.of(region ? place.region() : place.account())
                .filter(text -> !text.isEmpty())
                .map(Value::of);
    }

    private Value id(Declaration block, Scope scope, Range at) {
        BlockArguments arguments = new BlockArguments(module, block, scope);
        Map<String, Argument> own = ModuleBlocks.reads(block)
                ? arguments.ofDataSource()
                : arguments.ofResource(
                        Stream.concat(NAMES.stream(), Stream.of("tags")).toList());
        for (String name : Lists.concat(NAMES, List.of(Argument.TAG + "Name"))) {
            Argument argument = own.get(name);
            if (argument != null) {
                return argument.values().size() == 1
                                && !argument.values().get(0).contains("*")
                        ? new Value.Unknown(
                                ID_OF + name + "=" + argument.values().get(0), at.location())
                        : unknown(at.location());
            }
        }
        return unknown(at.location());
    }

    private static Value.Unknown unknown(Location location) {
        return new Value.Unknown("it is known only when the tool runs", location);
    }
}
