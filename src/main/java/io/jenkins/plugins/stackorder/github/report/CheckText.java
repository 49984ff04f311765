package io.jenkins.plugins.stackorder.github.report;

import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.tool.Cost;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** What a comment says of the checks and the cost of its stacks. */
final class CheckText {
    private static final int LIST_BYTES = 4000;
    private static final int FINDINGS_BYTES = 10_000;
    private static final int LEAST_SHARE = 1000;

    private record Verdict(String key, Check check) {
        String line() {
            return Markdown.code(check.name()) + " on " + Markdown.code(key) + " " + Markdown.brief(check.summary());
        }
    }

    private CheckText() {}

    /** Findings stand open, the failures first. Checks that pass are folded away. */
    static String checks(List<StackRecord> stacks) {
        Map<Boolean, List<Verdict>> passing = stacks.stream()
                .flatMap(stack -> stack.checks().stream().map(check -> new Verdict(stack.key(), check)))
                .sorted(Comparator.comparing(
                                (Verdict verdict) -> verdict.check().status())
                        .reversed())
                .collect(Collectors.partitioningBy(verdict -> verdict.check().status() == Check.Verdict.PASS));
        List<Verdict> found = passing.get(false);
        List<Verdict> clean = passing.get(true);
        StringBuilder text = new StringBuilder();
        if (!found.isEmpty()) {
            List<String> lines = found.stream()
                    .map(verdict -> "**" + verdict.check().status() + "** " + verdict.line())
                    .toList();
            text.append("**Checks**\n\n")
                    .append(Markdown.bullets(lines, Markdown.MOST_ITEMS, LIST_BYTES))
                    .append('\n')
                    .append(details(found));
        }
        if (!clean.isEmpty()) {
            text.append("<details><summary>%s passed</summary>\n\n%s\n</details>\n\n"
                    .formatted(
                            Markdown.count(clean.size(), found.isEmpty() ? "check" : "other check"),
                            Markdown.bullets(
                                    clean.stream().map(Verdict::line).toList(), Markdown.MOST_ITEMS, LIST_BYTES)));
        }
        return text.toString();
    }

    private static String details(List<Verdict> found) {
        List<Verdict> detailed = found.stream()
                .filter(verdict -> !verdict.check().details().isBlank())
                .toList();
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < detailed.size(); i++) {
            Verdict verdict = detailed.get(i);
            String head =
                    "<details open><summary>" + Markdown.html(verdict.check().name()) + " on <code>"
                            + Markdown.html(verdict.key()) + "</code></summary>\n\n";
            int left = FINDINGS_BYTES - Markdown.bytes(text) - Markdown.bytes(head);
            if (left < LEAST_SHARE) {
                return text + "There is no room for the findings of "
                        + Markdown.count(detailed.size() - i, "more check") + ".\n\n";
            }
            int share = Math.max(LEAST_SHARE, left / (detailed.size() - i));
            text.append("%s%s\n</details>\n\n"
                    .formatted(head, Markdown.block("text", verdict.check().details(), share)));
        }
        return text.toString();
    }

    /** The total, and the stacks by the size of their change. */
    static String cost(List<StackRecord> stacks) {
        Map<String, Cost> costs = new TreeMap<>();
        stacks.forEach(stack -> stack.cost().ifPresent(cost -> costs.put(stack.key(), cost)));
        if (costs.isEmpty()) {
            return "";
        }
        List<String> lines = costs.entrySet().stream()
                .sorted(Comparator.comparing(
                        entry -> entry.getValue().change().abs().negate()))
                .map(entry -> Markdown.code(entry.getKey()) + ": " + entry.getValue())
                .toList();
        long unpriced = stacks.stream()
                .filter(stack -> stack.cost().isEmpty() && MergeGate.isLeft(stack))
                .count();
        return "**Cost**: "
                + Cost.totals(costs.values().stream()).stream()
                        .limit(Markdown.MOST_ITEMS)
                        .map(Cost::toString)
                        .collect(Collectors.joining("; "))
                + (unpriced > 0 ? ", without " + Markdown.count(unpriced, "stack") + " with no estimate" : "")
                + "\n\n" + Markdown.bullets(lines, Markdown.MOST_ITEMS, LIST_BYTES) + "\n";
    }
}
