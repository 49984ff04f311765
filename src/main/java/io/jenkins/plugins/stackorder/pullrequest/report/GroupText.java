package io.jenkins.plugins.stackorder.pullrequest.report;

import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.engine.review.PlanGroup;
import io.jenkins.plugins.stackorder.engine.review.ReviewText;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.Words;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the comment says of like plans, and of what the change did not cause. */
final class GroupText {
    private static final int LIST_BYTES = 4000;
    private static final int MOST_MEMBERS = 500;
    private static final int MEMBERS_BYTES = 16_000;

    /** A larger group has one row in the table. */
    private static final int MOST_ROWS = 5;

    private static final int MOST_OUTLIERS = 5;
    private static final int TIMES_RARER = 4;

    private static final Map<String, String> CAUTIONS = Map.of(
            "destroy", "destroys", "replace", "replaces", "forget", "forgets", "unknown", "takes an unknown action on");

    private final List<StackRecord> stacks;
    private final List<PlanGroup> groups;

    /** @param groups those of the stacks that have changes and no failure */
    GroupText(List<StackRecord> stacks, List<PlanGroup> groups) {
        this.stacks = stacks;
        this.groups = groups;
    }

    /** Every stack in one group: failures first, then the groups, then the stacks with no changes. */
    List<PlanGroup> all() {
        Set<String> grouped =
                groups.stream().flatMap(group -> group.keys().stream()).collect(Collectors.toSet());
        Map<Boolean, List<PlanGroup>> failed = stacks.stream()
                .filter(stack -> !grouped.contains(stack.key()))
                .map(PlanGroup::of)
                .collect(Collectors.partitioningBy(
                        group -> group.first().status().isUnsuccessful()));
        return Lists.concat(failed.get(true), groups, failed.get(false));
    }

    /** The rows of the table. They are in the order of the run unless a group is large. */
    List<PlanGroup> rows() {
        return groups.stream().allMatch(group -> group.size() <= MOST_ROWS)
                ? stacks.stream().map(PlanGroup::of).toList()
                : all().stream()
                        .flatMap(group -> group.size() > MOST_ROWS
                                ? Stream.of(group)
                                : group.members().stream().map(PlanGroup::of))
                        .toList();
    }

    /** The few plans that stand out from a large group. */
    String outliers() {
        int largest = groups.stream().mapToInt(PlanGroup::size).max().orElse(0);
        List<String> lines = groups.stream()
                .filter(group ->
                        group.size() * TIMES_RARER <= largest && group.first().needsApply())
                .map(group -> names(group) + ": " + RunText.changes(group.first())
                        + group.deviations().stream()
                                .limit(1)
                                .map(deviation -> "; " + Markdown.shortText(deviation.text()))
                                .collect(Collectors.joining()))
                .toList();
        return lines.isEmpty()
                ? ""
                : "**Unlike the " + largest + " plans that are alike**\n\n"
                        + Markdown.bullets(lines, MOST_OUTLIERS, LIST_BYTES) + "\n";
    }

    String losses() {
        List<String> losses = lines(stack -> stack.summary().items().stream()
                .filter(item -> CAUTIONS.containsKey(item.action()))
                .map(item -> "**" + CAUTIONS.get(item.action()) + "** " + Markdown.code(item.address())));
        return losses.isEmpty()
                ? ""
                : Markdown.alert(
                        "CAUTION", "Applying this\n" + Markdown.bullets(losses, Markdown.MAX_ITEMS, LIST_BYTES));
    }

    String otherCauses() {
        List<String> undone =
                lines(stack -> stack.otherCauses().undone().stream().map(Markdown::code));
        List<String> others = lines(stack -> stack.otherCauses().notCaused().stream()
                .map(address -> ReviewText.label(stack.otherCauses(), address) + ": " + Markdown.code(address)));
        return (undone.isEmpty()
                        ? ""
                        : Markdown.alert(
                                "CAUTION",
                                "**Applying this undoes changes that were made by hand**, or by anything else outside the stack, to\n"
                                        + Markdown.bullets(undone, Markdown.MAX_ITEMS, LIST_BYTES)))
                + (others.isEmpty()
                        ? ""
                        : "**Not caused by this change**, and applied with it\n\n"
                                + Markdown.bullets(others, Markdown.MAX_ITEMS, LIST_BYTES) + "\n");
    }

    /** What the plans that are still to be applied have, once for each group, or for each stack of a small one. */
    private List<String> lines(Function<StackRecord, Stream<String>> items) {
        return all().stream()
                .filter(group -> group.first().needsApply())
                .flatMap(group -> items.apply(group.first())
                        .map(item -> item + " in "
                                + (group.size() > MOST_ROWS ? names(group) : Markdown.codeList(group.keys()))))
                .toList();
    }

    private static String names(PlanGroup group) {
        return Markdown.code(group.first().key()) + group.others();
    }

    /** What goes before the one plan that is shown for a group. */
    static String preface(PlanGroup group) {
        List<String> names = group.keys().stream().map(Markdown::code).toList();
        int shown = 0;
        for (int used = 0; shown < Math.min(MOST_MEMBERS, names.size()) && used < MEMBERS_BYTES; shown++) {
            used += Markdown.bytes(names.get(shown)) + 2;
        }
        List<String> comparison = ReviewText.comparison(group);
        return (group.size() == 1 ? "" : "The plan of the first is shown for " + Words.firstFew(names, shown) + ".\n\n")
                + (comparison.isEmpty() ? "" : Markdown.block("text", String.join("\n", comparison), LIST_BYTES));
    }
}
