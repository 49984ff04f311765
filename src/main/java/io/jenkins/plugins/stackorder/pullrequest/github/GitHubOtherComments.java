package io.jenkins.plugins.stackorder.pullrequest.github;

import io.jenkins.plugins.stackorder.pullrequest.host.IssueComment;
import io.jenkins.plugins.stackorder.pullrequest.host.OtherComments;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.kohsuke.github.GHDirection;
import org.kohsuke.github.GHIssue;
import org.kohsuke.github.GHIssueState;
import org.kohsuke.github.GHPullRequest;
import org.kohsuke.github.GHPullRequestQueryBuilder;
import org.kohsuke.github.GHPullRequestReview;
import org.kohsuke.github.GHUser;

/** Finds comments in reviews and on closed pull requests. It looks at no more than the 200 that were updated last. */
final class GitHubOtherComments implements OtherComments {
    private static final int PAGE_SIZE = 20;
    private static final int MAX_PULLS = 200;

    private final GitHubClient client;

    GitHubOtherComments(GitHubClient client) {
        this.client = client;
    }

    @Override
    public List<Integer> closedPullsUpdatedSince(Instant since) throws IOException {
        List<Integer> touched = new ArrayList<>();
        for (GHPullRequest pull : client.repository()
                .queryPullRequests()
                .state(GHIssueState.CLOSED)
                .sort(GHPullRequestQueryBuilder.Sort.UPDATED)
                .direction(GHDirection.DESC)
                .list()
                .withPageSize(PAGE_SIZE)) {
            if (pull.getUpdatedAt().toInstant().isBefore(since) || touched.size() == MAX_PULLS) {
                break;
            }
            touched.add(pull.getNumber());
        }
        return touched;
    }

    @Override
    public List<IssueComment> reviewBodies(int number, Predicate<String> wanted) throws IOException {
        List<IssueComment> comments = new ArrayList<>();
        for (GHPullRequestReview review :
                PagedLists.all(client.ghPullRequest(number).listReviews(), "reviews")) {
            String text = Objects.toString(review.getBody(), "");
            Date submitted = review.getSubmittedAt();
            GHUser user = wanted.test(text) ? review.getUser() : null;
            if (user != null && submitted != null) {
                comments.add(
                        new IssueComment(-review.getId(), "", user.getLogin(), text, submitted.toInstant(), false));
            }
        }
        return comments;
    }

    @Override
    public Map<Integer, List<IssueComment>> onIssues(String label, Instant since) throws IOException {
        Map<Integer, List<IssueComment>> comments = new TreeMap<>();
        for (GHIssue issue : PagedLists.all(
                client.repository()
                        .queryIssues()
                        .label(label)
                        .state(GHIssueState.OPEN)
                        .since(since.toEpochMilli())
                        .list(),
                "open issues")) {
            if (!issue.isPullRequest() && issue.getCommentsCount() > 0) {
                comments.put(issue.getNumber(), GitHubClient.convert(PagedLists.all(issue.listComments(), "comments")));
            }
        }
        return comments;
    }
}
