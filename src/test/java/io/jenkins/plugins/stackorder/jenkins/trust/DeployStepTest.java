package io.jenkins.plugins.stackorder.jenkins.trust;

import static org.assertj.core.api.Assertions.assertThat;

import hudson.model.Result;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.kind.deployment.load.Deployments;
import io.jenkins.plugins.stackorder.kind.deployment.load.RemoteLayers;
import io.jenkins.plugins.stackorder.kind.deployment.lock.DeploymentLock;
import io.jenkins.plugins.stackorder.kind.deployment.lock.LockHolder;
import io.jenkins.plugins.stackorder.scan.tree.DirectoryTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.testing.DeploymentBuilder;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.nio.file.Path;
import java.util.Map;
import org.htmlunit.HttpMethod;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.JenkinsSessionExtension;

@Slow
class DeployStepTest {
    private static final String PROD = "deployments/shop-prod.yaml";
    private static final String CONFIGURATION = SecuredJenkins.persistentConfig("here") + """
                    credentials:
                      system:
                        domainCredentials:
                          - credentials:
                              - string: {scope: GLOBAL, id: shop-cloud-token, secret: planted-text}
                              - string: {scope: SYSTEM, id: root-token, secret: out-of-reach}
                              - usernamePassword: {scope: GLOBAL, id: login, username: ann, password: planted-password}
                              - file: {scope: GLOBAL, id: paper, fileName: paper.txt, secretBytes: cGxhbnRlZC1maWxl}
                              - basicSSHUserPrivateKey:
                                  {scope: GLOBAL, id: key, username: ann, privateKeySource: {directEntry: {privateKey: planted-key}}}
                    """;

    @RegisterExtension
    final JenkinsSessionExtension sessions = new JenkinsSessionExtension();

    private static WorkflowRun build(JenkinsRule jenkins, String job) {
        return jenkins.jenkins.getItemByFullName(job, WorkflowJob.class).getBuildByNumber(1);
    }

    private static WorkflowRun start(JenkinsRule jenkins, JenkinsMonorepo monorepo, String name, String body)
            throws Exception {
        WorkflowJob job = monorepo.job(
                jenkins,
                "withEnv(['STACKORDER_HOME=%s', 'CHECKPOINT_DISABLE=1', 'HOME=%s']) { %s }"
                        .formatted(monorepo.file("home"), monorepo.file("user"), body));
        job.renameTo(name);
        return job.scheduleBuild2(0).waitForStart();
    }

    private static String approve(JenkinsRule jenkins, String user, WorkflowRun build) throws Exception {
        return SecuredJenkins.call(
                        jenkins,
                        user,
                        HttpMethod.POST,
                        SecuredJenkins.decision(build, "approve").replace("production", PROD + "%23release"))
                .getContentAsString();
    }

