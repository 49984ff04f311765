package io.jenkins.plugins.stackorder.jenkins.github;

import static org.assertj.core.api.Assertions.assertThat;

import com.cloudbees.plugins.credentials.CredentialsScope;
import com.cloudbees.plugins.credentials.SystemCredentialsProvider;
import com.cloudbees.plugins.credentials.impl.UsernamePasswordCredentialsImpl;
import hudson.model.Cause;
import hudson.model.FreeStyleBuild;
import hudson.model.FreeStyleProject;
import hudson.model.Item;
import hudson.model.ParametersDefinitionProperty;
import hudson.model.Result;
import hudson.model.StringParameterDefinition;
import hudson.model.User;
import hudson.security.AuthorizationStrategy;
import hudson.security.SecurityRealm;
import hudson.util.Secret;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.jenkins.trust.SecuredJenkins;
import io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePush;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import jenkins.model.Jenkins;
import jenkins.security.ApiTokenProperty;
import org.jenkinsci.plugins.plaincredentials.impl.StringCredentialsImpl;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.MockAuthorizationStrategy;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

@WithJenkins
@Slow
class AuthoredBuildsTest extends PullRequestTestBase {
    private static final Path EXAMPLE = Path.of("examples/authored");
    private static final String SCRIPT = "scripts/resolve_backend.py";

