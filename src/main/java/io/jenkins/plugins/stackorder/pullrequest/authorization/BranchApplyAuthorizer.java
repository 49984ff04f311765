package io.jenkins.plugins.stackorder.pullrequest.authorization;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.lifecycle.ApplyAuthorization;
import io.jenkins.plugins.stackorder.lifecycle.ApplyRequest;
import io.jenkins.plugins.stackorder.lifecycle.PullRequestPolicy;
import io.jenkins.plugins.stackorder.lifecycle.RefusalReason;
import io.jenkins.plugins.stackorder.lifecycle.Remedy;
import io.jenkins.plugins.stackorder.pullrequest.BranchChanges;
import io.jenkins.plugins.stackorder.pullrequest.RepositoryContext;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.changes.PullRequestChanges;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Decides whether the default branch may be applied without a pull request. Use an instance once. */
@Restricted(NoExternalUse.class)
public final class BranchApplyAuthorizer {
    private final RepositoryContext repoContext;
    private final RepositoryClient client;
    private final DefaultBranchPolicy policy;
    private final String actor;
    private final List<RefusalReason> refusalReasons = new ArrayList<>();

    public BranchApplyAuthorizer(RepositoryContext repoContext, RepositoryClient client, String actor)
            throws IOException {
        this.repoContext = repoContext;
        this.client = client;
        this.policy = repoContext.policy(client);
        this.actor = actor;
    }

    /**
     * @param reviewedRun the run whose plans the requester saw
     * @param commit the one that the apply runs on. A stack whose code differs there is planned again, and must stay
     *     within its reviewed plan.
     */
    public ApplyRequest applyRequest(RunRecord reviewedRun, String commit, String build) throws IOException {
        String planned = repoContext
                .repo()
                .runs()
                .get(reviewedRun.spec().planRun())
                .spec()
                .source()
                .sha();
        PullRequestChanges pullChanges =
                new PullRequestChanges(repoContext.commits(client), planned, planned, List.of());
        List<StackRecord> stacks = reviewedRun.stacks().stream()
                .filter(stack -> stack.validity() != PlanValidity.SETTLED)
                .toList();
        authorize(stacks, pullChanges);
        if (!repoContext
                .repo()
                .runs()
                .latestApplyOrPlan(
                        repoContext.repo().runs().get(reviewedRun.spec().planRun()))
                .id()
                .equals(reviewedRun.id())) {
            addRefusal(
                    RefusalReason.Layer.PLANS,
                    "Another apply has used these plans. Review what it left, then ask again.",
                    Remedy.Kind.ASK_AGAIN);
        }
        PullRequestPolicy.Review review = requiredJenkinsReview(stacks);
        PullRequestPolicy pullPolicy = new PullRequestPolicy(
                planned,
                true,
                policy.runPolicy(repoContext.commits(client), repoContext.repo()),
                policy.config().pullRequests().requiredChecks(),
                pullChanges.differentAt(commit),
                List.copyOf(refusalReasons),
                stacks.stream()
                        .collect(Collectors.toMap(
                                StackRecord::key,
                                stack -> policy.approvals(stack.key(), ApplyAuthorizer.stateIds(stack, pullChanges)))),
                review);
        return new ApplyRequest(
                new SourceCommit(repoContext.repo().name(), commit, ""),
                new RunOrigin(
                        actor,
                        build,
                        reviewedRun.spec().origin().trigger() == Trigger.FIX ? Trigger.FIX : Trigger.PUSH,
                        0),
                reviewedRun.spec().planRun(),
                List.of(),
                0,
                pullPolicy);
    }

    /**
     * Checks again what can change while the apply waits, and finds each stack's environments on the default branch.
     */
    public ApplyAuthorization currentAuthorization(SourceCommit source, List<StackRecord> stacks) throws IOException {
        Map<String, ApplyAuthorization.StackEnvironments> stackEnvironments = new TreeMap<>();
        authorize(stacks, new PullRequestChanges(repoContext.commits(client), source.sha(), source.sha(), List.of()))
                .forEach((key, governing) ->
                        stackEnvironments.put(key, ApplyAuthorization.StackEnvironments.of(policy.graph(), governing)));
        return new ApplyAuthorization(
                authors(authorsByCommit(stacks)).toList(),
                stackEnvironments,
                refusalReasons.stream().map(RefusalReason::toString).toList());
    }

    private Map<String, List<StackSettings>> authorize(List<StackRecord> stacks, PullRequestChanges pullChanges)
            throws IOException {
        Map<String, List<StackSettings>> governing = new TreeMap<>();
        stacks.forEach(stack -> governing.put(
                stack.key(), policy.settingsFor(stack.key(), ApplyAuthorizer.stateIds(stack, pullChanges))));
        refusalReasons.addAll(ApplyPermissions.check(client, actor, governing));
        return governing;
    }

    @CheckForNull
    private PullRequestPolicy.Review requiredJenkinsReview(List<StackRecord> stacks) throws IOException {
        RootConfig.PullRequestSettings config = policy.config().pullRequests();
        RequiredApprovals required =
                new RequiredApprovals(config, client.branches().rules(policy.branch()));
        Map<String, List<String>> changes = authorsByCommit(stacks);
        if ((required.any() || config.fourEyes()) && changes.containsValue(List.of())) {
            addRefusal(
                    RefusalReason.Layer.APPROVALS,
                    "GitHub does not list who pushed these changes. Ask again in a moment; if that does not help, apply them through a pull request that changes these stacks.",
                    Remedy.Kind.ASK_AGAIN);
        }
        if (config.fourEyes() && authors(changes).anyMatch(actor::equalsIgnoreCase)) {
            addRefusal(
                    RefusalReason.Layer.APPROVALS,
                    "apply.four_eyes is on, and " + actor
                            + " wrote or pushed this change. Somebody else must ask for the apply.",
                    Remedy.Kind.OTHER_REQUESTER);
        }
        return required.any()
                ? new PullRequestPolicy.Review(
                        Math.max(1, required.count()),
                        Stream.concat(Stream.of(actor), authors(changes))
                                .distinct()
                                .toList())
                : null;
    }

    /** Who made each unapplied commit of these stacks. GitHub may not have listed a push when it was first seen. */
    private Map<String, List<String>> authorsByCommit(List<StackRecord> stacks) throws IOException {
        Set<String> keys = stacks.stream()
                .flatMap(stack -> Stream.of(stack.key(), policy.graph().keyFor(stack.key())))
                .collect(Collectors.toSet());
        Map<String, List<String>> authors = new TreeMap<>();
        new BranchChanges(repoContext, client)
                .catchUp().changes().stream()
                        .filter(change -> keys.contains(change.key()))
                        .forEach(change -> authors.put(change.commit(), change.authors()));
        if (authors.containsValue(List.of())) {
            Map<String, String> pushers = client.branches().pushers(policy.branch());
            authors.replaceAll((commit, known) ->
                    known.isEmpty() ? Stream.ofNullable(pushers.get(commit)).toList() : known);
        }
        return authors;
    }

    private static Stream<String> authors(Map<String, List<String>> changes) {
        return changes.values().stream()
                .flatMap(List::stream)
                .filter(name -> !name.isEmpty())
                .distinct();
    }

    private void addRefusal(RefusalReason.Layer layer, String reason, Remedy.Kind remedy) {
        refusalReasons.add(new RefusalReason(layer, List.of(), reason, remedy.byAnybody()));
    }
}
