package io.jenkins.plugins.stackorder.jenkins;

import static org.assertj.core.api.Assertions.assertThat;

import hudson.model.Result;
import hudson.model.Run;
import hudson.plugins.git.GitSCM;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.support.DirectoryLock;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.htmlunit.html.HtmlForm;
import org.htmlunit.html.HtmlFormUtil;
import org.jenkinsci.plugins.workflow.cps.CpsFlowDefinition;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.jenkinsci.plugins.workflow.support.steps.input.InputAction;
import org.jvnet.hudson.test.JenkinsRule;

/** A repository for builds to check out. Its states lie outside every workspace, as a real backend's do. */
public final class JenkinsMonorepo {
    private final Path directory;
    private final Repo repo;

    public JenkinsMonorepo(Path directory, Tool tool, String... config) {
        this.directory = directory;
        this.repo = new Repo(directory.resolve("origin"), tool, config);
    }

    public Repo repo() {
        return repo;
    }

    public String name() {
        return "acme/" + directory.getFileName();
    }

    public Path file(String name) {
        return directory.resolve(name);
    }

    /** Empty if there is no such file. */
    public String read(String name) {
        return repo.read("../" + name);
    }

    public void write(String name, String text) {
        repo.write("../" + name, text);
    }

    public JenkinsMonorepo stack(String name, String... code) {
        repo.write("stacks/" + name + "/main.tf", code)
                .write(
                        "stacks/" + name + "/backend.tf",
                        "terraform {\n  backend \"local\" {\n    path = \"%s\"\n  }\n}\n"
                                .formatted(file(name + ".tfstate")));
        return this;
    }

    public String reads(String name) {
        return "data \"terraform_remote_state\" \"%s\" {\n  backend = \"local\"\n  config  = { path = \"%s\" }\n}\n"
                .formatted(name, file(name + ".tfstate"));
    }

    /** A resource that adds the stack's name to the file {@code order} when it is created. */
    public String orderLoggingResource(String name) {
        return Repo.running("note", "echo " + name + " >>'" + file("order") + "'");
    }

    /** A command that says "holding", waits for the file {@code go}, and then says "released". */
    public String hold() {
        return "echo holding; " + await("go") + "; echo released";
    }

    /** A command that waits for a file, or for the end of the test. */
    public String await(String name) {
        return "i=0; while [ ! -e '%s' ] && [ -d '%s' ] && [ $i -lt 3000 ]; do i=$((i+1)); sleep 0.1; done"
                .formatted(file(name), directory);
    }

    /** The script may call {@code code()} inside {@code node} for a checkout. */
    public String script(String body) {
        return "env.STACKORDER_REPOSITORY = '%s'\ndef code() { git url: '%s', branch: 'main' }\n%s"
                .formatted(name(), repo.root(), body);
    }

    public WorkflowJob job(JenkinsRule jenkins, String body) throws Exception {
        return job(
                jenkins,
                directory.getFileName() + "-" + jenkins.jenkins.getItems().size(),
                script(body));
    }

    static WorkflowJob job(JenkinsRule jenkins, String name, String script) throws Exception {
        GitSCM.ALLOW_LOCAL_CHECKOUT = true;
        WorkflowJob job = jenkins.createProject(WorkflowJob.class, name);
        job.setDefinition(new CpsFlowDefinition(script, true));
        return job;
    }

    public WorkflowRun start(JenkinsRule jenkins, String body) throws Exception {
        return job(jenkins, body).scheduleBuild2(0).waitForStart();
    }

    /** Gives the log of a build that must end as expected. */
    public String build(JenkinsRule jenkins, Result expected, String body) throws Exception {
        return finish(jenkins, start(jenkins, body), expected);
    }

    public static String finish(JenkinsRule jenkins, WorkflowRun build, Result expected) throws Exception {
        Shell.await(build + " has ended", () -> !build.isLogUpdated());
        return JenkinsRule.getLog(jenkins.assertBuildStatus(expected, build));
    }

    public static void awaitLog(WorkflowRun build, String text) throws InterruptedException {
        Shell.await(
                build + " says " + text,
                () -> !build.isLogUpdated() || log(build).contains(text));
        assertThat(log(build)).contains(text);
    }

    private static String log(WorkflowRun build) {
        try {
            return JenkinsRule.getLog(build);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits until every run is over and has given up its locks. */
    public void awaitIdle() throws InterruptedException {
        awaitNone("no run is active", () -> records().runs().active());
    }

    /** Waits until no job has a directory on any agent. */
    public void awaitCleanUp() throws InterruptedException {
        awaitNone("no job is left", () -> records().jobs().names());
    }

    private static void awaitNone(String what, DirectoryLock.Section<List<String>> names) throws InterruptedException {
        Shell.await(what, () -> {
            try {
                return names.run().isEmpty();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    public static void proceed(JenkinsRule jenkins, WorkflowRun build, String question) throws Exception {
        jenkins.waitForMessage(question, build);
        build.getAction(InputAction.class).getExecutions().get(0).proceed((Map<String, Object>) null);
    }

    public RepoStore records() {
        return StackorderConfiguration.get().store().repo(name());
    }

    public List<String> locks() throws IOException {
        return records().locks().stream().map(StackLock::stackKey).toList();
    }

    public static RunRecord newestRun(Run<?, ?> build) {
        try {
            return RunsAction.of(build).get(0).read().orElseThrow();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Such as "vpc applied", for each stack of the build's newest run. */
    public static List<String> statuses(Run<?, ?> build) {
        return newestRun(build).stacks().stream()
                .map(stack -> stack.key().replace("stacks/", "") + " " + stack.status())
                .toList();
    }

    /** The source of a page, as a browser gets it. */
    public static String page(JenkinsRule jenkins, String url) throws Exception {
        try (JenkinsRule.WebClient client = jenkins.createWebClient().withJavaScriptEnabled(false)) {
            return client.goTo(url, null).getWebResponse().getContentAsString();
        }
    }

    /** Submits a form of the page for state recovery, and gives the page that follows. */
    String recover(JenkinsRule.WebClient client, String formName, Map<String, String> fields) throws Exception {
        HtmlForm form = client.goTo("manage/stackorder-rescue/").getFormByName(formName);
        fields.forEach((field, value) -> form.getInputByName(field).setValue(value));
        form.getSelectsByName("repo").forEach(select -> select.setSelectedAttribute(name(), true));
        return HtmlFormUtil.submit(form).getWebResponse().getContentAsString();
    }
}