    @Test
    void theExampleRunsWithACredentialAndItsLockAndGateOutlastARestart(@TempDir Path directory) throws Throwable {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM);
        DeploymentBuilder.example(monorepo.repo())
                .write(
                        PROD,
                        monorepo.repo()
                                .read(PROD)
                                .replace("[configure]}", "[configure], approvers: {a: {type: user, value: ann}}}"))
                .commit();
        sessions.then(jenkins -> {
            SecuredJenkins.configure(CONFIGURATION);
            SecuredJenkins.agent(jenkins, "far", "far");
            WorkflowRun build = start(jenkins, monorepo, "deploy", """
                    node('far') {
                      code()
                      def run = stackorderDeploy file: '%s'
                      echo "Result: ${run.status} ${run.stacks.collect { it.tool }}"
                      sh 'cp .out/prod/shop.conf "$STACKORDER_HOME"'
                    }""".formatted(PROD));
            JenkinsMonorepo.awaitLog(build, "shop-prod.yaml:configure: 1 to change");

            WorkflowRun rival = start(jenkins, monorepo, "rival", """
                    node('here') {
                      code()
                      sh 'sed -i.old s/shop-cloud-token/root-token/ environments/prod.yaml'
                      try { stackorderDeploy file: '%1$s', dryRun: true } catch (e) { echo e.message }
                      sh 'git checkout -q .'
                      stackorderDeploy file: '%1$s', destroy: true
                    }""".formatted(PROD));
            JenkinsMonorepo.awaitLog(rival, "Waiting up to 600 s for the lock of shop-prod");
            jenkins.assertLogContains("This job can use no credential with the id \"root-token\"", rival);
            rival.doStop();
            JenkinsMonorepo.finish(jenkins, rival, Result.ABORTED);
        });
        sessions.then(jenkins -> {
            WorkflowRun build = build(jenkins, "deploy");
            DeploymentLock custody = DeploymentLock.open(
                    Deployments.load(new Tree(new DirectoryTree(monorepo.repo().root())), PROD, RemoteLayers.NONE)
                            .require(),
                    Map.of(),
                    Map.of(),
                    directory,
                    monorepo.file("home"));
            assertThat(custody.holder()).get().extracting(LockHolder::reason).isEqualTo("deploy#1");
            assertThat(SecuredJenkins.read(jenkins, "ann", build.getUrl() + "stackorder/"))
                    .contains(PROD + "#release");
            assertThat(approve(jenkins, "bob", build)).contains("bob is not an approver");
            assertThat(approve(jenkins, "ann", build)).contains("\"state\":\"open\"");

            String log = JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS);
            String settings = monorepo.read("home/shop.conf");
            assertThat(settings)
                    .matches("host=db.prod.shop.example\npassword=\\p{XDigit}{64}\nreplicas=3\ncloud_token=withheld\n");
            assertThat(log)
                    .contains(
                            "Result: applied [terraform, ansible, script]",
                            "uses db.prod.shop.example",
                            "Password: withheld. Token: withheld.")
                    .doesNotContain(
                            "planted-text", settings.lines().toList().get(1).substring("password=".length()));
            assertThat(custody.holder()).isEmpty();
            assertThat(custody.history(9)).hasSize(1);

            previewsAppliesAndDestroysWithEachKindOfCredential(
                    jenkins, new JenkinsMonorepo(directory.resolve("small"), Tool.TERRAFORM));
        });
    }

    private static void previewsAppliesAndDestroysWithEachKindOfCredential(
            JenkinsRule jenkins, JenkinsMonorepo monorepo) throws Exception {
        String says = "echo $STACKORDER_STAGE $STACKORDER_ACTION ${login:--} ${paper:--} ${key:--} | tee -a '"
                + monorepo.file("trace") + "'";
        new DeploymentBuilder()
                .script("trusted", "scope: a, secrets: ['*']", says + "; echo alone ${login#*:}")
                .file("trusted/destroy.sh", says)
                .script("plain", "", says)
                .file("plain/destroy.sh", "exit 4")
                .environment(
                        "secrets: [{key: login, store: jenkins, value: login}, {key: paper, store: jenkins, value: paper}, {key: key, store: jenkins, value: key}]")
                .commitTo(monorepo.repo());

        String log = monorepo.build(jenkins, Result.SUCCESS, """
                node('here') {
                    code()
                    def preview = stackorderDeploy file: '%1$s', dryRun: true
                    stackorderApply run: preview.id
                    def failed = stackorderDeploy file: '%1$s', destroy: true, failBuild: false
                    echo "Result: ${failed.stacks.collect { it.status }}"
                    stackorderDeploy file: '%1$s', destroy: true, scope: 'a'
                }""".formatted(DeploymentBuilder.FILE));

        assertThat(monorepo.read("trace").lines())
                .containsExactly(
                        "trusted apply ann:planted-password planted-file planted-key",
                        "plain apply - - -",
                        "trusted destroy ann:planted-password planted-file planted-key");
        assertThat(log)
                .contains("trusted apply *** *** ***", "alone ***", "Result: [failed, blocked]")
                .doesNotContain("planted");
    }
}
