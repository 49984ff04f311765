package io.jenkins.plugins.stackorder.jenkins.trust;

import static org.assertj.core.api.Assertions.assertThat;

import hudson.model.Result;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.environment.Environment;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.nio.file.Path;
import java.util.Map;
import org.jenkinsci.plugins.workflow.cps.replay.ReplayAction;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.JenkinsSessionExtension;

@Slow
class ApprovalRestartTest {
    @RegisterExtension
    final JenkinsSessionExtension sessions = new JenkinsSessionExtension();

    private static WorkflowRun build(JenkinsRule jenkins) {
        return jenkins.jenkins.getItemByFullName("deploy", WorkflowJob.class).getBuildByNumber(1);
    }

    @Test
    void approvalsTheReservedAgentAndMaskingOutlastRestarts(@TempDir Path directory) throws Throwable {
        JenkinsMonorepo monorepo =
                new JenkinsMonorepo(directory, Tool.TERRAFORM, "environments: {stacks/: production}");
        monorepo.stack(
                        "vpc",
                        Repo.running(
                                "use",
                                monorepo.hold() + "; echo \"seen: $DEPLOY\"; echo \"$NODE_NAME $DEPLOY\" >'"
                                        + monorepo.file("got") + "'"))
                .repo()
                .commit();
        sessions.then(jenkins -> {
            SecuredJenkins.configure(SecuredJenkins.persistentConfig("tf") + """
                    credentials:
                      system:
                        domainCredentials: [{credentials: [{string: {scope: SYSTEM, id: text, secret: planted-text}}]}]
                    unclassified:
                      stackorderTrust:
                        repositories:
                          - name: acme/*
                            jobs: deploy
                            trustedJobs: deploy
                            environments: [{name: production, approvers: "ann, bob", approvals: 2, agent: prod}]
                            identities: [{mode: apply, environment: production, credentials: [{secretText: {credentialsId: text, variable: DEPLOY}}]}]
                    """);
            SecuredJenkins.agent(jenkins, "vault", "prod");
            WorkflowJob job =
                    monorepo.job(jenkins, """
                    node('tf') {
                      code()
                      stackorderPlan all: true
                      try { stackorderApply() } catch (e) { echo "refused: ${e.message}" }
                    }
                    """ + SecuredJenkins.AGENT_LOOP.formatted("code()", "stackorderApply"));
            job.renameTo("deploy");
            WorkflowRun build = job.scheduleBuild2(0).waitForStart();
            jenkins.waitForMessage("Waiting for approval of production: 0 of 2.", build);
            jenkins.assertLogContains(
                    "refused: Nothing was applied: production applies only on agents with the label prod", build);
            jenkins.assertLogContains("as in this Jenkinsfile: " + Environment.JENKINSFILE, build);
            assertThat(SecuredJenkins.decide(jenkins, "ann", build, "approve")).startsWith("200");
            jenkins.waitForMessage("Waiting for approval of production: 1 of 2.", build);
        });
        sessions.then(jenkins -> {
            assertThat(SecuredJenkins.decide(jenkins, "ann", build(jenkins), "approve"))
                    .contains("ann has approved already");
            assertThat(SecuredJenkins.decide(jenkins, "bob", build(jenkins), "approve"))
                    .contains("\"state\":\"open\"");
            jenkins.waitForMessage("(local-exec): holding", build(jenkins));
        });
        sessions.then(jenkins -> {
            monorepo.write("go", "");
            assertThat(JenkinsMonorepo.finish(jenkins, build(jenkins), Result.SUCCESS))
                    .contains("seen: ***")
                    .doesNotContain("planted-text");
            assertThat(monorepo.read("got")).isEqualTo("vault planted-text\n");

            build(jenkins)
                    .getAction(ReplayAction.class)
                    .run(
                            monorepo.script(
                                    "node('tf') { code(); stackorderPlan all: true; stackorderApply share: 'run' }"),
                            Map.of());
            Shell.await("the replay has started", () -> build(jenkins).getNextBuild() != null);
            assertThat(JenkinsMonorepo.finish(jenkins, build(jenkins).getNextBuild(), Result.FAILURE))
                    .contains("This build is a replay or a restart");
        });
    }
}
