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
import io.jenkins.plugins.stackorder.setup.Setup;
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

    private Estate pair(String first) {
        Estate estate = new Estate(directory, Tool.TERRAFORM);
        estate.stack("vpc", first).stack("app", estate.noting("app"));
        estate.repo().dependsOn("app", "vpc").commit();
        return estate;
    }

    private Estate chain(Tool tool) {
        Estate estate = new Estate(directory, tool);
        vpc(estate, "first")
                .stack(
                        "db",
                        estate.reads("vpc"),
                        estate.noting("db"),
                        resource("db", from("vpc", "id")),
                        output("id", "terraform_data.db.id"))
                .stack("app", estate.reads("db"), estate.noting("app"), resource("app", from("db", "id")))
                .repo()
                .commit();
        return estate;
    }

    private static Estate vpc(Estate estate, String version) {
        return estate.stack(
                "vpc",
                estate.noting("vpc"),
                resource("vpc", '"' + version + '"'),
                output("id", "terraform_data.vpc.id"));
    }

    @ParameterizedTest
    @EnumSource(names = {"TERRAFORM", "TOFU"})
    void plansANewChainOnOneAgentAndAppliesItInOrderOnAnother(Tool tool) throws Exception {
        Estate estate = chain(tool);
        WorkflowRun build = estate.start(jenkins, """
                def run
                node('one') { code(); run = stackorderPlan(all: true) }
                input "Apply ${run.stacks[0].key}, ${run.has_changes}, ${run.stacks[2].look_ahead}, ${run.stacks[0].summary.adds}?"
                node('two') { code(); echo "Result: ${stackorderApply().status}" }
                """);
        jenkins.waitForMessage("Apply stacks/vpc, true, true, 2?", build);

        assertThat(estate.read("order")).isEmpty();
        List<String> stored = storedFiles(Estate.newestRun(build).id(), ".enc");
        assertThat(stored)
                .isNotEmpty()
                .allSatisfy(content ->
                        assertThat(content).startsWith("STACKORDER").doesNotContain("tfplan", "terraform_data"));

        Estate.proceed(jenkins, build, "Apply stacks/vpc");
        assertThat(Estate.finish(jenkins, build, Result.SUCCESS))
                .contains("[stacks/app] Apply complete!", "Result: applied");
        assertThat(estate.read("order")).isEqualTo("vpc\ndb\napp\n");
        assertThat(Estate.newestRun(build).stack("stacks/app").plan().facts().toolVersion())
                .isNotEmpty();
        assertThat(estate.locks()).isEmpty();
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
        Estate estate = chain(Tool.TERRAFORM);
        estate.stack("other", resource("other", "1")).repo().commit();
        WorkflowJob job = estate.job(jenkins, """
                node('one') {
                    code()
                    stackorderPlan(all: currentBuild.number == 1)
                    if (currentBuild.number == 1) { stackorderApply() }
                }
                """);
        jenkins.buildAndAssertSuccess(job);
        vpc(estate, "second").repo().commit();

        WorkflowRun build = jenkins.buildAndAssertSuccess(job);

        jenkins.assertLogContains("the job's previous successful commit", build);
        assertThat(Estate.statuses(build)).containsExactly("vpc planned", "db planned", "app planned");
        assertThat(Estate.page(jenkins, build.getUrl() + "stackorder/"))
                .contains(
                        "data-wave=\"2\"",
                        "terraform_data.app must be replaced",
                        "look-ahead",
                        "against what stacks/db (id) will output",
                        "1 to replace");
        assertThat(Estate.page(jenkins, build.getUrl())).contains("Changes in 3 stacks (3 planned).");
    }

    @Test
    void withNoGitHubSourceStackorderPlansWhatChangedSinceItsLastBuild() throws Exception {
        Estate estate = pair(resource("vpc", "1"));
        WorkflowJob job = estate.job(jenkins, "node('one') { code(); stackorder() }");
        jenkins.buildAndAssertSuccess(job);
        estate.stack("app", resource("app", "2")).repo().commit();

        assertThat(Estate.statuses(jenkins.buildAndAssertSuccess(job))).containsExactly("app planned");
    }

    @Test
    void neitherAPlanAloneNorAFailedApplyIsForgottenByLaterBuilds() throws Exception {
        Estate estate = new Estate(directory, Tool.TERRAFORM);
        estate.stack("old", resource("old", "1")).repo().commit();
        WorkflowJob job = estate.job(jenkins, """
                node('one') {
                    code()
                    echo "scan: ${stackorderScan().affected.collect { it.key }}"
                    stackorderPlan(all: currentBuild.number == 1)
                    if (currentBuild.number in [2, 4, 5]) { stackorderApply() }
                }
                """);
        jenkins.buildAndAssertSuccess(job);
        assertThat(Estate.statuses(jenkins.buildAndAssertSuccess(job))).containsExactly("old applied");

        estate.stack("new", resource("new", "1")).repo().commit();
        assertThat(Estate.statuses(jenkins.buildAndAssertSuccess(job))).containsExactly("new planned");

        estate.stack("old", resource("old", "2"), running("broken", "exit 1"))
                .repo()
                .commit();
        assertThat(Estate.statuses(jenkins.buildAndAssertStatus(Result.FAILURE, job)))
                .containsExactly("new applied", "old failed");

        estate.repo().git("revert", "--no-edit", "HEAD");
        WorkflowRun reverted = jenkins.buildAndAssertSuccess(job);
        jenkins.assertLogContains("scan: [stacks/new, stacks/old]", reverted);
        assertThat(Estate.statuses(reverted)).containsExactly("new applied", "old applied");
        assertThat(estate.read("old.tfstate")).doesNotContain("broken");

        assertThat(Estate.statuses(jenkins.buildAndAssertSuccess(job))).isEmpty();
    }

    @Test
    void aBranchThatLacksTheDefaultBranchsChangeToAStackIsNotApplied() throws Exception {
        Estate estate = new Estate(directory, Tool.TERRAFORM);
        estate.stack("app", resource("app", "1")).repo().commit().git("branch", "behind");
        estate.stack("app", resource("app", "2")).repo().commit();

        String log = estate.build(
                jenkins, Result.FAILURE, """
                node('one') {
                    git url: '%s', branch: 'behind'
                    stackorderPlan(all: true)
                    stackorderApply()
                }
                """.formatted(estate.repo().root()));

        assertThat(log).contains("Nothing was applied: origin/main has changes to stacks/app that this commit lacks");
        assertThat(estate.read("app.tfstate")).isEmpty();
    }

    @Test
    void aFailureBlocksItsDependentsOnly() throws Exception {
        Estate estate = pair(running("broken", "echo no capacity; exit 1"));
        estate.stack("dns", estate.noting("dns")).repo().commit();

        WorkflowRun build =
                estate.start(jenkins, "node('one') { code(); stackorderPlan(all: true); stackorderApply() }");

        assertThat(Estate.finish(jenkins, build, Result.FAILURE))
                .contains(
                        "no capacity",
                        "blocked by stacks/vpc",
                        "ERROR: The apply failed (1 applied, 1 failed, 1 blocked).")
                .doesNotContain("\tat ");
        assertThat(estate.read("order")).isEqualTo("dns\n");
        assertThat(estate.locks()).isEmpty();
    }

    @Test
    void aSecondJobMeetsTheLock() throws Exception {
        Estate estate = new Estate(directory, Tool.TERRAFORM);
        estate.stack("vpc", running("slow", estate.hold())).repo().commit();
        WorkflowRun second = estate.start(
                jenkins, "node('two') { code(); stackorderPlan(all: true); input 'Ready?'; stackorderApply() }");
        jenkins.waitForMessage("Ready?", second);
        WorkflowRun first =
                estate.start(jenkins, "node('one') { code(); stackorderPlan(all: true); stackorderApply() }");
        jenkins.waitForMessage("(local-exec): holding", first);

        Estate.proceed(jenkins, second, "Ready?");

        assertThat(Estate.finish(jenkins, second, Result.FAILURE))
                .contains("ERROR: Nothing was applied:", "stacks/vpc is locked by " + first.getExternalizableId());
        estate.write("go", "");
        Estate.finish(jenkins, first, Result.SUCCESS);
    }

    @Test
    void aPlanOfAnotherCommitIsRefused() throws Exception {
        Estate estate = pair(resource("vpc", "1"));
        WorkflowRun build = estate.start(
                jenkins,
                "node('one') { code(); stackorderPlan(all: true); input 'Ready?'; code(); stackorderApply() }");
        jenkins.waitForMessage("Ready?", build);
        estate.repo().commit();

        Estate.proceed(jenkins, build, "Ready?");

        assertThat(Estate.finish(jenkins, build, Result.FAILURE)).contains("ERROR: The plan is stale: it is of commit");
        assertThat(estate.read("vpc.tfstate")).isEmpty();
    }

    @Test
    void aValueThatChangesAfterReviewStopsTheStackAndASecondApplyGoesOn() throws Exception {
        Estate estate = new Estate(directory, Tool.TERRAFORM);
        estate.write("size", "small");
        estate.stack("vpc", resource("vpc", "1"), output("id", "terraform_data.vpc.id"))
                .stack(
                        "db",
                        estate.reads("vpc"),
                        resource("db", "[" + from("vpc", "id") + ", file(\"" + estate.file("size") + "\")]"))
                .repo()
                .commit();
        WorkflowRun build = estate.start(jenkins, """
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
        estate.write("size", "huge");
        Estate.proceed(jenkins, build, "Reviewed?");

        jenkins.waitForMessage("Again, for changed?", build);
        assertThat(estate.read("db.tfstate")).doesNotContain("huge");
        assertThat(Estate.page(jenkins, build.getUrl() + "stackorder/"))
                .contains("Its new plan goes beyond the reviewed one.", "huge");

        Estate.proceed(jenkins, build, "Again");
        assertThat(Estate.finish(jenkins, build, Result.SUCCESS)).contains("Result: applied");
        assertThat(estate.read("db.tfstate")).contains("huge");
    }

    @Test
    void aSensitiveOutputIsInNoLogPageOrRecordAndUsersTextStaysText() throws Exception {
        Estate estate = new Estate(directory, Tool.TERRAFORM);
        estate.stack("vault", "output \"key\" {\n  value = \"hunter2-horse-battery\"\n  sensitive = true\n}\n")
                .stack(
                        "app",
                        estate.reads("vault"),
                        resource("app", from("vault", "key")),
                        resource("tag", "\"<script>alert(1)</script>\""))
                .repo()
                .commit();

        WorkflowRun build = estate.start(jenkins, """
                node('one') { code(); stackorderPlan(all: true, verbose: true) }
                stackorderCheck stack: 'stacks/app', name: 'cost', status: 'warn', summary: '<img src=x>', details: '</pre><b>dear'
                node('one') { stackorderApply(verbose: true) }
                """);

        assertThat(Estate.finish(jenkins, build, Result.SUCCESS)).doesNotContain("hunter2");
        assertThat(estate.read("app.tfstate")).contains("hunter2");
        assertThat(Estate.page(jenkins, build.getUrl() + "stackorder/"))
                .contains("terraform_data.app will be created", "&lt;script>alert(1)", "&lt;img src=x>", "cost: warn")
                .doesNotContain("hunter2", "<script>alert", "<img src=x", "<b>dear");
        for (RunLink run : RunsAction.of(build)) {
            assertThat(storedFiles(run.id(), ".json")).isNotEmpty().noneMatch(content -> content.contains("hunter2"));
        }
    }

    @Test
    void aDeclarativePipelineScansPlansChecksAppliesAndLooksForDrift() throws Exception {
        Estate estate = pair(resource("vpc", "1"));

        String log = estate.build(jenkins, Result.SUCCESS, """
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
        Estate estate = new Estate(directory, Tool.TERRAFORM);
        Setup.run(estate.repo().root());
        estate.repo().commit();
        WorkflowJob job = estate.job(jenkins, "");
        GitSCM scm = new GitSCM(
                GitSCM.createRepoList(estate.repo().root().toString(), null),
                List.of(new BranchSpec("*/main")),
                null,
                null,
                List.of());
        job.setDefinition(new CpsScmFlowDefinition(scm, "Jenkinsfile"));
        jenkins.assertLogContains("use all: true to take every stack", jenkins.buildAndAssertSuccess(job));
        estate.stack("vpc", estate.noting("vpc")).repo().commit();

        WorkflowRun build = job.scheduleBuild2(0).waitForStart();
        Estate.proceed(jenkins, build, "Apply?");

        Estate.finish(jenkins, build, Result.SUCCESS);
        assertThat(estate.read("order")).isEqualTo("vpc\n");
    }

    @Test
    void aPullRequestIsComparedWithItsTargetAndALostBaseTakesEveryStack() throws Exception {
        Estate estate = pair(resource("vpc", "1"));
        estate.repo().git("branch", "release");
        estate.stack("app", resource("app", "2")).repo().commit();

        String log = estate.build(jenkins, Result.SUCCESS, """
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
        Estate estate = pair(resource("vpc", "1"));

        String log = estate.build(jenkins, Result.SUCCESS, """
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
