package io.jenkins.plugins.stackorder.jenkins.trust;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.cloudbees.plugins.credentials.CredentialsScope;
import com.cloudbees.plugins.credentials.SystemCredentialsProvider;
import com.cloudbees.plugins.credentials.impl.UsernamePasswordCredentialsImpl;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import hudson.ExtensionList;
import hudson.model.Descriptor;
import hudson.model.Item;
import hudson.model.Result;
import hudson.security.HudsonPrivateSecurityRealm;
import hudson.util.Secret;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.jenkins.ProblemMonitor;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.freeze.FreezeConfiguration;
import io.jenkins.plugins.stackorder.jenkins.freeze.WindowEntry;
import io.jenkins.plugins.stackorder.jenkins.settings.Finding;
import io.jenkins.plugins.stackorder.jenkins.settings.SettingsMonitor;
import io.jenkins.plugins.stackorder.jenkins.tools.StackorderTool;
import io.jenkins.plugins.stackorder.store.Graphs;
import io.jenkins.plugins.stackorder.support.Json;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import jenkins.model.Jenkins;
import org.htmlunit.HttpMethod;
import org.htmlunit.WebResponse;
import org.jenkinsci.plugins.github_branch_source.GitHubAppCredentials;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.MockAuthorizationStrategy;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

/** The rules of the forms, where there is no browser: in code, in what is stored, and in the warnings. */
@WithJenkins
class SettingsTest {
    private static final String SOUND = """
            unclassified:
              stackorder: {agentTimeoutSeconds: 300}
              stackorderGitHub: {pollSeconds: 60, mergeBots: renovate}
              stackorderOutputs: {credentialsId: '', grants: [{repository: "https://github.com/acme/infra", location: states}]}
              stackorderTrust:
                issuerUrl: https://oidc.example.com
                keyRotationDays: 90
                logins: [{user: eve, login: eve-at-work}]
                repositories:
                  - name: git@github.com:acme/infra.git
                    jobs: infra
                    appCredentialsId: checks
                    environments: [{name: production, approvers: ann, approvals: 1, waitMinutes: 0, branches: main, agent: prod}]
                    identities: [{mode: apply, environment: production, credentials: [{oidcToken: {audience: a, variable: A, minutes: 10}}]}]
            tool:
              stackorderTool:
                installations:
                  - name: tofu
                    program: tofu
                    version: 1.11.0
                    properties: [{installSource: {installers: [{stackorderRelease: {mirror: "https://mirror.example.com"}}]}}]
            """;

    private static JenkinsRule jenkins;

    @BeforeAll
    static void start(JenkinsRule rule) throws Exception {
        jenkins = rule;
        HudsonPrivateSecurityRealm users = new HudsonPrivateSecurityRealm(false, false, null);
        for (String name : List.of("admin", "ann", "eve")) {
            users.createAccount(name, name);
        }
        rule.jenkins.setSecurityRealm(users);
        SecuredJenkins.project(rule, "infra", "acme/infra", "source");
        // They are never started: a label counts whether or not its agents are online.
        SecuredJenkins.offlineAgent(rule, "vault", "prod");
        SecuredJenkins.offlineAgent(rule, "shared", "tf");
        SystemCredentialsProvider.getInstance()
                .getCredentials()
                .addAll(List.of(
                        app(CredentialsScope.SYSTEM, "checks", "1"),
                        app(CredentialsScope.GLOBAL, "source", "2"),
                        app(CredentialsScope.SYSTEM, "copy", "2"),
                        new UsernamePasswordCredentialsImpl(CredentialsScope.SYSTEM, "login", null, "a", "b"),
                        new UsernamePasswordCredentialsImpl(CredentialsScope.GLOBAL, "open", null, "a", "b")));
    }

    private static GitHubAppCredentials app(CredentialsScope scope, String id, String number) throws IOException {
        GitHubAppCredentials app = new GitHubAppCredentials(scope, id, null, number, Secret.fromString("key"));
        app.setApiUri(SecuredJenkins.apiUrl(jenkins));
        return app;
    }

    @AfterAll
    static void stop() throws Exception {
        jenkins.after();
    }

