package io.jenkins.plugins.stackorder.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.OnFailure;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.plan.Summary;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** What follows for dependents must not depend on the order in which plans end. */
class DependsOnSchedulerTest {
    private static final RunPolicy POLICY = RunSamples.policy(9, OnFailure.CONTINUE, true, true, true);
    private static final PlanFacts NOTHING = RunSamples.facts(false, Summary.EMPTY, List.of(), false, "1.0.0", false);
    private static final JobOutcome EMPTY = RunSamples.planned(NOTHING, List.of());
    private static final JobOutcome CHANGES = RunSamples.planned(Runs.facts(), List.of());

    @Property(tries = 60, seed = "1901")
    void aPlanThatFailsIsDeferredOnlyWhenSomethingAboveItChanges(@ForAll long seed, @ForAll boolean changes) {
        RunRecord run = plan(
                seed,
                Map.of(
                        "top",
                        changes ? CHANGES : EMPTY,
                        "middle",
                        EMPTY,
                        "low",
                        new JobOutcome.FailedBeforeUpstream("Error: none")),
                stack("top", false),
                stack("middle", false, "top"),
                stack("low", false, "middle"),
                Runs.reader("reader", "low"));

        assertThat(Runs.statuses(run))
                .isEqualTo("top planned, middle planned, "
                        + (changes ? "low deferred, reader deferred" : "low failed, reader blocked"));
        assertThat(run.stack("low").message()).endsWith("Error: none");
        assertThat(run.stack("middle").message()).isEqualTo(changes ? "It is planned again once top is applied." : "");
        assertThat(run.status()).isEqualTo(changes ? RunStatus.PLANNED : RunStatus.FAILED);
    }

    @Property(tries = 40, seed = "1902")
    void nothingIsPrunedBelowEmptyPlansOfAChangeThatThisStoreNeverApplied(
            @ForAll long seed, @ForAll boolean unapplied) {
        RunRecord run = plan(
                seed,
                Map.of("top", EMPTY, "middle", EMPTY, "reader", CHANGES),
                stack("top", unapplied),
                stack("middle", false, "top"),
                Runs.reader("reader", "middle"),
                Runs.reader("last", "reader"));

        assertThat(Runs.statuses(run))
                .isEqualTo("top planned, middle planned, reader " + (unapplied ? "planned" : "noop") + ", last noop");
    }

    @Property
    void anApplyWithChangesSendsDependentsAtAnyDistanceBackToPlan(@ForAll boolean changes) {
        RunRecord planned = plan(
                0,
                Map.of("top", changes ? CHANGES : EMPTY, "middle", EMPTY, "low", EMPTY),
                stack("top", false),
                stack("middle", false, "top"),
                stack("low", false, "middle"),
                Runs.reader("reader", "top"));
        RunRecord run = Runs.run(
                Mode.APPLY,
                POLICY,
                planned.stacks().stream()
                        .map(stack -> stack.carriedOver(StackStatus.PENDING, ""))
                        .toList());

        List<String> replanned = new ArrayList<>();
        while (!run.status().isOver()) {
            ReadyJob job = Scheduler.next(run, 1).get(0);
            boolean again = job.phase() == Phase.REPLAN;
            if (again) {
                replanned.add(job.key());
            }
            run = Runs.finish(
                    Transitions.start(run, job, "worker", Runs.NOW),
                    job.key(),
                    again ? EMPTY : new JobOutcome.Applied());
        }

        assertThat(replanned).isEqualTo(changes ? List.of("middle", "low") : List.of());
        assertThat(Runs.statuses(run)).isEqualTo("top applied, middle noop, low noop, reader noop");
    }

    @Property
    void aChainTenTimesAsLongCostsAboutTenTimesAsMuch(@ForAll boolean reads) {
        ChainCost small = chain(200, reads);
        ChainCost large = chain(2000, reads);
        assertThat(large.plan()).isLessThan(15 * small.plan());
        assertThat(large.apply()).isLessThan(15 * small.apply());
    }

    /** In allocated bytes, which do not depend on the machine's load. */
    private record ChainCost(long plan, long apply) {}

    private static ChainCost chain(int length, boolean reads) {
        List<StackRecord> stacks = new ArrayList<>(List.of(stack("s0", false)));
        for (int i = 1; i < length; i++) {
            stacks.add(reads ? Runs.reader("s" + i, "s" + (i - 1)) : stack("s" + i, false, "s" + (i - 1)));
        }
        ThreadMXBean thread = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long start = thread.getCurrentThreadAllocatedBytes();
        RunRecord planned = oneByOne(Runs.run(Mode.PLAN, POLICY, stacks));
        long between = thread.getCurrentThreadAllocatedBytes();
        RunRecord applied = oneByOne(Runs.run(
                Mode.APPLY,
                POLICY,
                planned.stacks().stream()
                        .map(stack -> stack.carriedOver(StackStatus.PENDING, ""))
                        .toList()));
        long end = thread.getCurrentThreadAllocatedBytes();
        assertThat(applied.stacks()).allMatch(stack -> stack.status() == StackStatus.APPLIED);
        return new ChainCost(between - start, end - between);
    }

    private static RunRecord oneByOne(RunRecord begun) {
        JobOutcome changesId = RunSamples.planned(Runs.facts("id"), List.of());
        RunRecord run = begun;
        while (!run.status().isOver()) {
            ReadyJob job = Scheduler.next(run, 1).get(0);
            run = Runs.finish(
                    Transitions.start(run, job, "worker", Runs.NOW),
                    job.key(),
                    job.phase() == Phase.APPLY ? new JobOutcome.Applied() : changesId);
        }
        return run;
    }

    private static RunRecord plan(long seed, Map<String, JobOutcome> outcomes, StackRecord... stacks) {
        Random random = new Random(seed);
        RunRecord run = Runs.run(Mode.PLAN, POLICY, List.of(stacks));
        while (!run.status().isOver()) {
            run = Runs.startAll(run);
            List<StackRecord> running = new ArrayList<>(run.stacks());
            running.removeIf(stack -> !stack.status().isRunning());
            Collections.shuffle(running, random);
            run = Runs.finish(
                    run, running.get(0).key(), outcomes.get(running.get(0).key()));
        }
        return run;
    }

    private static StackRecord stack(String key, boolean unapplied, String... dependsOn) {
        List<String> upstreams = List.of(dependsOn);
        return StackRecord.pending(new StackSpec(
                key,
                0,
                List.of(upstreams.isEmpty() ? Reason.CHANGED : Reason.DEPENDENT),
                "default",
                Tool.TERRAFORM,
                null,
                upstreams,
                List.of(),
                false,
                0,
                PlanOutput.FULL,
                "",
                null,
                new PlanInputs(Fingerprint.UNKNOWN, unapplied, upstreams, false, PlanOptions.NONE),
                Relations.NONE));
    }
}
