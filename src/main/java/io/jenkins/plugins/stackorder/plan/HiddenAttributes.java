package io.jenkins.plugins.stackorder.plan;

import com.fasterxml.jackson.databind.JsonNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.redact.QuotedText;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.redact.SecretParts;
import io.jenkins.plugins.stackorder.redact.SecretValues;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Hides both sides of attributes in a plan's text. The plan's JSON says which, as the text shows a document only in
 * pieces. An attribute ends where the indentation says so, and nothing after it is touched.
 */
final class HiddenAttributes {
    private static final String QUOTED = QuotedText.PATTERN;
    private static final String FORCES = " # forces replacement";
    private static final Pattern HEADER =
            Pattern.compile(" {2}# (?!\\(|Warning: |Actions )((?:[^\\s\"]++|" + QUOTED + ")++) .*");
    private static final Pattern LINE_PREFIX =
            Pattern.compile("( *+(?:[-+~.] |-/\\+ |\\+/- )?+)(?:(" + QUOTED + "|[^\\s\"=]++) ++= )?+");
    private static final Pattern BLOCK = Pattern.compile("[A-Za-z_][\\w-]*+ [\"{]");
    private static final Pattern SCALAR = Pattern.compile(QUOTED + "|(?<![\\w.])-?\\d++(?:\\.\\d++)?+");
    private static final Pattern OPENING = Pattern.compile("(?:<<-?EOT|jsonencode\\(|[\\[{])(?: # [a-z ]++)?$");
    private static final Pattern CLOSING = Pattern.compile(" *+(?:EOT|[)\\]}])");
    private static final Pattern VALUE_SUFFIX =
            Pattern.compile("(?: -> (?:null|\\(known after apply\\)))?,?(?: # [a-z ]++)?$");

    /** Of one resource: the values to hide, and the names of the attributes that are hidden with all their lines. */
    private record Hidden(Set<String> values, Set<String> names) {}

    /** An attribute or block whose lines are being read. */
    private record Parent(int column, String name) {}

    private final Map<String, Hidden> byAddress = new HashMap<>();

    /** Notes each part of a resource's value that is to be hidden. */
    void add(String address, JsonNode value, Predicate<JsonNode> hides) {
        add(address, "", value, hides);
    }

    private void add(String address, String name, JsonNode value, Predicate<JsonNode> hides) {
        if (hides.test(value)) {
            Hidden hidden = byAddress.computeIfAbsent(address, absent -> new Hidden(new HashSet<>(), new HashSet<>()));
            if (value.isContainerNode()
                    || value.asText().contains("\n")
                    || SecretParts.parseJsonDocument(value.asText()).isPresent()) {
                hidden.names().add(name);
            }
            if (SecretValues.isScalar(value)) {
                hidden.values().add(SecretValues.text(value));
            }
        }
        if (value.isObject()) {
            value.forEachEntry((key, member) -> add(address, key, member, hides));
        } else {
            value.forEach(member -> add(address, name, member, hides));
        }
    }

    /** @param redactor what is applied to the result, so that a side which it masks need not be hidden whole */
    String hide(String text, Redactor redactor) {
        if (byAddress.isEmpty()) {
            return text;
        }
        String[] lines = text.split("\n", -1);
        Rewriter rewriter = new Rewriter(lines, redactor);
        Hidden hidden = null;
        for (int at = 0; at < lines.length; at++) {
            Matcher header = HEADER.matcher(lines[at]);
            if (header.matches()) {
                hidden = byAddress.get(header.group(1));
            } else if (lines[at].equals("Changes to Outputs:")) {
                hidden = byAddress.get(PlanValues.OUTPUTS);
            }
            if (hidden == null) {
                rewriter.result.add(lines[at]);
            } else {
                at = rewriter.rewriteLine(at, hidden);
            }
        }
        return String.join("\n", rewriter.result);
    }

