package io.jenkins.plugins.stackorder.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.OnFailure;
import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.support.Json;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Random runs of every mode, decided both from the last pass and by a whole one. */
class IncrementalPassPropertiesTest {
    @Property(tries = 400, seed = "20302")
    void goingOnFromTheLastPassDecidesWhatAWholePassDoes(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        Mode mode = List.of(Mode.PLAN, Mode.PLAN, Mode.APPLY, Mode.APPLY, Mode.DRIFT)
                .get(random.nextInt(5));
        OnFailure onFailure = random.nextInt(4) == 0 ? OnFailure.STOP : OnFailure.CONTINUE;
        RunRecord run = Runs.run(
                mode,
                RunSamples.policy(1 + random.nextInt(4), onFailure, true, random.nextBoolean(), random.nextBoolean()),
                stacks(random, mode));
        if (mode == Mode.APPLY && random.nextInt(3) == 0) {
            List<String> held = run.stacks().stream()
                    .map(StackRecord::key)
                    .filter(key -> random.nextInt(3) == 0)
                    .toList();
            run = run.withCheckpoints(List.of(new ApprovalCheckpoint(
                    "prod", held, false, 1, Runs.NOW, "", List.of(), List.of(), ApprovalCheckpoint.State.WAITING)));
        }
        List<RunRecord> versions = new ArrayList<>();
        for (int step = 1; step < 300 && !run.status().isOver(); step++) {
            Instant now = Runs.NOW.plusSeconds(step);
            versions.add(run);
            if (random.nextInt(10) == 0) {
                // A page or another worker may ask about a record that is out of date.
                next(versions.get(random.nextInt(versions.size())), Integer.MAX_VALUE);
            }
            RunRecord changed = change(random, run, now);
            run = Scheduler.advance(changed, now);
            assertThat(run).isEqualTo(Scheduler.advance(unvisited(changed), now));
            RunRecord before = versions.get(versions.size() - 1);
            assertThat(run.changedSince(before))
                    .isEqualTo(run.stacks().stream()
                            .filter(stack -> !before.stack(stack.key()).equals(stack))
                            .toList());
        }
    }

    @Test
    void aChangeVisitsOnlyItsStackAndThoseThatAskedAboutIt() {
        List<StackRecord> chain = IntStream.range(0, 500)
                .mapToObj(i -> Runs.reader("s" + i, "s" + (i - 1)))
                .toList();
        IndexedStacks stacks = IndexedStacks.of(chain);
        IncrementalPass pass = new IncrementalPass(stacks);
        Map<String, StackRecord> decided = pass.stacks();
        List<String> visited = new ArrayList<>();
        Consumer<StackRecord> visit = stack -> {
            visited.add(stack.key());
            decided.put(
                    stack.key(),
                    decided.containsKey(stack.spec().upstreams().get(0)) ? stack : stack.with(StackStatus.NOOP, ""));
        };
        pass.run(stacks, visit);
        assertThat(visited).hasSize(500);
        visited.clear();

        pass.run(stacks.with(List.of(chain.get(200).with(StackStatus.FAILED, "no"))), visit);

        assertThat(visited).containsExactly("s200", "s201");
    }

    private static RunRecord unvisited(RunRecord run) {
        return run.withStacks(new ArrayList<>(run.stacks()));
    }

    private static List<ReadyJob> next(RunRecord run, int slots) {
        List<ReadyJob> jobs = Scheduler.next(run, slots);
        assertThat(jobs).isEqualTo(Scheduler.next(unvisited(run), slots));
        return jobs;
    }

    private static RunRecord change(Random random, RunRecord run, Instant now) {
        int roll = random.nextInt(100);
        if (roll == 0) {
            return run.interrupt();
        }
        if (roll < 10
                && !run.checkpoints().isEmpty()
                && run.checkpoints().get(0).decisions().isEmpty()) {
            return run.with(run.checkpoints().get(0).with(new ApprovalCheckpoint.Decision("ann", roll > 2, "", now)));
        }
        List<StackRecord> running = run.runningStacks();
        assertThat(running)
                .isEqualTo(run.stacks().stream()
                        .filter(stack -> stack.status().isRunning())
                        .toList());
        if (running.isEmpty() || roll < 40) {
            RunRecord started = run;
            for (ReadyJob job : next(run, 1 + random.nextInt(4))) {
                started = Transitions.start(started, job, "worker", now);
                started = job.phase() == Phase.APPLY ? Transitions.recordLaunch(started, job.key()) : started;
            }
            return started;
        }
        StackRecord ending = running.get(random.nextInt(running.size()));
        return Transitions.finish(
                run, ending.key(), outcome(random, ending.job().phase()), now);
    }

