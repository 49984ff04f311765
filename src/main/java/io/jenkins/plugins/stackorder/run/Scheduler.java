package io.jenkins.plugins.stackorder.run;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.OnFailure;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.run.pruning.ReaderPruning;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Decides what happens next in a run, from its record alone, so that anybody can pick the run up at any time.
 *
 * <p>It visits the stacks in order, upstreams first. The {@link IncrementalPass} leaves out the visits that would repeat
 * their last result, so whatever a visit notes of its stack belongs in a set or a map of that pass.
 */
@Restricted(NoExternalUse.class)
public final class Scheduler {
    private final IncrementalPass pass;

    /** Without its stacks, which a visit gets from {@link #stacks}. */
    private final RunRecord run;

    private final RunPolicy policy;
    private final Map<String, StackRecord> stacks;

    /**
     * The stacks that their dependents still have to wait for. A skipped stack is among them while its own upstreams
     * are.
     */
    private final Set<String> unfinished;

    private final Map<String, SortedSet<String>> unsuccessfulUpstreams;

    private final ReaderPruning pruning;

    private final UpstreamPlans plans;
    private final PromotionWaits promotion;
    private final MoveGroups moves;

    /** Those with the longest remaining path first. */
    private final SortedMap<String, ReadyJob> ready;

    /** The keys of each sequence's stacks. */
    private final Map<String, List<String>> sequences = new HashMap<>();

    private final Map<String, ApprovalCheckpoint> checkpoints = new HashMap<>();

    /** The stacks that could start but for their checkpoints. */
    private final Set<String> waitingForCheckpoint;

    private Scheduler(RunRecord run) {
        run.checkpoints().stream()
                .filter(checkpoint -> checkpoint.sequenceApproval() == null)
                .forEach(checkpoint -> checkpoint.stacks().forEach(key -> checkpoints.put(key, checkpoint)));
        this.pass = new IncrementalPass(run.indexed());
        this.run = run.withStacks(List.of());
        this.policy = run.spec().policy();
        this.stacks = pass.stacks();
        this.unfinished = pass.newSet();
        this.unsuccessfulUpstreams = pass.newMap();
        this.waitingForCheckpoint = pass.newSet();
        this.plans = new UpstreamPlans(pass);
        this.promotion = new PromotionWaits(run, pass.newMap());
        this.moves = new MoveGroups(run);
        this.pruning = new ReaderPruning(policy, stacks::get, pass::newSet);
        Map<String, Long> remaining = criticalPathMillis(run);
        this.ready = new TreeMap<>(
                Comparator.<String, Long>comparing(remaining::get).reversed().thenComparing(run.indexed()::position));
        for (StackRecord stack : run.stacks()) {
            SequenceEntry entry = stack.spec().sequenceEntry();
            if (entry != null) {
                sequences
                        .computeIfAbsent(entry.sequence(), name -> new ArrayList<>())
                        .add(stack.key());
            }
        }
    }

    /** Goes on from the last pass over this run, unless more than its stacks has changed, or another thread has it. */
    private static <T> T afterPass(RunRecord run, Function<Scheduler, T> result) {
        AtomicReference<Scheduler> kept = run.indexed().lastScheduler();
        Scheduler last = kept.getAndSet(null);
        Scheduler scheduler = last != null && last.run.equals(run.withStacks(List.of())) ? last : new Scheduler(run);
        scheduler.pass.run(run.indexed(), scheduler::visit);
        T value = result.apply(scheduler);
        kept.set(scheduler);
        return value;
    }

    /** Makes every decision that needs no job, and ends the run once nothing is left to do. */
    public static RunRecord advance(RunRecord run, Instant now) {
        if (run.status().isOver()) {
            return run;
        }
        RunRecord timed = isHalted(run)
                ? run
                : run.withCheckpoints(run.checkpoints().stream()
                        .map(checkpoint -> checkpoint.evaluatedAt(now))
                        .toList());
        return afterPass(timed, scheduler -> scheduler.endIfDone(timed.withChanged(scheduler.pass.decided()), now));
    }

