package io.jenkins.plugins.stackorder.jenkins;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import groovy.lang.GroovyShell;
import hudson.ExtensionList;
import hudson.model.Result;
import hudson.plugins.git.GitSCM;
import io.jenkins.plugins.casc.ConfigurationAsCode;
import io.jenkins.plugins.casc.yaml.YamlSource;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.jenkins.trust.SecuredJenkins;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.testing.Manual;
import io.jenkins.plugins.stackorder.testing.Manual.Example;
import java.io.ByteArrayInputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jenkinsci.plugins.github.GitHubPlugin;
import org.jenkinsci.plugins.workflow.cps.CpsScmFlowDefinition;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;
import org.yaml.snakeyaml.Yaml;

/** Runs the manual's Pipelines as Jenkinsfiles, checks its Configuration as Code, and loads the example of a controller. */
@WithJenkins
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ManualPipelinesTest {
    private static final Path CONTROLLER = Path.of("examples/controller");

    private static JenkinsRule jenkins;

    @BeforeAll
    static void start(JenkinsRule rule) throws Exception {
        jenkins = rule;
        rule.jenkins.setNumExecutors(3);
        rule.jenkins.setLabelString("terraform");
    }

    @AfterAll
    static void stop() throws Exception {
        jenkins.after();
    }

    /** The one that is left out needs an operation; {@code AuthoredBuildsTest} has those. */
    static Stream<Example> pipeline() {
        Path jenkinsfile = CONTROLLER.resolve("repository/Jenkinsfile");
        return Stream.concat(
                Manual.examples("groovy").filter(example -> !example.isOn("authored-stacks.md")),
                Stream.of(new Example(jenkinsfile, 1, Manual.text(jenkinsfile))));
    }

    @ParameterizedTest
    @MethodSource
    void pipeline(Example example, @TempDir Path directory) throws Exception {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM);
        boolean whole = example.text().matches("(?s).*\\b(node|pipeline)\\b.*");
        String script = whole ? example.text() : "node { checkout scm; stackorderPlan()\n" + example.text() + "}";
        String pullRequest = "env.CHANGE_TARGET = '" + monorepo.repo().commit().git("rev-parse", "HEAD") + "'\n";
        monorepo.stack("app", "resource \"terraform_data\" \"app\" {}")
                .repo()
                .executable("policy.sh", "true")
                .write("cost.txt", "$120")
                .write("Jenkinsfile", pullRequest, monorepo.script(script.replace("acme/infra", monorepo.name())))
                .commit();
        WorkflowJob job = monorepo.job(jenkins, "");
        job.setDefinition(
                new CpsScmFlowDefinition(new GitSCM(monorepo.repo().root().toString()), "Jenkinsfile"));

        WorkflowRun build = job.scheduleBuild2(0).waitForStart();
        boolean applies = script.contains("stackorderApply");
        if (applies) {
            JenkinsMonorepo.proceed(jenkins, build, "Proceed or Abort");
        }

        JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS);
        assertThat(JenkinsMonorepo.statuses(build)).containsExactly(applies ? "app applied" : "app planned");
    }

    @Test
    void configurationAsCodeIsValid() {
        assertThat(Manual.examples("yaml").filter(example -> example.text().startsWith("unclassified:")))
                .isNotEmpty()
                .allSatisfy(example -> assertThat(ConfigurationAsCode.get()
                                .checkWith(YamlSource.of(
                                        new ByteArrayInputStream(example.text().getBytes(UTF_8)))))
                        .isEmpty());
    }

    /** It comes last, as it secures Jenkins and takes its executors. */
    @Test
    @Order(Integer.MAX_VALUE)
    void theExampleOfAControllerLeavesNoWarning() throws Exception {
        Map<String, String> secrets = Map.of(
                "ADMIN_PASSWORD", "admin",
                "CAROL_PASSWORD", "carol",
                "CHECKOUT_APP_ID", "1",
                "CHECKOUT_APP_KEY", "first key",
                "STACKORDER_APP_ID", "2",
                "STACKORDER_APP_KEY", "second key",
                "WEBHOOK_SECRET", "hook secret",
                "GITHUB_API_URL", SecuredJenkins.apiUrl(jenkins));
        SecuredJenkins.project(jenkins, "infra", "acme/infra", "github-checkout");
        System.getProperties().putAll(secrets);
        try {
            SecuredJenkins.configure(Manual.text(CONTROLLER.resolve("jenkins.yaml")));
        } finally {
            secrets.keySet().forEach(System::clearProperty);
        }

        assertThat(TrustConfiguration.get().appCredentialsId("acme/infra")).contains("github-stackorder");
        assertThat(GitHubPlugin.configuration().getHookSecretConfigs())
                .singleElement()
                .satisfies(
                        hook -> assertThat(hook.getHookSecret().getPlainText()).isEqualTo("hook secret"));
        assertThat(ExtensionList.lookup(ProblemMonitor.class))
                .flatExtracting(ProblemMonitor::getProblems)
                .isEmpty();

        Map<String, List<Map<String, String>>> project =
                new Yaml().load(Manual.text(CONTROLLER.resolve("project.yaml")));
        String script = project.get("jobs").get(0).get("script");
        assertThat(script).contains("multibranchPipelineJob('infra')", "credentialsId('github-checkout')");
        assertThatCode(() -> new GroovyShell().parse(script)).doesNotThrowAnyException();
    }
}
