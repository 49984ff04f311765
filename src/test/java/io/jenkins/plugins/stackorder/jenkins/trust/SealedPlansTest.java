package io.jenkins.plugins.stackorder.jenkins.trust;

import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.MERGE_GATE;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.check;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.comment;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import hudson.model.Result;
import hudson.slaves.DumbSlave;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.jenkins.github.MultibranchFixture;
import io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeGitHub;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.testing.Repo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.zip.ZipFile;
import org.jenkinsci.plugins.workflow.cps.CpsFlowDefinition;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

/** What an apply deploys when its plan was made on another agent, with the real archive provider. */
@WithJenkins
class SealedPlansTest {
    private static final String HANDLER = "stacks/app/src/handler.txt";

    private static JenkinsRule jenkins;
    private static FakeGitHub github;

    @TempDir
    Path directory;

    @BeforeAll
    static void start(JenkinsRule rule) throws Exception {
        jenkins = rule;
        github = FakeGitHub.start();
        SecuredJenkins.secure(rule);
        List<DumbSlave> agents =
                List.of(SecuredJenkins.agent(rule, "second", ""), SecuredJenkins.agent(rule, "vault", "prod"));
        MultibranchFixture.connect(rule, github);
        for (DumbSlave agent : agents) {
            rule.waitOnline(agent);
        }
    }

    @AfterAll
    static void stop() throws Exception {
        jenkins.after();
        MultibranchFixture.disconnect(github);
    }

    @Test
    void anAgentThatPlannedAnOlderCommitDeploysTheZipOfTheNewerPlan() throws Exception {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM, providers());
        monorepo.stack("app", deploysZip("app"))
                .repo()
                .write(".gitignore", "build/\n.terraform/\n")
                .write(HANDLER, "one")
                .commit();
        WorkflowJob job = monorepo.job(jenkins, "");
        build(job, monorepo.script("node('agent') { code(); stackorderPlan all: true }"));
        monorepo.repo().write(HANDLER, "two").commit();
        build(job, monorepo.script("node('second') { code(); stackorderPlan all: true }"));

        String log = build(job, monorepo.script("node('agent') { code(); stackorderApply() }"));

