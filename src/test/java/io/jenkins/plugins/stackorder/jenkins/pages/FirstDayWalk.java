package io.jenkins.plugins.stackorder.jenkins.pages;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeApp;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeGitHub;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRepo;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRole;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeRules;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeUser;
import io.jenkins.plugins.stackorder.testing.Manual;
import io.jenkins.plugins.stackorder.testing.Minio;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.WarExploder;

/**
 * Follows {@code docs/getting-started.md} in Chromium, from an empty Jenkins to an applied pull request. GitHub is the
 * stand-in, and MinIO is both STS and S3. {@code bin/bench first-day} runs it.
 */
class FirstDayWalk {
    private static final Path PLUGIN = Path.of("target/stackorder.hpi").toAbsolutePath();

    /** Those that the page names. The first three stand for Pipeline. */
    private static final List<String> PLUGINS = List.of(
            "workflow-multibranch",
            "workflow-basic-steps",
            "pipeline-model-definition",
            "github-branch-source",
            "matrix-auth",
            "aws-java-sdk2-core");

    private static final String STACK = "stacks/production/network/";
    private static final String ENTRY = "[name=repositories]";
    private static final String APPLY_COMMENT = "<!-- stackorder:run:";

    private final FakeGitHub github = FakeGitHub.start();
    private final FakeUser ann = github.user("ann");
    private final FakeUser carol = github.user("carol");
    private final FakeRepo repo =
            github.org("acme").repo("infra").grant(ann, FakeRole.WRITE).grant(carol, FakeRole.WRITE);
    private final FakeApp checkout = github.app("app1");
    private final FakeApp stackorder = github.app("app2");

    private Path directory;
    private Minio minio;
    private EmptyJenkins jenkins;
    private Browser browser;
    private Forms page;
    private FakePull pull;

    @Test
    void fromAnEmptyJenkinsToAnAppliedPullRequest(@TempDir Path temp) throws Exception {
        Instant begun = Instant.now();
        start(temp, WarExploder.findJenkinsWar().toPath());
        prepareTheRepository();
        createTheApps();
        passTheWizard();
        deployThePlugin();
        addTheColleague();
        addTheAgents();
        addTheServer();
        addTheCredentials();
        addTheSharedSecret();
        createTheProject();
        addTheEntry();
        planWithCredentials();
        protectProduction();
        apply();
        Files.writeString(
                Path.of("target/FirstDayWalk.txt"),
                "The first pull request was applied after "
                        + Duration.between(begun, Instant.now()).toSeconds() + " s.\n");
    }

    @AfterEach
    void stop() {
        if (browser != null) {
            browser.close();
        }
        if (jenkins != null) {
            jenkins.close();
        }
        if (minio != null) {
            minio.close();
        }
        github.close();
    }

    private void start(Path temp, Path war) throws Exception {
        directory = temp;
        minio = new Minio(directory.resolve("minio"));
        jenkins = new EmptyJenkins(war, directory, PLUGINS, PLUGIN, github.gitEnvironment());
        browser = new Browser(jenkins.url(), directory.resolve("chromium"));
        page = new Forms(browser, "body");
    }

    private static String fromThePage(String language) {
        return Manual.examples(language)
                .filter(example -> example.isOn("getting-started.md"))
                .findFirst()
                .orElseThrow()
                .text();
    }

    private void prepareTheRepository() {
        repo.on("main")
                .write("Jenkinsfile", fromThePage("groovy"))
                .write("stackorder.yaml", fromThePage("yaml"))
                .write(
                        STACK + "backend.tf",
                        "terraform {\n backend \"s3\" {\n" + minio.settings() + "key = \"network\"\n }\n}\n")
                .push();
    }

    private void createTheApps() {
        checkout.revoke("checks").revoke("issues").revoke("members").grant("pull_requests", "read");
        checkout.events().install(github.org("acme"));
        stackorder.revoke("statuses").install(github.org("acme"));
        github.webhooks().sendTo(jenkins.url() + "github-webhook/", "hook secret");
    }

