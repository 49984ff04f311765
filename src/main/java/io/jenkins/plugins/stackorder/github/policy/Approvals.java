package io.jenkins.plugins.stackorder.github.policy;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.control.Objection;
import io.jenkins.plugins.stackorder.github.api.Client;
import io.jenkins.plugins.stackorder.github.api.Pull;
import io.jenkins.plugins.stackorder.github.api.Review;
import io.jenkins.plugins.stackorder.graph.Reason;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The gate's second layer: the state of the pull request, and its reviews. */
public final class Approvals {
    private final Commits commits;
    private final Client client;
    private final Policy policy;
    private final Pull pull;
    private final List<Objection> objections = new ArrayList<>();

    public Approvals(Commits commits, Policy policy, Pull pull) {
        this.commits = commits;
        this.client = commits.client();
        this.policy = policy;
        this.pull = pull;
    }

    /** @param delta null when there is no plan, and so no stacks either */
    public List<Objection> examine(String requester, @CheckForNull Delta delta, Collection<String> stacks)
            throws IOException {
        RootConfig.Gate rules = policy.config().gate();
        examineState();
        if (rules.fourEyes() && requester.equalsIgnoreCase(pull.author())) {
            object(
                    List.of(),
                    "apply.four_eyes is on, and " + requester
                            + " is the author. Somebody else must ask for the apply.");
        }
        if (rules.requireApprovals() > 0 || rules.requireCodeownerReview()) {
            List<Review> approvals = approvals();
            if (approvals.size() < rules.requireApprovals()) {
                object(
                        List.of(),
                        "Commit " + pull.head().substring(0, 7) + " has " + approvals.size() + " of "
                                + rules.requireApprovals()
                                + " required approvals. Ask somebody with write access, other than the author, to approve this commit.");
            }
            if (rules.requireCodeownerReview() && delta != null) {
                examineOwners(approvals, delta, stacks);
            }
        }
        if (delta != null) {
            examineStewards(delta, stacks);
        }
        return objections;
    }

    /** Whatever the settings, as the managed config holds the rules that every authored stack has to keep. */
    private void examineStewards(Delta delta, Collection<String> stacks) throws IOException {
        Map<String, SortedSet<String>> changes = new Stewardship(commits, policy, pull.head()).changes(delta);
        changes.values().removeIf(users -> Collections.disjoint(users, stacks));
        if (changes.isEmpty()) {
            return;
        }
        List<Review> approvals = approvals();
        Optional<CodeOwners> file = policy.codeOwners(commits);
        Map<List<String>, SortedSet<String>> groups = new LinkedHashMap<>();
        changes.forEach((path, users) -> users.stream()
                .filter(stacks::contains)
                .forEach(groups.computeIfAbsent(
                        file.map(owners -> owners.of(path)).orElse(List.of()), same -> new TreeSet<>())::add));
        if (groups.containsKey(List.of()) && approvals.isEmpty()) {
            object(
                    List.copyOf(groups.get(List.of())),
                    "This changes the managed config, which has no code owner. Ask somebody with write access, other than the author, to approve this commit.");
        }
        requireOwners(
                groups,
                approvals,
                "This changes the managed config, and none of its code owners has approved this commit.");
    }

    private void examineState() throws IOException {
        if (!pull.open()) {
            object(
                    List.of(),
                    "The pull request is "
                            + (pull.state() == Pull.State.MERGED ? "merged. Open a new one." : "closed. Reopen it."));
            return;
        }
        if (!pull.baseRef().equals(policy.branch())) {
            object(
                    List.of(),
                    "The pull request is into " + pull.baseRef() + ", and only one into " + policy.branch()
                            + " is applied. Change its base.");
        }
        Pull.Mergeable mergeable = client.mergeable(pull);
        if (mergeable == Pull.Mergeable.NO) {
            object(List.of(), "The pull request has conflicts with " + pull.baseRef() + ". Resolve them.");
        } else if (mergeable == Pull.Mergeable.UNKNOWN) {
            object(
                    List.of(),
                    "GitHub does not know yet whether the pull request has conflicts. Ask again in a moment.");
        }
    }

