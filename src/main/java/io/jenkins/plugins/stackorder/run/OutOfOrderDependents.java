package io.jenkins.plugins.stackorder.run;

import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Plans a stack again if it was applied before a stack that it reads or depends on, and that one has changed since.
 * This happens with a reversed order, and in a cycle.
 */
final class OutOfOrderDependents {
    private OutOfOrderDependents() {}

    /** @param applied a stack of the run that has just been applied */
    static RunRecord replanAfterApplyOf(RunRecord run, StackRecord applied) {

        List<StackRecord> concerned = run.indexed().withDependents(applied.key(), IndexedStacks.Concerned.DONE);
        Set<String> keys = concerned.stream().map(StackRecord::key).collect(Collectors.toSet());
        Set<String> downstream =
                applied.hasChanges() ? transitiveDependents(run, List.of(applied.key()), keys::contains) : Set.of();
        Predicate<String> changing = key -> run.find(key)
                .filter(stack -> stack.status() == StackStatus.APPLYING && stack.hasChanges())
                .isPresent();
        return run.withChanged(concerned.stream()
                .map(stack -> {
                    List<String> dependsOn = stack.spec().inputs().dependsOn();
                    // Of several upstreams, the last to finish does it.
                    boolean due = stack.key().equals(applied.key())
                            ? hasUpstreamAppliedSincePlan(
                                    stack, key -> run.find(key).orElse(null))
                            : readsChangeOf(stack, applied)
                                    || (dependsOn.stream()
                                                    .anyMatch(key -> key.equals(applied.key())
                                                            ? applied.hasChanges()
                                                            : downstream.contains(key))
                                            && dependsOn.stream().noneMatch(changing));
                    return due && isDoneInThisRun(stack)
                            ? stack.with(StackStatus.PENDING, "").withValidity(PlanValidity.TO_VERIFY)
                            : stack;
                })
                .toList());
    }

    /** A stack whose last plan has turned out empty. */
    static StackRecord verified(StackRecord stack) {
        StackRecord settled = stack.withValidity(PlanValidity.SETTLED);
        return stack.spec().onlyIndirectlyAffected() && !stack.hasChanges()
                ? settled.with(StackStatus.NOOP, "Its plan is empty.")
                : settled.with(StackStatus.APPLIED, "");
    }

    /** Whether, since the stack's plan began, this run has applied a change to a stack that it reads or depends on. */
    static boolean hasUpstreamAppliedSincePlan(StackRecord stack, Function<String, StackRecord> stacks) {
        SavedPlan plan = stack.plan();
        return upstreamKeys(stack.spec())
                .map(stacks)
                .filter(upstream ->
                        upstream != null && upstream.status() == StackStatus.APPLIED && upstream.hasChanges())
                .filter(upstream -> {
                    JobAttempt job = upstream.attempt();
                    Instant finished = job == null ? null : job.finishedAt();
                    return finished != null && (plan == null || finished.isAfter(plan.begunAt()));
                })
                .anyMatch(upstream ->
                        stack.spec().inputs().dependsOn().contains(upstream.key()) || readsChangeOf(stack, upstream));
    }

    /**
     * At the end of an apply, marks the applied stacks that have an unapplied upstream, so that the next apply plans
     * them again.
     */
    static RunRecord markForNextApply(RunRecord run) {
        Set<String> downstream = transitiveDependents(
                run,
                run.stacks().stream()
                        .filter(stack ->
                                stack.hasUnappliedChanges() || stack.validity().needsReplan())
                        .map(StackRecord::key)
                        .toList(),
                key -> true);
        return run.withStacks(run.stacks().stream()
                .map(stack -> stack.validity() == PlanValidity.SETTLED && downstream.contains(stack.key())
                        ? stack.withValidity(PlanValidity.TO_VERIFY)
                        : stack)
                .toList());
    }

    private static boolean isDoneInThisRun(StackRecord stack) {
        return (stack.status() == StackStatus.APPLIED || stack.status() == StackStatus.NOOP)
                && upstreamKeys(stack.spec()).findAny().isPresent();
    }

    private static boolean readsChangeOf(StackRecord stack, StackRecord upstream) {
        SavedPlan plan = upstream.plan();
        return plan != null
                && upstream.hasChanges()
                && stack.spec().reads().stream()
                        .anyMatch(read -> read.key().equals(upstream.key())
                                && read.changeBy(plan.facts()).isPresent());
    }

    /** A stack in a sequence keeps its place, and what is destroyed needs nothing. */
    private static Stream<String> upstreamKeys(StackSpec spec) {
        return spec.destroys() || spec.inSequence()
                ? Stream.empty()
                : Stream.concat(
                        spec.inputs().dependsOn().stream(),
                        spec.reads().stream().map(UpstreamRead::key));
    }

    /** The stacks that read or depend on these, at any distance. */
    private static Set<String> transitiveDependents(RunRecord run, Collection<String> keys, Predicate<String> among) {
        Set<String> downstream = new HashSet<>();
        for (Deque<String> open = new ArrayDeque<>(keys); !open.isEmpty(); ) {
            String above = open.remove();
            run.indexed().directDependents(above).stream()
                    .filter(stack -> upstreamKeys(stack.spec()).anyMatch(above::equals))
                    .map(StackRecord::key)
                    .filter(among)
                    .filter(downstream::add)
                    .forEach(open::add);
        }
        return downstream;
    }
}
