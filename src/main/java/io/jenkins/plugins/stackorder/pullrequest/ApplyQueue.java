package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.lifecycle.PlanGrowth;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.RefusalReason;
import io.jenkins.plugins.stackorder.lifecycle.Remedy;
import io.jenkins.plugins.stackorder.pullrequest.authorization.ApplyAuthorizer;
import io.jenkins.plugins.stackorder.pullrequest.authorization.ApplyDecision;
import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.pullrequest.host.CheckRun;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PlanAttempt;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestRecord;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.pullrequest.record.QueuedApply;
import io.jenkins.plugins.stackorder.pullrequest.report.Replies;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.DocumentStore;
import io.jenkins.plugins.stackorder.support.Words;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/**
 * The applies that wait for locks, in the order in which they were asked for. One waits only behind those that share a
 * stack or a state with it. Only the service's own thread uses the queue.
 */
final class ApplyQueue {
    private static final Logger LOGGER = Logger.getLogger(ApplyQueue.class.getName());
    private static final String DOCUMENT_NAME = "apply-queue";
    private static final Duration LIFETIME = Duration.ofHours(1);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(15);
    private static final Set<Remedy.Kind> PASSING =
            Set.of(Remedy.Kind.AWAIT_CHECK, Remedy.Kind.ASK_AGAIN, Remedy.Kind.AWAIT_LOCK);
    private static final int MOST_NAMES = 5;

    private record Stored(List<QueuedApply> waiting) {}

    private final RepositoryContext repoContext;
    private final DocumentStore documents;

    ApplyQueue(RepositoryContext repoContext) {
        this.repoContext = repoContext;
        this.documents = repoContext.planHistories().documents();
    }

    /**
     * Takes a request into the queue if locks or earlier requests stand in its way, and nothing else does that a new plan
     * would not mend.
     *
     * @return false if it is to be started or refused at once
     */
    boolean join(PullRequestState pullState, BuildRequest request, ApplyDecision decision) throws IOException {
        List<RefusalReason> reasons = decision instanceof ApplyDecision.Refused refused ? refused.reasons() : List.of();
        List<StackRecord> stacks = stacksOf(pullState, request);
        List<String> claims = stacks.stream()
                .flatMap(stack -> Stream.concat(
                        Stream.of(stack.key()), Stream.ofNullable(stack.spec().stateId())))
                .toList();
        int number = pullState.pull().number();
        Instant now = repoContext.clock().instant();
        QueuedApply entry = new QueuedApply(number, request, claims, now, QueuedApply.Stage.WAITING, "", "", now);
        List<QueuedApply> queue = new ArrayList<>(read());
        queue.removeIf(other -> other.pull() == number);
        List<String> ahead = ahead(queue, entry);
        List<String> holders = reasons.stream()
                .filter(reason -> reason.remedy().kind() == Remedy.Kind.AWAIT_LOCK)
                .flatMap(reason -> reason.remedy().who().stream())
                .distinct()
                .toList();
        if (ahead.isEmpty() && holders.isEmpty()) {
            return false;
        }
        if (request.force()
                || stacks.stream()
                        .anyMatch(stack -> stack.options().hasAddresses()
                                || stack.options().refreshOnly())) {
            throw new Refusal(
                    "A queued apply is planned again, without --force, --replace, --target or --refresh-only. Apply without --queue once the lock is free.");
        }
        boolean planned = !entry.onDefaultBranch()
                && !stacks.isEmpty()
                && stacks.stream().allMatch(stack -> stack.validity().isUsable());
        List<RefusalReason> others = reasons.stream()
                .filter(reason -> reason.remedy().kind() != Remedy.Kind.AWAIT_LOCK
                        && !(planned && reason.remedy().kind() == Remedy.Kind.PLAN))
                .toList();
        if (!others.isEmpty()) {
            throw new Refusal(others);
        }
        queue.add(entry);
        write(queue);
        repoContext.audit(request.actor(), "apply_queued", number, Map.of("sha", request.head()));
        repoContext.postComment(
                number,
                Replies.plain(
                        String.valueOf(request.comment()),
                        "Queued, in place " + (ahead.size() + 1) + ".",
                        "It waits for "
                                + Words.firstFew(
                                        Stream.concat(holders.stream(), ahead.stream())
                                                .distinct()
                                                .toList(),
                                        MOST_NAMES)
                                + ". In its turn it is planned again, and applied if that stays within the present plan. It lapses on a push, or after an hour."));
        return true;
    }

