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
import java.util.function.BiFunction;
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
                .map(block -> block(block, at, (key, scope) -> attributes(block, key, scope)))
                .orElseGet(() -> unknown(at.location()));
    }

    /** Of a module whose code is elsewhere, {@code id} is taken to be that of the object which its {@code name} names. */
    Binding ofRemoteModule(Declaration call, Range at) {
        return block(
                call,
                at,
                (key, scope) -> (output, reference) -> module.memoized(
                        call.address() + "[" + key + "]." + output,
                        reference,
                        () -> remoteId(call, scope, output, reference.location())));
    }

    private Value remoteId(Declaration call, Scope scope, String output, Location at) {
        // A VPC has no name but its tag.
        boolean vpc =
                output.equals("vpc_id") && call.literal("source").orElse("").contains("vpc");
        return call.attribute("name")
                .filter(written -> vpc || output.equals("id"))
                .flatMap(written -> module.evaluate(written, scope).asString())
                .map(name -> new Value.Unknown(ID_OF + (vpc ? Argument.TAG + "Name=" : "name=") + name, at))
                .orElseGet(() -> unknown(at));
    }

    private Binding block(Declaration block, Range at, BiFunction<String, Scope, Scope> instance) {
        BlockInstances found = instances(block);
        if (found.unknownCause() != null
                || (!block.isRepeated() && found.scopes().isEmpty())) {
            return unknown(at.location());
        }
        if (!block.isRepeated()) {
            return instance.apply("", module);
        }
        return (Scope) (key, reference) -> {
            Scope scope = found.scopes().get(key);
            if (scope == null) {
                throw new EvaluationException(reference, block.address() + " has no instance with this key.");
            }
            return instance.apply(key, scope);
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
        EvaluatedBlock.Place place = BlockProvider.of(module, block).place();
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
                                && !argument.values().get(0).matches("(?s).*[*\\x00].*")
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
