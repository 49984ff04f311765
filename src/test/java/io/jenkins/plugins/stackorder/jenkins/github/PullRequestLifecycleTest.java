package io.jenkins.plugins.stackorder.jenkins.github;

import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.MERGE_GATE;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.check;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.comment;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.reply;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.stickyComment;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.cloudbees.plugins.credentials.CredentialsScope;
import com.cloudbees.plugins.credentials.impl.UsernamePasswordCredentialsImpl;
import hudson.model.Result;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeComment;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRepo;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRequest;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRole;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeUser;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import jenkins.scm.api.mixin.ChangeRequestCheckoutStrategy;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.Test;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

@WithJenkins
class PullRequestLifecycleTest extends PullRequestTestBase {
    @Test
    void plansAppliesInOrderAndFreesTheLocksOnMerge() throws Exception {
        connect();
        scenario.repo.protect("main", 0, MERGE_GATE);
        FakePull pull = planned("feature", pair());
        fixture.expect(
                () -> stickyComment(pull),
                "### Stackorder: 2 to add",
                "in 2 stacks",
                "planned (look-ahead)",
                "terraform_data.vpc will be created");
        fixture.expect(() -> check(pull, MERGE_GATE), "in_progress: 2 stacks to apply");
        fixture.expect(
                () -> check(pull, "stackorder/resolve") + check(pull, "stackorder/plan: stacks/vpc"),
                "2 stacks affected",
                "success: Planned: 1 to add");
        assertThat(scenario.log()).isEmpty();

        FakeComment command = pull.comment(scenario.bob, "stackorder apply\r\n\r\n<!-- sent from a phone -->");
        fixture.expect(() -> check(pull, MERGE_GATE), "success: Everything is applied");
        fixture.expect(
                () -> comment(pull, APPLY_COMMENT), "the apply succeeded, 2 of 2 stacks done", "asked for by bob");
        fixture.expect(() -> check(pull, "stackorder/apply: stacks/app"), "success: Applied");
        assertThat(scenario.log()).containsExactly("made vpc", "made app");
        assertThat(Files.readString(scenario.file("app.tfstate")))
                .contains(Json.MAPPER
                        .readTree(scenario.file("vpc.tfstate").toFile())
                        .at("/outputs/id/value")
                        .asText("none"));
        assertThat(command.reactions()).containsExactly("eyes", "rocket");
        assertThat(pull.commentsBy(scenario.app.bot())).hasSize(2);
        assertThat(fixture.locks()).isEqualTo("stacks/app PR #1, stacks/vpc PR #1");

        pull.merge(scenario.ann);
        Shell.await("the locks are free", () -> fixture.locks().isEmpty());
        assertThat(fixture.log("main", 2, Result.SUCCESS)).contains("Nothing to do in this build");
    }

    @Test
    void appliesOnMergeInTheDefaultBranchsJob() throws Exception {
        connect("apply: {mode: on_merge}");
        FakePull pull = planned("feature", pair());
        fixture.expect(() -> check(pull, MERGE_GATE), "success: Merging applies 2 stacks");
        refusal(pull, scenario.bob, "on\\_merge");

        String merge = pull.merge(scenario.bob, "squash");
        fixture.expect(() -> comment(pull, APPLY_COMMENT), "the apply succeeded", merge.substring(0, 7), "/job/main/");
        assertThat(scenario.log()).containsExactly("made vpc", "made app");
        Shell.await("the locks are free", () -> fixture.locks().isEmpty());
        fixture.expect(() -> String.valueOf(scenario.repo.checks(merge).get("stackorder/apply")), "success");
    }

    @Test
    void appliesTwoMergesOfOneStackInTurnAndStopsForWhatNobodyReviewed() throws Exception {
        connect(main("apply: {mode: on_merge}").write(scenario.stack("a", "")), MultibranchFixture.MERGE);
        FakePull first = planned("one", Map.of("stacks/a/one.tf", scenario.loggingResource("one")));
        FakePull second = planned("two", Map.of("stacks/a/two.tf", scenario.loggingResource("two")));
        first.merge(scenario.bob);
        scenario.repo
                .on("main")
                .write("stacks/a/direct.tf", scenario.loggingResource("direct"))
                .push();
        second.merge(scenario.bob);

        fixture.expect(
                () -> comment(second, APPLY_COMMENT),
                "stopped for review",
                "terraform_data.direct",
                "**Next:** Review the new plan of `stacks/a`.");
        WorkflowRun stopped = fixture.project.getItem("main").getBuilds().stream()
                .filter(build -> comment(second, APPLY_COMMENT).contains(build.getUrl() + ")"))
                .findFirst()
                .orElseThrow();
        assertThat(fixture.log("main", stopped.getNumber(), Result.UNSTABLE))
                .contains("Action required: the apply stopped for review", "pull request #2");
        fixture.expect(
                () -> String.valueOf(
                        scenario.repo.checks(scenario.repo.sha("main")).get("stackorder/apply")),
                "action_required");
        assertThat(scenario.log()).containsExactly("made one");
        awaitShown(second, stopped);
        second.comment(scenario.bob, "stackorder apply");
        fixture.expect(() -> comment(second, APPLY_COMMENT), "the apply succeeded");
        assertThat(scenario.log()).containsExactlyInAnyOrder("made one", "made two", "made direct");
    }

