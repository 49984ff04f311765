package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.lifecycle.DriftLog;
import io.jenkins.plugins.stackorder.pullrequest.command.CommentCommand;
import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.pullrequest.host.IssueComment;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.outbox.PendingWrite;
import io.jenkins.plugins.stackorder.pullrequest.record.IssueCommand;
import io.jenkins.plugins.stackorder.pullrequest.report.DriftIssue;
import io.jenkins.plugins.stackorder.pullrequest.report.FixReplies;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.DocumentStore;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Carries out {@code stackorder plan} and {@code stackorder apply} on drift issues, each at most once. An apply plans
 * the fix first, and its approvers review that plan in Jenkins.
 */
final class DriftIssueCommands {
    /** The outbox's id for the replies, in place of a pull request's number. */
    private static final int REPLY_OUTBOX = -3;

    private static final String DOCUMENT_NAME = "issue-commands";
    private static final Logger LOGGER = Logger.getLogger(DriftIssueCommands.class.getName());
    private static final Duration RETRY_DELAY = Duration.ofSeconds(30);
    private static final Duration EXPIRY = Duration.ofHours(1);
    private static final Duration LOOK_BACK = Duration.ofDays(1);
    private static final Duration CLOCK_SKEW = Duration.ofMinutes(2);

    private record Stored(List<IssueCommand> commands) {}

    private final RepositoryContext repoContext;
    private final DocumentStore documents;
    private final BranchApplies applies;
    private final BranchBuildRequests branchBuilds;
    private final DriftIssues issues;
    private final AtomicBoolean stale = new AtomicBoolean(true);
    private Instant retryAt = Instant.EPOCH;
    private Instant readAt = Instant.EPOCH;

    DriftIssueCommands(
            RepositoryContext repoContext,
            DocumentStore documents,
            BranchApplies applies,
            BranchBuildRequests branchBuilds,
            DriftIssues issues) {
        this.repoContext = repoContext;
        this.documents = documents;
        this.applies = applies;
        this.branchBuilds = branchBuilds;
        this.issues = issues;
    }

    /** An issue may have a new comment. Any thread may call it. */
    void onComment() {
        stale.set(true);
    }

    /** Errors are logged and retried later, so that they delay no pull request. */
    void tick(RepositoryClient client) {
        Instant now = repoContext.clock().instant();
        if (now.isBefore(retryAt)) {
            return;
        }
        try {
            process(client);
        } catch (IOException | RuntimeException e) {
            LOGGER.log(
                    now.isAfter(retryAt.plus(RETRY_DELAY)) ? Level.WARNING : Level.FINE,
                    e,
                    () -> "Cannot follow the drift issues of "
                            + repoContext.repo().name() + ". Trying again later.");
            stale.set(true);
            retryAt = now.plus(RETRY_DELAY);
        }
    }

    private void process(RepositoryClient client) throws IOException {

        if (stale.getAndSet(false)) {
            readComments(client);
        }
        List<PendingWrite> replies = new ArrayList<>();
        for (IssueCommand command : read()) {
            IssueCommand next = command.stage() == IssueCommand.Stage.DONE ? command : advance(command);
            if (!next.equals(command)) {
                save(next);
            }
            if (!next.reply().isEmpty()) {
                replies.add(new PendingWrite.IssueReply(next.issue(), next.reply()));
            }
        }
        if (!replies.isEmpty()) {
            repoContext.outbox().keepOnly(REPLY_OUTBOX, replies);
            repoContext
                    .outbox()
                    .deliver(
                            client,
                            Map.of(
                                    REPLY_OUTBOX,
                                    new ArrayList<>(repoContext.outbox().pending(REPLY_OUTBOX, replies))));
        }
    }

    private void readComments(RepositoryClient client) throws IOException {
        Map<Integer, String> keys = new HashMap<>();
        new DriftLog(repoContext.repo()).issues().forEach((key, number) -> keys.put(number, key));
        if (keys.isEmpty()) {
            return;
        }
        Instant now = repoContext.clock().instant();
        Instant since = Collections.max(List.of(repoContext.pullRequests().since(), readAt, now.minus(LOOK_BACK)));
        Set<Long> handled = read().stream().map(IssueCommand::comment).collect(Collectors.toSet());
        for (Map.Entry<Integer, List<IssueComment>> issue :
                client.otherComments().onIssues(DriftIssue.LABEL, since).entrySet()) {
            for (IssueComment comment : issue.getValue()) {
                if (keys.containsKey(issue.getKey())
                        && !comment.createdAt().isBefore(since)
                        && !handled.contains(comment.id())
                        && CommentCommands.isCommand(comment.body())) {
                    take(client, issue.getKey(), keys.get(issue.getKey()), comment);
                }
            }
        }
        readAt = now.minus(CLOCK_SKEW);
    }

    private void take(RepositoryClient client, int issue, String key, IssueComment comment) throws IOException {
        CommentCommand parsed = CommentCommand.parse(comment.body()).orElseThrow();
        boolean entitled =
                !client.users().isBotOrSelf(comment.author()) && client.users().canWrite(comment.author());
        Optional<String> problem = entitled
                ? problem(client, comment, parsed, key)
                : Optional.of("The author is no person with write access.");
        IssueCommand command = new IssueCommand(
                comment.id(),
                issue,
                key,
                comment.author(),
                comment.createdAt(),
                parsed.verb() == Verb.APPLY,
                IssueCommand.Stage.DONE,
                "",
                "",
                "");
        // Stored first, as a command is never handled twice.
        save(
                entitled
                        ? refused(command, problem.orElse("The command could not be taken up. Comment again."))
                        : command);
        repoContext.audit(
                comment.author(),
                entitled ? "command" : "command_ignored",
                issue,
                Map.of(
                        "comment",
                        String.valueOf(comment.id()),
                        "verb",
                        parsed.verb().toString(),
                        "stacks",
                        key,
                        "reason",
                        problem.orElse("")));
        if (problem.isEmpty()) {
            try {
                save(command.with(
                        IssueCommand.Stage.PLANNING,
                        applies.planFix(client, comment.author(), key),
                        "",
                        replies(command).planning()));
            } catch (DiagnosticException e) {
                save(refused(command, e.getMessage()));
            }
        }
    }

