package io.jenkins.plugins.stackorder.jenkins.github;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import hudson.ExtensionList;
import hudson.model.CauseAction;
import hudson.model.Result;
import hudson.triggers.TimerTrigger;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.jenkins.outputs.ControllerOutputs;
import io.jenkins.plugins.stackorder.jenkins.outputs.GrantEntry;
import io.jenkins.plugins.stackorder.jenkins.outputs.OutputsConfiguration;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.nio.file.Path;
import java.util.List;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.RealJenkinsExtension;

/** A controller that has none of the GitHub plugins, and no AWS SDK. */
@Slow
class WithoutGitHubTest {
    @RegisterExtension
    final RealJenkinsExtension controller = new RealJenkinsExtension()
            .javaOptions("-Xmx512m")
            .omitPlugins("github-branch-source", "github", "github-api", "aws-java-sdk2-s3", "aws-java-sdk2-core");

    @Test
    void theStepOnlyPlansAndATimerChecksForDrift(@TempDir Path directory) throws Throwable {
        String path = directory.toString();
        controller.startJenkins();
        controller.run(jenkins -> planAndDrift(jenkins, Path.of(path)));
        controller.run(WithoutGitHubTest::sharedOutputsNameThePluginThatTheyNeed);
    }

    private static void sharedOutputsNameThePluginThatTheyNeed(JenkinsRule jenkins) throws Exception {
        assertThat(jenkins.jenkins.getPlugin("aws-java-sdk2-core")).isNull();
        OutputsConfiguration.get().setGrants(List.of(new GrantEntry("acme/infra", "states")));
        assertThat(JenkinsMonorepo.page(jenkins, "manage/")).contains("needs the plugin aws-java-sdk2-s3");
        assertThatThrownBy(ExtensionList.lookupSingleton(ControllerOutputs.class)::buckets)
                .hasMessageContaining("needs the plugin aws-java-sdk2-s3");
    }

    private static void planAndDrift(JenkinsRule jenkins, Path directory) throws Exception {
        assertThat(jenkins.jenkins.getPlugin("github-api")).isNull();
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM);
        monorepo.stack("a", "").repo().commit();
        String base = monorepo.repo().git("rev-parse", "HEAD");
        monorepo.stack("a", monorepo.orderLoggingResource("a")).repo().commit();
        WorkflowJob job = monorepo.job(
                jenkins, "env.CHANGE_TARGET = '" + base + "'; node { code(); echo \"mode ${stackorder().mode}\" }");

        assertThat(JenkinsMonorepo.finish(jenkins, job.scheduleBuild2(0).waitForStart(), Result.SUCCESS))
                .contains("only plans", "1 to add", "mode plan");
        assertThat(JenkinsMonorepo.finish(
                        jenkins,
                        job.scheduleBuild2(0, new CauseAction(new TimerTrigger.TimerTriggerCause()))
                                .waitForStart(),
                        Result.SUCCESS))
                .contains("Drift in 1 stack", "mode drift");
        assertThat(monorepo.read("order")).isEmpty();
        assertThat(JenkinsMonorepo.page(jenkins, "manage/configure"))
                .contains("Stackorder")
                .doesNotContain("Stackorder on GitHub");
    }
}
