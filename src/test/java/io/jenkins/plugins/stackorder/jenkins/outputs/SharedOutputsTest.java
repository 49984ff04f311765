package io.jenkins.plugins.stackorder.jenkins.outputs;

import static io.jenkins.plugins.stackorder.outputs.SharingRepositories.REQUIRED;
import static io.jenkins.plugins.stackorder.outputs.SharingRepositories.from;
import static io.jenkins.plugins.stackorder.outputs.SharingRepositories.reads;
import static io.jenkins.plugins.stackorder.outputs.SharingRepositories.secret;
import static io.jenkins.plugins.stackorder.testing.Repo.output;
import static io.jenkins.plugins.stackorder.testing.Repo.resource;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.cloudbees.plugins.credentials.CredentialsScope;
import com.cloudbees.plugins.credentials.SystemCredentialsProvider;
import com.cloudbees.plugins.credentials.impl.UsernamePasswordCredentialsImpl;
import hudson.ExtensionList;
import hudson.model.Result;
import hudson.slaves.EnvironmentVariablesNodeProperty;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.jenkins.github.MultibranchFixture;
import io.jenkins.plugins.stackorder.jenkins.trust.SecuredJenkins;
import io.jenkins.plugins.stackorder.outputs.SharingRepositories;
import io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeGitHub;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.UpstreamChange;
import io.jenkins.plugins.stackorder.store.AuditLog;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.testing.Minio;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipInputStream;
import org.htmlunit.HttpMethod;
import org.htmlunit.WebResponse;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;
import software.amazon.awssdk.core.sync.RequestBody;

/**
 * A secured controller, two real agents, MinIO, and both tools. Every build has a key for the states under
 * {@code consumers/} alone. One pull request is applied and one is refused before the tests, which look at what came
 * of them.
 */
@WithJenkins
class SharedOutputsTest {
    private static final String WITHHELD = "planted-withheld-3f9a";
    private static final String SHARED = "planted-shared-b27d";
    private static final String CONFIGURATION = """
            unclassified:
              stackorderOutputs:
                grants: [%s]
                credentialsId: states
                roleArn: arn:aws:iam::123456789012:role/states
                endpoint: %s
            """;
    /** The apply is the second build of its job. */
    private static final String JENKINSFILE = """
            node(env.CHANGE_ID && env.BUILD_NUMBER == '2' ? 'second' : 'tf') {
                checkout scm
                if (env.CHANGE_BRANCH == 'refused' || env.BRANCH_NAME == 'main' && env.BUILD_NUMBER == '2') {
                    stackorderDrift stacks: ['stacks/legacy']
                }
                stackorder()
            }
            """;
    /** Keeps what a job had, outside every workspace. */
    private static final String HOOK = """
            kept='%s'/${STACKORDER_STACK##*/}
            cp "$STACKORDER_PLAN_FILE" "$kept.tfplan"
            echo "$STACKORDER_RUN_ID $(cat "$STACKORDER_PROVIDER/token")" | tee "$kept.token" | sed 's/.* /the token is /'
            """;

    @TempDir
    private static Path directory;

    private static JenkinsRule jenkins;
    private static FakeGitHub github;
    private static SharingRepositories s3;
    private static PullRequestScenario scenario;
    private static MultibranchFixture fixture;
    private static String planLog;
    private static String applyLog;
    private static String refusedLog;
    private static RunRecord firstPlans;
    private static RunRecord refusedPlans;

