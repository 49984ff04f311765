package io.jenkins.plugins.stackorder.run;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Has a {@code depends_on} dependent that went first, for a removal, planned again once its upstream has changed. */
final class EarlyDependents {
    private EarlyDependents() {}

    /** @param applied the key of a stack that has just applied changes */
    static RunRecord reopen(RunRecord run, String applied) {
        Map<String, List<String>> dependents = new HashMap<>();
        Set<String> running = new HashSet<>();
        for (StackRecord stack : run.stacks()) {
            Subject subject = stack.subject();
            Stream.concat(
                            subject.inputs().dependsOn().stream(),
                            subject.reads().stream().map(Read::key))
                    .filter(upstream -> !subject.destroys()
                            && subject.stage() == null
                            && (subject.upstreams().contains(upstream)
                                    || subject.inputs().dependsOn().contains(upstream)))
                    .forEach(upstream -> dependents
                            .computeIfAbsent(upstream, key -> new ArrayList<>())
                            .add(stack.key()));
            if (stack.status().isRunning()) {
                running.add(stack.key());
            }
        }
        Set<String> below = new HashSet<>(Set.of(applied));
        for (Deque<String> open = new ArrayDeque<>(below); !open.isEmpty(); ) {
            dependents.getOrDefault(open.remove(), List.of()).stream()
                    .filter(below::add)
                    .forEach(open::add);
        }
        return run.withStacks(run.stacks().stream()
                .map(stack -> {
                    List<String> dependsOn = stack.subject().inputs().dependsOn();
                    // Of several upstreams, the last to finish does it.
                    boolean due = !stack.key().equals(applied)
                            && below.contains(stack.key())
                            && dependsOn.stream().anyMatch(below::contains)
                            && dependsOn.stream().noneMatch(running::contains);
                    return due ? reopened(stack) : stack;
                })
                .toList());
    }

    private static StackRecord reopened(StackRecord stack) {
        return switch (stack.status()) {
            case APPLIED -> stack.with(StackStatus.PENDING, "").withStanding(Standing.TO_VERIFY);
            case NOOP -> stack.with(StackStatus.PENDING, "").withStanding(Standing.TO_CONFIRM);
            default -> stack;
        };
    }
}
