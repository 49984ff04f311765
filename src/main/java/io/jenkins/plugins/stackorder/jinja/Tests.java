package io.jenkins.plugins.stackorder.jinja;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.IntNode;
import java.util.List;
import java.util.function.Predicate;

/** What may follow {@code is}. */
final class Tests {
    private static final Builtins ALL = new Builtins();

    static {
        kind("defined", value -> !Special.isUndefined(value));
        kind("undefined", Special::isUndefined);
        kind("none", JsonNode::isNull);
        kind("boolean", JsonNode::isBoolean);
        kind("true", JsonNode::booleanValue);
        kind("false", value -> value.isBoolean() && !value.booleanValue());
        kind("integer", JsonNode::isIntegralNumber);
        kind("float", JsonNode::isFloatingPointNumber);
        kind("number", Values::isNumber);
        kind("string", JsonNode::isTextual);
        kind("mapping", JsonNode::isObject);
        kind("sequence|iterable", value -> value.isContainerNode() || value.isTextual());
        kind("callable", value -> Special.in(value, Special.Callable.class).isPresent());
        ALL.add("lower()", TextMethods.ALL.require("method", "islower"));
        ALL.add("upper()", TextMethods.ALL.require("method", "isupper"));
        ALL.add("even()", (value, call) -> BooleanNode.valueOf(divides(IntNode.valueOf(2), value, call)));
        ALL.add("odd()", (value, call) -> BooleanNode.valueOf(!divides(IntNode.valueOf(2), value, call)));
        ALL.add("divisibleby(num)", (value, call) -> BooleanNode.valueOf(divides(call.value("num"), value, call)));
        ALL.add(
                "sameas(other)",
                (value, call) -> BooleanNode.valueOf(
                        value.isContainerNode() ? value == call.value("other") : value.equals(call.value("other"))));
        for (String names :
                List.of("==|eq|equalto", "!=|ne", "<|lt|lessthan", "<=|le", ">|gt|greaterthan", ">=|ge", "in")) {
            ALL.add(
                    names + "(other)",
                    (value, call) -> BooleanNode.valueOf(Operators.holds(
                            names.split("\\|")[0],
                            Special.known(value, "a condition"),
                            call.value("other"),
                            call.budget())));
        }
    }

    private Tests() {}

    private static void kind(String names, Predicate<JsonNode> test) {
        ALL.add(names + "()", (value, call) -> BooleanNode.valueOf(test.test(value)));
    }

    private static boolean divides(JsonNode divisor, JsonNode value, Call call) {
        return !Values.truth(Operators.apply(
                "%", Values.of(Values.whole(Special.known(value, "a condition"))), divisor, call.budget()));
    }

    static boolean passes(String name, JsonNode value, Call call) {
        return ALL.require("test", name)
                .apply(Special.isUndefined(value) ? value : Special.known(value, "a condition"), call)
                .booleanValue();
    }
}
