package io.jenkins.plugins.stackorder.run;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.OnFailure;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.PolicyChecks;
import io.jenkins.plugins.stackorder.config.Promotion;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.config.RunScope;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.job.Phase;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class PromotionPropertiesTest {
    private static final Promotion PROMOTION = new Promotion(List.of("dev", "Staging", "production"));
    private static final List<String> ENVIRONMENTS = List.of("shared", "dev", "staging", "production");
    private static final RunPolicy POLICY =
            new RunPolicy(3, OnFailure.CONTINUE, true, true, true, PolicyChecks.NONE, false, RunScope.NONE, PROMOTION);

    private static int rank(StackRecord stack) {
        return PROMOTION.rank(stack.spec().environment());
    }

    private static List<StackRecord> stacks(Random random) {
        List<StackRecord> stacks = new ArrayList<>();
        for (int at = random.nextInt(12); at >= 0; at--) {
            List<String> upstreams = stacks.stream()
                    .map(StackRecord::key)
                    .filter(key -> random.nextInt(8) == 0)
                    .toList();
            StackRecord stack = Runs.planned(RunSamples.spec(
                    "s" + at,
                    0,
                    List.of(Reason.CHANGED),
                    ENVIRONMENTS.get(random.nextInt(4)),
                    Tool.TERRAFORM,
                    null,
                    upstreams,
                    List.of(),
                    false,
                    0,
                    PlanOutput.FULL,
                    ""));
            stacks.add(random.nextInt(8) == 0 ? stack.carriedOver(StackStatus.SKIPPED, "Not asked for.") : stack);
        }
        return stacks;
    }

    @Property(tries = 300, seed = "26")
    void everyRunEndsAndNoStackStartsBeforeTheEarlierEnvironmentsAreApplied(@ForAll long seed) {
        Random random = new Random(seed);
        List<StackRecord> stacks = stacks(random);
        boolean ordered = new PromotionOrder(PROMOTION, stacks).conflicts().isEmpty();
        boolean failing = random.nextBoolean();
        RunRecord run = Runs.run(Mode.APPLY, POLICY, stacks);
        while (!run.status().isOver()) {
            run = Runs.startAll(run);
            List<StackRecord> running = run.runningStacks();
            assertThat(running).isNotEmpty();
            for (StackRecord stack : ordered ? running : List.<StackRecord>of()) {
                assertThat(run.stacks())
                        .filteredOn(other -> rank(other) >= 0 && rank(other) < rank(stack) && !other.leftOut())
                        .allMatch(other -> other.status() == StackStatus.APPLIED
                                && other.spec().wave() < stack.spec().wave());
            }
            StackRecord next = running.get(random.nextInt(running.size()));
            JobOutcome success = next.job().phase() == Phase.APPLY
                    ? new JobOutcome.Applied()
                    : RunSamples.planned(Runs.facts(), List.of());
            run = Runs.finish(
                    run, next.key(), failing && random.nextInt(4) == 0 ? new JobOutcome.Failed("no") : success);
        }
        assertThat(run.stacks()).noneMatch(stack -> stack.halt() == StackRecord.Halt.NOT_STARTED);
        assertThat(failing || run.status() == RunStatus.APPLIED).isTrue();
    }
}
