package io.jenkins.plugins.stackorder.lifecycle;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.plan.PlanComparison;
import io.jenkins.plugins.stackorder.plan.ReviewedPlan;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Compares new plans with those of an earlier run, as an apply does when it has planned a stack again. */
@Restricted(NoExternalUse.class)
public final class PlanGrowth {
    private final Artifacts artifacts;
    private final Map<String, StackRecord> reviewed;

    public PlanGrowth(RepoStore repo, String reviewedRun) throws IOException {
        this.artifacts = repo.artifacts();
        this.reviewed = repo.runs().get(reviewedRun).byKey();
    }

    /** The keys of the stacks whose plans go beyond the reviewed ones. */
    public List<String> stacksBeyond(List<StackRecord> stacks) throws IOException {
        List<String> keys = new ArrayList<>();
        for (StackRecord stack : stacks) {
            if (stack.hasChanges() && !isWithin(reviewed.get(stack.key()), stack)) {
                keys.add(stack.key());
            }
        }
        return keys;
    }

    private boolean isWithin(@CheckForNull StackRecord then, StackRecord now) throws IOException {
        return then != null
                && then.hasChanges()
                && then.validity().isUsable()
                && Objects.equals(then.spec().stateId(), now.spec().stateId())
                && PlanComparison.differences(read(then), read(now), new Redactor(List.of()), false)
                        .isEmpty();
    }

    private ReviewedPlan read(StackRecord stack) throws IOException {
        byte[] changes = ApplyOrderResolver.changes(artifacts, stack);
        if (changes.length == 0) {
            throw new Refusal("A plan of " + stack.key() + " has expired. Plan again, review the plan, then apply.");
        }
        return Json.MAPPER.readValue(changes, ReviewedPlan.class);
    }
}
