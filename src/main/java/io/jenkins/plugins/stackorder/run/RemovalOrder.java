package io.jenkins.plugins.stackorder.run;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.Addresses;
import io.jenkins.plugins.stackorder.plan.Summary;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/** Decides from the plans of a dependent and its upstream which of the two should be applied first. */
final class RemovalOrder {
    /** The strength of a reason for one stack to go before another. In a contradiction, the later constant wins. */
    enum Weight {
        /** The dependent needs nothing from this upstream, and stops using something of an upstream. */
        USUAL_BUT_DROPS_USE,
        /** The dependent needs nothing from the upstream's plan. */
        USUAL,
        MAY_DROP_USE,
        MAY_NEED,
        LIKELY_DROPS_USE,
        DROPS_USE,
        /** The dependent's plan drops a value that identifies what the upstream destroys. */
        DROPS_USE_BY_VALUE,
        NEEDS;

        /** Whether the order must respect it. */
        boolean isCertain() {
            return compareTo(DROPS_USE) >= 0;
        }
    }

    private final StackRecord dependent;
    private final StackRecord upstream;
    private final Summary dependentPlan;
    private final Summary upstreamPlan;

    RemovalOrder(StackRecord dependent, StackRecord upstream) {
        this.dependent = dependent;
        this.upstream = upstream;
        this.dependentPlan = unappliedSummary(dependent);
        this.upstreamPlan = unappliedSummary(upstream);
    }

    /** A replacement removes nothing. An update may, if it also changes an output. */
    static boolean mayRemoveSomething(StackRecord stack) {
        Summary plan = unappliedSummary(stack);
        return !hasFixedOrder(stack)
                && (plan.destroys() > 0 || (plan.changes() > 0 && plan.replaces() == 0 && plan.outputChanges() > 0));
    }

    static boolean destroys(StackRecord stack) {
        return unappliedSummary(stack).destroys() > 0;
    }

    private static boolean hasFixedOrder(StackRecord stack) {
        return stack.spec().inSequence() || stack.spec().destroys();
    }

    private static Summary unappliedSummary(StackRecord stack) {
        return stack.validity().isDone() ? Summary.EMPTY : stack.summary();
    }

    /** The strength of the reason for the upstream to go first. */
    Weight upstreamFirstWeight() {
        if (hasFixedOrder(dependent) || hasFixedOrder(upstream) || needsOutputs()) {
            return Weight.NEEDS;
        }
        if (!doesMoreThanDestroy(upstream, upstreamPlan) || !doesMoreThanDestroy(dependent, dependentPlan)) {
            return Weight.USUAL;
        }
        boolean makes =
                upstreamPlan.adds() + upstreamPlan.replaces() + dependentPlan.adds() + dependentPlan.replaces() > 0;
        return hasDependsOn() && makes ? Weight.NEEDS : Weight.MAY_NEED;
    }

    /**
     * The strength of the reason for the dependent to go first, if there is one.
     *
     * @param direct whether the dependent has, or had, an edge to the upstream
     */
    Optional<Weight> dependentFirstWeight(boolean direct, BiPredicate<StackRecord, StackRecord> byValue) {
        if (dependent.spec().inSequence()
                || dependentPlan.destroys() + dependentPlan.changes() + dependentPlan.replaces() == 0) {
            return Optional.empty();
        }
        boolean dropsOutput = dropsChangedOutput();
        if (upstreamPlan.destroys() == 0) {
            return Optional.of(Weight.LIKELY_DROPS_USE).filter(weight -> dropsOutput);
        }
        if (byValue.test(dependent, upstream)) {
            return Optional.of(Weight.DROPS_USE_BY_VALUE);
        }
        // Without a read of its state, it is unknown what the dependent uses of the upstream.
        boolean useUnknown = dependentPlan.destroys() > 0
                && direct
                && hasDependsOn()
                && read().filter(read -> !read.onlyLooksUp()).isEmpty();
        if ((dependentPlan.destroys() > 0 && (dropsOutput || followsOutputs()))
                || (useUnknown && !destroysItsOwnCopy())) {
            return Optional.of(Weight.DROPS_USE);
        }
        if (dropsOutput || useUnknown) {
            return Optional.of(Weight.LIKELY_DROPS_USE);
        }
        return possibleDropWeight(direct);
    }

    private Optional<Weight> possibleDropWeight(boolean direct) {
        boolean possible = dependentPlan.destroys() > 0 || (direct && !hasDependsOn());
        boolean gone = direct && !dependent.spec().upstreams().contains(upstream.key());
        return Optional.of(Weight.MAY_DROP_USE)
                .filter(weight -> gone || (possible && upstreamFirstWeight() == Weight.USUAL));
    }

    /**
     * Whether the dependent's destroys follow from the changed outputs. One that was edited, and also creates or
     * updates, may destroy for another reason.
     */
    private boolean followsOutputs() {
        return needsOutputs()
                && !doesMoreThanDestroy(upstream, upstreamPlan)
                && (dependent.spec().onlyIndirectlyAffected() || !doesMoreThanDestroy(dependent, dependentPlan));
    }

    /**
     * Whether the dependent destroys only addresses that the upstream destroys too, from a module or directory that
     * both use.
     */
    private boolean destroysItsOwnCopy() {
        boolean instances = StackKey.parse(dependent.key())
                .path()
                .equals(StackKey.parse(upstream.key()).path());
        return Set.copyOf(upstreamPlan.destroyed()).containsAll(dependentPlan.destroyed())
                && (instances || dependentPlan.destroyed().stream().allMatch(address -> address.startsWith("module.")));
    }

    private boolean needsOutputs() {
        if (upstream.validity().isDone()) {
            return false;
        }
        SavedPlan plan = upstream.plan();
        return dependent.lookAhead().stream().anyMatch(change -> change.stack().equals(upstream.key()))
                || isUnplanned(dependent)
                || isUnplanned(upstream)
                || (plan != null
                        && read().flatMap(read -> read.changeBy(plan.facts())).isPresent());
    }

    private static boolean isUnplanned(StackRecord stack) {
        return stack.plan() == null && stack.hasUnappliedChanges();
    }

    private boolean dropsChangedOutput() {
        Set<String> former = dependent.spec().relations().formerOutputs().getOrDefault(upstream.key(), Set.of());
        Optional<UpstreamRead> read = read();
        Set<String> lookedUp = read.map(UpstreamRead::resources).orElse(Set.of());
        return upstreamPlan.destroyed().stream()
                        .anyMatch(
                                address -> Addresses.contain(former, address) && !Addresses.contain(lookedUp, address))
                || upstream.changedOutputs().stream()
                        .filter(former::contains)
                        .anyMatch(name -> read.isEmpty()
                                || read.map(UpstreamRead::outputs)
                                        .filter(used -> !used.contains(name))
                                        .isPresent());
    }

    private Optional<UpstreamRead> read() {
        return dependent.spec().reads().stream()
                .filter(read -> read.key().equals(upstream.key()))
                .findFirst();
    }

    private boolean hasDependsOn() {
        return dependent.spec().inputs().dependsOn().contains(upstream.key());
    }

    /** Whether a plan creates, updates, replaces or invokes anything, or has changes that it does not list. */
    private static boolean doesMoreThanDestroy(StackRecord stack, Summary plan) {
        return plan.adds() + plan.changes() + plan.replaces() + plan.invocations() + plan.unknownActions() > 0
                || (stack.hasUnappliedChanges() && plan.destroys() + plan.outputChanges() == 0);
    }
}
