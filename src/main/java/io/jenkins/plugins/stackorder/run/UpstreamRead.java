package io.jenkins.plugins.stackorder.run;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.graph.Addresses;
import io.jenkins.plugins.stackorder.plan.PlanFacts;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A stack whose state another one reads, or whose resources it looks up.
 *
 * @param outputs those that the reader uses, or null when it may use any
 * @param resources the addresses of those that it looks up
 */
@Restricted(NoExternalUse.class)
public record UpstreamRead(
        String key,
        @CheckForNull @MayBeAbsent Set<String> outputs,
        Sensitive sensitive,
        @MayBeAbsent Set<String> resources) {
    public UpstreamRead {
        resources = Objects.requireNonNullElse(resources, Set.of());
    }

    /** What the default branch says of the producer's sensitive outputs, for a reader that uses the provider. */
    public enum Sensitive {
        /** The reader reads the state itself, or is not known to be listed. */
        UNSAID,
        WITHHELD,
        SHARED
    }

    public UpstreamRead(String key, @CheckForNull Set<String> outputs) {
        this(key, outputs, Sensitive.UNSAID, Set.of());
    }

    public UpstreamRead with(Sensitive shared) {
        return new UpstreamRead(key, outputs, shared, resources);
    }

    public UpstreamRead lookingUp(Set<String> addresses) {
        return new UpstreamRead(key, outputs, sensitive, addresses);
    }

    /** Whether the reader only looks up resources, and so has no use for outputs. */
    public boolean onlyLooksUp() {
        return !resources.isEmpty() && Set.of().equals(outputs);
    }

    /** Whether somebody other than this store has changed an output or a resource that the reader uses. */
    public boolean isChangedElsewhere(PlanFacts plan) {
        return plan.changedElsewhere().stream().anyMatch(this::uses)
                || plan.drifted().stream().anyMatch(this::looksUp);
    }

    private boolean looksUp(String address) {
        return Addresses.contain(resources, address);
    }

    private Stream<String> changedResources(Summary plan) {
        return resources.isEmpty()
                ? Stream.empty()
                : Stream.of(
                                plan.added(),
                                plan.changed(),
                                plan.replaced(),
                                plan.destroyed(),
                                plan.unknown().stream()
                                        .map(Summary.UnknownAction::address)
                                        .toList())
                        .flatMap(List::stream)
                        .filter(this::looksUp)
                        .sorted();
    }

    private boolean uses(String output) {
        return outputs == null || outputs.contains(output);
    }

    /** What the reader will see differently once the plan is applied; nothing if it will see the same. */
    public Optional<UpstreamChange> changeBy(PlanFacts plan) {
        Stream<String> changedOutputs = plan.changedOutputs().stream()
                .filter(this::uses)
                .filter(name -> sensitive != Sensitive.WITHHELD
                        || !plan.sensitiveOutputs().contains(name));
        List<String> changed =
                Stream.concat(changedOutputs, changedResources(plan.summary())).toList();
        return changed.isEmpty() && (!plan.fromNothing() || onlyLooksUp())
                ? Optional.empty()
                : Optional.of(new UpstreamChange(key, changed));
    }
}
