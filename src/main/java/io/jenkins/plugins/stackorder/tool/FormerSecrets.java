package io.jenkins.plugins.stackorder.tool;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the values that a secret takes the place of, which are most often its own former ones. The members of a list
 * are taken together, as a plan does not say which of them became which.
 */
final class FormerSecrets {
    private final SecretValues secrets;
    private final List<JsonNode> found = new ArrayList<>();

    private FormerSecrets(SecretValues secrets) {
        this.secrets = secrets;
    }

    static List<JsonNode> between(JsonNode before, JsonNode after, SecretValues secrets) {
        FormerSecrets search = new FormerSecrets(secrets);
        search.compare(List.of(before), List.of(after));
        return search.found;
    }

    private void compare(List<JsonNode> before, List<JsonNode> after) {
        List<JsonNode> gone = without(before, after);
        List<JsonNode> come = without(after, before);
        if (gone.isEmpty() || come.isEmpty()) {
            return;
        }
        if (come.stream().anyMatch(value -> value.isContainerNode() && secrets.holds(value))) {
            gone.stream().filter(value -> !secrets.holds(value)).forEach(found::add);
            return;
        }
        if (gone.stream().anyMatch(JsonNode::isArray) || come.stream().anyMatch(JsonNode::isArray)) {
            compare(members(gone), members(come));
            return;
        }
        // A value may also have become an object, or the reverse.
        boolean reshaped =
                gone.stream().anyMatch(JsonNode::isObject) != come.stream().anyMatch(JsonNode::isObject);
        Predicate<JsonNode> compared = value -> reshaped || !value.isObject();
        Set<String> old = secretsIn(gone.stream().filter(compared).toList());
        Set<String> now = secretsIn(come.stream().filter(compared).toList());
        // If a known secret has left, that was the former one.
        if (now.containsAll(old) && !old.containsAll(now)) {
            gone.stream().filter(compared).forEach(found::add);
        }
        Map<String, List<JsonNode>> later = attributes(come);
        attributes(gone).forEach((name, values) -> compare(values, later.getOrDefault(name, List.of())));
    }

    private Set<String> secretsIn(List<JsonNode> values) {
        Set<String> all = new HashSet<>();
        for (JsonNode value : values) {
            all.addAll(
                    SecretValues.isScalar(value)
                            ? secrets.in(value)
                            : secretsIn(value.valueStream().toList()));
        }
        return all;
    }

    private static List<JsonNode> without(List<JsonNode> values, List<JsonNode> others) {
        Set<JsonNode> same = new HashSet<>(others);
        return values.stream()
                .filter(value -> !value.isNull() && !value.isMissingNode() && !same.contains(value))
                .toList();
    }

    private static List<JsonNode> members(List<JsonNode> values) {
        return values.stream()
                .flatMap(value -> value.isArray() ? value.valueStream() : Stream.of(value))
                .toList();
    }

    private static Map<String, List<JsonNode>> attributes(List<JsonNode> values) {
        return values.stream()
                .flatMap(JsonNode::propertyStream)
                .collect(Collectors.groupingBy(
                        Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toList())));
    }
}
