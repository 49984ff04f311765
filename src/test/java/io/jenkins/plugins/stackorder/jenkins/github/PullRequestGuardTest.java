package io.jenkins.plugins.stackorder.jenkins.github;

import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.MERGE_GATE;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.check;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.comment;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.cloudbees.plugins.credentials.CredentialsScope;
import com.cloudbees.plugins.credentials.SystemCredentialsProvider;
import hudson.ExtensionList;
import hudson.model.CauseAction;
import hudson.model.Label;
import hudson.model.Result;
import hudson.slaves.DumbSlave;
import hudson.util.Secret;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.jenkins.outputs.ControllerOutputs;
import io.jenkins.plugins.stackorder.jenkins.trust.SecuredJenkins;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeApp;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeComment;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRole;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRules;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.htmlunit.html.HtmlPage;
import org.jenkinsci.plugins.github.GitHubPlugin;
import org.jenkinsci.plugins.github.config.HookSecretConfig;
import org.jenkinsci.plugins.github_branch_source.GitHubAppCredentials;
import org.jenkinsci.plugins.github_branch_source.GitHubSCMSource;
import org.jenkinsci.plugins.pipeline.modeldefinition.causes.RestartDeclarativePipelineCause;
import org.jenkinsci.plugins.workflow.cps.replay.ReplayAction;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.Test;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

/** Attempts to apply without a valid build request, and what an administrator sees. */
@WithJenkins
class PullRequestGuardTest extends PullRequestTestBase {
    @Test
    void aPushOnAnotherAgentReusesPlansWhichThePageGroupsAndTheApplyUses() throws Exception {
        DumbSlave other = jenkins.createOnlineSlave(Label.get("other"));
        try {
            String jenkinsfile = "node(env.BUILD_NUMBER == '2' ? 'other' : 'tf') { checkout scm; stackorder() }";
            connect(main().write("Jenkinsfile", jenkinsfile), MultibranchFixture.MERGE);
            Map<String, String> files = new HashMap<>(scenario.stack("a", Repo.resource("x", "\"a\"")));
            files.putAll(scenario.stack("b", Repo.resource("x", "\"b\"")));
            FakePull pull = planned("feature", files);

            pull.change()
                    .write(scenario.stack("c", Repo.resource("x", "\"odd\"")))
                    .push();

            assertThat(fixture.log("PR-1", 2, Result.SUCCESS))
                    .contains("Running on " + other.getNodeName(), "2 plans reused", "=== stacks/a and 1 more stack")
                    .doesNotContain("[stacks/a] planning");
            WorkflowRun build = fixture.finished("PR-1", 2);
            try (JenkinsRule.WebClient client = jenkins.createWebClient().withJavaScriptEnabled(false)) {
                client.getOptions().setCssEnabled(false);
                HtmlPage page = client.goTo(build.getUrl() + "stackorder/");
                assertThat(page.getElementById("so-groups").getTextContent())
                        .containsSubsequence(
                                "stacks/c",
                                "\"odd\", unlike",
                                "and 1 more stack",
                                "\"b\" in stacks/b",
                                "will be created");
                assertThat(page.getElementById("so-rows").getTextContent()).contains("reused, ");
            }
            awaitShown(pull, build);
            apply(pull);
            assertThat(scenario.file("a.tfstate")).exists();
        } finally {
            jenkins.jenkins.removeNode(other);
        }
    }

    @Test
    void aPushAfterTheGrantCannotUseIt() throws Exception {
        connect(
                main().write(
                                "Jenkinsfile",
                                "node('tf') { checkout scm; if (env.BUILD_NUMBER == '2') { sh '''" + scenario.hold()
                                        + "''' }; stackorder() }"),
                MultibranchFixture.MERGE);
        FakePull pull = planned("feature", stack("a"));
        pull.comment(scenario.bob, "stackorder apply");
        awaitHold();
        pull.change()
                .write("stacks/a/more.tf", scenario.loggingResource("more"))
                .push();
        Files.writeString(scenario.file("go"), "");

        assertThat(fixture.log("PR-1", 2, Result.FAILURE)).contains("the branch has moved since");
        fixture.expect(() -> comment(pull, ANY_REPLY), "Nothing was applied", "the branch has moved since");
        assertThat(scenario.log()).isEmpty();
    }

