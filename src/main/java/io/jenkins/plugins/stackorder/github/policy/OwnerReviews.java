package io.jenkins.plugins.stackorder.github.policy;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.control.Objection;
import io.jenkins.plugins.stackorder.control.Remedy;
import io.jenkins.plugins.stackorder.github.api.BranchRules;
import io.jenkins.plugins.stackorder.github.api.Client;
import io.jenkins.plugins.stackorder.github.api.Pull;
import io.jenkins.plugins.stackorder.github.api.Review;
import io.jenkins.plugins.stackorder.graph.Affected;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.scan.terraform.Warnings;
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
    private final Client client;
    private final Policy policy;
    private final Pull pull;
    private final Reviews reviews;
    private final Delta delta;
    private final Collection<String> stacks;
    private final List<Objection> objections = new ArrayList<>();

    OwnerReviews(Commits commits, Policy policy, Pull pull, Reviews reviews, Delta delta, Collection<String> stacks) {
        this.commits = commits;
        this.client = commits.client();
        this.policy = policy;
        this.pull = pull;
        this.reviews = reviews;
        this.delta = delta;
        this.stacks = stacks;
    }

    List<Objection> examine(BranchRules rules) throws IOException {
        boolean configured = policy.config().gate().requireCodeownerReview();
        if (configured || rules.codeOwners()) {
            examineOwners(configured, rules.decision() == BranchRules.Decision.APPROVED);
        }
        for (BranchRules.TeamReview team : rules.teams()) {
            examineTeam(team);
        }
        examineStewards();
        return objections;
    }

    private void examineOwners(boolean configured, boolean approvedOnGitHub) throws IOException {
        Optional<CodeOwners> file = policy.codeOwners(commits);
        if (file.isEmpty()) {
            if (configured) {
                objections.add(new Objection(
                        Objection.Layer.APPROVALS,
                        List.of(),
                        "apply.require_codeowner_review is on, and " + policy.branch()
                                + " has no CODEOWNERS file under 3 MB. Add one there.",
                        Remedy.Kind.FIX_DEFAULT_BRANCH.byAnybody()));
            }
            return;
        }
        Map<List<String>, SortedSet<String>> byStack = configured ? byOwners(file.get()) : Map.of();
        for (Map.Entry<List<String>, SortedSet<String>> group : byStack.entrySet()) {
            require(group.getKey(), group.getValue(), "No code owner has approved this commit.");
        }
        // Any changed file can take part in an apply, as the Jenkinsfile and the hooks do.
        for (Map.Entry<List<String>, List<String>> group :
                changedFiles(file.get()).entrySet()) {
            List<String> owners = group.getKey();
            // Nobody can approve their own pull request, and whether that holds a merge up is GitHub's to say.
            boolean excused = !configured && approvedOnGitHub && isOnlyTheAuthor(owners);
            if (!excused && !byStack.containsKey(owners)) {
                require(
                        owners,
                        List.of(),
                        "No code owner of " + Warnings.some(group.getValue()) + " has approved this commit.");
            }
        }
    }

    private Map<List<String>, List<String>> changedFiles(CodeOwners file) {
        return delta.paths().stream().collect(Collectors.groupingBy(file::of, LinkedHashMap::new, Collectors.toList()));
    }

    /** A stack needs the owners of its directory, and those of every changed file that it holds or uses. */
    private Map<List<String>, SortedSet<String>> byOwners(CodeOwners file) {
        Map<List<String>, SortedSet<String>> groups = new LinkedHashMap<>();
        BiConsumer<List<String>, String> add = (owners, key) ->
                groups.computeIfAbsent(owners, same -> new TreeSet<>()).add(key);
        stacks.forEach(key -> add.accept(file.of(StackKey.parse(key).path() + "/main.tf"), key));
        changedFiles(file)
                .forEach((owners, paths) ->
                        stacks.stream().filter(delta.holders(paths)::contains).forEach(key -> add.accept(owners, key)));
        for (Affected stack : delta.resolution().affected()) {
            if (stack.reasons().contains(Reason.CONFIG) && stacks.contains(stack.key())) {
                List<String> inputs = delta.graph().stack(stack.key()).recipe().inputs().stream()
                        .filter(delta.paths()::contains)
                        .toList();
                inputs.forEach(path -> add.accept(file.of(path), stack.key()));
                if (inputs.isEmpty() || delta.paths().contains(RootConfig.FILE_NAME)) {
                    add.accept(file.of(RootConfig.FILE_NAME), stack.key());
                }
            }
        }
        return groups;
    }

    private void examineTeam(BranchRules.TeamReview rule) throws IOException {
        List<String> files = delta.paths().stream()
                .filter(CodeOwners.matcher(rule.patterns()))
                .toList();
        if (files.isEmpty()) {
            return;
        }
        String team = client.people().teamName(rule.team());
        int count = 0;
        for (String approver : reviews.approvers()) {
            count += client.people().isMember(team, approver) ? 1 : 0;
        }
        if (count < rule.approvals()) {
            object(
                    List.of(),
                    "The rules of " + pull.baseRef() + " want a review of " + Warnings.some(files) + " by " + team
                            + ", which has given " + count + " of " + rule.approvals() + " approvals."
                            + reviews.whyNot()
                            + " Ask a member to review it.",
                    List.of(team));
        }
    }

    /** Whatever the settings, as the managed config holds the rules that every authored stack has to keep. */
    private void examineStewards() throws IOException {
        Map<String, SortedSet<String>> changes = new Stewardship(commits, policy, pull.head()).changes(delta);
        changes.values().removeIf(users -> Collections.disjoint(users, stacks));
        Optional<CodeOwners> file = changes.isEmpty() ? Optional.empty() : policy.codeOwners(commits);
        Map<List<String>, SortedSet<String>> groups = new LinkedHashMap<>();
        changes.forEach((path, users) -> users.stream()
                .filter(stacks::contains)
                .forEach(groups.computeIfAbsent(
                        file.map(owners -> owners.of(path)).orElse(List.of()), same -> new TreeSet<>())::add));
        if (groups.containsKey(List.of()) && reviews.approvals().isEmpty()) {
            object(
                    groups.get(List.of()),
                    "This changes the managed config, which has no code owner." + reviews.whyNot()
                            + " Ask somebody with write access, other than the author, to approve this commit.",
                    List.of());
        }
        for (Map.Entry<List<String>, SortedSet<String>> group : groups.entrySet()) {
            require(
                    group.getKey(),
                    group.getValue(),
                    "This changes the managed config, and none of its code owners has approved this commit.");
        }
    }

    private void require(List<String> owners, Collection<String> keys, String lack) throws IOException {
        if (owners.isEmpty() || reviews.approvals().stream().anyMatch(review -> isNamed(review, owners))) {
            return;
        }
        Membership membership = Membership.of(
                client,
                owners.stream()
                        .filter(owner -> owner.startsWith("@") && owner.contains("/"))
                        .toList(),
                reviews.approvers());
        if (isOnlyTheAuthor(owners)) {
            objections.add(new Objection(
                    Objection.Layer.APPROVALS,
                    List.copyOf(keys),
                    lack + " The author is the only owner, and cannot approve. Add a second one to CODEOWNERS on "
                            + policy.branch() + ".",
                    Remedy.Kind.FIX_DEFAULT_BRANCH.byAnybody()));
        } else if (!membership.found()) {
            object(
                    keys,
                    lack + reviews.whyNot() + " Ask " + String.join(" or ", owners) + " to review it."
                            + membership.doubt(),
                    owners);
        }
    }

    private boolean isOnlyTheAuthor(List<String> owners) {
        return owners.stream().allMatch(("@" + pull.author())::equalsIgnoreCase);
    }

    private static boolean isNamed(Review review, List<String> owners) {
        return owners.stream()
                .anyMatch(owner ->
                        owner.equalsIgnoreCase("@" + review.author()) || owner.equalsIgnoreCase(review.email()));
    }

    private void object(Collection<String> keys, String reason, List<String> who) {
        objections.add(
                new Objection(Objection.Layer.APPROVALS, List.copyOf(keys), reason, Remedy.Kind.APPROVE.by(who)));
    }
}
