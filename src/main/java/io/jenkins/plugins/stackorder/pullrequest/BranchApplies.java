package io.jenkins.plugins.stackorder.pullrequest;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.lifecycle.ApplyAuthorization;
import io.jenkins.plugins.stackorder.lifecycle.ApplyPreconditions;
import io.jenkins.plugins.stackorder.lifecycle.ApplyRequest;
import io.jenkins.plugins.stackorder.lifecycle.ApplyScope;
import io.jenkins.plugins.stackorder.lifecycle.DriftEntry;
import io.jenkins.plugins.stackorder.lifecycle.DriftLog;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.UnappliedChanges;
import io.jenkins.plugins.stackorder.pullrequest.authorization.BranchApplyAuthorizer;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.host.CodeHost;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.record.BranchBuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildLink;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.DocumentStore;
import io.jenkins.plugins.stackorder.store.Runs;
import io.jenkins.plugins.stackorder.store.Store;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Plans and applies the default branch's unapplied stacks without a pull request. Only a plan that Stackorder itself
 * started on that branch can be applied here. Any thread may call it.
 */
@Restricted(NoExternalUse.class)
public final class BranchApplies {
    private static final String DOCUMENT_NAME = "branch-applies";
    private static final BuildLink NONE = new BuildLink("", "");

    /** @param build the last build that started an accepted apply */
    private record Stored(BuildLink plan, BuildLink apply, String build) {}

    /**
     * @param run the newest plan of unapplied stacks, or the last apply of that plan
     * @param url the page of that run's build, or empty
     * @param waiting the mode of a build that is asked for and has not begun its run
     * @param error why the last request began no run, or empty
     */
    public record Status(
            List<UnappliedChanges.Change> changes,
            @CheckForNull RunRecord run,
            String url,
            @CheckForNull Mode waiting,
            String error) {
        /** Whether the run is a fix that is not applied yet. Its stacks may have no unapplied change. */
        public boolean fixing() {
            return run != null && run.spec().origin().trigger() == Trigger.FIX && run.status() != RunStatus.APPLIED;
        }

        public boolean busy() {
            return waiting != null || (run != null && !run.status().isOver());
        }

        public boolean applicable() {
            return !busy()
                    && run != null
                    && run.stacks().stream().anyMatch(StackRecord::needsApply)
                    && run.stacks().stream()
                            .allMatch(stack -> stack.validity().isUsable() || stack.validity() == PlanValidity.SETTLED);
        }
    }

    private final RepositoryContext repoContext;
    private final DocumentStore documents;
    private final CodeHost codeHost;
    private final BranchBuildRequests branchBuilds;

    BranchApplies(
            RepositoryContext repoContext,
            DocumentStore documents,
            CodeHost codeHost,
            BranchBuildRequests branchBuilds) {
        this.repoContext = repoContext;
        this.documents = documents;
        this.codeHost = codeHost;
        this.branchBuilds = branchBuilds;
    }

    public Status status() throws IOException {
        Stored stored = read();
        Runs runs = repoContext.repo().runs();
        Optional<RunRecord> apply = runs.find(stored.apply().run())
                .filter(run -> !run.status().isOver()
                        || run.spec().planRun().equals(stored.plan().run()));
        Mode waiting = branchBuilds.open().stream()
                .filter(branchRequest -> branchRequest.mode() != Mode.DRIFT && !branchRequest.claimed())
                .map(BranchBuildRequest::mode)
                .findFirst()
                .orElse(null);
        return new Status(
                unappliedChanges(),
                apply.isPresent() ? apply.get() : runs.find(stored.plan().run()).orElse(null),
                (apply.isPresent() ? stored.apply() : stored.plan()).url(),
                waiting,
                branchBuilds.outcomes().stream()
                        .findFirst()
                        .map(BranchBuildRequests.Outcome::error)
                        .orElse(""));
    }

