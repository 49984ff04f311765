package io.jenkins.plugins.stackorder.config;

import io.jenkins.plugins.stackorder.support.Glob;
import java.util.List;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * One instance of a stack directory, with everything rendered. An entry whose template gives nothing is left out.
 *
 * @param dependsOn keys in their normal spelling (see {@link StackKey#parse}), not yet matched against the graph
 * @param ignoreInferred like {@code dependsOn}
 * @param watch valid {@link Glob} patterns, relative to the repository root
 * @param backendConfig the values of {@link StackSettings#backendConfig}; whether a file exists is not checked
 * @param varFiles the values of {@link StackSettings#varFiles}; a derived file has itself as its location
 * @param environmentDefaulted whether the environment is {@code default} because nothing gave one
 * @param readers {@code outputs.readers}, or nothing when the outputs are not shared
 * @param sharesSensitive {@code outputs.sensitive: share}
 * @param sources every effective setting and where it came from
 */
@Restricted(NoExternalUse.class)
public record StackInstance(
        StackSettings settings,
        List<RenderedValue> dependsOn,
        List<RenderedValue> ignoreInferred,
        List<RenderedValue> watch,
        List<RenderedValue> backendConfig,
        List<RenderedValue> varFiles,
        boolean environmentDefaulted,
        Optional<List<RenderedValue>> readers,
        boolean sharesSensitive,
        List<EffectiveSetting> sources,
        List<MovedEntry> moved) {

    public String key() {
        return settings.key();
    }
}
