package io.jenkins.plugins.stackorder.github.ledger;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.github.api.Pull;
import io.jenkins.plugins.stackorder.run.Plan;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.store.History;
import io.jenkins.plugins.stackorder.store.Lock;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Where a pull request stands: its dossier, with the runs and locks that it refers to.
 *
 * @param plans the plan run of its present head, unless there is none or it is superseded
 * @param applies oldest first, of any head
 * @param locks its own, and those on its stacks
 * @param overwritten the stacks that it applied and that somebody else has applied since
 */
public record Situation(
        Dossier dossier,
        @CheckForNull RunRecord plans,
        List<RunRecord> applies,
        List<Lock> locks,
        Set<String> overwritten) {
    public static Situation read(RepoStore repo, Dossier dossier) throws IOException {
        String planRun = dossier.current().map(Round::run).orElse("");
        RunRecord plans =
                repo.runs().find(planRun).filter(run -> !run.superseded()).orElse(null);
        List<RunRecord> applies = new ArrayList<>();
        for (Launch launch : dossier.launches()) {
            repo.runs().find(launch.run()).ifPresent(applies::add);
        }
        List<StackRecord> planned = plans == null ? List.of() : plans.stacks();
        List<Lock> locks = repo.locks().stream()
                .filter(lock -> lock.pull() == dossier.number()
                        || planned.stream().anyMatch(stack -> lock.covers(stack.subject())))
                .toList();
        Situation situation = new Situation(dossier, plans, applies, locks, Set.of());
        Map<String, History> histories = repo.histories();
        Set<String> own = applies.stream().map(RunRecord::id).collect(Collectors.toSet());
        Set<String> overwritten = situation.stacks().stream()
                .filter(stack -> dossier.pull().open() && stack.standing().isDone() && stack.hasChanges())
                .filter(stack -> {
                    History history = histories.getOrDefault(stack.key(), History.NONE);
                    return !own.contains(history.run()) && history.changedAt().isAfter(appliedAt(applies, stack));
                })
                .map(StackRecord::key)
                .collect(Collectors.toSet());
        return new Situation(dossier, plans, applies, locks, overwritten);
    }

    private static Instant appliedAt(List<RunRecord> applies, StackRecord stack) {
        return applies.stream()
                .filter(run -> run.find(stack.key())
                        .filter(own -> own.status() == StackStatus.APPLIED)
                        .isPresent())
                .map(run -> Objects.requireNonNullElse(run.finishedAt(), Instant.MAX))
                .max(Comparator.naturalOrder())
                .orElse(Instant.MAX);
    }

    public Pull pull() {
        return dossier.pull();
    }

    /** The applies of the present plans. */
    public List<RunRecord> chain() {
        return applies.stream()
                .filter(run -> plans != null && run.terms().planRun().equals(plans.id()))
                .toList();
    }

    /** The run that the next apply goes on from: the last apply of the present plans, or else those plans. */
    public Optional<RunRecord> basis() {
        return chain().stream().reduce((earlier, later) -> later).or(() -> Optional.ofNullable(plans));
    }

    /** Each stack as the last run that dealt with it left it, with the standing and the checks that it has now. */
    public List<StackRecord> stacks() {
        if (plans == null) {
            return List.of();
        }
        Map<String, StackRecord> stacks = plans.byKey();
        for (RunRecord apply : chain()) {
            for (StackRecord stack : apply.stacks()) {
                stacks.computeIfPresent(
                        stack.key(),
                        (key, earlier) -> stack.status() == StackStatus.SKIPPED
                                ? earlier.withStanding(stack.standing())
                                : stack.withChecksOf(earlier));
            }
        }
        return List.copyOf(stacks.values());
    }

    /** The stacks that an apply of earlier plans has changed since the present ones were made, unseen by them. */
    public List<String> overtaken() {
        if (plans == null) {
            return List.of();
        }
        Map<String, StackRecord> present =
                stacks().stream().collect(Collectors.toMap(StackRecord::key, stack -> stack));
        return applies.stream()
                .filter(run -> !run.terms().planRun().equals(plans.id()))
                .flatMap(run -> run.stacks().stream())
                .filter(stack -> stack.hasChanges()
                        && stack.attempt() != null
                        && stack.job().committed())
                .filter(stack -> Objects.requireNonNullElse(stack.job().finishedAt(), Instant.MAX)
                        .isAfter(knownAt(present.get(stack.key()), plans)))
                .map(StackRecord::key)
                .distinct()
                .toList();
    }

    /** Up to when the present plans know of a stack's state. One that they settled has passed the gate since. */
    private static Instant knownAt(@CheckForNull StackRecord stack, RunRecord plans) {
        Plan plan = stack == null ? null : stack.plan();
        if (plan == null) {
            return plans.terms().createdAt();
        }
        return stack.standing().isDone() ? Instant.MAX : plan.begunAt();
    }

    public boolean applying() {
        return applies.stream().anyMatch(run -> !run.status().isOver());
    }

    public boolean running() {
        return applying() || (plans != null && !plans.status().isOver());
    }

    public List<Lock> ownLocks() {
        return locks.stream().filter(lock -> lock.pull() == dossier.number()).toList();
    }

    /** Somebody else's lock on a stack that still has something to apply. */
    public Optional<Lock> obstacle(StackRecord stack) {
        return locks.stream()
                .filter(lock ->
                        stack.hasUnappliedChanges() && lock.pull() != dossier.number() && lock.covers(stack.subject()))
                .findFirst();
    }

    /** The page of the build that began a run, or empty. */
    public String url(String run) {
        return dossier.launches().stream()
                .filter(launch -> launch.run().equals(run))
                .findFirst()
                .map(Launch::url)
                .orElse("");
    }

    /** The commit whose code the pull request last applied to a stack, unless it has destroyed the stack since. */
    public Optional<String> lastApplied(String key) {
        String commit = null;
        for (RunRecord run : applies) {
            StackRecord stack = run.find(key)
                    .filter(own -> own.attempt() != null && own.job().committed())
                    .orElse(null);
            if (stack != null && !stack.subject().destroys()) {
                commit = run.terms().source().sha();
            } else if (stack != null) {
                commit = stack.status() == StackStatus.APPLIED
                        ? null
                        : stack.subject().destroyFrom();
            }
        }
        return Optional.ofNullable(commit).filter(sha -> !sha.isEmpty());
    }

    /** The stacks that it applied, still has locked and no longer has, and whose destruction is not planned. */
    public List<String> orphans() {
        RunRecord run = plans;
        return run == null
                ? List.of()
                : ownLocks().stream()
                        .filter(Lock::outlastsPlans)
                        .map(Lock::stackKey)
                        .filter(key -> run.terms().removed().contains(key)
                                && run.find(key).isEmpty()
                                && lastApplied(key).isPresent())
                        .toList();
    }
}