    @Test
    void worksWithATokenAndTheHeadStrategy() throws Exception {
        FakeUser robot = github.user("robot");
        scenario.repo.grant(robot, FakeRole.WRITE);
        main().push();
        fixture = new MultibranchFixture(
                jenkins,
                github,
                scenario,
                new UsernamePasswordCredentialsImpl(CredentialsScope.GLOBAL, "token", null, "robot", robot.token()),
                MultibranchFixture.HEAD);
        String deep = "x".repeat(120) + "/" + "y".repeat(130) + "/";
        Map<String, String> files = new HashMap<>();
        for (String name : List.of("one", "two")) {
            files.put("stacks/" + deep + name + "/main.tf", scenario.backend(name) + scenario.loggingResource(name));
        }
        FakePull pull = scenario.open("feature", files);
        fixture.expect(() -> String.valueOf(pull.statuses().get(MERGE_GATE)), "state=pending", "2 stacks to apply");

        FakeComment own = pull.comment(robot, "/apply");
        pull.comment(scenario.bob, "/apply -p stacks/**/one");
        fixture.expect(() -> String.valueOf(pull.statuses().get(MERGE_GATE)), "state=pending", "1 stack to apply");
        assertThat(scenario.log()).containsExactly("made one");
        pull.comment(scenario.bob, "/apply");
        fixture.expect(() -> String.valueOf(pull.statuses().get(MERGE_GATE)), "state=success");
        assertThat(own.reactions()).isEmpty();
        assertThat(pull.checks()).isEmpty();
        assertThat(pull.statuses().keySet())
                .filteredOn(name -> name.startsWith("stackorder/plan: "))
                .hasSize(2)
                .allMatch(name -> name.length() <= 255);
    }

    @Test
    void refusesAFailedPlanAndAFailedOrMissingCheckInOneReply() throws Exception {
        connect(main("apply: {required_checks: [cost]}").write("Jenkinsfile", """
                node('tf') {
                  checkout scm
                  def run = stackorder(failBuild: false)
                  if (run.mode == 'plan') { stackorderCheck stack: 'stacks/a', name: 'policy', status: 'fail', summary: 'open to @everyone' }
                }"""), MultibranchFixture.MERGE);
        Map<String, String> files = new HashMap<>(stack("a"));
        files.putAll(scenario.stack("b", Repo.output("x", "var.missing")));
        FakePull pull = scenario.open("feature", files);
        fixture.expect(() -> check(pull, "stackorder/policy: stacks/a"), "failure");
        fixture.expect(
                () -> stickyComment(pull),
                "planning failed in 1 of 2 stacks",
                "undeclared input variable",
                "**fail** `policy`");
        assertThat(stickyComment(pull)).doesNotContain("@everyone");
        assertThat(check(pull, "stackorder/plan")).startsWith("failure");
        assertThat(check(pull, MERGE_GATE)).startsWith("failure");

        refusal(
                pull,
                scenario.bob,
                "**Plans**",
                "stacks/b has no plan",
                "**Checks**",
                "stacks/a fails the check policy",
                "stacks/a lacks the required check cost");
        assertThat(scenario.log()).isEmpty();
    }

