package io.jenkins.plugins.stackorder.pullrequest;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.plan.PlanContext;
import io.jenkins.plugins.stackorder.plan.PlanJson;
import io.jenkins.plugins.stackorder.plan.ReviewedPlan;
import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.support.Json;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** StagingBeforeProductionTest has the same in Jenkins, with the real tools. */
class PromotionAndQueueTest extends PullRequestServiceTestBase {
    private static final String ORDER =
            "promotion: [staging, production]\nenvironments: {stacks/stg: staging, stacks/prod: production}";
    private static final String QUEUE = "stackorder apply --queue";

    private static String replies(FakePull pull) {
        return PullRequestScenario.comment(pull, "<!-- stackorder:reply:");
    }

    private static String next(FakePull pull) {
        return PullRequestScenario.nextLine(PullRequestScenario.stickyComment(pull));
    }

    private Map<String, String> adding(String name) {
        return Map.of("stacks/a/" + name + ".tf", scenario.loggingResource(name));
    }

    private FakePull lockHolder() throws Exception {
        fixture.merging = true;
        fixture.main().write(scenario.stack("a", "")).push();
        return fixture.applied("holder", adding("holder"));
    }

    /** Runs a plan that replaces a resource, or only creates one. */
    private void plan(FakePull pull, boolean replacing) throws Exception {
        RunRecord run = fixture.simulateRun(fixture.begin(pull), Duration.ZERO);
        String json = """
                {"format_version": "1.2", "resource_changes": [{"address": "terraform_data.x", "mode": "managed",
                  "type": "terraform_data", "name": "x", "change": {"actions": [%s"create"], "after": {}}}]}
                """.formatted(replacing ? "\"delete\", " : "");
        Path file = Files.writeString(scenario.file("plan.json"), json);
        byte[] changes = Json.MAPPER.writeValueAsBytes(
                ReviewedPlan.of(PlanJson.read(file).changes(), PlanContext.NONE));
        fixture.records
                .artifacts()
                .put(run.id(), "stacks/a", Artifacts.ArtifactKind.CHANGES, new ByteArrayInputStream(changes));
        fixture.tickUntilIdle();
    }

    @Test
    void aPullRequestCannotWeakenPromotionAndProductionAloneDoesNotGetPastStaging() throws Exception {
        fixture.main(ORDER).write(stack("stg")).push();
        Map<String, String> files = new HashMap<>(stack("prod"));
        files.put("stacks/stg/more.tf", scenario.loggingResource("more"));
        files.put("stackorder.yaml", PullRequestScenario.config());
        FakePull pull = fixture.planned("both", files);
        assertThat(fixture.command(pull, scenario.bob, "stackorder apply stacks/prod"))
                .contains("promotion applies staging first");

        fixture.outcomes = job -> Optional.of(new JobOutcome.Failed("no"));
        assertThat(requestApply(pull)).isEmpty();
        assertThat(fixture.build(pull).stacks())
                .extracting(stack -> stack.key() + " " + stack.status() + " " + stack.blockedBy())
                .containsExactly("stacks/stg failed []", "stacks/prod blocked [stacks/stg]");
        assertThat(fixture.command(pull, scenario.bob, "stackorder apply stacks/prod"))
                .contains("promotion applies staging first");

        fixture.outcomes = job -> Optional.empty();
        pull.change()
                .write("stacks/stg/.stackorder.yaml", "depends_on: [stacks/prod]")
                .push();
        fixture.build(pull);
        assertThat(requestApply(pull)).contains("has to go after stacks/prod");
    }

    @Test
    void queuedAppliesKeepTheirOrderOverARestartAndOneThatGrewIsNotApplied() throws Exception {
        FakePull holder = lockHolder();
        FakePull second = scenario.open("second", adding("second"));
        plan(second, false);
        FakePull third = scenario.open("third", adding("third"));
        plan(third, false);
        assertThat(requestApply(second)).contains("Locked by PR", "--queue");
        assertThat(fixture.command(second, scenario.bob, QUEUE)).contains("Queued, in place 1.");
        assertThat(fixture.command(third, scenario.bob, QUEUE)).contains("Queued, in place 2.");

        fixture.restart();
        fixture.command(holder, scenario.bob, "stackorder unlock");
        assertThat(fixture.queue).extracting(BuildRequest::head).containsExactly(second.head(), third.head());
        plan(second, true);
        assertThat(replies(second)).contains("goes beyond the one that it was queued with");
        plan(third, false);
        assertThat(fixture.queue).extracting(BuildRequest::verb).containsExactly(Verb.APPLY);
        assertThat(fixture.build(third).status()).isEqualTo(RunStatus.APPLIED);
    }

    @Test
    void aRollbackEndsTheQueuedApplyOfTheChange() throws Exception {
        lockHolder();
        FakePull pull = fixture.applied("second", stack("b"));
        pull.change().write(adding("second")).push();
        plan(pull, false);
        assertThat(fixture.command(pull, scenario.bob, QUEUE)).contains("Queued, in place 1.");

        fixture.command(pull, scenario.bob, "stackorder rollback");

        assertThat(replies(pull)).contains("lapsed, as a rollback was asked for");
        assertThat(fixture.build(pull).rollsBack()).isTrue();
        assertThat(fixture.queue).isEmpty();
    }

    @Test
    void aMergedPullRequestCanQueueToo() throws Exception {
        FakePull holder = lockHolder();
        FakePull merged = scenario.open("second", adding("second"));
        plan(merged, false);
        merged.merge(scenario.ann);
        assertThat(fixture.command(merged, scenario.bob, QUEUE)).contains("Queued, in place 1.");
        fixture.command(holder, scenario.bob, "stackorder unlock");
        assertThat(fixture.queue)
                .filteredOn(request -> request.verb() == Verb.APPLY)
                .extracting(BuildRequest::commit)
                .containsExactly(scenario.repo.sha("main"));
    }

    @Test
    void aQueuedApplyLapsesAndIsCheckedAgainInItsTurn() throws Exception {
        FakePull holder = lockHolder();
        FakePull pull = scenario.open("second", adding("second"));
        plan(pull, false);
        fixture.command(pull, scenario.bob, QUEUE);
        assertThat(next(pull))
                .contains("Wait for the queued apply", "holds the lock on `stacks/a`", "`stackorder cancel`");
        pull.change().write(adding("more")).push();
        fixture.poll();
        assertThat(replies(pull)).contains("lapsed, as the branch was pushed to");

        plan(pull, false);
        fixture.command(pull, scenario.bob, QUEUE);
        fixture.advanceClock(Duration.ofHours(1));
        fixture.poll();
        assertThat(replies(pull)).contains("lapsed after an hour");
        assertThat(next(pull)).startsWith("Wait until PR");

        fixture.command(pull, scenario.bob, QUEUE);
        fixture.command(pull, scenario.bob, "stackorder cancel");
        assertThat(replies(pull)).contains("left the queue");
        assertThat(next(pull)).startsWith("Wait until PR");

        fixture.command(pull, scenario.cat, QUEUE);
        scenario.repo.protect("main", 1);
        fixture.command(holder, scenario.bob, "stackorder unlock");
        fixture.tickUntil(() -> !next(pull).contains("holds the lock"));
        assertThat(next(pull)).contains("Wait for the queued apply");
        plan(pull, false);
        assertThat(replies(pull)).contains("nothing was applied", "approv");
        assertThat(fixture.queue).isEmpty();
    }
}
