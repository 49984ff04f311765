package io.jenkins.plugins.stackorder.jenkins;

import static io.jenkins.plugins.stackorder.testing.Repo.from;
import static io.jenkins.plugins.stackorder.testing.Repo.output;
import static io.jenkins.plugins.stackorder.testing.Repo.resource;
import static io.jenkins.plugins.stackorder.testing.Repo.running;
import static org.assertj.core.api.Assertions.assertThat;

import hudson.FilePath;
import hudson.model.Result;
import hudson.plugins.git.BranchSpec;
import hudson.plugins.git.GitSCM;
import hudson.slaves.DumbSlave;
import hudson.slaves.WorkspaceList;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.migrate.InitResult;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jenkinsci.plugins.workflow.cps.CpsScmFlowDefinition;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

/** The steps on real agents and real tools. The tests share one controller, and each has a repository of its own. */
@WithJenkins
class PlanAndApplyTest {
    private static JenkinsRule jenkins;

    @TempDir
    Path directory;

    @BeforeAll
    static void startAgents(JenkinsRule rule) throws Exception {
        jenkins = rule;
        List<DumbSlave> agents = List.of(rule.createSlave("one", "", null), rule.createSlave("two", "", null));
        for (DumbSlave agent : agents) {
            rule.waitOnline(agent);
        }
    }

    @AfterAll
    static void stop() throws Exception {
        jenkins.after();
    }