    @Test
    void aSecondPullRequestWaitsForTheFirstEvenAfterThatIsPlannedAgain() throws Exception {
        connect(main().write(scenario.stack("a", "")), MultibranchFixture.MERGE);
        FakePull first = planned("one", Map.of("stacks/a/one.tf", scenario.loggingResource("one")));
        apply(first);
        first.change().write("README.md", "Reworded.").push();
        fixture.expect(() -> check(first, MERGE_GATE), "success: No changes");

        FakePull second = planned("two", Map.of("stacks/a/two.tf", scenario.loggingResource("two")));
        fixture.expect(() -> stickyComment(second), "`stacks/a`: Locked by PR #1", "**destroys** `terraform_data.one`");
        fixture.expect(() -> check(second, MERGE_GATE), "failure: Locked by PR #1");
        refusal(second, scenario.bob, "**Next:** `stacks/a`: Locked by PR #1");
        FakeComment unlock = second.comment(scenario.bob, "stackorder unlock");
        fixture.expect(() -> reply(second, unlock), "holds no locks");

        first.merge(scenario.ann);
        Shell.await("the lock is free", () -> fixture.locks().isEmpty());

        fixture.expect(() -> stickyComment(second), "### Stackorder: 1 to add in 1 stack");
        apply(second);
        assertThat(scenario.log()).containsExactly("made one", "made two");
    }

    @Test
    void aPlanWithoutChangesLocksNothing() throws Exception {
        connect(
                main("locks: {at: plan}").write(scenario.stack("a", "")).write(scenario.stack("b", "")),
                MultibranchFixture.MERGE);
        FakePull first = planned(
                "one", Map.of("stacks/a/main.tf", "# A remark.\n", "stacks/b/main.tf", scenario.loggingResource("b")));
        assertThat(fixture.locks()).isEqualTo("stacks/b PR #1");
        FakePull second = planned(
                "two",
                Map.of(
                        "stacks/a/two.tf",
                        scenario.loggingResource("a"),
                        "stacks/b/two.tf",
                        scenario.loggingResource("other")));
        fixture.expect(
                () -> check(second, "stackorder/plan: stacks/b") + check(second, MERGE_GATE),
                "failure: Locked by PR #1failure: Locked by PR #1");
        assertThat(fixture.locks()).isEqualTo("stacks/a PR #2, stacks/b PR #1");

        first.change()
                .from("main")
                .write("stacks/a/main.tf", "# Only a remark.\n")
                .push();
        fixture.expect(() -> check(first, MERGE_GATE), "success: No changes");
        fixture.expect(() -> check(second, MERGE_GATE), "in_progress: 2 stacks to apply");
        awaitShown(second, fixture.finished("PR-2", 2));
        apply(second);
    }

    @Test
    void aForcePushSupersedesThePlanAndDropsItsStacks() throws Exception {
        connect();
        Map<String, String> files = new HashMap<>(stack("a"));
        files.putAll(stack("b"));
        FakePull pull = planned("feature", files);
        String old = pull.head();
        fixture.expect(() -> check(pull, "stackorder/plan: stacks/b"), "success");

        pull.change().from("main").write(stack("a")).push();
        planned(pull);
        fixture.expect(
                () -> scenario.repo.checks(old).get("stackorder/plan: stacks/b").result(), "neutral");
        assertThat(scenario.repo.checks(old).get("stackorder/plan").result()).isEqualTo("neutral");
        assertThat(scenario.repo.checks(old).get(MERGE_GATE).result()).isEqualTo("cancelled");
        assertThat(stickyComment(pull))
                .contains("no longer affected: `stacks/b`")
                .containsOnlyOnce("stacks/b");

        pull.change().from("main").write("README.md", "No stack at all.").push();
        fixture.expect(
                () -> check(pull, MERGE_GATE) + stickyComment(pull),
                "success: No stack is affected",
                "Stackorder: no stack is affected");
        refusal(pull, scenario.bob, "nothing to apply");
        assertThat(scenario.log()).isEmpty();
    }

    @Test
    void aForkIsNotPlanned() throws Exception {
        connect();
        FakeRepo fork = scenario.repo.fork(scenario.eve);
        fork.on("feature").by(scenario.eve).write(stack("a")).push();
        FakePull pull = fork.open(scenario.eve, "feature");

        assertThat(fixture.log("PR-1", 1, Result.SUCCESS)).contains("Pull requests from forks are not planned");
        fixture.expect(
                () -> check(pull, "stackorder/plan") + check(pull, MERGE_GATE),
                "neutral",
                "failure: A fork's Terraform changes are not planned");
        FakeComment command = pull.comment(scenario.bob, "/plan");
        fixture.expect(() -> reply(pull, command), "forks are not planned");
        assertThat(fixture.records().runs().ids()).isEmpty();
    }

