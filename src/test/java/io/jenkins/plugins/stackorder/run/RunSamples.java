package io.jenkins.plugins.stackorder.run;

import io.jenkins.plugins.stackorder.config.OnFailure;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.PolicyChecks;
import io.jenkins.plugins.stackorder.config.Promotion;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.config.RunScope;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.plan.OtherCauses;
import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.plan.ToolWarning;
import java.time.Instant;
import java.util.List;

/** The parts of a run's record, with the usual values for what few tests are about. */
public final class RunSamples {
    private RunSamples() {}

    public static RunPolicy policy(
            int maxParallel, OnFailure onFailure, boolean fromPlan, boolean lookAhead, boolean prune) {
        return new RunPolicy(
                maxParallel,
                onFailure,
                fromPlan,
                lookAhead,
                prune,
                PolicyChecks.NONE,
                false,
                RunScope.NONE,
                Promotion.NONE);
    }

    public static StackSpec spec(
            String key,
            int wave,
            List<Reason> reasons,
            String environment,
            Tool tool,
            String stateId,
            List<String> upstreams,
            List<UpstreamRead> reads,
            boolean prunable,
            long expectedMillis,
            PlanOutput planOutput,
            String destroyFrom) {
        return new StackSpec(
                key,
                wave,
                reasons,
                environment,
                tool,
                stateId,
                upstreams,
                reads,
                prunable,
                expectedMillis,
                planOutput,
                destroyFrom,
                null,
                PlanInputs.NONE,
                Relations.NONE);
    }

    public static PlanFacts facts(
            boolean hasChanges,
            Summary summary,
            List<String> changedOutputs,
            boolean fromNothing,
            String toolVersion,
            boolean truncated) {
        return new PlanFacts(
                hasChanges,
                summary,
                changedOutputs,
                fromNothing,
                toolVersion,
                truncated,
                List.of(),
                false,
                List.of(),
                List.of(),
                List.of());
    }

    public static PlanFacts withWarnings(Summary summary, List<ToolWarning> warnings) {
        return new PlanFacts(
                true, summary, List.of(), false, "1.11.4", false, List.of(), false, warnings, List.of(), List.of());
    }

    public static SavedPlan savedPlan(String run, Instant begunAt, PlanFacts facts, List<UpstreamChange> lookAhead) {
        return new SavedPlan(run, begunAt, facts, lookAhead, null, OtherCauses.NONE, null, List.of());
    }

    public static JobOutcome.Planned planned(PlanFacts facts, List<String> differences) {
        return new JobOutcome.Planned(facts, differences, List.of(), null, OtherCauses.NONE);
    }
}
