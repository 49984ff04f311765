package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Node;
import io.jenkins.plugins.stackorder.lifecycle.DestroyPreconditions;
import io.jenkins.plugins.stackorder.lifecycle.UnappliedChanges;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.changes.PullRequestChanges;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.scan.StackUsers;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Finds out whether a stack that stays still needs one that a pull request would destroy. */
@Restricted(NoExternalUse.class)
public final class DestroyCheck {
    private final RepositoryContext repoContext;
    private final RepositoryClient client;
    private final DefaultBranchPolicy policy;
    private final PullRequestChanges pullChanges;

    public DestroyCheck(
            RepositoryContext repoContext,
            RepositoryClient client,
            DefaultBranchPolicy policy,
            PullRequestChanges pullChanges) {
        this.repoContext = repoContext;
        this.client = client;
        this.policy = policy;
        this.pullChanges = pullChanges;
    }

    /** For the stacks of a plan, just before its apply. */
    public Optional<String> problem(List<StackRecord> stacks) throws IOException {
        Map<String, String> toDestroy = new HashMap<>();
        Set<String> surviving = new HashSet<>();
        for (StackRecord stack : stacks) {
            if (!stack.spec().destroys()) {
                surviving.add(stack.key());
            } else if (!stack.validity().isDone()) {
                toDestroy.put(stack.key(), stack.spec().destroyFrom());
            }
        }
        return problem(toDestroy, surviving);
    }

    /**
     * @param toDestroy for each key, the commit that has its code, or empty if the planned code has
     * @param surviving the other stacks of the plan
     */
    Optional<String> problem(Map<String, String> toDestroy, Set<String> surviving) throws IOException {
        if (toDestroy.isEmpty()) {
            return Optional.empty();
        }
        StackUsers stackUsers = new StackUsers(pullChanges.scan());
        Map<String, Set<String>> users = new HashMap<>();
        Map<String, Graph> graphs = new HashMap<>();
        Map<String, Set<String>> changed = new HashMap<>();
        for (Map.Entry<String, String> stack : toDestroy.entrySet()) {
            String key = stack.getKey();
            String commit = stack.getValue();
            if (!commit.isEmpty() && !graphs.containsKey(commit)) {
                graphs.put(
                        commit,
                        DefaultBranchPolicy.at(repoContext.commits(client), policy.branch(), commit)
                                .graph());
                changed.put(commit, pullChanges.pathsDifferentAt(commit));
            }
            Set<String> found = commit.isEmpty()
                    ? stackUsers.of(key)
                    : stackUsers.ofRemoved(key, graphs.get(commit), changed.get(commit)::contains);
            found.addAll(addedOnDefaultBranch(key));
            users.put(key, found);
        }
        Set<String> unapplied = new UnappliedChanges(repoContext.repo())
                .read().changes().stream()
                        .map(UnappliedChanges.Change::key)
                        .filter(pullChanges.graph()::has)
                        .collect(Collectors.toSet());
        Optional<String> external =
                DestroyPreconditions.externalProblem(repoContext.relatedRepos().dependents(toDestroy.keySet()), false);
        return new DestroyPreconditions(repoContext.repo())
                .problem(users, surviving, unapplied::contains)
                .or(() -> external);
    }

    /** The dependents that the default branch has gained since the planned code left it. */
    private List<String> addedOnDefaultBranch(String key) {
        Set<Node> known = pullChanges.baseGraph().stream()
                .flatMap(base -> base.edgesTo(Node.stack(key)).stream())
                .map(Edge::from)
                .collect(Collectors.toSet());
        return policy.graph().edgesTo(Node.stack(key)).stream()
                .map(Edge::from)
                .filter(from -> !known.contains(from))
                .map(Node::key)
                .toList();
    }
}
