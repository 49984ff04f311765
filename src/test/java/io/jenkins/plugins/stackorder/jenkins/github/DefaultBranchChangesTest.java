package io.jenkins.plugins.stackorder.jenkins.github;

import static org.assertj.core.api.Assertions.assertThat;

import com.cloudbees.plugins.credentials.CredentialsScope;
import com.cloudbees.plugins.credentials.SystemCredentialsProvider;
import com.cloudbees.plugins.credentials.impl.UsernamePasswordCredentialsImpl;
import hudson.model.Item;
import hudson.model.Result;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.jenkins.RunsAction;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.trust.EnvironmentEntry;
import io.jenkins.plugins.stackorder.jenkins.trust.RepositoryEntry;
import io.jenkins.plugins.stackorder.jenkins.trust.SecuredJenkins;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.lifecycle.UnappliedChanges;
import io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeCheck;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeComment;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeMergeGroup;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRole;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeUser;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.htmlunit.HttpMethod;
import org.htmlunit.html.HtmlPage;
import org.jenkinsci.plugins.workflow.cps.CpsFlowDefinition;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.Test;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.MockAuthorizationStrategy;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

@WithJenkins
@Slow
class DefaultBranchChangesTest extends PullRequestTestBase {
    private static final String USES_MODULE = "module \"m\" {\n  source = \"../../modules/m\"\n}\n";

    private String unapplied(String commit) {
        FakeCheck check = scenario.repo.checks(commit).get("stackorder/unapplied");
        return check == null ? "" : check.result();
    }

