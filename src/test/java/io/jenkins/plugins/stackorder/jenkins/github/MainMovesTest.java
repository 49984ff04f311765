package io.jenkins.plugins.stackorder.jenkins.github;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.control.Unapplied;
import io.jenkins.plugins.stackorder.github.Scene;
import io.jenkins.plugins.stackorder.github.standin.FakeCheck;
import io.jenkins.plugins.stackorder.github.standin.FakePull;
import io.jenkins.plugins.stackorder.github.standin.FakeRole;
import io.jenkins.plugins.stackorder.github.standin.FakeUser;
import io.jenkins.plugins.stackorder.jenkins.trust.RepositoryEntry;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

@WithJenkins
class MainMovesTest extends PullRequestTestBase {
    private static final String USES_MODULE = "module \"m\" {\n  source = \"../../modules/m\"\n}\n";

    private String unapplied(String commit) {
        FakeCheck check = scene.repo.checks(commit).get("stackorder/unapplied");
        return check == null ? "" : check.result();
    }

    private void awaitFirstLook() throws Exception {
        Unapplied unapplied = new Unapplied(stage.records());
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
        scene.repo.grant(bot, FakeRole.WRITE);
        PollingConfiguration.get().setMergeBots("merger");
        connect(main("apply: {mode: on_merge}").write("modules/m/main.tf", ""), Stage.MERGE);
        FakePull pull = scene.open("module", Map.of("modules/m/main.tf", scene.thing("m")));
        stage.finished("PR-1", 1);
        scene.repo.on("main").write(scene.stack("b", USES_MODULE)).push();
        stage.expect(() -> Scene.check(pull, Scene.GATE), "success: Merging applies 1 stack");

        pull.merge(bot);
        stage.expect(() -> Scene.comment(pull, APPLY_COMMENT), "the apply succeeded");
        assertThat(scene.log()).containsExactly("made m");
    }

    @Test
    void aMergeOverARedGateIsShownAndThenAppliedFromItsPullRequest() throws Exception {
        connect();
        awaitFirstLook();
        FakePull pull = planned("feature", stack("a"));
        String merge = pull.merge(scene.ann, "squash");
        stage.expect(() -> unapplied(merge), "failure");
        try (JenkinsRule.WebClient browser = jenkins.createWebClient().withJavaScriptEnabled(false)) {
            assertThat(browser.goTo("stackorder/").asNormalizedText()).contains("Unapplied", "stacks/a", "PR #1");
        }

        pull.comment(scene.bob, "stackorder plan");
        stage.expect(() -> String.valueOf(scene.repo.checks(merge).get("stackorder/plan")), "success");
        pull.comment(scene.bob, "stackorder apply");
        stage.expect(() -> unapplied(merge), "success");
        assertThat(scene.log()).containsExactly("made a");
    }

    @Test
    void aRenamedRepositoryKeepsItsLocksAndItsEntry() throws Exception {
        connect(main().write(scene.stack("a", "")), Stage.MERGE);
        apply(planned("one", Map.of("stacks/a/one.tf", scene.thing("one"))));
        String former = scene.repo.fullName();
        stage.close();

        scene.repo.rename(scene.ann, "platform");
        stage = new Stage(jenkins, github, scene, Stage.app(github, scene), Stage.MERGE);
        FakePull second = scene.open("two", Map.of("stacks/a/two.tf", scene.thing("two")));
        stage.expect(() -> Scene.check(second, Scene.GATE), "failure: Locked by PR #1");
        TrustConfiguration.get().setRepositories(List.of(new RepositoryEntry(scene.repo.fullName(), "*")));
        assertThat(TrustConfiguration.get().names(former, stage.project.getFullName()))
                .isTrue();
    }
}
