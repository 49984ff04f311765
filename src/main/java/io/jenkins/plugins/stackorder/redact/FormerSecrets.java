package io.jenkins.plugins.stackorder.redact;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Finds the values that a plan replaces with a secret. They are usually earlier versions of it, and so are hidden too.
 * The elements of a list are compared together, as a plan does not say which became which.
 */
@Restricted(NoExternalUse.class)
public final class FormerSecrets {
    private static final Pattern CHANGED_LINE = Pattern.compile("(?!--- |\\+\\+\\+ )[-+]|\\\\ No newline");

    private final SecretValues secrets;
    private final List<JsonNode> found = new ArrayList<>();

    private FormerSecrets(SecretValues secrets) {
        this.secrets = secrets;
    }

    public static List<JsonNode> between(JsonNode before, JsonNode after, SecretValues secrets) {
        FormerSecrets search = new FormerSecrets(secrets);
        search.compare(List.of(before), List.of(after));
        return search.found;
    }

    /** Masks what a secret replaces in a unified diff. */
    public static String maskInDiff(String diff, Redactor redactor) {
        List<String> lines = Arrays.asList(diff.split("\n", -1));
        int start = 0;
        for (int end = 0; end <= lines.size(); end++) {
            if (end == lines.size() || !CHANGED_LINE.matcher(lines.get(end)).lookingAt()) {
                maskRemovedLines(lines.subList(start, end), redactor);
                start = end + 1;
            }
        }
        return String.join("\n", lines);
    }

    /** A diff does not say which line became which, so a removed line stays only if each secret is accounted for. */
    private static void maskRemovedLines(List<String> change, Redactor redactor) {
        List<String> starts = change.stream()
                .filter(line -> line.startsWith("+") && redactor.containsSecret(line))
                .map(redactor::redact)
                .map(line -> "-" + line.substring(1, Math.max(1, line.indexOf(Redactor.MASK))))
                .distinct()
                .toList();
        boolean paired = starts.stream().allMatch(start -> change.stream().anyMatch(line -> line.startsWith(start)));
        change.replaceAll(line -> starts.stream()
                .filter(line::startsWith)
                .min(Comparator.comparing(String::length))
                .or(() -> Optional.of("-").filter(sign -> !paired && line.startsWith(sign)))
                .map(start -> start + Redactor.MASK)
                .orElse(line));
    }

    private void compare(List<JsonNode> before, List<JsonNode> after) {
        List<JsonNode> removed = valuesNotIn(before, after);
        List<JsonNode> added = valuesNotIn(after, before);
        if (removed.isEmpty() || added.isEmpty()) {
            return;
        }
        if (added.stream().anyMatch(value -> value.isContainerNode() && secrets.containsSecret(value))) {
            removed.stream().filter(value -> !secrets.containsSecret(value)).forEach(found::add);
            return;
        }
        if (removed.stream().anyMatch(JsonNode::isArray) || added.stream().anyMatch(JsonNode::isArray)) {
            compare(members(removed), members(added));
            return;
        }
        // A value may also have become an object, or the reverse.
        boolean reshaped =
                removed.stream().anyMatch(JsonNode::isObject) != added.stream().anyMatch(JsonNode::isObject);
        Predicate<JsonNode> compared = value -> reshaped || !value.isObject();
        Set<String> old = secretsIn(removed.stream().filter(compared).toList());
        Set<String> now = secretsIn(added.stream().filter(compared).toList());
        // If a known secret has left, that was the former one.
        if (now.containsAll(old) && !old.containsAll(now)) {
            removed.stream().filter(compared).forEach(found::add);
        }
        Map<String, List<JsonNode>> later = attributes(added);
        attributes(removed).forEach((name, values) -> compare(values, later.getOrDefault(name, List.of())));
    }

    private Set<String> secretsIn(List<JsonNode> values) {
        Set<String> all = new HashSet<>();
        for (JsonNode value : values) {
            all.addAll(
                    SecretValues.isScalar(value)
                            ? secrets.secretsIn(value)
                            : secretsIn(value.valueStream().toList()));
        }
        return all;
    }

    private static List<JsonNode> valuesNotIn(List<JsonNode> values, List<JsonNode> others) {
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
