package io.jenkins.plugins.stackorder.pullrequest;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.NothingToDo;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.lifecycle.ApplyAuthorization;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.pullrequest.authorization.ApplyAuthorizer;
import io.jenkins.plugins.stackorder.pullrequest.changes.PullRequestChanges;
import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.pullrequest.host.CodeHost;
import io.jenkins.plugins.stackorder.pullrequest.host.FailureKind;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.record.BranchBuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PlanAttempt;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.BestEffort;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Begins the run that each build of one repository was started for, and handles the build's end. Any thread may call
 * it.
 */
final class BuildHandler {
    private final RepositoryContext repoContext;
    private final CodeHost codeHost;
    private final EventPoller poller;
    private final BuildScheduler scheduler;
    private final BranchBuildRequests branchBuilds;
    private final DriftIssues driftIssues;
    private final BranchApplies branchApplies;

    /** An entry lasts for as long as a thread holds or awaits its lock. */
    private final Cache<Integer, Object> pullMutexes =
            Caffeine.newBuilder().weakValues().executor(Runnable::run).build();

    /** The changes that were last asked about, as an apply asks again for each of its stacks. */
    private final AtomicReference<Map.Entry<PlanAttempt, PullRequestChanges>> lastChanges = new AtomicReference<>();

    BuildHandler(
            RepositoryContext repoContext,
            CodeHost codeHost,
            EventPoller poller,
            BuildScheduler scheduler,
            BranchBuildRequests branchBuilds,
            DriftIssues issues,
            BranchApplies applies) {
        this.repoContext = repoContext;
        this.codeHost = codeHost;
        this.poller = poller;
        this.scheduler = scheduler;
        this.branchBuilds = branchBuilds;
        this.driftIssues = issues;
        this.branchApplies = applies;
    }

    Worker begin(BuildInfo build, Store store, ExecutionContext context) throws IOException, InterruptedException {
        int number = build.pull();
        if (number == 0) {
            return beginBranchBuild(build, store, context);
        }
        synchronized (pullMutexes.get(number, same -> new Object())) {
            try (RepositoryClient client = codeHost.client(repoContext.repo().name())) {
                Optional<BuildRequest> buildRequest =
                        repoContext.refresh(client, number).buildRequest(build.requestId());
                PullRequestState pullState = repoContext.pullState(number);
                if (buildRequest.isEmpty() && !build.requestId().isEmpty()) {
                    throw new Refusal(
                            "What this build was started for is used up. To give several agents one run, give each call the same share.");
                }
                if (buildRequest.filter(given -> given.verb() == Verb.APPLY).isPresent()) {
                    return new ApplyStarter(repoContext, client, build, pullState, buildRequest.get())
                            .begin(store, context);
                }
                Optional<String> reason = whyNotPlan(
                        build, pullState, buildRequest.map(BuildRequest::commit).orElse(""));
                if (reason.isPresent()) {
                    if (buildRequest.filter(BuildRequest::automatic).isPresent()) {
                        repoContext.pullRequests().removeBuildRequest(number, build.requestId());
                    }
                    scheduler.cancelRequest(number, build.requestId(), reason.get());
                    poller.enqueue(number);
                    throw new NothingToDo(reason.get());
                }
                return new PlanStarter(repoContext, client, build, pullState).begin(store, context);
            }
        }
    }

    private Worker beginBranchBuild(BuildInfo build, Store store, ExecutionContext context)
            throws IOException, InterruptedException {
        BranchBuildRequest branchRequest = branchBuilds
                .claim(build.requestId(), context.worker())
                .orElseThrow(() -> new NothingToDo("What this build was started for is used up."));
        try (RepositoryClient client = codeHost.client(repoContext.repo().name())) {
            if (branchRequest.mode() == Mode.APPLY) {
                Worker apply = branchApplies.beginApply(client, branchRequest, build, store, context);
                BestEffort.write(
                        () -> branchBuilds.recordRun(branchRequest, apply.run().id()));
                return apply;
            }
            driftIssues.saveJenkinsUrl(context.serverUrl());
            Worker worker = new BranchRunStarter(repoContext, client, build)
                    .begin(
                            branchRequest.mode(),
                            branchRequest.trigger(),
                            branchRequest.actor(),
                            branchRequest.keys(),
                            store,
                            context);
            if (branchRequest.mode() == Mode.PLAN) {
                branchApplies.recordPlanRun(worker.run(), build.url());
                branchBuilds.recordRun(branchRequest, worker.run().id());
            }
            return worker;
        } catch (IOException | DiagnosticException e) {
            branchBuilds.recordFailure(branchRequest, FailureKind.describe(e));
            throw e;
        }
    }

