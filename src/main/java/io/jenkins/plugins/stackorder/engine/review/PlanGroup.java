package io.jenkins.plugins.stackorder.engine.review;

import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.support.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Stacks whose plans are alike, so that one of them can be shown for all.
 *
 * @param members in the order of the run
 * @param differences the values that are particular to each member
 * @param deviations where it departs from a larger group that changes the same attributes
 */
@Restricted(NoExternalUse.class)
public record PlanGroup(List<StackRecord> members, List<Difference> differences, List<Deviation> deviations) {
    private static final int SHOWN_ATTRIBUTES = 8;
    private static final int SHOWN_VALUES = 10;
    private static final int VALUE_LENGTH = 80;
    private static final int CONTEXT_LENGTH = 20;

    /** @param values one for each member */
    public record Difference(String attribute, List<String> values) {}

    /** @param usual the value of the first stack of the larger group, which has {@code others} stacks */
    public record Deviation(String attribute, String value, String usual, int others) {
        public String text() {
            List<String> both = shortened(List.of(value, usual));
            return attribute + " is " + both.get(0) + ", unlike " + both.get(1) + " in "
                    + Words.count(others, "other stack");
        }
    }

    public static PlanGroup of(StackRecord stack) {
        return new PlanGroup(List.of(stack), List.of(), List.of());
    }

    /** The member whose plan is shown. */
    public StackRecord first() {
        return members.get(0);
    }

    public int size() {
        return members.size();
    }

    public List<String> keys() {
        return members.stream().map(StackRecord::key).toList();
    }

    /** Such as " and 2 more stacks", to follow the first one's key. Empty for a single stack. */
    public String others() {
        return size() == 1 ? "" : " and " + Words.count(size() - 1L, "more stack");
    }

    /** A line for each of the first deviations. */
    public List<String> deviationLines() {
        return firstLines(deviations, Deviation::text);
    }

    /** A line for each of the first attributes that differ among the members, with the first values. */
    public List<String> differenceLines() {
        return firstLines(differences, difference -> {
            List<String> values = shortened(difference.values());
            return difference.attribute() + ": "
                    + Words.firstFew(
                            IntStream.range(0, size())
                                    .mapToObj(i -> values.get(i) + " in "
                                            + members.get(i).key())
                                    .toList(),
                            SHOWN_VALUES);
        });
    }

    private static <T> List<String> firstLines(List<T> items, Function<T, String> line) {
        List<String> lines =
                new ArrayList<>(items.stream().limit(SHOWN_ATTRIBUTES).map(line).toList());
        if (items.size() > SHOWN_ATTRIBUTES) {
            lines.add("and " + Words.count(items.size() - (long) SHOWN_ATTRIBUTES, "more value"));
        }
        return lines;
    }

    /** Each on one line. Long ones begin shortly before the first character in which any of them differ. */
    private static List<String> shortened(List<String> values) {
        char[] first = values.get(0).toCharArray();
        int common = values.stream()
                .mapToInt(value -> Arrays.mismatch(first, value.toCharArray()))
                .filter(index -> index >= 0)
                .min()
                .orElse(0);
        int start = common > VALUE_LENGTH - CONTEXT_LENGTH ? common - CONTEXT_LENGTH : 0;
        return values.stream()
                .map(value -> (start > 0 ? "..." : "")
                        + value.substring(start, Math.min(value.length(), start + VALUE_LENGTH))
                                .replaceAll("\\p{Cntrl}+", " ")
                        + (value.length() > start + VALUE_LENGTH ? "..." : ""))
                .toList();
    }
}
