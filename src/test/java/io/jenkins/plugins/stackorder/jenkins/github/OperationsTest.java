package io.jenkins.plugins.stackorder.jenkins.github;

import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.MERGE_GATE;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.check;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.comment;
import static io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario.stickyComment;
import static org.assertj.core.api.Assertions.assertThat;

import hudson.model.Result;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.util.HashMap;
import java.util.Map;
import org.jenkinsci.plugins.workflow.cps.CpsFlowDefinition;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.WorkflowRun;
import org.junit.jupiter.api.Test;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

@WithJenkins
@Slow
class OperationsTest extends PullRequestTestBase {
    /** @return the comment of the apply, once it has ended */
    private String planAndApply(FakePull pull, String command, String job) throws Exception {
        plan(pull, command, job);
        WorkflowRun apply = build(pull, "stackorder apply", job);
        return fixture.expect(() -> comment(pull, APPLY_COMMENT), apply.getUrl() + ")", "the apply succeeded");
    }

    private void plan(FakePull pull, String command, String job) throws Exception {
        awaitShown(pull, build(pull, command, job));
        awaitNextSecond();
    }

    private WorkflowRun build(FakePull pull, String command, String job) throws Exception {
        int number = fixture.project.getItem(job).getNextBuildNumber();
        pull.comment(scenario.bob, command);
        fixture.log(job, number, Result.SUCCESS);
        return fixture.finished(job, number);
    }

    @Test
    void commentsReplaceTargetDestroyRollBackAndCancel() throws Exception {
        connect(main().write(stack("old")), MultibranchFixture.MERGE);
        Map<String, String> files =
                new HashMap<>(scenario.stack("new", scenario.loggingResource("one"), scenario.loggingResource("two")));
        files.put("stacks/new/.stackorder.yaml", "tool: tofu\nenvironment: staging\n");
        FakePull pull = planned("feature", files);

        assertThat(planAndApply(pull, "stackorder plan stacks/new --target terraform_data.one", "PR-1"))
                .contains("partial plan", "`-target=terraform_data.one`");
        fixture.expect(() -> check(pull, MERGE_GATE), "in_progress: Waiting for a whole plan");
        planAndApply(pull, "stackorder plan stacks/* --replace terraform_data.one --environment staging", "PR-1");
        fixture.expect(() -> check(pull, MERGE_GATE), "success");
        assertThat(scenario.log()).containsExactlyInAnyOrder("made one", "destroyed one", "made one", "made two");

        build(pull, "stackorder plan --refresh-only", "PR-1");
        fixture.expect(() -> stickyComment(pull), "`-refresh-only`", "for a whole plan");
        planAndApply(pull, "stackorder plan stacks/old", "PR-1");
        planAndApply(pull, "stackorder destroy stacks/old", "PR-1");
        assertThat(scenario.log()).endsWith("made old", "destroyed old");

        pull.close(scenario.ann);
        fixture.expect(() -> comment(pull, ANY_REPLY), "`stackorder rollback`");
        scenario.repo.protect("main", 1, MERGE_GATE);
        plan(pull, "stackorder rollback", "main");
        pull.comment(scenario.bob, "stackorder apply");
        fixture.expect(() -> stickyComment(pull), "Approve the apply in Jenkins");
        pull.comment(scenario.cat, "stackorder cancel");
        fixture.expect(() -> comment(pull, APPLY_COMMENT), "interrupted");
        assertThat(fixture.locks()).isEqualTo("stacks/new PR #1, stacks/old PR #1");

        scenario.repo.protect("main", 0, MERGE_GATE);
        fixture.finished("main", fixture.project.getItem("main").getLastBuild().getNumber());
        build(pull, "stackorder apply", "main");
        assertThat(scenario.log().subList(6, scenario.log().size()))
                .containsExactlyInAnyOrder("made old", "destroyed one", "destroyed two");
        assertThat(fixture.locks()).isEmpty();
    }

    @Test
    void stepsDoTheSame() throws Exception {
        Repo repo = new Repo(scenario.file("plain"), Tool.TERRAFORM)
                .stack("a", scenario.loggingResource("a"))
                .commit();
        repo.git("checkout", "-qb", "feature");
        repo.write("stacks/a/more.tf", Repo.resource("more", "1")).commit();
        WorkflowJob job = jenkins.createProject(WorkflowJob.class, "steps");
        job.setDefinition(
                new CpsFlowDefinition("""
                node('tf') { dir('%s') {
                  def run = stackorderPlan stacks: ['stacks/*'], environment: 'default', target: ['terraform_data.more']
                  echo "partial: ${run.partial}"
                  stackorderApply environment: 'default'
                  sh 'git checkout -q main'
                  echo "rollback: ${stackorderPlan(rollbackFrom: 'feature').stacks[0].summary.destroyed}"
                  stackorderApply()
                  echo "replace: ${stackorderPlan(stacks: ['stacks/a'], replace: ['terraform_data.a']).stacks[0].summary.replaced}"
                  stackorderPlan stacks: ['stacks/a'], refreshOnly: true
                  stackorderPlan stacks: ['stacks/a'], destroy: true
                  stackorderApply()
                  sh "mkdir -p .stackorder/hooks; echo '%s' >.stackorder/hooks/pre-plan.sh; chmod +x .stackorder/hooks/*"
                  parallel(
                    failFast: true,
                    plan: { stackorderPlan stacks: ['stacks/a'], failBuild: false },
                    cancel: { waitUntil(quiet: true) { fileExists '%s' }; stackorderCancel() })
                } }
                """.formatted(repo.root(), scenario.hold(), scenario.file("held")), true));
        WorkflowRun build = job.scheduleBuild2(0).get();
        assertThat(JenkinsRule.getLog(build))
                .contains(
                        "partial: true",
                        "rollback: [terraform_data.more]",
                        "replace: [terraform_data.a]",
                        "Planned with -refresh-only",
                        "The plan was interrupted by jenkins");
        assertThat(scenario.log()).containsExactly("made a", "destroyed a");
    }
}
