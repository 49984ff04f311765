package io.jenkins.plugins.stackorder.seal;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A module as {@code init} installed it for a plan.
 *
 * @param key its place in the tree of modules, such as {@code vpc.subnets}; {@link #SOURCE} for a unit's own source
 * @param version a registry module's, else empty
 * @param directory from where the tool runs
 * @param commit empty unless it came from git
 * @param digest of its files; empty for a local module
 */
@Restricted(NoExternalUse.class)
public record ModuleVersion(String key, String source, String version, String directory, String commit, String digest) {
    static final String SOURCE = "(source)";

    @JsonIgnore
    public boolean isDownloaded() {
        return !digest.isEmpty() || !commit.isEmpty();
    }

    /** The names of the modules whose source is as it was, and whose content is not. */
    public static List<String> changedContent(List<ModuleVersion> reviewed, List<ModuleVersion> actual) {
        Map<String, ModuleVersion> byKey = new HashMap<>();
        reviewed.forEach(module -> byKey.put(module.key, module));
        return actual.stream()
                .filter(now -> byKey.containsKey(now.key) && byKey.get(now.key).differsInContent(now))
                .map(now -> now.key.equals(SOURCE) ? "the unit's source" : "the module " + now.key)
                .toList();
    }

    private boolean differsInContent(ModuleVersion now) {
        boolean same = commit.isEmpty() || now.commit.isEmpty() ? digest.equals(now.digest) : commit.equals(now.commit);
        return source.equals(now.source) && !same;
    }
}