    private void awaitFirstLook() throws Exception {
        UnappliedChanges unapplied = new UnappliedChanges(fixture.records());
        Shell.await("the default branch is followed", () -> {
            try {
                return !unapplied.read().tip().isEmpty();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    @Test
    void aMovedMainIsPlannedAtItsTipAndAListedBotsMergeAppliesIt() throws Exception {
        FakeUser bot = github.bot("merger");
        scenario.repo.grant(bot, FakeRole.WRITE);
        PollingConfiguration.get().setMergeBots("merger");
        connect(main("apply: {mode: on_merge}").write("modules/m/main.tf", ""), MultibranchFixture.MERGE);
        FakePull pull = scenario.open("module", Map.of("modules/m/main.tf", scenario.loggingResource("m")));
        fixture.finished("PR-1", 1);
        scenario.repo.on("main").write(scenario.stack("b", USES_MODULE)).push();
        fixture.expect(
                () -> PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE),
                "success: Merging applies 1 stack");

        pull.merge(bot);
        fixture.expect(() -> PullRequestScenario.comment(pull, APPLY_COMMENT), "the apply succeeded");
        assertThat(scenario.log()).containsExactly("made m");
    }

    @Test
    void aMergeOverARedGateIsShownAndThenAppliedFromItsPullRequest() throws Exception {
        connect();
        awaitFirstLook();
        FakePull pull = planned("feature", stack("a"));
        String merge = pull.merge(scenario.ann, "squash");
        fixture.expect(() -> unapplied(merge), "failure");
        try (JenkinsRule.WebClient browser = jenkins.createWebClient().withJavaScriptEnabled(false)) {
            assertThat(browser.goTo("stackorder/").asNormalizedText()).contains("Unapplied", "stacks/a", "PR #1");
        }

        pull.comment(scenario.bob, "stackorder plan");
        fixture.expect(() -> String.valueOf(scenario.repo.checks(merge).get("stackorder/plan")), "success");
        awaitShown(pull, next("plan", 0));
        pull.comment(scenario.bob, "stackorder apply");
        fixture.expect(() -> unapplied(merge), "success");
        assertThat(scenario.log()).containsExactly("made a");
    }

    @Test
    void aRenamedRepositoryKeepsItsLocksAndItsEntry() throws Exception {
        connect(main().write(scenario.stack("a", "")), MultibranchFixture.MERGE);
        apply(planned("one", Map.of("stacks/a/one.tf", scenario.loggingResource("one"))));
        String former = scenario.repo.fullName();
        fixture.close();

        scenario.repo.rename(scenario.ann, "platform");
        fixture = new MultibranchFixture(
                jenkins, github, scenario, MultibranchFixture.app(github, scenario), MultibranchFixture.MERGE);
        FakePull second = scenario.open("two", Map.of("stacks/a/two.tf", scenario.loggingResource("two")));
        fixture.expect(
                () -> PullRequestScenario.check(second, PullRequestScenario.MERGE_GATE), "failure: Locked by PR #1");
        TrustConfiguration.get().setRepositories(List.of(new RepositoryEntry(scenario.repo.fullName(), "*")));
        assertThat(TrustConfiguration.get().listsJob(former, fixture.project.getFullName()))
                .isTrue();
    }

    private static int post(String user, String path) throws Exception {
        return SecuredJenkins.call(jenkins, user, HttpMethod.POST, path).getStatusCode();
    }

    private int approve(String user, WorkflowRun build) throws Exception {
        Shell.await("the apply has begun", () -> !RunsAction.of(build).isEmpty() || !build.isLogUpdated());
        return post(
                user,
                build.getUrl() + "stackorder/decisions/approve?environment=%23unreviewed&run="
                        + JenkinsMonorepo.newestRun(build).id());
    }

    /** The build of the default branch that Stackorder next starts for this purpose. Pushes start others. */
    private WorkflowRun next(String purpose, int after) throws InterruptedException {
        Supplier<Optional<WorkflowRun>> found = () -> fixture.project.getItem("main").getBuilds().stream()
                .filter(build -> build.getNumber() > after && build.getCause(OrderCause.class) != null)
                .filter(build ->
                        build.getCause(OrderCause.class).getShortDescription().contains(purpose))
                .findFirst();
        Shell.await("main has a build to " + purpose, () -> found.get().isPresent());
        return found.get().orElseThrow();
    }

    @Test
    void aDirectPushAndAnUnreviewedMergeAreAppliedOnceOthersHaveApprovedInJenkins() throws Exception {
        connect("apply: {mode: on_merge}");
        awaitFirstLook();
        FakePull pull = planned("feature", stack("b"));
        String push =
                scenario.repo.on("main").by(scenario.cat).write(stack("a")).push();
        JenkinsMonorepo.finish(jenkins, next("plan", 0), Result.SUCCESS);
        fixture.expect(() -> unapplied(push), "failure");
        assertThat(scenario.log()).isEmpty();

        scenario.repo.protect("main", 2);
        WorkflowJob job = fixture.project.getItem("main");
        String page = job.getUrl() + "stackorder-unapplied/";
        assertThat(scenario.repo.checks(push).get("stackorder/unapplied").summary())
                .contains(page);
        SecuredJenkins.secure(jenkins);
        scenario.repo.grant(github.user("dora"), FakeRole.WRITE).grant(github.user("fred"), FakeRole.WRITE);
        try (JenkinsRule.WebClient browser = jenkins.createWebClient().withJavaScriptEnabled(false)) {
            ((MockAuthorizationStrategy) jenkins.jenkins.getAuthorizationStrategy())
                    .grant(Item.BUILD)
                    .everywhere()
                    .to("ann");
            assertThat(SecuredJenkins.read(jenkins, "eve", page))
                    .contains("stacks/a", "Job/Build")
                    .doesNotContain("action=\"apply\"");
            assertThat(post("eve", page + "apply")).isEqualTo(403);
            assertThat(post("ann", page + "apply?run=other")).isEqualTo(400);
            assertThat(SecuredJenkins.call(jenkins, "ann", HttpMethod.GET, page + "plan")
                            .getStatusCode())
                    .isIn(404, 405);
            assertThat(SecuredJenkins.call(jenkins, "ann", HttpMethod.GET, page.replace("main", "PR-1"))
                            .getStatusCode())
                    .isEqualTo(404);

            HtmlPage shown = browser.withBasicApiToken("ann").goTo(page);
            assertThat(shown.asNormalizedText())
                    .contains("a direct push", "cat", "The plan of commit " + push.substring(0, 7));
            shown.getFormByName("apply").getElementsByTagName("button").get(0).click();
            WorkflowRun apply = next("apply", 0);
            assertThat(List.of(approve("cat", apply), approve("ann", apply), approve("dora", apply)))
                    .containsExactly(409, 409, 200);
            assertThat(scenario.log()).isEmpty();
            assertThat(approve("fred", apply)).isEqualTo(200);
            JenkinsMonorepo.finish(jenkins, apply, Result.SUCCESS);
            fixture.expect(() -> unapplied(push), "success");
            assertThat(scenario.log()).containsExactly("made a");
            assertThat(fixture.locks()).isEmpty();

            scenario.repo.dropRules();
            github.webhooks().switchOff();
            pull.merge(scenario.bob);
            scenario.repo.protect("main", 1);
            github.webhooks().switchOn();
            PollingConfiguration.get().setPollSeconds(5);
            WorkflowRun merged = next("apply", apply.getNumber());
            assertThat(List.of(approve("ann", merged), approve("cat", merged))).containsExactly(409, 200);
            JenkinsMonorepo.finish(jenkins, merged, Result.SUCCESS);
            assertThat(scenario.log()).containsExactly("made a", "made b");
        } finally {
            jenkins.jenkins.disableSecurity();
        }
    }

    @Test
    void aDroppedStackIsDestroyedAfterAForcedPushAndAfterASquashMerge() throws Exception {
        connect(
                main().write("Jenkinsfile", "node('tf') { deleteDir(); checkout scm; stackorder() }"),
                MultibranchFixture.MERGE);
        Map<String, String> files = new HashMap<>(stack("a"));
        files.putAll(stack("b"));
        FakePull pull = planned("feature", files);
        apply(pull);
        pull.change().from("main").write("README.md", "").push();
        fixture.expect(
                () -> PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE),
                "failure: 2 stacks applied and then dropped");

        pull.comment(scenario.bob, "stackorder destroy stacks/a");
        fixture.expect(() -> PullRequestScenario.stickyComment(pull), "**destroys** `terraform_data.a`");
        fixture.finished("PR-1", 4);
        pull.comment(scenario.bob, "stackorder apply");
        fixture.log("PR-1", 5, Result.SUCCESS);
        assertThat(scenario.log()).contains("destroyed a").doesNotContain("destroyed b");

        pull.merge(scenario.ann, "squash");
        pull.comment(scenario.bob, "stackorder destroy stacks/b");
        JenkinsMonorepo.finish(jenkins, next("destroy", 0), Result.SUCCESS);
        fixture.expect(() -> PullRequestScenario.stickyComment(pull), "**destroys** `terraform_data.b`");
        pull.comment(scenario.bob, "stackorder apply");
        JenkinsMonorepo.finish(jenkins, next("apply", 0), Result.SUCCESS);
        assertThat(scenario.log()).endsWith("destroyed b");
    }

    @Test
    void aQueueAndAStackGetTheGateAGrownPlanClosesItAndAFailedMergeIsTriedAgain() throws Exception {
        connect(main("apply: {mode: on_merge}").write(stack("other")), MultibranchFixture.MERGE);
        awaitFirstLook();
        scenario.repo.protect("main", 1, PullRequestScenario.MERGE_GATE);
        FakePull pull = planned(
                "lower", scenario.stack("a", Repo.running("once", "test -e '" + scenario.file("mended") + "'")));
        scenario.repo
                .on("upper")
                .from("lower")
                .by(scenario.ann)
                .write("stacks/a/more.tf", scenario.loggingResource("more"))
                .push();
        FakePull upper = pull.stack(scenario.ann, "upper");
        fixture.expect(
                () -> PullRequestScenario.check(upper, PullRequestScenario.MERGE_GATE),
                "in_progress: Waiting for the pull requests below");
        upper.close(scenario.ann);

        pull.approve(scenario.cat);
        FakeComment edited = pull.comment(scenario.bob, "Looks good.");
        awaitNextSecond();
        edited.edit(scenario.ann, "stackorder unlock");
        pull.comment(scenario.ann, "stackorder plan stacks/other");
        fixture.expect(
                () -> PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE),
                "failure: The plan needs a new approval");
        fixture.expect(() -> PullRequestScenario.reply(pull, edited), "Write it as a new comment");
        fixture.expect(() -> PullRequestScenario.stickyComment(pull), "2 to add");
        pull.approve(scenario.cat);
        PollingConfiguration.get().setPollSeconds(5);
        fixture.expect(
                () -> PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE),
                "success: Merging applies 2 stacks");

        FakeMergeGroup group = pull.enqueue(scenario.bob);
        fixture.expect(
                () -> String.valueOf(scenario.repo.checks(group.sha()).get(PullRequestScenario.MERGE_GATE)), "success");
        group.merge();
        WorkflowRun failed = next("apply", 0);
        JenkinsMonorepo.finish(jenkins, failed, Result.FAILURE);
        fixture.expect(() -> unapplied(group.sha()), "failure");

        Files.writeString(scenario.file("mended"), "");
        pull.comment(scenario.bob, "stackorder plan");
        awaitShown(pull, next("plan", failed.getNumber()));
        pull.comment(scenario.bob, "stackorder apply");
        JenkinsMonorepo.finish(jenkins, next("apply", failed.getNumber()), Result.SUCCESS);
        fixture.expect(() -> unapplied(group.sha()), "success");
    }