    private void passTheWizard() throws Exception {
        browser.open("").find("#security-token").sendKeys(jenkins.initialPassword() + "\n");
        browser.await(".install-custom", "Select plugins to install");
        browser.click(".install-custom");
        page.press("None").press("Install");
        browser.await(".save-first-user:enabled", "Save and Continue");
        browser.frame("#setup-first-user");
        describeUser("ann");
        browser.frame("");
        page.press("Save and Continue");
        browser.await(".save-configure-instance:enabled", "Save and Finish");
        page.press("Save and Finish").submit("Start using Jenkins");
    }

    private void describeUser(String name) throws Exception {
        page.type("Username", name)
                .type("Password", name)
                .type("Confirm password", name)
                .type("Full name", name)
                .type("E-mail address", name + "@example.com");
    }

    private void deployThePlugin() throws Exception {
        browser.open("manage/pluginManager/advanced").find("input[type=file]").sendKeys(PLUGIN.toString());
        page.submit("Deploy");
        browser.await("#log", "stackorder Success");
    }

    private void addTheColleague() throws Exception {
        browser.open("manage/securityRealm/addUser");
        describeUser("carol");
        page.submit("Create User");
        browser.open("manage/configureSecurity/");
        page.choose("Authorization", "Matrix-based security");
        for (String user : List.of("ann", "carol")) {
            page.press("Add user…");
            browser.find("dialog[open] input").sendKeys(user + "\n");
            browser.await("[name='[USER:" + user + "]']", user);
        }
        grant("USER:ann", "Hudson.Administer");
        grant("GROUP:authenticated", "Hudson.Read");
        grant("GROUP:authenticated", "Item.Read");
        grant("USER:carol", "StackorderConfiguration.Approve");
        page.submit("Save");
    }

    private void grant(String who, String permission) {
        browser.click("[name='[" + who + "]'] [name$='." + permission + "]'] + label");
    }

    private void addTheAgents() throws Exception {
        browser.open("manage/computer/(built-in)/configure");
        page.type("Number of executors", "0").submit("Save");
        addAgent("shared-1", "terraform");
        addAgent("production-1", "production");
    }

    private void addAgent(String name, String label) throws Exception {
        browser.open("manage/computer/new");
        page.type("Node name", name).press("Permanent Agent").submit("Create");
        page.type("Remote root directory", directory.resolve(name + "/work").toString())
                .type("Labels", label)
                .submit("Save");
        Matcher secret = Pattern.compile("-secret (\\p{XDigit}{64})")
                .matcher(browser.open("computer/" + name + "/").text("#main-panel"));
        assertThat(secret.find()).isTrue();
        jenkins.connect(name, secret.group(1));
    }

    private void addTheServer() throws Exception {
        browser.open("manage/configure");
        page.choose("Github API usage rate limiting strategy", "Throttle at/near rate limit");
        page.section("GitHub Enterprise Servers")
                .press("Add")
                .type("API endpoint", github.apiUrl())
                .type("Name", "Enterprise");
        page.submit("Save");
    }

    private void newCredential(String kind) throws Exception {
        browser.open("manage/credentials/store/system/domain/_/newCredentials");
        page.choose("Kind", kind);
    }

    private void addApp(String id, FakeApp app) throws Exception {
        newCredential("GitHub App");
        page.type("App ID", app.id()).type("ID", id).type("Description", id).choose("API endpoint", "Enterprise");
        page.press("Add").type("Key", app.privateKey()).submit("Create");
    }

    private void addTheCredentials() throws Exception {
        addApp("github-checkout", checkout);
        addApp("github-stackorder", stackorder);
        newCredential("Secret text");
        page.type("Secret", "hook secret")
                .choose("Scope", "System")
                .type("ID", "github-webhook")
                .submit("Create");
        newCredential("Username with password");
        page.type("Username", Minio.USER)
                .type("Password", Minio.PASSWORD)
                .choose("Scope", "System")
                .type("ID", "aws-controller")
                .submit("Create");
    }

    private void addTheSharedSecret() throws Exception {
        browser.open("manage/configure");
        page.section("GitHub").press("Advanced").press("Add shared secret").choose("Shared secret", "github-webhook");
        page.submit("Save");
    }

