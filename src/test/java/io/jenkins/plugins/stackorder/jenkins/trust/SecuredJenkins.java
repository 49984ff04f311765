package io.jenkins.plugins.stackorder.jenkins.trust;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import hudson.model.Item;
import hudson.model.User;
import hudson.slaves.DumbSlave;
import hudson.slaves.JNLPLauncher;
import io.jenkins.plugins.casc.ConfigurationAsCode;
import io.jenkins.plugins.casc.ConfiguratorException;
import io.jenkins.plugins.casc.yaml.YamlSource;
import io.jenkins.plugins.stackorder.jenkins.JenkinsMonorepo;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.URI;
import jenkins.branch.BranchSource;
import jenkins.model.Jenkins;
import org.htmlunit.HttpMethod;
import org.htmlunit.WebRequest;
import org.htmlunit.WebResponse;
import org.jenkinsci.plugins.github_branch_source.GitHubSCMSource;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.jenkinsci.plugins.workflow.multibranch.WorkflowMultiBranchProject;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.MockAuthorizationStrategy;

/** A secured controller, set up as the manual says. */
public final class SecuredJenkins {
    /** A Pipeline loop that calls a step on each agent that the apply asks for. */
    static final String AGENT_LOOP = """
            def agent = ''
            while (agent != null) {
              node(agent ?: 'tf') { %s; agent = %s(share: 'run').next_agent }
            }
            """;

    private SecuredJenkins() {}

    /** All but eve may approve as far as permissions go. Who is an approver is up to each environment. */
    public static void secure(JenkinsRule jenkins) throws IOException {
        JenkinsRule.DummySecurityRealm users = jenkins.createDummySecurityRealm();
        users.addGroups("ann", "platform");
        users.addGroups("asmith", "platform");
        users.addGroups("dora", "platform");
        users.addGroups("eve", "platform");
        jenkins.jenkins.setSecurityRealm(users);
        jenkins.jenkins.setAuthorizationStrategy(new MockAuthorizationStrategy()
                .grant(Jenkins.ADMINISTER)
                .everywhere()
                .to("admin")
                .grant(Jenkins.READ, Item.READ)
                .everywhere()
                .toAuthenticated()
                .grant(StackorderConfiguration.APPROVE)
                .everywhere()
                .to("ann", "asmith", "robert", "cat", "dora", "fred"));
        jenkins.jenkins.setNumExecutors(0);
    }

    /** As code, a set-up that outlasts a restart: ann and bob may approve, and the built-in node has this label. */
    static String persistentConfig(String label) {
        return """
                jenkins:
                  numExecutors: 1
                  labelString: %s
                  securityRealm:
                    local: {users: [{id: ann, password: ann}, {id: bob, password: bob}]}
                  authorizationStrategy:
                    globalMatrix:
                      entries: [{group: {name: authenticated, permissions: [Overall/Read, Job/Read, Stackorder/Approve]}}]
                """.formatted(label);
    }

    public static void configure(String yaml) throws ConfiguratorException {
        ConfigurationAsCode.get().configureWith(YamlSource.of(new ByteArrayInputStream(yaml.getBytes(UTF_8))));
    }

    public static DumbSlave agent(JenkinsRule jenkins, String name, String label) throws Exception {
        DumbSlave agent =
                new DumbSlave(name, jenkins.jenkins.getRootDir() + "/" + name, jenkins.createComputerLauncher(null));
        agent.setLabelString(label);
        jenkins.jenkins.addNode(agent);
        return agent;
    }

    static void offlineAgent(JenkinsRule jenkins, String name, String label) throws Exception {
        DumbSlave agent = new DumbSlave(name, jenkins.jenkins.getRootDir() + "/" + name, new JNLPLauncher());
        agent.setLabelString(label);
        jenkins.jenkins.addNode(agent);
    }

    /** The API address of a GitHub that is never called. */
    public static String apiUrl(JenkinsRule jenkins) throws IOException {
        return jenkins.getURL() + "api/v3";
    }

    /** A GitHub project that is not scanned. */
    public static void project(JenkinsRule jenkins, String name, String repo, String credentialsId) throws IOException {
        GitHubSCMSource source = new GitHubSCMSource(repo.split("/")[0], repo.split("/")[1], null, false);
        source.setApiUri(apiUrl(jenkins));
        source.setCredentialsId(credentialsId);
        jenkins.createProject(WorkflowMultiBranchProject.class, name)
                .getSourcesList()
                .add(new BranchSource(source));
    }

    /** @param user empty for an anonymous request */
    public static WebResponse call(JenkinsRule jenkins, String user, HttpMethod method, String path) throws Exception {
        try (JenkinsRule.WebClient client =
                jenkins.createWebClient().withJavaScriptEnabled(false).withThrowExceptionOnFailingStatusCode(false)) {
            if (!user.isEmpty()) {
                client.withBasicApiToken(User.getById(user, true));
            }
            return client.loadWebResponse(
                    new WebRequest(URI.create(jenkins.getURL() + path).toURL(), method));
        }
    }

    public static String read(JenkinsRule jenkins, String user, String path) throws Exception {
        WebResponse response = call(jenkins, user, HttpMethod.GET, path);
        assertThat(response.getStatusCode()).as(path).isEqualTo(200);
        return response.getContentAsString();
    }

    static String decision(WorkflowRun build, String verb) {
        return build.getUrl() + "stackorder/decisions/" + verb + "?environment=production&run="
                + JenkinsMonorepo.newestRun(build).id();
    }

    /** The status and the body of the answer. */
    static String decide(JenkinsRule jenkins, String user, WorkflowRun build, String verb) throws Exception {
        WebResponse response = call(jenkins, user, HttpMethod.POST, decision(build, verb));
        return response.getStatusCode() + " " + response.getContentAsString();
    }
}
