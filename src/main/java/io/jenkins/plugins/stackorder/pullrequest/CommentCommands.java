package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.ProjectsFile;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.RefusalReason;
import io.jenkins.plugins.stackorder.lifecycle.Remedy;
import io.jenkins.plugins.stackorder.lifecycle.StackLocks;
import io.jenkins.plugins.stackorder.lifecycle.UnlockWarnings;
import io.jenkins.plugins.stackorder.pullrequest.authorization.ApplyAuthorizer;
import io.jenkins.plugins.stackorder.pullrequest.authorization.ApplyDecision;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.command.CommentCommand;
import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.pullrequest.host.CheckRun;
import io.jenkins.plugins.stackorder.pullrequest.host.FailureKind;
import io.jenkins.plugins.stackorder.pullrequest.host.IssueComment;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.outbox.PendingWrite;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestRecord;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.pullrequest.report.Replies;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.support.Words;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.metrics.Metric;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Carries out the commands in a pull request's comments, each at most once. */
final class CommentCommands {
    private static final int MAX_COMMANDS_PER_MINUTE = 10;

    private static final String EDITED = "the comment was edited";
    private static final String IN_REVIEW = "it is in a review";

    /** The reply to a user with write access, by the reason why their command is ignored. */
    private static final Map<String, String> EXPLANATIONS = Map.of(
            EDITED, "The comment was edited, and only an unedited one counts.",
            IN_REVIEW, "A command in a review does not count.");

    /** Nobody expects an apply that they asked for long ago, while Jenkins was down, to start now. */
    private static final Duration APPLY_EXPIRY = Duration.ofHours(1);

    private final RepositoryContext repoContext;
    private final RepositoryClient client;
    private final int number;

    CommentCommands(RepositoryContext repoContext, RepositoryClient client, int number) {
        this.repoContext = repoContext;
        this.client = client;
        this.number = number;
    }

    void handleNewCommands() throws IOException {
        List<IssueComment> comments = client.comments(number);
        answerEdits(comments);
        for (IssueComment comment : unhandledCommands(comments)) {
            handle(comment, false);
        }
        for (IssueComment comment :
                unhandledCommands(client.otherComments().reviewBodies(number, CommentCommands::isCommand))) {
            handle(comment, true);
        }
    }

    /** Answers, once, a command that was edited after it had been taken up, as when a mistyped key is corrected. */
    private void answerEdits(List<IssueComment> comments) throws IOException {
        PullRequestRecord pullRecord = repoContext.pullRequests().get(number);
        for (IssueComment comment : comments) {
            String actionKey = replyId(comment) + "-edited";
            if (comment.updated()
                    && pullRecord
                            .handledComments()
                            .getOrDefault(comment.id(), Instant.EPOCH)
                            .isAfter(Instant.EPOCH)
                    && !pullRecord.doneOnce().contains(actionKey)
                    && isCommand(comment.body())
                    && client.wasEdited(comment)) {
                repoContext.postComment(
                        number,
                        Replies.plain(
                                actionKey,
                                "The edit did nothing.",
                                "A command is read once, as it was first written. To give another, write it as a new comment."));
                repoContext.pullRequests().update(number, known -> known.withDone(actionKey));
            }
        }
    }

    /** Whether a comment waits for an answer. It works for a pull request that is not known, too. */
    boolean hasCommands() throws IOException {
        return !unhandledCommands(client.comments(number)).isEmpty();
    }

    private List<IssueComment> unhandledCommands(List<IssueComment> comments) throws IOException {
        Instant since = repoContext.pullRequests().since();
        Map<Long, Instant> handled = repoContext
                .pullRequests()
                .find(number)
                .map(PullRequestRecord::handledComments)
                .orElse(Map.of());
        return comments.stream()
                .filter(comment -> !handled.containsKey(comment.id())
                        && !comment.createdAt().isBefore(since)
                        && isCommand(comment.body()))
                .toList();
    }

    static boolean isCommand(String text) {
        return !text.startsWith("<!-- stackorder:")
                && CommentCommand.parse(text).isPresent();
    }