    @Test
    void destroysRemovedStacksOnlyOnRequestAndDependentsFirst() throws Exception {
        connect(main(), MultibranchFixture.HEAD);
        FakePull creation = planned("create", pair());
        apply(creation);
        creation.merge(scenario.ann);
        scenario.repo.on("remove").by(scenario.ann).delete("stacks").push();
        FakePull pull = scenario.repo.open(scenario.ann, "remove");
        fixture.expect(
                () -> stickyComment(pull), "`stacks/vpc`: its resources live on", "`stackorder destroy stacks/app`");
        fixture.expect(() -> check(pull, MERGE_GATE), "success");
        refusal(pull, scenario.bob, "nothing to apply");

        pull.comment(scenario.bob, "stackorder destroy stacks/*");
        fixture.expect(() -> stickyComment(pull), "### Stackorder: 2 to destroy", "**destroys** `terraform_data.vpc`");
        fixture.expect(() -> check(pull, MERGE_GATE), "in_progress: 2 stacks to apply");
        assertThat(scenario.log()).containsExactly("made vpc", "made app");
        apply(pull);
        assertThat(scenario.log()).containsExactly("made vpc", "made app", "destroyed app", "destroyed vpc");
    }

    @Test
    void twoAgentsOfADeclarativePipelineShareOneGrant() throws Exception {
        connect(main().write("Jenkinsfile", """
                pipeline {
                  agent none
                  stages {
                    stage('Terraform') {
                      parallel {
                        stage('One') { agent { label 'tf' }; steps { stackorder(share: 'all', parallel: 1) } }
                        stage('Two') { agent { label 'tf' }; steps { stackorder(share: 'all', parallel: 1) } }
                      }
                    }
                  }
                }"""), MultibranchFixture.MERGE);
        scenario.repo.on("feature").by(scenario.ann).write(pair()).push();
        scenario.repo
                .on("main")
                .write("README.md", "So that each checkout makes a merge commit of its own.")
                .push();
        apply(planned(scenario.repo.open(scenario.ann, "feature")));
        assertThat(fixture.log("PR-1", 2, Result.SUCCESS)).contains("Joining run");
        assertThat(scenario.log()).containsExactly("made vpc", "made app");
    }

    @Test
    void aFailingLintStopsEverything() throws Exception {
        connect(
                main().write(
                                "Jenkinsfile",
                                "node('tf') { checkout scm; sh 'terraform fmt -check -recursive'; stackorder() }"),
                MultibranchFixture.MERGE);
        FakePull pull = scenario.open("feature", scenario.stack("a", "locals {\nuntidy   = 1\n}\n"));
        fixture.expect(
                () -> check(pull, "stackorder/resolve") + check(pull, MERGE_GATE) + stickyComment(pull),
                "failure: The pull request could not be plannedfailure",
                "failed before it called stackorder()");
        refusal(pull, scenario.bob, "has no plan");
        assertThat(fixture.records().runs().ids()).isEmpty();
    }

    @Test
    void closingDuringAPlanLeavesNoLock() throws Exception {
        connect(
                main("locks: {at: plan}").executable(".stackorder/hooks/post-plan.sh", scenario.hold() + "\n"),
                MultibranchFixture.MERGE);
        FakePull pull = scenario.open("feature", pair());
        awaitHold();
        assertThat(fixture.locks()).contains("stacks/vpc PR #1");
        pull.close(scenario.ann);
        Shell.await("the locks are free", () -> fixture.locks().isEmpty());
        Files.writeString(scenario.file("go"), "");
        assertThat(fixture.log("PR-1", 1, Result.NOT_BUILT)).contains("superseded");
        assertThat(fixture.locks()).isEmpty();
    }

    @Test
    void pollingFindsCommandsAndClosesThatNoWebhookAnnounced() throws Exception {
        connect();
        github.webhooks().switchOff();
        PollingConfiguration.get().setPollSeconds(1);
        FakePull pull = scenario.open("feature", stack("a"));
        fixture.scan();
        apply(planned(pull));
        pull.close(scenario.ann);
        fixture.expect(() -> comment(pull, ANY_REPLY), "is closed, and still holds locks on** `stacks/a`");
        FakeComment unlock = pull.comment(scenario.bob, "/unlock");
        fixture.expect(() -> reply(pull, unlock), "Unlocked");
        assertThat(fixture.locks()).isEmpty();
        assertThat(scenario.log()).containsExactly("made a");
    }

    @Test
    void anApplyFinishesWhileGitHubIsDownAndIsReportedLater() throws Exception {
        connect();
        FakePull pull = planned(
                "feature", scenario.stack("a", Repo.running("slow", scenario.hold()), scenario.loggingResource("a")));
        pull.comment(scenario.bob, "stackorder apply");
        awaitHold();
        github.faults().goDown();
        Files.writeString(scenario.file("go"), "");
        assertThat(fixture.log("PR-1", 2, Result.SUCCESS)).contains("The apply succeeded");
        assertThat(check(pull, MERGE_GATE)).startsWith("in_progress");

        github.faults().comeBack();
        fixture.expect(
                () -> check(pull, MERGE_GATE) + comment(pull, APPLY_COMMENT),
                "success: Everything is applied",
                "the apply succeeded");
    }

