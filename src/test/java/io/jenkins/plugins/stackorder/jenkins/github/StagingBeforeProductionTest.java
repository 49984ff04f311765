package io.jenkins.plugins.stackorder.jenkins.github;

import static org.assertj.core.api.Assertions.assertThat;

import com.cloudbees.plugins.credentials.CredentialsScope;
import com.cloudbees.plugins.credentials.SystemCredentialsProvider;
import hudson.model.Result;
import hudson.util.Secret;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.jenkins.RunsAction;
import io.jenkins.plugins.stackorder.jenkins.freeze.FreezeConfiguration;
import io.jenkins.plugins.stackorder.jenkins.trust.EnvironmentEntry;
import io.jenkins.plugins.stackorder.jenkins.trust.RepositoryEntry;
import io.jenkins.plugins.stackorder.jenkins.trust.SecuredJenkins;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.notification.ChatService;
import io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeComment;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeIssue;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRole;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.testing.DeploymentBuilder;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.htmlunit.HttpMethod;
import org.jenkinsci.plugins.plaincredentials.impl.StringCredentialsImpl;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.Test;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

/** Promotion, freezes, the queue, fixes and notifications in turn. Staging uses terraform, and production tofu. */
@WithJenkins
@Slow
class StagingBeforeProductionTest extends PullRequestTestBase {
    private Map<String, String> adding(String name) {
        return Map.of(
                "stacks/stg/" + name + ".tf",
                scenario.loggingResource("stg_" + name),
                "stacks/prod/" + name + ".tf",
                scenario.loggingResource("prod_" + name));
    }

    private static int post(String user, String path) throws Exception {
        return SecuredJenkins.call(jenkins, user, HttpMethod.POST, path).getStatusCode();
    }

    private WorkflowRun build(String purpose, int after) throws InterruptedException {
        Supplier<Optional<WorkflowRun>> found = () -> fixture.project.getItem("main").getBuilds().stream()
                .filter(build -> build.getNumber() > after
                        && build.getCause(OrderCause.class) != null
                        && !RunsAction.of(build).isEmpty())
                .filter(build ->
                        build.getCause(OrderCause.class).getShortDescription().contains(purpose))
                .findFirst();
        Shell.await("main has begun a run to " + purpose, () -> found.get().isPresent());
        return found.get().orElseThrow();
    }

    private static void approve(WorkflowRun build) throws Exception {
        assertThat(post(
                        "cat",
                        build.getUrl() + "stackorder/decisions/approve?environment=production&run="
                                + JenkinsMonorepo.newestRun(build).id()))
                .isEqualTo(200);
    }

    @Test
    void aChangeGoesThroughAFreezeAnotherThroughTheQueueAndDriftIsFixed() throws Exception {
        scenario.app.grant("issues", "write");
        connect(
                main(
                                "promotion: [staging, production]",
                                "environments: {stacks/stg: staging, stacks/prod: production}",
                                "drift: {open_issue: true}")
                        .write(scenario.stack("stg", ""))
                        .write(scenario.stack("prod", ""))
                        .write("stacks/prod/.stackorder.yaml", "tool: tofu"),
                MultibranchFixture.MERGE);
        SecuredJenkins.secure(jenkins);
        try (ChatService chat = new ChatService()) {
            SystemCredentialsProvider.getInstance()
                    .getCredentials()
                    .add(new StringCredentialsImpl(
                            CredentialsScope.SYSTEM, "chat", null, Secret.fromString(chat.url())));
            SecuredJenkins.configure("""
                    unclassified:
                      stackorderFreezes:
                        windows: [{environments: production, from: '2020-01-01 00:00', until: '2999-01-01 00:00', reason: Audit}]
                      stackorderNotifications:
                        webhooks: [{credentialsId: chat, format: teams}]
                    """);
            applyTwoChanges();
            fixDrift(chat);
            assertThat(chat.accepted())
                    .extracting(body -> Json.MAPPER
                            .readTree(body)
                            .at("/attachments/0/content/body/0/text")
                            .asText())
                    .startsWith(
                            "Stackorder: Drift was found",
                            "Stackorder: An apply waits for approval",
                            "Stackorder: An apply has failed")
                    .hasSizeLessThan(5);
        } finally {
            jenkins.jenkins.disableSecurity();
        }
    }

