package io.jenkins.plugins.stackorder.github;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jenkins.plugins.stackorder.control.Lifecycle;
import io.jenkins.plugins.stackorder.control.Unapplied;
import io.jenkins.plugins.stackorder.github.ledger.Commission;
import io.jenkins.plugins.stackorder.github.ledger.Order;
import io.jenkins.plugins.stackorder.github.standin.FakeCheck;
import io.jenkins.plugins.stackorder.github.standin.FakeComment;
import io.jenkins.plugins.stackorder.github.standin.FakeMergeGroup;
import io.jenkins.plugins.stackorder.github.standin.FakePull;
import io.jenkins.plugins.stackorder.github.standin.FakeRole;
import io.jenkins.plugins.stackorder.github.standin.FakeUser;
import io.jenkins.plugins.stackorder.run.Checkpoint;
import io.jenkins.plugins.stackorder.run.Outcome;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.Scheduler;
import io.jenkins.plugins.stackorder.run.Transitions;
import io.jenkins.plugins.stackorder.tool.Phase;
import io.jenkins.plugins.stackorder.trust.Ballot;
import io.jenkins.plugins.stackorder.trust.Person;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class MovingBranchTest extends RigTestBase {
    private static final String USES_MODULE = "module \"m\" {\n  source = \"../../modules/m\"\n}\n";

    private String gate(FakePull pull) {
        return Scene.check(pull, Scene.GATE);
    }

    private String check(String commit, String name) {
        FakeCheck check = scene.repo.checks(commit).get(name);
        return check == null ? "" : check.result() + ": " + check.title();
    }

    private String unapplied(String commit) {
        return check(commit, "stackorder/unapplied");
    }

    private void start(String... config) throws IOException {
        rig.main(config)
                .write("modules/m/main.tf", "")
                .write(scene.stack("a", USES_MODULE))
                .write(stack("other"))
                .push();
        rig.tick();
    }

    private FakePull changingTheModule() throws Exception {
        return rig.planned("module", Map.of("modules/m/main.tf", scene.thing("m")));
    }

    @Test
    void aNewUserOfAChangedModuleClosesTheGateAndIsPlannedAgainstTheTip() throws Exception {
        rig.merging = true;
        start("apply: {mode: on_merge}");
        FakePull pull = changingTheModule();
        scene.repo.on("main").write("README.md", "").push();
        rig.poll();
        assertThat(gate(pull)).isEqualTo("success: Merging applies 1 stack");
        assertThat(rig.queue).isEmpty();

        String tip = scene.repo.on("main").write(scene.stack("b", USES_MODULE)).push();
        rig.poll();
        assertThat(gate(pull)).isEqualTo("in_progress: The base branch has moved");
        assertThat(rig.queue).extracting(Order::base).containsExactly(tip);
        assertThat(rig.commissions).extracting(Commission::keys).containsExactly(List.of("stacks/b"));
        assertThat(rig.build(pull).byKey()).containsOnlyKeys("stacks/a", "stacks/b");
        rig.poll();
        assertThat(gate(pull)).isEqualTo("success: Merging applies 2 stacks");
        assertThat(rig.queue).isEmpty();
    }

    @Test
    void aFreedLockBringsOneNewPlan() throws Exception {
        start();
        FakePull first = rig.applied("one", Map.of("stacks/a/one.tf", ""));
        FakePull second = rig.planned("two", Map.of("stacks/a/two.tf", ""));
        assertThat(rig.queue).isEmpty();
        rig.command(first, scene.bob, "/unlock");
        assertThat(rig.queue).extracting(Order::automatic).containsExactly(true);
        rig.build(second);
        assertThat(rig.queue).isEmpty();

        scene.repo.on("main").write("stacks/a/three.tf", "").push();
        rig.poll();
        assertThat(gate(second)).isEqualTo("failure: The base branch has moved");
        assertThat(rig.queue).isEmpty();
    }

    @Test
    void aMergeOverARedGateIsUnappliedUntilItIsPlannedAndApplied() throws Exception {
        start();
        FakePull pull = changingTheModule();
        String merge = pull.merge(scene.ann, "squash");
        rig.poll();
        assertThat(unapplied(merge)).isEqualTo("failure: 1 stack unapplied");
        assertThat(Scene.comment(pull, "<!-- stackorder:reply:unapplied"))
                .contains("`stacks/a`", "`stackorder plan` on #1");

        assertThat(rig.command(pull, scene.bob, "/plan")).isEmpty();
        assertThat(rig.build(pull).terms().source().sha()).isEqualTo(merge);
        assertThat(ask(pull)).isEmpty();
        assertThat(rig.build(pull).status()).isEqualTo(RunStatus.APPLIED);
        rig.poll();
        assertThat(unapplied(merge)).startsWith("success");
        assertThat(rig.records.locks()).isEmpty();
    }

    @Test
    void aFailedApplyOfAMergeIsPlannedAndAppliedAgainOnItsPullRequest() throws Exception {
        start("apply: {mode: on_merge}");
        FakePull pull = changingTheModule();
        String merge = pull.merge(scene.bob);
        rig.poll();
        RunRecord run = rig.begin(pull);
        Lifecycle lifecycle = new Lifecycle(rig.records);
        lifecycle.update(
                run.id(), now -> Transitions.start(now, Scheduler.next(now, 1).get(0), "worker", Instant.now()));
        lifecycle.update(run.id(), now -> Transitions.finish(now, "stacks/a", new Outcome.Failed("no"), Instant.now()));
        rig.poll();
        assertThat(unapplied(merge)).isEqualTo("failure: 1 stack unapplied");

        assertThat(rig.command(pull, scene.bob, "/plan")).isEmpty();
        rig.build(pull);
        assertThat(ask(pull)).isEmpty();
        assertThat(rig.build(pull).status()).isEqualTo(RunStatus.APPLIED);
        rig.poll();
        assertThat(unapplied(merge)).startsWith("success");
    }

    @Test
    void anAppliedMergeIsNotUnappliedAndNorIsARevertedPush() throws Exception {
        start();
        String merge = rig.applied("one", Map.of("stacks/a/one.tf", "")).merge(scene.ann);
        String push = scene.repo
                .on("main")
                .write("stacks/a/x.tf", "")
                .write("stacks/other/x.tf", "")
                .push();
        rig.poll();
        assertThat(unapplied(merge)).isEmpty();
        assertThat(unapplied(push)).isEqualTo("failure: 2 stacks unapplied");
        assertThat(rig.commissions).isEmpty();

        scene.repo
                .on("main")
                .delete("stacks/a/x.tf")
                .delete("stacks/other/x.tf")
                .push();
        rig.poll();
        assertThat(unapplied(push)).startsWith("success");
        assertThat(new Unapplied(rig.records).read().changes()).isEmpty();
    }

    @Test
    void aPushedChangeNeedsTheApprovalsOfOthersInJenkins() throws Exception {
        start();
        FakePull pull = scene.open("docs", Map.of("README.md", ""));
        pull.merge(scene.ann);
        scene.repo.on("main").by(scene.cat).write("stacks/a/x.tf", "").push();
        scene.repo.protect("main", 2);
        assertThat(rig.command(pull, scene.bob, "/plan stacks/a")).isEmpty();
        rig.build(pull);
        assertThat(ask(pull)).isEmpty();
        RunRecord run = rig.begin(pull);
        assertThat(Scheduler.next(run, 1)).noneMatch(start -> start.phase() == Phase.APPLY);
        Checkpoint checkpoint = run.checkpoints().get(0);
        assertThat(checkpoint.needed()).isEqualTo(2);
        assertThat(checkpoint.interested()).containsExactlyInAnyOrder("ann", "bob", "cat");
        Ballot ballot = new Ballot(rig.records);
        assertThat(ballot.obstacle(run, checkpoint, new Person("c", "cat", name -> false), true))
                .isPresent();
        assertThat(ballot.obstacle(run, checkpoint, new Person("d", "dan", name -> false), true))
                .isEmpty();
    }

    @Test
    void aDroppedStackHoldsTheGateUntilItIsDestroyed() throws Exception {
        start();
        FakePull pull = rig.applied("new", stack("b"));
        String applied = pull.head();
        pull.change().delete("stacks/b/main.tf").delete("stacks/b/backend.tf").push();
        rig.build(pull);
        assertThat(gate(pull)).isEqualTo("failure: 1 stack applied and then dropped");

        assertThat(rig.command(pull, scene.bob, "/destroy stacks/b")).isEmpty();
        assertThat(rig.build(pull).stacks())
                .extracting(stack -> stack.subject().destroyFrom())
                .containsExactly(applied);
        assertThat(ask(pull)).isEmpty();
        rig.build(pull);
        pull.change().write("README.md", "").push();
        rig.build(pull);
        assertThat(gate(pull)).startsWith("success");
    }

    @Test
    void destroyingFromACommitThatWasPushedAwaySaysWhichOneItNeeds() throws Exception {
        start();
        FakePull pull = rig.applied("new", stack("b"));
        String applied = pull.head();
        pull.change().from("main").write("README.md", "").push();
        rig.build(pull);
        rig.command(pull, scene.bob, "/destroy stacks/b");
        assertThatThrownBy(() -> rig.begin(pull)).hasMessageContaining(applied + ", which this checkout lacks");
    }

    @Test
    void aStackThatOnlyMovedIsNoOrphanAndARemovedOneIsDestroyedAfterTheMerge() throws Exception {
        start();
        String base = scene.repo.sha("main");
        FakePull pull = rig.applied("new", stack("b"));
        pull.change()
                .delete("stacks/b/main.tf")
                .delete("stacks/b/backend.tf")
                .write("stacks/c/main.tf", scene.thing("b"))
                .write("stacks/c/backend.tf", scene.backend("b"))
                .delete("stacks/other/main.tf")
                .delete("stacks/other/backend.tf")
                .push();
        assertThat(rig.build(pull).terms().removed()).containsExactly("stacks/other");
        pull.merge(scene.ann);
        assertThat(rig.command(pull, scene.bob, "/destroy stacks/b")).contains("did nothing");
        assertThat(rig.command(pull, scene.bob, "/destroy stacks/other")).isEmpty();
        assertThat(rig.build(pull).byKey().get("stacks/other").subject().destroyFrom())
                .isEqualTo(base);
        assertThat(ask(pull)).isEmpty();
    }

    @Test
    void aMergeQueueAndAStackGetTheGate() throws Exception {
        start("apply: {mode: on_merge}");
        FakePull adding = rig.planned("new", scene.stack("b", USES_MODULE));
        FakePull changing = changingTheModule();
        FakeMergeGroup first = adding.enqueue(scene.ann);
        FakeMergeGroup second = changing.enqueue(scene.ann);
        String forged = scene.repo
                .on("gh-readonly-queue/main/pr-1-" + first.sha())
                .write("stacks/a/x.tf", "")
                .push();
        rig.poll();
        assertThat(check(first.sha(), Scene.GATE)).startsWith("success");
        assertThat(check(second.sha(), Scene.GATE)).isEqualTo("failure: The queue has changes that the plan lacks");
        assertThat(check(forged, Scene.GATE)).startsWith("failure: This commit is not the merge");

        scene.repo
                .on("upper")
                .from("new")
                .by(scene.ann)
                .write("stacks/b/more.tf", "")
                .push();
        FakePull upper = adding.stack(scene.ann, "upper");
        rig.build(upper);
        assertThat(gate(upper)).isEqualTo("in_progress: Waiting for the pull requests below");
    }

    @Test
    void onlyAListedBotsMergeApplies() throws Exception {
        start("apply: {mode: on_merge}");
        FakeUser bot = rig.github.bot("merger");
        scene.repo.grant(bot, FakeRole.WRITE);
        FakePull first = rig.planned("one", stack("b"));
        FakePull second = rig.planned("two", stack("c"));
        String merge = first.merge(bot);
        rig.poll();
        assertThat(unapplied(merge)).isEqualTo("in_progress: 1 stack to apply");
        assertThatThrownBy(() -> rig.begin(first)).hasMessageContaining("merger[bot] is not a person");
        rig.mergeBots = Set.of("merger[bot]");
        second.merge(bot);
        rig.poll();
        assertThat(unapplied(merge)).startsWith("failure");
        assertThat(rig.build(second).status()).isEqualTo(RunStatus.APPLIED);
    }

    @Test
    void aCommentThatIsStampedLateRunsAndAnEditedOneIsAnswered() throws Exception {
        start();
        rig.github.stampCommentsLate(true);
        FakePull pull = scene.open("feature", stack("b"));
        assertThat(rig.command(pull, scene.bob, "/help")).contains("stackorder unlock");
        FakeComment edited = pull.comment(scene.bob, "Looks good.");
        rig.pass(Duration.ofSeconds(2));
        edited.edit(scene.ann, "/plan");
        rig.poll();
        assertThat(Scene.reply(pull, edited)).contains("Write it as a new comment");
        assertThat(rig.queue).isEmpty();
    }
}
