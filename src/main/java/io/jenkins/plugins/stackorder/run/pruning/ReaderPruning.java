package io.jenkins.plugins.stackorder.run.pruning;

import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Decides from the plans of a run which readers are pruned. Stacks must be added after their upstreams. */
@Restricted(NoExternalUse.class)
public final class ReaderPruning {
    public enum Decision {
        PLAN,
        PRUNE,
        /** An upstream's empty plan may hide a change, which depends on plans that are still to come. */
        WAIT
    }

    private final RunPolicy policy;
    private final Function<String, StackRecord> stacks;

    /** Without look-ahead: the stacks whose plans may lack a pending change of an upstream. */
    private final Set<String> mayMissChange;

    /**
     * The stacks that have, or are below, a change that plans as empty although this store never applied it. Their
     * outputs may have changed unnoticed.
     */
    private final Set<String> appliedElsewhere;

    /**
     * @param stacks gives a stack of the run as it is decided so far
     * @param newSet gives the sets in which it notes stacks as they are added
     */
    public ReaderPruning(RunPolicy policy, Function<String, StackRecord> stacks, Supplier<Set<String>> newSet) {
        this.mayMissChange = newSet.get();
        this.appliedElsewhere = newSet.get();
        this.stacks = stacks;
        this.policy = policy;
    }

    public void add(StackRecord stack) {
        StackSpec spec = stack.spec();

        if (stack.hasEmptyPlan()
                && (spec.inputs().unapplied() || spec.upstreams().stream().anyMatch(appliedElsewhere::contains))) {
            appliedElsewhere.add(stack.key());
        }
        if (!policy.lookAhead() && spec.upstreamReads().stream().anyMatch(this::mayChange)) {
            mayMissChange.add(stack.key());
        }
    }

    public boolean mayPrune(StackRecord reader) {
        return policy.prune() && reader.spec().prunable();
    }

    /**
     * For a reader of which no upstream's plan changes anything that it uses.
     *
     * @param awaitsPlan whether a plan is still to come of a stack, or of one above it
     */
    public Decision decide(StackRecord reader, Predicate<String> awaitsPlan) {
        List<UpstreamRead> reads = reader.spec().upstreamReads();
        if (!mayPrune(reader) || reads.stream().anyMatch(this::mayHaveUnseenChange)) {
            return Decision.PLAN;
        }
        return reads.stream()
                        .map(UpstreamRead::key)
                        .anyMatch(key -> stacks.apply(key).hasEmptyPlan() && awaitsPlan.test(key))
                ? Decision.WAIT
                : Decision.PRUNE;
    }

    private boolean mayChange(UpstreamRead read) {
        StackRecord upstream = stacks.apply(read.key());
        SavedPlan plan = upstream.plan();
        return mayMissChange.contains(read.key())
                || (plan == null
                        ? upstream.status() != StackStatus.NOOP
                        : upstream.validity() != PlanValidity.SETTLED
                                && read.changeBy(plan.facts()).isPresent());
    }

    /** Whether the outputs may differ from those that the reader last saw, though the upstream's plan does not say so. */
    private boolean mayHaveUnseenChange(UpstreamRead read) {
        StackRecord upstream = stacks.apply(read.key());
        SavedPlan plan = upstream.plan();
        return upstream.status().isUnsuccessful()
                || mayMissChange.contains(read.key())
                || appliedElsewhere.contains(read.key())
                || (plan != null && read.isChangedElsewhere(plan.facts()));
    }
}
