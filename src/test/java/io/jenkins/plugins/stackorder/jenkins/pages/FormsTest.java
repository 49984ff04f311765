package io.jenkins.plugins.stackorder.jenkins.pages;

import static org.assertj.core.api.Assertions.assertThat;

import com.cloudbees.plugins.credentials.CredentialsScope;
import com.cloudbees.plugins.credentials.SystemCredentialsProvider;
import com.cloudbees.plugins.credentials.impl.UsernamePasswordCredentialsImpl;
import hudson.ExtensionList;
import hudson.security.HudsonPrivateSecurityRealm;
import hudson.tools.InstallSourceProperty;
import hudson.util.Secret;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.github.PollingConfiguration;
import io.jenkins.plugins.stackorder.jenkins.tools.ReleaseInstaller;
import io.jenkins.plugins.stackorder.jenkins.tools.StackorderTool;
import io.jenkins.plugins.stackorder.jenkins.trust.RepositoryEntry;
import io.jenkins.plugins.stackorder.jenkins.trust.SecuredJenkins;
import io.jenkins.plugins.stackorder.jenkins.trust.SystemCredentialsLookup;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.testing.Shell;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.util.List;
import org.jenkinsci.plugins.github_branch_source.GitHubAppCredentials;
import org.jenkinsci.plugins.github_branch_source.app_credentials.DefaultPermissionsStrategy;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** The settings' forms, the snippets and the warnings, as an administrator meets them. */
@Slow
class FormsTest extends PagesTestBase {
    private static final String FIRST = "[name=repositories]:nth-child(1 of .repeated-chunk) ";
    private static final String SECOND = "[name=repositories]:nth-child(2 of .repeated-chunk) ";
    private static final String ENVIRONMENT = FIRST + "[name=environments] ";
    private static final String SAVE = "[name=config] [name=Submit]";

    @BeforeAll
    static void prepare() throws Exception {
        HudsonPrivateSecurityRealm users = new HudsonPrivateSecurityRealm(false, false, null);
        for (String name : List.of("admin", "ann", "eve")) {
            users.createAccount(name, name);
        }
        jenkins.jenkins.setSecurityRealm(users);
        SecuredJenkins.project(jenkins, "infra", "acme/infra", "");
        GitHubAppCredentials app = new GitHubAppCredentials(null, "checks", "ours", "7", Secret.fromString("key"));
        app.setApiUri(SecuredJenkins.apiUrl(jenkins));
        app.setDefaultPermissionsStrategy(DefaultPermissionsStrategy.CONTENTS_READ);
        SystemCredentialsProvider.getInstance()
                .getCredentials()
                .addAll(List.of(
                        app, new UsernamePasswordCredentialsImpl(CredentialsScope.SYSTEM, "login", null, "a", "b")));
    }

    @BeforeEach
    void configure() throws Exception {
        SecuredJenkins.configure("""
                unclassified:
                  stackorder: {agentTimeoutSeconds: 300}
                  stackorderTrust:
                    issuerUrl: https://oidc.example.com
                    repositories:
                      - name: acme/infra
                        jobs: infra
                        appCredentialsId: checks
                        environments: [{name: production, approvers: ann}]
                        identities:
                          - {mode: apply, environment: production, credentials: [{oidcToken: {audience: a, variable: A}}]}
                """);
        browser.as("admin");
    }

    /** Jenkins' own forms are not all fit for the policy. */
    @AfterEach
    void theScriptHasNoErrors() {
        assertThat(browser.errors()).noneMatch(error -> error.contains("stackorder"));
    }

    private static String field(String within, String name) {
        return within + "[name='_." + name + "']";
    }

    /** The field keeps the focus. */
    private static void type(String field, String text) {
        browser.click(field);
        browser.find(field).sendKeys(Keys.chord(Keys.CONTROL, "a"), Keys.DELETE, text);
    }

    private static void says(String field, String level, String text) throws InterruptedException {
        browser.await(
                ".jenkins-form-item:has(> .setting-main :is(" + field + ")):not(:has(.jenkins-form-item))"
                        + " .validation-error-area ." + level,
                text);
    }

    private static void typing(String field, String typed, String level, String text) throws InterruptedException {
        type(field, typed);
        says(field, level, text);
    }

    private static void openSystem() throws InterruptedException {
        browser.open("manage/configure");
        says(field(FIRST, "appCredentialsId"), "warning", "Any Jenkinsfile can bind");
    }

    private static void save() throws InterruptedException {
        String form = browser.url();
        browser.click(SAVE);
        Shell.await("the form is saved", () -> !browser.url().equals(form));
    }

    private static RepositoryEntry entry() {
        return TrustConfiguration.get().getRepositories().get(0);
    }

