package io.jenkins.plugins.stackorder.pullrequest.authorization;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.lifecycle.ApplyAuthorization;
import io.jenkins.plugins.stackorder.lifecycle.ApplyPreconditions;
import io.jenkins.plugins.stackorder.lifecycle.ApplyRequest;
import io.jenkins.plugins.stackorder.lifecycle.PullRequestPolicy;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.RefusalReason;
import io.jenkins.plugins.stackorder.lifecycle.Remedy;
import io.jenkins.plugins.stackorder.lifecycle.UnappliedChanges;
import io.jenkins.plugins.stackorder.pullrequest.BranchChanges;
import io.jenkins.plugins.stackorder.pullrequest.DestroyCheck;
import io.jenkins.plugins.stackorder.pullrequest.RepositoryContext;
import io.jenkins.plugins.stackorder.pullrequest.changes.Commits;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.changes.PullRequestChanges;
import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PlanAttempt;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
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
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Decides whether a pull request may be applied: reads its reviews, teams and state from GitHub, and turns them into
 * the request that the apply preconditions check. Use an instance once.
 */
@Restricted(NoExternalUse.class)
public final class ApplyAuthorizer {
    private final RepositoryContext repoContext;
    private final RepositoryClient client;
    private final PullRequestState pullState;
    private final PullRequest pull;
    private final DefaultBranchPolicy policy;
    private final List<RefusalReason> refusalReasons = new ArrayList<>();
    private List<List<String>> teams = List.of();
    private List<String> excludedRequesters = List.of();

    @CheckForNull
    private PullRequestPolicy.Review jenkinsReview;

    public ApplyAuthorizer(
            RepositoryContext repoContext,
            RepositoryClient client,
            PullRequestState pullState,
            DefaultBranchPolicy policy) {
        this.repoContext = repoContext;
        this.client = client;
        this.pullState = pullState;
        this.pull = pullState.pull();
        this.policy = policy;
    }

    public void addRefusal(RefusalReason.Layer layer, String reason, Remedy.Kind remedy) {
        refusalReasons.add(new RefusalReason(layer, List.of(), reason, remedy.byAnybody()));
    }

    /**
     * Whether the pull request may be applied now, and if not, what must happen next. It starts nothing.
     *
     * @param asked null to ask what {@code stackorder apply} would do for somebody who is allowed to apply
     * @throws IOException if GitHub cannot be read; nothing is allowed then
     */
    public ApplyDecision decide(@CheckForNull BuildRequest asked) throws IOException {
        boolean merged = usesDefaultBranch(pullState, policy);
        BuildRequest buildRequest = asked != null
                ? asked
                : repoContext
                        .newBuildRequest(Verb.APPLY, Trigger.COMMENT, "", pull, List.of(), 0)
                        .withRunAndCommit("", merged ? client.branchHead(policy.branch()) : "");
        PullRequest.Mergeable mergeable = pull.open() && !merged ? client.mergeable(pull) : PullRequest.Mergeable.YES;
        if (mergeable == PullRequest.Mergeable.UNKNOWN) {
            addRefusal(
                    RefusalReason.Layer.APPROVALS,
                    "GitHub does not know yet whether the pull request has conflicts. Ask again in a moment.",
                    Remedy.Kind.ASK_AGAIN);
        } else if (mergeable != pull.mergeable()) {
            checkConflicts(mergeable);
        }
        SourceCommit source = new SourceCommit(
                repoContext.repo().name(), buildRequest.commit().isEmpty() ? pull.head() : buildRequest.commit(), "");
        try {
            ApplyPreconditions.check(repoContext.repo(), applyRequest(buildRequest, asked != null, source, ""));
            return new ApplyDecision.Allowed(teams, excludedRequesters);
        } catch (Refusal e) {
            return new ApplyDecision.Refused(
                    e.reasons().stream().map(this::forRollback).toList());
        }
    }

    /** A new plan of a rollback has a command of its own. */
    private RefusalReason forRollback(RefusalReason reason) {
        return pullState.rollsBack()
                        && reason.remedy().kind() == Remedy.Kind.PLAN
                        && pull.state() != PullRequest.State.MERGED
                ? new RefusalReason(
                        reason.layer(),
                        reason.stacks(),
                        reason.reason().replace(" Plan again.", "") + " Comment \"stackorder rollback\" again.",
                        Remedy.Kind.ROLL_BACK.byAnybody())
                : reason;
    }

