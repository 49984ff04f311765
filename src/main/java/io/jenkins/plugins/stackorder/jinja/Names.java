package io.jenkins.plugins.stackorder.jinja;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.TextNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/** The names that a template is given. */
public final class Names {
    private static final int MAX_RANGE = 100_000;

    private final Map<String, JsonNode> values = new HashMap<>();

    public Names() {
        function("range", Names::range);
        function("joiner", Names::joiner);
        function("dict", call -> Members.merge(Values.NODES.objectNode(), call));
        function("namespace", call -> new Special.Namespace(Members.merge(Values.NODES.objectNode(), call)).node());
    }

    private void function(String name, Function<Call, JsonNode> body) {
        values.put(name, new Special.Callable(body).node());
    }

    public Names with(String name, JsonNode value) {
        values.put(name, value);
        return this;
    }

    /** Adds {@code components}, whose outputs print as {@link Placeholders} and can do nothing else. */
    public Names withComponents() {
        return with("components", new Special.Deferred(List.of()).node());
    }

    /** An expression that uses this name prints as one of the {@link Placeholders}, to be rendered later. */
    public Names postponing(String name) {
        return with(name, new Special.Postponed().node());
    }

    /**
     * Adds {@code env}.
     *
     * @param members what follows {@code env.}
     * @param variables what {@code env('NAME')} reads, or null where it may not be called
     */
    public Names withEnv(JsonNode members, @CheckForNull Function<String, Optional<String>> variables) {
        Function<Call, JsonNode> read = given -> {
            if (variables == null) {
                throw new Fault(
                        "env() works only in the value of an input. Read the variable there, and use the input here.");
            }
            Call call = given.takes("env", List.of("name", "default"));
            return variables
                    .apply(call.text("name"))
                    .<JsonNode>map(TextNode::valueOf)
                    .orElseGet(() -> call.value(
                            "default",
                            Special.undefined("The environment variable " + call.text("name")
                                    + " is not set. Set it, or give env() a default.")));
        };
        return with("env", new Special.Callable(read, name -> Optional.ofNullable(members.get(name))).node());
    }

    Map<String, JsonNode> values() {
        return values;
    }

    /** A function that gives nothing the first time, and the separator from then on. */
    private static JsonNode joiner(Call given) {
        JsonNode separator = given.takes("joiner", List.of("sep")).value("sep", TextNode.valueOf(", "));
        given.budget().items(2);
        AtomicBoolean used = new AtomicBoolean();
        return new Special.Callable(call -> used.getAndSet(true) ? separator : TextNode.valueOf("")).node();
    }

    private static JsonNode range(Call given) {
        Call call = given.takes(
                "range", given.positional().size() == 1 ? List.of("stop") : List.of("start", "stop", "step"));
        BigInteger step = Values.whole(call.value("step", IntNode.valueOf(1)));
        BigInteger stop = Values.whole(call.value("stop"));
        if (step.signum() == 0) {
            throw new Fault("The step of a range cannot be 0.");
        }
        ArrayNode numbers = Values.NODES.arrayNode();
        for (BigInteger at = Values.whole(call.value("start", IntNode.valueOf(0)));
                stop.compareTo(at) == step.signum();
                at = at.add(step)) {
            if (numbers.size() == MAX_RANGE) {
                throw call.budget().limit("This range has more than 100,000 numbers, the limit.");
            }
            call.budget().items(1 + at.bitLength() / 256);
            numbers.add(Values.of(at));
        }
        return numbers;
    }
}
