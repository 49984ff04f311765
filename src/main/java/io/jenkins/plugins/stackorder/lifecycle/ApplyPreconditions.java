package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.PolicyChecks;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.lifecycle.RefusalReason.Layer;
import io.jenkins.plugins.stackorder.ownership.OwnershipChecks;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.LocksByStack;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Decides whether an apply may start, and lists every reason when it may not. It changes nothing. */
@Restricted(NoExternalUse.class)
public final class ApplyPreconditions {
    private final RepoStore repo;
    private final ApplyRequest request;
    private final Map<String, ApplyHistory> histories;
    private final List<RefusalReason> reasons = new ArrayList<>();
    private final Map<String, PolicyChecks> policyChecksByRun = new HashMap<>();

    private ApplyPreconditions(RepoStore repo, ApplyRequest request) throws IOException {
        this.repo = repo;
        this.request = request;
        this.histories = repo.applyHistories();
        pull().ifPresent(pullPolicy -> reasons.addAll(pullPolicy.refusalReasons()));
    }

    /** @throws Refusal unless every requested stack may be applied */
    public static ApplyScope check(RepoStore repo, ApplyRequest request) throws IOException {
        return repo.exclusively(() -> new ApplyPreconditions(repo, request).decide());
    }

    /** @throws Refusal if the commit was never planned */
    public static RunRecord newestPlanRun(RepoStore repo, SourceCommit source) throws IOException {
        return repo.runs()
                .newestOfCommit(
                        source.sha(),
                        run -> run.mode() == Mode.PLAN && run.spec().origin().trigger() == Trigger.MANUAL)
                .orElseThrow(() -> new Refusal(
                        "There is no plan of commit " + source.shortSha() + ". Plan it, review the plan, then apply."));
    }

    private Optional<PullRequestPolicy> pull() {
        return Optional.ofNullable(request.pull());
    }

    /** A pull request gets the reasons of every layer at once, even when it has no plans. */
    private ApplyScope decide() throws IOException {
        try {
            return check();
        } catch (Refusal e) {
            if (pull().isEmpty() || !e.reasons().isEmpty()) {
                throw e;
            }
            addReason(Layer.PLANS, Remedy.Kind.PLAN, e.getMessage());
            throw new Refusal(reasons);
        }
    }

    private void addReason(Layer layer, Remedy.Kind remedy, String reason) {
        reasons.add(new RefusalReason(layer, List.of(), reason, remedy.byAnybody()));
    }

    /** A refusal for a reason that leaves no stack to check, and that a new plan does not fix. */
    private Refusal refuseAtOnce(Remedy.Kind remedy, String reason) {
        addReason(Layer.PLANS, remedy, reason);
        return pull().isPresent() ? new Refusal(reasons) : new Refusal(reason);
    }

    private ApplyScope check() throws IOException {
        RunRecord plans = planRun();
        RunRecord basis = repo.runs().latestApplyOrPlan(plans);
        if (!basis.status().isOver()) {
            throw refuseAtOnce(
                    Remedy.Kind.AWAIT_RUN,
                    (pull().isPresent() ? "" : "Run " + basis.id() + " of ")
                            + basis.spec().origin() + " is still " + basis.status()
                            + (basis.mode() == Mode.APPLY ? " these plans, and has their stacks locked" : "")
                            + ". Wait until it ends.");
        }
        Map<String, StackRecord> stacks = basis.byKey();
        for (StackRecord planned : plans.stacks()) {
            stacks.computeIfPresent(
                    planned.key(), (key, stack) -> stack.withChecksOf(planned).withSpec(planned.spec()));
        }
        Set<String> selected = select(basis, stacks);
        // An earlier apply may have had another order.
        ApplyOrderResolver applyOrder = new ApplyOrderResolver(
                repo.artifacts(),
                plans.stacks().stream()
                        .map(planned -> stacks.get(planned.key()))
                        .toList(),
                selected::contains);
        applyOrder
                .conflicts(selected::contains)
                .forEach(conflict -> addReason(Layer.PLANS, Remedy.Kind.PUSH, conflict));
        StateChecks states = new StateChecks(repo.artifacts(), histories, stacks.values());
        LocksByStack locks = new LocksByStack(repo.locks());
        MoveChecks moves = new MoveChecks(repo, stacks, selected);
        Map<String, String> secondOwners =
                OwnershipChecks.beforeApply(repo, plans.withStacks(stacks.values()), selected);
        Map<String, SortedSet<String>> unapplied = new HashMap<>();
        List<StackRecord> scoped = new ArrayList<>();
        for (StackRecord stack : applyOrder.ordered()) {
            SortedSet<String> before = new TreeSet<>();
            stack.spec().upstreams().forEach(upstream -> before.addAll(unapplied.get(upstream)));
            if (selected.contains(stack.key())) {
                checkStack(stack, before, locks);
                states.problem(stack).ifPresent(problem -> addReason(Layer.PLANS, Remedy.Kind.PUSH, problem));
                moves.problem(stack).ifPresent(reasons::add);
                if (secondOwners.containsKey(stack.key())) {
                    addReason(Layer.CHECKS, Remedy.Kind.FIX_CHECK, stack.key() + ": " + secondOwners.get(stack.key()));
                }
                scoped.add(prepareForApply(stack, plans));
                before.clear();
            } else {
                scoped.add(stack.carriedOver(StackStatus.SKIPPED, whySkipped(stack)));
                if (stack.hasUnappliedChanges()) {
                    before.add(stack.key());
                }
            }
            unapplied.put(stack.key(), before);
        }
        reasons.addAll(new PromotionPreconditions(
                        pull().map(PullRequestPolicy::policy)
                                .orElse(plans.spec().policy())
                                .promotion(),
                        scoped)
                .withOtherRunsOf(repo, plans)
                .reasons());
        if (!reasons.isEmpty()) {
            throw new Refusal(reasons);
        }
        return new ApplyScope(basis, scoped, warnings(plans));
    }

