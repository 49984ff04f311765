package io.jenkins.plugins.stackorder.scan.terraform;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.hcl.Attribute;
import io.jenkins.plugins.stackorder.hcl.Block;
import io.jenkins.plugins.stackorder.hcl.Body;
import io.jenkins.plugins.stackorder.hcl.Expression;
import io.jenkins.plugins.stackorder.hcl.Scope;
import io.jenkins.plugins.stackorder.hcl.Value;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The instances of a block.
 *
 * @param scopes by key: an index, a {@code for_each} key, or empty for a block that is not repeated
 * @param doubt why the instances cannot be told, in which case there are none
 */
record Repetition(Map<String, Scope> scopes, @CheckForNull Value.Unknown doubt) {

    static Repetition of(Declaration block, ModuleInstance module) {
        Optional<Expression> count = block.attribute("count");
        Optional<Expression> forEach = block.attribute("for_each");
        if (isDisabled(block, module)) {
            return new Repetition(Map.of(), null);
        }
        if (count.isEmpty() && forEach.isEmpty()) {
            return module.evaluation().allows(1) ? new Repetition(Map.of("", module), null) : tooMany(block.location());
        }
        Expression expression = count.or(() -> forEach).orElseThrow();
        Value value = module.evaluate(expression, module);
        if (value instanceof Value.Unknown unknown) {
            return new Repetition(Map.of(), unknown);
        }
        return count.isPresent()
                ? counted(value, expression.location(), module)
                : keyed(value, expression.location(), module);
    }

    /** OpenTofu's {@code lifecycle.enabled}. */
    private static boolean isDisabled(Declaration block, ModuleInstance module) {
        for (Body body : block.bodies()) {
            for (Block lifecycle : body.blocks("lifecycle", 0)) {
                Optional<Attribute> enabled = lifecycle.body().attribute("enabled");
                if (enabled.isPresent()) {
                    return module.evaluate(enabled.get().expression(), module)
                            .asString()
                            .equals(Optional.of("false"));
                }
            }
        }
        return false;
    }

    private static Repetition counted(Value value, Location location, ModuleInstance module) {
        String number = value.asString().orElse("");
        if (!number.matches("\\d+")) {
            return doubt("count is not a whole number", location);
        }
        if (number.length() > 9 || !module.evaluation().allows(Integer.parseInt(number))) {
            return tooMany(location);
        }
        Map<String, Scope> scopes = new LinkedHashMap<>();
        IntStream.range(0, Integer.parseInt(number))
                .forEach(index ->
                        scopes.put(String.valueOf(index), with("count", Map.of("index", Value.of(index)), module)));
        return new Repetition(scopes, null);
    }

    private static Repetition keyed(Value value, Location location, ModuleInstance module) {
        Map<String, Value> elements = new LinkedHashMap<>();
        if (value instanceof Value.Mapping mapping) {
            elements.putAll(mapping.entries());
        } else if (value instanceof Value.Sequence set
                && set.kind() == Value.Kind.SET
                && set.values().stream().allMatch(Value.Str.class::isInstance)) {
            set.values().forEach(element -> elements.put(element.asString().orElseThrow(), element));
        } else {
            return doubt("for_each is neither a map nor a set of strings", location);
        }
        if (!module.evaluation().allows(elements.size())) {
            return tooMany(location);
        }
        Map<String, Scope> scopes = new LinkedHashMap<>();
        elements.forEach((key, element) ->
                scopes.put(key, with("each", Map.of("key", Value.of(key), "value", element), module)));
        return new Repetition(scopes, null);
    }

    private static Scope with(String name, Map<String, Value> attributes, Scope outer) {
        return (wanted, at) -> wanted.equals(name) ? Value.object(attributes) : outer.lookup(wanted, at);
    }

    private static Repetition tooMany(Location location) {
        return doubt(
                String.format(Locale.ROOT, "the stack has more than %,d instances of blocks", Evaluation.MAX_INSTANCES),
                location);
    }

    private static Repetition doubt(String reason, Location location) {
        return new Repetition(Map.of(), new Value.Unknown(reason, location));
    }

    /** A scope for one instance of which nothing is known, for what does not depend on the instance. */
    Scope anyInstance(Scope module) {
        return (name, at) ->
                doubt != null && (name.equals("each") || name.equals("count")) ? doubt : module.lookup(name, at);
    }
}