    private RunRecord endIfDone(RunRecord advanced, Instant now) {
        if (!advanced.runningStacks().isEmpty()
                || ((!waitingForCheckpoint.isEmpty() || !ready.isEmpty()) && !isHalted(advanced))) {
            return advanced;
        }
        boolean unstarted = !unfinished.isEmpty();
        String reason = run.interrupted()
                ? "Not started: the run was interrupted."
                : "Not started: another stack failed, and apply.on_failure is stop.";
        RunRecord ended = advanced.withStacks(advanced.stacks().stream()
                .map(stack -> stack.status() == StackStatus.PENDING
                        ? stack.halted(StackRecord.Halt.NOT_STARTED, reason)
                        : stack)
                .toList());
        if (run.mode() == Mode.APPLY) {
            ended = OutOfOrderDependents.markForNextApply(ended);
        }
        if (run.superseded()) {
            return ended.finish(RunStatus.SUPERSEDED, now);
        }
        if (unstarted
                || ended.stacks().stream().anyMatch(stack -> stack.status().isUnsuccessful())) {
            return ended.finish(RunStatus.FAILED, now);
        }
        return ended.finish(run.mode() == Mode.APPLY ? RunStatus.APPLIED : RunStatus.PLANNED, now);
    }

    /** The jobs to start now, at most {@code slots}, those with the longest remaining path first. */
    public static List<ReadyJob> next(RunRecord run, int slots) {
        return next(run, slots, agent -> true);
    }

    /** The label of the agent that an apply needs next, if a job can start. It is empty for any that is not reserved. */
    public static Optional<String> nextAgent(RunRecord run) {
        return run.checkpoints().isEmpty()
                ? Optional.empty()
                : next(run, 1).stream()
                        .findFirst()
                        .map(job -> run.checkpoint(job.key())
                                .map(ApprovalCheckpoint::agent)
                                .orElse(""));
    }

    /** @param mayRunOn whether the worker may apply the stacks that ask for a label, or for none if it is empty */
    public static List<ReadyJob> next(RunRecord run, int slots, Predicate<String> mayRunOn) {
        if (run.status().isOver() || isHalted(run)) {
            return List.of();
        }
        return afterPass(run, scheduler -> scheduler.choose(run.runningStacks(), slots, mayRunOn));
    }

    private List<ReadyJob> choose(List<StackRecord> running, int slots, Predicate<String> mayRunOn) {
        int free = run.mode() == Mode.APPLY ? Math.min(slots, policy.maxParallel() - running.size()) : slots;
        Set<String> busyStates =
                running.stream().map(Scheduler::stateKey).collect(Collectors.toCollection(HashSet::new));
        List<ReadyJob> jobs = new ArrayList<>();
        for (ReadyJob job : ready.values()) {
            if (jobs.size() >= free) {
                break;
            }
            ApprovalCheckpoint checkpoint = checkpoints.get(job.key());
            if ((checkpoint == null || mayRunOn.test(checkpoint.agent()))
                    && busyStates.add(stateKey(stacks.get(job.key())))) {
                jobs.add(job);
            }
        }
        return jobs;
    }

    private static String stateKey(StackRecord stack) {
        return Objects.requireNonNullElse(stack.spec().stateId(), stack.key());
    }

    private static boolean isHalted(RunRecord run) {
        return run.interrupted()
                || (run.mode() == Mode.APPLY
                        && run.spec().policy().onFailure() == OnFailure.STOP
                        && run.indexed()
                                .withStatus(StackStatus::isUnsuccessful)
                                .anyMatch(stack -> (stack.status() == StackStatus.FAILED && !stack.isTolerated())
                                        || stack.status() == StackStatus.UNKNOWN));
    }

    /** A stack that was never applied counts as an average one. */
    private static Map<String, Long> criticalPathMillis(RunRecord run) {
        long average = (long) run.stacks().stream()
                .mapToLong(stack -> stack.spec().expectedMillis())
                .filter(millis -> millis > 0)
                .average()
                .orElse(1);
        Map<String, Long> remaining = new HashMap<>();
        for (int i = run.stacks().size() - 1; i >= 0; i--) {
            StackSpec spec = run.stacks().get(i).spec();
            long path =
                    remaining.merge(spec.key(), spec.expectedMillis() > 0 ? spec.expectedMillis() : average, Long::sum);
            spec.upstreams().forEach(upstream -> remaining.merge(upstream, path, Math::max));
        }
        return remaining;
    }