    @BeforeAll
    static void start(JenkinsRule rule) throws Exception {
        jenkins = rule;
        github = FakeGitHub.start();
        s3 = new SharingRepositories(new Minio(directory.resolve("minio")));
        scenario = new PullRequestScenario(github, directory);
        SecuredJenkins.secure(rule);
        MultibranchFixture.connect(rule, github);
        rule.waitOnline(SecuredJenkins.agent(rule, "second", "second"));
        List<String> key = s3.credentialsForPrefix("consumers/");
        rule.jenkins
                .getGlobalNodeProperties()
                .get(EnvironmentVariablesNodeProperty.class)
                .getEnvVars()
                .putAll(Map.of(
                        "AWS_ACCESS_KEY_ID", key.get(0),
                        "AWS_SECRET_ACCESS_KEY", key.get(1),
                        "AWS_SESSION_TOKEN", key.get(2),
                        "AWS_ENDPOINT_URL", s3.endpoint()));
        SystemCredentialsProvider.getInstance()
                .getCredentials()
                .add(new UsernamePasswordCredentialsImpl(
                        CredentialsScope.SYSTEM, "states", null, Minio.USER, Minio.PASSWORD));
        grant("producers");
        scenario.repo
                .on("main")
                .write("Jenkinsfile", JENKINSFILE)
                .write("stackorder.yaml", "apply: {require_approvals: 0}\n")
                .executable(".stackorder/hooks/post-plan.sh", HOOK.formatted(directory))
                .write(producer(
                        "net", "readers: ['stacks/{terraform,tofu}', '" + scenario.org.login() + "/web//stacks/site']"))
                .write(producer("legacy", "readers: []"))
                .write(producer("vault", "readers: ['stacks/t*'], sensitive: share"))
                .push();
        fixture = new MultibranchFixture(
                rule, github, scenario, MultibranchFixture.app(github, scenario), MultibranchFixture.MERGE);
        applyProducersAndConsumers();
        planWhatIsRefused();
    }

    private static void applyProducersAndConsumers() throws Exception {
        Map<String, String> files = new HashMap<>(Map.of(
                "stacks/net/main.tf",
                resource("vpc", "1") + output("id", "terraform_data.vpc.id") + secret("password", '"' + WITHHELD + '"'),
                "stacks/vault/main.tf",
                resource("key", "1")
                        + secret("password", "join(\"-\", [\"planted\", \"shared\", \"b27d\"])")
                        + secret("id", "terraform_data.key.id")));
        for (Tool tool : Tool.values()) {
            files.put("stacks/" + tool + "/.stackorder.yaml", "tool: " + tool + "\n");
            files.putAll(consumer(
                    tool.toString(),
                    reads("data", "stacks/net"),
                    reads("ephemeral", "stacks/vault"),
                    output("vpc", from("net", "id")),
                    """
                    locals {
                      vault = ephemeral.stackorder_outputs.vault.values
                    }
                    resource "terraform_data" "login" {
                      provisioner "local-exec" {
                        command     = "echo $VALUE >'%s'"
                        environment = { VALUE = "${local.vault.password} ${local.vault.id}" }
                      }
                    }
                    """.formatted(scenario.file(tool + ".used"))));
        }
        FakePull pull = scenario.open("first", files);
        planLog = fixture.log("PR-" + pull.number(), 1, Result.SUCCESS);
        firstPlans = JenkinsMonorepo.newestRun(fixture.finished("PR-" + pull.number(), 1));
        pull.comment(scenario.bob, "stackorder apply");
        applyLog = fixture.log("PR-" + pull.number(), 2, Result.SUCCESS);
    }

    private static void planWhatIsRefused() throws Exception {
        Map<String, String> files = new HashMap<>(producer("net", "readers: [stacks/hopeful]"));
        files.putAll(consumer("hopeful", reads("data", "stacks/net"), output("vpc", from("net", "id"))));
        files.putAll(consumer("unlisted", reads("data", "stacks/vault")));
        files.put(
                "stacks/direct/main.tf",
                s3.backend("consumers/direct") + "data \"terraform_remote_state\" \"vault\" {\nbackend = \"s3\"\n"
                        + "config = {\nkey = \"producers/vault\"\n" + s3.minio().settings() + "}\n}\n");
        files.put("stacks/net/main.tf", resource("vpc", "2") + output("id", "terraform_data.vpc.id"));
        FakePull pull = scenario.open("refused", files);
        refusedLog = fixture.log("PR-" + pull.number(), 1, Result.FAILURE);
        refusedPlans = JenkinsMonorepo.newestRun(fixture.finished("PR-" + pull.number(), 1));
    }

