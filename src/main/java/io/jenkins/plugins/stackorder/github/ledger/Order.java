package io.jenkins.plugins.stackorder.github.ledger;

import io.jenkins.plugins.stackorder.github.command.Verb;
import io.jenkins.plugins.stackorder.run.Trigger;
import java.util.List;

/**
 * A build that Stackorder asked for. The build carries only the id, and can use it once. An order to apply is the
 * gate's grant.
 *
 * @param head the pull request's commit when it was given
 * @param keys the stacks, or none for all
 * @param basis for an apply, the run whose plans were on show
 * @param commit for a merged pull request, the commit of the default branch to build; else empty
 * @param comment the comment that asked for it, or 0
 * @param force whether it was {@code apply --force}
 */
public record Order(
        String id,
        Verb verb,
        Trigger trigger,
        String actor,
        String head,
        List<String> keys,
        String basis,
        String commit,
        long comment,
        boolean queued,
        boolean force) {

    public Order forcing(boolean forced) {
        return new Order(id, verb, trigger, actor, head, keys, basis, commit, comment, queued, forced);
    }

    public Order granting(String plans, String onCommit) {
        return new Order(id, verb, trigger, actor, head, keys, plans, onCommit, comment, queued, force);
    }

    public Order asQueued() {
        return new Order(id, verb, trigger, actor, head, keys, basis, commit, comment, true, force);
    }
}
