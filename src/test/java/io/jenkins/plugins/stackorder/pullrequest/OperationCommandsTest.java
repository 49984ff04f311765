package io.jenkins.plugins.stackorder.pullrequest;

import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.MERGE_GATE;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.check;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.nextLine;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.reply;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.stickyComment;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.lifecycle.UnappliedChanges;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeComment;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class OperationCommandsTest extends PullRequestServiceTestBase {
    private String say(FakePull pull, String text) throws IOException {
        return fixture.command(pull, scenario.bob, text);
    }

    private RunRecord run(FakePull pull, String text) throws Exception {
        assertThat(say(pull, text)).as(text).isEmpty();
        return fixture.build(pull);
    }

    private Map<String, String> dependent(String name, String upstream) {
        Map<String, String> files = new HashMap<>(stack(name));
        files.put("stacks/" + name + "/.stackorder.yaml", "environment: prod\ndepends_on: [stacks/" + upstream + "]\n");
        return files;
    }

    @Test
    void aPartialPlanKeepsItsOptionsAndNeverOpensTheMergeGate() throws Exception {
        fixture.main().push();
        Map<String, String> files = new HashMap<>(stack("a"));
        files.putAll(dependent("b", "a"));
        FakePull pull = fixture.planned("feature", files);
        assertThat(say(pull, "/plan --target a.b")).contains("An address belongs to a stack");
        assertThat(say(pull, "/apply --environment test")).contains("Name one of default, prod.");
        run(pull, "/plan stacks/a --target a.b[\"@x <y>\"]");
        assertThat(stickyComment(pull)).contains("(partial plan)", "`stacks/a` with `-target=a.b[\"@x <y>\"]`");

        RunRecord other = run(pull, "/plan --environment prod");
        assertThat(other.stack("stacks/a").options().targets()).hasSize(1);
        fixture.service.replan(pull.number(), pull.head(), "admin");
        fixture.tickUntilIdle();
        assertThat(fixture.build(pull).stack("stacks/a").partial()).isTrue();

        assertThat(run(pull, "/apply").status()).isEqualTo(RunStatus.APPLIED);
        assertThat(check(pull, MERGE_GATE))
                .isEqualTo("in_progress: Waiting for a whole plan of 1 stack (partial plan)");
        assertThat(nextLine(stickyComment(pull))).startsWith("Comment `stackorder plan` for a whole plan");

        assertThat(run(pull, "/plan").stacks()).noneMatch(StackRecord::partial);
        run(pull, "/apply stacks/a");
        assertThat(run(pull, "/apply stacks/*").stack("stacks/b").status()).isEqualTo(StackStatus.APPLIED);
        assertThat(check(pull, MERGE_GATE)).startsWith("success");
    }

    @Test
    void aMergeOverAPartialApplyLeavesTheStackUnapplied() throws Exception {
        fixture.main().push();
        FakePull pull = fixture.planned("feature", stack("a"));
        run(pull, "/plan --refresh-only");
        run(pull, "/apply");
        pull.merge(scenario.ann);
        fixture.poll();
        assertThat(new UnappliedChanges(fixture.records).read().keysOf(pull.number()))
                .containsExactly("stacks/a");
    }

    @Test
    void destroysLiveStacksOnlyTogetherWithWhatNeedsThem() throws Exception {
        fixture.main().write(stack("net")).write(dependent("app", "net")).push();
        FakePull pull = fixture.planned("feature", Map.of("README.md", "Retire the network"));
        assertThat(say(pull, "/destroy stacks/net")).contains("stacks/net is still needed by stacks/app.");
        RunRecord plans = run(pull, "/destroy stacks/*");
        assertThat(plans.stacks()).allMatch(stack -> stack.options().destroy());
        assertThat(plans.stack("stacks/net").spec().upstreams()).containsExactly("stacks/app");

        fixture.main().write(dependent("late", "net")).push();
        assertThat(requestApply(pull)).contains("stacks/net is still needed by stacks/late.");
        fixture.main().delete("stacks/late/.stackorder.yaml").push();
        assertThat(run(pull, "/apply").status()).isEqualTo(RunStatus.APPLIED);
        assertThat(check(pull, MERGE_GATE)).isEqualTo("in_progress: The code of a destroyed stack is still there");

        pull.change()
                .delete("stacks/app/main.tf")
                .delete("stacks/app/backend.tf")
                .delete("stacks/app/.stackorder.yaml")
                .push();
        fixture.build(pull);
        assertThat(stickyComment(pull)).contains("has destroyed it").doesNotContain("live on");
    }

    @Test
    void rollsBackAClosedPullRequestAndFreesItsLocks() throws Exception {
        fixture.main().write(stack("net")).push();
        Map<String, String> files = dependent("new", "net");
        files.put("stacks/net/more.tf", scenario.loggingResource("more"));
        FakePull pull = fixture.applied("feature", files);
        pull.close(scenario.ann);
        fixture.poll();

        RunRecord plans = run(pull, "/rollback");
        assertThat(plans.spec().source().sha()).isEqualTo(scenario.repo.sha("main"));
        assertThat(plans.stack("stacks/net").spec().destroys()).isFalse();
        assertThat(plans.stack("stacks/new").spec().destroyFrom()).isEqualTo(pull.head());
        assertThat(stickyComment(pull)).contains("This is a rollback", "`stackorder apply` to apply the rollback");

        fixture.outcomes = job -> Optional.<JobOutcome>of(new JobOutcome.Failed("No."))
                .filter(failed -> job.key().equals("stacks/new") && job.phase() == Phase.APPLY);
        assertThat(run(pull, "/apply").status()).isEqualTo(RunStatus.FAILED);
        assertThat(fixture.records.locks()).hasSize(2);
        assertThat(nextLine(stickyComment(pull))).contains("stackorder rollback");

        fixture.outcomes = job -> Optional.empty();
        run(pull, "/rollback");
        assertThat(run(pull, "/apply").status()).isEqualTo(RunStatus.APPLIED);
        assertThat(fixture.records.locks()).isEmpty();
        assertThat(pull.comments()).noneMatch(comment -> comment.body().contains("Somebody freed"));
        assertThat(say(pull, "/rollback")).contains("nothing to roll back");
    }

    @Test
    void aRollbackMeetsFourEyesAndClosesTheMergeGate() throws Exception {
        fixture.main().write(stack("a")).push();
        FakePull pull = fixture.applied("feature", Map.of("stacks/a/more.tf", scenario.loggingResource("more")));
        run(pull, "/rollback");
        assertThat(check(pull, MERGE_GATE)).isEqualTo("failure: A rollback is planned");
        fixture.main("apply: {four_eyes: true}").push();
        assertThat(fixture.command(pull, scenario.ann, "/apply")).contains("Somebody else must ask");
        run(pull, "/apply");
        assertThat(check(pull, MERGE_GATE)).isEqualTo("failure: Rolled back");
        assertThat(fixture.records.locks()).isEmpty();
        assertThat(run(pull, "/plan").rollsBack()).isFalse();
        assertThat(check(pull, MERGE_GATE)).isEqualTo("in_progress: 1 stack to apply");
    }

    @Test
    void cancelWithdrawsARequestAndStopsARun() throws Exception {
        fixture.main().push();
        FakePull pull = fixture.planned("feature", stack("a"));
        assertThat(say(pull, "/cancel")).contains("No plan or apply of this pull request is under way.");
        assertThat(requestApply(pull)).isEmpty();
        assertThat(say(pull, "/cancel")).contains("The request to apply is withdrawn.");
        assertThatThrownBy(() -> fixture.begin(pull)).hasMessageContaining("used up");

        assertThat(requestApply(pull)).isEmpty();
        RunRecord apply = fixture.begin(pull);
        FakeComment cancel = pull.comment(scenario.cat, "stackorder cancel");
        fixture.service.onPullRequestEvent(pull.number());
        fixture.tickUntil(() -> reply(pull, cancel).contains("Cancelled."));
        assertThat(fixture.records.runs().get(apply.id()).interruptedBy()).isEqualTo("cat");
        assertThat(fixture.records.locks()).isEmpty();
    }
}
