package io.jenkins.plugins.stackorder.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.graph.Moves;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.StackState;
import io.jenkins.plugins.stackorder.lifecycle.RefusalReason.Layer;
import io.jenkins.plugins.stackorder.plan.Summaries;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSamples;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.store.Artifacts.ArtifactKind;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ApplyPreconditionsTest extends LifecycleTestBase {
    private Refusal refusal(ApplyRequest request) {
        Refusal refusal = catchThrowableOfType(Refusal.class, () -> ApplyPreconditions.check(repo, request));
        assertThat(refusal).isNotNull();
        return refusal;
    }

    private void assertRefused(ApplyRequest request, Remedy.Kind remedy, String text) {
        assertThat(refusal(request).reasons()).singleElement().satisfies(reason -> {
            assertThat(reason.remedy().kind()).isEqualTo(remedy);
            assertThat(reason.toString()).contains(text);
        });
    }

    private List<PlanValidity> validities(ApplyRequest request) throws IOException {
        return ApplyPreconditions.check(repo, request).selected().stream()
                .map(StackRecord::validity)
                .toList();
    }

    private static ApplyRequest requestAt(SourceCommit source, RunRecord plans) {
        return new ApplyRequest(source, ANN, plans.id(), List.of(), 0);
    }

    @Test
    void freshPlansAreAppliedAsTheyAreAndTheCheckChangesNothing() throws IOException {
        RunRecord plans = plan(stack("a"), stack("b", "a"));

        assertThat(validities(request(plans))).containsExactly(PlanValidity.EXACT, PlanValidity.EXACT);
        assertThat(repo.runs().ids()).containsExactly(plans.id());
        assertThat(locks()).isEmpty();
    }

    @Test
    void refusesACommitWithoutAPlan() {
        assertThat(refusal(new ApplyRequest(COMMIT, ANN, null, List.of(), 0)))
                .hasMessageStartingWith("There is no plan of commit aaaaaaa.");
    }

    @Test
    void refusesPlansOfOtherCode() throws IOException {
        SourceCommit edited = new SourceCommit(COMMIT.repo(), COMMIT.sha(), "digest");
        RunRecord plans = finishAll(beginPlan(Mode.PLAN, edited, ANN, stack("a")), changes());

        assertThat(refusal(requestAt(new SourceCommit(COMMIT.repo(), "b".repeat(40), ""), plans)))
                .hasMessageContaining("it is of commit aaaaaaa, and the checkout is at bbbbbbb");
        assertThat(refusal(requestAt(COMMIT, plans))).hasMessageContaining("made with uncommitted changes");
        assertThat(validities(requestAt(edited, plans))).containsExactly(PlanValidity.EXACT);
    }

    @Test
    void refusesRunsThatAreNotTheRequestersToApply() throws IOException {
        RunRecord drift = finishAll(beginPlan(Mode.DRIFT, COMMIT, ANN), changes());
        RunRecord again = plan(new RunOrigin("ann", "", Trigger.REREQUEST, 0), stack("a"));
        RunRecord ofPull = plan(pull(7), stack("a"));
        RunRecord superseded = plan(stack("a"));
        lifecycle.supersede(superseded.id());

        assertThat(refusal(request(drift))).hasMessageContaining("checked for drift and saved no plan");
        assertThat(refusal(request(again))).hasMessageStartingWith("Re-plan made run");
        assertThat(refusal(requestAt(COMMIT, ofPull))).hasMessageContaining("only through their own pull request");
        assertThat(refusal(request(superseded))).hasMessageContaining("is superseded");
    }

    @Test
    void refusesWhileThePlansAreBeingMadeOrApplied() throws IOException {
        RunRecord planning = beginPlan(Mode.PLAN, COMMIT, ANN, stack("a"));
        assertThat(refusal(request(planning))).hasMessageContaining("is still planning");

        beginApply(finishAll(planning, changes()));
        assertThat(refusal(request(planning))).hasMessageContaining("is still applying these plans");
    }

    @Test
    void refusesAStackThatWasNotPlanned() throws IOException {
        assertRefused(request(plan(stack("network")), "netwrok"), Remedy.Kind.PLAN, "Did you mean");
        RunRecord failed = finishAll(beginPlan(Mode.PLAN, COMMIT, ANN, stack("a")), new JobOutcome.Failed("No."));
        assertRefused(request(failed), Remedy.Kind.PLAN, "a has no plan: planning it did not succeed.");
    }

    @Test
    void aPlanIsUsedOnlyOnce() throws IOException {
        RunRecord plans = plan(stack("a"), stack("b"));
        apply(plans, "a");
        assertRefused(request(plans, "a"), Remedy.Kind.PLAN, "a is already applied");

        finishAll(beginApply(plans), new JobOutcome.Failed("No."));
        assertRefused(request(plans), Remedy.Kind.PLAN, "an earlier attempt to apply it used its plan up");

        RunRecord others = plan(stack("c"));
        apply(others);
        assertThat(refusal(request(others))).hasMessageContaining("are used up");
    }

    @Test
    void aPlanOlderThanTheLastApplyIsRefusedOrAfterAMergeMadeAgain() throws IOException {
        RunRecord manual = plan(stack("a"));
        RunRecord ofPull = plan(pull(7), stack("a"));
        RunRecord applied = apply(plan(stack("a")));

        assertRefused(request(manual), Remedy.Kind.PLAN, "stale plan: run " + applied.id() + " applied it");
        assertThat(validities(new ApplyRequest(
                        COMMIT, pull(7), ofPull.id(), List.of(), 0, pullPolicy(true, List.of(), List.of()))))
                .containsExactly(PlanValidity.TO_CONFIRM);
    }

    @Test
    void aReaderIsPlannedAgainIfItsUpstreamsOutputsChangedSince() throws IOException {
        StackSpec reader = stack("b").withReads(List.of(new UpstreamRead("a", Set.of("id"))), false);
        RunRecord plans = plan(reader);
        apply(plan(stack("a")));
        assertThat(validities(request(plans))).containsExactly(PlanValidity.EXACT);

        apply(finishAll(beginPlan(Mode.PLAN, COMMIT, ANN, stack("a")), changes("id")));
        assertThat(validities(request(plans))).containsExactly(PlanValidity.TO_CONFIRM);
    }

    @Test
    void aPlanWithoutItsSealIsMadeAgainAndOneWithoutItsChangesHasExpired() throws IOException {
        RunRecord plans = plan(stack("a"));
        repo.artifacts().delete(plans.id(), "a", ArtifactKind.SEAL);
        assertThat(validities(request(plans))).containsExactly(PlanValidity.TO_CONFIRM);

        repo.artifacts().delete(plans.id(), "a", ArtifactKind.CHANGES);
        assertRefused(request(plans), Remedy.Kind.PLAN, "a has a plan that has expired");
    }

    @Test
    void refusesAStackWhoseUpstreamIsNotApplied() throws IOException {
        RunRecord plans = plan(stack("a"), stack("b", "a"));
        assertRefused(request(plans, "b"), Remedy.Kind.APPLY_UPSTREAM, "b comes after a");

        apply(plans, "a");
        assertThat(validities(request(plans, "b"))).hasSize(1);
    }

    @Test
    void refusesASharedStateAndAMoveThatLeavesTheResourcesBehind() throws IOException {
        StackState state = new StackState("a", "s3://states/a", "s3", "a");
        StackState former = new StackState("a", "s3://states/old", "s3", "old");
        StackSpec sharing = stack("a")
                .withRelations(new Relations(Set.of(), Map.of(), state, StackState.NONE, List.of("b"), Moves.NONE));
        assertRefused(request(plan(sharing)), Remedy.Kind.PUSH, "a shares the state s3://states/a with b");

        StackSpec moved =
                stack("a").withRelations(new Relations(Set.of(), Map.of(), state, former, List.of(), Moves.NONE));
        Summary adds = Summaries.of(List.of("aws_vpc.main"), List.of(), List.of(), List.of());
        JobOutcome fromNothing =
                RunSamples.planned(RunSamples.facts(true, adds, List.of(), true, "1.0.0", false), List.of());
        assertRefused(
                request(finishAll(beginPlan(Mode.PLAN, COMMIT, ANN, moved), fromNothing)),
                Remedy.Kind.PUSH,
                "they would be created a second time");
    }

    @Test
    void aPullRequestGetsEveryReasonAtOnce() throws IOException {
        RunRecord plans = plan(pull(7), stack("a"), stack("b"));
        lifecycle.postCheck(plans.id(), "a", new Check("lint", Check.Verdict.FAIL, "", "", "", Instant.EPOCH), "ci");
        beginApply(plan(pull(8), stack("b")));
        RefusalReason unapproved =
                new RefusalReason(Layer.APPROVALS, List.of(), "It is not approved.", Remedy.Kind.APPROVE.byAnybody());

        Refusal refusal = refusal(new ApplyRequest(
                COMMIT, pull(7), plans.id(), List.of(), 0, pullPolicy(false, List.of("lint"), List.of(unapproved))));

        assertThat(refusal.reasons())
                .extracting(reason -> reason.remedy().kind())
                .containsExactly(
                        Remedy.Kind.APPROVE, Remedy.Kind.FIX_CHECK, Remedy.Kind.AWAIT_CHECK, Remedy.Kind.AWAIT_LOCK);
        assertThat(refusal).hasMessageContaining("b: Locked by PR #8");
    }

    @Test
    void aPullRequestWithoutStacksHasNothingToApply() throws IOException {
        assertRefused(request(plan(pull(7))), Remedy.Kind.MERGE, "No stack is affected");
    }

    @Test
    void anApplyIsRefusedIfOtherPlansThanTheReviewedOnesWouldBeUsed() throws IOException {
        RunRecord reviewed = plan(stack("a"));
        RunRecord newer = plan(stack("a"));

        assertThatThrownBy(() -> lifecycle.beginApply(
                        new ApplyRequest(COMMIT, ANN, null, List.of(), 0), reviewed.id(), WORKER, List.of()))
                .isInstanceOf(Refusal.class)
                .hasMessageContaining("run " + newer.id() + " has replaced the plans");
        assertThat(locks()).isEmpty();
    }
}