    private static String whySkipped(StackRecord stack) {
        if (stack.validity() != PlanValidity.SETTLED) {
            return "Not asked for.";
        }
        return stack.spec().inSequence() && stack.plan() == null ? stack.message() : "Done in an earlier apply.";
    }

    private RunRecord planRun() throws IOException {
        SourceCommit source = request.source();
        String wanted = request.planRun();
        String commit = pull().map(PullRequestPolicy::head).orElse(source.sha());
        if (wanted == null && pull().isPresent()) {
            throw new Refusal(
                    "Commit " + commit.substring(0, 7) + " has no plan. Plan it, review the plan, then apply.");
        }
        RunRecord plans = wanted != null
                ? repo.runs().get(repo.runs().get(wanted).spec().planRun())
                : newestPlanRun(repo, source);
        SourceCommit planned = plans.spec().source();
        if (plans.mode() != Mode.PLAN) {
            throw new Refusal("Run " + plans.id() + " checked for drift and saved no plan. Plan, then apply.");
        }
        RunOrigin planner = plans.spec().origin();
        if (planner.pull() == 0 && planner.trigger() == Trigger.REREQUEST) {
            throw new Refusal(
                    "Re-plan made run " + plans.id() + ", so it cannot be applied. Start its job to plan again.");
        }
        if (planner.pull() != request.origin().pull() || (planner.trigger() == Trigger.MANUAL) == pull().isPresent()) {
            throw new Refusal("Run " + plans.id() + " was planned by " + planner
                    + ". Plans made in a GitHub multibranch job are applied only through their own pull request.");
        }
        if (plans.superseded()) {
            throw new Refusal((pull().isPresent() ? "The plan" : "Run " + plans.id())
                    + " is superseded. Review the newer plan, or plan again.");
        }
        if (!planned.sha().equals(commit)) {
            throw new Refusal("The plan is stale: it is of commit " + planned.shortSha() + ", and the checkout is at "
                    + source.shortSha() + ". Plan again.");
        }
        if (!planned.uncommitted().isEmpty() && !planned.uncommitted().equals(source.uncommitted())) {
            throw new Refusal(
                    "The plan is stale: it was made with uncommitted changes that the checkout no longer has in that form. Plan again.");
        }
        return plans;
    }

