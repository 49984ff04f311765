package io.jenkins.plugins.stackorder.lifecycle;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.run.JobAttempt;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.LateResult;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSpec;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.Scheduler;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.Transitions;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.LocksByStack;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Begins, changes and ends the runs of one repository, and keeps locks, histories and the audit log in step. */
@Restricted(NoExternalUse.class)
public final class RunLifecycle {
    public static final String WORKER_GONE = "The process or build that ran it ended without a result.";

    private final RepoStore repo;
    private final StackLocks locks;

    public RunLifecycle(RepoStore repo) {
        this.repo = repo;
        this.locks = new StackLocks(repo);
    }

    /** Begins a run that plans or checks for drift. It takes no locks, unless the selection asks for them. */
    public RunRecord beginPlan(
            Mode mode, SourceCommit source, RunOrigin origin, PlannedSelection selection, String worker)
            throws IOException {
        return repo.exclusively(() -> {
            Instant now = Instant.now();
            repo.artifacts().expire(now);
            String id = repo.runs().newId(now);
            List<String> warnings = new ArrayList<>(selection.warningsThatHold(repo));
            // A pull request is shown the locks as they are at any time.
            LocksByStack held = new LocksByStack(origin.pull() == 0 ? repo.locks() : List.of());
            for (StackSpec spec : selection.specs()) {
                held.covering(spec).forEach(lock -> warnings.add(StackLocks.describe(spec.key(), lock)));
            }
            RunSpec runSpec = new RunSpec(id, mode, source, origin, id, selection.policy(), selection.removed(), now);
            repo.runs().setActive(id, true);
            repo.runs()
                    .save(RunRecord.begin(
                            runSpec,
                            worker,
                            warnings,
                            selection.specs().stream()
                                    .map(spec -> selection.kept().getOrDefault(spec.key(), StackRecord.pending(spec)))
                                    .toList()));
            RunMetrics.runStarted(runSpec);
            if (selection.lock()) {
                locks.acquireForPlan(runSpec, selection.specs());
            }
            return update(id, UnaryOperator.identity());
        });
    }

    /**
     * Checks the preconditions and takes the locks, all or none.
     *
     * @param reviewed the id of the basis that the user was shown, if one was
     * @param checkpoints those of the stacks that met the preconditions on that basis
     */
    public RunRecord beginApply(
            ApplyRequest request, @CheckForNull String reviewed, String worker, List<ApprovalCheckpoint> checkpoints)
            throws IOException {
        return repo.exclusively(() -> {
            ApplyScope scope = ApplyPreconditions.check(repo, request);
            RunSpec basis = scope.basis().spec();
            if (reviewed != null && !reviewed.equals(basis.id())) {
                throw new Refusal("Nothing was applied: run " + basis.id()
                        + " has replaced the plans that were shown. Review those, then apply again.");
            }
            Instant now = Instant.now();
            PullRequestPolicy pull = request.pull();
            RunPolicy planned = pull != null
                    ? pull.policy()
                            .withAuthoring(repo.runs()
                                    .get(basis.planRun())
                                    .spec()
                                    .policy()
                                    .authoring())
                    : repo.runs().get(basis.planRun()).spec().policy();
            RunPolicy policy = request.maxParallel() > 0 ? planned.withMaxParallel(request.maxParallel()) : planned;
            RunSpec runSpec = new RunSpec(
                    repo.runs().newId(now),
                    Mode.APPLY,
                    request.source(),
                    request.origin(),
                    basis.planRun(),
                    policy,
                    basis.removed(),
                    now);
            String stacks = scope.selected().stream().map(StackRecord::key).collect(Collectors.joining(", "));
            repo.audit()
                    .append(
                            request.origin().actor(),
                            pull == null ? "manual_apply" : "apply",
                            repo.name(),
                            Map.of(
                                    "run",
                                    runSpec.id(),
                                    "sha",
                                    request.source().sha(),
                                    "stacks",
                                    stacks,
                                    "build",
                                    request.origin().build()));
            repo.runs().setActive(runSpec.id(), true);
            locks.acquireForApply(runSpec, scope.selected());
            repo.runs()
                    .save(RunRecord.begin(runSpec, worker, scope.warnings(), scope.stacks())
                            .withCheckpoints(checkpoints));
            RunMetrics.runStarted(runSpec);
            return update(runSpec.id(), UnaryOperator.identity());
        });
    }