    @AfterAll
    static void stop() throws Exception {
        jenkins.after();
        MultibranchFixture.disconnect(github);
        s3.minio().close();
    }

    @AfterEach
    void restoreTheGrant() {
        grantDirectly("producers");
    }

    /** Configuration as Code is slow to apply. */
    private static void grantDirectly(String prefix) {
        OutputsConfiguration.get()
                .setGrants(List.of(new GrantEntry(scenario.repo.fullName(), Minio.BUCKET + "/" + prefix)));
    }

    private static void grant(String prefix, String... more) throws Exception {
        String own = "{repository: " + scenario.repo.fullName() + ", location: " + Minio.BUCKET + "/" + prefix + "}";
        SecuredJenkins.configure(CONFIGURATION.formatted(own + String.join("", more), s3.endpoint()));
    }

    /** A producer brings its own key, as no build's reaches its state. */
    private static Map<String, String> producer(String name, String outputs) {
        return Map.of(
                "stacks/" + name + "/backend.tf",
                s3.backend(
                        "producers/" + name,
                        "access_key = \"" + Minio.USER + '"',
                        "secret_key = \"" + Minio.PASSWORD + '"'),
                "stacks/" + name + "/.stackorder.yaml",
                "outputs: {" + outputs + "}\n");
    }

    private static Map<String, String> consumer(String name, String... code) {
        return Map.of(
                "stacks/" + name + "/main.tf", s3.backend("consumers/" + name) + REQUIRED + String.join("", code));
    }

    private static String outputOf(String state, String name) throws IOException {
        return Json.MAPPER
                .readTree(s3.get(state))
                .at("/outputs/" + name + "/value")
                .asText();
    }

    private static String route(String key) {
        return "stackorder/v1/repos/" + scenario.repo.fullName() + "/stacks/" + key + "/outputs";
    }

    private static String as(String user, String key) throws Exception {
        WebResponse response = SecuredJenkins.call(jenkins, user, HttpMethod.GET, route(key));
        assertThat(response.getResponseHeaderValue("Cache-Control")).isEqualTo("no-store");
        return response.getStatusCode() + " " + response.getContentAsString();
    }

    /** The details of a reader's rows, newest first. */
    private static List<Map<String, String>> audit(String action, String reader) throws IOException {
        return fixture.records().audit().newest(Integer.MAX_VALUE).stream()
                .filter(entry -> entry.action().equals(action)
                        && reader.equals(entry.details().get("reader")))
                .map(AuditLog.Entry::details)
                .toList();
    }

    @ParameterizedTest
    @EnumSource(Tool.class)
    void aConsumerIsPlannedAheadAndThenAppliedWithWhatTheProducerHas(Tool tool) throws Exception {
        assertThat(firstPlans.stack("stacks/" + tool).lookAhead())
                .map(UpstreamChange::stack)
                .containsExactly("stacks/net", "stacks/vault");
        assertThat(outputOf("consumers/" + tool, "vpc")).isNotEmpty().isEqualTo(outputOf("producers/net", "id"));
        assertThat(audit("outputs_read", "stacks/" + tool))
                .filteredOn(row -> !row.containsKey("look_ahead"))
                .map(row -> String.join(
                        " ", row.get("stack"), row.get("outputs"), row.get("sensitive"), row.get("withheld")))
                .contains("stacks/net 1 0 1", "stacks/vault 2 2 0");
    }

    @Test
    void theProviderReachesAnAgentThatDidNotPlan() {
        assertThat(planLog).contains("Running on agent").doesNotContain("Running on second");
        assertThat(applyLog)
                .contains("Running on second", "[stacks/terraform] applied", "[stacks/tofu] applied")
                .doesNotContain("Running on agent");
    }

