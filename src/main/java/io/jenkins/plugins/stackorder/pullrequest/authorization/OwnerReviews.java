package io.jenkins.plugins.stackorder.pullrequest.authorization;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.lifecycle.RefusalReason;
import io.jenkins.plugins.stackorder.lifecycle.Remedy;
import io.jenkins.plugins.stackorder.pullrequest.changes.Commits;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.changes.ManagedConfigOwnership;
import io.jenkins.plugins.stackorder.pullrequest.changes.PullRequestChanges;
import io.jenkins.plugins.stackorder.pullrequest.host.BranchRules;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.host.Review;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** The approvals that have to come from certain people: code owners, and the teams that a ruleset names. */
final class OwnerReviews {
    private final Commits commits;
    private final RepositoryClient client;
    private final DefaultBranchPolicy policy;
    private final PullRequest pull;
    private final Reviews reviews;
    private final PullRequestChanges pullChanges;
    private final Collection<String> stacks;
    private final List<RefusalReason> refusalReasons = new ArrayList<>();

    OwnerReviews(
            Commits commits,
            DefaultBranchPolicy policy,
            PullRequest pull,
            Reviews reviews,
            PullRequestChanges pullChanges,
            Collection<String> stacks) {
        this.commits = commits;
        this.client = commits.client();
        this.policy = policy;
        this.pull = pull;
        this.reviews = reviews;
        this.pullChanges = pullChanges;
        this.stacks = stacks;
    }

    List<RefusalReason> check(BranchRules rules) throws IOException {
        boolean configured = policy.config().pullRequests().requireCodeownerReview();
        if (configured || rules.codeOwners()) {
            checkCodeOwners(configured, rules.decision() == BranchRules.Decision.APPROVED);
        }
        for (BranchRules.TeamReview team : rules.teams()) {
            checkTeamReview(team);
        }
        checkManagedConfigOwners();
        return refusalReasons;
    }

    private void checkCodeOwners(boolean configured, boolean approvedOnGitHub) throws IOException {
        Optional<CodeOwners> file = policy.codeOwners(commits);
        if (file.isEmpty()) {
            if (configured) {
                refusalReasons.add(new RefusalReason(
                        RefusalReason.Layer.APPROVALS,
                        List.of(),
                        "apply.require_codeowner_review is on, and " + policy.branch()
                                + " has no CODEOWNERS file under 3 MB. Add one there.",
                        Remedy.Kind.FIX_DEFAULT_BRANCH.byAnybody()));
            }
            return;
        }
        Map<List<String>, SortedSet<String>> byStack = configured ? stacksByOwners(file.get()) : Map.of();
        for (Map.Entry<List<String>, SortedSet<String>> group : byStack.entrySet()) {
            requireOwnerApproval(group.getKey(), group.getValue(), "No code owner has approved this commit.");
        }
        // Any changed file can take part in an apply, as the Jenkinsfile and the hooks do.
        for (Map.Entry<List<String>, List<String>> group :
                changedFilesByOwners(file.get()).entrySet()) {
            List<String> owners = group.getKey();
            // Nobody can approve their own pull request, and whether that holds a merge up is GitHub's to say.
            boolean excused = !configured && approvedOnGitHub && isOnlyTheAuthor(owners);
            if (!excused && !byStack.containsKey(owners)) {
                requireOwnerApproval(
                        owners,
                        List.of(),
                        "No code owner of " + ScanWarnings.abbreviate(group.getValue()) + " has approved this commit.");
            }
        }
    }

    private Map<List<String>, List<String>> changedFilesByOwners(CodeOwners file) {
        return pullChanges.paths().stream()
                .collect(Collectors.groupingBy(file::ownersOf, LinkedHashMap::new, Collectors.toList()));
    }

    /** A stack needs the owners of its directory, and those of every changed file that it holds or uses. */
    private Map<List<String>, SortedSet<String>> stacksByOwners(CodeOwners file) {
        Map<List<String>, SortedSet<String>> groups = new LinkedHashMap<>();
        BiConsumer<List<String>, String> add = (owners, key) ->
                groups.computeIfAbsent(owners, same -> new TreeSet<>()).add(key);
        stacks.forEach(key ->
                add.accept(file.ownersOf(TreePath.child(StackKey.parse(key).path(), "main.tf")), key));
        changedFilesByOwners(file)
                .forEach((owners, paths) -> stacks.stream()
                        .filter(pullChanges.stacksAffectedBy(paths)::contains)
                        .forEach(key -> add.accept(owners, key)));
        for (AffectedStack stack : pullChanges.resolution().affected()) {
            if (stack.reasons().contains(Reason.CONFIG) && stacks.contains(stack.key())) {
                List<String> inputs = pullChanges.graph().stack(stack.key()).kindData().inputs().stream()
                        .filter(pullChanges.paths()::contains)
                        .toList();
                inputs.forEach(path -> add.accept(file.ownersOf(path), stack.key()));
                if (inputs.isEmpty() || pullChanges.paths().contains(RootConfig.FILE_NAME)) {
                    add.accept(file.ownersOf(RootConfig.FILE_NAME), stack.key());
                }
            }
        }
        return groups;
    }