    private static MockAuthorizationStrategy permissions() {
        return new MockAuthorizationStrategy()
                .grant(Jenkins.ADMINISTER)
                .everywhere()
                .to("admin")
                .grant(Jenkins.READ, Item.READ)
                .everywhere()
                .toAuthenticated()
                .grant(StackorderConfiguration.APPROVE)
                .onPaths("infra", "deploy")
                .to("ann");
    }

    @BeforeEach
    void configure() throws Exception {
        jenkins.jenkins.setAuthorizationStrategy(permissions());
        jenkins.jenkins.setNumExecutors(0);
        FreezeConfiguration.get().setWindows(List.of());
        SecuredJenkins.configure(SOUND);
    }

    private static List<Finding> findings() {
        return ExtensionList.lookup(ProblemMonitor.class).stream()
                .flatMap(monitor -> monitor.getFindings().stream())
                .toList();
    }

    private static String warnings() {
        return String.join("\n", findings().stream().map(Finding::text).toList());
    }

    /** @param row what is there, what replaces it, and what is said of that, with a | between them */
    private static String changed(String row) {
        String[] cells = row.split(" \\| ");
        assertThat(SOUND).contains(cells[0]);
        return SOUND.replace(cells[0], cells[1].replace("\\n", "\n"));
    }

    private static String said(String row) {
        return row.substring(row.lastIndexOf(" | ") + 3);
    }

    @Test
    void codeWithAMistakeChangesNothingInJenkins() throws Exception {
        Map<String, JsonNode> before = TrustConfigurationTest.exported();
        assertThat(before.toString()).contains("\"name\":\"acme/infra\"", "\"repository\":\"acme/infra\"");

        """
        repositories: | repositories:\\n      - {name: ACME/infra, jobs: infra} | is in two entries
        git@github.com:acme/infra.git | infra | "infra" names no repository
        approvers: ann | approvers: ann bob | would be one approver
        approvals: 1 | approvals: 2 | 2 approvals can never be given by 1 approver
        branches: main | branches: main next | is not a list of branches
        agent: prod | agent: prod && | is not a label
        waitMinutes: 0 | waitMinutes: ten | (waitMinutes) needs a whole number
        minutes: 10 | minutes: "" | (minutes) needs a whole number
        login: eve-at-work | login: "@eve" | is not a login on GitHub
        login: eve-at-work | noAccount: false | Give either the user's login
        login: eve-at-work | login: eve, noAccount: true | Give either the user's login
        logins: [ | logins: [{user: Eve, login: e}, | has two logins
        https://oidc.example.com | oidc.example.com | must be a URL
        keyRotationDays: 90 | keyRotationDays: "" | (keyRotationDays) needs a whole number
        agentTimeoutSeconds: 300 | agentTimeoutSeconds: 0 | (agentTimeoutSeconds) needs a whole number of 1
        pollSeconds: 60 | pollSeconds: 1m | (pollSeconds) needs a whole number
        mergeBots: renovate | mergeBots: apps/renovate | is not the login of a bot
        location: states | location: "s3://states" | is not bucket or bucket/prefix
        version: 1.11.0 | version: "~> 1.11" | is not one exact version
        program: tofu | program: opentofu | Choose terraform, tofu or terragrunt
        https://mirror.example.com | mirror.example.com | mirror must be an https://
        """.lines().forEach(row -> assertThatThrownBy(
                        () -> SecuredJenkins.configure(changed(row)
                                .replace("jobs: infra", "jobs: other")
                                .replace("keyRotationDays: 90", "keyRotationDays: 9")),
                        row)
                .hasStackTraceContaining(said(row)));
        assertThatThrownBy(() -> SecuredJenkins.configure(
                        "jenkins: {numExecutors: 3}\n" + SOUND.replace("https://oidc", "oidc")))
                .hasStackTraceContaining("must be a URL");

        assertThat(TrustConfigurationTest.exported()).isEqualTo(before);
        assertThat(jenkins.jenkins.getNumExecutors()).isZero();
    }

