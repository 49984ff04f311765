package io.jenkins.plugins.stackorder.pullrequest.github;

import io.jenkins.plugins.stackorder.pullrequest.host.CheckRun;
import io.jenkins.plugins.stackorder.pullrequest.host.FailureKind;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryWriter;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.kohsuke.github.GHCheckRun;
import org.kohsuke.github.GHCheckRunBuilder;
import org.kohsuke.github.GHCommitState;
import org.kohsuke.github.GHIssue;
import org.kohsuke.github.GHIssueComment;
import org.kohsuke.github.GHIssueState;
import org.kohsuke.github.GHIssueStateReason;
import org.kohsuke.github.GHPullRequest;
import org.kohsuke.github.ReactionContent;

/** Writes check runs as an App, and commit statuses as anybody else. */
final class GitHubWriter implements RepositoryWriter {
    private static final int DESCRIPTION_BYTES = 140;

    private final GitHubClient client;

    GitHubWriter(GitHubClient client) {
        this.client = client;
    }

    @Override
    public void upsertComment(int pull, String body) throws IOException {
        comment(client.ghPullRequest(pull), body);
    }

    @Override
    public void upsertIssueComment(int issue, String body) throws IOException {
        comment(client.repository().getIssue(issue), body);
    }

    private void comment(GHIssue issue, String body) throws IOException {
        Optional<String> marker = body.lines().findFirst();
        for (GHIssueComment comment : PagedLists.all(issue.listComments(), "comments")) {
            if (Objects.toString(comment.getBody(), "").lines().findFirst().equals(marker)
                    && client.users().isSelf(GitHubClient.author(comment))) {
                comment.update(body);
                return;
            }
        }
        issue.comment(body);
    }

    @Override
    public int openIssue(int number, String label, String title, String body) throws IOException {
        Optional<GHIssue> issue = findIssue(number, label, body);
        if (issue.isEmpty()) {
            return client.repository()
                    .createIssue(title)
                    .body(body)
                    .label(label)
                    .create()
                    .getNumber();
        }
        issue.get().setBody(body);
        return issue.get().getNumber();
    }

    @Override
    public int closeIssue(int number, String label, String comment) throws IOException {
        Optional<GHIssue> issue = findIssue(number, label, comment);
        if (issue.isPresent()) {
            comment(issue.get(), comment);
            issue.get().close(GHIssueStateReason.COMPLETED);
        }
        return issue.map(GHIssue::getNumber).orElse(0);
    }

    private Optional<GHIssue> findIssue(int number, String label, String text) throws IOException {
        try {
            GHIssue known = number == 0 ? null : client.repository().getIssue(number);
            // GitHub redirects to an issue that was transferred to another repository.
            if (known != null
                    && known.getState() == GHIssueState.OPEN
                    && String.valueOf(known.getUrl()).equals(client.repository().getUrl() + "/issues/" + number)) {
                return Optional.of(known);
            }
        } catch (IOException e) {
            // Somebody may have deleted it.
            if (GitHubFailures.classify(e) != FailureKind.DENIED) {
                throw e;
            }
        }
        for (GHIssue issue : PagedLists.all(
                client.repository()
                        .queryIssues()
                        .label(label)
                        .state(GHIssueState.OPEN)
                        .list(),
                "open issues")) {
            if (!issue.isPullRequest()
                    && Objects.toString(issue.getBody(), "")
                            .lines()
                            .findFirst()
                            .equals(text.lines().findFirst())
                    && client.users().isSelf(issue.getUser().getLogin())) {
                return Optional.of(issue);
            }
        }
        return Optional.empty();
    }

    @Override
    public void addReaction(int pull, long commentId, String content) throws IOException {
        for (GHIssueComment comment : client.ghComments(pull)) {
            if (comment.getId() == commentId) {
                comment.createReaction(ReactionContent.forContent(content));
            }
        }
    }

    @Override
    public long writeCheck(CheckRun check, long id) throws IOException {
        if (!client.isApp()) {
            writeCommitStatus(check);
            return 0;
        }
        if (id != 0) {
            try {
                return send(client.repository().updateCheckRun(id), check);
            } catch (FileNotFoundException e) {
                return writeCheck(check, 0);
            }
        }
        return send(client.repository().createCheckRun(check.name(), check.sha()), check);
    }

    private static long send(GHCheckRunBuilder run, CheckRun check) throws IOException {
        if (check.result() == CheckRun.Result.PENDING) {
            run.withStatus(GHCheckRun.Status.IN_PROGRESS);
        } else {
            run.withStatus(GHCheckRun.Status.COMPLETED)
                    .withConclusion(
                            switch (check.result()) {
                                case SUCCESS -> GHCheckRun.Conclusion.SUCCESS;
                                case NEUTRAL -> GHCheckRun.Conclusion.NEUTRAL;
                                case ACTION_REQUIRED -> GHCheckRun.Conclusion.ACTION_REQUIRED;
                                case WITHDRAWN -> GHCheckRun.Conclusion.CANCELLED;
                                default -> GHCheckRun.Conclusion.FAILURE;
                            });
        }
        if (!check.url().isEmpty()) {
            run.withDetailsURL(check.url());
        }
        return run.add(new GHCheckRunBuilder.Output(check.title(), check.summary()))
                .create()
                .getId();
    }

    private void writeCommitStatus(CheckRun check) throws IOException {
        GHCommitState state =
                switch (check.result()) {
                    case PENDING, ACTION_REQUIRED, WITHDRAWN -> GHCommitState.PENDING;
                    case SUCCESS, NEUTRAL -> GHCommitState.SUCCESS;
                    case FAILURE -> GHCommitState.FAILURE;
                };
        // A description may hold no character outside the Basic Multilingual Plane.
        String description = CheckRun.truncate(check.title().replaceAll("[^\\x00-\\uFFFF]", "?"), DESCRIPTION_BYTES);
        client.repository()
                .createCommitStatus(
                        check.sha(), state, check.url().isEmpty() ? null : check.url(), description, check.name());
    }

    /** GitHub refuses unless the pull request's head is still this commit. */
    @Override
    public void merge(int pull, String head, String method) throws IOException {
        client.ghPullRequest(pull)
                .merge(null, head, GHPullRequest.MergeMethod.valueOf(method.toUpperCase(Locale.ROOT)));
    }
}