    private void visit(StackRecord stack) {
        ready.remove(stack.key());
        List<String> awaited = upstreamsToWaitFor(stack);
        boolean waiting = awaited.stream().anyMatch(unfinished::contains);
        SortedSet<String> causes = new TreeSet<>();
        awaited.forEach(
                upstream -> causes.addAll(unsuccessfulUpstreams.getOrDefault(upstream, Collections.emptySortedSet())));
        SequenceEntry entry = stack.spec().sequenceEntry();
        SortedSet<String> inherited = new TreeSet<>(causes);
        if (entry != null) {
            causes.removeIf(cause -> stacks.get(cause).isTolerated()
                    && entry.isInSameSequence(stacks.get(cause).spec())
                    && !entry.needs().contains(cause));
        }
        PromotionWaits.Earlier earlier = promotion.before(stack);
        causes.addAll(earlier.causes());
        inherited.addAll(earlier.causes());
        StackRecord decided = stack;
        Optional<MoveGroups.Hold> hold = moves.hold(stack, stacks::get, waiting || earlier.waiting(), causes);
        if (hold.isPresent()) {
            inherited.addAll(hold.get().failed());
            decided = decideMove(stack, hold.get());
        } else if (run.mode() == Mode.PLAN
                && stack.attempt() != null
                && !stack.job().phase().isMoveStep()) {
            decided = plans.applyUpstreamResults(stack, run.interrupted());

        } else if (stack.status() == StackStatus.PENDING || stack.status() == StackStatus.BLOCKED) {
            // Without look-ahead a plan waits only in the hope of being pruned.
            if (!causes.isEmpty() && (run.mode() == Mode.APPLY || policy.lookAhead())) {
                decided = stack.blocked(causes);
            } else if (!waiting) {
                decided = run.mode() == Mode.APPLY
                        ? earlier.hold(stack).orElseGet(() -> decideApply(stack))
                        : decidePlan(stack);
            }
        }
        stacks.put(stack.key(), decided);
        plans.add(decided);
        if (run.mode() == Mode.PLAN) {
            pruning.add(decided);
        }
        propagateToDependents(decided, waiting, inherited);
    }

    private void propagateToDependents(StackRecord stack, boolean waiting, SortedSet<String> inherited) {
        StackStatus status = stack.status();
        // In a sequence, a stack with nothing to do still makes later ones wait for earlier ones.
        boolean passing = status == StackStatus.SKIPPED || stack.spec().inSequence();
        if (status == StackStatus.PENDING || status.isRunning() || (passing && waiting)) {
            unfinished.add(stack.key());
        }
        SortedSet<String> passed = passing || status == StackStatus.BLOCKED ? inherited : new TreeSet<>();
        if (status.isUnsuccessful() && status != StackStatus.BLOCKED) {
            passed.add(stack.key());
        }
        unsuccessfulUpstreams.put(stack.key(), passed);
        promotion.add(stack, unfinished.contains(stack.key()), passed);
    }

    private List<String> upstreamsToWaitFor(StackRecord stack) {
        if (stack.spec().inSequence()
                && run.mode() == Mode.PLAN
                && !stack.spec().destroys()) {
            return stack.spec().upstreams();
        }
        return switch (run.mode()) {
            case APPLY -> stack.spec().upstreams();
            case PLAN ->
                policy.lookAhead() || pruning.mayPrune(stack)
                        ? stack.spec().upstreamReads().stream()
                                .map(UpstreamRead::key)
                                .toList()
                        : List.of();
            case DRIFT -> List.of();
        };
    }

    private StackRecord decidePlan(StackRecord stack) {
        if (upstreamsToWaitFor(stack).isEmpty()) {
            return markReady(stack, run.mode() == Mode.DRIFT ? Phase.DRIFT : Phase.PLAN, List.of());
        }
        List<UpstreamChange> changes = new ArrayList<>();

        for (UpstreamRead read : stack.spec().upstreamReads()) {
            StackRecord upstream = stacks.get(read.key());
            SavedPlan plan = upstream.plan();
            if (upstream.status() == StackStatus.DEFERRED) {
                return stack.with(StackStatus.DEFERRED, "It reads " + read.key() + ", which cannot be planned yet.")
                        .withValidity(PlanValidity.TO_CONFIRM);
            }
            if (plan != null && upstream.validity() != PlanValidity.SETTLED) {
                read.changeBy(plan.facts()).ifPresent(changes::add);
            }
        }
        SequenceEntry entry = stack.spec().sequenceEntry();
        if (entry != null) {
            return decideInSequence(stack, entry, policy.lookAhead() ? changes : new ArrayList<>());
        }
        ReaderPruning.Decision decision = changes.isEmpty()
                ? pruning.decide(stack, key -> plans.awaitsPlanOf(List.of(key)))
                : ReaderPruning.Decision.PLAN;
        return switch (decision) {
            case WAIT -> stack;
            case PRUNE ->
                stack.with(StackStatus.NOOP, unchanged(stack) + " changes.").withValidity(PlanValidity.PRUNED);
            case PLAN -> markReady(stack, Phase.PLAN, policy.lookAhead() ? changes : List.of());
        };
    }

