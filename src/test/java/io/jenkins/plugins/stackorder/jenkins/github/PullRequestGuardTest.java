package io.jenkins.plugins.stackorder.jenkins.github;

import static io.jenkins.plugins.stackorder.github.Scene.GATE;
import static io.jenkins.plugins.stackorder.github.Scene.check;
import static io.jenkins.plugins.stackorder.github.Scene.comment;
import static org.assertj.core.api.Assertions.assertThat;

import hudson.ExtensionList;
import hudson.model.CauseAction;
import hudson.model.Result;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.github.standin.FakePull;
import io.jenkins.plugins.stackorder.jenkins.Estate;
import io.jenkins.plugins.stackorder.jenkins.outputs.Outlet;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jenkinsci.plugins.github.GitHubPlugin;
import org.jenkinsci.plugins.github.config.HookSecretConfig;
import org.jenkinsci.plugins.pipeline.modeldefinition.causes.RestartDeclarativePipelineCause;
import org.jenkinsci.plugins.workflow.cps.replay.ReplayAction;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.Test;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

/** The ways round a grant, and what an administrator sees. */
@WithJenkins
class PullRequestGuardTest extends PullRequestTestBase {
    @Test
    void aPushAfterTheGrantCannotUseIt() throws Exception {
        connect(
                main().write(
                                "Jenkinsfile",
                                "node('tf') { checkout scm; if (env.BUILD_NUMBER == '2') { sh '''" + scene.hold()
                                        + "''' }; stackorder() }"),
                Stage.MERGE);
        FakePull pull = planned("feature", stack("a"));
        pull.comment(scene.bob, "stackorder apply");
        awaitHold();
        pull.change().write("stacks/a/more.tf", scene.thing("more")).push();
        Files.writeString(scene.file("go"), "");

        assertThat(stage.log("PR-1", 2, Result.FAILURE)).contains("the branch has moved since");
        stage.expect(() -> comment(pull, ANY_REPLY), "Nothing was applied", "the branch has moved since");
        assertThat(scene.log()).isEmpty();
    }

    @Test
    void neitherAReplayNorARebuildNorACopiedActionReusesAGrant() throws Exception {
        connect();
        Map<String, String> files = new HashMap<>(stack("a"));
        files.putAll(stack("b"));
        FakePull pull = planned("feature", files);
        pull.comment(scene.bob, "stackorder apply stacks/a");
        github.webhooks().repeat(github.webhooks().last("issue_comment"));
        WorkflowRun applied = stage.finished("PR-1", 2);

        applied.getAction(ReplayAction.class).run(Stage.PLAIN, Map.of());
        assertThat(stage.log("PR-1", 3, Result.FAILURE)).contains("A replay neither plans nor applies");
        applied.getParent().scheduleBuild2(0, applied.getAction(OrderAction.class));
        assertThat(stage.log("PR-1", 4, Result.FAILURE)).contains("is used up");
        applied.getParent().scheduleBuild2(0);
        assertThat(stage.log("PR-1", 5, Result.SUCCESS)).contains("Planning 2 stacks");
        applied.getParent()
                .scheduleBuild2(
                        0, new CauseAction(new RestartDeclarativePipelineCause(stage.finished("PR-1", 3), "Plan")));
        assertThat(stage.log("PR-1", 6, Result.FAILURE)).contains("nor does a restart from a stage");
        assertThat(Estate.page(jenkins, applied.getUrl() + "stackorder/"))
                .contains("href=\"" + github.apiUrl().replace("api/v3", scene.repo.fullName()) + "/pull/1\"");
        assertThat(Project.site("https://api.github.com")).isEqualTo("https://github.com");
        assertThat(scene.log()).containsExactly("made a");
    }

    @Test
    void anEditedJenkinsfileGetsNowhere() throws Exception {
        connect(main().write(scene.stack("a", "")), Stage.MERGE);
        FakePull first = planned("one", Map.of("stacks/a/one.tf", scene.thing("one")));
        apply(first);
        String run = stage.records()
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
        FakePull second = scene.open("two", files);

        assertThat(stage.log("PR-2", 1, Result.SUCCESS))
                .doesNotContain("IT WORKED")
                .containsSubsequence(
                        "own plan is refused",
                        "stackorderUnlock is refused",
                        "cannot act on other/name",
                        "planned in " + scene.repo.fullName(),
                        "stackorderApply is refused",
                        "cannot act on third/name",
                        "Check out the run's commit");
        stage.expect(() -> check(second, GATE), "failure");
        assertThat(stage.locks()).isEqualTo("stacks/a PR #1");
        assertThat(scene.log()).containsExactly("made one");

        stage.finished("main", 1)
                .getAction(ReplayAction.class)
                .run("node('tf') { checkout scm; stackorderDrift() }", Map.of());
        assertThat(ExtensionList.lookupSingleton(Outlet.class).believes(Estate.newestRun(stage.finished("main", 2))))
                .as("a replay says where a state is")
                .isFalse();
    }

    @Test
    void warnsOfAMissingWebhookSecretAndOfAnAppThatLacksAPermission() throws Exception {
        scene.app.revoke("members");
        connect();
        AppPermissionMonitor permissions = ExtensionList.lookupSingleton(AppPermissionMonitor.class);
        stage.expect(
                () -> permissions.getProblems().toString(),
                stage.project.getFullName() + " lacks the permission members (read).");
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
    void theFormShowsThePollingInterval() throws Exception {
        assertThat(Estate.page(jenkins, "manage/configure"))
                .contains("Seconds between polls", "value=\"" + Stage.RARELY + "\"");
    }

    @Test
    void aSecondProjectOnTheRepositoryIsTurnedAway() throws Exception {
        connect();
        Stage second = new Stage(jenkins, github, scene, Stage.app(github, scene), Stage.MERGE);
        assertThat(second.log("main", 1, Result.FAILURE))
                .contains("are planned and applied by " + stage.project.getFullName());
        second.close();
    }
}
