package io.jenkins.plugins.stackorder.jenkins.github;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeGitHub;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.testing.Shell;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.junit.jupiter.JenkinsSessionExtension;

@Slow
class PullRequestRestartTest {
    @RegisterExtension
    final JenkinsSessionExtension sessions = new JenkinsSessionExtension();

    @Test
    void whatWasOwedToGitHubOrMissedFromItIsMadeUpAfterARestart(@TempDir Path directory) throws Throwable {
        FakeGitHub github = FakeGitHub.start();
        PullRequestScenario scenario = new PullRequestScenario(github, directory);
        scenario.repo
                .on("main")
                .write("Jenkinsfile", MultibranchFixture.PLAIN_JENKINSFILE)
                .write("stackorder.yaml", PullRequestScenario.config())
                .push();
        AtomicReference<FakePull> pull = new AtomicReference<>();
        try {
            sessions.then(jenkins -> {
                MultibranchFixture.connect(jenkins, github);
                MultibranchFixture fixture = new MultibranchFixture(
                        jenkins, github, scenario, MultibranchFixture.app(github, scenario), MultibranchFixture.MERGE);
                github.faults().answer(10_000, "POST", "/check-runs$|/comments$", 503);
                pull.set(scenario.open("feature", scenario.stack("a", scenario.loggingResource("a"))));
                fixture.finished("PR-1", 1);
            });
            assertThat(pull.get().comments()).isEmpty();
            github.faults().clear();
            github.webhooks().switchOff();
            pull.get().comment(scenario.bob, "stackorder apply");
            sessions.then(jenkins -> {
                Shell.await(
                        "the apply is reported",
                        () -> PullRequestScenario.check(pull.get(), PullRequestScenario.MERGE_GATE)
                                        .startsWith("success")
                                && PullRequestScenario.stickyComment(pull.get()).contains("applied 1 stack"));
                jenkins.waitUntilNoActivity();
            });

            assertThat(scenario.log()).containsExactly("made a");
        } finally {
            MultibranchFixture.disconnect(github);
        }
    }
}
