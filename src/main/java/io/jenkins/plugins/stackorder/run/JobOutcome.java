package io.jenkins.plugins.stackorder.run;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.plan.OtherCauses;
import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.plan.ResourceResult;
import java.util.List;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** How a stack's job ended. */
@Restricted(NoExternalUse.class)
public sealed interface JobOutcome {
    /**
     * @param differences for a plan made again before an apply, how it goes beyond the reviewed one
     * @param checks the results of the policy checks, which replace those of an earlier plan
     * @param notLookedAhead the changes of upstreams that it reads, and was made without
     */
    record Planned(
            PlanFacts facts,
            List<String> differences,
            List<Check> checks,
            @CheckForNull Drift drift,
            OtherCauses otherCauses,
            List<UpstreamChange> notLookedAhead)
            implements JobOutcome {
        public Planned(
                PlanFacts facts,
                List<String> differences,
                List<Check> checks,
                @CheckForNull Drift drift,
                OtherCauses otherCauses) {
            this(facts, differences, checks, drift, otherCauses, List.of());
        }

        public Planned madeWithout(List<UpstreamChange> changes) {
            return new Planned(facts, differences, checks, drift, otherCauses, changes);
        }

        public Planned with(OtherCauses found) {
            return new Planned(facts, differences, checks, drift, found, notLookedAhead);
        }
    }

    /** An earlier plan is kept, with the results of the present policy's checks. */
    record Reused(SavedPlan plan, List<Check> checks) implements JobOutcome {}

    /** A plan that rests on mock outputs, and so counts as a look-ahead plan. */
    record Mocked(Planned plan, List<UpstreamChange> causes) implements JobOutcome {}

    /** A state that it reads does not exist yet, so the same worker plans it again, on these mock outputs. */
    record UpstreamStateMissing(List<UpstreamChange> mocks) implements JobOutcome {}

    /** A look-ahead plan met a value that is not known yet, where the tool needs a known one. */
    record Deferred(String reason) implements JobOutcome {}

    /** Another job may have written the files that the plan read, so the same worker plans again. */
    record RepeatPlan() implements JobOutcome {}

    /** The saved plan cannot be applied in this checkout. Nothing was run; the stack is planned again and compared. */
    record WrongCheckout() implements JobOutcome {}

    record Applied() implements JobOutcome {}

    /** The stack has read or written its state for a move, or had nothing to write. */
    record MoveStepTaken() implements JobOutcome {}

    /** A stack that is not to run, such as one that is not enabled. */
    record Skipped(String reason) implements JobOutcome {}

    record Failed(String error) implements JobOutcome {}

    /** Somebody else holds the lock of the stack's sequence. */
    record LockedOut(String error) implements JobOutcome {}

    /** A first plan failed with an error that applying a stack under {@code depends_on} may fix. */
    record FailedBeforeUpstream(String error) implements JobOutcome {}

    /** The job left no result. */
    record Lost(String reason) implements JobOutcome {}

    /** An apply that has {@link Failed} or is {@link Lost}, and how far it came. */
    record Incomplete(JobOutcome ending, List<ResourceResult> resources) implements JobOutcome {}
}