    private Set<String> select(RunRecord basis, Map<String, StackRecord> stacks) {
        if (!request.keys().isEmpty()) {
            request.keys().stream()
                    .filter(key -> !stacks.containsKey(key))
                    .forEach(key -> addReason(
                            Layer.PLANS,
                            Remedy.Kind.PLAN,
                            key + " is not in "
                                    + (pull().isPresent()
                                            ? "the plan"
                                            : "plan run " + basis.spec().planRun()) + "."
                                    + Suggestions.didYouMeanKey(key, stacks.keySet()) + " Plan it first."));
            return Set.copyOf(request.keys());
        }
        Set<String> left = stacks.values().stream()
                .filter(stack -> stack.validity() != PlanValidity.SETTLED)
                .map(StackRecord::key)
                .collect(Collectors.toSet());
        if (left.isEmpty() && !stacks.isEmpty()) {
            throw refuseAtOnce(
                    Remedy.Kind.MERGE,
                    "The plans of commit " + request.source().shortSha() + " are used up: "
                            + (pull().isPresent()
                                    ? "everything is applied."
                                    : "run " + basis.id() + " applied them. Plan again."));
        }
        if (left.isEmpty() && pull().isPresent()) {
            throw refuseAtOnce(Remedy.Kind.MERGE, "No stack is affected, so there is nothing to apply.");
        }
        return left;
    }

    private void checkStack(StackRecord stack, Set<String> unappliedUpstreams, LocksByStack locks) throws IOException {
        String key = stack.key();
        planProblem(stack)
                .ifPresent(problem -> addReason(Layer.PLANS, Remedy.Kind.PLAN, key + " " + problem + " Plan again."));
        if (!stack.failedChecks().isEmpty()) {
            addReason(
                    Layer.CHECKS,
                    Remedy.Kind.FIX_CHECK,
                    key + " fails the check " + String.join(", ", stack.failedChecks())
                            + ". Fix what it found, and plan again.");
        }
        List<String> missing = stack.missingChecks(
                pull().map(PullRequestPolicy::requiredChecks).orElse(List.of()));
        if (!missing.isEmpty()) {
            addReason(
                    Layer.CHECKS,
                    Remedy.Kind.AWAIT_CHECK,
                    key + " lacks the required check " + String.join(", ", missing)
                            + ". Wait for it, or have the Jenkinsfile record it with stackorderCheck.");
        }
        if (!unappliedUpstreams.isEmpty()) {
            addReason(
                    Layer.PLANS,
                    Remedy.Kind.APPLY_UPSTREAM,
                    key + " comes after " + String.join(", ", unappliedUpstreams)
                            + ", with changes that are not applied. Apply that first, or in the same run.");
        }
        locks.covering(stack.spec()).stream()
                .filter(lock -> lock.pull() == 0
                        || lock.pull() != request.origin().pull()
                        || lock.kept() == StackLock.HeldUntil.UNKNOWN)
                .forEach(lock -> reasons.add(lockedReason(key, lock)));
    }

    private RefusalReason lockedReason(String key, StackLock lock) {
        Remedy remedy = (lock.kept() == StackLock.HeldUntil.UNKNOWN ? Remedy.Kind.CHECK_STATE : Remedy.Kind.AWAIT_LOCK)
                .by(List.of(lock.holder()));
        if (lock.pull() == 0) {
            String step = lock.kept() == StackLock.HeldUntil.UNKNOWN
                    ? " Compare its state with what exists, then unlock "
                    : " Wait for that run, or unlock ";
            return new RefusalReason(
                    Layer.LOCKS, List.of(), StackLocks.describe(key, lock) + step + lock.stackKey() + ".", remedy);
        }
        return new RefusalReason(
                Layer.LOCKS,
                List.of(key),
                "Locked by " + lock.holder()
                        + (lock.stackKey().equals(key) ? "" : ", whose " + lock.stackKey() + " has the same state")
                        + lockAdvice(lock),
                remedy);
    }

    private String lockAdvice(StackLock lock) {
        String unlock = "comment \"stackorder unlock\" "
                + (lock.pull() == request.origin().pull() ? "here" : "there");
        return switch (lock.kept()) {
            case UNKNOWN -> ", as " + lock.reason() + ". Check the state, then " + unlock + ".";
            case RUN -> ". Wait until its apply has ended and it is merged.";
            case PLAN -> ". Wait until it is merged, or " + unlock + ".";
            case MERGE ->
                ". Wait until it is merged, or " + unlock + ", which lets this apply undo what that one applied.";
        };
    }

    /** People know a pull request by its number. */
    private String nameOf(String run) throws IOException {
        return repo.runs()
                .find(run)
                .map(found -> found.spec().origin())
                .filter(origin -> origin.pull() > 0)
                .map(RunOrigin::toString)
                .orElse("run " + run);
    }

