package io.jenkins.plugins.stackorder.jenkins;

import static io.jenkins.plugins.stackorder.testing.Repo.resource;
import static io.jenkins.plugins.stackorder.testing.Repo.running;
import static org.assertj.core.api.Assertions.assertThat;

import com.cloudbees.plugins.credentials.CredentialsScope;
import com.cloudbees.plugins.credentials.SystemCredentialsProvider;
import hudson.EnvVars;
import hudson.Launcher;
import hudson.LauncherDecorator;
import hudson.model.Node;
import hudson.model.Result;
import hudson.slaves.DumbSlave;
import hudson.util.Secret;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.io.Serial;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jenkinsci.plugins.plaincredentials.impl.StringCredentialsImpl;
import org.jenkinsci.plugins.scriptsecurity.sandbox.whitelists.Whitelisted;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

/** Runs that are spread over agents, and agents that are not plain. */
@WithJenkins
class AgentsTest {
    private static JenkinsRule jenkins;

    @TempDir
    Path directory;

    private JenkinsMonorepo monorepo;

    @BeforeAll
    static void startAgents(JenkinsRule rule) throws Exception {
        jenkins = rule;
        List<DumbSlave> agents = new ArrayList<>();
        for (String name : List.of("a", "b", "c")) {
            agents.add(rule.createSlave(name, "", name.equals("c") ? new EnvVars("LC_ALL", "C") : null));
        }
        for (DumbSlave agent : agents) {
            rule.waitOnline(agent);
        }
    }

    @AfterAll
    static void stop() throws Exception {
        jenkins.after();
    }

    @BeforeEach
    void createRepository() {
        monorepo = new JenkinsMonorepo(directory, Tool.TERRAFORM);
    }

