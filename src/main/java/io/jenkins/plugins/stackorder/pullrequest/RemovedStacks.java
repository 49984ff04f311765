package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.pullrequest.changes.Commits;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.changes.PullRequestChanges;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.run.StackRecord;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The stacks that a pull request can destroy, each with a commit that still has its code. */
final class RemovedStacks {
    private final Map<String, String> commits = new TreeMap<>();
    private final Map<String, Graph> graphs = new HashMap<>();

    /**
     * @param pullChanges the code that is planned
     * @param base the commit of the base branch before the change
     */
    RemovedStacks(
            Commits remote,
            DefaultBranchPolicy policy,
            PullRequestState pullState,
            PullRequestChanges pullChanges,
            String base)
            throws IOException {
        pullChanges.baseGraph().ifPresent(graph -> graphs.put(base, graph));
        pullChanges.resolution().removed().forEach(key -> commits.put(key, base));
        Map<String, String> candidates = new TreeMap<>();
        if (pullState.pull().state() == PullRequest.State.MERGED) {
            PullRequestChanges merged =
                    new PullRequestChanges(remote, pullState.pull().head(), base, List.of());
            merged.baseGraph().ifPresent(graph -> graphs.put(base, graph));
            merged.resolution().removed().forEach(key -> candidates.put(key, base));
        }
        pullState.applies().stream()
                .flatMap(run -> run.stacks().stream())
                .map(StackRecord::key)
                .distinct()
                .forEach(key ->
                        pullState.lastAppliedCommit(key).ifPresent(commit -> candidates.putIfAbsent(key, commit)));
        for (Map.Entry<String, String> candidate : candidates.entrySet()) {
            String key = candidate.getKey();
            String commit = candidate.getValue();
            if (!commits.containsKey(key)
                    && !pullChanges.graph().has(key)
                    && !policy.graph().has(key)) {
                if (!graphs.containsKey(commit)) {
                    graphs.put(
                            commit,
                            DefaultBranchPolicy.at(remote, policy.branch(), commit)
                                    .graph());
                }
                Graph graph = graphs.get(commit);
                if (graph.has(key)
                        && !isInUse(graph.stack(key), pullChanges.graph())
                        && !isInUse(graph.stack(key), policy.graph())) {
                    commits.put(key, commit);
                }
            }
        }
    }

    /** A stack whose state another has taken over was moved, and its resources are still wanted. */
    private static boolean isInUse(Stack stack, Graph present) {
        String state = stack.stateId();
        return state != null
                && present.stacks().stream()
                        .anyMatch(other ->
                                state.equals(other.stateId()) || other.backend().mayHold(state));
    }

    List<String> keys() {
        return List.copyOf(commits.keySet());
    }

    String commit(String key) {
        return commits.get(key);
    }

    Stack stack(String key) {
        return graphs.get(commit(key)).stack(key);
    }

    Graph graph(String key) {
        return graphs.get(commit(key));
    }
}
