package io.jenkins.plugins.stackorder.run;

import io.jenkins.plugins.stackorder.support.Lists;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * Tracks how the plans of a run affect dependents other than through outputs. Stacks must be added after their
 * upstreams.
 */
final class UpstreamPlans {
    /** The stacks that are still to be planned, or that have such a stack above them. */
    private final Set<String> unplanned;

    /**
     * For a stack, itself or one above it that has changes to apply. One that is still to be planned has none, so that
     * each plan does not have a whole chain visited again.
     */
    private final Map<String, String> changing;

    UpstreamPlans(IncrementalPass pass) {
        this.unplanned = pass.newSet();
        this.changing = pass.newMap();
    }

    void add(StackRecord stack) {
        StackSpec spec = stack.spec();
        StackStatus status = stack.status();
        boolean open = status == StackStatus.PENDING || status.isRunning();
        if (open || awaitsPlanOf(spec.upstreams())) {
            unplanned.add(stack.key());
        }
        if (status == StackStatus.DEFERRED || (status == StackStatus.PLANNED && stack.hasChanges())) {
            changing.put(stack.key(), stack.key());
        } else if (!open) {
            changingUpstream(spec.upstreams()).ifPresent(cause -> changing.put(stack.key(), cause));
        }
    }

    /**
     * Decides a stack's status from the plans of those that it depends on. One that is pending again failed to plan,
     * perhaps because it needs something that they are about to create.
     */
    StackRecord applyUpstreamResults(StackRecord stack, boolean interrupted) {
        List<String> dependsOn = stack.status() == StackStatus.PENDING
                ? Lists.concat(stack.spec().inputs().dependsOn(), stack.spec().lookedUpUpstreams())
                : stack.spec().inputs().dependsOn();
        Optional<String> cause = changingUpstream(dependsOn);
        if (cause.isPresent() && stack.hasEmptyPlan() && stack.notLookedAhead().isEmpty()) {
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
                    .withValidity(PlanValidity.TO_CONFIRM);
        }
        return awaitsPlanOf(dependsOn) && !interrupted ? stack : stack.with(StackStatus.FAILED, stack.message());
    }

    /** Whether a plan is still to come of one of these stacks, or of one above them. */
    boolean awaitsPlanOf(List<String> keys) {
        return keys.stream().anyMatch(unplanned::contains);
    }

    /** One of these stacks, or one above them, that has changes to apply. */
    private Optional<String> changingUpstream(List<String> keys) {
        return keys.stream().map(changing::get).filter(Objects::nonNull).findFirst();
    }
}
