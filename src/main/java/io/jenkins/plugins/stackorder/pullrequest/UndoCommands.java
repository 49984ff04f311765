package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.RunCancellation;
import io.jenkins.plugins.stackorder.pullrequest.command.CommentCommand;
import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.pullrequest.host.IssueComment;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.pullrequest.report.Replies;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.support.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Carries out a pull request's {@code rollback} and {@code cancel} comments. */
final class UndoCommands {
    private final RepositoryContext repoContext;
    private final int number;

    UndoCommands(RepositoryContext repoContext, int number) {
        this.repoContext = repoContext;
        this.number = number;
    }

    /** Asks for a build of the default branch that plans the rollback. */
    void rollback(RepositoryClient client, IssueComment comment, CommentCommand command) throws IOException {
        requireNoKeys(command);
        PullRequestState pullState = repoContext.pullState(number);
        PullRequest pull = pullState.pull();
        String branch = client.defaultBranch();
        if (pull.state() == PullRequest.State.MERGED && pull.baseRef().equals(branch)) {
            throw new Refusal(
                    "The pull request is merged, so " + branch + " has its change. Revert it in another pull request.");
        }
        if (pullState.applying()) {
            throw new Refusal(
                    "An apply of this pull request is under way. Wait until it ends, or comment \"stackorder cancel\".");
        }
        RollbackStacks stacks = new RollbackStacks(repoContext.repo(), pullState);
        if (stacks.changed().isEmpty()) {
            throw new Refusal("No stack has changes that this pull request applied, so there is nothing to roll back.");
        }
        if (!pull.baseRef().equals(branch)) {
            throw new Refusal("The pull request is no longer into " + branch + ". Change its base back, or comment"
                    + " \"stackorder unlock\" and apply the code of " + branch + " in another pull request.");
        }
        BuildRequest buildRequest = repoContext
                .newBuildRequest(Verb.ROLLBACK, Trigger.COMMENT, comment.author(), pull, List.of(), comment.id())
                .withRunAndCommit("", client.branchHead(branch));
        repoContext.pullRequests().update(number, pullRecord -> pullRecord.with(buildRequest));
    }

    /** Stops the pull request's runs, and withdraws what it has asked for and no build has begun. */
    void cancel(IssueComment comment, CommentCommand command) throws IOException {
        requireNoKeys(command);
        List<String> stopped = repoContext.repo().exclusively(() -> {
            PullRequestState pullState = repoContext.pullState(number);
            List<String> sentences = new ArrayList<>();
            if (new ApplyQueue(repoContext).leave(number)) {
                sentences.add("The apply has left the queue.");
            }
            for (BuildRequest buildRequest : pullState.pullRecord().buildRequests()) {
                repoContext.pullRequests().update(number, known -> known.without(buildRequest));
                sentences.add("The request to " + buildRequest.verb() + " is withdrawn.");
            }
            for (RunRecord run : Lists.concat(
                    pullState.applies(),
                    Stream.ofNullable(pullState.lastPlanRun()).toList())) {
                if (!run.status().isOver()) {
                    new RunCancellation(repoContext.repo()).cancel(run.id(), comment.author());
                    sentences.add("The " + run.mode()
                            + " starts nothing more, and each tool that is running is interrupted and waited for.");
                }
            }
            return sentences;
        });
        if (stopped.isEmpty()) {
            throw new Refusal("No plan or apply of this pull request is under way.");
        }
        repoContext.postComment(
                number, Replies.plain(String.valueOf(comment.id()), "Cancelled.", String.join(" ", stopped)));
    }

    private static void requireNoKeys(CommentCommand command) {
        if (!command.keys().isEmpty()) {
            throw new Refusal(
                    "It is about the whole pull request. Comment \"stackorder " + command.verb() + "\" with no keys.");
        }
    }
}