    @Test
    void fieldsAreCheckedAsTheyAreTypedAndAMistakeOnSaveChangesNothing() throws Exception {
        openSystem();
        String approvers = field(ENVIRONMENT, "approvers");
        typing(approvers, "ann bob", "error", "Separate approvers with commas");
        typing(approvers, "anm", "warning", "Jenkins knows no user \"anm\". Did you mean \"ann\"?");
        typing(approvers, "ann, eve", "warning", "eve lacks the permission Stackorder/Approve");
        typing(field(ENVIRONMENT, "approvals"), "3", "error", "3 approvals can never be given by 2 approvers");
        type(field(ENVIRONMENT, "approvals"), "2");
        typing(field(ENVIRONMENT, "agent"), "prod", "warning", "No agent and no cloud has the label prod");
        says(field(ENVIRONMENT, "agent"), "ok", "agent = stackorder(share: 'run').next_agent");
        typing(field(FIRST, "environment"), "prodution", "error", "Did you mean \"production\"?");
        type(field(FIRST, "environment"), "production");
        typing(field(FIRST, "jobs"), "infar", "warning", "No job or folder matches \"infar\". Did you mean \"infra\"?");
        typing(field(FIRST, "name"), "acme/infar", "warning", "matches no project");
        typing(field(FIRST, "name"), "https://github.com/acme/infra", "ok", "This is saved as acme/infra.");
        assertThat(browser.run("return [...document.querySelector(\"" + field(FIRST, "appCredentialsId")
                        + "\").options].map(option => option.value)"))
                .isEqualTo(List.of("", "checks"));

        type(field("", "agentTimeoutSeconds"), "200");
        typing(field("", "issuerUrl"), "oidc.example.com", "error", "must be a URL");
        browser.click(SAVE);
        browser.await(
                "section:has(#stackorder-environments) .stackorder-refusal",
                "Nothing was saved. The issuer \"oidc.example.com\" must be a URL");
        browser.screenshot("forms-refused");
        assertThat(browser.find(field(FIRST, "jobs")).getDomProperty("value")).isEqualTo("infar");
        assertThat(entry().getJobs()).isEqualTo("infra");
        assertThat(StackorderConfiguration.get().getAgentTimeoutSeconds()).isEqualTo(300);

        type(field("", "issuerUrl"), "");
        typing(field("", "keyRotationDays"), "", "error", "needs a whole number of 0 or more");
        typing(field("", "agentTimeoutSeconds"), "", "error", "needs a whole number of 1 or more");
        browser.click(SAVE);
        browser.await(".stackorder-refusal", "(keyRotationDays) needs a whole number");
        assertThat(browser.text(".stackorder-refusal"))
                .contains("(agentTimeoutSeconds)")
                .doesNotContain("issuer");
        type(field("", "keyRotationDays"), "30");
        type(field("", "agentTimeoutSeconds"), "200");
        type(field("", "runRetentionDays"), "400");
        type(field("", "pollSeconds"), "45");

        browser.click(".repeated-container:has(> [name=repositories]) > .repeatable-add:last-child");
        typing(field(SECOND, "name"), "Acme/Infra", "error", "Acme/Infra is in two entries");
        says(field(FIRST, "name"), "error", "acme/infra is in two entries");
        type(field(SECOND, "jobs"), "infra");
        browser.click(SAVE);
        browser.await(".stackorder-refusal", "is in two entries");
        type(field(SECOND, "name"), "shop/web");
        save();

        assertThat(TrustConfiguration.get().getRepositories())
                .extracting(saved -> saved.getName() + " " + saved.getJobs())
                .containsExactly("acme/infra infar", "shop/web infra");
        assertThat(List.of(
                        StackorderConfiguration.get().getAgentTimeoutSeconds(),
                        StackorderConfiguration.get().getRunRetentionDays(),
                        TrustConfiguration.get().getKeyRotationDays(),
                        ExtensionList.lookupSingleton(PollingConfiguration.class)
                                .getPollSeconds()))
                .containsExactly(200, 400, 30, 45);

        browser.open("manage/");
        browser.await(".stackorder-findings", "shop/web matches no project");
        assertThat(browser.text(".stackorder-findings")).contains("eve lacks").doesNotContain("ann lacks");
        assertThat(probe("contrast")).isEmpty();
        browser.screenshot("monitors");
        browser.click(".stackorder-findings a[href$='#stackorder-environments']");
        Shell.await("the section is in view", () -> Boolean.TRUE.equals(browser.run("""
                const top = document.getElementById('stackorder-environments')?.getBoundingClientRect().top;
                return scrollY > 0 && top > 0 && top < innerHeight""")));

        allKeysAreRevokedOnlyAfterAConfirmation();
        aPageThatIsSentUncheckedIsRefusedWhole();
        anAppGetsTheScopeSystemByAButton();
    }

    /** As Apply sends it. */
    private static void aPageThatIsSentUncheckedIsRefusedWhole() throws InterruptedException {
        browser.run("""
                const form = document.forms.config;
                form.querySelector("[name='_.agentTimeoutSeconds']").value = 100;
                form.querySelector("[name='_.jobs']").value = 'other';
                form.querySelector("[name='_.issuerUrl']").value = 'oidc';
                onbeforeunload = null;
                buildFormTree(form);
                form.submit()""");
        browser.await("#main-panel", "None of Stackorder's settings were saved. The issuer \"oidc\"");
        assertThat(entry().getJobs()).isEqualTo("infar");
        assertThat(StackorderConfiguration.get().getAgentTimeoutSeconds()).isEqualTo(200);
    }

