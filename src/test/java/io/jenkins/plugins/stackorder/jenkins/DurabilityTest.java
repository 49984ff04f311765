package io.jenkins.plugins.stackorder.jenkins;

import static io.jenkins.plugins.stackorder.testing.Repo.resource;
import static io.jenkins.plugins.stackorder.testing.Repo.running;
import static org.assertj.core.api.Assertions.assertThat;

import hudson.ExtensionList;
import hudson.model.Cause;
import hudson.model.CauseAction;
import hudson.model.Computer;
import hudson.model.Item;
import hudson.model.Result;
import hudson.model.Slave;
import hudson.model.TaskListener;
import hudson.model.User;
import hudson.security.AuthorizationStrategy;
import hudson.security.SecurityRealm;
import hudson.slaves.DumbSlave;
import hudson.slaves.RetentionStrategy;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.engine.ConsoleProgress;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.EnvironmentGuard;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.LocalJobHost;
import io.jenkins.plugins.stackorder.engine.SharedOutputsAccess;
import io.jenkins.plugins.stackorder.run.ApplyReport;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.testing.HttpBackend;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import jenkins.model.Jenkins;
import org.htmlunit.HttpMethod;
import org.htmlunit.WebRequest;
import org.htmlunit.html.HtmlFormUtil;
import org.htmlunit.html.HtmlPage;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.jenkinsci.plugins.workflow.steps.StepExecution;
import org.jenkinsci.plugins.workflow.steps.TimeoutStepExecution;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.MockAuthorizationStrategy;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

/** Faults in the middle of real applies, on one controller. {@link RestartTest} has its restarts. */
@WithJenkins
class DurabilityTest {
    private static final String PLAN_AND_APPLY = "code(); stackorderPlan(all: true); stackorderApply()";
    private static final String HOLDING = "(local-exec): holding";

    private static JenkinsRule jenkins;

    @TempDir
    Path directory;

    private JenkinsMonorepo monorepo;

    @BeforeAll
    static void startAgent(JenkinsRule rule) throws Exception {
        jenkins = rule;
        rule.waitOnline(rule.createSlave("steady", "", null));
    }

    @AfterAll
    static void stop() throws Exception {
        jenkins.after();
    }

