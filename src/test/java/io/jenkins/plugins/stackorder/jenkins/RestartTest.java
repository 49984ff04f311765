package io.jenkins.plugins.stackorder.jenkins;

import static io.jenkins.plugins.stackorder.testing.Repo.resource;
import static io.jenkins.plugins.stackorder.testing.Repo.running;
import static org.assertj.core.api.Assertions.assertThat;

import hudson.model.Result;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.testing.Shell;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.InboundAgentExtension;
import org.jvnet.hudson.test.junit.jupiter.RealJenkinsExtension;

/** A controller in a process of its own goes down in the middle of real jobs. */
class RestartTest {
    @RegisterExtension
    final RealJenkinsExtension controller = new RealJenkinsExtension().javaOptions("-Xmx512m");

    @RegisterExtension
    final InboundAgentExtension agents = new InboundAgentExtension();

    @TempDir
    Path directory;

    private JenkinsMonorepo monorepo;

    @Test
    void aRunGoesOnAfterTheControllerIsKilledMidPlanAndMidApply() throws Throwable {
        assertRunGoesOnAfterRestarts(true);
    }

    @Test
    @Slow
    void aRunGoesOnAfterRestartsMidPlanAndMidApply() throws Throwable {
        assertRunGoesOnAfterRestarts(false);
    }

    private void assertRunGoesOnAfterRestarts(boolean killed) throws Throwable {
        monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM);
        String apply = "echo vpc >>'" + monorepo.file("order") + "'; : ${terraform_data.early.id}; " + outage("apply");
        monorepo.stack("vpc", resource("early", "1"), running("slow", apply))
                .stack("app", monorepo.orderLoggingResource("app"));
        monorepo.repo()
                .dependsOn("app", "vpc")
                .hook(
                        "pre-plan",
                        "[ $STACKORDER_STACK = stacks/vpc ] || exit 0; echo plan >>'" + monorepo.file("order") + "'; "
                                + outage("plan"))
                .commit();
        String script = monorepo.script("node('inbound') { code(); stackorderPlan(all: true); stackorderApply() }");
        controller.startJenkins();
        agents.createAgent(
                controller,
                InboundAgentExtension.Options.newBuilder()
                        .name("inbound")
                        .webSocket()
                        .build());
        controller.run(rule ->
                JenkinsMonorepo.job(rule, "job", script).scheduleBuild2(0).waitForStart());

        for (String phase : List.of("plan", "apply")) {
            controller.run(rule -> JenkinsMonorepo.awaitLog(firstBuild(rule), phase + "-1"));
            if (killed) {
                controller.stopJenkinsForcibly();
            } else {
                controller.stopJenkins();
            }
            monorepo.write(phase + "-down", "");
            Shell.await("the tool writes on", () -> Files.exists(monorepo.file(phase + "-wrote")));
            controller.startJenkins();
            controller.run(rule -> JenkinsMonorepo.awaitLog(firstBuild(rule), phase + "-2"));
            monorepo.write(phase + "-up", "");
        }

        String name = monorepo.name();
        controller.run(rule -> {
            assertThat(JenkinsMonorepo.finish(rule, firstBuild(rule), Result.SUCCESS))
                    .containsSubsequence(
                            "plan-1",
                            "Resuming build",
                            "plan-2",
                            "plan-3",
                            "apply-1",
                            "Resuming build",
                            "apply-2",
                            "apply-3");
            assertThat(JenkinsMonorepo.statuses(firstBuild(rule))).containsExactly("vpc applied", "app applied");
            assertThat(StackorderConfiguration.get().store().repo(name).locks()).isEmpty();
            assertThat(JenkinsMonorepo.page(rule, "job/job/1/stackorder/"))
                    .contains("terraform_data.early will be created");
        });
        assertThat(monorepo.read("order")).isEqualTo("plan\nvpc\napp\n");
    }

    /** Writes a line before, during and after an outage. The lines are not in the command, which Terraform echoes. */
    private String outage(String phase) {
        return "p=%s; echo $p-1; %s; echo $p-2; touch '%s'; %s; echo $p-3"
                .formatted(
                        phase,
                        monorepo.await(phase + "-down"),
                        monorepo.file(phase + "-wrote"),
                        monorepo.await(phase + "-up"));
    }

    private static WorkflowRun firstBuild(JenkinsRule rule) {
        return rule.jenkins.getItemByFullName("job", WorkflowJob.class).getBuildByNumber(1);
    }
}