    /** Whether the pull request has an apply in the queue whose build is not yet asked for. */
    boolean isWaiting(int number) throws IOException {
        return read().stream().anyMatch(entry -> entry.pull() == number && entry.stage() != QueuedApply.Stage.STARTING);
    }

    /** @return whether the pull request had an apply in the queue */
    boolean leave(int number) throws IOException {
        List<QueuedApply> queue = new ArrayList<>(read());
        boolean found = queue.removeIf(entry -> entry.pull() == number);
        if (found) {
            write(queue);
        }
        return found;
    }

    /** Takes each entry a step on, if it can go. */
    void advance(RepositoryClient client, BuildQueue builds, IntConsumer onPullChanged) throws IOException {
        List<QueuedApply> earlier = new ArrayList<>();
        for (QueuedApply entry : read()) {
            Optional<QueuedApply> next;
            try {
                next = advance(client, builds, entry, ahead(earlier, entry).isEmpty());
            } catch (DiagnosticException e) {
                LOGGER.log(
                        Level.FINE,
                        e,
                        () -> "The queued apply of " + repoContext.repo().name() + "#" + entry.pull() + " ends");
                end(entry, e);
                next = Optional.empty();
            }
            next.ifPresent(earlier::add);
            if (!next.equals(Optional.of(entry))) {
                replace(entry, next);
                onPullChanged.accept(entry.pull());
            }
        }
    }

    /**
     * @return nothing once its apply has begun
     * @throws Refusal if it ends without an apply
     */
    private Optional<QueuedApply> advance(RepositoryClient client, BuildQueue builds, QueuedApply entry, boolean first)
            throws IOException {
        PullRequestState pullState = repoContext.pullState(entry.pull());
        if (entry.stage() == QueuedApply.Stage.STARTING) {
            return pullState.pullRecord().buildRequest(entry.request().id()).map(pending -> entry);
        }
        requireCurrent(entry, pullState.pull());
        requireSameDirection(entry, pullState);
        if (!first || isLocked(pullState, entry.request())) {
            return Optional.of(entry.at(QueuedApply.Stage.WAITING));
        }
        if (pullState.running() || repoContext.clock().instant().isBefore(entry.notBefore())) {
            return Optional.of(entry);
        }
        if (entry.stage() == QueuedApply.Stage.WAITING && !entry.onDefaultBranch()) {
            return Optional.of(requestPlan(entry, pullState));
        }
        // The build may still add checks to its plan.
        boolean building =
                !pullState.pullRecord().buildRequests().isEmpty() || builds.isQueuedOrRunning(entry.planRequest());
        return Optional.of(building ? entry : start(client, entry));
    }

    private void requireCurrent(QueuedApply entry, PullRequest pull) {
        if (!pull.open() && !entry.onDefaultBranch()) {
            throw new Refusal(
                    "It has lapsed, as the pull request is no longer open. The comment with the plan says what is next.");
        }
        if (!pull.head().equals(entry.request().head())) {
            throw new Refusal("It has lapsed, as the branch was pushed to. Review the new plan, then comment again.");
        }
        if (entry.since().plus(LIFETIME).isBefore(repoContext.clock().instant())) {
            throw new Refusal("It has lapsed after an hour. Comment again if you still want the apply.");
        }
    }

    /** The apply of a change must not go on once its rollback is asked for, nor the other way round. */
    private static void requireSameDirection(QueuedApply entry, PullRequestState pullState) {
        boolean rollback = pullState.pullRecord().buildRequests().stream()
                .map(request -> request.verb() == Verb.ROLLBACK)
                .reduce((earlier, later) -> later)
                .orElse(pullState.rollsBack());
        if (pullState.pull().state() != PullRequest.State.MERGED && rollback != entry.onDefaultBranch()) {
            throw new Refusal("It has lapsed, as "
                    + (rollback ? "a rollback was asked for" : "the rollback is no longer planned")
                    + ". Review the new plan, then comment again.");
        }
    }

