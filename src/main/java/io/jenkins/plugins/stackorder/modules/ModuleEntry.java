package io.jenkins.plugins.stackorder.modules;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.graph.ModuleNode;
import java.util.List;

/**
 * One module, with all that use it.
 *
 * @param key without a ref
 * @param latest the highest stable version, else the highest pre-release; null if none is known
 * @param versions the highest first
 */
public record ModuleEntry(
        String key,
        ModuleNode.Kind kind,
        @CheckForNull String latest,
        List<Release> versions,
        List<Consumer> consumers) {
    public record Release(String tag, String sha) {}

    /** @param behind how many stable versions are above its ref; null if the ref is no version, or none are known */
    public record Consumer(
            String repo,
            String stackKey,
            String ref,
            @CheckForNull Integer behind) {}

    /** How many consumers could move to a newer stable version. */
    public long lagging() {
        return consumers.stream()
                .map(Consumer::behind)
                .filter(behind -> behind != null && behind > 0)
                .count();
    }
}
