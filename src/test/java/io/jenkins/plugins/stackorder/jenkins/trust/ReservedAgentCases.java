package io.jenkins.plugins.stackorder.jenkins.trust;

import static org.assertj.core.api.Assertions.assertThat;

import hudson.XmlFile;
import hudson.model.Computer;
import hudson.model.Item;
import hudson.model.Node;
import hudson.model.Queue;
import hudson.model.Result;
import hudson.slaves.OfflineCause;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.jenkins.RunsAction;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.File;
import java.util.stream.Stream;
import jenkins.model.Jenkins;
import org.htmlunit.HttpMethod;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.Test;
import org.jvnet.hudson.test.MockAuthorizationStrategy;

/** Applies that end on a reserved agent. They run as a part of {@link ProtectedEnvironmentTest}, to share its controller. */
abstract class ReservedAgentCases extends MoveCases {
    @Test
    void aCloudsAgentServesAReservedEnvironmentOnlyIfAnAdministratorIsKnownToHaveDefinedIt() throws Exception {
        Computer vault = jenkins.jenkins.getComputer("vault");
        CloudAgent pod = new CloudAgent(jenkins, "pod", "prod");
        vault.setTemporaryOfflineCause(new OfflineCause.ByCLI("test"));
        try {
            jenkins.jenkins.addNode(pod);
            WorkflowRun build = awaitApprovalRequest(planned("pod", stack("prod/pod")));
            approve(build);
            fixture.expect(
                    () -> Stream.of(jenkins.jenkins.getQueue().getItems())
                            .map(Queue.Item::getWhy)
                            .toList()
                            .toString(),
                    "pod has the label of a reserved environment, and is not known to be defined by an administrator");
            assertThat(JenkinsBuildIdentity.guard(build, "pod", true).mayRunOn("prod"))
                    .isFalse();
            assertNothingIssued();

            System.setProperty(AgentOrigin.MORE_CLASSES, "other, " + CloudAgent.class.getName());
            jenkins.jenkins.getQueue().scheduleMaintenance();
            assertThat(JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS)).contains("Running on pod");

            jenkins.jenkins.removeNode(pod);
            jenkins.jenkins.addNode(pod);
            System.clearProperty(AgentOrigin.MORE_CLASSES);
            Node restarted = (Node)
                    new XmlFile(Jenkins.XSTREAM, new File(jenkins.jenkins.getRootDir(), "nodes/pod/config.xml")).read();
            assertThat(AgentOrigin.isDefinedByAdministrator(restarted)).isTrue();
        } finally {
            System.clearProperty(AgentOrigin.MORE_CLASSES);
            jenkins.jenkins.removeNode(pod);
            vault.setTemporaryOfflineCause(null);
        }
    }

    @Test
    void aDirectPushNeedsTheBranchsApprovalsAndThoseOfItsEnvironment() throws Exception {
        WorkflowJob main = fixture.project.getItem("main");
        ((MockAuthorizationStrategy) jenkins.jenkins.getAuthorizationStrategy())
                .grant(Item.BUILD)
                .onItems(main)
                .to("robert");
        String page = main.getUrl() + "stackorder-unapplied/";
        int number = main.getNextBuildNumber();
        String push = scenario.repo
                .on("main")
                .by(scenario.ann)
                .write(stack("prod/direct"))
                .push();
        fixture.finished("main", number);
        fixture.expect(() -> String.valueOf(scenario.repo.checks(push).get("stackorder/unapplied")), "failure");
        SecuredJenkins.call(jenkins, "robert", HttpMethod.POST, page + "plan");
        String plans =
                JenkinsMonorepo.newestRun(fixture.finished("main", number + 1)).id();
        SecuredJenkins.call(jenkins, "robert", HttpMethod.POST, page + "apply?run=" + plans);
        WorkflowRun build = fixture.started("main", number + 2);
        Shell.await("the apply has begun", () -> !RunsAction.of(build).isEmpty() || !build.isLogUpdated());

        assertThat(SecuredJenkins.decide(jenkins, "ann", build, "approve")).contains("ann wrote this change");
        approve(build);
        assertNothingIssued();
        SecuredJenkins.call(
                jenkins,
                "cat",
                HttpMethod.POST,
                SecuredJenkins.decision(build, "approve").replace("=production", "=%23unreviewed"));
        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS)).contains("Running on vault");
        assertThat(scenario.log()).contains("made prod_direct");
        assertThat(audit("credentials_issued").get(0).details())
                .containsEntry("environment", "production")
                .containsEntry("sha", push);
    }
}
