package io.jenkins.plugins.stackorder.jenkins.trust;

import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.check;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.comment;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.cloudbees.jenkins.plugins.sshcredentials.impl.BasicSSHUserPrivateKey;
import com.cloudbees.plugins.credentials.CredentialsProvider;
import com.cloudbees.plugins.credentials.CredentialsScope;
import com.cloudbees.plugins.credentials.SecretBytes;
import com.cloudbees.plugins.credentials.SystemCredentialsProvider;
import com.cloudbees.plugins.credentials.impl.UsernamePasswordCredentialsImpl;
import hudson.model.Fingerprint;
import hudson.model.Result;
import hudson.slaves.DumbSlave;
import hudson.util.Secret;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.jenkins.github.MultibranchFixture;
import io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeApp;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeGitHub;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRole;
import io.jenkins.plugins.stackorder.store.AuditLog;
import io.jenkins.plugins.stackorder.testing.Minio;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.net.URI;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jenkinsci.plugins.github_branch_source.GitHubAppCredentials;
import org.jenkinsci.plugins.plaincredentials.impl.FileCredentialsImpl;
import org.jenkinsci.plugins.plaincredentials.impl.StringCredentialsImpl;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

/** One secured controller with a shared and a reserved agent, against MinIO's STS and the stand-in for GitHub. */
@WithJenkins
abstract class ProtectedEnvironmentTestBase {
    static final String APPLY_COMMENT = "<!-- stackorder:run:";
    static final String JENKINSFILE = SecuredJenkins.AGENT_LOOP.formatted("checkout scm", "stackorder");
    static final String TEXT = "planted-text-'$x 91c4";
    static final String PASSWORD = "planted-pass-77e0";
    static final String FILE = "planted-file-5b1d";
    static final String KEY = "planted-key-c3aa";
    static final String PHRASE = "planted-phrase-08f2";

    static final String CONFIGURATION = """
            unclassified:
              stackorderTrust:
                restrictPlans: true
                logins: [{user: robert, login: bob}, {user: fred, noAccount: true}]
                repositories:
                  - name: %1$s
                    jobs: %2$s, listed
                    appCredentialsId: checks
                    environments:
                      - {name: production, approvers: "robert, fred, group:platform", agent: prod}
                      - {name: release, branches: main}
                      - {name: dev}
                    identities:
                      - mode: plan
                        credentials:
                          - awsRole: {roleArn: "arn:aws:iam::123456789012:role/read", credentialsId: root, endpoint: "%3$s"}
                      - mode: apply
                        environment: dev
                        stacks: stacks/dev/long
                        credentials:
                          - awsRole: {roleArn: "arn:aws:iam::123456789012:role/dev", credentialsId: root, endpoint: "%3$s", sessionName: dev}
                      - mode: apply
                        environment: dev
                        stacks: stacks/dev/source
                        credentials:
                          - awsRole: {roleArn: "arn:aws:iam::123456789012:role/dev", credentialsId: root, endpoint: "%3$s", sessionName: dev}
                      - mode: apply
                        environment: release
                        credentials:
                          - secretText: {credentialsId: text, variable: DEPLOY_A}
                      - mode: apply
                        environment: production
                        credentials:
                          - awsRole: {roleArn: "arn:aws:iam::123456789012:role/production", credentialsId: root, endpoint: "%3$s"}
                          - oidcToken: {audience: vault, variable: VAULT_JWT}
                          - secretText: {credentialsId: text, variable: DEPLOY_A}
                          - usernamePassword: {credentialsId: login, usernameVariable: DEPLOY_USER, passwordVariable: DEPLOY_B}
                          - secretFile: {credentialsId: file, variable: DEPLOY_C}
                          - sshKey: {credentialsId: ssh, variable: DEPLOY_D, passphraseVariable: DEPLOY_E}
            """;

    @TempDir
    static Path directory;

    static JenkinsRule jenkins;
    static FakeGitHub github;
    static Minio minio;
    static RecordingProxy proxy;
    static PullRequestScenario scenario;
    static MultibranchFixture fixture;
    static FakeApp checks;

    private List<Object> issuedBefore;