    /** A stack in a sequence may depend on any change of an earlier one, and not only on its outputs. */
    private StackRecord decideInSequence(StackRecord stack, SequenceEntry entry, List<UpstreamChange> changes) {
        for (String key : sequences.get(entry.sequence())) {
            StackRecord earlier = stacks.get(key);
            if (entry.follows(earlier.spec())) {
                if (earlier.status() == StackStatus.DEFERRED) {
                    return stack.with(
                                    StackStatus.DEFERRED,
                                    "It comes after " + earlier.key() + ", which cannot be previewed yet.")
                            .withValidity(PlanValidity.TO_CONFIRM);
                }
                if (earlier.hasUnappliedChanges()
                        && earlier.plan() != null
                        && changes.stream().noneMatch(change -> change.stack().equals(earlier.key()))) {
                    changes.add(new UpstreamChange(earlier.key(), earlier.changedOutputs()));
                }
            }
        }
        return markReady(stack, Phase.PLAN, changes);
    }

    private static String unchanged(StackRecord pruned) {
        return pruned.spec().lookedUpUpstreams().isEmpty()
                ? "No output that it reads"
                : "Nothing that it reads or looks up";
    }

    private StackRecord decideApply(StackRecord stack) {
        if (stack.validity().needsReplan() || OutOfOrderDependents.hasUpstreamAppliedSincePlan(stack, stacks::get)) {
            return markReady(stack, Phase.REPLAN, List.of());
        }
        if (!stack.failedChecks().isEmpty()) {
            return stack.with(
                    StackStatus.FAILED,
                    "Not applied: the check " + String.join(", ", stack.failedChecks()) + " fails.");
        }
        if (stack.validity() == PlanValidity.PRUNED
                || (!stack.hasChanges() && stack.spec().onlyIndirectlyAffected())) {
            return stack.with(
                            StackStatus.NOOP,
                            stack.validity() == PlanValidity.PRUNED
                                    ? unchanged(stack) + " changed."
                                    : "Its plan is empty.")
                    .withValidity(PlanValidity.SETTLED);
        }
        if (stack.validity() != PlanValidity.EXACT || !stack.lookAhead().isEmpty()) {
            return stack.with(StackStatus.FAILED, "Not applied: it has no plan that can be applied. Plan again.");
        }
        // A saved plan holds its own copy of the code, so one from a shared agent could hold anything.
        ApprovalCheckpoint checkpoint = checkpoints.get(stack.key());
        SavedPlan plan = stack.plan();
        boolean plannedInOtherRun = checkpoint != null
                && checkpoint.guarded()
                && (plan == null || !plan.run().equals(run.id()));
        return markReady(stack, plannedInOtherRun ? Phase.REPLAN : Phase.APPLY, List.of());
    }

    /** A stack that has no plan yet makes one before its approvals, so that the approvers have it to look at. */
    @CheckForNull
    private ApprovalCheckpoint blockingCheckpoint(StackRecord stack, Phase phase) {
        ApprovalCheckpoint own = checkpoints.get(stack.key());
        if ((phase != Phase.APPLY && stack.plan() == null) || (own != null && !own.passed())) {
            return own;
        }
        return run.checkpoints().stream()
                .filter(gate -> !gate.passed() && gate.stacks().contains(stack.key()))
                .max(Comparator.comparing(ApprovalCheckpoint::state))
                .orElse(own);
    }

    /** No state of a move is touched until every stack of it has its approvals. */
    private StackRecord decideMove(StackRecord stack, MoveGroups.Hold hold) {
        if (!hold.failed().isEmpty()) {
            return stack.blocked(hold.failed());
        }
        if (hold.step().isEmpty()) {
            return stack;
        }
        ApprovalCheckpoint checkpoint = hold.group().stream()
                .map(key -> blockingCheckpoint(stacks.get(key), Phase.APPLY))
                .filter(found -> found != null && !found.passed())
                .max(Comparator.comparing(ApprovalCheckpoint::state))
                .orElse(null);
        return markReady(stack, hold.step().get(), List.of(), checkpoint);
    }

    private StackRecord markReady(StackRecord stack, Phase phase, List<UpstreamChange> lookAhead) {
        return markReady(stack, phase, lookAhead, blockingCheckpoint(stack, phase));
    }

    private StackRecord markReady(
            StackRecord stack,
            Phase phase,
            List<UpstreamChange> lookAhead,
            @CheckForNull ApprovalCheckpoint checkpoint) {
        if (checkpoint != null && checkpoint.state() == ApprovalCheckpoint.State.REJECTED) {
            return stack.halted(StackRecord.Halt.REJECTED, checkpoint.waitReason());
        }
        if (checkpoint == null || checkpoint.passed()) {
            ready.put(stack.key(), new ReadyJob(stack.key(), phase, List.copyOf(lookAhead)));
        } else {
            waitingForCheckpoint.add(stack.key());
        }
        return stack.with(stack.status(), checkpoint == null ? "" : checkpoint.waitReason());
    }
}
