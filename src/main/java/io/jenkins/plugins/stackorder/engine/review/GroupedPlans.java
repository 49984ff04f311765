package io.jenkins.plugins.stackorder.engine.review;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.support.Sha256;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Prints the plans of a run for a terminal or a build log, like ones only once. */
@Restricted(NoExternalUse.class)
public final class GroupedPlans {
    private final PlanGroups.Plans plans;
    private final Consumer<String> out;
    private final Set<String> printed = new HashSet<>();
    private final Set<String> shownStacks = new HashSet<>();

    /** @param out is given blocks, of which the first line holds no value */
    public GroupedPlans(PlanGroups.Plans plans, Consumer<String> out) {
        this.plans = plans;
        this.out = out;
    }

    /** Whether a stack's plan waits to be grouped with those that are like it. */
    public static boolean isGrouped(RunRecord run, StackRecord stack) {
        return run.mode() == Mode.PLAN
                && stack.status() == StackStatus.PLANNED
                && !stack.spec().inSequence();
    }

    /** Prints the plans that the stacks have so far. What an earlier call has printed is not repeated. */
    public void print(List<StackRecord> stacks) throws IOException {
        for (PlanGroup group : PlanGroups.of(plans, stacks)) {
            printPlan(group);
            for (StackRecord member : group.members()) {
                // Their warnings are the same.
                (member == group.first()
                                ? RunText.findings(member)
                                : RunText.checks(member).toList())
                        .forEach(this::printOnce);
            }
        }
        stacks.stream()
                .filter(stack -> !stack.hasChanges())
                .forEach(stack -> RunText.findings(stack).forEach(this::printOnce));
    }

    private void printPlan(PlanGroup group) throws IOException {
        StackRecord first = group.first();
        List<String> lines = new ArrayList<>();
        if (group.size() > 1) {
            lines.add("The plan of the first is shown for: " + String.join(", ", group.keys()));
        }
        lines.addAll(ReviewText.comparison(group));
        String heading =
                first.key() + group.others() + ": " + RunText.changes(first) + (group.size() > 1 ? " in each" : "");
        if (!isNew(heading + lines)) {
            return;
        }
        boolean withText = shownStacks.add(first.key());
        if (!withText) {
            lines.add("Its text is above.");
        }
        out.accept(
                RunText.plan(heading, lines, first, withText ? plans.text(first).orElse("") : ""));
    }

    private void printOnce(String block) {
        if (isNew(block)) {
            out.accept(block);
        }
    }

    private boolean isNew(String text) {
        return printed.add(Sha256.of(text.getBytes(StandardCharsets.UTF_8)));
    }
}
