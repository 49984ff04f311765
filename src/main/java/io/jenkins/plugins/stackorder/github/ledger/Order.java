package io.jenkins.plugins.stackorder.github.ledger;

import io.jenkins.plugins.stackorder.github.command.Verb;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.tool.MayBeAbsent;
import java.util.List;
import java.util.Objects;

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
 * @param base the commit of the base branch that a build which merges is to merge in; empty for GitHub's test merge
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
        boolean force,
        @MayBeAbsent String base) {
    public Order {
        base = Objects.requireNonNullElse(base, "");
    }

    public Order merging(String baseCommit) {
        return new Order(id, verb, trigger, actor, head, keys, basis, commit, comment, queued, force, baseCommit);
    }

    /** Whether it is a plan that nobody asked for. */
    public boolean automatic() {
        return verb == Verb.PLAN && trigger == Trigger.PUSH;
    }

    public Order forcing(boolean forced) {
        return new Order(id, verb, trigger, actor, head, keys, basis, commit, comment, queued, forced, base);
    }

    public Order granting(String plans, String onCommit) {
        return new Order(id, verb, trigger, actor, head, keys, plans, onCommit, comment, queued, force, base);
    }

    public Order asQueued() {
        return new Order(id, verb, trigger, actor, head, keys, basis, commit, comment, true, force, base);
    }
}