    @BeforeAll
    static void start(JenkinsRule rule) throws Exception {
        jenkins = rule;
        github = FakeGitHub.start();
        minio = new Minio(directory.resolve("minio"));
        proxy = new RecordingProxy(
                URI.create(minio.credentials().get("AWS_ENDPOINT_URL")).getPort());
        scenario = new PullRequestScenario(github, directory);
        scenario.repo.grant(github.user("dora"), FakeRole.WRITE).grant(github.user("asmith"), FakeRole.READ);
        checks = github.app("checks").install(scenario.org);
        SecuredJenkins.secure(rule);
        DumbSlave vault = SecuredJenkins.agent(rule, "vault", "prod");
        MultibranchFixture.connect(rule, github);
        rule.waitOnline(vault);

        GitHubAppCredentials app = new GitHubAppCredentials(
                CredentialsScope.SYSTEM, "checks", null, checks.id(), Secret.fromString(checks.privateKey()));
        app.setApiUri(github.apiUrl());
        SystemCredentialsProvider.getInstance()
                .getCredentials()
                .addAll(List.of(
                        app,
                        new UsernamePasswordCredentialsImpl(
                                CredentialsScope.SYSTEM, "root", null, Minio.USER, Minio.PASSWORD),
                        new StringCredentialsImpl(CredentialsScope.SYSTEM, "text", null, Secret.fromString(TEXT)),
                        new UsernamePasswordCredentialsImpl(
                                CredentialsScope.SYSTEM, "login", null, "deployer", PASSWORD),
                        new FileCredentialsImpl(
                                CredentialsScope.SYSTEM,
                                "file",
                                null,
                                "file.txt",
                                SecretBytes.fromRawBytes((FILE + "\n").getBytes(UTF_8))),
                        new BasicSSHUserPrivateKey(
                                CredentialsScope.SYSTEM,
                                "ssh",
                                "git",
                                new BasicSSHUserPrivateKey.DirectEntryPrivateKeySource(KEY),
                                PHRASE,
                                null)));
        SystemCredentialsProvider.getInstance().save();

        scenario.repo
                .on("main")
                .write("Jenkinsfile", JENKINSFILE)
                .write("stackorder.yaml", """
                stacks: {backends: [local, s3, http]}
                apply: {require_approvals: 1}
                environments: {stacks/prod/: production, stacks/dev/: dev, stacks/release/: release}
                """)
                .write(scenario.stack("prod/moved", ""))
                .write(scenario.stack("prod/owner", ""))
                .push();
        String project = scenario.org.login() + "-" + rule.jenkins.getItems().size();
        SecuredJenkins.configure(CONFIGURATION.formatted(scenario.repo.fullName(), project, proxy.endpoint()));
        fixture = new MultibranchFixture(
                rule, github, scenario, MultibranchFixture.app(github, scenario), MultibranchFixture.MERGE);
    }

    @AfterAll
    static void stop() throws Exception {
        jenkins.after();
        MultibranchFixture.disconnect(github);
        proxy.close();
        minio.close();
    }

    @BeforeEach
    void noteWhatWasIssued() throws IOException {
        github.webhooks().switchOn();
        proxy.sessions = Duration.ZERO;
        issuedBefore = issued();
    }

    @AfterEach
    void stopWhatStillWaits() throws InterruptedException {
        List<WorkflowRun> builds = fixture.project.getItems().stream()
                .flatMap(job -> job.getBuilds().stream())
                .filter(WorkflowRun::isBuilding)
                .toList();
        builds.forEach(WorkflowRun::doStop);
        Shell.await("all builds have ended", () -> builds.stream().noneMatch(WorkflowRun::isLogUpdated));
    }

    static List<AuditLog.Entry> audit(String action) throws IOException {
        return fixture.records().audit().newest(Integer.MAX_VALUE).stream()
                .filter(entry -> entry.action().equals(action))
                .toList();
    }

    /** Every credential for an apply, as STS saw it, as the audit log has it, and as Jenkins tracked it. */
    static List<Object> issued() throws IOException {
        return List.of(
                proxy.inRequests("RoleArn=[^&]*%2F(production|dev)"),
                audit("credentials_issued").stream()
                        .filter(entry -> entry.details().get("mode").equals("apply"))
                        .toList(),
                usersOf("text"));
    }

    static List<String> usersOf(String id) throws IOException {
        Fingerprint usage = CredentialsProvider.getFingerprintOf(
                SystemCredentialsLookup.find(StringCredentialsImpl.class, id).orElseThrow());
        return usage == null ? List.of() : usage.getJobs();
    }

    void assertNothingIssued() throws IOException {
        assertThat(issued()).isEqualTo(issuedBefore);
    }

    static Map<String, String> stack(String name) {
        return scenario.stack(name, scenario.loggingResource(name.replace('/', '_')));
    }