    /** Asks for a plan of all unapplied stacks and of what depends on them. */
    public void plan(String actor) throws IOException {
        try (RepositoryClient client = codeHost.client(repoContext.repo().name())) {
            List<UnappliedChanges.Change> changes =
                    new BranchChanges(repoContext, client).catchUp().changes();
            if (changes.isEmpty()) {
                throw new Refusal("No stack is unapplied, so there is nothing to plan.");
            }
            plan(repoContext.policy(client), actor, changes);
        }
    }

    /** Asks for a plan of one drifted or unapplied stack, and of what depends on it. */
    public void planFix(String actor, String key) throws IOException {
        try (RepositoryClient client = codeHost.client(repoContext.repo().name())) {
            planFix(client, actor, key);
        }
    }

    /** @return the id of the build request */
    String planFix(RepositoryClient client, String actor, String key) throws IOException {
        DefaultBranchPolicy policy = repoContext.policy(client);
        Graph graph = policy.graph();
        String own = graph.keyFor(key);
        List<UnappliedChanges.Change> changes =
                new BranchChanges(repoContext, client).catchUp().changes();
        Set<String> commits = changes.stream()
                .filter(change -> change.key().equals(own))
                .map(UnappliedChanges.Change::commit)
                .collect(Collectors.toSet());
        DriftEntry drift = new DriftLog(repoContext.repo()).latest().get(key);
        if (!graph.has(own)
                || (commits.isEmpty()
                        && (drift == null || !(drift.drifted() || drift.drift().pull() > 0)))) {
            throw new Refusal("The default branch has no drifted or unapplied stack \"" + key
                    + "\", so there is nothing to fix.");
        }
        // The other stacks of the same change go with it, so that it overtakes no upstream and no earlier environment.
        Stream<String> related = changes.stream()
                .filter(change -> commits.contains(change.commit()))
                .map(UnappliedChanges.Change::key)
                .filter(graph::has);
        List<String> keys = List.copyOf(
                graph.withDependents(Stream.concat(Stream.of(own), related).toList()));
        Optional<BranchBuildRequest> same = branchBuilds.open().stream()
                .filter(other -> other.trigger() == Trigger.FIX
                        && !other.claimed()
                        && other.keys().equals(keys))
                .findFirst();
        return same.isPresent() ? same.get().id() : branchBuilds.add(Mode.PLAN, Trigger.FIX, actor, keys);
    }

    /** Once a fix is applied, asks for a drift check of its drifted stacks, which closes their issues. */
    void checkFixedStacks(String request) throws IOException {
        Optional<RunRecord> fix = repoContext
                .repo()
                .runs()
                .find(branchBuilds.outcome(request).run())
                .filter(run -> run.mode() == Mode.APPLY && run.spec().origin().trigger() == Trigger.FIX);
        if (fix.isPresent()) {
            Map<String, DriftEntry> drift = new DriftLog(repoContext.repo()).latest();
            List<String> keys = fix.get().stacks().stream()
                    .filter(stack -> stack.status() == StackStatus.APPLIED)
                    .map(StackRecord::key)
                    .filter(drift::containsKey)
                    .toList();
            if (!keys.isEmpty()) {
                branchBuilds.add(Mode.DRIFT, Trigger.PUSH, "stackorder", keys);
            }
        }
    }

    void plan(DefaultBranchPolicy policy, String actor, List<UnappliedChanges.Change> changes) throws IOException {
        Set<String> keys = policy.graph()
                .withDependents(changes.stream()
                        .map(UnappliedChanges.Change::key)
                        .filter(policy.graph()::has)
                        .toList());
        // A build takes the branch's tip when it starts.
        if (branchBuilds.open().stream()
                .noneMatch(other -> other.mode() == Mode.PLAN
                        && !other.queued()
                        && other.keys().containsAll(keys))) {
            branchBuilds.add(Mode.PLAN, Trigger.PUSH, actor, keys);
        }
    }