    @Test
    void neitherAReplayNorARebuildNorACopiedActionReusesAGrant() throws Exception {
        connect();
        Map<String, String> files = new HashMap<>(stack("a"));
        files.putAll(stack("b"));
        FakePull pull = planned("feature", files);
        pull.comment(scenario.bob, "stackorder apply stacks/a");
        github.webhooks().repeat(github.webhooks().last("issue_comment"));
        WorkflowRun applied = fixture.finished("PR-1", 2);

        applied.getAction(ReplayAction.class).run(MultibranchFixture.PLAIN_JENKINSFILE, Map.of());
        assertThat(fixture.log("PR-1", 3, Result.FAILURE)).contains("A replay neither plans nor applies");
        applied.getParent().scheduleBuild2(0, applied.getAction(OrderAction.class));
        assertThat(fixture.log("PR-1", 4, Result.FAILURE)).contains("is used up");
        applied.getParent().scheduleBuild2(0);
        assertThat(fixture.log("PR-1", 5, Result.SUCCESS)).contains("Planning 2 stacks");
        applied.getParent()
                .scheduleBuild2(
                        0, new CauseAction(new RestartDeclarativePipelineCause(fixture.finished("PR-1", 3), "Plan")));
        assertThat(fixture.log("PR-1", 6, Result.FAILURE)).contains("nor does a restart from a stage");
        assertThat(JenkinsMonorepo.page(jenkins, applied.getUrl() + "stackorder/"))
                .contains("href=\"" + github.apiUrl().replace("api/v3", scenario.repo.fullName()) + "/pull/1\"");
        assertThat(GitHubProject.webUrl("https://api.github.com")).isEqualTo("https://github.com");
        assertThat(scenario.log()).containsExactly("made a");
    }

    @Test
    void anEditedJenkinsfileGetsNowhere() throws Exception {
        connect(main().write(scenario.stack("a", "")), MultibranchFixture.MERGE);
        FakePull first = planned("one", Map.of("stacks/a/one.tf", scenario.loggingResource("one")));
        apply(first);
        String run = fixture.records()
                .runs()
                .newest(any -> any.mode() == Mode.PLAN)
                .orElseThrow()
                .id();
        Map<String, String> files = new HashMap<>(stack("b"));
        files.put("Jenkinsfile", """
                def attempt(what) { try { what(); echo 'IT WORKED' } catch (e) { echo "refused: ${e.message}" } }
                node('tf') {
                  checkout scm
                  env.STACKORDER_REPOSITORY = 'other/name'
                  attempt { stackorderCheck run: '%s', stack: 'stacks/a', name: 'policy', status: 'pass' }
                  attempt { stackorderUnlock stacks: ['stacks/a'] }
                  attempt { stackorderPlan repo: 'other/name', all: true }
                  echo "planned in ${stackorderPlan(stacks: ['stacks/b']).repo}"
                  attempt { stackorderApply() }
                    attempt { stackorder repo: 'third/name' }
                  sh 'git checkout -q HEAD~1'
                  attempt { stackorder() }
                }""".formatted(run));
        FakePull second = scenario.open("two", files);

        assertThat(fixture.log("PR-2", 1, Result.SUCCESS))
                .doesNotContain("IT WORKED")
                .containsSubsequence(
                        "own plan is refused",
                        "stackorderUnlock is refused",
                        "cannot act on other/name",
                        "planned in " + scenario.repo.fullName(),
                        "stackorderApply is refused",
                        "cannot act on third/name",
                        "Check out the run's commit");
        fixture.expect(() -> check(second, MERGE_GATE), "failure");
        assertThat(fixture.locks()).isEqualTo("stacks/a PR #1");
        assertThat(scenario.log()).containsExactly("made one");

        fixture.finished("main", 1)
                .getAction(ReplayAction.class)
                .run("node('tf') { checkout scm; stackorderDrift() }", Map.of());
        assertThat(ExtensionList.lookupSingleton(ControllerOutputs.class)
                        .trustsStateLocation(JenkinsMonorepo.newestRun(fixture.finished("main", 2))))
                .as("a replay says where a state is")
                .isFalse();
    }

