package io.jenkins.plugins.stackorder.pullrequest;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.engine.WorkLoop;
import io.jenkins.plugins.stackorder.lifecycle.Retention;
import io.jenkins.plugins.stackorder.plan.Diff;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackRecord;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReviewCommentTest extends PullRequestServiceTestBase {
    private Map<String, String> sized(String name, String size) {
        return scenario.stack(
                name, "resource \"terraform_data\" \"vm\" {\n  input = \"" + name + "-" + size + "\"\n}\n");
    }

    private RunRecord buildWithTool(FakePull pull) throws Exception {
        RunRecord run = WorkLoop.drive(fixture.start(pull), () -> false).orElseThrow();
        fixture.tickUntilIdle();
        return run;
    }

    @Test
    void theOutlierLeadsAShortCommentThatNamesEveryMemberAndReplacement() throws Exception {
        fixture.main().push();
        Map<String, String> files = new HashMap<>();
        IntStream.range(0, 60).forEach(i -> files.putAll(sized("s" + i, "small")));
        FakePull pull = scenario.open("feature", files);
        RunRecord run = fixture.begin(pull);
        for (StackRecord stack : run.stacks()) {
            Diff.Line size = new Diff.Line("size", "", stack.key().equals("stacks/s41") ? "64" : "2", true, List.of());
            fixture.records
                    .runDetails(run.id())
                    .putDiff(
                            stack.key(),
                            new Diff(
                                    List.of(new Diff.Resource("terraform_data.old", "replace", "", List.of(size), 0))));
        }
        fixture.simulateRun(run, Duration.ZERO);
        fixture.tickUntilIdle();

        String comment = PullRequestScenario.stickyComment(pull);

        assertThat(comment.lines().count()).isLessThan(60);
        assertThat(comment.indexOf("stacks/")).isEqualTo(comment.indexOf("stacks/s41"));
        assertThat(comment)
                .contains(
                        "size is 64, unlike 2 in 59 other stacks",
                        "**replaces** `terraform_data.old` in `stacks/s0` and 58 more stacks")
                .contains(run.stacks().stream()
                        .map(stack -> "`" + stack.key() + "`")
                        .toList());
    }

    @Test
    void aPushInAnotherWorkspaceReusesWhatItLeavesAloneAndThatPlanIsKeptAndApplied() throws Exception {
        fixture.main().push();
        Map<String, String> files = new HashMap<>(sized("a", "small"));
        files.putAll(sized("b", "small"));
        FakePull pull = scenario.open("feature", files);
        RunRecord first = buildWithTool(pull);

        pull.change().write(sized("b", "large")).push();
        RunRecord second = buildWithTool(pull);

        assertThat(second.stack("stacks/a").plan().run()).isEqualTo(first.id());
        assertThat(PullRequestScenario.stickyComment(pull))
                .contains("**Since the last plan**", "**another plan** for `stacks/b`", "plan reused for `stacks/a`")
                .containsPattern("planned, reused, \\d+ (s|min) old");
        new Retention(fixture.records, Set::of)
                .deleteOld(1, first.finishedAt().plus(Duration.ofDays(1)).plusMillis(1));
        assertThat(requestApply(pull)).isEmpty();
        assertThat(buildWithTool(pull).status()).isEqualTo(RunStatus.APPLIED);
        assertThat(scenario.file("a.tfstate")).content().contains("a-small");
    }
}