    private static void allKeysAreRevokedOnlyAfterAConfirmation() throws Exception {
        String keys = SecuredJenkins.read(jenkins, "", "stackorder-oidc/jwks");
        browser.click("section:has(#stackorder-environments) .advanced-button");
        browser.click("[data-url$=revokeKeys]");
        browser.await("dialog[open]", "This cannot be undone");
        browser.screenshot("revoke");
        browser.click("dialog[open] [data-id=cancel]");
        Shell.await("the dialog is closed", () -> browser.texts("dialog[open]").isEmpty());
        assertThat(SecuredJenkins.read(jenkins, "", "stackorder-oidc/jwks")).isEqualTo(keys);

        browser.click("[data-url$=revokeKeys]");
        browser.click("dialog[open] [data-id=ok]");
        browser.await(".stackorder-action", "All keys are replaced");
        assertThat(SecuredJenkins.read(jenkins, "", "stackorder-oidc/jwks")).isNotEqualTo(keys);
    }

    private static void anAppGetsTheScopeSystemByAButton() throws Exception {
        browser.open("manage/");
        browser.await(".stackorder-findings", "Any Jenkinsfile can bind the credential checks");
        browser.click(".stackorder-findings button");
        Shell.await(
                "the warning is gone",
                () -> Boolean.TRUE.equals(
                        browser.run(
                                "return document.readyState == 'complete' && !document.querySelector('.stackorder-findings button')")));

        GitHubAppCredentials app = SystemCredentialsLookup.find(GitHubAppCredentials.class, "checks")
                .orElseThrow();
        assertThat(List.of(
                        app.getScope(),
                        app.getDescription(),
                        app.getAppID(),
                        app.getPrivateKey().getPlainText(),
                        app.getApiUri(),
                        app.getDefaultPermissionsStrategy()))
                .containsExactly(
                        CredentialsScope.SYSTEM,
                        "ours",
                        "7",
                        "key",
                        SecuredJenkins.apiUrl(jenkins),
                        DefaultPermissionsStrategy.CONTENTS_READ);
    }

    @Test
    void theToolsPageRefusesARangeAndAMirrorWithNoScheme() throws Exception {
        StackorderTool.DescriptorImpl tools = ExtensionList.lookupSingleton(StackorderTool.DescriptorImpl.class);
        tools.setInstallations(new StackorderTool(
                "tofu", "", List.of(new InstallSourceProperty(List.of(new ReleaseInstaller(null)))), "tofu", "1.11.0"));
        browser.open("manage/configureTools/");
        browser.await("[name=config]", "Stackorder tool installations");
        browser.click("section:has([data-names=tool]) .advanced-button");

        typing("[data-names=tool]", "", "error", "needs a name");
        type("[data-names=tool]", "tofu");
        typing(field("", "version"), "~> 1.11", "error", "is not one exact version");
        typing(field("", "mirror"), "mirror.example.com", "error", "must be an https:// or http:// URL");
        browser.click(SAVE);
        browser.await(".stackorder-refusal", "is not one exact version");
        type(field("", "version"), "1.11.1");
        browser.click(SAVE);
        browser.await(".stackorder-refusal", "mirror must be");
        assertThat(tools.getInstallations()[0].getVersion()).isEqualTo("1.11.0");

        type(field("", "mirror"), "https://mirror.example.com");
        save();
        assertThat(tools.getInstallations()[0].getVersion()).isEqualTo("1.11.1");
    }

    @Test
    void theSnippetGeneratorGivesTheReasonInPlaceOfASnippetThatCannotRun() throws Exception {
        browser.open("pipeline-syntax/");
        browser.await("[name=config]", "Sample Step");
        browser.run("""
                const steps = document.querySelector('select.dropdownList');
                steps.selectedIndex = [...steps.options].findIndex(option => option.text.startsWith('stackorderPlan'));
                steps.dispatchEvent(new Event('change'))""");
        browser.await("[name=config]", "Every stack");
        String all = field("", "all");
        type(field("", "base"), "main");
        browser.click(all + " + label");
        says(all, "error", "leaves nothing to choose");

        assertThat(generated("// "))
                .startsWith("// stackorderPlan cannot run with these arguments.\n// \"Every stack\"");
        browser.click(all + " + label");
        assertThat(generated("stackorderPlan")).isEqualTo("stackorderPlan base: 'main'");
    }

    private static String generated(String start) throws InterruptedException {
        browser.click("#generatePipelineScript");
        Shell.await("a snippet is shown", () -> snippet().startsWith(start));
        return snippet();
    }

    private static String snippet() {
        return String.valueOf(browser.find("#prototypeText").getDomProperty("value"));
    }
}