    @Test
    void threeAgentsShareThirtyStacksInOrder() throws Exception {
        for (int i = 0; i < 30; i++) {
            // The first three wait for each other, so no agent can do it all.
            String meeting = i < 3
                    ? "touch '" + monorepo.file("met" + i) + "'; " + monorepo.await("met0") + "; "
                            + monorepo.await("met1") + "; " + monorepo.await("met2")
                    : ":";
            monorepo.stack(
                    "s" + i,
                    running(
                            "note",
                            "echo begin s%d >>'%s'; %s; echo end s%1$d >>'%2$s'"
                                    .formatted(i, monorepo.file("order"), meeting)));
            monorepo.repo()
                    .write(
                            "stacks/s" + i + "/.stackorder.yaml",
                            "depends_on: "
                                    + upstreams(i).stream()
                                            .map(up -> "stacks/s" + up)
                                            .toList());
        }
        monorepo.repo().commit();

        WorkflowRun build = monorepo.start(jenkins, """
                def everywhere(body) { parallel(['a', 'b', 'c'].collectEntries { name -> [name, { node(name) { code(); body() } }] }) }
                everywhere { stackorderPlan all: true, share: 'all', parallel: 1 }
                everywhere { echo "Result on ${env.NODE_NAME}: ${stackorderApply(share: 'all', parallel: 1).status}" }
                """);

        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS))
                .contains("Result on a: applied", "Result on b: applied", "Result on c: applied");
        assertThat(RunsAction.of(build)).hasSize(2);
        assertThat(JenkinsMonorepo.newestRun(build).stacks().stream()
                        .map(stack -> stack.job().worker())
                        .distinct())
                .hasSize(3);
        List<String> order = monorepo.read("order").lines().toList();
        assertThat(order).hasSize(60).doesNotHaveDuplicates();
        for (int i = 0; i < 30; i++) {
            for (int upstream : upstreams(i)) {
                assertThat(order).containsSubsequence("end s" + upstream, "begin s" + i);
            }
        }
    }

    /** Ten layers of three; each stack comes after two of the layer before. */
    private static List<Integer> upstreams(int stack) {
        return stack < 3 ? List.of() : List.of(stack - 3, (stack / 3 - 1) * 3 + (stack + 1) % 3);
    }

    @Test
    @Slow
    void aWorkerWithoutAnExecutorHoldsNothingUpAndGetsTheResultWhenItComesLate() throws Exception {
        monorepo.stack("vpc", monorepo.orderLoggingResource("vpc")).repo().commit();
        WorkflowRun build = monorepo.start(jenkins, """
                node('a') { code(); stackorderPlan all: true }
                parallel(['a', 'late'].collectEntries { label ->
                    [label, { node(label) { code(); echo "Result on ${label}: ${stackorderApply(share: 'all').status}" } }]
                })
                """);
        JenkinsMonorepo.awaitLog(build, "Result on a: applied");
        assertThat(monorepo.locks()).isEmpty();

        Node late = jenkins.jenkins.getNode("b");
        late.setLabelString("late");
        jenkins.jenkins.updateNode(late);

        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS)).contains("Result on late: applied");
        assertThat(monorepo.read("order")).isEqualTo("vpc\n");
    }

    @Test
    void toolsRunThroughALauncherDecoratorWithTheirFilesOutsideTheWorkspace() throws Exception {
        monorepo.stack("vpc", running("where", "echo in $CONTAINER for $PRICE"))
                .repo()
                .hook("post-plan", "echo \"plan at $STACKORDER_PLAN_FILE\"")
                .commit();

        WorkflowRun build = monorepo.start(jenkins, """
                env.PRICE = '$HOME'
                node('a') { dir('infra') { withContext(new %s(true)) { code(); stackorderPlan all: true; stackorderApply() } } }
                """.formatted(Container.class.getCanonicalName()));

        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS))
                .contains(
                        "(local-exec): in box for $HOME",
                        "plan at "
                                + jenkins.jenkins
                                        .getNode("a")
                                        .getWorkspaceFor(build.getParent())
                                        .getRemote() + "@tmp/stackorder/");
    }

    @Test
    void anAgentWithThePosixLocaleRunsAStackNamedInAnyScript() throws Exception {
        String name = "it's $HOME сеть";
        monorepo.stack(name, running("greet", "echo привет")).repo().commit();

        WorkflowRun build =
                monorepo.start(jenkins, "node('c') { code(); stackorderPlan all: true; stackorderApply() }");

        assertThat(JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS))
                .contains("stacks/" + name, "(local-exec): привет");
        assertThat(jenkins.jenkins.getComputer("c").getSystemProperties().get("sun.jnu.encoding"))
                .isNotEqualTo("UTF-8");
    }

    @Test
    void aWindowsAgentIsRefused() throws Exception {
        assertThat(monorepo.build(
                        jenkins,
                        Result.FAILURE,
                        "node('a') { withContext(new " + Container.class.getCanonicalName()
                                + "(false)) { stackorderPlan() } }"))
                .contains("ERROR: Stackorder needs a POSIX shell, and this is a Windows agent.");
    }

    @Test
    void aBoundCredentialIsHiddenOnThePageWhateverItsVariableIsCalled() throws Exception {
        SystemCredentialsProvider.getInstance()
                .getCredentials()
                .add(new StringCredentialsImpl(
                        CredentialsScope.GLOBAL, "greeting", "", Secret.fromString("open-sesame-42")));
        monorepo.stack("vpc", "variable \"greeting\" {}\n", resource("vpc", "var.greeting"))
                .repo()
                .commit();

        WorkflowRun build = monorepo.start(
                jenkins,
                "node('a') { code(); withCredentials([string(credentialsId: 'greeting', variable: 'TF_VAR_greeting')]) { stackorderPlan all: true } }");

        JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS);
        assertThat(JenkinsMonorepo.page(jenkins, build.getUrl() + "stackorder/"))
                .contains("triggers_replace")
                .doesNotContain("open-sesame");
    }

    @Test
    void aLongPlanIsCutOnThePageAndWholeBehindALink() throws Exception {
        monorepo.stack("big one", resource("big", "[for i in range(1000) : format(\"%0300d-line\", i)]"))
                .repo()
                .commit();

        WorkflowRun build = monorepo.start(jenkins, "node('a') { code(); stackorderPlan all: true }");

        JenkinsMonorepo.finish(jenkins, build, Result.SUCCESS);
        String link = "plan?run=" + JenkinsMonorepo.newestRun(build).id() + "&stack=stacks%2Fbig+one";
        assertThat(JenkinsMonorepo.page(jenkins, build.getUrl() + "stackorder/"))
                .contains("0001-line", link.replace("&", "&amp;"))
                .doesNotContain("0999-line");
        assertThat(JenkinsMonorepo.page(jenkins, build.getUrl() + "stackorder/" + link))
                .contains("0999-line");
    }

    /** Starts every process through a prefix, as container steps do. */
    public static final class Container extends LauncherDecorator implements Serializable {
        @Serial
        private static final long serialVersionUID = 1L;

        private final boolean unix;

        @Whitelisted
        public Container(boolean unix) {
            this.unix = unix;
        }

        @Override
        public Launcher decorate(Launcher launcher, Node node) {
            return new Launcher.DecoratedLauncher(launcher.decorateByPrefix("env", "CONTAINER=box")) {
                @Override
                public boolean isUnix() {
                    return unix;
                }
            };
        }
    }
}
