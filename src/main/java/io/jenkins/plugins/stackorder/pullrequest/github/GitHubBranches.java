package io.jenkins.plugins.stackorder.pullrequest.github;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.pullrequest.host.BranchRules;
import io.jenkins.plugins.stackorder.pullrequest.host.Branches;
import io.jenkins.plugins.stackorder.pullrequest.host.FailureKind;
import io.jenkins.plugins.stackorder.pullrequest.host.MergeGroup;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.Push;
import io.jenkins.plugins.stackorder.pullrequest.host.RequiredCheck;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.github.HttpException;

/**
 * Reads branch rules, pushes and the merge queue from GitHub, with no permission beyond those that the App has anyway.
 */
final class GitHubBranches implements Branches {
    private static final String PROTECTION = """
            query($owner: String!, $name: String!, $number: Int!) {
              repository(owner: $owner, name: $name) {
                pullRequest(number: $number) {
                  reviewDecision
                  baseRef { refUpdateRule { requiredApprovingReviewCount requiresCodeOwnerReviews } }
                }
              }
            }""";

    private static final String BRANCH_PROTECTION = """
            query($owner: String!, $name: String!, $ref: String!) {
              repository(owner: $owner, name: $name) {
                ref(qualifiedName: $ref) { refUpdateRule { requiredApprovingReviewCount requiresCodeOwnerReviews } }
              }
            }""";

    private final GitHubClient client;
    private final JsonApi api;

    GitHubBranches(GitHubClient client, JsonApi api) {
        this.client = client;
        this.api = api;
    }

    @Override
    public BranchRules rules(PullRequest pull) throws IOException {
        String[] name = client.repository().getFullName().split("/", 2);
        JsonNode review = api.query(PROTECTION, Map.of("owner", name[0], "name", name[1], "number", pull.number()))
                .at("/repository/pullRequest");
        if (!review.has("reviewDecision")) {
            throw new IOException("GitHub says nothing of the reviews of pull request " + pull.number());
        }
        return rules(pull.baseRef(), review.at("/baseRef/refUpdateRule"), decision(review.get("reviewDecision")));
    }

    @Override
    public BranchRules rules(String branch) throws IOException {
        String[] name = client.repository().getFullName().split("/", 2);
        JsonNode ref = api.query(
                        BRANCH_PROTECTION, Map.of("owner", name[0], "name", name[1], "ref", "refs/heads/" + branch))
                .at("/repository/ref");
        if (!ref.has("refUpdateRule")) {
            throw new IOException("GitHub says nothing of the protection of " + branch);
        }
        return rules(branch, ref.get("refUpdateRule"), BranchRules.Decision.NONE);
    }

    private BranchRules rules(String branch, JsonNode classic, BranchRules.Decision decision) throws IOException {
        int approvals = classic.path("requiredApprovingReviewCount").asInt();
        boolean codeOwners = classic.path("requiresCodeOwnerReviews").asBoolean();
        boolean lastPush = false;
        List<BranchRules.TeamReview> teams = new ArrayList<>();
        for (JsonNode rule : rulesets(branch)) {
            if (rule.path("type").asText().equals("pull_request")) {
                JsonNode parameters = rule.path("parameters");
                approvals = Math.max(
                        approvals,
                        parameters.path("required_approving_review_count").asInt());
                codeOwners |= parameters.path("require_code_owner_review").asBoolean();
                lastPush |= parameters.path("require_last_push_approval").asBoolean();
                parameters.path("required_reviewers").forEach(team -> teams.add(teamReview(team)));
            }
        }
        teams.removeIf(team -> team.approvals() == 0);
        return new BranchRules(approvals, codeOwners, lastPush, teams, decision);
    }

    @Override
    @Restricted(NoExternalUse.class)
    public List<RequiredCheck> requiredChecks(String branch) throws IOException {
        JsonNode classic = api.get("/repos/" + client.repository().getFullName() + "/branches/" + encode(branch))
                .at("/protection/required_status_checks/checks");
        return Stream.concat(
                        classic.valueStream().map(check -> requiredCheck(check, "app_id")),
                        rulesets(branch).stream()
                                .flatMap(rule -> rule.at("/parameters/required_status_checks")
                                        .valueStream())
                                .map(check -> requiredCheck(check, "integration_id")))
                .toList();
    }

    private static RequiredCheck requiredCheck(JsonNode check, String appField) {
        long app = check.path(appField).asLong();
        return new RequiredCheck(check.path("context").asText(), app > 0 ? String.valueOf(app) : "");
    }

    private static BranchRules.TeamReview teamReview(JsonNode json) {
        return new BranchRules.TeamReview(
                json.at("/reviewer/id").asLong(),
                json.path("minimum_approvals").asInt(),
                json.path("file_patterns").valueStream().map(JsonNode::asText).toList());
    }

