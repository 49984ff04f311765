package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.StackState;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSpec;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.store.LocksByStack;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The lock table of one repository. */
@Restricted(NoExternalUse.class)
public final class StackLocks {
    private final RepoStore repo;

    public StackLocks(RepoStore repo) {
        this.repo = repo;
    }

    public static String describe(String key, StackLock lock) {
        String what = lock.stackKey().equals(key) ? key : key + " shares its state with " + lock.stackKey() + ", which";
        return what + " is locked by " + lock.holder() + " since "
                + lock.takenAt().truncatedTo(ChronoUnit.SECONDS) + " ("
                + (lock.pull() > 0 ? "" : "run " + lock.runId() + ": ") + lock.explanation()
                + ").";
    }

    /**
     * The caller has checked that these are free or the pull request's own, and has held the repository's lock since.
     */
    void acquireForApply(RunSpec runSpec, List<StackRecord> stacks) throws IOException {
        Map<String, StackLock> locks = byKey();
        for (StackRecord stack : stacks) {
            StackLock own = locks.get(stack.key());
            Relations relations = stack.spec().relations();
            // Until the merge, the default branch still means the former state.
            StackState former = own == null || relations.hasMoved() ? relations.movedFrom() : own.formerState();
            locks.put(
                    stack.key(),
                    own == null
                            ? lock(runSpec, stack.spec(), StackLock.HeldUntil.RUN, "apply", runSpec.createdAt(), former)
                            : lock(runSpec, stack.spec(), own.kept(), own.reason(), own.takenAt(), former));
        }
        repo.saveLocks(List.copyOf(locks.values()));
    }

    /** For {@code locks.at: plan}: takes those that are free. */
    void acquireForPlan(RunSpec runSpec, List<StackSpec> stacks) throws IOException {
        List<StackLock> held = repo.locks();
        LocksByStack taken = new LocksByStack(held);
        repo.saveLocks(Stream.concat(
                        held.stream(),
                        stacks.stream()
                                .filter(stack -> taken.covering(stack).isEmpty())
                                .map(stack -> lock(
                                        runSpec,
                                        stack,
                                        StackLock.HeldUntil.PLAN,
                                        "planned",
                                        runSpec.createdAt(),
                                        stack.relations().movedFrom())))
                .toList());
    }

    private StackLock lock(
            RunSpec runSpec,
            StackSpec stack,
            StackLock.HeldUntil heldUntil,
            String reason,
            Instant since,
            StackState former) {
        return new StackLock(
                repo.name() + "//" + stack.key(),
                stack.key(),
                stack.stateId(),
                runSpec.id(),
                runSpec.origin().toString(),
                since,
                reason,
                runSpec.origin().pull(),
                heldUntil,
                former,
                false);
    }

    void keepUntilMerge(String key) throws IOException {
        Optional<StackLock> lock = repo.lock(key);
        if (lock.isPresent()) {
            repo.saveLock(lock.get().holdUntil(StackLock.HeldUntil.MERGE, "applied, and not merged yet"));
        }
    }

    /** The caller holds the repository's lock. */
    public void setPullClosed(int pull, boolean closed) throws IOException {
        change(lock -> lock.pull() == pull ? lock.withPullClosed(closed) : lock);
    }

    /** Records a failed apply in the reason of each lock that its pull request keeps until the merge. */
    void markFailedApplies(RunRecord apply) throws IOException {
        Set<String> failed = apply.stacks().stream()
                .filter(stack -> stack.status() == StackStatus.FAILED
                        && stack.attempt() != null
                        && stack.job().launchRecorded())
                .map(StackRecord::key)
                .collect(Collectors.toSet());
        change(lock -> lock.runId().equals(apply.id())
                        && lock.kept() == StackLock.HeldUntil.MERGE
                        && failed.contains(lock.stackKey())
                ? lock.holdUntil(StackLock.HeldUntil.MERGE, "its apply failed, and may have changed it")
                : lock);
    }

