package io.jenkins.plugins.stackorder.tool;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Tells whether a value of a plan is, or holds, one of some secrets. */
final class SecretValues {
    private final Set<JsonNode> whole;
    private final Set<String> equal;
    private final SecretFinder within;

    /**
     * @param whole objects and lists, which count only as they are
     * @param equal texts that count where a value is no more than one of them
     * @param within texts that count anywhere in a value
     */
    SecretValues(Collection<JsonNode> whole, Collection<String> equal, Collection<String> within) {
        this.whole = new HashSet<>(whole);
        this.equal = new HashSet<>(equal);
        this.within = new SecretFinder(within.stream()
                .filter(Redactor::isTelling)
                .flatMap(text -> text.length() > Redactor.LONGEST_WHOLE ? Stream.of(text) : Redactor.spellings(text))
                .toList());
    }

    static boolean isScalar(JsonNode value) {
        return value.isNumber() || (value.isTextual() && !value.asText().isEmpty());
    }

    /** As a plan's text has it, without quotes. */
    static String text(JsonNode scalar) {
        return scalar.isNumber() ? scalar.decimalValue().toPlainString() : scalar.asText();
    }

    /** An object or list is judged as a whole, and not by its members. */
    boolean holds(JsonNode value) {
        return value.isContainerNode()
                ? !whole.isEmpty() && whole.contains(value)
                : isScalar(value)
                        && (equal.contains(text(value)) || readings(value).anyMatch(within::finds));
    }

    /** The secrets in a value that is no object or list. */
    Set<String> in(JsonNode scalar) {
        String text = text(scalar);
        return equal.contains(text)
                ? Set.of(text)
                : readings(scalar)
                        .flatMap(plain ->
                                within.in(plain).stream().map(span -> plain.substring(span.start(), span.end())))
                        .collect(Collectors.toSet());
    }

    /** A value as it is and, if it is Base64, what it stands for. */
    private static Stream<String> readings(JsonNode scalar) {
        return Stream.concat(Stream.of(text(scalar)), SecretParts.decoded(text(scalar)).stream());
    }
}