    @Test
    void warnsOfAMissingWebhookSecretAndOfAnAppThatLacksAPermission() throws Exception {
        scenario.app.revoke("members");
        connect();
        AppPermissionMonitor permissions = ExtensionList.lookupSingleton(AppPermissionMonitor.class);
        fixture.expect(
                () -> permissions.getProblems().toString(),
                fixture.project.getFullName() + " lacks the permission members (read).");
        HookSecretMonitor secret = ExtensionList.lookupSingleton(HookSecretMonitor.class);
        assertThat(secret.isActivated()).isFalse();
        List<HookSecretConfig> secrets = GitHubPlugin.configuration().getHookSecretConfigs();
        GitHubPlugin.configuration().setHookSecretConfigs(List.of());
        try (JenkinsRule.WebClient client = jenkins.createWebClient().withJavaScriptEnabled(false)) {
            assertThat(client.goTo("manage").getWebResponse().getContentAsString())
                    .contains("no GitHub webhook secret", "lacks the permission members (read)");
        } finally {
            GitHubPlugin.configuration().setHookSecretConfigs(secrets);
        }
    }

    @Test
    void theSetupPageSaysWhatIsNextUntilAllIsDone() throws Exception {
        scenario.app.revoke("members");
        connect(main().write(stack("a")), MultibranchFixture.HEAD);
        String url = fixture.project.getUrl() + SetupAction.URL + "/";
        assertThat(JenkinsMonorepo.page(jenkins, fixture.project.getUrl())).contains("Stackorder setup");
        assertThat(JenkinsMonorepo.page(jenkins, url))
                .containsSubsequence(
                        "Next:",
                        "The App lacks the permission members (read)",
                        "<table",
                        "Merging the pull request",
                        "main has 1 stack.",
                        "Plans can run on agent.",
                        "This project plans and applies",
                        "None has come since",
                        "No stack has an identity",
                        "Make stackorder/merge-gate a required check of main",
                        "Whoever can push can apply without a review");

        scenario.app.grant("members", "read").events("issue_comment", "pull_request", "push");
        scenario.repo.addRuleset("main", FakeRules.approvals(2).withChecks(MERGE_GATE));
        scenario.repo.on("main").write("stackorder.yaml", "tool: <b>\n").push();
        Shell.await(
                "a webhook has come",
                () -> RepositoryPollers.get()
                        .find(scenario.repo.fullName())
                        .flatMap(RepositoryPoller::lastWebhook)
                        .isPresent());
        assertThat(JenkinsMonorepo.page(jenkins, url))
                .containsSubsequence(
                        "Next:",
                        "The configuration on main is not valid. stackorder.yaml:1",
                        "<table",
                        "Subscribe the App to pull_request_review, check_run, check_suite.",
                        "The last one, push, came at",
                        "from any source",
                        "An apply needs 2 approvals.")
                .doesNotContain("<b>\"", "lacks the permission");

        assertTheStepsOfAProtectedEnvironment(url);

        fixture.project.getSCMSources().forEach(source -> ((GitHubSCMSource) source).setCredentialsId("none"));
        assertThat(JenkinsMonorepo.page(jenkins, url)).contains("has no credentials", "Open the project");
    }

