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
 * @param planRequest in its turn, the id of the build request for that plan; else empty
 * @param notBefore when it is next checked, if it waits for a check or for GitHub
 */
@Restricted(NoExternalUse.class)
public record QueuedApply(
        int pull,
        BuildRequest request,
        List<String> claims,
        Instant since,
        Stage stage,
        String replacedRun,
        String planRequest,
        Instant notBefore) {
    public enum Stage {
        WAITING,
        PLANNING,
        /** Its build is asked for. It keeps its place until that has taken the locks. */
        STARTING
    }

    public QueuedApply at(Stage next) {
        return new QueuedApply(pull, request, claims, since, next, "", "", since);
    }

    public QueuedApply planning(String run, String plan) {
        return new QueuedApply(pull, request, claims, since, Stage.PLANNING, run, plan, since);
    }

    public QueuedApply postponedTo(Instant time) {
        return new QueuedApply(pull, request, claims, since, stage, replacedRun, planRequest, time);
    }

    /** Whether it applies the default branch, as after a merge. Its apply then plans again what has changed. */
    public boolean onDefaultBranch() {
        return !request.commit().isEmpty();
    }
}
