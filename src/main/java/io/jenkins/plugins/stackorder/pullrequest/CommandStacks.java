package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.config.StackPatterns;
import io.jenkins.plugins.stackorder.engine.StackKinds;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.changes.PullRequestChanges;
import io.jenkins.plugins.stackorder.pullrequest.command.CommentCommand;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.StackRecord;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the stacks that a comment's {@code plan} or {@code destroy} is about. */
final class CommandStacks {
    private static final String DESTROYABLE =
            "a stack that this pull request removes or has applied, nor one of the default branch";

    private final RepositoryContext repoContext;
    private final RepositoryClient client;
    private final PullRequestState pullState;
    private final PullRequestChanges pullChanges;
    private final String base;

    /** @param commit of the default branch, if the pull request is merged; else empty */
    CommandStacks(RepositoryContext repoContext, RepositoryClient client, PullRequestState pullState, String commit)
            throws IOException {
        this.repoContext = repoContext;
        this.client = client;
        this.pullState = pullState;
        PullRequest pull = pullState.pull();
        boolean merged = !commit.isEmpty();
        this.base = merged
                ? client.firstParent(pull.mergeCommit()).orElseThrow()
                : client.mergeBase(client.branchHead(pull.baseRef()), pull.head());
        this.pullChanges = new PullRequestChanges(
                repoContext.commits(client), merged ? commit : pull.head(), merged ? commit : base, List.of());
    }

    /** The stacks of the present plans that an {@code apply} names; none for all. */
    static Set<String> toApply(CommentCommand command, List<StackRecord> stacks) {
        Set<String> named = command.select(stacks.stream().map(StackRecord::key).toList(), "in the plan");
        Set<String> open = stacks.stream()
                .filter(stack -> stack.validity() != PlanValidity.SETTLED)
                .map(StackRecord::key)
                .collect(Collectors.toSet());
        if (command.environments().isEmpty()) {
            Set<String> keys = new TreeSet<>();
            command.keys().forEach(typed -> keys.addAll(leftOf(StackPatterns.matching(typed, named), open)));
            return keys;
        }
        Set<String> keys = StackPatterns.inEnvironments(
                stacks.stream()
                        .filter(stack -> named.isEmpty() || named.contains(stack.key()))
                        .collect(Collectors.toMap(
                                StackRecord::key, stack -> stack.spec().environment())),
                command.environments(),
                named.isEmpty() ? "stack of the plan" : "named stack");
        return leftOf(keys, open);
    }

    /** A glob or an environment stands for what is left to apply in it. If nothing is, the preconditions say so. */
    private static Set<String> leftOf(Collection<String> keys, Set<String> open) {
        Set<String> left = keys.stream().filter(open::contains).collect(Collectors.toCollection(TreeSet::new));
        return left.isEmpty() ? new TreeSet<>(keys) : left;
    }

    /** Without keys, it chooses among the stacks that the pull request affects or has planned. */
    Set<String> toPlan(CommentCommand command) throws IOException {
        PlanOptions options = command.options();
        Map<String, String> environments = new HashMap<>();
        pullChanges
                .graph()
                .stacks()
                .forEach(stack -> environments.put(stack.key(), stack.settings().environment()));
        List<StackRecord> planned = pullState.rollsBack() ? List.of() : pullState.stacks();
        planned.forEach(stack -> environments.put(stack.key(), stack.spec().environment()));
        Set<String> keys = command.select(environments.keySet(), "a stack");
        if (command.keys().isEmpty()) {
            pullChanges.resolution().affected().forEach(stack -> keys.add(stack.key()));
            planned.forEach(stack -> keys.add(stack.key()));
            planned.stream()
                    .filter(stack -> options.partial()
                            && (stack.spec().destroys()
                                    || stack.spec().inSequence()
                                    || stack.spec().inputs().targeted()))
                    .forEach(stack -> keys.remove(stack.key()));
            if (keys.isEmpty()) {
                throw new Refusal("No stack that can be planned in that way is affected. Name the stacks.");
            }
        }
        environments.keySet().retainAll(keys);
        Set<String> chosen = StackPatterns.inEnvironments(
                environments, command.environments(), command.keys().isEmpty() ? "stack of the plan" : "named stack");
        if (!options.equals(PlanOptions.NONE)) {
            for (String key : chosen) {
                if (!pullChanges.graph().has(pullChanges.graph().keyFor(key))) {
                    throw new Refusal(
                            key + " is removed, so only its destruction can be planned. Name the other stacks.");
                }
            }
            List.copyOf(chosen)
                    .forEach(key -> StackKinds.ownedBy(pullChanges.graph(), key).forEach(chosen::remove));
            return chosen;
        }
        return command.withDependents() ? pullChanges.graph().withDependents(chosen) : chosen;
    }

    /** @throws Refusal if a stack that stays needs one of them */
    Set<String> toDestroy(CommentCommand command) throws IOException {
        DefaultBranchPolicy policy = repoContext.policyOrDefaults(client);
        RemovedStacks removed = new RemovedStacks(repoContext.commits(client), policy, pullState, pullChanges, base);
        Set<String> removedKeys = Set.copyOf(removed.keys());
        Map<String, String> environments = new HashMap<>();
        removedKeys.forEach(
                key -> environments.put(key, removed.stack(key).settings().environment()));
        pullChanges.graph().stacks().stream()
                .filter(stack -> policy.graph().has(stack.key())
                        || pullState.lastAppliedCommit(stack.key()).isPresent())
                .forEach(stack -> environments.put(stack.key(), stack.settings().environment()));
        Set<String> keys = command.select(environments.keySet(), DESTROYABLE);
        Set<String> meant = new HashSet<>();
        for (String typed : command.keys()) {
            // Cleaning up after removed stacks with a glob must take no live one along.
            List<String> gone =
                    environments.containsKey(typed) ? List.of() : StackPatterns.matching(typed, removedKeys);
            meant.addAll(gone.isEmpty() ? StackPatterns.matching(typed, keys) : gone);
        }
        for (String key : List.copyOf(meant)) {
            meant.addAll(StackKinds.ownedBy(removedKeys.contains(key) ? removed.graph(key) : pullChanges.graph(), key));
        }
        environments.keySet().retainAll(meant);
        Set<String> chosen = StackPatterns.inEnvironments(environments, command.environments(), "named stack");
        Map<String, String> toDestroy = new HashMap<>();
        pullState.stacks().stream()
                .filter(stack -> stack.spec().destroys() && !pullState.rollsBack())
                .forEach(stack -> toDestroy.put(stack.key(), stack.spec().destroyFrom()));
        chosen.forEach(key -> toDestroy.put(key, removedKeys.contains(key) ? removed.commit(key) : ""));
        Set<String> surviving = Stream.concat(
                        pullChanges.resolution().affected().stream().map(AffectedStack::key),
                        pullState.stacks().stream().map(StackRecord::key))
                .filter(key -> !toDestroy.containsKey(key))
                .collect(Collectors.toSet());
        Optional<String> problem =
                new DestroyCheck(repoContext, client, policy, pullChanges).problem(toDestroy, surviving);
        if (problem.isPresent()) {
            throw new Refusal(problem.get());
        }
        return chosen;
    }
}
