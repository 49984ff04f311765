package io.jenkins.plugins.stackorder.engine.undo;

import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.engine.PlanRequest;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What a destroy or a rollback plans, as the job host finds it.
 *
 * @param items those that stay first, then those to destroy, dependents first
 * @param users for each stack to destroy, the stacks whose code needs it
 * @param keys of all the checkout's stacks
 */
record ChosenStacks(
        RunPolicy policy,
        List<PlanRequest.Item> items,
        Map<String, Set<String>> users,
        Set<String> keys,
        Set<String> unmanagedStates) {}