    /**
     * Requests one build to apply the plans. That build then waits for the approvals that the branch requires.
     *
     * @param shown the run that the user was looking at
     * @param login the user's name on GitHub
     * @throws Refusal if the preconditions are not met
     */
    public synchronized void apply(String shown, String login) throws IOException {
        RunRecord reviewedRun = status().run();
        if (reviewedRun == null || !reviewedRun.id().equals(shown)) {
            throw new Refusal(
                    "Nothing was applied: these are no longer the newest plans. Review those, then ask again.");
        }
        requestApply(reviewedRun, login);
    }

    /** @return the id of the build request */
    synchronized String requestApply(RunRecord reviewedRun, String login) throws IOException {
        if (branchBuilds.has(Mode.APPLY)) {
            throw new Refusal(
                    "Nothing was applied: another apply of the default branch is under way. Wait until it ends.");
        }
        try (RepositoryClient client = codeHost.client(repoContext.repo().name())) {
            ApplyScope scope = ApplyPreconditions.check(
                    repoContext.repo(),
                    new BranchApplyAuthorizer(repoContext, client, login)
                            .applyRequest(reviewedRun, client.branchHead(client.defaultBranch()), ""));
            return branchBuilds.addApply(
                    login, scope.selected().stream().map(StackRecord::key).toList(), reviewedRun.id());
        }
    }

    /** Remembers a requested plan run of the default branch, if it plans a fix or an unapplied stack. */
    void recordPlanRun(RunRecord run, String url) throws IOException {
        if (run.spec().origin().trigger() == Trigger.FIX
                || unappliedChanges().stream()
                        .anyMatch(change -> run.stacks().stream()
                                .anyMatch(stack -> StackKey.isWithin(stack.key(), change.key())))) {
            update(stored -> new Stored(new BuildLink(run.id(), url), stored.apply(), stored.build()));
        }
    }

    /** Checks the preconditions again, as a build can wait long for an agent. */
    Worker beginApply(
            RepositoryClient client,
            BranchBuildRequest branchRequest,
            BuildInfo build,
            Store store,
            ExecutionContext context)
            throws IOException, InterruptedException {
        // Nobody has reviewed what is pushed, so the approvers must be shown the commit that the script is of.
        String commit = build.commits().stream().findFirst().orElse("");
        if (!build.isOf(commit)) {
            throw new Refusal(
                    "Nothing was applied: the build's script and its checkout are not of one commit. Ask again.");
        }
        ApplyRequest request = new BranchApplyAuthorizer(repoContext, client, branchRequest.actor())
                .applyRequest(repoContext.repo().runs().get(branchRequest.reviewedRun()), commit, build.id());
        update(stored -> new Stored(stored.plan(), stored.apply(), build.id()));
        Worker worker =
                new Engine(store, context, request.origin(), repoContext.repo().name()).apply(request, null);
        update(stored -> new Stored(stored.plan(), new BuildLink(worker.run().id(), build.url()), stored.build()));
        return worker;
    }

    ApplyAuthorization currentAuthorization(
            RepositoryClient client, RunOrigin origin, SourceCommit source, List<StackRecord> stacks)
            throws IOException {
        if (!read().build().equals(origin.build())) {
            throw new Refusal("This build has no grant to apply the default branch.");
        }
        return new BranchApplyAuthorizer(repoContext, client, origin.actor()).currentAuthorization(source, stacks);
    }

    private List<UnappliedChanges.Change> unappliedChanges() throws IOException {
        return new UnappliedChanges(repoContext.repo()).read().changes();
    }

    private Stored read() throws IOException {
        return documents.read(DOCUMENT_NAME, Stored.class).orElse(new Stored(NONE, NONE, ""));
    }

    private void update(UnaryOperator<Stored> change) throws IOException {
        repoContext.repo().exclusively(() -> {
            documents.write(DOCUMENT_NAME, change.apply(read()));
            return documents;
        });
    }
}
