package io.jenkins.plugins.stackorder.run;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.plan.OtherCauses;
import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A plan that was made for a stack.
 *
 * @param run the run under which its files are stored
 * @param begunAt before the tool read any state
 * @param lookAhead the planned outputs that it was made against; with any, it can never be applied itself
 * @param drift present for the plan of a drift check
 * @param reused present if a later commit has kept it
 * @param notLookedAhead the part of {@code lookAhead} that its job could not give to the tool
 */
@Restricted(NoExternalUse.class)
public record SavedPlan(
        String run,
        Instant begunAt,
        PlanFacts facts,
        List<UpstreamChange> lookAhead,
        @CheckForNull @MayBeAbsent Drift drift,
        @MayBeAbsent OtherCauses otherCauses,
        @CheckForNull @MayBeAbsent ReusedPlan reused,
        @MayBeAbsent List<UpstreamChange> notLookedAhead) {
    public SavedPlan {
        otherCauses = Objects.requireNonNullElse(otherCauses, OtherCauses.NONE);
        notLookedAhead = Objects.requireNonNullElse(notLookedAhead, List.of());
    }

    public SavedPlan asReused(ReusedPlan reuse) {
        return new SavedPlan(run, begunAt, facts, lookAhead, drift, otherCauses, reuse, notLookedAhead);
    }
}
