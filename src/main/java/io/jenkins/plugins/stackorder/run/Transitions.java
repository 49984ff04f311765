package io.jenkins.plugins.stackorder.run;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.job.Phase;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** How the start and the end of a job change a run's record. */
@Restricted(NoExternalUse.class)
public final class Transitions {
    private static final int MOST_DIFFERENCES = 20;

    public static final String MOVE_UNFINISHED =
            "Every resource is in the state of its source, of its destination, or of both. Apply again to finish the move.";

    private Transitions() {}

    public static RunRecord start(RunRecord run, ReadyJob job, String worker, Instant now) {
        StackStatus status = job.phase() == Phase.APPLY ? StackStatus.APPLYING : StackStatus.PLANNING;
        return run.with(run.stack(job.key())
                .with(status, "")
                .withAttempt(JobAttempt.begin(job.phase(), worker, job.lookAhead(), now)));
    }

    /**
     * Records that an apply is about to be launched. From here on its plan is used up, and the job is never prepared
     * again.
     */
    public static RunRecord recordLaunch(RunRecord run, String key) {
        StackRecord stack = run.stack(key);
        return run.with(stack.withAttempt(stack.job().withLaunchRecorded()).withValidity(PlanValidity.SPENT));
    }

    /** A second result for the same job changes nothing. */
    public static RunRecord finish(RunRecord run, String key, JobOutcome outcome, Instant now) {
        StackRecord running = run.stack(key);
        if (!running.status().isRunning()) {
            return run;
        }
        if (outcome instanceof JobOutcome.UpstreamStateMissing upstreamStateMissing) {
            return run.with(restartPlan(running, upstreamStateMissing.mocks(), now));
        }
        if (outcome instanceof JobOutcome.RepeatPlan) {
            return run.with(restartPlan(running, List.of(), now));
        }
        JobAttempt ended = running.job().finish(now);
        if (outcome instanceof JobOutcome.Reused reused) {
            return run.with(running.withAttempt(ended).keeping(reused.plan(), reused.checks()));
        }
        if (outcome instanceof JobOutcome.MoveStepTaken) {
            return run.with(running.withAttempt(ended).with(StackStatus.PENDING, ""));
        }
        return outcome instanceof JobOutcome.Incomplete apply
                ? end(run, running.withAttempt(ended.with(apply.resources())), apply.ending())
                : end(run, running.withAttempt(ended), outcome);
    }

    /** The same worker makes the plan once more. */
    private static StackRecord restartPlan(StackRecord stack, List<UpstreamChange> mocks, Instant now) {
        JobAttempt job = stack.job();
        List<UpstreamChange> changes =
                Stream.concat(job.lookAhead().stream(), mocks.stream()).toList();
        return stack.withAttempt(JobAttempt.begin(job.phase(), job.worker(), changes, now));
    }

    private static RunRecord end(RunRecord run, StackRecord stack, JobOutcome outcome) {
        String key = stack.key();

        if (outcome instanceof JobOutcome.WrongCheckout) {
            return run.with(stack.with(StackStatus.PENDING, "").withValidity(PlanValidity.TO_CONFIRM));
        }
        if (outcome instanceof JobOutcome.Planned planned) {
            return run.with(planned(run, stack, planned));
        }
        if (outcome instanceof JobOutcome.Mocked mocked) {
            return run.with(plannedOnMocks(run, stack, mocked));
        }
        if (outcome instanceof JobOutcome.Deferred deferred) {
            return run.with(stack.with(StackStatus.DEFERRED, deferred.reason()).withValidity(PlanValidity.TO_CONFIRM));
        }
        if (outcome instanceof JobOutcome.Skipped skipped) {
            return run.with(stack.with(StackStatus.NOOP, skipped.reason()).withValidity(PlanValidity.SETTLED));
        }
        if (outcome instanceof JobOutcome.LockedOut locked) {
            return run.with(stack.halted(StackRecord.Halt.LOCKED_OUT, locked.error()));
        }
        if (outcome instanceof JobOutcome.Failed failed) {
            return run.with(stack.with(StackStatus.FAILED, failed.error()));
        }
        if (outcome instanceof JobOutcome.FailedBeforeUpstream failedBeforeUpstream) {
            // The scheduler decides, once it has the plans of those that the stack depends on.
            boolean undecided = !run.interrupted() && mayNeedUpstreamApply(run, stack.spec());
            return run.with(
                    stack.with(undecided ? StackStatus.PENDING : StackStatus.FAILED, failedBeforeUpstream.error()));
        }
        if (outcome instanceof JobOutcome.Lost lost) {
            return run.with(lost(run, stack, lost.reason()));
        }
        StackRecord applied = stack.with(StackStatus.APPLIED, "").withValidity(PlanValidity.SETTLED);
        Set<String> dependents = applied.hasChanges() ? dependents(run, key) : Set.of();
        RunRecord next = OutOfOrderDependents.replanAfterApplyOf(run.with(applied), applied);
        return next.withChanged(Stream.concat(
                        next.directDependents(key).stream(), dependents.stream().map(next::stack))
                .map(other -> outdatedBy(applied, other)
                                || (dependents.contains(other.key())
                                        && other.validity().isUsable()
                                        && other.validity() != PlanValidity.TO_VERIFY)
                        ? other.withValidity(PlanValidity.TO_CONFIRM)
                        : other)
                .toList());
    }