    @Test
    void aFormIsTriedForAdministratorsAloneAndRefusesAPasswordForAnApp() throws Exception {
        Map<String, JsonNode> before = TrustConfigurationTest.exported();
        String page = """
                {"%s": {"agentTimeoutSeconds": "200"}, "%s": {"repositories": {"name": "a/b", "jobs": "b", "appCredentialsId": "login"}}}
                """.formatted(
                        StackorderConfiguration.get().getJsonSafeClassName(),
                        TrustConfiguration.get().getJsonSafeClassName());
        String trial = ExtensionList.lookupSingleton(SettingsMonitor.class).getUrl() + "/try?json="
                + URLEncoder.encode(page, UTF_8);

        assertThat(post("admin", trial).getContentAsString()).contains("The credential login is not a GitHub App");
        assertThat(post("ann", trial).getStatusCode()).isEqualTo(403);
        assertThat(TrustConfigurationTest.exported()).isEqualTo(before);
    }

    private static WebResponse post(String user, String path) throws Exception {
        return SecuredJenkins.call(jenkins, user, HttpMethod.POST, path);
    }

    @Test
    void aWarningStandsForAsLongAsItsCauseAndLinksToAPageThatOpens() throws Exception {
        assertThat(warnings()).isEmpty();
        Set<String> pages = new TreeSet<>();
        for (String row : """
                git@github.com:acme/infra.git | acme/infar | so it protects nothing. Did you mean "acme/infra"?
                repositories: | repositories:\\n      - {name: acme/*, jobs: infra} | goes by another entry
                jobs: infra | jobs: infar | infra builds acme/infra and is not among its jobs
                jobs: infra | jobs: infra\\n        trustedJobs: infra | trust is given only to single jobs
                approvers: ann | approvers: anm | knows no user "anm". Did you mean "ann"?
                approvers: ann | approvers: "group:ops" | knows no group "ops"
                approvers: ann | approvers: eve | eve lacks the permission Stackorder/Approve
                user: eve | user: eva | knows no user "eva"
                agent: prod | agent: prd | has the label prd, so applies would wait for ever. Did you mean "prod"?
                agent: prod | agent: prod||tf | no plan can run
                agent: prod | selfApproval: true | so change it to: def agent = ''; while
                agent: prod} | agent: cloud}, {name: dev, agent: cloud} | The label cloud serves production of acme/infra and dev
                appCredentialsId: checks | trustedJobs: infra | has no GitHub App of its own
                appCredentialsId: checks | appCredentialsId: login | login is not a GitHub App
                appCredentialsId: checks | appCredentialsId: source | is also that of the branch source of infra
                appCredentialsId: checks | appCredentialsId: copy | is also that of the branch source of infra
                appCredentialsId: checks | appCredentialsId: gone | gone, which Jenkins does not have
                credentials: [ | credentials: [{secretText: {credentialsId: login, variable: B}}, | login is of another kind
                credentials: [ | credentials: [{oidcToken: {audience: b, variable: A}}, | sets A twice
                credentialsId: '' | credentialsId: open | Any Jenkinsfile can bind the credential open
                https://github.com/acme/infra | acme/other | acme/other matches no project
                agentTimeoutSeconds: 300 | agentTimeoutSeconds: 1 | is given up after 1 s
                pollSeconds: 60 | pollSeconds: 1 | polled every 1 s
                {mirror: | {checksums: abc, mirror: | "abc" pins nothing
                """.lines().toList()) {
            SecuredJenkins.configure(changed(row));
            assertThat(warnings()).contains(said(row));
            findings().forEach(finding -> pages.add(finding.remedy().url().replaceFirst("#.*", "")));
        }
        SecuredJenkins.configure(SOUND);
        assertThat(warnings()).isEmpty();
        jenkins.jenkins.setNumExecutors(1);
        findings().forEach(finding -> pages.add(finding.remedy().url()));
        jenkins.jenkins.setNumExecutors(0);
        // FormsTest opens these, and they are slow.
        assertThat(pages.removeAll(Set.of("manage/configure", "manage/configureTools/")))
                .isTrue();
        for (String page : pages) {
            assertThat(SecuredJenkins.read(jenkins, "admin", page)).isNotEmpty();
        }

        String hide = ExtensionList.lookupSingleton(TrustMonitor.class).getUrl() + "/hideApp?id=source";
        assertThat(post("ann", hide).getStatusCode()).isEqualTo(403);
        assertThat(post("admin", hide).getContentAsString()).contains("a branch source uses it");
        jenkins.jenkins.setAuthorizationStrategy(
                permissions().grant(Jenkins.ADMINISTER).everywhere().toAuthenticated());
        assertThat(warnings()).startsWith("Every user is an administrator");
    }

