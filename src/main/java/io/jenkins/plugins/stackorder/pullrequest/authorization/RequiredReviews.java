package io.jenkins.plugins.stackorder.pullrequest.authorization;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.lifecycle.RefusalReason;
import io.jenkins.plugins.stackorder.lifecycle.Remedy;
import io.jenkins.plugins.stackorder.pullrequest.changes.Commits;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.changes.PullRequestChanges;
import io.jenkins.plugins.stackorder.pullrequest.host.BranchRules;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.Push;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.record.PlanHistory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Checks a pull request's state and reviews before an apply. It requires all that the base branch's rules require of a
 * merge, and what the configuration adds.
 */
@Restricted(NoExternalUse.class)
public final class RequiredReviews {
    private final Commits commits;
    private final RepositoryClient client;
    private final DefaultBranchPolicy policy;
    private final PullRequest pull;
    private final PlanHistory history;
    private final RootConfig.PullRequestSettings config;
    private final BranchRules rules;
    private final Optional<Push> push;
    private final boolean excludesPusher;
    private final List<RefusalReason> refusalReasons = new ArrayList<>();

    public RequiredReviews(Commits commits, DefaultBranchPolicy policy, PullRequest pull, PlanHistory history)
            throws IOException {
        this.commits = commits;
        this.client = commits.client();
        this.policy = policy;
        this.pull = pull;
        this.history = history;
        this.config = policy.config().pullRequests();
        this.rules = client.branches().rules(pull);
        this.push = client.branches().pushOfHead(pull);
        // On a bot's branch, whoever pushes is the author in all but name.
        this.excludesPusher =
                rules.lastPush() || config.fourEyes() || client.users().isBotOrSelf(pull.author());
    }

    /** Whether any approval is needed, so that only a plan which somebody has seen may be applied. */
    public boolean areRequired() {
        return new RequiredApprovals(config, rules).any();
    }

    int required() {
        return new RequiredApprovals(config, rules).count();
    }

    private String pusher() {
        return push.map(Push::person).orElse("");
    }

    /** Those who may not ask for the apply. */
    public List<String> excludedRequesters() {
        return config.fourEyes() ? authorAndPusher() : List.of();
    }

    public List<String> authorAndPusher() {
        return Stream.of(pull.author(), pusher())
                .filter(login -> !login.isEmpty())
                .distinct()
                .toList();
    }

    /**
     * @param requester null if nobody has asked yet
     * @param pullChanges null when there is no plan, and so no stacks either
     */
    public List<RefusalReason> check(
            @CheckForNull String requester, @CheckForNull PullRequestChanges pullChanges, Collection<String> stacks)
            throws IOException {
        checkPullState();
        if (requester != null && excludedRequesters().stream().anyMatch(requester::equalsIgnoreCase)) {
            addRefusal(
                    "apply.four_eyes is on, and " + requester
                            + (requester.equalsIgnoreCase(pull.author()) ? " is the author" : " pushed last")
                            + ". Somebody else must ask for the apply.",
                    Remedy.Kind.OTHER_REQUESTER.byAnybody());
        }
        if (push.isEmpty() && pull.open() && !pull.fork() && (config.fourEyes() || (excludesPusher && areRequired()))) {
            addRefusal(
                    "GitHub does not list who pushed this commit. Ask again in a moment; if that does not help, push a new commit.",
                    Remedy.Kind.PUSH.byAnybody());
        }
        Reviews reviews = reviews(stacks);
        int before = refusalReasons.size();
        checkReviews(reviews);
        if (pullChanges != null) {
            refusalReasons.addAll(new OwnerReviews(commits, policy, pull, reviews, pullChanges, stacks).check(rules));
        }
        if (refusalReasons.size() == before) {
            checkReviewDecision();
        }
        return refusalReasons;
    }

    /**
     * Checks whether a merged pull request's plan grew after its reviews, which GitHub does not check. It can get no
     * more reviews, so a reviewer's command counts as an approval.
     *
     * @param commenter who asked for the apply in a comment; empty if the merge itself did
     */
    public List<RefusalReason> checkMerged(
            String commenter, @CheckForNull PullRequestChanges pullChanges, Collection<String> stacks)
            throws IOException {
        Reviews reviews = reviews(stacks);
        if (needsReapproval(reviews, pullChanges, stacks)
                && (commenter.isEmpty() || authorAndPusher().stream().anyMatch(commenter::equalsIgnoreCase))) {
            addRefusal(
                    reviews.explainIgnoredApprovals().strip() + " Somebody with write access other than "
                            + String.join(" and ", authorAndPusher())
                            + " must review the plan and comment \"stackorder apply\".",
                    Remedy.Kind.OTHER_REQUESTER.by(reviews.approversOfSmallerPlan()));
        }
        return refusalReasons;
    }

    /** How the plan has grown since approvals that it needs; empty if it has not. */
    public String describeGrowth(PullRequestChanges pullChanges, Collection<String> stacks) throws IOException {
        Reviews reviews = reviews(stacks);
        return needsReapproval(reviews, pullChanges, stacks)
                ? reviews.explainIgnoredApprovals().strip()
                : "";
    }