    private void handle(IssueComment comment, boolean inReview) throws IOException {
        CommentCommand command = CommentCommand.parse(comment.body()).orElseThrow();
        // Anybody with write access can edit another's comment, and it keeps its author.
        String ignored = client.users().isBotOrSelf(comment.author())
                ? "the author is a machine"
                : !client.users().canWrite(comment.author())
                        ? "the author has no write access"
                        : inReview ? IN_REVIEW : client.wasEdited(comment) ? EDITED : "";
        // A command is never handled twice, so this is the reply if Jenkins stops before there is another.
        PendingWrite.Reply interruptedReply = Replies.plain(
                replyId(comment) + "-cut-short",
                "`" + command.verb() + "` may have done nothing.",
                "Jenkins was interrupted while it took the command up. If nothing comes of it, comment again.");
        if (ignored.isEmpty() || EXPLANATIONS.containsKey(ignored)) {
            repoContext.postComment(number, interruptedReply);
        }
        // An ignored comment is stored with the epoch as its time, so that it does not count against the limit.
        PullRequestRecord pullRecord = repoContext
                .pullRequests()
                .update(
                        number,
                        known -> known.withHandledComment(
                                comment.id(), ignored.isEmpty() ? comment.createdAt() : Instant.EPOCH));
        Map<String, String> details = new HashMap<>(Map.of(
                "comment", String.valueOf(comment.id()), "verb", command.verb().toString()));
        if (command.force()) {
            details.put("force", "true");
        }
        Instant minuteAgo = comment.createdAt().minus(Duration.ofMinutes(1));
        long recent = pullRecord.handledComments().values().stream()
                .filter(minuteAgo::isBefore)
                .count();
        boolean accepted = false;
        if (!ignored.isEmpty()) {
            details.put("reason", ignored);
            repoContext.audit(comment.author(), "command_ignored", number, details);
            if (EXPLANATIONS.containsKey(ignored)) {
                repoContext.postComment(
                        number,
                        failureReply(comment, command, EXPLANATIONS.get(ignored) + " Write it as a new comment."));
            }
        } else if (recent > MAX_COMMANDS_PER_MINUTE) {
            repoContext.audit(comment.author(), "command_rate_limited", number, details);
            repoContext.postComment(
                    number,
                    failureReply(
                            comment,
                            command,
                            "Too many commands: a pull request takes " + MAX_COMMANDS_PER_MINUTE
                                    + " a minute. Wait a minute, then comment again."));
        } else {
            repoContext.react(number, comment.id(), "eyes");
            String refused = execute(comment, command);
            accepted = refused.isEmpty();
            details.putAll(Map.of("accepted", String.valueOf(accepted), "reason", CheckRun.truncate(refused, 1000)));
            repoContext.audit(comment.author(), "command", number, details);
        }
        repoContext.outbox().cancel(number, interruptedReply);
        Metric.COMMANDS_TOTAL.count(command.verb(), accepted);
    }

    /** @return why the command was refused, or empty */
    private String execute(IssueComment comment, CommentCommand command) throws IOException {
        try {
            CommentCommand named = command.keys().isEmpty()
                            || repoContext.pullRequests().get(number).pull().fork()
                    ? command
                    : command.resolveProjectNames(repoContext
                            .commits(client)
                            .projects(repoContext
                                    .pullRequests()
                                    .get(number)
                                    .pull()
                                    .head()));
            switch (command.verb()) {
                case HELP -> repoContext.postComment(number, Replies.help(replyId(comment), command.problem()));
                case ROLLBACK -> new UndoCommands(repoContext, number).rollback(client, comment, command);
                case CANCEL -> new UndoCommands(repoContext, number).cancel(comment, command);
                case UNLOCK -> unlock(comment, named);
                case APPLY -> apply(comment, named);
                default -> plan(comment, named);
            }
            return command.problem();
        } catch (Refusal e) {
            repoContext.postComment(
                    number,
                    e.reasons().isEmpty()
                            ? failureReply(comment, command, e.getMessage())
                            : Replies.refusal(replyId(comment), e.reasons()));
            return e.getMessage();
        } catch (DiagnosticException e) {
            repoContext.postComment(number, failureReply(comment, command, e.getMessage()));
            return e.getMessage();
        } catch (IOException | RuntimeException e) {
            String reason =
                    "Something that it needs could not be read (" + FailureKind.describe(e) + "). Comment again.";
            repoContext.postComment(number, failureReply(comment, command, reason));
            return reason;
        }
    }

    private static PendingWrite.Reply failureReply(IssueComment comment, CommentCommand command, String reason) {
        return Replies.plain(replyId(comment), "`" + command.verb() + "` did nothing.", reason);
    }

    private String forkMessage(PullRequest pull) throws IOException {
        return "Pull requests from forks are not planned. "
                + (pull.state() == PullRequest.State.MERGED && pull.baseRef().equals(client.defaultBranch())
                        ? "Plan and apply the merged change under Unapplied stacks, on the default branch's job in Jenkins."
                        : "Push the change to a branch of this repository.");
    }

    private static String replyId(IssueComment comment) {
        return String.valueOf(comment.id());
    }

    private void plan(IssueComment comment, CommentCommand command) throws IOException {
        PullRequestState pullState = repoContext.pullState(number);
        PullRequest pull = pullState.pull();
        boolean merged =
                pull.state() == PullRequest.State.MERGED && pull.baseRef().equals(client.defaultBranch());
        if ((!pull.open() && !merged) || pull.fork()) {
            throw new Refusal(
                    pull.fork()
                            ? forkMessage(pull)
                            : pull.state() == PullRequest.State.CLOSED
                                    ? "The pull request is not open. Reopen it."
                                    : "The pull request is merged into " + pull.baseRef() + ". Open one into "
                                            + client.defaultBranch() + ".");
        }
        if (pullState.applying()) {
            throw new Refusal("An apply of this pull request is under way. Wait until it ends.");
        }
        boolean destroy = command.verb() == Verb.DESTROY;
        if (destroy && command.keys().isEmpty()) {
            throw new Refusal("Name the removed stacks, or the live ones, to destroy: stackorder destroy KEY.");
        }
        if (command.options().hasAddresses() && command.keys().isEmpty()) {
            throw new Refusal(
                    "An address belongs to a stack. Name that too: stackorder plan KEY --replace ADDRESS, or --target ADDRESS.");
        }
        Set<String> keys = Set.of();
        String commit = merged ? client.branchHead(pull.baseRef()) : "";
        if (command.narrows()) {
            CommandStacks stacks = new CommandStacks(repoContext, client, pullState, commit);
            keys = destroy ? stacks.toDestroy(command) : stacks.toPlan(command);
        }
        BuildRequest buildRequest = repoContext
                .newBuildRequest(command.verb(), Trigger.COMMENT, comment.author(), pull, keys, comment.id())
                .withRunAndCommit("", commit)
                .withOptions(command.options());
        repoContext.pullRequests().update(number, pullRecord -> pullRecord.with(buildRequest));
    }