    @Test
    void aDriftCheckFindsAStateOnTheDefaultBranchAlone() throws Exception {
        assertThat(refusedLog).contains("[stacks/legacy]");
        assertThat(as("admin", "stacks/legacy")).startsWith("409 {\"code\":\"state_location_unknown\"");
        s3.put("producers/legacy", RequestBody.fromString("""
                {"version": 4, "terraform_version": "1.5.0", "serial": 7, "lineage": "old",
                 "outputs": {"zone": {"value": "zone-7", "type": "string"}}, "resources": []}"""));

        fixture.project.getItem("main").scheduleBuild2(0);
        fixture.log("main", 2, Result.SUCCESS);

        assertThat(as("admin", "stacks/legacy")).startsWith("200").contains("\"serial\":7", "zone-7");
    }

    @Test
    void aConsumersOwnCredentialsAreDeniedTheProducersState() {
        assertThat(refusedPlans.stack("stacks/direct").message()).contains("producers/vault", "403");
    }

    @ParameterizedTest
    @EnumSource(Tool.class)
    void anEphemeralValueIsUsedAndIsInNeitherPlanNorState(Tool tool) throws Exception {
        assertThat(scenario.file(tool + ".used")).hasContent(SHARED + " " + outputOf("producers/vault", "id"));
        StringBuilder plan = new StringBuilder();
        try (ZipInputStream zip = new ZipInputStream(Files.newInputStream(scenario.file(tool + ".tfplan")))) {
            while (zip.getNextEntry() != null) {
                plan.append(new String(zip.readAllBytes(), ISO_8859_1));
            }
        }
        assertThat(List.of(plan.toString(), s3.get("consumers/" + tool)))
                .allSatisfy(text -> assertThat(text)
                        .contains(outputOf("producers/net", "id"))
                        .doesNotContain(SHARED, WITHHELD));
    }

    @Test
    void anUnlistedReaderIsRefused() throws IOException {
        assertThat(refusedPlans.stack("stacks/unlisted").message()).contains("outputs_not_shared");
        assertThat(audit("outputs_refused", "stacks/unlisted").get(0)).containsEntry("reason", "outputs_not_shared");
    }

    @Test
    void aGrantEditedInThePullRequestGivesNeitherPlannedNorAppliedOutputs() throws IOException {
        StackRecord hopeful = refusedPlans.stack("stacks/hopeful");
        assertThat(hopeful.job().lookAhead()).isNotEmpty();
        assertThat(hopeful.message()).contains("outputs_not_shared");
        assertThat(audit("outputs_read", "stacks/hopeful")).isEmpty();
    }

    @Test
    void anotherRepositoryReadsOnlyAsAStackThatIsListed() throws Exception {
        PullRequestScenario web = scenario.sibling("web");
        web.repo
                .on("main")
                .write("Jenkinsfile", "node('tf') { checkout scm; stackorder() }")
                .push();
        MultibranchFixture other = new MultibranchFixture(
                jenkins, github, web, MultibranchFixture.app(github, web), MultibranchFixture.MERGE);
        String code = reads("data", scenario.repo.fullName() + "//stacks/net") + output("vpc", from("net", "id"));
        Map<String, String> files = new HashMap<>(consumer("site", code));
        files.putAll(consumer("terraform", code));
        files.compute("stacks/terraform/main.tf", (name, text) -> text.replace("consumers/", "consumers/web-"));
        String job = "PR-" + web.open("site", files).number();

        assertThat(other.log(job, 1, Result.FAILURE)).contains(outputOf("producers/net", "id"));
        RunRecord run = JenkinsMonorepo.newestRun(other.finished(job, 1));
        assertThat(run.stack("stacks/site").status()).isEqualTo(StackStatus.PLANNED);
        assertThat(run.stack("stacks/terraform").message()).contains("not_found");
    }