    private static void freeze(String environments, String repositories) {
        WindowEntry window = new WindowEntry("Fri 16:00", "Mon 08:00", "Weekend");
        window.setEnvironments(environments);
        window.setRepositories(repositories);
        FreezeConfiguration.get().setWindows(List.of(window));
    }

    @Test
    void aFreezeWindowThatNamesNothingIsPointedOut() throws Exception {
        ObjectNode graph = Json.MAPPER.createObjectNode();
        graph.putArray("stacks").addObject().put("key", "a").put("environment", "staging");
        StackorderConfiguration.get()
                .store()
                .repo("acme/infra")
                .graphs()
                .put("1111111", graph, Graphs.Rank.DEFAULT_BRANCH);
        freeze("stag*, production", "acme/inf*");
        assertThat(warnings()).isEmpty();

        freeze("production, stagign", "acme/infar");
        assertThat(warnings().lines())
                .hasSize(2)
                .allMatch(line -> line.startsWith("The freeze window from Fri 16:00 until Mon 08:00: "));
        assertThat(warnings())
                .contains("so it freezes nothing. Did you mean \"staging\"?", "Did you mean \"acme/infra\"?");

        String check = "descriptorByName/" + WindowEntry.class.getName() + "/check";
        assertThat(post("admin", check + "Environments?value=prodution&repositories=acme/infra")
                        .getContentAsString())
                .contains("warning", "last scan of acme/infra", "production");
        assertThat(post("admin", check + "Environments?value=staging&repositories=%5B")
                        .getContentAsString())
                .doesNotContain("freezes nothing");
        assertThat(post("admin", check + "Repositories?value=acme/infar").getContentAsString())
                .contains("freezes nothing", "acme/infra");
    }

    /** Puts a descriptor's file in place as the last release wrote it. */
    private static void load(Descriptor<?> descriptor, String content) throws IOException {
        String root = descriptor.getClass().getName().replace("$", "_-");
        Files.writeString(
                jenkins.jenkins.getRootDir().toPath().resolve(descriptor.getId() + ".xml"),
                "<" + root + ">" + content + "</" + root + ">");
        descriptor.load();
    }

    private static String stored(String name, String approvers) {
        return """
                <%1$s>
                  <name>%3$s</name><jobs>deploy</jobs><trustedJobs>deploy</trustedJobs><appCredentialsId/><identities/>
                  <environments><%2$s>
                    <name>production</name><approvers>%4$s</approvers><approvals>1</approvals><branches/><agent/>
                  </%2$s></environments>
                </%1$s>
                """.formatted(RepositoryEntry.class.getName(), EnvironmentEntry.class.getName(), name, approvers);
    }

    private static void loadRepositories(String entries) throws IOException {
        load(TrustConfiguration.get(), "<repositories>" + entries + "</repositories><logins/>");
    }

