package io.jenkins.plugins.stackorder.github;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.control.ApplyRequest;
import io.jenkins.plugins.stackorder.control.Objection;
import io.jenkins.plugins.stackorder.control.PullTerms;
import io.jenkins.plugins.stackorder.github.api.Client;
import io.jenkins.plugins.stackorder.github.api.Pull;
import io.jenkins.plugins.stackorder.github.command.Verb;
import io.jenkins.plugins.stackorder.github.ledger.Order;
import io.jenkins.plugins.stackorder.github.ledger.Round;
import io.jenkins.plugins.stackorder.github.ledger.Situation;
import io.jenkins.plugins.stackorder.github.policy.Approvals;
import io.jenkins.plugins.stackorder.github.policy.Authorization;
import io.jenkins.plugins.stackorder.github.policy.Commits;
import io.jenkins.plugins.stackorder.github.policy.Delta;
import io.jenkins.plugins.stackorder.github.policy.Policy;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.run.Origin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.Source;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Standing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gathers what GitHub has to say about an apply, and hands it to the gate as a request. */
final class Admission {
    private final Office office;
    private final Client client;
    private final Situation situation;
    private final Pull pull;
    private final Policy policy;
    private final List<Objection> objections = new ArrayList<>();

    Admission(Office office, Client client, Situation situation, Policy policy) {
        this.office = office;
        this.client = client;
        this.situation = situation;
        this.pull = situation.pull();
        this.policy = policy;
    }

    void object(Objection.Layer layer, String reason) {
        objections.add(new Objection(layer, List.of(), reason));
    }

    /** Whether this is the apply that follows a merge. */
    static boolean followsMerge(Situation situation, Policy policy) {
        Round round = situation.dossier().round();
        return situation.pull().state() == Pull.State.MERGED
                && situation.pull().baseRef().equals(policy.branch())
                && (policy.config().gate().applyOnMerge()
                        || (round != null && round.rules().onMerge()));
    }

    /** @param source the code that the apply will run on */
    ApplyRequest request(Order order, Source source, String build) throws IOException {
        boolean merged = followsMerge(situation, policy);
        Commits commits = office.commits(client);
        RunRecord plans = situation.plans();
        Round round = plans == null ? null : situation.dossier().round();
        Delta delta = round == null ? null : office.delta(client, round);
        List<StackRecord> stacks = situation.stacks().stream()
                .filter(stack -> order.keys().isEmpty()
                        ? stack.standing() != Standing.SETTLED
                        : order.keys().contains(stack.key()))
                .toList();
        List<String> keys = stacks.stream().map(StackRecord::key).toList();

        Map<String, List<StackSettings>> governing = new TreeMap<>();
        stacks.forEach(stack -> governing.put(stack.key(), policy.governing(stack.key(), stateIds(stack, delta))));
        objections.addAll(Authorization.examine(client, order.actor(), governing));
        Set<String> outdated = Set.of();
        if (!merged) {
            objections.addAll(new Approvals(commits, policy, pull).examine(order.actor(), delta, keys));
            if (policy.config().gate().applyOnMerge()) {
                object(
                        Objection.Layer.APPROVALS,
                        "apply.mode is on_merge, so a comment applies nothing. Merge the pull request to apply it.");
            }
        }
        if (round != null && merged) {
            outdated = delta.differentAt(source.sha());
        } else if (round != null && pull.open()) {
            requireFresh(round, delta, keys);
        }
        if (situation.applying()
                || situation.dossier().orders().stream()
                        .anyMatch(other ->
                                other.verb() == Verb.APPLY && !other.id().equals(order.id()))) {
            object(Objection.Layer.LOCKS, "Another apply of this pull request is under way. Wait until it ends.");
        }
        PullTerms terms = new PullTerms(
                pull.head(),
                merged,
                policy.runPolicy(commits, office.repo()).forcing(order.force()),
                policy.config().gate().requiredChecks(),
                outdated,
                List.copyOf(objections),
                stacks.stream()
                        .collect(Collectors.toMap(
                                StackRecord::key, stack -> policy.approvals(stack.key(), stateIds(stack, delta)))));
        return new ApplyRequest(
                source,
                new Origin(order.actor(), build, order.trigger(), pull.number()),
                plans == null ? null : plans.id(),
                order.keys(),
                0,
                terms);
    }

    /** The layers of the gate that can change while an apply waits, and where the default branch puts its stacks. */
    Testimony testimony(String actor, Source source, List<StackRecord> stacks, Delta delta) throws IOException {
        Map<String, List<StackSettings>> governing = new TreeMap<>();
        Map<String, Testimony.Placement> placements = new TreeMap<>();
        for (StackRecord stack : stacks) {
            List<StackSettings> settings = policy.governing(stack.key(), stateIds(stack, delta));
            boolean fresh = !policy.graph().has(settings.get(0).key());
            governing.put(stack.key(), settings);
            placements.put(
                    stack.key(),
                    new Testimony.Placement(
                            settings.stream()
                                    .limit(fresh ? 1 : settings.size())
                                    .map(StackSettings::environment)
                                    .toList(),
                            fresh));
        }
        objections.addAll(Authorization.examine(client, actor, governing));
        if (!followsMerge(situation, policy)) {
            objections.addAll(
                    new Approvals(office.commits(client), policy, pull).examine(actor, delta, governing.keySet()));
            if (!pull.head().equals(source.sha())) {
                object(
                        Objection.Layer.PLANS,
                        "The apply was granted for commit " + source.shortSha() + ", and the branch has moved since.");
            }
        }
        return new Testimony(
                pull.author(),
                placements,
                objections.stream().map(Objection::toString).toList());
    }

    /** The state that the agent reported, and the one that the controller finds in the code. */
    private static List<String> stateIds(StackRecord stack, @CheckForNull Delta delta) {
        Optional<String> found = Optional.ofNullable(delta)
                .flatMap(known -> known.stack(stack.key()))
                .map(Stack::stateId);
        return Stream.concat(found.stream(), Stream.ofNullable(stack.subject().stateId()))
                .toList();
    }

    private void requireFresh(Round round, Delta delta, List<String> keys) throws IOException {
        List<String> stale = keys.stream()
                .filter(delta.changedOnBase(client.tip(pull.baseRef()))::contains)
                .toList();
        if (!stale.isEmpty()) {
            objections.add(new Objection(
                    Objection.Layer.PLANS,
                    stale,
                    "The plan is stale: " + pull.baseRef() + " has changes to this code that the plan lacks. "
                            + (round.merging()
                                    ? "Plan again."
                                    : "Merge " + pull.baseRef() + " into this branch, or rebase it.")));
        }
    }
}
