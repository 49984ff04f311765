package io.jenkins.plugins.stackorder.portal;

import io.jenkins.plugins.stackorder.run.Plan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.tool.Diff;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** What a run keeps of one stack that can hold values, each part whole. */
public final class Papers {
    private static final int LOG_LIMIT = 32 * 1024 * 1024;

    private final Portal.Run run;
    private final StackRecord stack;

    /** @param allowed whether the visitor may read plans */
    public Papers(Portal.Run run, String key, boolean allowed) {
        if (!allowed) {
            throw new Problem(Problem.Code.NOT_FOUND, "Plans and logs need the permission Stackorder/ViewPlans.");
        }
        this.run = run;
        this.stack = run.record().find(key).orElseThrow(() -> Problem.notFound("stack " + key + " in this run"));
    }

    public String plan() throws IOException {
        return run.repo().artifacts().text(stack).orElseThrow(() -> gone("plan text"));
    }

    public Diff diff() throws IOException {
        Plan plan = stack.plan();
        if (plan != null && !stack.hasChanges()) {
            return new Diff(List.of());
        }
        return (plan == null
                        ? Optional.<Diff>empty()
                        : run.repo().notes(plan.run()).diff(stack.key()))
                .orElseThrow(() -> gone("diff"));
    }

    public String log() throws IOException {
        return run.repo()
                .notes(run.record().id())
                .logTail(stack.key(), LOG_LIMIT)
                .text();
    }

    private Problem gone(String what) {
        return new Problem(
                Problem.Code.NOT_FOUND,
                "No " + what + " of " + stack.key()
                        + " is kept: it has no plan, shows only a summary, or is over 30 days old.");
    }
}
