package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.OutputSharing;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.NothingToDo;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.lifecycle.ApplyAuthorization;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.UnappliedChanges;
import io.jenkins.plugins.stackorder.pullrequest.authorization.ApplyAuthorizer;
import io.jenkins.plugins.stackorder.pullrequest.authorization.ApplyDecision;
import io.jenkins.plugins.stackorder.pullrequest.changes.CommitCache;
import io.jenkins.plugins.stackorder.pullrequest.changes.RemoteBranch;
import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.pullrequest.host.CodeHost;
import io.jenkins.plugins.stackorder.pullrequest.host.FailureKind;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.outbox.Outbox;
import io.jenkins.plugins.stackorder.pullrequest.outbox.PendingWrite;
import io.jenkins.plugins.stackorder.pullrequest.outbox.RateLimiter;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PlanHistories;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestStore;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.DocumentStore;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Handles the pull requests of one repository. One thread at a time calls {@link #tick}, about twice a second; builds
 * and webhooks call the rest from any thread. Its state is on disk, so a new instance goes on where an old one stopped.
 */
@Restricted(NoExternalUse.class)
public final class PullRequestService {
    private static final Logger LOGGER = Logger.getLogger(PullRequestService.class.getName());
    private static final Duration MAX_BACKOFF = Duration.ofMinutes(1);
    private static final Duration MERGE_RETRY_INTERVAL = Duration.ofSeconds(15);

    private final RepositoryContext repoContext;
    private final CodeHost codeHost;
    private final BuildQueue buildQueue;
    private final EventPoller poller;
    private final BuildScheduler scheduler;
    private final NextLineCache nextLineCache;
    private final StatusPublisher publisher;
    private final CrossRepoTrigger crossRepoTrigger;
    private final BranchBuildRequests branchBuilds;
    private final DriftIssues driftIssues;
    private final ModuleTags moduleTags;
    private final DefaultBranchMonitor branchMonitor;
    private final BranchPushHandler pushHandler;
    private final BuildHandler buildHandler;
    private final BranchApplies branchApplies;
    private final ApprovedPlanTracker approvalTracker;
    private final PendingChecks pendingChecks;
    private final DriftIssueCommands issueCommands;

    /** The pull requests with work under way. The others are looked at when a poll is due or a lock changes. */
    private final Set<Integer> activePulls = ConcurrentHashMap.newKeySet();

    private List<StackLock> knownLocks = List.of();
    private Instant retryAt = Instant.EPOCH;
    private Instant mergeAt = Instant.EPOCH;
    private Duration backoff = Duration.ZERO;

    /** @param server names the GitHub server, as the numbers of pull requests and comments mean nothing on another */
    public PullRequestService(
            RepoStore repo,
            String server,
            CodeHost codeHost,
            BuildQueue buildQueue,
            RelatedRepositories related,
            RateLimiter limiter,
            Clock clock)
            throws IOException {
        DocumentStore documents = repo.documents(server);
        PullRequestStore pullRequests = new PullRequestStore(repo, documents, clock.instant());
        this.repoContext = new RepositoryContext(
                repo,
                pullRequests,
                new PlanHistories(repo, documents, pullRequests, clock),
                new Outbox(repo, documents, limiter, clock),
                new CommitCache(),
                related,
                clock);
        this.codeHost = codeHost;
        this.buildQueue = buildQueue;
        this.poller = new EventPoller(repoContext);
        this.scheduler = new BuildScheduler(repoContext, buildQueue);
        this.nextLineCache = new NextLineCache(repoContext, this::decideApply);
        this.publisher = new StatusPublisher(repoContext, nextLineCache);
        this.crossRepoTrigger = new CrossRepoTrigger(repoContext);
        this.branchBuilds = new BranchBuildRequests(repoContext, documents, buildQueue);
        this.driftIssues = new DriftIssues(repoContext, documents);
        this.moduleTags = new ModuleTags(repoContext, server);
        this.branchMonitor = new DefaultBranchMonitor(repoContext, documents, branchBuilds, driftIssues, moduleTags);
        this.branchApplies = new BranchApplies(repoContext, documents, codeHost, branchBuilds);
        this.approvalTracker = new ApprovedPlanTracker(repoContext);
        this.pushHandler =
                new BranchPushHandler(repoContext, branchBuilds, branchApplies, buildQueue, activePulls::add);
        this.buildHandler =
                new BuildHandler(repoContext, codeHost, poller, scheduler, branchBuilds, driftIssues, branchApplies);
        this.pendingChecks = new PendingChecks(repoContext, codeHost);
        this.issueCommands = new DriftIssueCommands(repoContext, documents, branchApplies, branchBuilds, driftIssues);
    }

    public PendingChecks pendingChecks() {
        return pendingChecks;
    }

    public BranchApplies branchApplies() {
        return branchApplies;
    }

    /** The default branch or its merge queue may have moved. */
    public void onPush() {
        pushHandler.onBranchMoved();
        branchMonitor.onBranchMoved();
    }

    /** An issue may have a new comment. */
    public void onIssueComment() {
        issueCommands.onComment();
    }

    /** A tag of a repository on this server, which may hold modules, may have changed. */
    public void onTag(String repo) {
        moduleTags.onTagChanged(repo);
    }

    /** Asks for a build of the default branch that plans these stacks, or checks them for drift. */
    public void requestBranchBuild(Mode mode, Trigger trigger, String actor, Collection<String> keys)
            throws IOException {
        branchBuilds.add(mode, trigger, actor, keys);
    }

    /** Something may have happened to a pull request. What it was is read from the API. */
    public void onPullRequestEvent(int number) {
        poller.enqueue(number);
    }

    /**
     * A webhook, which is not trusted, says that somebody asked to run a check again. 0 stands for all checks of the
     * commit.
     */
    public void onRerunRequested(String commit, long checkRun, String login) {
        poller.enqueue(new EventPoller.Rerun(commit, checkRun, login));
    }

    /**
     * Asks for a new plan of a pull request, on behalf of a user of Jenkins.
     *
     * @param commit the one that the user was looking at
     * @throws Refusal if that cannot be planned now
     */
    public void replan(int number, String commit, String user) throws IOException {
        PullRequestState pullState = repoContext.pullState(number);
        PullRequest pull = pullState.pull();
        if (!pull.open() || pull.fork() || !pull.head().equals(commit)) {
            throw new Refusal(pull.open() ? "The pull request has a newer commit." : "The pull request is not open.");
        }
        if (pullState.applying()) {
            throw new Refusal("An apply of this pull request is under way. Wait until it ends.");
        }
        BuildRequest buildRequest = repoContext.newBuildRequest(Verb.PLAN, Trigger.REREQUEST, user, pull, List.of(), 0);
        repoContext
                .pullRequests()
                .update(
                        number,
                        known -> known.buildRequests().stream()
                                        .anyMatch(other -> other.verb() == Verb.PLAN
                                                && other.keys().isEmpty())
                                ? known
                                : known.with(buildRequest));
        onRecordsChanged(number);
    }

    /** The records of a pull request have changed; with 0, those of the default branch. */
    public void onRecordsChanged(int number) {
        pushHandler.onRecordsChanged();
        if (number == 0) {
            driftIssues.onDriftLogChanged();
        } else {
            activePulls.add(number);
        }
    }

    /**
     * Does what is due. When GitHub fails, the work that does not need it goes on.
     *
     * @param polling how often to look for what no webhook has announced
     * @return whether there is more to do soon
     */
    public synchronized boolean tick(Duration polling) throws IOException {
        boolean following = false;
        try (RepositoryClient client = codeHost.client(repoContext.repo().name())) {
            List<StackLock> locks = repoContext.repo().locks();
            boolean polled = poller.startPollIfDue(polling);
            if (polled) {
                onPush();
                onIssueComment();
                approvalTracker.onPoll();
            }
            if (polled || !locks.equals(knownLocks)) {
                activePulls.addAll(repoContext.pullRequests().tracked());
                knownLocks = locks;
            }
            callWithBackoff(() -> poller.processEvents(client, number -> {
                activePulls.add(number);
                nextLineCache.onPullRequestEvent(number);
                approvalTracker.onReviewsChanged(number);
            }));
            callWithBackoff(() -> activePulls.addAll(nextLineCache.invalidateOnRuleChange(client)));
            if (crossRepoTrigger.hasWork()) {
                callWithBackoff(() -> crossRepoTrigger.triggerPendingPlans(client));
            }
            callWithBackoff(() -> new ApplyQueue(repoContext).advance(client, buildQueue, activePulls::add));
            List<PullRequestState> pullStates = loadActivePulls();
            pullStates.forEach(pullState -> activePulls.add(pullState.pull().number()));
            scheduler.scheduleBuilds(pullStates, client);
            callWithBackoff(() -> approvalTracker.checkPlanGrowth(client, pullStates));
            if (!pullStates.isEmpty()) {
                pushHandler.onRecordsChanged();
            }
            callWithBackoff(() -> nextLineCache.update(client, pullStates));
            Map<Integer, List<PendingWrite>> pending = publisher.pendingWrites(pullStates);
            Instant sending = repoContext.clock().instant();
            if (pending.values().stream().anyMatch(writes -> !writes.isEmpty())) {
                callWithBackoff(() -> repoContext.outbox().deliver(client, pending));
            }
            for (PullRequestState pullState : pullStates) {
                approvalTracker.recordPlansShown(
                        pullState, pending.get(pullState.pull().number()), sending);
                autoMergeOrDeactivate(
                        client, pullState, pending.get(pullState.pull().number()));
            }
            if (!repoContext.clock().instant().isBefore(retryAt)) {
                following = pushHandler.tick(client);
                issueCommands.tick(client);
                branchMonitor.tick(client);
            }
        }
        return following || !activePulls.isEmpty() || poller.hasWork();
    }

    /** Damage to the records of one pull request does not hold up the others. */
    private List<PullRequestState> loadActivePulls() throws IOException {
        List<PullRequestState> pullStates = new ArrayList<>();
        for (int number : new TreeSet<>(activePulls)) {
            activePulls.remove(number);
            try {
                if (repoContext.pullRequests().find(number).isPresent()) {
                    new ClosedPullRequests(repoContext, number).updateLocks();
                    new OutdatedPlans(repoContext).requestPlanIfDue(repoContext.pullState(number));
                    PullRequestState pullState = repoContext.pullState(number);
                    repoContext.planHistories().recordPlans(pullState);
                    pullStates.add(pullState);
                }
            } catch (DiagnosticException e) {
                LOGGER.log(
                        Level.WARNING,
                        () -> "Cannot process " + repoContext.repo().name() + "#" + number + ": " + e.getMessage());
            }
        }
        return pullStates;
    }

    private void autoMergeOrDeactivate(RepositoryClient client, PullRequestState pullState, List<PendingWrite> pending)
            throws IOException {
        int number = pullState.pull().number();
        if (ClosedPullRequests.isAutoMergeDue(pullState)) {
            if (pending.stream().noneMatch(write -> write.priority().isUrgent())
                    && !repoContext.clock().instant().isBefore(mergeAt)) {
                mergeAt = repoContext.clock().instant().plus(MERGE_RETRY_INTERVAL);
                callWithBackoff(() -> new ClosedPullRequests(repoContext, number).autoMerge(client, pullState));
                poller.enqueue(number);
            }
        } else if (pending.isEmpty()
                && !pullState.running()
                && pullState.pullRecord().buildRequests().isEmpty()) {
            publisher.markPublished(number);
            activePulls.remove(number);
            // Writers change the records before they mark a pull request active, so one of the two is seen here.
            if (!repoContext.pullState(number).equals(pullState)
                    || !repoContext.outbox().pending(number, List.of()).isEmpty()) {
                activePulls.add(number);
            } else if (ClosedPullRequests.canStopPolling(
                    pullState,
                    !new UnappliedChanges(repoContext.repo())
                            .read()
                            .keysOf(number)
                            .isEmpty(),
                    repoContext.clock().instant())) {
                repoContext.pullRequests().track(number, false);
                publisher.forget(number);
            }
        }
    }

    private interface HostCall {
        void run() throws IOException;
    }

    private void callWithBackoff(HostCall call) {
        if (repoContext.clock().instant().isBefore(retryAt)) {
            return;
        }
        try {
            call.run();
            backoff = backoff.dividedBy(2);
        } catch (IOException | RuntimeException e) {
            LOGGER.log(
                    backoff.isZero() ? Level.WARNING : Level.FINE,
                    e,
                    () -> "GitHub fails for " + repoContext.repo().name() + ". Trying again later.");
            Duration longer = backoff.multipliedBy(2).plusSeconds(1);
            backoff = codeHost.classify(e) == FailureKind.RATE_LIMIT || longer.compareTo(MAX_BACKOFF) > 0
                    ? MAX_BACKOFF
                    : longer;
            retryAt = repoContext.clock().instant().plus(backoff);
        }
    }

    /**
     * Begins a build's run: the apply that it was started for, or else a plan.
     *
     * @throws NothingToDo if there is nothing for it to run
     */
    public Worker begin(BuildInfo build, Store store, ExecutionContext context)
            throws IOException, InterruptedException {
        try {
            return buildHandler.begin(build, store, context);
        } finally {
            onRecordsChanged(build.pull());
        }
    }

    /**
     * Begins the drift check that a build of the default branch asks for by itself.
     *
     * @param typed stack keys; none for those that the schedule started the build for, or else for all
     * @return nothing if a key is not one of the branch's stacks, as that of an ad hoc workspace is not
     */
    public Optional<Worker> checkDrift(
            BuildInfo build, Trigger trigger, List<String> typed, Store store, ExecutionContext context)
            throws IOException, InterruptedException {
        return buildHandler.checkDrift(build, trigger, typed, store, context);
    }

    /** What {@code stackorder apply} would do on a known pull request, for somebody who is allowed to apply. */
    ApplyDecision decideApply(int number) throws IOException {
        try (RepositoryClient client = codeHost.client(repoContext.repo().name())) {
            repoContext.refresh(client, number);
            return new ApplyAuthorizer(repoContext, client, repoContext.pullState(number), repoContext.policy(client))
                    .decide(null);
        }
    }

    /** Asks GitHub again whether an accepted apply may go on. */
    public ApplyAuthorization currentAuthorization(RunOrigin origin, SourceCommit source, List<StackRecord> stacks)
            throws IOException {
        return buildHandler.currentAuthorization(origin, source, stacks);
    }

    /** Reports a build that ended without having begun what it was for, as when the lint before it fails. */
    public void buildEnded(BuildInfo build, boolean failed) throws IOException {
        buildHandler.buildEnded(build, failed);
        onRecordsChanged(build.pull());
    }

    /** With whom these stacks share their outputs, as the default branch says now. */
    public Map<String, OutputSharing> outputSharing(Set<String> keys) throws IOException {
        try (RepositoryClient client = codeHost.client(repoContext.repo().name())) {
            return new RemoteBranch(repoContext.commits(client)).outputSharing(keys);
        }
    }
}