    /** Changes a run, lets the scheduler advance it, and writes the result if it differs. */
    public RunRecord update(String id, UnaryOperator<RunRecord> change) throws IOException {
        return repo.exclusively(() -> {
            RunRecord before = repo.runs().get(id);
            RunRecord changed = change.apply(before);
            Instant now = Instant.now();
            RunRecord after = PlanNotes.add(repo, before, Scheduler.advance(changed, now));
            if (!after.equals(before)) {
                recordApplies(before, after);
                repo.runs().save(after);
                RunMetrics.runChanged(before, after);
                PageRecords.runChanged(repo, before, after);
            }
            if (after.status().isOver()) {
                finalizeRun(after);
            }
            return after;
        });
    }

    private void recordApplies(RunRecord before, RunRecord after) throws IOException {
        ApplyHistories.record(repo, before, after, repo.nextTime());
        AppliedRelations.record(repo, before, after);
        MoveLog.record(repo, before, after);
    }

    /**
     * Records the intent to launch a stack's apply. Nothing may be launched unless this has returned.
     *
     * @throws Refusal if the stack is no longer this worker's to apply
     */
    public RunRecord recordLaunch(String id, String key, String worker) throws IOException {
        return repo.exclusively(() -> {
            RunRecord run = repo.runs().get(id);
            if (!run.stack(key).isRunningOn(worker) || run.interrupted()) {
                throw new Refusal("Not applied: the run was interrupted.");
            }
            if (!locks.holds(id, key)) {
                throw new Refusal("Not applied: somebody released this run's lock on " + key + ".");
            }
            if (run.spec().origin().pull() > 0 && run.stack(key).hasChanges()) {
                locks.keepUntilMerge(key);
            }
            return update(id, current -> Transitions.recordLaunch(current, key));
        });
    }

    /**
     * Records the late result of an apply that was marked unknown, and releases its lock. Safe to repeat: the run is
     * written last.
     */
    public RunRecord recordLateResult(String id, String key, JobAttempt attempt, JobOutcome outcome)
            throws IOException {
        return repo.exclusively(() -> {
            RunRecord before = repo.runs().get(id);
            if (!LateResult.isAwaited(before, key, attempt)) {
                return before;
            }
            RunRecord after = Scheduler.advance(LateResult.apply(before, key, outcome, Instant.now()), Instant.now());
            if (after.equals(before)) {
                return before;
            }
            StackRecord stack = after.stack(key);
            // Somebody may have unlocked the stack and applied it again.
            boolean newest = repo.applyHistories()
                    .getOrDefault(key, ApplyHistory.NONE)
                    .run()
                    .equals(id);
            if (stack.status() != StackStatus.UNKNOWN) {
                if (newest) {
                    recordApplies(before, after);
                }
                repo.audit()
                        .append(
                                "stackorder",
                                "late_result",
                                repo.name() + "//" + key,
                                Map.of("run", id, "status", stack.status().toString()));
                releaseUnknown(after, stack);
            }
            repo.runs().save(after);
            RunMetrics.runChanged(before, after);
            PageRecords.runChanged(repo, before, after);
            if (after.status().isOver() && !repo.runs().active().contains(id)) {
                PageRecords.lateResultRecorded(repo, after, stack);
                if (newest && after.status() == RunStatus.APPLIED) {
                    new CrossRepoDependencies(repo).recordApply(id);
                }
            }
            return update(id, UnaryOperator.identity());
        });
    }

    /** The lock becomes what it would have been had the result come in time. */
    private void releaseUnknown(RunRecord run, StackRecord stack) throws IOException {
        Predicate<StackLock> waiting = lock -> lock.runId().equals(run.id())
                && lock.stackKey().equals(stack.key())
                && lock.kept() == StackLock.HeldUntil.UNKNOWN;
        List<StackLock> held = repo.locks();
        if (held.stream().noneMatch(waiting)) {
            return;
        }
        if (run.spec().origin().pull() > 0 && stack.hasChanges()) {
            locks.keepUntilMerge(stack.key());
            locks.markFailedApplies(run);
        } else {
            locks.unlock(List.of(stack.key()), "stackorder", "the result of its apply turned up", false);
        }
    }

    /** Stops a plan run if it is still going, and withdraws its plans. An apply of them that has begun goes on. */
    public void supersede(String id) throws IOException {
        if (repo.runs().find(id).isPresent()) {
            update(id, RunRecord::supersede);
        }
    }