    private void applyTwoChanges() throws Exception {
        FakePull first = planned("one", adding("one"));
        FakePull second = planned("two", adding("two"));
        first.comment(scenario.bob, "stackorder apply");
        fixture.expect(
                () -> PullRequestScenario.comment(first, ANY_REPLY),
                "production is frozen until 2999-01-01 00:00 UTC: Audit.",
                first.head());
        String target = "?repo=" + scenario.repo.fullName() + "&commit=" + first.head();
        assertThat(SecuredJenkins.read(jenkins, "admin", "stackorder-freezes/" + target))
                .contains("Audit.", "value=\"" + first.head());
        String override = "stackorder-freezes/override" + target + "&reason=Outage";
        assertThat(List.of(post("cat", override), post("cat", "stackorder-freezes/resume"), post("admin", override)))
                .containsExactly(403, 403, 200);
        apply(first);
        assertThat(scenario.log()).containsExactly("made stg_one", "made prod_one");

        FreezeConfiguration.get().setWindows(List.of());
        FakeComment queued = second.comment(scenario.bob, "stackorder apply --queue");
        fixture.expect(() -> PullRequestScenario.reply(second, queued), "Queued, in place 1.");
        first.merge(scenario.ann);
        fixture.expect(
                () -> PullRequestScenario.check(second, PullRequestScenario.MERGE_GATE)
                        + PullRequestScenario.comment(second, ANY_REPLY),
                "Everything is applied");
        assertThat(scenario.log()).endsWith("made stg_two", "made prod_two");
        second.merge(scenario.ann);
        fixture.expect(() -> "[" + fixture.locks() + "]", "[]");
    }

    private void stepsOfPlainJobsAreStoppedToo() throws Exception {
        JenkinsMonorepo plain = new JenkinsMonorepo(scenario.file("plain"), Tool.TERRAFORM);
        new DeploymentBuilder()
                .script("only", "", "true")
                .commitTo(plain.stack("a", Repo.resource("a", "1")).repo());
        WorkflowJob job = plain.job(jenkins, """
        node('tf') {
          code()
          try { stackorderDeploy file: '%s' } catch (e) { echo "Deploy: ${e.message}" }
          stackorderPlan stacks: ['stacks/a']
          stackorderApply()
        }""".formatted(DeploymentBuilder.FILE));
        assertThat(JenkinsMonorepo.finish(jenkins, job.scheduleBuild2(0).waitForStart(), Result.FAILURE))
                .containsSubsequence("Deploy: ", "stopped all new applies", "1 to add", "stopped all new applies");
    }

    private void fixDrift(ChatService chat) throws Exception {
        Files.delete(scenario.file("prod.tfstate"));
        RepositoryPollers.get()
                .find(scenario.repo.fullName())
                .orElseThrow()
                .service()
                .requestBranchBuild(Mode.DRIFT, Trigger.SCHEDULE, "stackorder", List.of("stacks/prod"));
        fixture.expect(() -> scenario.repo.issues().size() + " issue", "1 issue");
        FakeIssue issue = scenario.repo.issues().get(0);
        issue.comment(scenario.eve, "stackorder apply");
        issue.comment(scenario.bob, "stackorder apply");
        fixture.expect(() -> issue.comments().toString(), "no approvers are configured for production");
        assertThat(issue.comments()).hasSize(3);

        RepositoryEntry entry = new RepositoryEntry(scenario.repo.fullName(), "*");
        EnvironmentEntry production = new EnvironmentEntry("production");
        production.setApprovers("cat");
        entry.setEnvironments(List.of(new EnvironmentEntry("staging"), production));
        TrustConfiguration.get().setRepositories(List.of(entry));
        issue.comment(scenario.bob, "stackorder apply");
        fixture.expect(() -> issue.comments() + " " + chat.accepted(), "approve it there", "It can be approved by cat");
        WorkflowRun held = build("apply", 0);
        assertThat(post("admin", "stackorder-freezes/stop?reason=Incident")).isEqualTo(200);
        approve(held);
        assertThat(JenkinsMonorepo.finish(jenkins, held, Result.FAILURE))
                .contains("stopped all new applies: Incident.");
        fixture.expect(() -> issue.comments() + " " + chat.accepted(), "It did not succeed", "An apply has failed");
        assertThat(scenario.log()).hasSize(4);
        stepsOfPlainJobsAreStoppedToo();
        post("admin", "stackorder-freezes/resume");

        String stack = "stackorder/repos/" + scenario.repo.fullName() + "/stack?key=stacks/prod";
        assertThat(SecuredJenkins.read(jenkins, "eve", stack)).doesNotContain("Plan a fix");
        try (JenkinsRule.WebClient browser =
                jenkins.createWebClient().withJavaScriptEnabled(false).withBasicApiToken("admin")) {
            scenario.repo.grant(github.user("admin"), FakeRole.WRITE);
            browser.goTo(stack)
                    .getFormByName("fix")
                    .getElementsByTagName("button")
                    .get(0)
                    .click();
            JenkinsMonorepo.finish(jenkins, build("plan", held.getNumber()), Result.SUCCESS);
            browser.goTo(held.getParent().getUrl() + "stackorder-unapplied/")
                    .getFormByName("apply")
                    .getElementsByTagName("button")
                    .get(0)
                    .click();
        }
        approve(build("apply", held.getNumber()));
        fixture.expect(() -> "open: " + issue.isOpen(), "open: false");
        assertThat(scenario.log()).hasSize(6);
    }
}