    @Test
    void storedMistakesLoadHoldTheirAppliesAndArePointedOut(@TempDir Path directory) throws Exception {
        jenkins.jenkins.setNumExecutors(1);
        JenkinsMonorepo monorepo =
                new JenkinsMonorepo(directory, Tool.TERRAFORM, "environments: {stacks/: production}");
        monorepo.stack("a", monorepo.orderLoggingResource("a")).repo().commit();
        WorkflowJob job =
                monorepo.job(jenkins, "node('built-in') { code(); stackorderPlan all: true; stackorderApply() }");
        job.renameTo("deploy");
        TrustConfiguration trust = TrustConfiguration.get();

        Map<String, String> mistakes = Map.of(
                stored("infra", "ann"), "names no repository",
                stored(monorepo.name(), "ann bob"), "would be one approver",
                stored(monorepo.name(), ","), "lack a name");
        for (Map.Entry<String, String> mistake : mistakes.entrySet()) {
            loadRepositories(mistake.getKey());
            assertThat(trust.errorFor(monorepo.name(), "deploy").orElseThrow()).contains(mistake.getValue());
            assertThat(trust.errorFor("shop/web", "web")).isEmpty();
            assertThat(warnings()).contains(mistake.getValue(), "the applies that it concerns are refused");
        }

        String url = "https://github.com/" + monorepo.name();
        loadRepositories(stored(monorepo.name(), "") + stored(url, "ann"));
        assertThat(JenkinsMonorepo.finish(jenkins, job.scheduleBuild2(0).waitForStart(), Result.FAILURE))
                .contains("Nothing was applied: ", "is in two entries", "Ask an administrator to correct that");

        loadRepositories(stored(url, "ann"));
        WorkflowRun build = job.scheduleBuild2(0).waitForStart();
        String waiting = "It can be approved by ann.";
        JenkinsMonorepo.awaitLog(build, "Waiting for approval of production: 0 of 1. " + waiting);
        assertThat(SecuredJenkins.read(jenkins, "eve", build.getUrl() + "stackorder/"))
                .contains(waiting);
        assertThat(SecuredJenkins.read(jenkins, "eve", "stackorder/approvals")).contains(waiting);
        assertThat(monorepo.read("order")).isEmpty();
        assertThat(SecuredJenkins.decide(jenkins, "ann", build, "approve")).startsWith("200");
        JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS);

        load(trust, "<keyRotationDays>0</keyRotationDays><rotationChosen>false</rotationChosen>");
        load(
                ExtensionList.lookupSingleton(StackorderTool.DescriptorImpl.class),
                "<installations class='%1$s-array'><%1$s><name>old</name><home>/opt</home><properties/><program>tofu</program><version>1.x</version></%1$s></installations>"
                        .formatted(StackorderTool.class.getName()));
        assertThat(warnings()).contains("is never rotated", "\"1.x\" is not one exact version");
        trust.setKeyRotationDays(0);
        assertThat(warnings()).doesNotContain("is never rotated");
    }

    @Test
    void everyFieldButFreeTextHasACheckThatAnswers() throws Exception {
        Pattern entry = Pattern.compile("<f:entry field=\"(\\w+)\"[^>]*>\\s*<f:(textbox|number|textarea)");
        Set<String> free =
                Set.of("summary", "details", "reason", "stopReason", "environment", "share", "scope", "stage");
        List<String> asked = new ArrayList<>();
        for (Descriptor<?> descriptor : ExtensionList.lookup(Descriptor.class)) {
            String page = descriptor.clazz.getSimpleName() + "/config.jelly";
            try (InputStream in =
                    descriptor.getId().contains(".stackorder.") ? descriptor.clazz.getResourceAsStream(page) : null) {
                String form = in == null ? "" : new String(in.readAllBytes(), UTF_8);
                for (String field : entry.matcher(form)
                        .results()
                        .map(found -> found.group(1))
                        .toList()) {
                    if (!free.contains(field)) {
                        String check = descriptor.getDescriptorUrl() + "/check"
                                + field.substring(0, 1).toUpperCase(Locale.ROOT) + field.substring(1);
                        for (String value : List.of("", "%3Cb%3E+%5B")) {
                            WebResponse answer = post("admin", check + "?value=" + value);
                            assertThat(answer.getStatusCode()).as(check).isEqualTo(200);
                            assertThat(answer.getContentAsString()).as(check).doesNotContain("<b>");
                        }
                        asked.add(field);
                    }
                }
            }
        }
        assertThat(asked).contains("approvers", "mirror", "tenantId", "tagExpression", "location", "pollSeconds");
        assertThat(post("ann", "descriptorByName/" + LoginEntry.class.getName() + "/checkUser?value=eve")
                        .getStatusCode())
                .isEqualTo(403);
    }
}