    @Test
    void aJobThatMerelyNamesTheRepositoryNeitherReadsNorMovesAState() throws Exception {
        JenkinsMonorepo monorepo = new JenkinsMonorepo(directory.resolve("plain"), Tool.TERRAFORM);
        monorepo.stack("terraform", REQUIRED, reads("data", scenario.repo.fullName() + "//stacks/vault"));
        monorepo.repo()
                .write("stacks/net/main.tf", producer("vault", "").get("stacks/vault/backend.tf"))
                .commit();
        String log = monorepo.build(
                jenkins,
                Result.FAILURE,
                "node('tf') { code(); stackorderDrift repo: '" + scenario.repo.fullName() + "' }");
        assertThat(log).contains("forbidden: Nothing shows that this job builds", "1 checked, 1 failed");
        assertThat(as("admin", "stacks/net")).contains(outputOf("producers/net", "id"));
    }

    @Test
    void theTokenOfAFinishedRunIsRefusedAndWasNeverLogged() throws Exception {
        String[] kept = Files.readString(scenario.file("tofu.token")).strip().split(" ");
        URI uri = URI.create(jenkins.getURL() + route("stacks/net") + "?run=" + kept[0] + "&reader=stacks/tofu");
        HttpResponse<String> response = HttpClient.newHttpClient()
                .send(
                        HttpRequest.newBuilder(uri)
                                .header("Authorization", "Bearer " + kept[1])
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode() + " " + response.body()).startsWith("409 {\"code\":\"conflict\"");
        assertThat(applyLog).contains("the token is ").doesNotContain(kept[1]);
    }

    @Test
    void onlyAnAdministratorReadsWithAnApiToken() throws Exception {
        assertThat(as("admin", "stacks%2Fvault")).startsWith("200").contains(SHARED);
        assertThat(fixture.records().audit().newest(50))
                .anyMatch(row -> row.actor().equals("apikey:admin"));
        assertThat(as("admin", "stacks/net"))
                .contains("\"withheld\":[\"password\"]")
                .doesNotContain(WITHHELD);
        assertThat(as("admin", "stacks/tofu")).startsWith("404 {\"code\":\"not_found\"");
        assertThat(as("ann", "stacks/net")).startsWith("403 {\"code\":\"forbidden\"");
        assertThat(as("", "stacks/net")).startsWith("401 {\"code\":\"unauthorized\"");
        try (JenkinsRule.WebClient browser = jenkins.createWebClient().withJavaScriptEnabled(false)) {
            browser.login("admin").assertFails(route("stacks/net"), 401);
        }
    }

    @Test
    void aChangeOfTheGrantsHoldsAtOnce() throws Exception {
        grantDirectly("producers/vault");
        assertThat(as("admin", "stacks/net")).startsWith("403 {\"code\":\"state_bucket_not_allowed\"");
        OutputsConfiguration.get().setGrants(List.of());
        assertThat(as("admin", "stacks/net")).startsWith("404 {\"code\":\"outputs_disabled\"");
    }

    @Test
    void overlappingGrantsAreWarnedOfAndAWrongOneIsRefused() throws Exception {
        assertThat(ExtensionList.lookupSingleton(OutputsMonitor.class).getProblems())
                .isEmpty();
        grant("producers", ", {repository: acme/other, location: state/producers/net}");
        assertThat(SecuredJenkins.read(jenkins, "admin", "manage/"))
                .contains("and acme/other=state/producers/net overlap");
        assertThatThrownBy(() -> grant("producers/../x")).hasStackTraceContaining("has a . or .. segment");
        assertThat(OutputsConfiguration.get().getGrants()).hasSize(2);
    }

    @Test
    void nothingThatWasReadIsInARecordOrALog() throws IOException {
        Path home = jenkins.jenkins.getRootDir().toPath();
        try (Stream<Path> records = Files.walk(home.resolve("stackorder/audit"));
                Stream<Path> states = Files.walk(home.resolve("stackorder/repos"))) {
            assertThat(Stream.concat(records, states)
                            .filter(file -> file.toString().matches(".*\\.(jsonl?|txt|log)")))
                    .anyMatch(file -> file.toString().contains("/states-"))
                    .allSatisfy(file -> assertThat(file).content(ISO_8859_1).doesNotContain(SHARED, WITHHELD));
        }
        assertThat(planLog + applyLog + refusedLog).doesNotContain(SHARED, WITHHELD);
    }
}
