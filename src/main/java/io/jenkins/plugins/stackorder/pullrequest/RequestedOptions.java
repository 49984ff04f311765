package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** How each stack of a pull request's next plan is planned: as its build request says, or else as it was asked before. */
final class RequestedOptions {
    private final Map<String, PlanOptions> options = new TreeMap<>();
    private final Set<String> toDestroy = new TreeSet<>();

    /**
     * Options last until their plan is applied, or a comment asks for another plan of the stack. The destruction of a
     * removed stack has no other plan, so it stays.
     *
     * @param named the stacks that the request names, if it is of the present head
     */
    RequestedOptions(PullRequestState pullState, Optional<BuildRequest> buildRequest, Set<String> named) {
        boolean comment =
                buildRequest.filter(given -> given.trigger() == Trigger.COMMENT).isPresent();
        for (StackRecord stack : pullState.rollsBack() ? List.<StackRecord>of() : pullState.stacks()) {
            boolean replaced = comment && (named.isEmpty() || named.contains(stack.key()));
            if (stack.spec().destroys() && !(replaced && stack.options().destroy())) {
                toDestroy.add(stack.key());
            } else if (!replaced
                    && stack.validity().isUsable()
                    && !stack.validity().isDone()) {
                options.put(stack.key(), stack.optionsOfNextPlan());
            }
        }
        buildRequest.ifPresent(given -> {
            if (given.verb() == Verb.DESTROY) {
                toDestroy.addAll(named);
            } else if (comment) {
                named.forEach(key -> options.put(key, given.options()));
            }
        });
    }

    PlanOptions of(String key) {
        return options.getOrDefault(key, PlanOptions.NONE);
    }

    Set<String> toDestroy() {
        return toDestroy;
    }

    /** The stacks in which something is replaced, so that their dependents may have to follow. */
    List<String> replacing() {
        return options.keySet().stream()
                .filter(key -> !of(key).replace().isEmpty())
                .toList();
    }
}
