package io.jenkins.plugins.stackorder.pullrequest.github;

import com.fasterxml.jackson.databind.JsonNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.pullrequest.host.FailureKind;
import io.jenkins.plugins.stackorder.pullrequest.host.IssueComment;
import io.jenkins.plugins.stackorder.pullrequest.host.OtherComments;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryWriter;
import io.jenkins.plugins.stackorder.pullrequest.host.Review;
import io.jenkins.plugins.stackorder.pullrequest.host.Trees;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.kohsuke.github.GHIssueComment;
import org.kohsuke.github.GHIssueState;
import org.kohsuke.github.GHPullRequest;
import org.kohsuke.github.GHPullRequestReview;
import org.kohsuke.github.GHRepository;
import org.kohsuke.github.GHTag;
import org.kohsuke.github.GHUser;
import org.kohsuke.github.GitHub;

/** Reads one repository through GitHub's API. It connects on first use. */
final class GitHubClient implements RepositoryClient {
    static final int PAGE_SIZE = 100;

    /** GitHub can answer 404 for a pull request that it has just announced. */
    private static final List<Duration> RETRY_DELAYS =
            List.of(Duration.ofMillis(200), Duration.ofMillis(800), Duration.ofSeconds(2));

    private static final String LAST_EDIT = """
            query($owner: String!, $name: String!, $id: ID!) {
              repository(owner: $owner, name: $name) { id }
              node(id: $id) { ... on IssueComment { lastEditedAt } }
            }""";

    private final GitHubConnection connection;
    private final String name;
    private final Map<Integer, GHPullRequest> pulls = new HashMap<>();
    private final GitHubUsers users = new GitHubUsers(this);

    @CheckForNull
    private GitHub github;

    @CheckForNull
    private GHRepository repository;