    private void apply(IssueComment comment, CommentCommand command) throws IOException {
        if (comment.createdAt().plus(APPLY_EXPIRY).isBefore(repoContext.clock().instant())) {
            throw new Refusal(
                    "The comment reached Jenkins more than an hour late. Comment again if you still want the apply.");
        }
        // Read the pull request again, so that the decision rests on data no older than the comment.
        repoContext.refresh(client, number);
        PullRequestState pullState = repoContext.pullState(number);
        PullRequest pull = pullState.pull();
        DefaultBranchPolicy policy = repoContext.policy(client);
        if (command.force() && policy.config().projects().equals(ProjectsFile.NONE)) {
            throw new Refusal("--force is only for repositories with a " + ProjectsFile.FILE_NAME
                    + " on the default branch. Apply without it; if a plan changes, review it and apply again.");
        }
        ApplyAuthorizer authorizer = new ApplyAuthorizer(repoContext, client, pullState, policy);
        if (pull.fork()) {
            authorizer.addRefusal(RefusalReason.Layer.PLANS, forkMessage(pull), Remedy.Kind.OPEN_ANOTHER);
        }
        Set<String> keys =
                pullState.lastPlanRun() == null ? Set.of() : CommandStacks.toApply(command, pullState.stacks());
        Optional<RunRecord> basis = pullState.latestRun();
        Optional<RunRecord> newPlans = basis.filter(run -> run.mode() == Mode.PLAN || run.needsReview());
        if (newPlans.isPresent()
                && !repoContext.planHistories().canBeAbout(number, newPlans.get(), comment.createdAt())) {
            authorizer.addRefusal(
                    RefusalReason.Layer.PLANS,
                    "The comment is older than the plan, or than its appearance here. Review the plan once it is shown, then comment again.",
                    Remedy.Kind.ASK_AGAIN);
        }
        String commit = ApplyAuthorizer.usesDefaultBranch(pullState, policy) ? client.branchHead(policy.branch()) : "";
        BuildRequest buildRequest = repoContext
                .newBuildRequest(Verb.APPLY, Trigger.COMMENT, comment.author(), pull, keys, comment.id())
                .withRunAndCommit(basis.map(RunRecord::id).orElse(""), commit)
                .withForce(command.force());
        ApplyDecision decision = authorizer.decide(buildRequest);
        ApplyQueue queue = new ApplyQueue(repoContext);
        if (command.queue() && queue.join(pullState, buildRequest, decision)) {
            return;
        }
        if (decision instanceof ApplyDecision.Refused refused) {
            throw new Refusal(refused.reasons());
        }
        queue.leave(number);
        repoContext.pullRequests().update(number, pullRecord -> pullRecord.with(buildRequest));
    }

    private void unlock(IssueComment comment, CommentCommand command) throws IOException {
        List<StackLock> freed = repoContext.repo().exclusively(() -> {
            PullRequestState pullState = repoContext.pullState(number);
            if (pullState.applying()) {
                throw new Refusal(
                        "An apply of this pull request is under way. Wait until it ends, comment \"stackorder cancel\", or abort its build.");
            }
            List<String> held =
                    pullState.ownLocks().stream().map(StackLock::stackKey).toList();
            List<String> keys =
                    command.keys().isEmpty() ? held : List.copyOf(command.select(held, "locked by this pull request"));
            repoContext
                    .pullRequests()
                    .update(
                            number,
                            pullRecord -> pullRecord.withLocked(pullRecord.locked().stream()
                                    .filter(key -> !keys.contains(key))
                                    .toList()));
            return new StackLocks(repoContext.repo())
                    .unlock(keys, comment.author(), "a comment on PR #" + number, false);
        });
        repoContext.postComment(
                number,
                freed.isEmpty()
                        ? Replies.plain(replyId(comment), "Nothing to unlock.", "This pull request holds no locks.")
                        : Replies.unlocked(
                                replyId(comment),
                                "Unlocked " + Words.count(freed.size(), "stack") + ":",
                                freed.stream().map(StackLock::stackKey).toList(),
                                UnlockWarnings.ofUnmergedChanges(repoContext.repo(), freed)));
    }
}
