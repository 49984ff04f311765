package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.config.PlanOutput;
import io.jenkins.plugins.stackorder.config.Promotion;
import io.jenkins.plugins.stackorder.config.RunScope;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.PlanRequest;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.DestroyOrder;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lifecycle.AppliedRelations;
import io.jenkins.plugins.stackorder.lifecycle.CrossRepoDependencies;
import io.jenkins.plugins.stackorder.lifecycle.ExternalDependents;
import io.jenkins.plugins.stackorder.lifecycle.RunLifecycle;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.changes.ManagedConfigOwnership;
import io.jenkins.plugins.stackorder.pullrequest.changes.PullRequestChanges;
import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PlanAttempt;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestRecord;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.scan.GraphJson;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import io.jenkins.plugins.stackorder.store.BestEffort;
import io.jenkins.plugins.stackorder.store.Graphs;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.RunDetails;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Begins the plan run of a pull request. The controller chooses the stacks; the agent only plans them. */
final class PlanStarter {
    private final RepositoryContext repoContext;
    private final RepositoryClient client;
    private final BuildInfo build;
    private final PullRequestState pullState;
    private final PullRequest pull;
    private final Optional<BuildRequest> buildRequest;
    /** The commit of the default branch that is planned for a merged pull request or a rollback, or empty. */
    private final String commit;

    private final boolean rollback;
    private final RequestedOptions requested;

    PlanStarter(RepositoryContext repoContext, RepositoryClient client, BuildInfo build, PullRequestState pullState) {
        this.repoContext = repoContext;
        this.client = client;
        this.build = build;
        this.pullState = pullState;
        this.pull = pullState.pull();
        this.buildRequest = pullState.pullRecord().buildRequest(build.requestId());
        this.commit = buildRequest.map(BuildRequest::commit).orElse("");
        this.rollback =
                buildRequest.filter(given -> given.verb() == Verb.ROLLBACK).isPresent();
        this.requested = new RequestedOptions(pullState, buildRequest, namedKeys());
    }

    Worker begin(Store store, ExecutionContext context) throws IOException, InterruptedException {
        DefaultBranchPolicy policy = repoContext.policyOrDefaults(client);
        String tip = client.branchHead(pull.baseRef());
        boolean merged = !commit.isEmpty();
        String head = merged ? commit : pull.head();
        String base = merged ? commit : build.mergedBase().isEmpty() ? client.mergeBase(tip, head) : build.mergedBase();
        String before =
                merged && !rollback ? client.firstParent(pull.mergeCommit()).orElseThrow() : base;

        PlanAttempt.Rules rules =
                PlanAttempt.Rules.of(policy.branch(), policy.config().pullRequests());
        try {
            ManagedConfigOwnership managedConfigOwnership =
                    new ManagedConfigOwnership(repoContext.commits(client), policy, head);
            PullRequestChanges pullChanges = new PullRequestChanges(
                    repoContext.commits(client),
                    head,
                    base,
                    keysToPlan(policy),
                    managedConfigOwnership.replacements(base));
            RemovedStacks removed =
                    new RemovedStacks(repoContext.commits(client), policy, pullState, pullChanges, before);
            pullChanges.resolution().requireAcyclic();

            PlanRequest request = new PlanRequest(
                    new SourceCommit(repoContext.repo().name(), head, "", build.mergedBase()),
                    policy.runPolicy(repoContext.commits(client), repoContext.repo())
                            .withAuthoring(new RunScope(pullChanges.replaced(), Map.of())),
                    withRelations(
                            withMoves(itemsToPlan(pullChanges, policy, removed), pullChanges, policy, before),
                            pullChanges,
                            head),
                    rollback ? List.of() : removed.keys(),
                    Stream.concat(
                                    managedConfigOwnership.notes(pullChanges).stream(),
                                    warnings(pullChanges, policy, tip).stream())
                            .toList(),
                    runToKeepPlansFrom(pullChanges, before),
                    namedKeys(),
                    rules.lockAtPlan() && !merged,
                    pullChanges.formerLookUps());
            PlanAttempt.Outdated outdated = merged || !pull.baseRef().equals(policy.branch())
                    ? PlanAttempt.Outdated.NO
                    : PlanAttempt.Outdated.at(
                            tip,
                            pullChanges.outdatedAt(
                                    tip,
                                    request.items().stream()
                                            .map(item -> item.affected().key())
                                            .toList()));
            RunOrigin origin = new RunOrigin(
                    buildRequest.map(BuildRequest::actor).orElse(build.actor()),
                    build.id(),
                    buildRequest.map(BuildRequest::trigger).orElse(Trigger.PULL_REQUEST),
                    pull.number());
            Worker worker =
                    new Engine(store, context, origin, repoContext.repo().name()).plan(request);
            BestEffort.write(() -> storeDetails(worker.run().id(), pullChanges, merged, before));

            saveAttempt(new PlanAttempt(
                    pull.head(),
                    pull.baseRef(),
                    before,
                    !build.mergedBase().isEmpty(),
                    build.url(),
                    worker.run().id(),
                    "",
                    unaccountedPaths(pullChanges, policy, worker),
                    rules,
                    commit,
                    outdated));
            return worker;
        } catch (DiagnosticException e) {
            saveAttempt(PlanAttempt.failed(pull, policy.branch(), build.url(), e.getMessage()));
            throw e;
        }
    }

