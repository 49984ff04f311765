package io.jenkins.plugins.stackorder.pullrequest.record;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.util.List;
import java.util.Objects;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A build of a pull request that Stackorder requested. The build carries only the id, and can use it once. A request to
 * apply is checked against the preconditions when its build begins.
 *
 * @param head the pull request's commit when the request was made
 * @param keys the stacks, or none for all
 * @param reviewedRun for an apply, the run whose plans the requester saw
 * @param commit for a merged pull request or a rollback, the commit of the default branch to build; else empty
 * @param comment the comment that asked for it, or 0
 * @param force whether it was {@code apply --force}
 * @param base the commit of the base branch that a build which merges is to merge in; empty for GitHub's test merge
 * @param options how the stacks that it names are planned
 */
@Restricted(NoExternalUse.class)
public record BuildRequest(
        String id,
        Verb verb,
        Trigger trigger,
        String actor,
        String head,
        List<String> keys,
        @JsonProperty("basis") String reviewedRun,
        String commit,
        long comment,
        boolean queued,
        boolean force,
        @MayBeAbsent String base,
        @MayBeAbsent PlanOptions options) {
    public BuildRequest {
        base = Objects.requireNonNullElse(base, "");
        options = Objects.requireNonNullElse(options, PlanOptions.NONE);
    }

    public BuildRequest withBase(String baseCommit) {
        return new BuildRequest(
                id, verb, trigger, actor, head, keys, reviewedRun, commit, comment, queued, force, baseCommit, options);
    }

    /** Whether it is a plan that nobody asked for. */
    public boolean automatic() {
        return verb == Verb.PLAN && trigger == Trigger.PUSH;
    }

    public BuildRequest withForce(boolean forced) {
        return new BuildRequest(
                id, verb, trigger, actor, head, keys, reviewedRun, commit, comment, queued, forced, base, options);
    }

    public BuildRequest withRunAndCommit(String plans, String onCommit) {
        return new BuildRequest(
                id, verb, trigger, actor, head, keys, plans, onCommit, comment, queued, force, base, options);
    }

    public BuildRequest asQueued() {
        return new BuildRequest(
                id, verb, trigger, actor, head, keys, reviewedRun, commit, comment, true, force, base, options);
    }

    public BuildRequest withOptions(PlanOptions asked) {
        return new BuildRequest(
                id, verb, trigger, actor, head, keys, reviewedRun, commit, comment, queued, force, base, asked);
    }
}