    /** Sets a named check. Once the run is over, a check can be added but no longer changed. */
    public Check postCheck(String id, String key, Check check, String actor) throws IOException {
        return repo.exclusively(() -> {
            RunRecord run = repo.runs().get(id);
            if (run.spec().policy().policyChecks().active().keySet().stream()
                    .anyMatch(check.name()::equalsIgnoreCase)) {
                throw new Refusal("The check " + check.name()
                        + " belongs to the policy check of that name. Give yours another name.");
            }
            Optional<Check> old = run.stack(key).checks().stream()
                    .filter(other -> other.name().equals(check.name()))
                    .findFirst();
            if (old.isPresent() && old.get().hasSameContentAs(check)) {
                return old.get();
            }
            if (old.isPresent() && run.status().isOver()) {
                throw new Refusal("The check " + check.name() + " of " + key + " is "
                        + old.get().status() + ", and cannot be changed now that run " + id + " is over. Plan again.");
            }
            repo.audit()
                    .append(
                            actor,
                            "check",
                            repo.name() + "//" + key,
                            Map.of(
                                    "run",
                                    id,
                                    "name",
                                    check.name(),
                                    "status",
                                    check.status().toString()));
            update(id, current -> current.with(current.stack(key).withCheck(check)));
            return check;
        });
    }

    /**
     * Removes dead workers from their runs. Their uncollected jobs are marked as lost, and nothing is ever started
     * again.
     *
     * @param alive whether a worker may still report; true when in doubt
     */
    public void recover(Predicate<String> alive) throws IOException {
        if (repo.runs().active().isEmpty()) {
            return;
        }
        repo.exclusively(() -> {
            for (String id : repo.runs().active()) {
                if (repo.runs().find(id).isPresent()) {
                    update(id, run -> withoutDeadWorkers(run, alive));
                } else {
                    locks.releaseAfter(id, Set.of());
                    repo.runs().setActive(id, false);
                }
            }
            return repo;
        });
    }

    /** Takes a worker out of a run: its jobs are lost, and the run stops if no other worker is left. */
    public static RunRecord removeWorker(RunRecord run, String worker, String reason) {
        if (run.status().isOver()) {
            return run;
        }
        RunRecord result = run.withoutWorker(worker);
        for (StackRecord stack : run.stacks()) {
            if (stack.isRunningOn(worker)) {
                result = Transitions.finish(result, stack.key(), new JobOutcome.Lost(reason), Instant.now());
            }
        }
        return result.workers().isEmpty() ? result.interrupt() : result;
    }

    private static RunRecord withoutDeadWorkers(RunRecord run, Predicate<String> alive) {
        RunRecord result = run;
        for (String worker : run.workers()) {
            if (!alive.test(worker)) {
                result = removeWorker(result, worker, WORKER_GONE);
            }
        }
        return result;
    }

    /** Safe to repeat: the run stays on the active list until all of this is done. */
    private void finalizeRun(RunRecord run) throws IOException {
        if (!repo.runs().active().contains(run.id())) {
            return;
        }
        if (run.mode() == Mode.APPLY) {
            Set<String> unknown = run.stacks().stream()
                    .filter(stack -> stack.status() == StackStatus.UNKNOWN)
                    .map(StackRecord::key)
                    .collect(Collectors.toSet());
            locks.releaseAfter(run.id(), unknown);
            locks.markFailedApplies(run);
            if (run.status() == RunStatus.APPLIED) {
                new CrossRepoDependencies(repo).recordApply(run.id());
            }
            for (StackRecord stack : run.stacks()) {
                SavedPlan plan = stack.plan();
                if (plan != null && !stack.validity().isUsable()) {
                    repo.artifacts().delete(plan.run(), stack.key(), Artifacts.ArtifactKind.PLAN);
                    repo.artifacts().delete(plan.run(), stack.key(), Artifacts.ArtifactKind.FILES);
                }
            }
        }
        if (run.mode() == Mode.DRIFT) {
            new DriftLog(repo).recordResults(run);
        }
        int pull = run.spec().origin().pull();
        if (pull > 0 && !run.superseded()) {
            Map<String, StackRecord> stacks = run.byKey();
            // An apply of an earlier commit says nothing of the stacks that only a later one changes.
            locks.release(
                    pull,
                    lock -> lock.kept() == StackLock.HeldUntil.PLAN
                            && (stacks.containsKey(lock.stackKey())
                                    ? !stacks.get(lock.stackKey()).hasUnappliedChanges()
                                    : run.mode() == Mode.PLAN),
                    "its plan changes nothing");
        }
        RollbackLocks.releaseAfter(repo, run);
        PageRecords.runEnded(repo, run);
        repo.runs().setActive(run.id(), false);
    }
}