    private void storeDetails(String run, PullRequestChanges pullChanges, boolean merged, String base)
            throws IOException {
        RepoStore repo = repoContext.repo();
        PlanAttempt last = pullState.pullRecord().lastAttempt();
        repo.runDetails(run).putChange(new RunDetails.Change(base, last == null ? "" : last.run()));
        if (!merged) {
            repo.graphs().put(pull.head(), GraphJson.graph(pullChanges.graph()), Graphs.Rank.PROPOSED);
        }
        repo.runDetails(run).putVia(pullChanges.resolution().affected());
    }

    /** Stacks that are not named keep their plans only if those were made from the same code. */
    private String runToKeepPlansFrom(PullRequestChanges pullChanges, String base) {
        boolean partial = !namedKeys().isEmpty()
                && !pullState.rollsBack()
                && pullState
                        .pullRecord()
                        .currentAttempt()
                        .filter(attempt ->
                                attempt.base().equals(base) && attempt.commit().equals(commit))
                        .isPresent();
        return pullState
                .latestRun()
                .filter(run -> partial && run.status().isOver())
                .filter(run -> run.spec().policy().replacedFiles().equals(pullChanges.replaced()))
                .map(RunRecord::id)
                .orElse("");
    }

    private Set<String> namedKeys() {
        return Set.copyOf(buildRequest
                .filter(given -> given.head().equals(pull.head()))
                .map(BuildRequest::keys)
                .orElse(List.of()));
    }

    private Set<String> keysToPlan(DefaultBranchPolicy policy) throws IOException {
        if (rollback) {
            return new RollbackStacks(repoContext.repo(), pullState).toRestore(policy.graph());
        }
        Set<String> keys = new HashSet<>(commit.isEmpty() ? requestedKeys() : keysAfterMerge(policy));
        keys.addAll(policy.graph().withDependents(requested.replacing()));
        return keys;
    }

    /** A stack that the pull request has applied, or is applying, stays in its plans: a dropped change is undone. */
    private Set<String> requestedKeys() {
        Set<String> keys = new HashSet<>(namedKeys());
        pullState.ownLocks().stream().filter(StackLock::outlastsPlans).forEach(lock -> keys.add(lock.stackKey()));
        pullState.applies().stream()
                .filter(run -> !run.status().isOver())
                .flatMap(run -> run.stacks().stream())
                .filter(stack -> stack.status() != StackStatus.SKIPPED && stack.hasChanges())
                .forEach(stack -> keys.add(stack.key()));
        pullState.stacks().stream()
                .filter(stack ->
                        !pullState.rollsBack() && stack.spec().reasons().contains(Reason.REQUESTED))
                .forEach(stack -> keys.add(stack.key()));
        return keys;
    }

