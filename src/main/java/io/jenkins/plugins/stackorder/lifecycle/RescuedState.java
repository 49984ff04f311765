package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A state that a backend refused, or else one as it was before a move, kept encrypted until somebody asks for it. */
@Restricted(NoExternalUse.class)
public final class RescuedState {
    private final RepoStore repo;
    private final String runId;
    private final String key;
    private final Artifacts.ArtifactKind kind;

    private RescuedState(RepoStore repo, String runId, String key, Artifacts.ArtifactKind kind) {
        this.kind = kind;
        this.repo = repo;
        this.runId = runId;
        this.key = key;
    }

    /** @throws DiagnosticException if that run rescued no state of that stack */
    public static RescuedState of(RepoStore repo, String runId, String key) {
        return Stream.of(Artifacts.ArtifactKind.RESCUED_STATE, Artifacts.ArtifactKind.STATE_BEFORE_MOVE)
                .filter(kind -> repo.artifacts().has(runId, key, kind))
                .findFirst()
                .map(kind -> new RescuedState(repo, runId, key, kind))
                .orElseThrow(() -> new DiagnosticException("Run " + runId + " rescued no state of " + key + "."));
    }

    /** Writes the audit log's entry first, so that no state is given out without one. */
    public void copy(String actor, OutputStream out) throws IOException {
        repo.audit().append(actor, "state_rescued", repo.name() + "//" + key, Map.of("run", runId));
        repo.artifacts().copy(runId, key, kind, out);
    }
}
