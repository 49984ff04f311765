package io.jenkins.plugins.stackorder.graph;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.RenderedValue;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.config.StackSettings;
import java.util.List;
import java.util.Set;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * One instance of a stack directory of this repository.
 *
 * @param outsideReads the state objects that it reads and that no stack of the repository owns
 * @param unresolvedReads whether it may read more of another stack than {@code reads} says: it has a block whose
 *     target could not be worked out, or a file or module that could not be read
 * @param moduleDirectories every local module that it reaches, at any depth
 */
@Restricted(NoExternalUse.class)
public record Stack(
        StackInstance instance,
        Backend backend,
        List<StateRead> reads,
        List<RenderedValue> outsideReads,
        boolean unresolvedReads,
        List<WatchPath> watches,
        Set<String> moduleDirectories,
        StackKindData kindData,
        SensitiveReads sensitiveReads,
        List<LookUp> lookUps) {
    public Stack withLookUps(List<LookUp> others) {
        return new Stack(
                instance,
                backend,
                reads,
                outsideReads,
                unresolvedReads,
                watches,
                moduleDirectories,
                kindData,
                sensitiveReads,
                others);
    }

    public String key() {
        return instance.key();
    }

    public StackSettings settings() {
        return instance.settings();
    }

    /** The identity of its state object, such as {@code s3://bucket/key}, or null when that is unknown. */
    @CheckForNull
    public String stateId() {
        return backend.stateId();
    }

    /** Whether it is a placeholder for instances that a scan cannot list without fetching. A run has those instead. */
    public boolean representsUnlistedInstances() {
        return settings().instance().isEmpty() && kindData.has(StackKindData.Trait.NAMED_INSTANCES);
    }
}
