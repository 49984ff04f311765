package io.jenkins.plugins.stackorder.graph;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import java.util.Map;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Where a stack keeps its state, as far as the files tell.
 *
 * @param settings those that locate or lock the state, never a credential; an entry of a nested block is named
 *     {@code outer.inner}
 * @param stateId the identity of the state object, such as {@code s3://bucket/key}, or null when it is unknown
 */
@Restricted(NoExternalUse.class)
public record Backend(
        String type,
        Map<String, String> settings,
        @CheckForNull String stateId) {
    /** The type of a backend that code on the agent chooses. */
    public static final String UNKNOWN = "unknown";

    /** @param key what the identity of the state object probably ends with */
    public static Backend unknown(String key) {
        return new Backend(UNKNOWN, Map.of("key", key), null);
    }

    /** The file of a local state: absolute, or from the repository root. */
    public Optional<String> localPath() {
        return Optional.ofNullable(stateId)
                .filter(id -> id.startsWith("local:"))
                .map(id -> id.split(":", 2)[1]);
    }

    /** Whether this unknown backend may be the one with that state object. */
    public boolean mayHold(String otherStateId) {
        return type.equals(UNKNOWN) && otherStateId.replace(':', '/').endsWith("/" + settings.get("key"));
    }
}