    @BeforeEach
    void writeStacks() {
        monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM);
        monorepo.stack(
                        "vpc",
                        resource("early", "1"),
                        running(
                                "slow",
                                "echo vpc >>'" + monorepo.file("order") + "'; : ${terraform_data.early.id}; "
                                        + monorepo.hold()))
                .stack("app", monorepo.orderLoggingResource("app"));
        monorepo.repo().dependsOn("app", "vpc").commit();
    }

    @AfterEach
    void reset() {
        jenkins.jenkins.setSecurityRealm(SecurityRealm.NO_AUTHENTICATION);
        jenkins.jenkins.setAuthorizationStrategy(AuthorizationStrategy.UNSECURED);
        StackorderConfiguration.get().setAgentTimeoutSeconds(300);
    }

    private WorkflowRun holding(String script) throws Exception {
        WorkflowRun build = monorepo.start(jenkins, script);
        JenkinsMonorepo.awaitLog(build, HOLDING);
        return build;
    }

    private void assertStoppedGracefully(WorkflowRun build) throws IOException {
        assertThat(JenkinsMonorepo.statuses(build)).containsExactly("vpc failed", "app blocked");
        assertThat(monorepo.read("vpc.tfstate")).contains("\"early\"");
        assertThat(monorepo.file(".vpc.tfstate.lock.info")).doesNotExist();
        assertThat(monorepo.read("order")).isEqualTo("vpc\n");
        assertThat(monorepo.locks()).isEmpty();
    }

    private void assertUnknownAndLocked(WorkflowRun build) throws IOException {
        assertThat(JenkinsMonorepo.statuses(build)).containsExactly("vpc unknown", "app blocked");
        assertThat(JenkinsMonorepo.newestRun(build).stack("stacks/vpc").message())
                .contains("Then unlock the stack and plan again.");
        assertThat(monorepo.locks()).containsExactly("stacks/vpc");
    }

    @Test
    void anAbortSignalsTheToolOnceAndWaitsForIt() throws Exception {
        WorkflowRun build = holding("node('steady') { " + PLAN_AND_APPLY + " }");
        assertThat(monorepo.file(".vpc.tfstate.lock.info")).exists();

        build.doStop();
        build.doStop();

        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.ABORTED))
                .contains("Interrupt received")
                .doesNotContain("Two interrupts");
        assertStoppedGracefully(build);
    }

    @Test
    void aTimeoutThatEndsTheStepByForceStillWaitsForTheToolAndRecordsIt() throws Exception {
        monorepo.repo().executable("../slow-terraform", """
                #!/bin/sh
                [ "$1" = apply ] || exec terraform "$@"
                terraform "$@" &
                tool=$!
                trap 'echo signal >>"%s"; kill -TERM $tool' TERM
                while kill -0 $tool 2>/dev/null; do wait $tool; done
                %s
                exit 1
                """.formatted(monorepo.file("signals"), monorepo.hold()));
        WorkflowRun build = holding("env.STACKORDER_TERRAFORM_BIN = '" + monorepo.file("slow-terraform")
                + "'; node('steady') { timeout(60) { " + PLAN_AND_APPLY + " } }");

        expireTimeouts();

        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.ABORTED))
                .contains("Body did not finish within grace period");
        Shell.await("the tool is signalled", () -> !monorepo.read("signals").isEmpty());
        ExtensionList.lookupSingleton(JobRecovery.class).execute(TaskListener.NULL);
        assertThat(JenkinsMonorepo.statuses(build)).contains("vpc applying");
        assertThat(monorepo.locks()).contains("stacks/vpc");

        monorepo.write("go", "");
        monorepo.awaitIdle();
        assertThat(monorepo.read("signals")).isEqualTo("signal\n");
        assertStoppedGracefully(build);
    }

    /** Does what the step's timer would, so that the test need not guess how long a plan takes. */
    private static void expireTimeouts() throws Exception {
        List<TimeoutStepExecution> timeouts = new CopyOnWriteArrayList<>();
        StepExecution.acceptAll(TimeoutStepExecution.class, timeouts::add).get();
        Method cancel = TimeoutStepExecution.class.getDeclaredMethod("cancel");
        cancel.setAccessible(true);
        cancel.invoke(timeouts.get(0));
    }

    @Test
    void aNewerBuildInterruptsGracefullyAndTheJobIsWarned() throws Exception {
        WorkflowRun build = holding("properties([disableConcurrentBuilds(abortPrevious: true)])\n"
                + "if (currentBuild.number == 1) { node('steady') { " + PLAN_AND_APPLY + " } }");

        jenkins.buildAndAssertSuccess(build.getParent());

        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.NOT_BUILT))
                .contains("Leave abortPrevious out in jobs that apply.", "Interrupt received")
                .doesNotContain("Two interrupts");
        assertStoppedGracefully(build);
    }

    @Test
    void aRunGoesOnWhenItsAgentComesBack() throws Exception {
        Computer agent = jenkins.jenkins.getComputer("steady");
        WorkflowRun build = holding("node('steady') { " + PLAN_AND_APPLY + " }");

        agent.disconnect(null).get();
        JenkinsMonorepo.awaitLog(build, "The agent steady is offline. Its tools keep running");
        monorepo.write("go", "");
        Shell.await("the apply ends", () -> !Files.exists(monorepo.file(".vpc.tfstate.lock.info")));
        jenkins.waitOnline((Slave) agent.getNode());

        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS))
                .contains("The run goes on.")
                .contains("(local-exec): released");
        assertThat(monorepo.read("order")).isEqualTo("vpc\napp\n");
    }

    @Test
    void anAgentThatIsGoneLeavesItsStackUnknownAndLockedUntilSomebodyWhoMayUnlocksIt() throws Exception {
        DumbSlave agent = jenkins.createSlave("doomed", "", null);
        agent.setRetentionStrategy(RetentionStrategy.NOOP);
        jenkins.waitOnline(agent);
        StackorderConfiguration.get().setAgentTimeoutSeconds(1);
        WorkflowRun build = holding("node('doomed') { " + PLAN_AND_APPLY + " }");

        agent.toComputer().disconnect(null).get();

        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.FAILURE))
                .contains(
                        "The agent doomed went offline and did not come back", "Then unlock the stack and plan again.");
        assertUnknownAndLocked(build);
        monorepo.write("go", "");
        assertThat(monorepo.build(jenkins, Result.FAILURE, "node('steady') { " + PLAN_AND_APPLY + " }"))
                .contains("the result of its apply is unknown");

        secure();
        WorkflowJob unlock = monorepo.job(jenkins, "stackorderUnlock stacks: ['stacks/vpc'], reason: 'Looked at it'");
        jenkins.assertLogContains(
                "anonymous lacks the Stackorder/Unlock", jenkins.buildAndAssertStatus(Result.FAILURE, unlock));
        jenkins.assertLogContains("reader lacks the Stackorder/Unlock", buildAs("reader", unlock));
        assertThat(monorepo.locks()).containsExactly("stacks/vpc");
        jenkins.assertLogContains("stacks/vpc is unlocked.", buildAs("operator", unlock));
        assertThat(monorepo.locks()).isEmpty();
        assertThat(audit()).contains("operator unlock");
    }

    @Test
    void anAgentThatReturnsLateHasItsResultCollectedAndItsPlanRemoved() throws Exception {
        DumbSlave agent = jenkins.createSlave("late", "", null);
        agent.setRetentionStrategy(RetentionStrategy.NOOP);
        jenkins.waitOnline(agent);
        StackorderConfiguration.get().setAgentTimeoutSeconds(1);
        WorkflowRun build = holding("node('late') { " + PLAN_AND_APPLY + " }");
        agent.toComputer().disconnect(null).get();
        JenkinsMonorepo.finish(jenkins, build, Result.FAILURE);
        assertUnknownAndLocked(build);

        jenkins.waitOnline(agent);
        monorepo.write("go", "");

        monorepo.awaitCleanUp();
        assertThat(JenkinsMonorepo.statuses(build)).containsExactly("vpc applied", "app skipped");
        assertThat(monorepo.locks()).isEmpty();
        assertThat(agent.getRootPath().list("**/plan.tfplan")).isEmpty();
        assertThat(audit()).contains("stackorder late_result");
    }

    private static void secure() {
        jenkins.jenkins.setSecurityRealm(jenkins.createDummySecurityRealm());
        jenkins.jenkins.setAuthorizationStrategy(new MockAuthorizationStrategy()
                .grant(Jenkins.READ, Item.READ, Item.BUILD)
                .everywhere()
                .to("reader", "operator")
                .grant(StackorderConfiguration.UNLOCK)
                .everywhere()
                .to("operator")
                .grant(Jenkins.ADMINISTER)
                .everywhere()
                .to("admin"));
    }

    private static WorkflowRun buildAs(String user, WorkflowJob job) throws Exception {
        User.getById(user, true);
        return job.scheduleBuild2(0, new CauseAction(new Cause.UserIdCause(user)))
                .get();
    }

    private List<String> audit() throws IOException {
        return monorepo.records().audit().newest(100).stream()
                .filter(entry -> entry.target().startsWith(monorepo.name()))
                .map(entry -> entry.actor() + " " + entry.action())
                .toList();
    }

    @Test
    void theToolOfAKilledBuildIsStoppedAndRecordedAndDeletingTheBuildLosesNothing() throws Exception {
        WorkflowRun build = holding("node('steady') { " + PLAN_AND_APPLY + " }");

        build.doKill();

        JenkinsMonorepo.finish(jenkins, build, Result.ABORTED);
        monorepo.awaitIdle();
        assertStoppedGracefully(build);
        assertThat(ApplyReport.of(JenkinsMonorepo.newestRun(build))
                        .orElseThrow()
                        .counts()
                        .failed())
                .isEqualTo(1);

        build.delete();
        build.getParent().delete();
        ExtensionList.lookupSingleton(JobRecovery.class).execute(TaskListener.NULL);
        assertStoppedGracefully(build);
        assertThat(audit()).contains("jenkins manual_apply");
    }

    @Test
    void aStateThatTheBackendRefusesIsRescuedForAdministratorsAlone() throws Exception {
        try (HttpBackend backend = new HttpBackend()) {
            backend.refuseWrites(true);
            monorepo.stack("vpc", resource("early", "1"))
                    .repo()
                    .write("stackorder.yaml", "stacks: {backends: [local, http]}\n")
                    .write("stacks/vpc/backend.tf", backend.block())
                    .commit();
            WorkflowRun build = monorepo.start(jenkins, "node('steady') { " + PLAN_AND_APPLY + " }");
            assertThat(JenkinsMonorepo.finish(jenkins, build, Result.FAILURE)).contains("was rescued");
            assertUnknownAndLocked(build);
            assertThat(JenkinsMonorepo.page(jenkins, build.getUrl() + "stackorder/"))
                    .contains("/manage/stackorder-rescue/");
            String download = "manage/stackorder-rescue/download?repo=" + monorepo.name() + "&stack=stacks/vpc&run="
                    + JenkinsMonorepo.newestRun(build).id();
            build.getParent().delete();
            secure();

            try (JenkinsRule.WebClient operator = client("operator");
                    JenkinsRule.WebClient admin = client("admin")) {
                operator.assertFails("stackorder-rescue/", 403);
                WebRequest post =
                        new WebRequest(new URL(jenkins.getURL(), download.replace("manage/", "")), HttpMethod.POST);
                assertThat(operator.getPage(post).getWebResponse().getStatusCode())
                        .isEqualTo(403);
                admin.assertFails(download, 405);
                assertThat(audit()).noneMatch(entry -> entry.contains("state_rescued"));

                HtmlPage page = admin.goTo("manage/stackorder-rescue/");
                assertThat(HtmlFormUtil.submit(page.getFormByName("download"))
                                .getWebResponse()
                                .getContentAsString())
                        .contains("\"lineage\"", "\"early\"");

                backend.refuseWrites(false);
                backend.leaveLock("left-behind");
                for (String action : List.of("push", "freeLock")) {
                    post.setUrl(new URL(
                            jenkins.getURL(), download.replace("manage/", "").replace("download", action)));
                    assertThat(operator.getPage(post).getWebResponse().getStatusCode())
                            .isEqualTo(403);
                }
                assertThat(monorepo.recover(admin, "push", Map.of("reason", "outage")))
                        .contains("Error acquiring the state lock", "left-behind");
                Map<String, String> lock = Map.of("stack", "stacks/vpc", "lock", "left-behind", "reason", "killed");
                assertThat(monorepo.recover(admin, "freeLock", lock)).contains("was freed");
                assertThat(monorepo.recover(admin, "push", Map.of("reason", "outage")))
                        .contains("was pushed");
            }
            assertThat(backend.state()).contains("\"early\"");
            assertThat(monorepo.records().locks()).hasSize(1);
            assertThat(audit()).contains("admin state_rescued", "admin state_unlocked", "admin state_pushed");
        }
    }

    private static JenkinsRule.WebClient client(String user) {
        return jenkins.createWebClient()
                .withJavaScriptEnabled(false)
                .withThrowExceptionOnFailingStatusCode(false)
                .withBasicApiToken(User.getById(user, true));
    }

    @Test
    void recoveryEndsTheRunsOfVanishedBuildsAndDeletesOldPlansButNoRescuedState() throws Exception {
        RepoStore records = monorepo.records();
        LocalJobHost host =
                new LocalJobHost(monorepo.repo().root(), monorepo.file("scratch"), Shell.environment(directory));
        List<String> runs = new ArrayList<>();
        for (String worker : List.of("jenkins:1:7:deleted#1", "cli-1234")) {
            ExecutionContext context = new ExecutionContext(
                    worker,
                    host,
                    0,
                    false,
                    "",
                    new ConsoleProgress(line -> {}, plan -> {}),
                    EnvironmentGuard.NONE,
                    SharedOutputsAccess.NONE);
            Engine engine = new Engine(
                    StackorderConfiguration.get().store(), context, new RunOrigin("somebody", ""), monorepo.name());
            runs.add(engine.plan(Mode.PLAN, new Selection.All()).run().id());
        }
        String old = new UUID(Instant.now().minus(31, ChronoUnit.DAYS).toEpochMilli() << 16 | 0x7000, 1).toString();
        for (Artifacts.ArtifactKind kind : List.of(Artifacts.ArtifactKind.PLAN, Artifacts.ArtifactKind.RESCUED_STATE)) {
            records.artifacts().put(old, "stacks/vpc", kind, InputStream.nullInputStream());
        }
        records.artifacts().put(runs.get(0), "stacks/vpc", Artifacts.ArtifactKind.PLAN, InputStream.nullInputStream());

        ExtensionList.lookupSingleton(JobRecovery.class).execute(TaskListener.NULL);

        assertThat(records.runs().active()).containsExactly(runs.get(1));
        assertThat(records.artifacts().has(old, "stacks/vpc", Artifacts.ArtifactKind.PLAN))
                .isFalse();
        assertThat(records.artifacts().has(old, "stacks/vpc", Artifacts.ArtifactKind.RESCUED_STATE))
                .isTrue();
        assertThat(records.artifacts().has(runs.get(0), "stacks/vpc", Artifacts.ArtifactKind.PLAN))
                .isTrue();
    }
}