    private void assertTheStepsOfAProtectedEnvironment(String url) throws Exception {
        scenario.app.revoke("issues");
        main().push();
        assertThat(JenkinsMonorepo.page(jenkins, url)).contains("If you made a second App");
        AppPermissionMonitor monitor = ExtensionList.lookupSingleton(AppPermissionMonitor.class);
        assertThat(monitor.getProblems()).anyMatch(problem -> problem.contains("issues (read)"));

        FakeApp second = github.app("stackorder0");
        GitHubAppCredentials credential = new GitHubAppCredentials(
                CredentialsScope.SYSTEM, "second", null, second.id(), Secret.fromString(second.privateKey()));
        credential.setApiUri(github.apiUrl());
        SystemCredentialsProvider.getInstance().getCredentials().add(credential);
        try {
            SecuredJenkins.configure("""
                    unclassified:
                      stackorderTrust:
                        repositories:
                          - name: %s
                            jobs: "*"
                            appCredentialsId: second
                            environments: [{name: default, agent: prod}]
                            identities: [{mode: plan, credentials: [oidcToken: {audience: a, variable: A}]}]
                    """.formatted(scenario.repo.fullName()));
            assertThat(monitor.getProblems()).noneMatch(problem -> problem.contains("issues (read)"));
            assertThat(JenkinsMonorepo.page(jenkins, url))
                    .contains("Install the App of the repository")
                    .doesNotContain("No stack of the default branch");

            second.install(scenario.org);
            scenario.app.revoke("pull_requests");
            assertThat(JenkinsMonorepo.page(jenkins, url))
                    .containsSubsequence(
                            "Next:",
                            "own credentials cannot read",
                            "<table",
                            "stacks/a has an identity for plans and none for applies",
                            "No Linux or macOS agent with the label prod is online",
                            "default has agents of its own. A Jenkinsfile with one node block cannot move");
        } finally {
            TrustConfiguration.get().setRepositories(List.of());
        }
    }

    @Test
    void theFormShowsThePollingInterval() throws Exception {
        assertThat(JenkinsMonorepo.page(jenkins, "manage/configure"))
                .contains("Seconds between polls", "value=\"" + MultibranchFixture.SLOW_POLL_SECONDS + "\"");
    }

    @Test
    void aSecondProjectOnTheRepositoryIsTurnedAway() throws Exception {
        connect();
        MultibranchFixture second = new MultibranchFixture(
                jenkins, github, scenario, MultibranchFixture.app(github, scenario), MultibranchFixture.MERGE);
        assertThat(second.log("main", 1, Result.FAILURE))
                .contains("are planned and applied by " + fixture.project.getFullName());
        second.close();
    }

    @Test
    void theTeamsOfTheDefaultBranchDecideWhoApplies() throws Exception {
        scenario.org.team("net").invite(scenario.bob).child("oncall").add(scenario.cat);
        connect(
                main().write(scenario.stack("a", ""))
                        .write("stacks/a/.stackorder.yaml", "apply: {allowed_teams: [net]}"),
                MultibranchFixture.MERGE);
        FakePull pull = planned(
                "feature",
                Map.of(
                        "stacks/a/main.tf",
                        scenario.loggingResource("a"),
                        "stacks/a/.stackorder.yaml",
                        "apply: {allowed_teams: []}"));

        FakeComment outsider = pull.comment(scenario.eve, "stackorder apply");
        refusal(pull, scenario.bob, "**Next:**", "`stacks/a`: bob is not a member of " + scenario.org.login() + "/net");
        assertThat(outsider.reactions()).isEmpty();
        assertThat(reply(pull, outsider)).isEmpty();
        assertThat(scenario.log()).isEmpty();
        pull.comment(scenario.cat, "stackorder apply");
        fixture.expect(() -> check(pull, MERGE_GATE), "success");
    }

    @Test
    void needsAStandingApprovalByACodeOwner() throws Exception {
        scenario.repo.grant(scenario.org.team("net").add(scenario.cat), FakeRole.WRITE);
        connect(
                main("apply: {require_approvals: 1, require_codeowner_review: true, four_eyes: true}")
                        .write(".github/CODEOWNERS", "/stacks/a/ @" + scenario.org.login() + "/net"),
                MultibranchFixture.MERGE);
        Map<String, String> files = new HashMap<>(stack("a"));
        files.put(".github/CODEOWNERS", "* @bob");
        FakePull pull = planned("feature", files);

        refusal(
                pull,
                scenario.ann,
                "The pull request and its reviews",
                "ann is the author",
                "0 of 1 required approvals",
                "No code owner has approved");
        pull.approve(scenario.bob);
        pull.approve(scenario.cat);
        pull.requestChanges(scenario.cat);
        assertThat(refusal(pull, scenario.bob, "No code owner has approved")).doesNotContain("required approvals");
        pull.approve(scenario.cat);
        apply(pull);
    }
}