    private static JobOutcome outcome(Random random, Phase phase) {
        int roll = random.nextInt(30);
        if (roll < 2) {
            return roll == 0 ? new JobOutcome.Failed("no") : new JobOutcome.Lost("gone");
        }
        if (roll < 5 && phase == Phase.PLAN) {
            return roll == 2 ? new JobOutcome.Deferred("later") : new JobOutcome.FailedBeforeUpstream("missing");
        }
        return phase == Phase.APPLY
                ? new JobOutcome.Applied()
                : RunSamples.planned(facts(random), roll == 5 ? List.of("differs") : List.of());
    }

    private static PlanFacts facts(Random random) {
        return switch (random.nextInt(3)) {
            case 0 -> Runs.facts("id");
            case 1 -> Runs.facts();
            default -> RunSamples.facts(false, Summary.EMPTY, List.of(), false, "1.0.0", false);
        };
    }

    private static List<StackRecord> stacks(Random random, Mode mode) throws IOException {
        int count = random.nextInt(20) == 0 ? 70 : 1 + random.nextInt(14);
        List<StackRecord> stacks = new ArrayList<>();
        List<String> sequence = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Set<String> upstreams = new TreeSet<>();
            random.ints(i == 0 ? 0 : random.nextInt(3), 0, Math.max(1, i)).forEach(at -> upstreams.add("s" + at));
            boolean inSequence = random.nextInt(6) == 0;
            if (inSequence && !sequence.isEmpty()) {
                upstreams.add(sequence.get(sequence.size() - 1));
            }
            List<String> read = new ArrayList<>(
                    upstreams.stream().filter(key -> random.nextInt(3) > 0).toList());
            if (random.nextInt(6) == 0) {
                // As in a cycle, it reads a stack that comes after it.
                read.add("s" + (i + 1));
            }
            StackSpec spec = spec(random, "s" + i, List.copyOf(upstreams), read);
            if (inSequence) {
                spec = spec.with(new SequenceEntry(
                        "stage",
                        "shop",
                        sequence.size(),
                        "",
                        List.of(),
                        random.nextBoolean(),
                        List.of(),
                        false,
                        false,
                        false));
                sequence.add(spec.key());
            }
            StackRecord pending = StackRecord.pending(spec);
            StackRecord stack = mode == Mode.APPLY
                    ? Runs.planned(spec).withPlan(RunSamples.savedPlan("plans", Runs.NOW, facts(random), List.of()))
                    : pending;
            stacks.add(random.nextInt(12) == 0 ? stack.with(StackStatus.SKIPPED, "") : stack);
        }
        return stacks;
    }

    private static StackSpec spec(Random random, String key, List<String> upstreams, List<String> read)
            throws IOException {
        List<UpstreamRead> reads = read.stream()
                .map(other -> new UpstreamRead(other, Set.of("id")))
                .toList();
        boolean prunable = random.nextBoolean();
        ObjectNode spec = Json.STRICT.valueToTree(RunSamples.spec(
                key,
                0,
                List.of(prunable ? Reason.READS_STATE : Reason.CHANGED),
                "default",
                Tool.TERRAFORM,
                random.nextInt(8) == 0 ? "shared" : null,
                upstreams,
                reads,
                prunable,
                random.nextInt(3),
                PlanOutput.FULL,
                ""));
        spec.withObjectProperty("inputs")
                .put("unapplied", random.nextInt(4) == 0)
                .set("depends_on", Json.STRICT.valueToTree(StackSpec.upstreamsNotRead(upstreams, reads)));
        return Json.STRICT.treeToValue(spec, StackSpec.class);
    }
}