    private static final class Rewriter {
        private final String[] lines;
        private final Redactor redactor;
        private final List<String> result = new ArrayList<>();
        private final Deque<Parent> parents = new ArrayDeque<>();

        Rewriter(String[] lines, Redactor redactor) {
            this.lines = lines;
            this.redactor = redactor;
        }

        /** @return the last line that it has dealt with */
        int rewriteLine(int at, Hidden hidden) {
            String line = lines[at];
            Matcher lead = LINE_PREFIX.matcher(line);
            if (line.isBlank() || !lead.lookingAt() || line.startsWith("#", lead.end(1))) {
                result.add(line);
                return at;
            }
            int column = lead.end(1);
            String value = line.substring(lead.end());
            boolean isBlock = lead.group(2) == null && BLOCK.matcher(value).lookingAt();
            String name = enter(column, isBlock ? "" : lead.group(2));
            if (!isBlock && opensMultilineValue(value) && hidden.names().contains(name)) {
                int last = lastLine(lines, at, column);
                result.add(lead.group() + Diff.HIDDEN + valueSuffix(lines, at, last));
                return last;
            }
            result.add(isBlock ? line : lead.group() + maskOldAndNew(value, hidden.values(), redactor));
            // The lines of a text are no attributes.
            int end = opensMultilineValue(value) && afterLastQuote(value).contains("<<")
                    ? lastLine(lines, at, column)
                    : at;
            result.addAll(Arrays.asList(lines).subList(at + 1, Math.max(end, at + 1)));
            return Math.max(end - 1, at);
        }

        /** @param written null for a member of a list, which has the list's name */
        private String enter(int column, @CheckForNull String written) {
            while (!parents.isEmpty() && parents.element().column() >= column) {
                parents.pop();
            }
            String inherited = parents.isEmpty() ? "" : parents.element().name();
            String name = written == null ? inherited : unquoted(written);
            parents.push(new Parent(column, name));
            return name;
        }
    }

    private static boolean opensMultilineValue(String line) {
        return OPENING.matcher(afterLastQuote(line)).find();
    }

    /** What follows the last quoted string. */
    private static String afterLastQuote(String line) {
        return line.substring(line.lastIndexOf('"') + 1);
    }

    /** A value that changes its type closes, and opens again in the same line. */
    private static int lastLine(String[] lines, int first, int column) {
        int last = first;
        for (int at = first + 1; at < lines.length; at++) {
            String line = lines[at];
            int indent = line.length() - line.stripLeading().length();
            if (line.isBlank()) {
                continue;
            }
            if (indent < column || (indent == column && !CLOSING.matcher(line).lookingAt())) {
                break;
            }
            last = at;
            if (indent == column && !opensMultilineValue(line)) {
                break;
            }
        }
        return last;
    }

    /** What the tool says after a value: that it goes, that it becomes unknown, or that it forces a replacement. */
    private static String valueSuffix(String[] lines, int first, int last) {
        String fate = VALUE_SUFFIX
                .matcher(afterLastQuote(lines[last]))
                .results()
                .findFirst()
                .map(MatchResult::group)
                .orElse("");
        boolean forces = Arrays.stream(lines, first, last).anyMatch(line -> line.endsWith(FORCES));
        return fate + (forces && !fate.endsWith(FORCES) ? FORCES : "");
    }

    private static String maskOldAndNew(String value, Set<String> hidden, Redactor redactor) {
        Matcher scalar = SCALAR.matcher(value);
        if (scalar.results().noneMatch(side -> hidden.contains(unquoted(side.group())))) {
            return value;
        }
        return scalar.replaceAll(side -> {
            String text = unquoted(side.group());
            boolean masked = !hidden.contains(text) && redactor.containsSecret(text);
            return masked ? Matcher.quoteReplacement(side.group()) : "\"" + Redactor.MASK + "\"";
        });
    }

    private static String unquoted(String word) {
        return word.startsWith("\"") ? QuotedText.unquote(word) : word;
    }
}