    private void checkTeamReview(BranchRules.TeamReview rule) throws IOException {
        List<String> files = pullChanges.paths().stream()
                .filter(CodeOwners.matcher(rule.patterns()))
                .toList();
        if (files.isEmpty()) {
            return;
        }
        String team = client.users().teamName(rule.team());
        int count = 0;
        for (String approver : reviews.approvers()) {
            count += client.users().isMember(team, approver) ? 1 : 0;
        }
        if (count < rule.approvals()) {
            addRefusal(
                    List.of(),
                    "The rules of " + pull.baseRef() + " want a review of " + ScanWarnings.abbreviate(files) + " by "
                            + team
                            + ", which has given " + count + " of " + rule.approvals() + " approvals."
                            + reviews.explainIgnoredApprovals()
                            + " Ask a member to review it.",
                    List.of(team));
        }
    }

    /** Required whatever the settings, as the managed config holds the rules that every authored stack must follow. */
    private void checkManagedConfigOwners() throws IOException {
        Map<String, SortedSet<String>> changes =
                new ManagedConfigOwnership(commits, policy, pull.head()).filesNeedingApproval(pullChanges);
        changes.values().removeIf(users -> Collections.disjoint(users, stacks));
        Optional<CodeOwners> file = changes.isEmpty() ? Optional.empty() : policy.codeOwners(commits);
        Map<List<String>, SortedSet<String>> groups = new LinkedHashMap<>();
        changes.forEach((path, users) -> users.stream()
                .filter(stacks::contains)
                .forEach(groups.computeIfAbsent(
                        file.map(owners -> owners.ownersOf(path)).orElse(List.of()), same -> new TreeSet<>())::add));
        if (groups.containsKey(List.of()) && reviews.approvals().isEmpty()) {
            addRefusal(
                    groups.get(List.of()),
                    "This changes the managed config, which has no code owner." + reviews.explainIgnoredApprovals()
                            + " Ask somebody with write access, other than the author, to approve this commit.",
                    List.of());
        }
        for (Map.Entry<List<String>, SortedSet<String>> group : groups.entrySet()) {
            requireOwnerApproval(
                    group.getKey(),
                    group.getValue(),
                    "This changes the managed config, and none of its code owners has approved this commit.");
        }
    }

    private void requireOwnerApproval(List<String> owners, Collection<String> keys, String lack) throws IOException {
        if (owners.isEmpty() || reviews.approvals().stream().anyMatch(review -> isByOwner(review, owners))) {
            return;
        }
        Membership membership = Membership.of(
                client,
                owners.stream()
                        .filter(owner -> owner.startsWith("@") && owner.contains("/"))
                        .toList(),
                reviews.approvers());
        if (isOnlyTheAuthor(owners)) {
            refusalReasons.add(new RefusalReason(
                    RefusalReason.Layer.APPROVALS,
                    List.copyOf(keys),
                    lack + " The author is the only owner, and cannot approve. Add a second one to CODEOWNERS on "
                            + policy.branch() + ".",
                    Remedy.Kind.FIX_DEFAULT_BRANCH.byAnybody()));
        } else if (!membership.found()) {
            addRefusal(
                    keys,
                    lack + reviews.explainIgnoredApprovals() + " Ask " + String.join(" or ", owners) + " to review it."
                            + membership.unreadableTeams(),
                    owners);
        }
    }

    private boolean isOnlyTheAuthor(List<String> owners) {
        return owners.stream().allMatch(("@" + pull.author())::equalsIgnoreCase);
    }

    private static boolean isByOwner(Review review, List<String> owners) {
        return owners.stream()
                .anyMatch(owner ->
                        owner.equalsIgnoreCase("@" + review.author()) || owner.equalsIgnoreCase(review.email()));
    }

    private void addRefusal(Collection<String> keys, String reason, List<String> who) {
        refusalReasons.add(new RefusalReason(
                RefusalReason.Layer.APPROVALS, List.copyOf(keys), reason, Remedy.Kind.APPROVE.by(who)));
    }
}
