package io.jenkins.plugins.stackorder.engine.review;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Prints the plans of a run for a terminal or a build log, like ones only once. */
@Restricted(NoExternalUse.class)
public final class GroupedPlans {
    private GroupedPlans() {}

    /** Whether a stack's plan waits for the end of its run, when it is known which others are like it. */
    public static boolean isShownAtEnd(RunRecord run, StackRecord stack) {
        return run.mode() == Mode.PLAN
                && stack.status() == StackStatus.PLANNED
                && !stack.spec().inSequence();
    }

    /** @param out is given blocks, of which the first line holds no value */
    public static void print(RepoStore repo, RunRecord run, Consumer<String> out) throws IOException {
        List<StackRecord> stacks =
                run.stacks().stream().filter(stack -> isShownAtEnd(run, stack)).toList();
        for (PlanGroup group : PlanGroups.of(repo, stacks)) {
            out.accept(plan(group, repo.artifacts().text(group.first()).orElse("")));
            for (StackRecord member : group.members()) {
                // Their warnings are the same.
                (member == group.first()
                                ? RunText.findings(member)
                                : RunText.checks(member).toList())
                        .forEach(out);
            }
        }
        stacks.stream()
                .filter(stack -> !stack.hasChanges())
                .forEach(stack -> RunText.findings(stack).forEach(out));
    }

    private static String plan(PlanGroup group, String text) {
        StackRecord first = group.first();
        List<String> lines = new ArrayList<>();
        if (group.size() > 1) {
            lines.add("The plan of the first is shown for: " + String.join(", ", group.keys()));
        }
        lines.addAll(ReviewText.comparison(group));
        String heading =
                first.key() + group.others() + ": " + RunText.changes(first) + (group.size() > 1 ? " in each" : "");
        return RunText.plan(heading, lines, first, text);
    }
}
