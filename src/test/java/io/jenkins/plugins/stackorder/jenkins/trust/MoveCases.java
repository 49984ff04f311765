package io.jenkins.plugins.stackorder.jenkins.trust;

import static org.assertj.core.api.Assertions.assertThat;

import hudson.model.Result;
import hudson.model.User;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.testing.HttpBackend;
import io.jenkins.plugins.stackorder.testing.Repo;
import java.net.URL;
import java.nio.file.Files;
import java.util.Map;
import org.htmlunit.HttpMethod;
import org.htmlunit.WebRequest;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.Test;
import org.jvnet.hudson.test.JenkinsRule;

/** Moves between environments and the recovery of a state, on the controller of {@link ProtectedEnvironmentTest}. */
abstract class MoveCases extends ProtectedEnvironmentTestBase {
    @Test
    void aStateMovesIntoProductionOnceThatIsApprovedAndEachEndKeepsItsAgentAndCredentials() throws Exception {
        String code = Repo.resource("wandering", "1");
        FakePull pull = planned("move", inS3("dev/source", code));
        JenkinsMonorepo.finish(jenkins, requestApply(pull), Result.SUCCESS);
        fixture.expect(() -> PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE), "success");
        String before = minio.stored("dev/source");

        scenario.repo
                .on("move")
                .by(scenario.ann)
                .delete("stacks/dev/source/main.tf")
                .write(inS3("prod/heir", code))
                .write("stacks/prod/heir/.stackorder.yaml", "moved: [{stack: stacks/dev/source}]")
                .executable(
                        ".stackorder/hooks/pre-plan.sh",
                        "echo \"$STACKORDER_STACK $NODE_NAME\" >>'" + scenario.file("moving") + "'\n")
                .push();
        fixture.log(job(pull), 3, Result.SUCCESS);
        WorkflowRun plan = fixture.finished(job(pull), 3);
        fixture.expect(
                () -> PullRequestScenario.stickyComment(pull),
                plan.getUrl() + ")",
                "1 to move in",
                "1 to move out",
                "terraform_data.wandering (moved here from stacks/dev/source)");
        assertThat(SecuredJenkins.read(jenkins, "admin", plan.getUrl() + "stackorder/"))
                .contains("to move in", "to move out");

        pull.approve(scenario.cat);
        pull.comment(scenario.bob, "stackorder apply");
        WorkflowRun build = fixture.started(job(pull), 4);
        jenkins.waitForMessage("Waiting for approval of production", build);
        assertThat(minio.stored("dev/source")).isEqualTo(before);
        assertThat(minio.has("prod/heir")).isFalse();
        approve(build);
        JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS);
        fixture.expect(() -> PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE), "success");

        assertThat(minio.stored("dev/source")).doesNotContain("wandering");
        assertThat(minio.stored("prod/heir")).contains(before.replaceFirst("(?s).*\"id\": ?(\"[-0-9a-f]+\").*", "$1"));
        assertThat(Files.readAllLines(scenario.file("moving"))).endsWith("stacks/prod/heir vault");
        assertThat(audit("credentials_issued").stream()
                        .filter(entry -> entry.target().matches(".*/(source|heir)")
                                && entry.details().get("mode").equals("apply"))
                        .map(entry -> entry.target().replaceFirst(".*/", "") + " "
                                + entry.details().get("environment")))
                .containsOnly("source dev", "heir production");
        assertThat(fixture.records().locks())
                .filteredOn(lock -> lock.pull() == pull.number())
                .extracting(StackLock::kept)
                .containsExactly(StackLock.HeldUntil.MERGE, StackLock.HeldUntil.MERGE);

        String free = "freeLock?stack=stacks/prod/heir&lock=none&agent=";
        assertThat(recover(free + "agent")).contains("one with the label prod");
        assertThat(recover(free)).contains("lock was freed");
        assertThat(audit("state_unlocked").get(0).details()).containsEntry("agent", "vault");
        assertThat(audit("credentials_issued").get(0).actor()).isEqualTo("admin");
    }

    @Test
    void anAdministratorFreesTheStateLockAndPushesWhatAPullRequestCouldNotSave() throws Exception {
        try (HttpBackend backend = new HttpBackend()) {
            backend.refuseWrites(true);
            FakePull pull = planned(
                    "refused", Map.of("stacks/prod/refused/main.tf", backend.block() + Repo.resource("early", "1")));
            WorkflowRun build = awaitApprovalRequest(pull);
            approve(build);
            assertThat(JenkinsMonorepo.finish(jenkins, build, Result.FAILURE)).contains("was rescued");
            backend.refuseWrites(false);
            backend.leaveLock("left-behind");

            assertThat(recover("freeLock?stack=stacks/prod/refused&lock=left-behind"))
                    .contains("lock was freed");
            assertThat(recover("push?stack=stacks/prod/refused&run="
                            + JenkinsMonorepo.newestRun(build).id()))
                    .contains("was pushed");

            assertThat(backend.isLocked()).isFalse();
            assertThat(backend.state()).contains("\"early\"");
            assertThat(audit("state_pushed").get(0).details()).containsEntry("agent", "vault");
            assertThat(fixture.records().locks())
                    .filteredOn(lock -> lock.pull() == pull.number())
                    .extracting(StackLock::kept)
                    .containsExactly(StackLock.HeldUntil.UNKNOWN);
        }
    }

    /** The page that follows an action of the page for state recovery. */
    private static String recover(String action) throws Exception {
        try (JenkinsRule.WebClient admin =
                jenkins.createWebClient().withJavaScriptEnabled(false).withBasicApiToken(User.getById("admin", true))) {
            URL url = new URL(
                    jenkins.getURL(), "stackorder-rescue/" + action + "&reason=test&repo=" + scenario.repo.fullName());
            return admin.getPage(new WebRequest(url, HttpMethod.POST))
                    .getWebResponse()
                    .getContentAsString();
        }
    }
}
