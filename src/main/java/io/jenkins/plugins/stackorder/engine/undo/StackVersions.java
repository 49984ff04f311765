package io.jenkins.plugins.stackorder.engine.undo;

import io.jenkins.plugins.stackorder.engine.PlanRequest;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.AffectedStacks;
import io.jenkins.plugins.stackorder.graph.DestroyOrder;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.scan.Checkout;
import io.jenkins.plugins.stackorder.scan.CommitScan;
import io.jenkins.plugins.stackorder.scan.Scan;
import io.jenkins.plugins.stackorder.scan.ScanPermissions;
import io.jenkins.plugins.stackorder.scan.StackRelations;
import io.jenkins.plugins.stackorder.scan.StackUsers;
import io.jenkins.plugins.stackorder.scan.git.CommitTree;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The stacks of a checkout, and those that only other commits have. It lives on the job host for one task. */
final class StackVersions {
    private final Repository git;
    private final String repo;
    private final Map<String, String> environment;
    private final LearntEdges learnt;
    private final Scan scan;
    private final StackUsers users;
    private final Map<String, Optional<Graph>> graphs = new HashMap<>();
    private final Map<String, Set<String>> changedFiles = new HashMap<>();
    private final Map<List<String>, Boolean> ancestors = new HashMap<>();

    StackVersions(Path root, String repo, Map<String, String> environment, LearntEdges learnt) throws IOException {
        this.learnt = learnt;
        this.git = Repository.require(root);
        this.repo = repo;
        this.environment = environment;
        this.scan =
                Checkout.open(root, repo).withEnvironment(environment).scan().with(learnt);
        this.users = new StackUsers(scan);
    }

    Repository git() {
        return git;
    }

    boolean isAncestor(String commit, String revision) throws IOException {
        List<String> pair = List.of(commit, revision);
        if (!ancestors.containsKey(pair)) {
            ancestors.put(pair, git.isAncestor(commit, revision));
        }
        return ancestors.get(pair);
    }

    Scan scan() {
        return scan;
    }

    /** The checkout's stacks that have the state of this one. */
    List<String> ownersOfState(Stack stack) {
        return users.ownersOfState(stack);
    }

    /** Empty if the clone lacks the commit, or its configuration is not valid. */
    Optional<Graph> graphAt(String commit) throws IOException {
        if (!graphs.containsKey(commit)) {
            graphs.put(commit, git.commit(commit).isPresent() ? scanAt(commit) : Optional.empty());
        }
        return graphs.get(commit);
    }

    private Optional<Graph> scanAt(String commit) throws IOException {
        try (CommitTree files = git.tree(commit)) {
            return Optional.of(new CommitScan(files, repo, commit, new ScanPermissions.Local(environment, false))
                    .scan()
                    .with(learnt)
                    .graph());
        } catch (DiagnosticException e) {
            return Optional.empty();
        }
    }

    /**
     * @param surviving the stacks to plan as the checkout has them
     * @param toDestroy for each key, the commit that has its code, or empty if the checkout has
     */
    ChosenStacks choose(Set<String> surviving, Map<String, String> toDestroy, boolean rollback) throws IOException {
        Graph graph = scan.graph();
        AffectedStacks affectedStacks = new AffectedStacks(graph);
        affectedStacks.limitTo(surviving);
        Resolution resolution = affectedStacks.resolution();
        resolution.requireAcyclic();
        Set<Graph> sources = new LinkedHashSet<>(List.of(graph));
        Map<String, Set<String>> needed = new TreeMap<>();
        for (Map.Entry<String, String> stack : toDestroy.entrySet()) {
            String commit = stack.getValue();
            sources.add(graphOf(commit));
            needed.put(
                    stack.getKey(),
                    commit.isEmpty()
                            ? users.of(stack.getKey())
                            : users.ofRemoved(stack.getKey(), graphOf(commit), changedSince(commit)::contains));
        }
        List<AffectedStack> order =
                Lists.concat(resolution.affected(), DestroyOrder.of(sources, toDestroy.keySet(), surviving));
        Map<String, Relations> relations =
                new StackRelations(scan, order.stream().map(AffectedStack::key).toList()).all();
        List<PlanRequest.Item> items = new ArrayList<>();
        for (AffectedStack affected : order) {
            String commit = toDestroy.getOrDefault(affected.key(), "");
            Stack stack = graphOf(commit).stack(affected.key());
            items.add(new PlanRequest.Item(
                    affected,
                    stack.stateId(),
                    stack.settings().environment(),
                    stack.settings().planOutput(),
                    commit,
                    relations.get(affected.key()),
                    rollback ? PlanOptions.ROLLBACK : commit.isEmpty() ? PlanOptions.DESTROY : PlanOptions.NONE));
        }
        return new ChosenStacks(
                scan.config().policy(),
                items,
                needed,
                keysOf(graph),
                scan.config().unmanagedStates());
    }

    static Set<String> keysOf(Graph graph) {
        return graph.stacks().stream().map(Stack::key).collect(Collectors.toSet());
    }

    /** @param commit empty for the checkout */
    Graph graphOf(String commit) throws IOException {
        return commit.isEmpty() ? scan.graph() : graphAt(commit).orElseThrow();
    }

    private Set<String> changedSince(String commit) throws IOException {
        if (!changedFiles.containsKey(commit)) {
            changedFiles.put(
                    commit,
                    git.differences(commit).stream()
                            .map(Repository.Difference::path)
                            .collect(Collectors.toSet()));
        }
        return changedFiles.get(commit);
    }
}