    private JenkinsMonorepo pair(String first) {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM);
        monorepo.stack("vpc", first).stack("app", monorepo.orderLoggingResource("app"));
        monorepo.repo().dependsOn("app", "vpc").commit();
        return monorepo;
    }

    private JenkinsMonorepo chain(Tool tool) {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, tool);
        vpc(monorepo, "first")
                .stack(
                        "db",
                        monorepo.reads("vpc"),
                        monorepo.orderLoggingResource("db"),
                        resource("db", from("vpc", "id")),
                        output("id", "terraform_data.db.id"))
                .stack(
                        "app",
                        monorepo.reads("db"),
                        monorepo.orderLoggingResource("app"),
                        resource("app", from("db", "id")))
                .repo()
                .commit();
        return monorepo;
    }

    private static JenkinsMonorepo vpc(JenkinsMonorepo monorepo, String version) {
        return monorepo.stack(
                "vpc",
                monorepo.orderLoggingResource("vpc"),
                resource("vpc", '"' + version + '"'),
                output("id", "terraform_data.vpc.id"));
    }

    @ParameterizedTest
    @EnumSource(names = {"TERRAFORM", "TOFU"})
    void plansANewChainOnOneAgentAndAppliesItInOrderOnAnother(Tool tool) throws Exception {
        JenkinsMonorepo monorepo = chain(tool);
        WorkflowRun build = monorepo.start(jenkins, """
                def run
                node('one') { code(); run = stackorderPlan(all: true) }
                input "Apply ${run.stacks[0].key}, ${run.has_changes}, ${run.stacks[2].look_ahead}, ${run.stacks[0].summary.adds}?"
                node('two') { code(); echo "Result: ${stackorderApply().status}" }
                """);
        jenkins.waitForMessage("Apply stacks/vpc, true, true, 2?", build);

        assertThat(monorepo.read("order")).isEmpty();
        List<String> stored = storedFiles(JenkinsMonorepo.newestRun(build).id(), ".enc");
        assertThat(stored)
                .isNotEmpty()
                .allSatisfy(content ->
                        assertThat(content).startsWith("STACKORDER").doesNotContain("tfplan", "terraform_data"));

        JenkinsMonorepo.proceed(jenkins, build, "Apply stacks/vpc");
        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS))
                .contains("[stacks/app] Apply complete!", "Result: applied");
        assertThat(monorepo.read("order")).isEqualTo("vpc\ndb\napp\n");
        assertThat(JenkinsMonorepo.newestRun(build)
                        .stack("stacks/app")
                        .plan()
                        .facts()
                        .toolVersion())
                .isNotEmpty();
        assertThat(monorepo.locks()).isEmpty();
        FilePath workspace = jenkins.jenkins.getNode("two").getWorkspaceFor(build.getParent());
        assertThat(WorkspaceList.tempDir(workspace).child("stackorder").list()).isEmpty();
    }

    private static List<String> storedFiles(String run, String suffix) throws IOException {
        List<String> contents = new ArrayList<>();
        try (Stream<Path> files =
                Files.walk(jenkins.jenkins.getRootDir().toPath().resolve("stackorder"))) {
            for (Path file : files.filter(path ->
                            path.toString().contains(run) && path.toString().endsWith(suffix))
                    .toList()) {
                contents.add(Files.readString(file, StandardCharsets.ISO_8859_1));
            }
        }
        return contents;
    }

    @Test
    void theNextBuildPlansWhatThePushChangedAndShowsAReplacementTwoHopsDown() throws Exception {
        JenkinsMonorepo monorepo = chain(Tool.TERRAFORM);
        monorepo.stack("other", resource("other", "1")).repo().commit();
        WorkflowJob job = monorepo.job(jenkins, """
                node('one') {
                    code()
                    stackorderPlan(all: currentBuild.number == 1)
                    if (currentBuild.number == 1) { stackorderApply() }
                }
                """);
        jenkins.buildAndAssertSuccess(job);
        vpc(monorepo, "second").repo().commit();

        WorkflowRun build = jenkins.buildAndAssertSuccess(job);

        jenkins.assertLogContains("the job's previous successful commit", build);
        assertThat(JenkinsMonorepo.statuses(build)).containsExactly("vpc planned", "db planned", "app planned");
        assertThat(JenkinsMonorepo.page(jenkins, build.getUrl() + "stackorder/"))
                .contains(
                        "data-wave=\"2\"",
                        "terraform_data.app must be replaced",
                        "look-ahead",
                        "against what stacks/db (id) will output",
                        "1 to replace");
        assertThat(JenkinsMonorepo.page(jenkins, build.getUrl())).contains("Changes in 3 stacks (3 planned).");

        monorepo.repo().commit();
        jenkins.assertLogContains("3 plans reused", jenkins.buildAndAssertSuccess(job));
    }

    @Test
    void withNoGitHubSourceStackorderPlansWhatChangedSinceItsLastBuild() throws Exception {
        JenkinsMonorepo monorepo = pair(resource("vpc", "1"));
        WorkflowJob job = monorepo.job(
                jenkins, "node('one') { code(); stackorder(); if (currentBuild.number == 1) { stackorderApply() } }");
        assertThat(JenkinsMonorepo.statuses(jenkins.buildAndAssertSuccess(job)))
                .containsExactly("vpc applied", "app applied");
        monorepo.stack("app", resource("app", "2")).repo().commit();

        assertThat(JenkinsMonorepo.statuses(jenkins.buildAndAssertSuccess(job))).containsExactly("app planned");
    }

    @Test
    void neitherAPlanAloneNorAFailedApplyIsForgottenByLaterBuilds() throws Exception {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM);
        monorepo.stack("old", resource("old", "1")).repo().commit();
        WorkflowJob job = monorepo.job(jenkins, """
                node('one') {
                    code()
                    echo "scan: ${stackorderScan().affected.collect { it.key }}"
                    stackorderPlan(all: currentBuild.number == 1)
                    if (currentBuild.number in [2, 4, 5]) { stackorderApply() }
                }
                """);
        jenkins.buildAndAssertSuccess(job);
        assertThat(JenkinsMonorepo.statuses(jenkins.buildAndAssertSuccess(job))).containsExactly("old applied");

        monorepo.stack("new", resource("new", "1")).repo().commit();
        assertThat(JenkinsMonorepo.statuses(jenkins.buildAndAssertSuccess(job))).containsExactly("new planned");

        monorepo.stack("old", resource("old", "2"), running("broken", "exit 1"))
                .repo()
                .commit();
        assertThat(JenkinsMonorepo.statuses(jenkins.buildAndAssertStatus(Result.FAILURE, job)))
                .containsExactly("new applied", "old failed");

        monorepo.repo().git("revert", "--no-edit", "HEAD");
        WorkflowRun reverted = jenkins.buildAndAssertSuccess(job);
        jenkins.assertLogContains("scan: [stacks/new, stacks/old]", reverted);
        assertThat(JenkinsMonorepo.statuses(reverted)).containsExactly("new applied", "old applied");
        assertThat(monorepo.read("old.tfstate")).doesNotContain("broken");

        assertThat(JenkinsMonorepo.statuses(jenkins.buildAndAssertSuccess(job))).isEmpty();
    }

    @Test
    void aBranchThatLacksTheDefaultBranchsChangeToAStackIsNotApplied() throws Exception {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM);
        monorepo.stack("app", resource("app", "1")).repo().commit().git("branch", "behind");
        monorepo.stack("app", resource("app", "2")).repo().commit();

        String log = monorepo.build(
                jenkins, Result.FAILURE, """
                node('one') {
                    git url: '%s', branch: 'behind'
                    stackorderPlan(all: true)
                    stackorderApply()
                }
                """.formatted(monorepo.repo().root()));

        assertThat(log).contains("Nothing was applied: origin/main has changes to stacks/app that this commit lacks");
        assertThat(monorepo.read("app.tfstate")).isEmpty();
    }

    @Test
    void aFailureBlocksItsDependentsOnly() throws Exception {
        JenkinsMonorepo monorepo = pair(running("broken", "echo no capacity; exit 1"));
        monorepo.stack("dns", monorepo.orderLoggingResource("dns")).repo().commit();

        WorkflowRun build =
                monorepo.start(jenkins, "node('one') { code(); stackorderPlan(all: true); stackorderApply() }");

        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.FAILURE))
                .contains(
                        "no capacity",
                        "blocked by stacks/vpc",
                        "ERROR: The apply failed (1 applied, 1 failed, 1 blocked).")
                .doesNotContain("\tat ");
        assertThat(monorepo.read("order")).isEqualTo("dns\n");
        assertThat(monorepo.locks()).isEmpty();
    }

    @Test
    void aSecondJobMeetsTheLock() throws Exception {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM);
        monorepo.stack("vpc", running("slow", monorepo.hold())).repo().commit();
        WorkflowRun second = monorepo.start(
                jenkins, "node('two') { code(); stackorderPlan(all: true); input 'Ready?'; stackorderApply() }");
        jenkins.waitForMessage("Ready?", second);
        WorkflowRun first =
                monorepo.start(jenkins, "node('one') { code(); stackorderPlan(all: true); stackorderApply() }");
        jenkins.waitForMessage("(local-exec): holding", first);

        JenkinsMonorepo.proceed(jenkins, second, "Ready?");

        assertThat(JenkinsMonorepo.finish(jenkins, second, Result.FAILURE))
                .contains("ERROR: Nothing was applied:", "stacks/vpc is locked by " + first.getExternalizableId());
        monorepo.write("go", "");
        JenkinsMonorepo.finish(jenkins, first, Result.SUCCESS);
    }

    @Test
    void aPlanOfAnotherCommitIsRefused() throws Exception {
        JenkinsMonorepo monorepo = pair(resource("vpc", "1"));
        WorkflowRun build = monorepo.start(
                jenkins,
                "node('one') { code(); stackorderPlan(all: true); input 'Ready?'; code(); stackorderApply() }");
        jenkins.waitForMessage("Ready?", build);
        monorepo.repo().commit();

        JenkinsMonorepo.proceed(jenkins, build, "Ready?");

        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.FAILURE))
                .contains("ERROR: The plan is stale: it is of commit");
        assertThat(monorepo.read("vpc.tfstate")).isEmpty();
    }

    @Test
    void aValueThatChangesAfterReviewStopsTheStackAndASecondApplyGoesOn() throws Exception {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM);
        monorepo.write("size", "small");
        monorepo.stack("vpc", resource("vpc", "1"), output("id", "terraform_data.vpc.id"))
                .stack(
                        "db",
                        monorepo.reads("vpc"),
                        resource("db", "[" + from("vpc", "id") + ", file(\"" + monorepo.file("size") + "\")]"))
                .repo()
                .commit();
        WorkflowRun build = monorepo.start(jenkins, """
                node('one') {
                    code()
                    stackorderPlan(all: true)
                    input 'Reviewed?'
                    def run = stackorderApply(failBuild: false)
                    while (run.needs_review) {
                        input "Again, for ${run.stacks[1].status}?"
                        run = stackorderApply(failBuild: false)
                    }
                    echo "Result: ${run.status}"
                }
                """);
        jenkins.waitForMessage("Reviewed?", build);
        monorepo.write("size", "huge");
        JenkinsMonorepo.proceed(jenkins, build, "Reviewed?");

        jenkins.waitForMessage("Again, for changed?", build);
        assertThat(monorepo.read("db.tfstate")).doesNotContain("huge");
        assertThat(JenkinsMonorepo.page(jenkins, build.getUrl() + "stackorder/"))
                .contains("Its new plan goes beyond the reviewed one.", "huge");

        JenkinsMonorepo.proceed(jenkins, build, "Again");
        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS)).contains("Result: applied");
        assertThat(monorepo.read("db.tfstate")).contains("huge");
    }

    @Test
    void aSensitiveOutputIsInNoLogPageOrRecordAndUsersTextStaysText() throws Exception {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM);
        monorepo.stack("vault", "output \"key\" {\n  value = \"hunter2-horse-battery\"\n  sensitive = true\n}\n")
                .stack(
                        "app",
                        monorepo.reads("vault"),
                        resource("app", from("vault", "key")),
                        resource("tag", "\"<script>alert(1)</script>\""))
                .repo()
                .commit();

        WorkflowRun build = monorepo.start(jenkins, """
                node('one') { code(); stackorderPlan(all: true, verbose: true) }
                stackorderCheck stack: 'stacks/app', name: 'cost', status: 'warn', summary: '<img src=x>', details: '</pre><b>dear'
                node('one') { stackorderApply(verbose: true) }
                """);

        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS)).doesNotContain("hunter2");
        assertThat(monorepo.read("app.tfstate")).contains("hunter2");
        assertThat(JenkinsMonorepo.page(jenkins, build.getUrl() + "stackorder/"))
                .contains("terraform_data.app will be created", "&lt;script>alert(1)", "&lt;img src=x>", "cost: warn")
                .doesNotContain("hunter2", "<script>alert", "<img src=x", "<b>dear");
        for (RunLink run : RunsAction.of(build)) {
            assertThat(storedFiles(run.id(), ".json")).isNotEmpty().noneMatch(content -> content.contains("hunter2"));
        }
    }

    @Test
    void aDeclarativePipelineScansPlansChecksAppliesAndLooksForDrift() throws Exception {
        JenkinsMonorepo monorepo = pair(resource("vpc", "1"));

        String log = monorepo.build(jenkins, Result.SUCCESS, """
                pipeline {
                    agent { label 'one' }
                    stages {
                        stage('Plan') {
                            steps {
                                code()
                                script { echo "Waves: ${stackorderScan(all: true).waves}" }
                                stackorderPlan all: true, parallel: 2
                                stackorderCheck stack: 'stacks/app', name: 'policy', status: 'fail'
                            }
                        }
                        stage('Apply') {
                            steps {
                                catchError(buildResult: 'SUCCESS') { stackorderApply() }
                                stackorderApply stacks: ['stacks/vpc']
                                script { echo "Drift: ${stackorderDrift().stacks.collect { it.has_changes }}" }
                                stackorderUnlock stacks: ['stacks/vpc']
                            }
                        }
                    }
                }
                """);

        assertThat(log)
                .contains(
                        "Waves: [[stacks/vpc], [stacks/app]]",
                        "stacks/app fails the check policy",
                        "Drift: [false, true]",
                        "stacks/vpc was not locked");
    }

    @Test
    void theJenkinsfileThatInitWritesRuns() throws Exception {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM);
        InitResult.run(monorepo.repo().root());
        monorepo.repo().commit();
        WorkflowJob job = monorepo.job(jenkins, "");
        GitSCM scm = new GitSCM(
                GitSCM.createRepoList(monorepo.repo().root().toString(), null),
                List.of(new BranchSpec("*/main")),
                null,
                null,
                List.of());
        job.setDefinition(new CpsScmFlowDefinition(scm, "Jenkinsfile"));
        jenkins.assertLogContains(
                "no earlier plan of the default branch. Taking every stack", jenkins.buildAndAssertSuccess(job));
        monorepo.stack("vpc", monorepo.orderLoggingResource("vpc")).repo().commit();

        WorkflowRun build = job.scheduleBuild2(0).waitForStart();
        JenkinsMonorepo.proceed(jenkins, build, "Apply?");

        JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS);
        assertThat(monorepo.read("order")).isEqualTo("vpc\n");
    }

    @Test
    void aPullRequestIsComparedWithItsTargetAndALostBaseTakesEveryStack() throws Exception {
        JenkinsMonorepo monorepo = pair(resource("vpc", "1"));
        monorepo.repo().git("branch", "release");
        monorepo.stack("app", resource("app", "2")).repo().commit();

        String log = monorepo.build(jenkins, Result.SUCCESS, """
                node('one') {
                    code()
                    withEnv(['CHANGE_TARGET=release']) { echo "Target: ${stackorderScan().waves}" }
                    withEnv(['GIT_PREVIOUS_SUCCESSFUL_COMMIT=' + 'a' * 40]) { echo "Lost: ${stackorderScan(graph: true).graph.stacks.size()}" }
                }
                """);

        assertThat(log)
                .contains("Target: [[stacks/app]]", "is not in this clone's history. Taking every stack", "Lost: 2");
    }

    @Test
    void mistakesGetOneClearMessage() throws Exception {
        JenkinsMonorepo monorepo = pair(resource("vpc", "1"));

        String log = monorepo.build(jenkins, Result.SUCCESS, """
                def attempt(body) { catchError(buildResult: 'SUCCESS') { body() } }
                attempt { stackorderCheck stack: 'stacks/vpc', name: 'cost', status: 'pass' }
                node('one') {
                    attempt { stackorderPlan all: true }
                    code()
                    attempt { stackorderPlan stacks: ['stacks/vpx'] }
                    attempt { stackorderPlan base: 'mian' }
                    attempt { stackorderPlan all: true, base: 'main' }
                    attempt { stackorderPlan parallel: 0 }
                    attempt { stackorderApply stacks: [] }
                    attempt { stackorderApply() }
                    withEnv(['STACKORDER_TERRAFORM_BIN=/nowhere/terraform']) { attempt { stackorderPlan all: true } }
                    writeFile file: 'stacks/vpc/.stackorder.yaml', text: 'depends_on: [stacks/app]'
                    attempt { stackorderScan all: true }
                    writeFile file: 'stackorder.yaml', text: 'tol: tofu'
                    attempt { stackorderPlan all: true }
                }
                """);

        assertThat(log)
                .containsSubsequence(
                        "ERROR: This needs the repository's checkout.",
                        "does not exist. Check the repository out first",
                        "stacks/vpx",
                        "ERROR: The base \"mian\" is no branch",
                        "ERROR: all: true selects every stack.",
                        "ERROR: parallel is 0.",
                        "ERROR: stacks is empty",
                        "ERROR: There is no plan of commit",
                        "ERROR: STACKORDER_TERRAFORM_BIN names /nowhere/terraform",
                        "stacks/app -> stacks/vpc",
                        "ERROR: stackorder.yaml:1")
                .doesNotContain("\tat ", "Exception");
    }
}