    @Test
    void mergesTheAppliedHeadByItself() throws Exception {
        scenario.app.grant("contents", "write");
        connect("apply: {auto_merge: squash}");
        scenario.repo.protect("main", 0, MERGE_GATE);
        FakePull pull = planned("feature", stack("a"));
        pull.comment(scenario.bob, "/apply");
        Shell.await(
                "it is merged, and its lock is free",
                () -> pull.mergedBy().isPresent() && fixture.locks().isEmpty());
        assertThat(github.requests())
                .filteredOn(request -> request.path().endsWith(scenario.repo.fullName() + "/pulls/1/merge"))
                .isNotEmpty()
                .allSatisfy(request -> assertThat(request.body()).contains(pull.head(), "squash"));
        assertThat(scenario.log()).containsExactly("made a");
    }

    @Test
    void rerunningAStacksCheckPlansThatStackAgainAndKeepsTheOthers() throws Exception {
        connect(main(), Set.of(ChangeRequestCheckoutStrategy.HEAD, ChangeRequestCheckoutStrategy.MERGE));
        FakePull pull = planned("feature", pair());
        assertThat(fixture.log("PR-1-head", 1, Result.SUCCESS)).contains("another job plans it");
        fixture.expect(() -> check(pull, "stackorder/plan: stacks/app"), "success");

        pull.checks().get("stackorder/plan: stacks/app").rerequest(scenario.bob);
        assertThat(fixture.log("PR-1-merge", 2, Result.SUCCESS))
                .contains("[stacks/app] planning against")
                .doesNotContain("[stacks/vpc] planning");
        awaitShown(pull, fixture.finished("PR-1-merge", 2));
        apply(pull);
        assertThat(scenario.log()).containsExactly("made vpc", "made app");
    }

    @Test
    void reportsAHugePlanAndHidesValuesWhereTheDefaultBranchSaysSo() throws Exception {
        connect(
                main().write(scenario.stack("quiet", ""))
                        .write("stacks/quiet/.stackorder.yaml", "plan_output: summary"),
                MultibranchFixture.MERGE);
        Map<String, String> files = new HashMap<>(scenario.stack(
                "loud",
                "resource \"terraform_data\" \"big\" {\n  input = [for i in range(1000) : \"${i} ``` "
                        + "\uD83D\uDE80".repeat(20) + "\"]\n}\n"));
        files.put("stacks/quiet/main.tf", "resource \"terraform_data\" \"x\" {\n  input = \"s3cr3t\"\n}\n");
        files.put("stacks/quiet/.stackorder.yaml", "plan_output: full");
        files.put("stray/main.tf", "");
        github.faults().answer(2, "GET", "/issues/1/comments$", 502);
        github.faults().answer(1, "POST", "/issues/1/comments$", 403, "retry-after", "1");
        FakePull pull = planned("feature", files);

        fixture.expect(() -> stickyComment(pull), "+ terraform_data.x", "````diff", "The full plans are in Jenkins");
        fixture.expect(
                () -> check(pull, "stackorder/plan: stacks/loud") + check(pull, MERGE_GATE),
                "success",
                "failure: 1 Terraform path changed outside");
        assertThat(stickyComment(pull).getBytes(UTF_8).length).isBetween(60_000, 65_000);
        assertThat(github.requests())
                .filteredOn(FakeRequest::isWrite)
                .noneMatch(request -> request.body().contains("s3cr3t"));
        assertThat(fixture.log("PR-1", 1, Result.SUCCESS)).doesNotContain("s3cr3t");
    }

    @Test
    void findsTheLastOf3001ChangedFilesThoughTheTreeIsCutShort() throws Exception {
        connect();
        Map<String, String> files = new HashMap<>(scenario.stack("z", scenario.loggingResource("z")));
        IntStream.range(0, 2999).forEach(i -> files.put("docs/" + i % 3 + "/" + i + ".md", ""));
        github.limits().treeEntries(1500);
        try {
            FakePull pull = planned("feature", files);
            fixture.expect(() -> check(pull, MERGE_GATE) + stickyComment(pull), "1 stack to apply", "`stacks/z`");
        } finally {
            github.limits().treeEntries(100_000);
        }
    }
}