    /** Only a known conflict stops an accepted apply, as GitHub recomputes conflicts whenever the base branch moves. */
    private void checkConflicts(PullRequest.Mergeable mergeable) {
        if (mergeable == PullRequest.Mergeable.NO) {
            addRefusal(
                    RefusalReason.Layer.APPROVALS,
                    "The pull request has conflicts with " + pull.baseRef() + ". Resolve them.",
                    Remedy.Kind.RESOLVE_CONFLICTS);
        }
    }

    private RequiredReviews approvals() throws IOException {
        return new RequiredReviews(
                repoContext.commits(client),
                policy,
                pull,
                repoContext.planHistories().recordPlans(pullState));
    }

    /** Whether it is merged into the default branch, so that plans and applies use that branch's code. */
    public static boolean isMergedIntoDefaultBranch(PullRequestState pullState, DefaultBranchPolicy policy) {
        return pullState.pull().state() == PullRequest.State.MERGED
                && pullState.pull().baseRef().equals(policy.branch());
    }

    /** Whether its present plans are applied on the default branch's code, as after a merge and for a rollback. */
    public static boolean usesDefaultBranch(PullRequestState pullState, DefaultBranchPolicy policy) {
        return pullState.rollsBack() || isMergedIntoDefaultBranch(pullState, policy);
    }

    /** Whether its merge starts an apply. */
    public static boolean appliesOnMerge(PullRequestState pullState, DefaultBranchPolicy policy) {
        PlanAttempt attempt = pullState.pullRecord().lastAttempt();
        return isMergedIntoDefaultBranch(pullState, policy)
                && (policy.config().pullRequests().applyOnMerge()
                        || (attempt != null && attempt.rules().onMerge()));
    }

    /** @param source the code that the apply will run on */
    public ApplyRequest applyRequest(BuildRequest buildRequest, SourceCommit source, String build) throws IOException {
        return applyRequest(buildRequest, true, source, build);
    }

    private ApplyRequest applyRequest(BuildRequest buildRequest, boolean asked, SourceCommit source, String build)
            throws IOException {
        boolean merged = usesDefaultBranch(pullState, policy);
        Commits commits = repoContext.commits(client);
        RunRecord plans = pullState.lastPlanRun();
        PlanAttempt attempt = plans == null ? null : pullState.pullRecord().lastAttempt();
        PullRequestChanges pullChanges = attempt == null ? null : repoContext.changesOf(client, attempt);
        List<StackRecord> stacks = pullState.stacks().stream()
                .filter(stack -> buildRequest.keys().isEmpty()
                        ? stack.validity() != PlanValidity.SETTLED
                        : buildRequest.keys().contains(stack.key()))
                .toList();
        List<String> keys = stacks.stream().map(StackRecord::key).toList();

        Map<String, List<StackSettings>> governing = new TreeMap<>();
        stacks.forEach(
                stack -> governing.put(stack.key(), policy.settingsFor(stack.key(), stateIds(stack, pullChanges))));
        teams = governing.values().stream()
                .flatMap(List::stream)
                .map(StackSettings::allowedTeams)
                .filter(some -> !some.isEmpty())
                .distinct()
                .toList();
        if (asked) {
            refusalReasons.addAll(ApplyPermissions.check(client, buildRequest.actor(), governing));
        }
        checkReviews(buildRequest, asked, pullChanges, keys);
        checkDestroys(pullChanges);
        Set<String> outdated = Set.of();
        if (attempt != null && merged) {
            outdated = pullChanges.differentAt(source.sha());
        } else if (attempt != null && pull.open()) {
            checkPlansAreFresh(attempt, pullChanges, keys);
        }
        if (pullState.applying()
                || pullState.pullRecord().buildRequests().stream()
                        .anyMatch(other ->
                                other.verb() == Verb.APPLY && !other.id().equals(buildRequest.id()))) {
            addRefusal(
                    RefusalReason.Layer.LOCKS,
                    "Another apply of this pull request is under way. Wait until it ends.",
                    Remedy.Kind.AWAIT_RUN);
        }
        PullRequestPolicy pullPolicy = new PullRequestPolicy(
                attempt == null ? pull.head() : attempt.plannedCommit(),
                merged,
                policy.runPolicy(commits, repoContext.repo()).withForce(buildRequest.force()),
                policy.config().pullRequests().requiredChecks(),
                outdated,
                List.copyOf(refusalReasons),
                stacks.stream()
                        .collect(Collectors.toMap(
                                StackRecord::key,
                                stack -> policy.approvals(stack.key(), stateIds(stack, pullChanges)))),
                jenkinsReview);
        return new ApplyRequest(
                source,
                new RunOrigin(buildRequest.actor(), build, buildRequest.trigger(), pull.number()),
                plans == null ? null : plans.id(),
                buildRequest.keys(),
                0,
                pullPolicy);
    }