    /** With its states outside the workspace, and a backend script that notes where it runs. */
    private Map<String, String> example() throws Exception {
        Map<String, String> files = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(EXAMPLE)) {
            for (Path file : paths.filter(Files::isRegularFile).toList()) {
                files.put(
                        EXAMPLE.relativize(file).toString(),
                        Files.readString(file)
                                .replaceAll("\"(\\.\\./)*\\.states/", "\"" + scenario.file("states") + "/"));
            }
        }
        files.merge(
                SCRIPT,
                "import os\nprint(os.environ.get('NODE_NAME'), file=open('" + scenario.file("nodes")
                        + "', 'a'), flush=True)\n",
                String::concat);
        return files;
    }

    @Test
    void aPullRequestPlansAndAppliesTheExampleWithPythonOnTheAgentAlone() throws Exception {
        Map<String, String> platform = example();
        Map<String, String> stacks = new TreeMap<>(platform);
        stacks.keySet().removeIf(path -> !path.matches("(apps|stacks)/.*"));
        platform.keySet().removeAll(stacks.keySet());
        FakePush main = main().write(platform);
        connect(main, MultibranchFixture.MERGE);

        FakePull pull = planned("shop", stacks);
        fixture.expect(
                () -> PullRequestScenario.stickyComment(pull),
                "apps/network",
                "apps/shop:operations",
                "stacks/monitoring",
                "planned (look-ahead)");
        fixture.expect(
                () -> PullRequestScenario.check(pull, "stackorder/validation.keeps-resources: apps/shop"), "success");
        pull.approve(scenario.bob);
        apply(pull);

        assertThat(fixture.log("PR-1", 2, Result.SUCCESS))
                .containsSubsequence(
                        "[apps/network] applied", "[apps/shop] applied", "Now serving", "shop-web-1.example.test");
        assertThat(scenario.file("states/dev/apps/shop/terraform.tfstate"))
                .content()
                .contains("module.web-dns", "shop-checkout-dev-0");
        assertThat(scenario.file("states/dev/stacks/monitoring/terraform.tfstate"))
                .content()
                .contains("https://shop-web-1.example.test/health");

        pull.merge(scenario.ann);
        scenario.repo
                .on("remove")
                .by(scenario.ann)
                .delete("apps/shop")
                .delete("stacks/monitoring")
                .push();
        FakePull removal = scenario.repo.open(scenario.ann, "remove");
        fixture.expect(() -> PullRequestScenario.stickyComment(removal), "`stackorder destroy apps/shop`");
        removal.comment(scenario.bob, "stackorder destroy apps/shop");
        fixture.expect(() -> PullRequestScenario.stickyComment(removal), "5 to destroy");
        apply(removal);
        assertThat(scenario.file("states/dev/apps/shop/terraform.tfstate"))
                .content()
                .doesNotContain("module.web");
        assertThat(Files.readAllLines(scenario.file("nodes"))).containsOnly("agent");
    }

    @Test
    void aBackendResolverHasThePlanIdentityInAScanAndInAPlan(@TempDir Path directory) throws Exception {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, Tool.TOFU);
        monorepo.repo()
                .write("stacksmith-config.yaml", """
                        backend:
                          inline: |
                            import os
                            def config(**c):
                                return {"type": "local", "path": "%s/of-" + os.environ["ACCOUNT"][-4:]}
                        default_module_mapping: {source: {source: local, data: {path: modules}}}
                        """.formatted(monorepo.file("states")))
                .write("app/stack.yaml", "name: app")
                .commit();
        SystemCredentialsProvider.getInstance()
                .getCredentials()
                .add(new StringCredentialsImpl(
                        CredentialsScope.SYSTEM, "account", null, Secret.fromString("planted-4711")));
        WorkflowJob job =
                monorepo.job(jenkins, "node('tf') { code(); stackorderScan all: true; stackorderPlan all: true }");
        SecuredJenkins.configure("""
                unclassified:
                  stackorderTrust:
                    repositories:
                      - name: %s
                        jobs: %s
                        identities: [{mode: plan, credentials: [{secretText: {credentialsId: account, variable: ACCOUNT}}]}]
                """.formatted(monorepo.name(), job.getFullName()));

        WorkflowRun build = job.scheduleBuild2(0).waitForStart();

        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS)).doesNotContain("planted");
        assertThat(JenkinsMonorepo.newestRun(build).stack("app").spec().stateId())
                .endsWith("/of-4711/app/terraform.tfstate");
    }

    @Test
    void aJenkinsOperationHasThePermissionsOfItsUser(@TempDir Path directory) throws Exception {
        FreeStyleProject release = jenkins.createFolder("shop").createProject(FreeStyleProject.class, "the release");
        release.addProperty(new ParametersDefinitionProperty(new StringParameterDefinition("VERSION")));
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, Tool.TOFU);
        monorepo.repo()
                .write("stacksmith-config.yaml", """
                        backend: {inline: "def config(**c): return {'type': 'local', 'path': '%s'}"}
                        default_module_mapping: {source: {source: local, data: {path: modules}}}
                        operations:
                          release:
                            runner: jenkins
                            url: %s
                            job_name: shop/the release
                            username_env: WHO
                            api_token_env: PROOF
                            poll_interval_seconds: 0.2
                            inputs: {version: {}}
                            parameters: {VERSION: version}
                        """.formatted(monorepo.file("states"), jenkins.getURL()))
                .write(
                        "app/stack.yaml",
                        "name: app\ntags: [shop]\noperations: {ship: {use: release, with: {version: 1 & 2}}}")
                .write("other/stack.yaml", "name: other")
                .commit();
        assertThat(monorepo.build(jenkins, Result.FAILURE, "node('built-in') { code(); stackorderPlan all: true }"))
                .contains("stacksmith-config.yaml:1:11: Python hooks never run on the controller");

        jenkins.jenkins.setSecurityRealm(jenkins.createDummySecurityRealm());
        jenkins.jenkins.setAuthorizationStrategy(new MockAuthorizationStrategy()
                .grant(Jenkins.READ, Item.READ)
                .everywhere()
                .toAuthenticated()
                .grant(Item.BUILD)
                .onItems(release)
                .to("builder"));
        try {
            String tokens = token("reader") + " " + token("builder");
            String log = monorepo.build(jenkins, Result.SUCCESS, """
                    node('tf') {
                        code()
                        echo "Tagged: ${stackorderPlan(includeTags: 'none, shop').stacks.collect { it.key }}"
                        for (user in ['reader', 'builder']) {
                            withCredentials([usernamePassword(credentialsId: user, usernameVariable: 'WHO', passwordVariable: 'PROOF')]) {
                                stackorderPlan stacks: ['app:operations.ship']
                                echo "As ${user}: ${stackorderApply(failBuild: false).status}"
                            }
                        }
                    }
                    """);

            assertThat(log)
                    .containsSubsequence(
                            "Tagged: [app]",
                            "reader may not build the job",
                            "As reader: failed",
                            "The operation ship is done",
                            "As builder: applied")
                    .doesNotContain(tokens.split(" "));
            assertThat(release.getBuilds()).hasSize(1);
            FreeStyleBuild build = release.getLastBuild();
            assertThat(build.getBuildVariables()).containsEntry("VERSION", "1 & 2");
            assertThat(build.getCause(Cause.UserIdCause.class).getUserId()).isEqualTo("builder");
        } finally {
            jenkins.jenkins.setSecurityRealm(SecurityRealm.NO_AUTHENTICATION);
            jenkins.jenkins.setAuthorizationStrategy(AuthorizationStrategy.UNSECURED);
        }
    }

    /** Also stores it as a credential that is named after the user. */
    private static String token(String user) throws Exception {
        String token =
                User.getById(user, true).getProperty(ApiTokenProperty.class).generateNewToken("operations").plainValue;
        SystemCredentialsProvider.getInstance()
                .getCredentials()
                .add(new UsernamePasswordCredentialsImpl(CredentialsScope.GLOBAL, user, null, user, token));
        return token;
    }
}