    private void createTheProject() throws Exception {
        browser.open("newJob").find("#name").sendKeys("infra");
        page.press("Multibranch Pipeline").submit("OK");
        page.press("Add source").in(".jenkins-dropdown").press("GitHub");
        page.choose("Credentials", "github-checkout")
                .type("Repository HTTPS URL", github.url() + "/acme/infra")
                .in("[descriptorid$=OriginPullRequestDiscoveryTrait]")
                .choose("Strategy", "Merging the pull request with the current target branch revision");
        page.submit("Save");
        reloadUntil("job/infra/job/main/1/console", "Finished: SUCCESS");
    }

    private void reloadUntil(String path, String words) throws InterruptedException {
        for (int tries = 0; tries < 30 && !browser.open(path).text("body").contains(words); tries++) {
            Thread.sleep(4000);
        }
        assertThat(browser.text("body")).contains(words);
    }

    private void addTheEntry() throws Exception {
        browser.open("manage/configure");
        page.press("Add repository")
                .in(ENTRY)
                .type("Repository", "acme/infra")
                .type("Jobs", "infra")
                .choose("GitHub App for checks and comments", "github-stackorder")
                .press("Add environment")
                .type("Name", "production");
        page.submit("Save");
        browser.open("manage/").screenshot("first-day-scope");
        page.submit("Change the scope of github-stackorder to System");
        assertThat(browser.text(".manage-messages")).doesNotContain("Stackorder");
    }

    private void addIdentity(String mode) throws Exception {
        Forms entry = page.in(ENTRY);
        entry.press("Add identity").choose("Mode", mode).type("Environment", "production");
        entry.press("Add credential");
        page.press("AWS role, assumed by the controller");
        page.in(ENTRY + " [name=identities]:nth-last-child(1 of .repeated-chunk)")
                .type("Role ARN", "arn:aws:iam::123456789012:role/stackorder-production-" + mode)
                .choose("Access key", Minio.USER)
                .type("STS endpoint", minio.credentials().get("AWS_ENDPOINT_URL"));
        page.submit("Save");
    }

    private void planWithCredentials() throws Exception {
        browser.open("manage/configure");
        addIdentity("plan");
        repo.on("network")
                .by(ann)
                .write(STACK + "main.tf", "resource \"terraform_data\" \"network\" {}\n")
                .push();
        pull = repo.open(ann, "network");
        Shell.await(
                "the plan is shown",
                () -> PullRequestScenario.stickyComment(pull).contains("1 to add"));
    }

    private void protectProduction() throws Exception {
        browser.open("manage/configure");
        page.in(ENTRY).type("Approvers", "carol").type("Label of its agents", "production");
        addIdentity("apply");
        repo.addRuleset("main", FakeRules.approvals(0).withChecks(PullRequestScenario.MERGE_GATE));

        browser.open("job/infra/");
        page.submit("Stackorder setup");
        browser.screenshot("first-day-setup");
        assertThat(browser.text("#main-panel")).contains("Nothing is left that must be done");
    }

    private void apply() throws Exception {
        pull.approve(carol);
        pull.comment(ann, "stackorder apply");
        Shell.await(
                "the apply waits",
                () -> PullRequestScenario.comment(pull, APPLY_COMMENT).contains("waits for approval"));
        Matcher link = Pattern.compile(Pattern.quote(jenkins.url()) + "([^)\\s]*stackorder/[^)\\s]*)")
                .matcher(PullRequestScenario.comment(pull, APPLY_COMMENT));
        assertThat(link.find()).isTrue();
        assertThat(minio.has("network")).isFalse();

        browser.as("carol").open(link.group(1)).screenshot("first-day-approval");
        page.submit("Approve");
        Shell.await(
                "the merge gate is green",
                () -> PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE)
                        .equals("success: Everything is applied"));
        assertThat(minio.stored("network")).contains("terraform_data");
        pull.merge(ann);

        browser.as("ann").open("manage/").screenshot("first-day-manage");
        // Jenkins also says when it stops supporting the Java that it runs on, which no setting changes.
        assertThat(browser.texts(".manage-messages > *"))
                .allMatch(warning -> warning.isEmpty() || warning.matches(".*Java \\d+ end of life.*"));
    }
}
