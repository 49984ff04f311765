package io.jenkins.plugins.stackorder.engine.review;

import io.jenkins.plugins.stackorder.plan.OtherCauses;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.support.Words;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Groups, other causes and reused plans in words, for the terminal, the comment and the page alike. */
@Restricted(NoExternalUse.class)
public final class ReviewText {
    public static final String DRIFT = "drift";
    public static final String UNAPPLIED = "earlier work that was never applied";

    private static final int MOST_ADDRESSES = 20;

    private ReviewText() {}

    /** The sentences that go before a stack's plan. */
    public static List<String> notes(StackRecord stack) {
        OtherCauses causes = stack.otherCauses();
        List<String> notes = new ArrayList<>();
        if (!causes.undone().isEmpty()) {
            notes.add("WARNING: the apply undoes what was changed by hand, or by anything else outside this stack, in "
                    + Words.firstFew(causes.undone(), MOST_ADDRESSES) + ".");
        }
        List<String> others = causes.notCaused().stream()
                .map(address -> address + " (" + label(causes, address) + ")")
                .toList();
        if (!others.isEmpty()) {
            notes.add("Not caused by this change: " + Words.firstFew(others, MOST_ADDRESSES) + ".");
        }
        stack.reused()
                .ifPresent(reused -> notes.add("This plan is reused. It was made " + age(reused.age())
                        + " earlier, for commit " + reused.shortCommit() + "."));
        return notes;
    }

    /** Why a resource is in the plan, if the change did not cause that; else empty. */
    public static String label(OtherCauses causes, String address) {
        return causes.drift().contains(address) ? DRIFT : causes.unapplied().contains(address) ? UNAPPLIED : "";
    }

    /** A few words for a table. Empty if there is nothing to say. */
    public static String shortNote(StackRecord stack) {
        return Stream.of(
                        stack.otherCauses().undone().isEmpty() ? "" : "undoes a change made by hand",
                        stack.reused()
                                .map(reused -> "reused, " + age(reused.age()) + " old")
                                .orElse(""))
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
    }

    /** Sentences for the end of a plan's result, each with a space before it. */
    public static String ofRun(List<StackRecord> stacks) {
        long undoing = stacks.stream()
                .filter(stack ->
                        stack.needsApply() && !stack.otherCauses().undone().isEmpty())
                .count();
        long reused =
                stacks.stream().filter(stack -> stack.reused().isPresent()).count();
        return (undoing > 0 ? " The apply undoes changes made by hand in " + Words.count(undoing, "stack") + "." : "")
                + (reused > 0 ? " " + Words.count(reused, "plan") + " reused." : "");
    }

    public static String age(Duration age) {
        return age.toMinutes() > 0 ? age.toMinutes() + " min" : age.toSeconds() + " s";
    }

    /** The lines that say how a group departs from a larger one, and what differs within it. */
    public static List<String> comparison(PlanGroup group) {
        List<String> lines = new ArrayList<>();
        if (!group.deviations().isEmpty()) {
            lines.add("Unlike the others:");
            group.deviationLines().forEach(line -> lines.add("  " + line));
        }
        if (!group.differences().isEmpty()) {
            lines.add("What differs between these stacks:");
            group.differenceLines().forEach(line -> lines.add("  " + line));
        }
        return lines;
    }
}