    private Optional<String> problem(RepositoryClient client, IssueComment comment, CommentCommand parsed, String key)
            throws IOException {
        if (Stream.of(Verb.PLAN, Verb.APPLY)
                .noneMatch(verb -> CommentCommand.parse("stackorder " + verb).equals(Optional.of(parsed)))) {
            return Optional.of(
                    "A drift issue takes \"stackorder plan\" and \"stackorder apply\", with nothing after them. Comment one of those.");
        }
        if (client.wasEdited(comment)) {
            return Optional.of("The comment was edited, and only an unedited one counts. Write it as a new comment.");
        }
        if (read().stream().anyMatch(other -> other.key().equals(key) && other.stage() != IssueCommand.Stage.DONE)) {
            return Optional.of("An earlier command on this issue is under way. Wait until it ends.");
        }
        return isExpired(comment.createdAt())
                ? Optional.of("The comment reached Jenkins more than an hour late. Comment again.")
                : Optional.empty();
    }

    private boolean isExpired(Instant commented) {
        return commented.plus(EXPIRY).isBefore(repoContext.clock().instant());
    }

    private IssueCommand advance(IssueCommand command) throws IOException {
        try {
            if (command.stage() == IssueCommand.Stage.PLANNED) {
                return requestApply(command);
            }
            boolean building = branchBuilds.open().stream()
                    .anyMatch(request -> request.id().equals(command.request()));
            BranchBuildRequests.Outcome outcome = branchBuilds.outcome(command.request());
            Optional<RunRecord> run = repoContext.repo().runs().find(outcome.run());
            if (run.isEmpty()) {
                return building ? command : refused(command, outcome.error());
            }
            if (command.stage() == IssueCommand.Stage.APPLYING) {
                return followApply(command, run.get());
            }
            // The build may still add checks to its plan.
            return building || !run.get().status().isOver() ? command : afterPlan(command, run.get());
        } catch (DiagnosticException e) {
            return refused(command, e.getMessage());
        }
    }

    private IssueCommand afterPlan(IssueCommand command, RunRecord plans) throws IOException {
        if (plans.status() != RunStatus.PLANNED) {
            return done(command, plans, "It did not succeed. Fix what its page shows, then comment again.");
        }
        if (plans.leavesNothingToApply()) {
            branchBuilds.add(Mode.DRIFT, Trigger.PUSH, command.actor(), List.of(command.key()));
            return done(command, plans, "It changes nothing. This issue closes when the next check finds no drift.");
        }
        return command.apply()
                ? requestApply(command.with(
                        IssueCommand.Stage.PLANNED,
                        "",
                        plans.id(),
                        replies(command).about(plans, "Its apply is next.")))
                : done(command, plans, "To apply it, comment `stackorder apply`.");
    }

    private IssueCommand requestApply(IssueCommand command) throws IOException {
        if (isExpired(command.at())) {
            return refused(command, "The apply could not begin within an hour. Comment again.");
        }
        if (branchBuilds.has(Mode.APPLY)) {
            return command;
        }
        String request = applies.requestApply(repoContext.repo().runs().get(command.plans()), command.actor());
        return command.with(IssueCommand.Stage.APPLYING, request, command.plans(), command.reply());
    }

    private IssueCommand followApply(IssueCommand command, RunRecord apply) throws IOException {
        if (apply.status().isOver()) {
            return done(
                    command,
                    apply,
                    apply.status() == RunStatus.APPLIED
                            ? "It is applied. This issue closes when the next check finds no drift."
                            : "It did not succeed, or was not approved. Its page says why. To try once more, comment `stackorder apply`.");
        }
        return command.with(
                command.stage(),
                command.request(),
                command.plans(),
                replies(command).about(apply, "Review the plan on that page, and approve it there."));
    }

    private IssueCommand done(IssueCommand command, RunRecord run, String next) throws IOException {
        return command.with(IssueCommand.Stage.DONE, "", "", replies(command).about(run, next));
    }

    private IssueCommand refused(IssueCommand command, String reason) throws IOException {
        return command.with(IssueCommand.Stage.DONE, "", "", replies(command).refused(reason));
    }

    private FixReplies replies(IssueCommand command) throws IOException {
        return new FixReplies(command.comment(), issues.jenkinsUrl());
    }

    private List<IssueCommand> read() throws IOException {
        return documents.read(DOCUMENT_NAME, Stored.class).map(Stored::commands).orElse(List.of());
    }

    /** A command is forgotten once it is done and too old to be read again. */
    private void save(IssueCommand command) throws IOException {
        Instant oldest = repoContext.clock().instant().minus(LOOK_BACK.multipliedBy(2));
        Stream<IssueCommand> others = read().stream()
                .filter(other -> other.comment() != command.comment()
                        && (other.stage() != IssueCommand.Stage.DONE
                                || other.at().isAfter(oldest)));
        documents.write(
                DOCUMENT_NAME,
                new Stored(Stream.concat(others, Stream.of(command)).toList()));
    }
}