    Optional<Worker> checkDrift(
            BuildInfo build, Trigger trigger, List<String> typed, Store store, ExecutionContext context)
            throws IOException, InterruptedException {
        if (typed.isEmpty()
                && branchBuilds.open().stream()
                        .anyMatch(open -> open.id().equals(build.requestId()) && open.mode() == Mode.DRIFT)) {
            return Optional.of(beginBranchBuild(build, store, context));
        }
        try (RepositoryClient client = codeHost.client(repoContext.repo().name())) {
            BranchRunStarter run = new BranchRunStarter(repoContext, client, build);
            List<String> keys;
            try {
                keys = typed.isEmpty()
                        ? run.graph().stacks().stream().map(Stack::key).toList()
                        : typed.stream().map(run.graph()::requireKey).toList();
            } catch (DiagnosticException e) {
                return Optional.empty();
            }
            driftIssues.saveJenkinsUrl(context.serverUrl());
            return Optional.of(run.begin(Mode.DRIFT, trigger, build.actor(), keys, store, context));
        }
    }

    /** @param commit of the default branch, if a merged pull request is to be planned; else empty */
    private static Optional<String> whyNotPlan(BuildInfo build, PullRequestState pullState, String commit) {
        PullRequest pull = pullState.pull();
        if (pull.fork() || (!pull.open() && commit.isEmpty())) {
            return Optional.of(
                    pull.fork()
                            ? "Pull requests from forks are not planned."
                            : "The pull request is not open, so it is not planned.");
        }
        if (build.requestId().isEmpty() && pullState.rollsBack() && !pullState.rolledBack()) {
            return Optional.of("The pull request is being rolled back. To plan it again, comment \"stackorder plan\".");
        }
        if (!commit.isEmpty() && build.commits().indexOf(commit) != 0) {
            return Optional.of("The build is not of the commit that was to be planned.");
        }
        if (commit.isEmpty() && !build.isOf(pull.head())) {
            return Optional.of("The pull request has a newer commit, which gets a build of its own.");
        }
        return pullState.currentApplies().stream().anyMatch(run -> !run.status().isOver())
                ? Optional.of("This commit is being applied, and is not planned again until that ends.")
                : Optional.empty();
    }

    ApplyAuthorization currentAuthorization(RunOrigin origin, SourceCommit source, List<StackRecord> stacks)
            throws IOException {
        try (RepositoryClient client = codeHost.client(repoContext.repo().name())) {
            if (origin.pull() == 0) {
                return branchApplies.currentAuthorization(client, origin, source, stacks);
            }
            PlanAttempt attempt = repoContext
                    .refresh(client, origin.pull())
                    .currentAttempt()
                    .filter(last -> !last.run().isEmpty())
                    .orElseThrow(() -> new Refusal("The apply was granted for commit " + source.shortSha()
                            + ", and the pull request has changed since."));
            Map.Entry<PlanAttempt, PullRequestChanges> known = lastChanges.get();
            PullRequestChanges pullChanges = known != null && known.getKey().equals(attempt)
                    ? known.getValue()
                    : repoContext.changesOf(client, attempt);
            lastChanges.set(Map.entry(attempt, pullChanges));
            return new ApplyAuthorizer(
                            repoContext, client, repoContext.pullState(origin.pull()), repoContext.policy(client))
                    .currentAuthorization(origin.actor(), source, stacks, pullChanges);
        }
    }

    void buildEnded(BuildInfo build, boolean failed) throws IOException {
        int number = build.pull();
        String reason = "The build " + (failed ? "failed" : "ended") + " before it called stackorder(). See "
                + (build.url().isEmpty() ? build.id() : build.url()) + " for why, and put that right.";
        if (number == 0) {
            branchApplies.checkFixedStacks(build.requestId());
            branchBuilds.close(build.requestId(), reason);

            return;
        }
        scheduler.cancelRequest(number, build.requestId(), reason);
        if (failed && build.requestId().isEmpty()) {
            poller.enqueue(new EventPoller.BuildFailed(build, reason));
        }
    }
}
