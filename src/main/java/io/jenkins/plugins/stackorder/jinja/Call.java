package io.jenkins.plugins.stackorder.jinja;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The arguments of a filter, test, method or function. */
record Call(List<JsonNode> positional, Map<String, JsonNode> named, Budget budget) {
    /** Refuses what a function with these parameters does not take. */
    Call takes(String function, List<String> parameters) {
        if (positional.size() > parameters.size() || !parameters.containsAll(named.keySet())) {
            throw new Fault(function + " takes "
                    + (parameters.isEmpty()
                            ? "no arguments."
                            : "only the arguments " + String.join(", ", parameters) + "."));
        }
        Map<String, JsonNode> all = new HashMap<>(named);
        for (int i = 0; i < positional.size(); i++) {
            all.put(parameters.get(i), positional.get(i));
        }
        return new Call(List.of(), all, budget);
    }

    /** Empty also for {@code none}. */
    Optional<JsonNode> optional(String name) {
        return Optional.ofNullable(named.get(name)).filter(value -> !value.isNull());
    }

    JsonNode value(String name) {
        JsonNode value = named.get(name);
        if (value == null) {
            throw new Fault("The argument \"" + name + "\" is missing.");
        }
        return value;
    }

    JsonNode value(String name, JsonNode fallback) {
        return named.getOrDefault(name, fallback);
    }

    String text(String name) {
        JsonNode value = value(name);
        if (!value.isTextual()) {
            throw new Fault("The argument \"" + name + "\" must be text, and is " + Values.kind(value) + ".");
        }
        return value.textValue();
    }

    String text(String name, String fallback) {
        return optional(name).isPresent() ? text(name) : fallback;
    }

    int number(String name) {
        return Values.index(value(name));
    }

    int number(String name, int fallback) {
        return optional(name).map(Values::index).orElse(fallback);
    }

    boolean flag(String name) {
        return optional(name).filter(Values::truth).isPresent();
    }

    /** Without the first arguments. */
    Call from(int index) {
        return new Call(positional.subList(index, positional.size()), named, budget);
    }
}