    private void checkReviews(
            BuildRequest buildRequest, boolean asked, @CheckForNull PullRequestChanges pullChanges, List<String> keys)
            throws IOException {
        RequiredReviews requiredReviews = approvals();
        if (buildRequest.force() && requiredReviews.areRequired()) {
            addRefusal(
                    RefusalReason.Layer.APPROVALS,
                    "--force would apply a plan that nobody has approved. Apply without it; if a plan changes, review it and apply again.",
                    Remedy.Kind.ASK_AGAIN);
        }

        if (pullState.rollsBack()) {
            checkRollback(buildRequest, asked, requiredReviews);
        } else if (isMergedIntoDefaultBranch(pullState, policy)) {
            PlanAttempt attempt = pullState.pullRecord().lastAttempt();
            PullRequestChanges reviewed = attempt == null || attempt.commit().isEmpty()
                    ? pullChanges
                    : new PullRequestChanges(repoContext.commits(client), pull.head(), attempt.base(), List.of());
            List<RefusalReason> grown = requiredReviews.checkMerged(
                    buildRequest.trigger() == Trigger.COMMENT ? buildRequest.actor() : "", reviewed, keys);
            checkUnreviewedChanges(buildRequest, asked, requiredReviews, reviewed, keys);
            if (asked) {
                refusalReasons.addAll(grown);
            } else if (!grown.isEmpty()) {
                excludedRequesters = requiredReviews.authorAndPusher();
            }
        } else {
            excludedRequesters = requiredReviews.excludedRequesters();
            checkConflicts(pull.mergeable());
            refusalReasons.addAll(requiredReviews.check(asked ? buildRequest.actor() : null, pullChanges, keys));
            if (policy.config().pullRequests().applyOnMerge()) {
                addRefusal(
                        RefusalReason.Layer.APPROVALS,
                        "apply.mode is on_merge, so a comment applies nothing. Merge the pull request to apply it.",
                        Remedy.Kind.MERGE);
            }
        }
    }

    private void checkDestroys(@CheckForNull PullRequestChanges pullChanges) throws IOException {
        if (pullChanges != null) {
            new DestroyCheck(repoContext, client, policy, pullChanges)
                    .problem(pullState.stacks())
                    .ifPresent(problem -> addRefusal(RefusalReason.Layer.PLANS, problem, Remedy.Kind.PUSH));
        }
    }

    /** Reviews on GitHub are of the change and not of its undoing, so the approvals that the branch asks for are given in Jenkins. */
    private void checkRollback(BuildRequest buildRequest, boolean asked, RequiredReviews requiredReviews) {
        if (pull.state() == PullRequest.State.MERGED) {
            addRefusal(
                    RefusalReason.Layer.PLANS,
                    "The plans are those of a rollback, and the pull request has been merged since. Plan again.",
                    Remedy.Kind.PLAN);
        }
        checkFourEyes(buildRequest, asked, requiredReviews);
        if (requiredReviews.areRequired()) {
            jenkinsReview = new PullRequestPolicy.Review(
                    Math.max(1, requiredReviews.required()),
                    Stream.concat(Stream.of(buildRequest.actor()), requiredReviews.authorAndPusher().stream())
                            .filter(name -> !name.isEmpty())
                            .distinct()
                            .toList());
        }
    }

    private void checkFourEyes(BuildRequest buildRequest, boolean asked, RequiredReviews requiredReviews) {
        excludedRequesters = requiredReviews.excludedRequesters();
        if (asked && excludedRequesters.stream().anyMatch(buildRequest.actor()::equalsIgnoreCase)) {
            addRefusal(
                    RefusalReason.Layer.APPROVALS,
                    "apply.four_eyes is on, and " + buildRequest.actor()
                            + " wrote or pushed this change. Somebody else must ask for the apply.",
                    Remedy.Kind.OTHER_REQUESTER);
        }
    }