    /** The stacks to plan after the merge: those left unapplied, those named, and their dependents. */
    private Set<String> keysAfterMerge(DefaultBranchPolicy policy) throws IOException {
        Set<String> keys = new HashSet<>(namedKeys());
        keys.addAll(new BranchChanges(repoContext, client).catchUp().keysOf(pull.number()));
        pullState.stacks().stream()
                .filter(stack -> stack.validity() != PlanValidity.SETTLED && !pullState.rollsBack())
                .forEach(stack -> keys.add(stack.key()));
        Graph graph = policy.graph();
        return graph.withDependents(
                keys.stream().map(graph::keyFor).filter(graph::has).toList());
    }

    private List<PlanRequest.Item> itemsToPlan(
            PullRequestChanges pullChanges, DefaultBranchPolicy policy, RemovedStacks removed) throws IOException {
        Graph graph = pullChanges.graph();
        Set<String> gone = Set.copyOf(removed.keys());
        Set<String> toDestroy = new TreeSet<>(
                rollback ? new RollbackStacks(repoContext.repo(), pullState).changed() : requested.toDestroy());
        toDestroy.removeIf(key -> !gone.contains(key) && (rollback || !graph.has(key)));
        List<PlanRequest.Item> items = new ArrayList<>();
        Set<String> surviving = new HashSet<>();
        for (AffectedStack affected : pullChanges.resolution().affected()) {
            if (!toDestroy.contains(affected.key())) {
                surviving.add(affected.key());
                List<String> upstreams = affected.upstreams().stream()
                        .filter(key -> !toDestroy.contains(key))
                        .toList();
                items.add(item(
                                new AffectedStack(
                                        affected.key(), affected.wave(), affected.reasons(), affected.via(), upstreams),
                                graph.stack(affected.key()),
                                policy,
                                "")
                        .withOptions(requested.of(affected.key())));
            }
        }
        Set<Graph> graphs = new LinkedHashSet<>(List.of(graph));
        pullChanges.baseGraph().ifPresent(graphs::add);
        toDestroy.stream().filter(gone::contains).map(removed::graph).forEach(graphs::add);
        for (AffectedStack affected : DestroyOrder.of(graphs, toDestroy, surviving)) {
            String key = affected.key();
            items.add(
                    gone.contains(key)
                            ? item(affected, removed.stack(key), policy, removed.commit(key))
                            : item(affected, graph.stack(key), policy, "").withOptions(PlanOptions.DESTROY));
        }
        if (rollback && items.isEmpty()) {
            throw new DiagnosticException(
                    "Nothing that this pull request applied is left to roll back, or its code is no longer known. Comment \"stackorder unlock\".");
        }
        return rollback
                ? items.stream()
                        .map(item -> item.withOptions(PlanOptions.ROLLBACK))
                        .toList()
                : items;
    }

    private List<PlanRequest.Item> withMoves(
            List<PlanRequest.Item> items, PullRequestChanges pullChanges, DefaultBranchPolicy policy, String before)
            throws IOException {
        return new MoveItems(
                        repoContext.repo(),
                        repoContext.commits(client),
                        List.of(before, policy.commit()),
                        policy.graph())
                .addTo(items, pullChanges.graph(), (affected, stack) -> item(affected, stack, policy, ""));
    }

    private List<PlanRequest.Item> withRelations(
            List<PlanRequest.Item> items, PullRequestChanges pullChanges, String head) throws IOException {
        Map<String, Relations> found = pullChanges.relations(items.stream()
                .map(item -> item.affected().key())
                .filter(key -> pullChanges.stack(key).isPresent())
                .toList());
        AppliedRelations applied = new AppliedRelations(repoContext.repo());
        return items.stream()
                .map(item -> item.withRelations(
                        rollback && item.destroys()
                                ? applied.ofRemoved(item.affected().key())
                                : applied.mergeInto(
                                        found.getOrDefault(item.affected().key(), Relations.NONE)
                                                .withMoves(item.relations().moves()),
                                        head,
                                        pullChanges.unmanagedStates())))
                .toList();
    }

