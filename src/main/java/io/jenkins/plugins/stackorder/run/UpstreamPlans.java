package io.jenkins.plugins.stackorder.run;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * What the plans of a run mean for the stacks further down, where no output tells. It is given each stack after that
 * stack's upstreams.
 */
final class UpstreamPlans {
    /** The stacks that are still to be planned, or that have such a stack above them. */
    private final Set<String> open = new HashSet<>();

    /** For a stack, itself or one above it that has changes to apply. */
    private final Map<String, String> changing = new HashMap<>();

    private final Set<String> appliedElsewhere = new HashSet<>();

    void add(StackRecord stack) {
        Subject subject = stack.subject();
        StackStatus status = stack.status();
        if (status == StackStatus.PENDING || status.isRunning() || areOpen(subject.upstreams())) {
            open.add(stack.key());
        }
        if (status == StackStatus.DEFERRED || (status == StackStatus.PLANNED && stack.hasChanges())) {
            changing.put(stack.key(), stack.key());
        } else {
            changeAbove(subject.upstreams()).ifPresent(cause -> changing.put(stack.key(), cause));
        }
        if (isEmptyPlan(stack)
                && (subject.inputs().unapplied()
                        || subject.upstreams().stream().anyMatch(appliedElsewhere::contains))) {
            appliedElsewhere.add(stack.key());
        }
    }

    /**
     * What the result of a stack's plan means, given the plans of those that it depends on. One that is pending again
     * has failed, perhaps for want of something that they are about to make.
     */
    StackRecord conclude(StackRecord stack, boolean interrupted) {
        List<String> dependsOn = stack.subject().inputs().dependsOn();
        Optional<String> cause = changeAbove(dependsOn);
        if (cause.isPresent() && isEmptyPlan(stack)) {
            return stack.with(StackStatus.PLANNED, "It is planned again once " + cause.get() + " is applied.");
        }
        if (stack.status() != StackStatus.PENDING) {
            return stack;
        }
        if (cause.isPresent()) {
            return stack.with(
                            StackStatus.DEFERRED,
                            "It cannot be planned until " + cause.get()
                                    + " is applied. It is planned then, and waits for review.\n" + stack.message())
                    .withStanding(Standing.TO_CONFIRM);
        }
        return areOpen(dependsOn) && !interrupted ? stack : stack.with(StackStatus.FAILED, stack.message());
    }

    static boolean isEmptyPlan(StackRecord stack) {
        return stack.status() == StackStatus.PLANNED && !stack.hasChanges();
    }

    /** Whether a plan is still to come of one of these stacks, or of one above them. */
    boolean areOpen(List<String> keys) {
        return keys.stream().anyMatch(open::contains);
    }

    /** One of these stacks, or one above them, that has changes to apply. */
    private Optional<String> changeAbove(List<String> keys) {
        return keys.stream().map(changing::get).filter(Objects::nonNull).findFirst();
    }

    /** Whether a change that this store never applied plans as empty there, so that its outputs may be new all the same. */
    boolean mayBeAppliedElsewhere(String key) {
        return appliedElsewhere.contains(key);
    }
}