    GitHubClient(GitHubConnection connection, String name) {
        this.connection = connection;
        this.name = connection.nameOf(name);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public GitHubUsers users() {
        return users;
    }

    @Override
    public GitHubBranches branches() {
        return new GitHubBranches(this, new JsonApi(connection));
    }

    @Override
    public Trees trees() {
        return new GitHubTrees(this);
    }

    @Override
    public OtherComments otherComments() {
        return new GitHubOtherComments(this);
    }

    @Override
    public RepositoryWriter writer() {
        return new GitHubWriter(this);
    }

    @Override
    public FailureKind classify(Exception failure) {
        return GitHubFailures.classify(failure);
    }

    Set<String> mergeBots() {
        return connection.mergeBots();
    }

    boolean isApp() {
        return connection.isApp();
    }

    GitHub github() throws IOException {
        if (github == null) {
            github = connection.open();
        }
        return github;
    }

    GHRepository repository() throws IOException {
        if (repository == null) {
            repository = github().getRepository(name);
        }
        return repository;
    }

    @Override
    public String defaultBranch() throws IOException {
        return repository().getDefaultBranch();
    }

    @Override
    public String branchHead(String branch) throws IOException {
        return repository().getRef("heads/" + branch).getObject().getSha();
    }

    @Override
    public Optional<String> firstParent(String commit) throws IOException {
        return repository().getCommit(commit).getParentSHA1s().stream().findFirst();
    }

    @Override
    public String mergeBase(String base, String head) throws IOException {
        return repository().getCompare(base, head).getMergeBaseCommit().getSHA1();
    }

    @Override
    public Map<Integer, Instant> openPulls() throws IOException {
        Map<Integer, Instant> open = new TreeMap<>();
        for (GHPullRequest pull : PagedLists.all(
                repository().queryPullRequests().state(GHIssueState.OPEN).list(), "open pull requests")) {
            open.put(pull.getNumber(), pull.getUpdatedAt().toInstant());
        }
        return open;
    }

    @Override
    public PullRequest pull(int number) throws IOException {
        pulls.remove(number);
        GHPullRequest pull = ghPullRequest(number);
        boolean open = pull.getState() == GHIssueState.OPEN;
        Boolean mergeable = open ? pull.getMergeable() : null;
        boolean merged = pull.isMerged();
        GHRepository origin = pull.getHead().getRepository();
        Date closedAt = pull.getClosedAt();
        return new PullRequest(
                number,
                login(pull.getUser()),
                merged ? PullRequest.State.MERGED : open ? PullRequest.State.OPEN : PullRequest.State.CLOSED,
                pull.getHead().getSha(),
                pull.getBase().getRef(),
                pull.getBase().getSha(),
                origin == null
                        || !origin.getFullName().equalsIgnoreCase(repository().getFullName()),
                mergeable == null
                        ? PullRequest.Mergeable.UNKNOWN
                        : mergeable ? PullRequest.Mergeable.YES : PullRequest.Mergeable.NO,
                merged ? Objects.toString(pull.getMergeCommitSha(), "") : "",
                merged ? login(pull.getMergedBy()) : "",
                open || closedAt == null ? Instant.EPOCH : closedAt.toInstant(),
                pull.getUpdatedAt().toInstant(),
                pull.getHead().getRef(),
                pull.isDraft(),
                open && !pull.getBase().getRef().equals(defaultBranch())
                        ? branches().stackBase(number)
                        : "");
    }

    @Override
    public boolean hasPull(int number) throws IOException {
        repository();
        try {
            ghPullRequest(number);
            return true;
        } catch (FileNotFoundException e) {
            return false;
        }
    }

    @Override
    public Map<String, String> tags(String repo) throws IOException {
        Map<String, String> tags = new TreeMap<>();
        for (GHTag tag : PagedLists.all(github().getRepository(repo).listTags(), "tags")) {
            tags.put(tag.getName(), tag.getCommit().getSHA1());
        }
        return tags;
    }

    /** Gives GitHub a few seconds to find out whether the pull request has conflicts. */
    @Override
    public PullRequest.Mergeable mergeable(PullRequest pull) throws IOException {
        PullRequest.Mergeable known = pull.mergeable();
        for (int i = 0; known == PullRequest.Mergeable.UNKNOWN && i < RETRY_DELAYS.size(); i++) {
            pause(RETRY_DELAYS.get(i));
            known = pull(pull.number()).mergeable();
        }
        return known;
    }

    GHPullRequest ghPullRequest(int number) throws IOException {
        GHRepository repo = repository();
        for (int attempt = 0; !pulls.containsKey(number); attempt++) {
            try {
                pulls.put(number, repo.getPullRequest(number));
            } catch (FileNotFoundException e) {
                if (attempt == RETRY_DELAYS.size()) {
                    throw e;
                }
                pause(RETRY_DELAYS.get(attempt));
            }
        }
        return pulls.get(number);
    }

    @Override
    public List<IssueComment> comments(int number) throws IOException {
        return convert(ghComments(number));
    }

    static List<IssueComment> convert(List<GHIssueComment> listed) throws IOException {
        List<IssueComment> comments = new ArrayList<>();
        for (GHIssueComment comment : listed) {
            comments.add(new IssueComment(
                    comment.getId(),
                    comment.getNodeId(),
                    author(comment),
                    Objects.toString(comment.getBody(), ""),
                    comment.getCreatedAt().toInstant(),
                    comment.getUpdatedAt().after(comment.getCreatedAt())));
        }
        return comments;
    }

    List<GHIssueComment> ghComments(int number) throws IOException {
        return PagedLists.all(ghPullRequest(number).listComments(), "comments");
    }

    /** The method that replaces this one makes a request for each author. */
    @SuppressWarnings("deprecation")
    static String author(GHIssueComment comment) {
        return comment.getUserName();
    }

    @Override
    public List<Review> reviews(int number) throws IOException {
        List<Review> reviews = new ArrayList<>();
        for (GHPullRequestReview review : PagedLists.all(ghPullRequest(number).listReviews(), "reviews")) {
            Optional<Review.Verdict> verdict = Stream.of(Review.Verdict.values())
                    .filter(candidate -> candidate.name().equals(String.valueOf(review.getState())))
                    .findFirst();
            GHUser user = verdict.isPresent() ? review.getUser() : null;
            if (user != null) {
                reviews.add(new Review(
                        user.getLogin(),
                        Objects.toString(user.getEmail(), ""),
                        verdict.get(),
                        Objects.toString(review.getCommitId(), ""),
                        Optional.ofNullable(review.getSubmittedAt())
                                .map(Date::toInstant)
                                .orElse(Instant.EPOCH)));
            }
        }
        return reviews;
    }

    private static String login(@CheckForNull GHUser user) {
        return user == null ? "" : user.getLogin();
    }

    private static void pause(Duration duration) throws InterruptedIOException {
        try {
            Thread.sleep(duration.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("Interrupted while waiting for GitHub");
        }
    }

    @Override
    public void close() {
        if (github != null) {
            connection.release(github);
        }
    }

    /** GitHub can stamp a new comment as updated a second after it was made, and only GraphQL tells that from an edit. */
    @Override
    public boolean wasEdited(IssueComment issueComment) throws IOException {
        if (!issueComment.updated()) {
            return false;
        }
        String[] parts = repository().getFullName().split("/", 2);
        JsonNode comment = new JsonApi(connection)
                .query(LAST_EDIT, Map.of("owner", parts[0], "name", parts[1], "id", issueComment.nodeId()))
                .path("node");
        return !comment.path("lastEditedAt").isNull();
    }
}