    private static PlanRequest.Item item(
            AffectedStack affected, Stack stack, DefaultBranchPolicy policy, String destroyFrom) {
        List<StackSettings> stackSettings = policy.settingsFor(
                stack.key(), Stream.ofNullable(stack.stateId()).toList());
        Promotion promotion = policy.config().policy().promotion();
        // A new stack may name its own environment, but none that promotion applies sooner than the default branch's.
        boolean known = policy.graph().has(stackSettings.get(0).key())
                || promotion.rank(stackSettings.get(0).environment())
                        > promotion.rank(stack.settings().environment());
        boolean summary = Stream.concat(stackSettings.stream(), Stream.of(stack.settings()))
                .anyMatch(settings -> settings.planOutput() == PlanOutput.SUMMARY);
        return new PlanRequest.Item(
                affected,
                stack.stateId(),
                (known ? stackSettings.get(0) : stack.settings()).environment(),
                summary ? PlanOutput.SUMMARY : PlanOutput.FULL,
                destroyFrom,
                Relations.NONE,
                PlanOptions.NONE);
    }

    private List<String> warnings(PullRequestChanges pullChanges, DefaultBranchPolicy policy, String tip)
            throws IOException {
        List<String> warnings = new ArrayList<>();
        if (pullChanges.changesPolicyChecks(policy.config().policy().policyChecks())) {
            warnings.add("The policy checks and their policies are those of " + policy.branch()
                    + ". This pull request's changes to them count once it is merged.");
        }
        pullChanges.abandonedStateWarnings().forEach(warning -> warnings.add(warning.toString()));
        Set<String> moved = pullChanges.changedOnBase(tip);
        List<String> stale = pullChanges.resolution().affected().stream()
                .map(AffectedStack::key)
                .filter(moved::contains)
                .toList();
        if (!stale.isEmpty()) {
            warnings.add(pull.baseRef() + " has changes to " + String.join(", ", stale)
                    + " that this plan lacks, and would undo. Bring the branch up to date.");
        }

        List<String> dependents = CrossRepoDependencies.keys(repoContext
                .relatedRepos()
                .dependents(pullChanges.resolution().affected().stream()
                        .map(AffectedStack::key)
                        .toList()));
        if (!dependents.isEmpty()) {
            warnings.add(ExternalDependents.warning(dependents.size(), List.of()));
        }
        // In a large repository, warnings about other stacks would bury those about the change.
        Set<String> directories = pullChanges.resolution().affected().stream()
                .map(stack -> StackKey.parse(stack.key()).path())
                .collect(Collectors.toSet());
        pullChanges.resolution().warnings().stream()
                .filter(warning -> warning.location() == null
                        || ScanWarnings.isMerged(warning)
                        || pullChanges.paths().contains(warning.location().file())
                        || TreePath.enclosing(warning.location().file(), directories)
                                .isPresent())
                .forEach(warning -> warnings.add(warning.toString()));
        return warnings;
    }

    private void saveAttempt(PlanAttempt attempt) throws IOException {
        PlanAttempt replaced = repoContext.pullRequests().get(pull.number()).lastAttempt();
        repoContext.repo().exclusively(() -> {
            PullRequestRecord pullRecord = repoContext
                    .pullRequests()
                    .update(
                            pull.number(),
                            known -> buildRequest
                                    .map(known::without)
                                    .orElse(known)
                                    .with(attempt));
            if (replaced != null && !replaced.run().isEmpty()) {
                new RunLifecycle(repoContext.repo()).supersede(replaced.run());
            }
            // A push or a close may have been seen while the run was being put together.
            if (!attempt.run().isEmpty()
                    && (!attempt.isOf(pullRecord.pull())
                            || (pullRecord.pull().state() == PullRequest.State.CLOSED && !rollback))) {
                new RunLifecycle(repoContext.repo()).supersede(attempt.run());
            }
            return pullRecord;
        });
        repoContext.react(pull.number(), buildRequest.map(BuildRequest::comment).orElse(0L), "rocket");
    }

    private static List<String> unaccountedPaths(
            PullRequestChanges pullChanges, DefaultBranchPolicy policy, Worker worker) {
        Set<String> found =
                worker.inputsOf(key -> !pullChanges.graph().keyFor(key).equals(key));
        return pullChanges.unaccountedPaths(policy).stream()
                .filter(path -> TreePath.enclosing(path, found).isEmpty())
                .toList();
    }
}