        assertThat(deployed("app")).isEqualTo("two");
        assertThat(log).contains("Running on agent").doesNotContain("planning again");
    }

    @Test
    void aMergeDeploysTheZipOfThePullRequestsLastPlan() throws Exception {
        PullRequestScenario scenario = new PullRequestScenario(github, directory);
        MultibranchFixture fixture = project(
                scenario,
                "node(env.CHANGE_ID && env.BUILD_NUMBER != '1' ? 'second' : 'agent') { checkout scm; stackorder() }",
                "apply: {mode: on_merge}");
        scenario.repo.on("feature").by(scenario.ann).write(HANDLER, "one").push();
        FakePull pull = scenario.open("feature", scenario.stack("app", deploysZip("app")));
        assertThat(fixture.log("PR-1", 1, Result.SUCCESS)).contains("Running on agent");
        pull.change().write(HANDLER, "two").push();
        assertThat(fixture.log("PR-1", 2, Result.SUCCESS)).contains("Running on second");
        fixture.expect(() -> check(pull, MERGE_GATE), "success: Merging applies 1 stack");

        pull.merge(scenario.bob, "squash");

        fixture.expect(
                () -> comment(pull, ProtectedEnvironmentTestBase.APPLY_COMMENT), "the apply succeeded", "/job/main/");
        assertThat(deployed("app")).isEqualTo("two");
        assertThat(directory.resolve("app.agent")).hasContent("agent");
        jenkins.waitUntilNoActivity();
    }

    @Test
    void aProtectedEnvironmentBuildsAgainAtTheReviewedModuleCommitAndComparesPlans() throws Exception {
        Repo module = new Repo(directory.resolve("module"), Tool.TERRAFORM);
        module.write("main.tf", notesVersion("reviewed")).commit();
        PullRequestScenario scenario = new PullRequestScenario(github, directory);
        MultibranchFixture fixture =
                project(scenario, ProtectedEnvironmentTestBase.JENKINSFILE, "environments: {stacks/: production}");
        SecuredJenkins.configure("""
                unclassified:
                  stackorderTrust:
                    logins: [{user: fred, noAccount: true}]
                    repositories: [{name: %s, jobs: %s, environments: [{name: production, approvers: fred, agent: prod}]}]
                """.formatted(scenario.repo.fullName(), fixture.project.getName()));
        // The plan of app does not depend on what the hook builds. That of odd does.
        scenario.repo
                .on("feature")
                .by(scenario.ann)
                .executable(".stackorder/hooks/pre-plan.sh", """
                        cd "$STACKORDER_STACK_PATH" && mkdir -p build src
                        echo "$NODE_NAME" | tee build/built-on >"build/left-by-$NODE_NAME"
                        [ "$STACKORDER_STACK" = stacks/app ] || cp build/built-on src/handler.txt
                        """)
                .write(HANDLER, "code")
                .write(scenario.stack("odd", deploysZip("odd")))
                .push();
        FakePull pull = scenario.open(
                "feature",
                scenario.stack(
                        "app",
                        deploysZip("app"),
                        Repo.running("look", "(ls build; cat build/built-on) >'" + directory.resolve("seen") + "'"),
                        "module \"m\" {\n  source = \"git::file://" + module.root() + "?ref=main\"\n}\n"));
        assertThat(fixture.log("PR-1", 1, Result.SUCCESS)).contains("Running on agent");
        module.write("main.tf", notesVersion("moved")).commit();

        pull.comment(scenario.bob, "stackorder apply");
        WorkflowRun build = fixture.started("PR-1", 2);
        JenkinsMonorepo.awaitLog(build, "Waiting for approval of production");
        assertThat(SecuredJenkins.decide(jenkins, "fred", build, "approve")).startsWith("200");
        String log = JenkinsRule.getLog(fixture.finished("PR-1", 2));

        assertThat(JenkinsMonorepo.statuses(build)).as("%s", log).containsExactly("app applied", "odd changed");
        assertThat(deployed("app")).isEqualTo("code");
        assertThat(directory.resolve("app.agent")).hasContent("vault");
        assertThat(Files.readAllLines(directory.resolve("seen")))
                .containsExactly("built-on", "code.zip", "left-by-vault", "vault");
        assertThat(directory.resolve("version")).hasContent("reviewed");
        assertThat(directory.resolve("odd.zip")).doesNotExist();
    }

    private MultibranchFixture project(PullRequestScenario scenario, String jenkinsfile, String config)
            throws Exception {
        scenario.repo
                .on("main")
                .write("Jenkinsfile", jenkinsfile)
                .write("stackorder.yaml", PullRequestScenario.config(config, providers()))
                .push();
        return new MultibranchFixture(
                jenkins, github, scenario, MultibranchFixture.app(github, scenario), MultibranchFixture.MERGE);
    }

    private static String build(WorkflowJob job, String script) throws Exception {
        job.setDefinition(new CpsFlowDefinition(script, true));
        return JenkinsMonorepo.finish(jenkins, job.scheduleBuild2(0).waitForStart(), Result.SUCCESS);
    }

    /** The line of {@code stackorder.yaml} that has the tool take providers from the tests' mirror. */
    private String providers() throws IOException {
        String mirror = Objects.requireNonNull(System.getenv("STACKORDER_TEST_PROVIDERS"), "bin/test sets this");
        Path settings = Files.writeString(
                directory.resolve("mirror.tfrc"),
                "provider_installation {\n  filesystem_mirror { path = \"" + mirror + "\" }\n}\n");
        return "env: {TF_CLI_CONFIG_FILE: '" + settings + "'}";
    }

    /** The plan zips {@code src}. The apply uploads that file, and notes where it ran. */
    private String deploysZip(String name) {
        return """
                data "archive_file" "code" {
                  type        = "zip"
                  source_dir  = "${path.module}/src"
                  output_path = "${path.module}/build/code.zip"
                }

                resource "terraform_data" "function" {
                  triggers_replace = data.archive_file.code.output_sha256
                  provisioner "local-exec" {
                    command = "cp build/code.zip '%1$s.zip' && echo $NODE_NAME >'%1$s.agent'"
                  }
                }
                """.formatted(directory.resolve(name));
    }

    /** A plan does not show a provisioner's command, so no comparison can tell these versions apart. */
    private String notesVersion(String version) {
        return Repo.running("version", "echo " + version + " >'" + directory.resolve("version") + "'");
    }

    private String deployed(String name) throws IOException {
        try (ZipFile zip = new ZipFile(directory.resolve(name + ".zip").toFile())) {
            return new String(zip.getInputStream(zip.getEntry("handler.txt")).readAllBytes(), UTF_8);
        }
    }
}
