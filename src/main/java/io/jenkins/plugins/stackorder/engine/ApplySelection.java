package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.config.StackPatterns;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Turns the keys, globs and environments that a user gave for an apply into stacks of the plan run. */
final class ApplySelection {
    private final Map<String, StackRecord> planned;
    private final Set<String> left = new HashSet<>();

    ApplySelection(RepoStore repo, RunRecord plans) throws IOException {
        this.planned = plans.byKey();
        repo.runs().latestApplyOrPlan(plans).stacks().stream()
                .filter(stack -> stack.validity() != PlanValidity.SETTLED)
                .forEach(stack -> left.add(stack.key()));
    }

    /** Whether the run says what the text means. If not, only the checkout can. */
    boolean knows(String typed) {
        return StackPatterns.isGlob(typed) || planned.containsKey(StackKey.normalize(typed));
    }

    /**
     * A glob or an environment stands for what is left to apply in it.
     *
     * @param resolved further keys, as the checkout spells them
     */
    List<String> keys(List<String> typed, List<String> resolved, List<String> environments) {
        Set<String> keys = new TreeSet<>(resolved);
        for (String text : typed) {
            keys.addAll(leftOf(StackPatterns.requireMatching(text, planned.keySet(), "stack of the plan")));
        }
        if (environments.isEmpty()) {
            return List.copyOf(keys);
        }
        boolean named = !keys.isEmpty();
        Set<String> chosen = StackPatterns.inEnvironments(
                planned.values().stream()
                        .filter(stack -> !named || keys.contains(stack.key()))
                        .collect(Collectors.toMap(
                                StackRecord::key, stack -> stack.spec().environment())),
                environments,
                named ? "named stack" : "stack of the plan");
        keys.removeAll(planned.keySet());
        keys.addAll(leftOf(chosen));
        return List.copyOf(keys);
    }

    /** If all are applied, the preconditions say so. */
    private Collection<String> leftOf(Collection<String> keys) {
        List<String> open = keys.stream().filter(left::contains).toList();
        return open.isEmpty() ? keys : open;
    }
}
