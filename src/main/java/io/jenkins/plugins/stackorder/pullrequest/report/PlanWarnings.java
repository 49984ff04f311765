package io.jenkins.plugins.stackorder.pullrequest.report;

import io.jenkins.plugins.stackorder.engine.WarningText;
import io.jenkins.plugins.stackorder.plan.ToolWarning;
import io.jenkins.plugins.stackorder.run.StackRecord;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What a comment or a check says, unfolded, of partial plans and of the tool's warnings. */
final class PlanWarnings {
    private static final int LIST_BYTES = 4000;

    private PlanWarnings() {}

    /** For the end of a title. Empty if every plan is whole. */
    static String suffix(List<StackRecord> stacks) {
        return stacks.stream().anyMatch(StackRecord::partial) ? " (partial plan)" : "";
    }

    /** How the plans were asked for, and which are partial. Empty if all are ordinary ones. */
    static String partial(List<StackRecord> stacks) {
        return options(stacks) + partialAlert(stacks);
    }

    private static String options(List<StackRecord> stacks) {
        if (stacks.stream().anyMatch(stack -> stack.options().rollback())) {
            return Markdown.alert(
                    "IMPORTANT",
                    "This is a rollback: it takes what this pull request has applied back to the default branch.\n");
        }
        List<String> items = stacks.stream()
                .flatMap(stack -> stack.options().arguments().stream()
                        .map(argument -> Markdown.code(stack.key()) + " with " + Markdown.code(argument)))
                .toList();
        return items.isEmpty()
                ? ""
                : Markdown.alert(
                        "IMPORTANT",
                        "As it was asked for, this plans\n" + Markdown.bullets(items, Markdown.MAX_ITEMS, LIST_BYTES));
    }

    private static String partialAlert(List<StackRecord> stacks) {
        List<String> keys = stacks.stream()
                .filter(StackRecord::partial)
                .map(stack -> Markdown.code(stack.key()))
                .toList();
        return keys.isEmpty()
                ? ""
                : Markdown.alert(
                        "WARNING",
                        Markdown.text(WarningText.PARTIAL) + " This is so in\n"
                                + Markdown.bullets(keys, Markdown.MAX_ITEMS, LIST_BYTES));
    }

    /** A warning that many stacks share is one item. Failed check blocks come first. */
    static String list(List<StackRecord> stacks) {
        List<String> items = new ArrayList<>();
        Map<String, List<String>> shared = new LinkedHashMap<>();
        for (StackRecord stack : stacks) {
            for (ToolWarning warning : stack.warnings()) {
                if (warning.failedCheck()) {
                    items.add("**" + Markdown.shortText(warning.title()) + "** in " + Markdown.code(stack.key()));
                } else {
                    shared.computeIfAbsent(warning.summary(), summary -> new ArrayList<>())
                            .add(stack.key());
                }
            }
        }
        shared.forEach((summary, keys) -> {
            long others = keys.stream().distinct().count() - 1;
            items.add(Markdown.shortText(summary) + " in " + Markdown.code(keys.get(0))
                    + (others > 0 ? " and " + Markdown.count(others, "more stack") : ""));
        });
        return items.isEmpty()
                ? ""
                : "**The tool warns**\n\n" + Markdown.bullets(items, Markdown.MAX_ITEMS, LIST_BYTES) + "\n";
    }
}