    @Test
    void aPlainJobFollowsARenameAndKeepsItsEntry() throws Exception {
        main().write(scenario.stack("a", "")).push();
        SystemCredentialsProvider.getInstance()
                .getCredentials()
                .add(new UsernamePasswordCredentialsImpl(
                        CredentialsScope.GLOBAL, "plain", null, "ann", scenario.ann.token()));
        String former = scenario.repo.fullName();
        RepositoryEntry entry = new RepositoryEntry(former, "*");
        EnvironmentEntry environment = new EnvironmentEntry("default");
        environment.setApprovers("cat");
        entry.setEnvironments(List.of(environment));
        TrustConfiguration.get().setRepositories(List.of(entry));
        String script = "node('tf') { git url: '%s', branch: 'main', credentialsId: 'plain'; %s }";
        WorkflowJob job = jenkins.createProject(WorkflowJob.class, "plain");
        job.setDefinition(
                new CpsFlowDefinition(script.formatted(scenario.repo.cloneUrl(), "stackorderScan all: true"), true));
        JenkinsMonorepo.finish(jenkins, job.scheduleBuild2(0).waitForStart(), Result.SUCCESS);

        scenario.repo.rename(scenario.ann, "platform");
        job.setDefinition(new CpsFlowDefinition(
                script.formatted(scenario.repo.cloneUrl(), "stackorderPlan all: true; stackorderApply()"), true));
        assertThat(JenkinsMonorepo.finish(jenkins, job.scheduleBuild2(0).waitForStart(), Result.FAILURE))
                .contains(former + " is applied through pull requests");
        assertThat(StackorderConfiguration.get().store().known(scenario.repo.fullName()))
                .isEmpty();
    }
}