    /** Those that depend on a stack, or on any below it: a dependency that another one implies is seldom written. */
    private static Set<String> dependents(RunRecord run, String key) {
        Set<String> below = new HashSet<>(Set.of(key));
        Set<String> dependents = new HashSet<>();
        for (StackRecord stack : run.indexed().withDependents(key, IndexedStacks.Concerned.TRUSTING_ITS_PLAN)) {
            if (stack.spec().inputs().dependsOn().stream().anyMatch(below::contains)) {
                dependents.add(stack.key());
            }
            if (stack.spec().upstreams().stream().anyMatch(below::contains)) {
                below.add(stack.key());
            }
        }
        return dependents;
    }

    /** With look-ahead, the job itself tells whether a look-up has to wait. */
    private static boolean mayNeedUpstreamApply(RunRecord run, StackSpec spec) {
        return !spec.inputs().dependsOn().isEmpty()
                || (!run.spec().policy().lookAhead()
                        && !spec.lookedUpUpstreams().isEmpty());
    }

    private static StackRecord planned(RunRecord run, StackRecord stack, JobOutcome.Planned outcome) {
        if (stack.validity() == PlanValidity.TO_VERIFY && !outcome.facts().hasChanges()) {
            return OutOfOrderDependents.verified(stack);
        }
        JobAttempt job = stack.job();
        StackRecord next = stack.withPlan(new SavedPlan(
                run.id(),
                job.startedAt(),
                outcome.facts(),
                job.lookAhead(),
                outcome.drift(),
                outcome.otherCauses(),
                null,
                outcome.notLookedAhead()));
        for (Check check : outcome.checks()) {
            next = next.withCheck(check);
        }
        if (job.phase() == Phase.DRIFT) {
            return next.with(StackStatus.PLANNED, "");
        }
        if (job.phase() == Phase.PLAN) {
            return next.with(StackStatus.PLANNED, UpstreamChange.explainMissing(next.notLookedAhead()))
                    .withValidity(validityOfFirstPlan(next));
        }
        if (stack.validity() == PlanValidity.TO_VERIFY) {
            return next.with(
                            StackStatus.CHANGED,
                            "It was done before a stack that it reads or depends on, and has more to do now. Review the new plan, then apply again.")
                    .withValidity(PlanValidity.EXACT);
        }
        Relations relations = stack.spec().relations();
        if (stack.spec().unreviewed()
                && relations.hasMoved()
                && outcome.facts().fromNothing()
                && outcome.facts().summary().adds() > 0) {
            // Without a review it had no plan when the apply began.
            return next.with(StackStatus.FAILED, "Not applied. " + relations.moveRefusalMessage());
        }
        if (outcome.differences().isEmpty() || stack.spec().unreviewed() || isForced(run, stack)) {
            return next.with(StackStatus.PENDING, "").withValidity(PlanValidity.EXACT);
        }
        StringBuilder message = new StringBuilder(
                stack.plan() == null
                        ? "It could be planned only now that its upstreams are applied."
                        : "Its new plan goes beyond the reviewed one.");
        message.append(" Review the new plan, then apply again.");
        outcome.differences().stream()
                .limit(MOST_DIFFERENCES)
                .forEach(line -> message.append("\n- ").append(line));
        if (outcome.differences().size() > MOST_DIFFERENCES) {
            message.append("\n- and ")
                    .append(outcome.differences().size() - MOST_DIFFERENCES)
                    .append(" more");
        }
        return next.with(StackStatus.CHANGED, message.toString()).withValidity(PlanValidity.EXACT);
    }