    /** The list of reviews is a history, and only each person's last verdict counts. */
    private List<Review> approvals() throws IOException {
        Map<String, Review> last = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        client.reviews(pull.number()).forEach(review -> last.put(review.author(), review));
        last.remove(pull.author());
        List<Review> approvals = new ArrayList<>();
        for (Review review : last.values()) {
            if (review.verdict() == Review.Verdict.APPROVED
                    && review.commit().equals(pull.head())
                    && !client.people().isMachine(review.author())
                    && client.people().canWrite(review.author())) {
                approvals.add(review);
            }
        }
        return approvals;
    }

    private void examineOwners(List<Review> approvals, Delta delta, Collection<String> stacks) throws IOException {
        Optional<CodeOwners> file = policy.codeOwners(commits);
        if (file.isEmpty()) {
            object(
                    List.of(),
                    "apply.require_codeowner_review is on, and " + policy.branch()
                            + " has no CODEOWNERS file under 3 MB. Add one there.");
            return;
        }
        requireOwners(byOwners(file.get(), delta, stacks), approvals, "No code owner has approved this commit.");
    }

    /** @param groups the stacks that need one of these owners */
    private void requireOwners(Map<List<String>, SortedSet<String>> groups, List<Review> approvals, String lack)
            throws IOException {
        for (Map.Entry<List<String>, SortedSet<String>> group : groups.entrySet()) {
            List<String> owners = group.getKey();
            if (owners.isEmpty()
                    || group.getValue().isEmpty()
                    || approvals.stream().anyMatch(review -> isNamed(review, owners))) {
                continue;
            }
            Membership membership = Membership.of(
                    client,
                    owners.stream()
                            .filter(owner -> owner.startsWith("@") && owner.contains("/"))
                            .toList(),
                    approvals.stream().map(Review::author).toList());
            if (!membership.found()) {
                object(
                        List.copyOf(group.getValue()),
                        lack + " Ask " + String.join(" or ", owners) + " to review it." + membership.doubt());
            }
        }
    }

    /** A stack needs the owners of its directory, and those of every changed file that it holds or uses. */
    private static Map<List<String>, SortedSet<String>> byOwners(
            CodeOwners file, Delta delta, Collection<String> stacks) {
        Map<List<String>, SortedSet<String>> groups = new LinkedHashMap<>();
        Function<List<String>, Set<String>> group = owners -> groups.computeIfAbsent(owners, same -> new TreeSet<>());
        stacks.forEach(key ->
                group.apply(file.of(StackKey.parse(key).path() + "/main.tf")).add(key));
        delta.paths().stream()
                .collect(Collectors.groupingBy(file::of, LinkedHashMap::new, Collectors.toList()))
                .forEach((owners, paths) ->
                        stacks.stream().filter(delta.holders(paths)::contains).forEach(group.apply(owners)::add));
        delta.resolution().affected().stream()
                .filter(stack -> stack.reasons().contains(Reason.CONFIG) && stacks.contains(stack.key()))
                .forEach(stack -> {
                    List<String> inputs = delta.graph().stack(stack.key()).recipe().inputs().stream()
                            .filter(delta.paths()::contains)
                            .toList();
                    inputs.forEach(path -> group.apply(file.of(path)).add(stack.key()));
                    if (inputs.isEmpty() || delta.paths().contains(RootConfig.FILE_NAME)) {
                        group.apply(file.of(RootConfig.FILE_NAME)).add(stack.key());
                    }
                });
        return groups;
    }

    private static boolean isNamed(Review review, List<String> owners) {
        return owners.stream()
                .anyMatch(owner ->
                        owner.equalsIgnoreCase("@" + review.author()) || owner.equalsIgnoreCase(review.email()));
    }

    private void object(List<String> stacks, String reason) {
        objections.add(new Objection(Objection.Layer.APPROVALS, stacks, reason));
    }
}
