package io.jenkins.plugins.stackorder.pullrequest.record;

import java.time.Instant;
import java.util.List;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * An {@code apply --queue} that waits for its turn.
 *
 * @param request the apply as it was asked for, with the run whose plans the requester saw
 * @param claims the keys and the states of its stacks
 * @param replacedRun in its turn, the plan run that a new one has to replace; else empty
 */
@Restricted(NoExternalUse.class)
public record QueuedApply(
        int pull, BuildRequest request, List<String> claims, Instant since, Stage stage, String replacedRun) {
    public enum Stage {
        WAITING,
        PLANNING,
        /** Its build is asked for. It keeps its place until that has taken the locks. */
        STARTING
    }

    public QueuedApply at(Stage next, String run) {
        return new QueuedApply(pull, request, claims, since, next, run);
    }
}