    /** A stack in a sequence is always planned again before its apply, and one with a move after that. */
    private static PlanValidity validityOfFirstPlan(StackRecord stack) {
        return stack.lookAhead().isEmpty()
                        && stack.summary().transfers().isEmpty()
                        && !stack.spec().inSequence()
                ? PlanValidity.EXACT
                : PlanValidity.TO_CONFIRM;
    }

    /**
     * Force does not apply a first plan without review, nor a changed plan in a protected environment or behind an
     * approval.
     */
    private static boolean isForced(RunRecord run, StackRecord stack) {
        return run.spec().policy().force()
                && stack.plan() != null
                && run.checkpoints().stream()
                        .noneMatch(checkpoint -> checkpoint.stacks().contains(stack.key())
                                && (checkpoint.guarded() || checkpoint.sequenceApproval() != null));
    }

    private static StackRecord plannedOnMocks(RunRecord run, StackRecord stack, JobOutcome.Mocked outcome) {
        JobAttempt job = stack.job();
        if (job.phase() == Phase.REPLAN) {
            return stack.with(
                    StackStatus.FAILED,
                    "Not applied: its plan still rests on the mock outputs of " + UpstreamChange.list(outcome.causes())
                            + ". Apply that first, or take out the mocks of outputs that it does not have."
                            + " If skip_outputs or enabled hides its outputs, take that out."
                            + " A dependency that only sets the order needs skip_outputs = true, and no use of its outputs.");
        }
        StackRecord planned = planned(run, stack, outcome.plan());
        List<UpstreamChange> changes = Stream.concat(job.lookAhead().stream(), outcome.causes().stream())
                .toList();
        StackRecord marked = planned.withPlan(new SavedPlan(
                run.id(),
                job.startedAt(),
                outcome.plan().facts(),
                changes,
                outcome.plan().drift(),
                outcome.plan().otherCauses(),
                null,
                outcome.plan().notLookedAhead()));
        return job.phase() == Phase.PLAN ? marked.withValidity(PlanValidity.TO_CONFIRM) : marked;
    }

    private static StackRecord lost(RunRecord run, StackRecord stack, String reason) {
        if (stack.job().launchRecorded()) {
            return stack.with(
                    StackStatus.UNKNOWN,
                    reason + "\nThe apply may have changed resources that the state does not record, so " + stack.key()
                            + " stays locked. Make sure that the tool is no longer running, compare the state with what exists, and release the tool's own state lock"
                            + " if it is still held. Then unlock the stack and plan again.");
        }
        return stack.with(
                run.mode() == Mode.APPLY ? StackStatus.FAILED : StackStatus.UNKNOWN,
                reason + "\n" + (stack.job().phase().writesState() ? MOVE_UNFINISHED : "Nothing was changed."));
    }

    /** Whether a stack was planned or pruned against outputs that its upstream's apply has changed. */
    private static boolean outdatedBy(StackRecord upstream, StackRecord stack) {
        SavedPlan plan = upstream.plan();
        if (plan == null || !stack.spec().upstreams().contains(upstream.key())) {
            return false;
        }
        if (stack.validity() == PlanValidity.PRUNED) {
            return stack.spec().reads().stream()
                    .anyMatch(read -> read.key().equals(upstream.key())
                            && read.changeBy(plan.facts()).isPresent());
        }
        return stack.validity() == PlanValidity.EXACT
                && !plan.facts().changedOutputs().isEmpty();
    }
}