    private static BranchRules.Decision decision(JsonNode json) {
        return json.isNull()
                ? BranchRules.Decision.NONE
                : Stream.of(BranchRules.Decision.values())
                        .filter(known -> known.name().equals(json.asText()))
                        .findAny()
                        .orElse(BranchRules.Decision.REVIEW_REQUIRED);
    }

    private List<JsonNode> rulesets(String branch) throws IOException {
        try {
            return api.list(path("/rules/branches/" + encode(branch) + "?"), items -> false);
        } catch (HttpException e) {
            // Only the message distinguishes a GitHub billing plan without rulesets from a denied read.
            if (e.getResponseCode() == 403 && FailureKind.describe(e).startsWith("Upgrade to GitHub")) {
                return List.of();
            }
            throw e;
        }
    }

    /** Empty if GitHub does not list the push, as for a moment after it. */
    @Override
    public Optional<Push> pushOfHead(PullRequest pull) throws IOException {
        if (pull.fork() || pull.headRef().isEmpty()) {
            return Optional.empty();
        }
        List<JsonNode> pushes = pushesUpToHead(
                        pull,
                        api.list(
                                path("/activity?ref=" + encode("refs/heads/" + pull.headRef()) + "&"),
                                items -> pushesUpToHead(pull, items).anyMatch(GitHubBranches::createsBranch)))
                .toList();
        if (pushes.isEmpty()) {
            return Optional.empty();
        }
        Instant at =
                OffsetDateTime.parse(pushes.get(0).path("timestamp").asText()).toInstant();
        for (JsonNode push : pushes) {
            String login = push.at("/actor/login").asText("");
            if (!login.isEmpty() && !client.users().isBotOrSelf(login)) {
                return Optional.of(new Push(at, login));
            }
            if (createsBranch(push)) {
                break;
            }
        }
        return Optional.of(new Push(at, ""));
    }

    /** The branch that a pull request's stack goes into, or empty if it is in none. */
    String stackBase(int pull) throws IOException {
        return api.get("/repos/" + client.repository().getFullName() + "/pulls/" + pull)
                .at("/stack/base/ref")
                .asText("");
    }

    @Override
    public int mergedPull(String branch, String commit) throws IOException {
        return api.list(path("/commits/" + commit + "/pulls?"), items -> false).stream()
                .filter(pull -> pull.hasNonNull("merged_at")
                        && pull.at("/base/ref").asText().equals(branch))
                .mapToInt(pull -> pull.path("number").asInt())
                .findFirst()
                .orElse(0);
    }

    @Override
    public Map<String, String> pushers(String branch) throws IOException {
        Map<String, String> pushers = new HashMap<>();
        api.list(path("/activity?ref=" + encode("refs/heads/" + branch) + "&"), items -> !items.isEmpty())
                .forEach(push -> pushers.putIfAbsent(
                        push.path("after").asText(), push.at("/actor/login").asText("")));
        return pushers;
    }

    @Override
    public List<MergeGroup> mergeQueue(String branch) throws IOException {
        String prefix = "heads/gh-readonly-queue/" + branch + "/";
        Pattern name = Pattern.compile(Pattern.quote("refs/" + prefix) + "pr-(\\d{1,9})-([0-9a-f]{40})");
        List<MergeGroup> groups = new ArrayList<>();
        for (JsonNode ref : api.list(
                "/repos/" + client.repository().getFullName() + "/git/matching-refs/" + encode(prefix + "pr-"),
                items -> false)) {
            Matcher match = name.matcher(ref.path("ref").asText());
            if (match.matches()) {
                groups.add(new MergeGroup(
                        Integer.parseInt(match.group(1)),
                        match.group(2),
                        ref.at("/object/sha").asText()));
            }
        }
        return groups;
    }

    private static Stream<JsonNode> pushesUpToHead(PullRequest pull, List<JsonNode> newestFirst) {
        return newestFirst.stream().dropWhile(push -> !isPushOfHead(push, pull));
    }

    private static boolean isPushOfHead(JsonNode push, PullRequest pull) {
        return push.path("after").asText().equals(pull.head());
    }

    private static boolean createsBranch(JsonNode push) {
        return push.path("activity_type").asText().equals("branch_creation");
    }

    private String path(String rest) throws IOException {
        return "/repos/" + client.repository().getFullName() + rest + "per_page=" + GitHubClient.PAGE_SIZE;
    }

    private static String encode(String ref) {
        return URLEncoder.encode(ref, UTF_8).replace("+", "%20").replace("%2F", "/");
    }
}