    private void checkUnreviewedChanges(
            BuildRequest buildRequest,
            boolean asked,
            RequiredReviews requiredReviews,
            @CheckForNull PullRequestChanges reviewed,
            List<String> keys)
            throws IOException {
        boolean onMerge = appliesOnMerge(pullState, policy);
        if (!onMerge) {
            checkFourEyes(buildRequest, asked, requiredReviews);
        }
        // A merge applies its own commit, and only within the reviewed plan. A comment applies the newest one.
        List<UnappliedChanges.Change> otherChanges = buildRequest.trigger() != Trigger.COMMENT
                ? List.of()
                : new BranchChanges(repoContext, client)
                        .catchUp().changes().stream()
                                .filter(change -> change.pull() != pull.number()
                                        && keys.stream().anyMatch(key -> StackKey.isWithin(key, change.key())))
                                .toList();
        int needed = requiredReviews.neededInJenkins(onMerge, !otherChanges.isEmpty(), reviewed, keys);
        if (needed > 0) {
            jenkinsReview = new PullRequestPolicy.Review(
                    needed,
                    Stream.of(
                                    Stream.of(buildRequest.actor()),
                                    requiredReviews.authorAndPusher().stream(),
                                    otherChanges.stream().flatMap(change -> change.authors().stream()))
                            .flatMap(names -> names)
                            .filter(name -> !name.isEmpty())
                            .distinct()
                            .toList());
        }
    }

    /** Checks again what can change while an apply waits, and finds each stack's environments on the default branch. */
    public ApplyAuthorization currentAuthorization(
            String actor, SourceCommit source, List<StackRecord> stacks, PullRequestChanges pullChanges)
            throws IOException {
        Map<String, List<StackSettings>> governing = new TreeMap<>();
        Map<String, ApplyAuthorization.StackEnvironments> stackEnvironments = new TreeMap<>();
        for (StackRecord stack : stacks) {
            List<StackSettings> settings = policy.settingsFor(stack.key(), stateIds(stack, pullChanges));
            governing.put(stack.key(), settings);
            stackEnvironments.put(stack.key(), ApplyAuthorization.StackEnvironments.of(policy.graph(), settings));
        }
        refusalReasons.addAll(ApplyPermissions.check(client, actor, governing));
        if (pullState.rollsBack() && pull.state() == PullRequest.State.MERGED) {
            addRefusal(RefusalReason.Layer.PLANS, "The pull request was merged during its rollback.", Remedy.Kind.PLAN);
        }
        if (!usesDefaultBranch(pullState, policy)) {
            checkConflicts(pull.mergeable());
            refusalReasons.addAll(approvals().check(actor, pullChanges, governing.keySet()));
            if (!pull.head().equals(source.sha())) {
                addRefusal(
                        RefusalReason.Layer.PLANS,
                        "The apply was granted for commit " + source.shortSha() + ", and the branch has moved since.",
                        Remedy.Kind.PLAN);
            }
        }
        return new ApplyAuthorization(
                List.of(pull.author()),
                stackEnvironments,
                refusalReasons.stream().map(RefusalReason::toString).toList());
    }

    /**
     * The ids of a stack's state: the one that the controller finds in the code, and the one that the agent reported.
     */
    static List<String> stateIds(StackRecord stack, @CheckForNull PullRequestChanges pullChanges) {
        Optional<String> found = Optional.ofNullable(pullChanges)
                .flatMap(known -> known.stack(stack.key()))
                .map(Stack::stateId);
        return Stream.concat(found.stream(), Stream.ofNullable(stack.spec().stateId()))
                .toList();
    }

    private void checkPlansAreFresh(PlanAttempt attempt, PullRequestChanges pullChanges, List<String> keys)
            throws IOException {
        Set<String> moved = pullChanges.changedOnBase(client.branchHead(pull.baseRef()));
        List<String> stale = keys.stream()
                .filter(key -> moved.contains(key)
                        || moved.contains(StackKey.parse(key).path()))
                .toList();
        if (!stale.isEmpty()) {
            refusalReasons.add(new RefusalReason(
                    RefusalReason.Layer.PLANS,
                    stale,
                    "The plan is stale: " + pull.baseRef() + " has changes to this code that the plan lacks. "
                            + (attempt.merging()
                                    ? "Plan again."
                                    : "Merge " + pull.baseRef() + " into this branch, or rebase it."),
                    (attempt.merging() ? Remedy.Kind.PLAN : Remedy.Kind.UPDATE_BRANCH).byAnybody()));
        }
    }
}