    private void change(UnaryOperator<StackLock> change) throws IOException {
        List<StackLock> before = repo.locks();
        List<StackLock> after = before.stream().map(change).toList();
        if (!after.equals(before)) {
            repo.saveLocks(after);
        }
    }

    private Map<String, StackLock> byKey() throws IOException {
        return repo.locks().stream()
                .collect(Collectors.toMap(
                        StackLock::stackKey, Function.identity(), (first, second) -> first, HashMap::new));
    }

    /** Frees some of a pull request's locks, but none that a running apply is relying on. */
    public void release(int pull, Predicate<StackLock> which, String reason) throws IOException {
        repo.exclusively(() -> {
            Set<String> applying = new HashSet<>();
            for (String id : repo.runs().active()) {
                repo.runs()
                        .find(id)
                        .filter(run -> run.status() == RunStatus.APPLYING)
                        .ifPresent(run -> applying.add(id));
            }
            return unlock(
                    repo.locks().stream()
                            .filter(lock -> lock.pull() == pull && which.test(lock) && !applying.contains(lock.runId()))
                            .map(StackLock::stackKey)
                            .collect(Collectors.toSet()),
                    "stackorder",
                    reason,
                    false);
        });
    }

    /** Releases the locks that were held for a run which is no longer active. */
    public void releaseOrphaned() throws IOException {
        repo.exclusively(() -> {
            List<String> active = repo.runs().active();
            return unlock(
                    repo.locks().stream()
                            .filter(lock -> lock.kept() == StackLock.HeldUntil.RUN && !active.contains(lock.runId()))
                            .map(StackLock::stackKey)
                            .toList(),
                    "stackorder",
                    "its run is gone",
                    false);
        });
    }

    public boolean holds(String runId, String key) throws IOException {
        return repo.lock(key).filter(lock -> lock.runId().equals(runId)).isPresent();
    }

    /**
     * Releases the locks of a run that is over, except those that a pull request keeps and those of stacks whose result
     * is unknown.
     */
    void releaseAfter(String runId, Set<String> unknown) throws IOException {
        List<StackLock> locks = repo.locks();
        List<StackLock> kept = new ArrayList<>();
        List<String> freed = new ArrayList<>();
        for (StackLock lock : locks) {
            if (!lock.runId().equals(runId)) {
                kept.add(lock);
            } else if (unknown.contains(lock.stackKey())) {
                kept.add(lock.holdUntil(StackLock.HeldUntil.UNKNOWN, "the result of its apply is unknown"));
            } else if (lock.kept() != StackLock.HeldUntil.RUN) {
                kept.add(lock);
            } else {
                freed.add(lock.stackKey());
            }
        }
        if (!freed.isEmpty()) {
            repo.audit()
                    .append(
                            "stackorder",
                            "unlock",
                            repo.name(),
                            Map.of("run", runId, "stacks", String.join(", ", freed), "reason", "the run ended"));
        }
        if (!kept.equals(locks)) {
            repo.saveLocks(kept);
        }
    }

    /**
     * Frees the locks on these stacks, whoever holds them. The tool's own state lock is never touched.
     *
     * @param forceState notes in the audit log that the actor is also releasing the tool's state lock
     * @return the locks that were held
     */
    public List<StackLock> unlock(Collection<String> keys, String actor, String reason, boolean forceState)
            throws IOException {
        return repo.exclusively(() -> {
            Set<String> wanted = Set.copyOf(keys);
            Map<Boolean, List<StackLock>> named =
                    repo.locks().stream().collect(Collectors.partitioningBy(lock -> wanted.contains(lock.stackKey())));
            for (StackLock lock : named.get(true)) {
                repo.audit()
                        .append(
                                actor,
                                "unlock",
                                lock.stackId(),
                                Map.of(
                                        "run",
                                        lock.runId(),
                                        "holder",
                                        lock.holder(),
                                        "reason",
                                        reason,
                                        "force_state",
                                        String.valueOf(forceState)));
            }
            if (!named.get(true).isEmpty()) {
                repo.saveLocks(named.get(false));
            }
            return named.get(true);
        });
    }
}
