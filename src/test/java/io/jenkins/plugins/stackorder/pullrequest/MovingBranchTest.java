package io.jenkins.plugins.stackorder.pullrequest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jenkins.plugins.stackorder.environment.CheckpointApprovals;
import io.jenkins.plugins.stackorder.environment.GitHubLogins;
import io.jenkins.plugins.stackorder.environment.JenkinsUser;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.lifecycle.RunLifecycle;
import io.jenkins.plugins.stackorder.lifecycle.UnappliedChanges;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeCheck;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeComment;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeMergeGroup;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRole;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeUser;
import io.jenkins.plugins.stackorder.pullrequest.record.BranchBuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.Scheduler;
import io.jenkins.plugins.stackorder.run.Transitions;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MovingBranchTest extends PullRequestServiceTestBase {
    private static final String USES_MODULE = "module \"m\" {\n  source = \"../../modules/m\"\n}\n";

    private String gate(FakePull pull) {
        return PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE);
    }

    private String check(String commit, String name) {
        FakeCheck check = scenario.repo.checks(commit).get(name);
        return check == null ? "" : check.result() + ": " + check.title();
    }

    private String unapplied(String commit) {
        return check(commit, "stackorder/unapplied");
    }

    private void start(String... config) throws IOException {
        fixture.main(config)
                .write("modules/m/main.tf", "")
                .write(scenario.stack("a", USES_MODULE))
                .write(stack("other"))
                .push();
        fixture.tick();
    }

    private FakePull changingTheModule() throws Exception {
        return fixture.planned("module", Map.of("modules/m/main.tf", scenario.loggingResource("m")));
    }

    @Test
    void aNewUserOfAChangedModuleClosesTheGateAndIsPlannedAgainstTheTip() throws Exception {
        fixture.merging = true;
        start("apply: {mode: on_merge}");
        FakePull pull = changingTheModule();
        scenario.repo.on("main").write("README.md", "").push();
        fixture.poll();
        assertThat(gate(pull)).isEqualTo("success: Merging applies 1 stack");
        assertThat(fixture.queue).isEmpty();

        String tip =
                scenario.repo.on("main").write(scenario.stack("b", USES_MODULE)).push();
        fixture.poll();
        assertThat(gate(pull)).isEqualTo("in_progress: The base branch has moved");
        assertThat(fixture.queue).extracting(BuildRequest::base).containsExactly(tip);
        assertThat(fixture.branchRequests).extracting(BranchBuildRequest::keys).containsExactly(List.of("stacks/b"));
        assertThat(fixture.build(pull).byKey()).containsOnlyKeys("stacks/a", "stacks/b");
        fixture.poll();
        assertThat(gate(pull)).isEqualTo("success: Merging applies 2 stacks");
        assertThat(fixture.queue).isEmpty();
    }

    @Test
    void aFreedLockBringsOneNewPlan() throws Exception {
        start();
        FakePull first = fixture.applied("one", Map.of("stacks/a/one.tf", ""));
        FakePull second = fixture.planned("two", Map.of("stacks/a/two.tf", ""));
        assertThat(fixture.queue).isEmpty();
        fixture.command(first, scenario.bob, "/unlock");
        assertThat(fixture.queue).extracting(BuildRequest::automatic).containsExactly(true);
        fixture.build(second);
        assertThat(fixture.queue).isEmpty();

        scenario.repo.on("main").write("stacks/a/three.tf", "").push();
        fixture.poll();
        assertThat(gate(second)).isEqualTo("failure: The base branch has moved");
        assertThat(fixture.queue).isEmpty();
    }

    @Test
    void aMergeOverARedGateIsUnappliedUntilItIsPlannedAndApplied() throws Exception {
        start();
        FakePull pull = changingTheModule();
        String merge = pull.merge(scenario.ann, "squash");
        fixture.poll();
        assertThat(unapplied(merge)).isEqualTo("failure: 1 stack unapplied");
        assertThat(PullRequestScenario.comment(pull, "<!-- stackorder:reply:unapplied"))
                .contains("`stacks/a`", "`stackorder plan` on #1");

        assertThat(fixture.command(pull, scenario.bob, "/plan")).isEmpty();
        assertThat(fixture.build(pull).spec().source().sha()).isEqualTo(merge);
        assertThat(requestApply(pull)).isEmpty();
        assertThat(fixture.build(pull).status()).isEqualTo(RunStatus.APPLIED);
        fixture.poll();
        assertThat(unapplied(merge)).startsWith("success");
        assertThat(fixture.records.locks()).isEmpty();
    }

    @Test
    void aMergeWithoutTheApprovalsThatOnlyTheConfigurationAsksForWaitsInJenkins() throws Exception {
        start("apply: {mode: on_merge, require_approvals: 1}");
        FakePull pull = changingTheModule();
        pull.merge(scenario.bob);
        fixture.poll();
        RunRecord run = fixture.begin(pull);
        assertThat(run.checkpoints()).extracting(ApprovalCheckpoint::needed).containsExactly(1);
        assertThat(Scheduler.next(run, 1)).noneMatch(job -> job.phase() == Phase.APPLY);
    }

    @Test
    void aFailedApplyOfAMergeIsPlannedAndAppliedAgainOnItsPullRequest() throws Exception {
        start("apply: {mode: on_merge}");
        FakePull pull = changingTheModule();
        String merge = pull.merge(scenario.bob);
        fixture.poll();
        RunRecord run = fixture.begin(pull);
        RunLifecycle lifecycle = new RunLifecycle(fixture.records);
        lifecycle.update(
                run.id(), now -> Transitions.start(now, Scheduler.next(now, 1).get(0), "worker", Instant.now()));
        lifecycle.update(
                run.id(), now -> Transitions.finish(now, "stacks/a", new JobOutcome.Failed("no"), Instant.now()));
        fixture.poll();
        assertThat(unapplied(merge)).isEqualTo("failure: 1 stack unapplied");

        assertThat(fixture.command(pull, scenario.bob, "/plan")).isEmpty();
        fixture.build(pull);
        assertThat(requestApply(pull)).isEmpty();
        assertThat(fixture.build(pull).status()).isEqualTo(RunStatus.APPLIED);
        fixture.poll();
        assertThat(unapplied(merge)).startsWith("success");
    }

    @Test
    void anAppliedMergeIsNotUnappliedAndNorIsARevertedPush() throws Exception {
        start();
        String merge = fixture.applied("one", Map.of("stacks/a/one.tf", "")).merge(scenario.ann);
        String push = scenario.repo
                .on("main")
                .write("stacks/a/x.tf", "")
                .write("stacks/other/x.tf", "")
                .push();
        fixture.poll();
        assertThat(unapplied(merge)).isEmpty();
        assertThat(unapplied(push)).isEqualTo("failure: 2 stacks unapplied");
        assertThat(fixture.branchRequests).isEmpty();

        scenario.repo
                .on("main")
                .delete("stacks/a/x.tf")
                .delete("stacks/other/x.tf")
                .push();
        fixture.poll();
        assertThat(unapplied(push)).startsWith("success");
        assertThat(new UnappliedChanges(fixture.records).read().changes()).isEmpty();
    }

    @Test
    void aPushedChangeNeedsTheApprovalsOfOthersInJenkins() throws Exception {
        start();
        FakePull pull = scenario.open("docs", Map.of("README.md", ""));
        pull.merge(scenario.ann);
        scenario.repo.on("main").by(scenario.cat).write("stacks/a/x.tf", "").push();
        scenario.repo.protect("main", 2);
        assertThat(fixture.command(pull, scenario.bob, "/plan stacks/a")).isEmpty();
        fixture.build(pull);
        assertThat(requestApply(pull)).isEmpty();
        RunRecord run = fixture.begin(pull);
        assertThat(Scheduler.next(run, 1)).noneMatch(job -> job.phase() == Phase.APPLY);
        ApprovalCheckpoint checkpoint = run.checkpoints().get(0);
        assertThat(checkpoint.needed()).isEqualTo(2);
        assertThat(checkpoint.interested()).containsExactlyInAnyOrder("ann", "bob", "cat");
        CheckpointApprovals approvals = new CheckpointApprovals(fixture.records);
        assertThat(approvals.whyCannotDecide(run, checkpoint, new JenkinsUser("c", "cat", name -> false), true))
                .isPresent();
        assertThat(approvals.whyCannotDecide(run, checkpoint, new JenkinsUser("d", "dan", name -> false), true))
                .isEmpty();

        JenkinsUser unlisted = new JenkinsUser("a.smith", "a.smith", name -> false);
        String name = checkpoint.environment();
        GitHubLogins unreachable = id -> {
            throw new IOException("502");
        };
        assertThatThrownBy(() -> approvals.decide(run.id(), name, unlisted, id -> false, true, ""))
                .hasMessageContaining("The GitHub login of a.smith is not known");
        assertThatThrownBy(() -> approvals.decide(run.id(), name, unlisted, unreachable, true, ""))
                .hasMessageContaining("GitHub could not be asked");
        assertThat(approvals
                        .decide(run.id(), name, unlisted, id -> true, true, "")
                        .approvers())
                .containsExactly("a.smith");
        assertThat(approvals
                        .decide(run.id(), name, unlisted, unreachable, false, "")
                        .state())
                .isEqualTo(ApprovalCheckpoint.State.REJECTED);
    }

    @Test
    void aDroppedStackHoldsTheGateUntilItIsDestroyed() throws Exception {
        start();
        FakePull pull = fixture.applied("new", stack("b"));
        String applied = pull.head();
        pull.change().delete("stacks/b/main.tf").delete("stacks/b/backend.tf").push();
        fixture.build(pull);
        assertThat(gate(pull)).isEqualTo("failure: 1 stack applied and then dropped");

        assertThat(fixture.command(pull, scenario.bob, "/destroy stacks/b")).isEmpty();
        assertThat(fixture.build(pull).stacks())
                .extracting(stack -> stack.spec().destroyFrom())
                .containsExactly(applied);
        assertThat(requestApply(pull)).isEmpty();
        fixture.build(pull);
        pull.change().write("README.md", "").push();
        fixture.build(pull);
        assertThat(gate(pull)).startsWith("success");
    }

    @Test
    void destroyingFromACommitThatWasPushedAwaySaysWhichOneItNeeds() throws Exception {
        start();
        FakePull pull = fixture.applied("new", stack("b"));
        String applied = pull.head();
        pull.change().from("main").write("README.md", "").push();
        fixture.build(pull);
        fixture.command(pull, scenario.bob, "/destroy stacks/b");
        assertThatThrownBy(() -> fixture.begin(pull)).hasMessageContaining(applied + ", which this checkout lacks");
    }

    @Test
    void aStackThatOnlyMovedIsNoOrphanAndARemovedOneIsDestroyedAfterTheMerge() throws Exception {
        start();
        String base = scenario.repo.sha("main");
        FakePull pull = fixture.applied("new", stack("b"));
        pull.change()
                .delete("stacks/b/main.tf")
                .delete("stacks/b/backend.tf")
                .write("stacks/c/main.tf", scenario.loggingResource("b"))
                .write("stacks/c/backend.tf", scenario.backend("b"))
                .delete("stacks/other/main.tf")
                .delete("stacks/other/backend.tf")
                .push();
        assertThat(fixture.build(pull).spec().removed()).containsExactly("stacks/other");
        pull.merge(scenario.ann);
        assertThat(fixture.command(pull, scenario.bob, "/destroy stacks/b")).contains("did nothing");
        assertThat(fixture.command(pull, scenario.bob, "/destroy stacks/other")).isEmpty();
        assertThat(fixture.build(pull).byKey().get("stacks/other").spec().destroyFrom())
                .isEqualTo(base);
        assertThat(requestApply(pull)).isEmpty();
    }

    @Test
    void aMergeQueueAndAStackGetTheGate() throws Exception {
        start("apply: {mode: on_merge}");
        FakePull adding = fixture.planned("new", scenario.stack("b", USES_MODULE));
        FakePull changing = changingTheModule();
        FakeMergeGroup first = adding.enqueue(scenario.ann);
        FakeMergeGroup second = changing.enqueue(scenario.ann);
        String forged = scenario.repo
                .on("gh-readonly-queue/main/pr-1-" + first.sha())
                .write("stacks/a/x.tf", "")
                .push();
        fixture.poll();
        assertThat(check(first.sha(), PullRequestScenario.MERGE_GATE)).startsWith("success");
        assertThat(check(second.sha(), PullRequestScenario.MERGE_GATE))
                .isEqualTo("failure: The queue has changes that the plan lacks");
        assertThat(check(forged, PullRequestScenario.MERGE_GATE)).startsWith("failure: This commit is not the merge");

        scenario.repo
                .on("upper")
                .from("new")
                .by(scenario.ann)
                .write("stacks/b/more.tf", "")
                .push();
        FakePull upper = adding.stack(scenario.ann, "upper");
        fixture.build(upper);
        assertThat(gate(upper)).isEqualTo("in_progress: Waiting for the pull requests below");
    }

    @Test
    void onlyAListedBotsMergeApplies() throws Exception {
        start("apply: {mode: on_merge}");
        FakeUser bot = fixture.github.bot("merger");
        scenario.repo.grant(bot, FakeRole.WRITE);
        FakePull first = fixture.planned("one", stack("b"));
        FakePull second = fixture.planned("two", stack("c"));
        String merge = first.merge(bot);
        fixture.poll();
        assertThat(unapplied(merge)).isEqualTo("in_progress: 1 stack to apply");
        assertThatThrownBy(() -> fixture.begin(first)).hasMessageContaining("merger[bot] is not a person");
        fixture.mergeBots = Set.of("merger[bot]");
        second.merge(bot);
        fixture.poll();
        assertThat(unapplied(merge)).startsWith("failure");
        assertThat(fixture.build(second).status()).isEqualTo(RunStatus.APPLIED);
    }

    @Test
    void aCommentThatIsStampedLateRunsAndAnEditedOneIsAnswered() throws Exception {
        start();
        fixture.github.stampCommentsLate(true);
        FakePull pull = scenario.open("feature", stack("b"));
        assertThat(fixture.command(pull, scenario.bob, "/help")).contains("stackorder unlock");
        FakeComment edited = pull.comment(scenario.bob, "Looks good.");
        fixture.advanceClock(Duration.ofSeconds(2));
        edited.edit(scenario.ann, "/plan");
        fixture.poll();
        assertThat(PullRequestScenario.reply(pull, edited)).contains("Write it as a new comment");
        assertThat(fixture.queue).isEmpty();
    }
}