    private QueuedApply requestPlan(QueuedApply entry, PullRequestState pullState) throws IOException {
        BuildRequest plan = repoContext.newBuildRequest(
                Verb.PLAN, Trigger.PUSH, entry.request().actor(), pullState.pull(), List.of(), 0);
        PullRequestRecord saved = repoContext
                .pullRequests()
                .update(entry.pull(), known -> known.buildRequests().isEmpty() ? known.with(plan) : known);
        return entry.planning(
                saved.currentAttempt().map(PlanAttempt::run).orElse(""),
                saved.buildRequests().get(0).id());
    }

    /** Checks everything that a new comment would be checked for, and that the new plans stay within the reviewed ones. */
    private QueuedApply start(RepositoryClient client, QueuedApply entry) throws IOException {
        requireCurrent(entry, repoContext.refresh(client, entry.pull()).pull());
        PullRequestState pullState = repoContext.pullState(entry.pull());
        RunRecord plans = pullState.latestRun().orElse(null);
        if (plans == null || plans.spec().planRun().equals(entry.replacedRun())) {
            throw new Refusal(
                    "It could not be planned again in its turn. Comment \"stackorder plan\", review the plan, then comment again.");
        }
        List<String> grown = new PlanGrowth(repoContext.repo(), entry.request().reviewedRun())
                .stacksBeyond(stacksOf(pullState, entry.request()));
        if (!grown.isEmpty()) {
            throw new Refusal("The new plan of " + Words.firstFew(grown, MOST_NAMES)
                    + " goes beyond the one that it was queued with. Review the new plan, then comment again.");
        }
        BuildRequest request = entry.request()
                .withRunAndCommit(plans.id(), entry.onDefaultBranch() ? client.branchHead(client.defaultBranch()) : "");
        if (new ApplyAuthorizer(repoContext, client, pullState, repoContext.policy(client)).decide(request)
                instanceof ApplyDecision.Refused refused) {
            if (refused.reasons().stream()
                    .allMatch(reason -> PASSING.contains(reason.remedy().kind()))) {
                return entry.postponedTo(repoContext.clock().instant().plus(RETRY_DELAY));
            }
            throw new Refusal(refused.reasons());
        }
        QueuedApply starting = entry.at(QueuedApply.Stage.STARTING);
        // Stored first, so that a restart cannot ask for the apply twice.
        replace(entry, Optional.of(starting));
        repoContext.pullRequests().update(entry.pull(), known -> known.with(request));
        return starting;
    }

    private void end(QueuedApply entry, DiagnosticException why) throws IOException {
        String id = entry.request().id();
        repoContext.postComment(
                entry.pull(),
                why instanceof Refusal refusal && !refusal.reasons().isEmpty()
                        ? Replies.refusal(id, refusal.reasons())
                        : Replies.plain(id, "The queued apply did nothing.", why.getMessage()));
        repoContext.audit(
                entry.request().actor(),
                "apply_dequeued",
                entry.pull(),
                Map.of("reason", CheckRun.truncate(why.getMessage(), 1000)));
    }

    private static boolean isLocked(PullRequestState pullState, BuildRequest request) {
        List<StackRecord> stacks = stacksOf(pullState, request);
        return pullState.locks().stream()
                .anyMatch(lock -> lock.pull() != pullState.pull().number()
                        && stacks.stream().anyMatch(stack -> lock.covers(stack.spec())));
    }

    private static List<StackRecord> stacksOf(PullRequestState pullState, BuildRequest request) {
        Set<String> keys = Set.copyOf(request.keys());
        return pullState.stacks().stream()
                .filter(stack -> keys.isEmpty() ? stack.validity() != PlanValidity.SETTLED : keys.contains(stack.key()))
                .toList();
    }

    private static List<String> ahead(List<QueuedApply> earlier, QueuedApply entry) {
        Set<String> claims = Set.copyOf(entry.claims());
        return earlier.stream()
                .filter(other -> other.claims().stream().anyMatch(claims::contains))
                .map(other -> "PR #" + other.pull())
                .toList();
    }

    private void replace(QueuedApply entry, Optional<QueuedApply> next) throws IOException {
        write(read().stream()
                .flatMap(each -> each.pull() == entry.pull() ? next.stream() : Stream.of(each))
                .toList());
    }

    private List<QueuedApply> read() throws IOException {
        return documents.read(DOCUMENT_NAME, Stored.class).map(Stored::waiting).orElse(List.of());
    }

    private void write(List<QueuedApply> queue) throws IOException {
        documents.write(DOCUMENT_NAME, new Stored(queue));
    }
}