    private boolean wasAppliedSincePlan(StackRecord stack) {
        SavedPlan plan = stack.plan();
        return plan != null
                && histories
                        .getOrDefault(stack.key(), ApplyHistory.NONE)
                        .changedAt()
                        .isAfter(plan.begunAt());
    }

    private Optional<String> planProblem(StackRecord stack) throws IOException {
        SavedPlan plan = stack.plan();
        if (!stack.validity().isUsable()) {
            return Optional.of(
                    switch (stack.validity()) {
                        case SETTLED -> "is already applied, which used its plan up.";
                        case SPENT -> "has no plan: an earlier attempt to apply it used its plan up.";
                        default -> "has no plan: planning it did not succeed.";
                    });
        }
        if (plan == null || stack.validity() == PlanValidity.TO_VERIFY) {
            return Optional.empty();
        }
        ApplyHistory history = histories.getOrDefault(stack.key(), ApplyHistory.NONE);
        if (wasAppliedSincePlan(stack)
                && pull().filter(PullRequestPolicy::merged).isEmpty()) {
            return Optional.of("has a stale plan: " + nameOf(history.run()) + " applied it after the plan was made.");
        }
        if (plan.reused() != null
                && stack.validity() == PlanValidity.EXACT
                && !wasAppliedSincePlan(stack)
                && !repo.artifacts().has(plan.run(), stack.key(), Artifacts.ArtifactKind.PLAN)) {
            return Optional.of("has no plan: an apply of an earlier commit used up the one that it reused.");
        }
        return repo.artifacts().has(plan.run(), stack.key(), Artifacts.ArtifactKind.CHANGES)
                        && !Artifacts.isExpired(plan.begunAt(), Instant.now())
                ? Optional.empty()
                : Optional.of("has a plan that has expired, as plans do after 30 days.");
    }

    /**
     * Marks a stack as pending. It is planned again first if it, an upstream or the policy checks have changed since
     * its plan, or if the saved plan cannot be used as it is.
     */
    private StackRecord prepareForApply(StackRecord stack, RunRecord plans) throws IOException {
        if (stack.validity() == PlanValidity.TO_VERIFY) {
            return stack.carriedOver(StackStatus.PENDING, "");
        }
        SavedPlan plan = stack.plan();
        Instant plannedAt = plan == null ? plans.spec().createdAt() : plan.begunAt();
        boolean outdated = stack.spec().reads().stream()
                        .anyMatch(read -> histories
                                .getOrDefault(read.key(), ApplyHistory.NONE)
                                .changedFor(read)
                                .isAfter(plannedAt))
                || stack.spec().inputs().dependsOn().stream()
                        .anyMatch(key -> histories
                                .getOrDefault(key, ApplyHistory.NONE)
                                .changedAt()
                                .isAfter(plannedAt));
        StackRecord admitted = stack.carriedOver(StackStatus.PENDING, "");
        RunPolicy policy =
                pull().map(PullRequestPolicy::policy).orElse(plans.spec().policy());
        boolean moved = wasAppliedSincePlan(stack)
                || pull().filter(pullPolicy -> pullPolicy.outdated().contains(stack.key()))
                        .isPresent();
        return outdated
                        || moved
                        || (plan != null
                                && (!policy.fromPlan()
                                        || !hasSeal(stack, plan)
                                        || !policyChecksOf(plan).equals(policy.policyChecks())))
                ? admitted.withValidity(PlanValidity.TO_CONFIRM)
                : admitted;
    }

    /** Nobody knows what a plan without a seal depends on. */
    private boolean hasSeal(StackRecord stack, SavedPlan plan) {
        return repo.artifacts().has(plan.run(), stack.key(), Artifacts.ArtifactKind.SEAL);
    }

    private PolicyChecks policyChecksOf(SavedPlan plan) throws IOException {
        if (!policyChecksByRun.containsKey(plan.run())) {
            policyChecksByRun.put(
                    plan.run(), repo.runs().get(plan.run()).spec().policy().policyChecks());
        }
        return policyChecksByRun.get(plan.run());
    }

    private List<String> warnings(RunRecord plans) {
        if (pull().filter(pullPolicy -> pullPolicy.policy().force()).isPresent()) {
            return List.of("This apply is forced: a plan that has changed since its review is applied all the same.");
        }
        return plans.spec().source().uncommitted().equals(request.source().uncommitted())
                ? List.of()
                : List.of(
                        "The checkout has uncommitted changes that were not planned. Only what was reviewed is applied.");
    }
}
