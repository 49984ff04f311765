package io.jenkins.plugins.stackorder.pullrequest;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.plan.Summaries;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.plan.ToolWarning;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlanWarningsTest extends PullRequestServiceTestBase {
    private static final List<ToolWarning> WARNINGS = List.of(
            new ToolWarning("Check block assertion failed", "main.tf line 3", "Too few zones. ``` @bob", true),
            new ToolWarning("Argument is <b>deprecated", "", "Use the other one.", false));

    private static PlanFacts facts(Summary summary, boolean partial) {
        return new PlanFacts(
                !summary.equals(Summary.EMPTY),
                summary,
                List.of(),
                false,
                "1.11.4",
                false,
                List.of(),
                partial,
                WARNINGS,
                List.of(),
                List.of());
    }

    @Test
    void warningsStandInTheCommentHoweverLongThePlanIs() throws Exception {
        fixture.facts = facts(Summaries.forgetting("terraform_data.db"), false);
        fixture.planText = key -> "  + a long plan\n".repeat(20_000);
        fixture.main().push();

        assertThat(PullRequestScenario.stickyComment(fixture.planned("feature", stack("a"))))
                .contains(
                        "### Stackorder: 1 to forget in 1 stack\n",
                        "> - **forgets** `terraform_data.db` in `stacks/a`",
                        "- **Check block assertion failed (main.tf line 3)** in `stacks/a`",
                        "- Argument is \\<b\\>deprecated in `stacks/a`",
                        "| planned, 1 to forget, 1 failed check block, 1 warning |",
                        "````text\nWarning: Check block assertion failed (main.tf line 3)\n  Too few zones.")
                .doesNotContain("partial");
    }

    @Test
    void aPartialPlanWithNoChangesDoesNotLookLikeAWholeOne() throws Exception {
        fixture.facts = facts(Summary.EMPTY, true);
        fixture.main().push();
        FakePull pull = fixture.planned("feature", stack("a"));

        assertThat(PullRequestScenario.stickyComment(pull))
                .contains(
                        "### Stackorder: no changes in 1 stack (partial plan)",
                        "> [!WARNING]\n> The plan is partial: ",
                        "| planned, **partial plan**, ",
                        "Use the other one.");
        for (String check : List.of("stackorder/plan", "stackorder/plan: stacks/a", "stackorder/merge-gate")) {
            assertThat(PullRequestScenario.check(pull, check)).as(check).contains("(partial plan)");
        }
    }
}
