package io.jenkins.plugins.stackorder.plan;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Tells which entries of a plan's {@code resource_drift} are real changes. */
final class OutOfBandChanges {
    private OutOfBandChanges() {}

    /** Providers turn null into an empty value and back when they refresh, at any depth. */
    static boolean differ(JsonNode one, JsonNode other) {
        if (one.isObject() && other.isObject()) {
            return Stream.concat(one.propertyStream(), other.propertyStream())
                    .map(Map.Entry::getKey)
                    .distinct()
                    .anyMatch(name -> differ(one.path(name), other.path(name)));
        }
        if (one.isArray() && other.isArray() && one.size() == other.size()) {
            return IntStream.range(0, one.size()).anyMatch(i -> differ(one.get(i), other.get(i)));
        }
        return !one.equals(other) && !(isNothing(one) && isNothing(other));
    }

    private static boolean isNothing(JsonNode value) {
        return value.isNull()
                || (value.isContainerNode() ? value.isEmpty() : value.asText().isEmpty());
    }
}