    static Map<String, String> inS3(String name, String... code) {
        String settings = minio.settings().replace(minio.credentials().get("AWS_ENDPOINT_URL"), proxy.endpoint());
        return Map.of(
                "stacks/" + name + "/main.tf",
                "terraform {\n backend \"s3\" {\n" + settings + "key = \"" + name + "\"\n }\n}\n"
                        + String.join("", code));
    }

    static String job(FakePull pull) {
        return "PR-" + pull.number();
    }

    @SafeVarargs
    static FakePull planned(String branch, Map<String, String>... parts) throws Exception {
        Map<String, String> files = new HashMap<>();
        for (Map<String, String> part : parts) {
            files.putAll(part);
        }
        FakePull pull = scenario.open(branch, files);
        fixture.log(job(pull), 1, Result.SUCCESS);
        return pull;
    }

    static WorkflowRun requestApply(FakePull pull) throws Exception {
        pull.approve(scenario.cat);
        pull.comment(scenario.bob, "stackorder apply");
        return fixture.started(job(pull), 2);
    }

    static WorkflowRun awaitApprovalRequest(FakePull pull) throws Exception {
        WorkflowRun build = requestApply(pull);
        fixture.expect(
                () -> comment(pull, APPLY_COMMENT),
                "production waits for approval, with 0 of 1",
                "It can be approved by fred or a member of platform.",
                "robert cannot, having written the change or asked for the apply.",
                build.getUrl() + "stackorder/");
        return build;
    }

    static void approve(WorkflowRun build) throws Exception {
        assertThat(SecuredJenkins.decide(jenkins, "fred", build, "approve"))
                .startsWith("200")
                .contains("\"state\":\"open\"");
    }

    void assertRefusedAfterApproval(WorkflowRun build, String reason) throws Exception {
        approve(build);
        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.FAILURE))
                .contains("No credentials were issued.", reason);
        assertThat(audit("credentials_refused").get(0).details().get("reason")).contains(reason);
        assertNothingIssued();
    }

    static void assertKeptOffTheReservedAgent(WorkflowRun build) throws Exception {
        jenkins.waitForMessage("asking for the agent", build);
        awaitReservation();
        build.doStop();
        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.ABORTED)).doesNotContain("Running on vault");
    }

    static void awaitReservation() throws InterruptedException {
        Shell.await(
                "a build waits for the reserved agent",
                () -> Stream.of(jenkins.jenkins.getQueue().getItems())
                        .anyMatch(item ->
                                String.valueOf(item.getWhy()).contains("vault is reserved for approved applies")));
    }

    /** All files of the controller and of both agents, all that GitHub was told, and the pages. */
    static Map<String, String> everyPlaceToLeak(FakePull pull, WorkflowRun build) throws Exception {
        Map<String, String> places = new TreeMap<>(Map.of(
                "commands",
                Files.readString(scenario.file("commands")),
                "comments",
                pull.comments().stream()
                        .flatMap(comment -> comment.history().stream())
                        .collect(Collectors.joining()),
                "checks",
                scenario.repo.allChecks(pull.head()).stream()
                        .map(check -> check.title() + check.summary() + check.text())
                        .collect(Collectors.joining())));
        for (String page : List.of("", "consoleText", "stackorder/", "stackorder/decisions/", "api/json?depth=2")) {
            places.put("page " + page, SecuredJenkins.read(jenkins, "admin", build.getUrl() + page));
        }
        Path home = jenkins.jenkins.getRootDir().toPath();
        Files.walkFileTree(home, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                if (attributes.isRegularFile()
                        && !file.startsWith(home.resolve("plugins"))
                        && !file.toString().endsWith(".jar")) {
                    try {
                        places.put(home.relativize(file).toString(), Files.readString(file, ISO_8859_1));
                    } catch (NoSuchFileException e) {
                        return visitFileFailed(file, e);
                    }
                }
                return FileVisitResult.CONTINUE;
            }

            /** Jenkins replaces files while it runs. */
            @Override
            public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
                return e instanceof NoSuchFileException ? FileVisitResult.CONTINUE : super.visitFileFailed(file, e);
            }
        });
        assertThat(places.keySet())
                .anyMatch(name -> name.endsWith("2/build.xml"))
                .anyMatch(name -> name.startsWith("stackorder/audit/"))
                .anyMatch(name -> name.startsWith("vault/"));
        return places;
    }
}