    private boolean needsReapproval(
            Reviews reviews, @CheckForNull PullRequestChanges pullChanges, Collection<String> stacks)
            throws IOException {
        return !reviews.approversOfSmallerPlan().isEmpty() && lacksApprovals(reviews, pullChanges, stacks);
    }

    private boolean lacksApprovals(
            Reviews reviews, @CheckForNull PullRequestChanges pullChanges, Collection<String> stacks)
            throws IOException {
        return reviews.approvals().size() < required()
                || (pullChanges != null
                        && !new OwnerReviews(commits, policy, pull, reviews, pullChanges, stacks)
                                .check(rules)
                                .isEmpty());
    }

    /**
     * How many people must approve the apply of a merged pull request in Jenkins, as it can get no more reviews on
     * GitHub.
     *
     * @param onMerge whether GitHub enforced its reviews at the merge, so that only their number, and what the
     *     configuration adds, is checked
     * @param hasOtherChanges whether the stacks also have changes that are not this pull request's
     */
    public int neededInJenkins(
            boolean onMerge,
            boolean hasOtherChanges,
            @CheckForNull PullRequestChanges pullChanges,
            Collection<String> stacks)
            throws IOException {
        // checkMerged handles a plan that has grown.
        Reviews reviews = reviews(List.of());
        boolean lacking = onMerge
                ? reviews.approvalsOfAnyCommit() < required()
                        || (config.requireCodeownerReview() && lacksApprovals(reviews, pullChanges, stacks))
                : !reviews.changeRequesters().isEmpty() || lacksApprovals(reviews, pullChanges, stacks);
        return lacking || (hasOtherChanges && areRequired()) ? Math.max(1, required()) : 0;
    }

    private Reviews reviews(Collection<String> stacks) throws IOException {
        return new Reviews(
                client,
                pull,
                push.map(Push::at).orElse(history.seenAt()),
                excludesPusher ? pusher() : "",
                history,
                history.latest().only(Set.copyOf(stacks)));
    }

    private void checkPullState() {
        if (pull.state() == PullRequest.State.MERGED) {
            addRefusal(
                    "The pull request is merged into " + pull.baseRef() + ". Open one into " + policy.branch() + ".",
                    Remedy.Kind.OPEN_ANOTHER.byAnybody());
            return;
        }
        if (!pull.open()) {
            addRefusal("The pull request is closed. Reopen it.", Remedy.Kind.REOPEN.byAnybody());
            return;
        }
        if (pull.draft()) {
            addRefusal("The pull request is a draft. Mark it as ready for review.", Remedy.Kind.MARK_READY.byAnybody());
        }
        if (!pull.baseRef().equals(policy.branch())) {
            addRefusal(
                    "The pull request is into " + pull.baseRef() + ", and only one into " + policy.branch()
                            + " is applied. Change its base.",
                    Remedy.Kind.CHANGE_BASE.byAnybody());
        }
    }

    private void checkReviews(Reviews reviews) {
        if (!reviews.changeRequesters().isEmpty()) {
            addRefusal(
                    String.join(" and ", reviews.changeRequesters())
                            + " asked for changes. Get their approval, or have that review dismissed.",
                    Remedy.Kind.SATISFY_REVIEWERS.by(reviews.changeRequesters()));
        }
        if (reviews.approvals().size() < required()) {
            addRefusal(
                    "Commit " + pull.head().substring(0, 7) + " has "
                            + reviews.approvals().size() + " of " + required()
                            + " required approvals"
                            + (required() > config.requireApprovals() ? ", by the rules of " + pull.baseRef() : "")
                            + "."
                            + reviews.explainIgnoredApprovals()
                            + " Ask somebody with write access, other than the author"
                            + (excludesPusher && authorAndPusher().size() > 1 ? " and " + pusher() : "")
                            + ", to approve this commit.",
                    Remedy.Kind.APPROVE.by(reviews.approversOfSmallerPlan()));
        }
    }

    /** GitHub's review decision also covers rules that its API does not list. */
    private void checkReviewDecision() {
        if (rules.decision() == BranchRules.Decision.CHANGES_REQUESTED) {
            addRefusal(
                    "GitHub says that a reviewer asked for changes. Get their approval, or have that review dismissed.",
                    Remedy.Kind.SATISFY_REVIEWERS.byAnybody());
        } else if (rules.decision() == BranchRules.Decision.REVIEW_REQUIRED) {
            addRefusal(
                    "The rules of " + pull.baseRef()
                            + " want a further review, such as one of the last push. Get the approval that GitHub's merge box asks for.",
                    Remedy.Kind.APPROVE.byAnybody());
        }
    }

    private void addRefusal(String reason, Remedy remedy) {
        refusalReasons.add(new RefusalReason(RefusalReason.Layer.APPROVALS, List.of(), reason, remedy));
    }
}
