package io.jenkins.plugins.stackorder.github;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jenkins.plugins.stackorder.control.Locks;
import io.jenkins.plugins.stackorder.control.Remedy;
import io.jenkins.plugins.stackorder.control.Unmerged;
import io.jenkins.plugins.stackorder.github.standin.FakePull;
import io.jenkins.plugins.stackorder.github.standin.FakeReview;
import io.jenkins.plugins.stackorder.github.standin.FakeRules;
import io.jenkins.plugins.stackorder.github.standin.FakeTeam;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.Lock;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The corners of the review rules, and the decision's type. RepositoryRulesTest has the main cases, in Jenkins. */
class BranchRulesTest extends RigTestBase {
    private Remedy next(FakePull pull) throws IOException {
        rig.desk.hint(pull.number());
        rig.settle();
        return ((ApplyDecision.Refused) rig.desk.decide(pull.number())).next().remedy();
    }

    @Test
    void theDecisionNamesOneStepAfterAnotherUntilTheApplyIsAllowed() throws Exception {
        scene.org.team("net").add(scene.bob);
        rig.main("apply: {four_eyes: true, allowed_teams: [net]}")
                .write("CODEOWNERS", "* @cat")
                .push();
        scene.repo.addRuleset("main", FakeRules.approvals(0).withCodeOwners());
        FakePull pull = scene.open("feature", stack("a"));
        pull.draft(scene.ann, true);
        FakeReview changes = pull.requestChanges(scene.bob);
        assertThat(next(pull).kind()).isEqualTo(Remedy.Kind.PLAN);
        rig.build(pull);
        assertThat(next(pull).kind()).isEqualTo(Remedy.Kind.MARK_READY);
        pull.draft(scene.ann, false);
        assertThat(next(pull)).isEqualTo(Remedy.Kind.SATISFY_REVIEWERS.by(List.of("bob")));
        changes.dismiss(scene.cat);
        assertThat(next(pull)).isEqualTo(Remedy.Kind.APPROVE.by(List.of("@cat")));
        pull.approve(scene.cat);
        assertThat(rig.desk.decide(pull.number()))
                .isEqualTo(new ApplyDecision.Allowed(List.of(List.of("net")), List.of("ann")));
        assertThat(ask(pull)).isEmpty();
        assertThat(next(pull).kind()).isEqualTo(Remedy.Kind.AWAIT_RUN);
        rig.build(pull);
        assertThat(next(pull).kind()).isEqualTo(Remedy.Kind.MERGE);
    }

    @Test
    void anApprovalCoversItsOwnStacksAcrossARestartAndNoOthers() throws Exception {
        rig.main("apply: {require_approvals: 1}").write(stack("b")).push();
        FakePull pull = rig.planned("feature", stack("a"));
        pull.approve(scene.cat);
        rig.command(pull, scene.ann, "/plan stacks/b");
        rig.build(pull);
        rig.restart();
        assertThat(ask(pull)).contains("has grown since cat approved", "in stacks/b");
        assertThat(rig.command(pull, scene.bob, "/apply stacks/a")).isEmpty();
    }

    @Test
    void anApprovalFromBeforeThePlanCoversOnlyRemovalsThatWereShown() throws Exception {
        rig.main("apply: {require_approvals: 1}").push();
        FakePull pull = scene.open("feature", stack("a"));
        pull.approve(scene.cat);
        rig.build(pull);
        assertThat(ask(pull)).contains("it would now also replace terraform");

        pull.change().write("stacks/a/more.tf", "# More.").push();
        pull.approve(scene.cat);
        rig.build(pull);
        assertThat(ask(pull)).isEmpty();
    }

    @Test
    void aMergeDoesNotApplyAPlanThatGrewUntilAReviewerAsks() throws Exception {
        rig.main("apply: {mode: on_merge}").write(stack("b")).push();
        scene.repo.protect("main", 1);
        FakePull pull = rig.planned("feature", stack("a"));
        pull.approve(scene.cat);
        rig.command(pull, scene.ann, "/plan stacks/b");
        rig.build(pull);
        pull.merge(scene.ann);
        rig.pass(Rig.POLLING);
        rig.settle();
        assertThatThrownBy(() -> rig.begin(pull)).hasMessageContaining("The plan has grown since cat approved");
        assertThat(rig.command(pull, scene.ann, "/apply")).contains("other than ann must review the plan");
        assertThat(rig.command(pull, scene.cat, "/apply")).isEmpty();
    }

    @Test
    void anUnlockOutsideThePullRequestSaysWhatOthersCanUndo() throws Exception {
        rig.main().push();
        FakePull pull = rig.applied("feature", stack("a"));
        List<Lock> freed = new Locks(rig.records).unlock(List.of("stacks/a"), "admin", "", false);
        assertThat(Unmerged.warnings(rig.records, freed))
                .singleElement()
                .asString()
                .endsWith("PR #1 applied: destroy terraform_data.new; replace terraform_data.old.");
        rig.settle();
        assertThat(Scene.comment(pull, "<!-- stackorder:reply")).contains("applied: destroy terraform");
    }

    @Test
    void aRulesetsTeamMustApproveItsFiles() throws Exception {
        rig.main().push();
        FakeTeam data = scene.org.team("data").add(scene.cat);
        scene.repo
                .addRuleset("main", FakeRules.approvals(0).withReviewers(data, "stacks/**", "!*.md"))
                .addRuleset("main", FakeRules.approvals(0).withReviewers(scene.org.team("docs"), "docs/"));
        FakePull pull = rig.planned("feature", stack("a"));
        pull.approve(scene.bob);
        assertThat(ask(pull)).contains("/data, which has given 0 of 1").doesNotContain("/docs");
        pull.approve(scene.cat);
        assertThat(ask(pull)).isEmpty();
    }

    @Test
    void forceAndUnreadableRulesApplyNothingAndAnUnknownMergeableStopsNothing() throws Exception {
        rig.main()
                .write("projects.yml", "projects:\n  - name: hub\n    dir: stacks/a\n")
                .write(stack("a"))
                .push();
        scene.repo.protect("main", 1);
        FakePull pull = rig.planned("feature", Map.of("stacks/a/more.tf", ""));
        pull.approve(scene.cat);
        assertThat(rig.command(pull, scene.bob, "/apply --force")).contains("a plan that nobody has approved");
        rig.github.faults().answer(1, "POST", "/graphql", 502);
        assertThat(ask(pull)).contains("could not be read");

        assertThat(ask(pull)).isEmpty();
        pull.mergeableUnknownFor(1000);
        RunRecord apply = rig.begin(pull);
        assertThat(rig.desk
                        .testify(apply.terms().origin(), apply.terms().source(), apply.stacks())
                        .objections())
                .isEmpty();
    }
}
