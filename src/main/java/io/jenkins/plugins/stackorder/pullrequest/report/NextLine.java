package io.jenkins.plugins.stackorder.pullrequest.report;

import io.jenkins.plugins.stackorder.lifecycle.RefusalReason;
import io.jenkins.plugins.stackorder.lifecycle.Remedy.Kind;
import io.jenkins.plugins.stackorder.pullrequest.authorization.ApplyDecision;
import io.jenkins.plugins.stackorder.pullrequest.command.CommentCommand;
import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.pullrequest.host.CheckRun;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PlanAttempt;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.Rejections;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.store.StackLock;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The one thing to do next on a pull request, as a line of Markdown. It suggests {@code stackorder apply} only if the
 * preconditions are met, and any other command only if the pull request accepts it.
 */
@Restricted(NoExternalUse.class)
public final class NextLine {
    private static final String PLAN = "`stackorder plan`";
    private static final int MAX_REASONS = 3;
    private static final int REASON_BYTES = 1500;

    /** Below the length at which code is cut. */
    private static final int COMMAND_BYTES = 400;

    private record Step(Kind kind, String text) {}

    private final PullRequestState pullState;
    private final PullRequest pull;
    private final List<StackRecord> stacks;
    private final List<String> unapplied;
    private final boolean queued;

    /**
     * @param unapplied the stacks that its merge changed, and that no apply has caught up with
     * @param queued whether an apply of it waits in the queue
     */
    public NextLine(PullRequestState pullState, List<String> unapplied, boolean queued) {
        this.pullState = pullState;
        this.pull = pullState.pull();
        this.stacks = pullState.stacks();
        this.unapplied = unapplied;
        this.queued = queued;
    }

    /** The line if the records alone decide it; empty if it needs an {@link ApplyDecision}. */
    public Optional<String> fromRecords() {
        if (isRollback()) {
            return whileRunning().or(this::whenRolledBack);
        }
        return whileRunning().or(this::whenClosed).or(this::whenUnplanned).or(this::whenNothingToApply);
    }

    private boolean isRollback() {
        return pullState.rollsBack() && pull.state() != PullRequest.State.MERGED;
    }

    private Optional<String> whenRolledBack() {
        if (pullState.stacks().stream().anyMatch(stack -> stack.validity() != PlanValidity.SETTLED)) {
            return Optional.empty();
        }
        List<String> held = lockedKeys(StackLock::outlastsPlans);
        if (!held.isEmpty()) {
            return Optional.of("Check " + Markdown.codeList(held)
                    + ", whose locks the rollback has not freed. Then comment `stackorder unlock`.");
        }
        return Optional.of(
                pull.open()
                        ? "Close this pull request, which is rolled back. To go on with it, comment " + PLAN + "."
                        : "Nothing. This pull request is rolled back.");
    }

    static String wholePlanText(List<String> keys) {
        return "Comment " + PLAN + " for a whole plan, as that of " + Markdown.codeList(keys)
                + " is partial. If the build or the stack's settings make it so, take that out first.";
    }

    static String destroyedText(List<String> keys) {
        return "Remove the code of " + Markdown.codeList(keys)
                + ", which is destroyed, and push. To have it made again, comment " + PLAN + ".";
    }

    /** What a partial plan, or the destruction of a stack that has its code, leaves to do before the merge. */
    private Optional<String> whenCodeIsLeft() {
        List<String> destroyed = keys(stack -> stack.options().destroy());
        List<String> left =
                keys(stack -> stack.leavesCodeUnapplied() && (pull.open() || unapplied.contains(stack.key())));
        return left.isEmpty()
                ? Optional.empty()
                : Optional.of(pull.open() && !destroyed.isEmpty() ? destroyedText(destroyed) : wholePlanText(left));
    }

    public String of(ApplyDecision decision) {
        List<Step> steps = mergeBlockers();
        if (decision instanceof ApplyDecision.Allowed allowed) {
            return firstStep(steps).orElseGet(() -> applyText(allowed));
        }
        ApplyDecision.Refused refused = (ApplyDecision.Refused) decision;
        Kind kind = refused.firstReason().remedy().kind();
        steps.add(new Step(
                kind,
                remedyText(
                        kind,
                        refused.reasons().stream()
                                .filter(reason -> reason.remedy().kind() == kind)
                                .toList())));
        return firstStep(steps).orElseThrow();
    }

    public static String undecided(String reason) {
        return "Wait: Stackorder cannot tell yet whether this may be applied, and will look again. "
                + Markdown.shortText(reason);
    }

    /** A refusal reason as Markdown, after the stacks that it concerns. */
    static String describe(RefusalReason reason) {
        return (reason.stacks().isEmpty() ? "" : Markdown.codeList(reason.stacks()) + ": ")
                + Markdown.text(CheckRun.truncate(reason.reason(), REASON_BYTES));
    }

    static String paragraph(String line) {
        return "**Next:** " + line + "\n\n";
    }

    private static Optional<String> firstStep(List<Step> steps) {
        return steps.stream().min(Comparator.comparing(Step::kind)).map(Step::text);
    }

    private Optional<String> whileRunning() {
        for (RunRecord run : pullState.applies()) {
            if (!run.status().isOver()) {
                return Optional.of(run.checkpoints().stream()
                        .filter(checkpoint -> checkpoint.state() == ApprovalCheckpoint.State.WAITING
                                && checkpoint.approvers().size() < checkpoint.needed())
                        .findFirst()
                        .map(checkpoint -> approveText(checkpoint, pullState.buildUrl(run.id())))
                        .orElse("Wait for the apply to end."));
            }
        }
        if (pullState.pullRecord().buildRequests().stream()
                .anyMatch(buildRequest -> buildRequest.verb() == Verb.APPLY)) {
            return Optional.of("Wait for the apply to start.");
        }
        if (queued) {
            return Optional.of(queuedText());
        }
        return pullState.running() || !pullState.pullRecord().buildRequests().isEmpty()
                ? Optional.of("Wait for the plan.")
                : Optional.empty();
    }

    private String queuedText() {
        String lock = stacks.stream()
                .flatMap(stack -> pullState.blockingLock(stack).stream())
                .findFirst()
                .map(held -> " " + (held.pull() > 0 ? "PR #" + held.pull() : "Another run") + " holds the lock on "
                        + Markdown.code(held.stackKey()) + ".")
                .orElse("");
        return "Wait for the queued apply, which starts by itself in its turn." + lock
                + " To withdraw the apply, comment `stackorder cancel`.";
    }

    private static String approveText(ApprovalCheckpoint checkpoint, String url) {
        return Markdown.link("Approve the apply in Jenkins", url.isEmpty() ? "" : url + "stackorder/") + ": "
                + Markdown.code(checkpoint.environment()) + " has "
                + checkpoint.approvers().size() + " of "
                + Markdown.count(checkpoint.needed(), "approval") + "."
                + checkpoint
                        .whoMayApprove()
                        .map(who -> " " + Markdown.shortText(who))
                        .orElse("");
    }

    /** The line for a pull request that can be neither planned nor applied any more. */
    private Optional<String> whenClosed() {
        PlanAttempt attempt = pullState.pullRecord().lastAttempt();
        if (pull.open()
                || (pull.state() == PullRequest.State.MERGED
                        && attempt != null
                        && pull.baseRef().equals(attempt.rules().defaultBranch()))) {
            return Optional.empty();
        }
        boolean closed = pull.state() == PullRequest.State.CLOSED;
        List<String> held = lockedKeys(StackLock::outlastsPlans);
        if (!held.isEmpty()) {
            return Optional.of(
                    (closed ? "Reopen and merge this pull request" : "Bring this change to the default branch")
                            + ", as it has changed " + Markdown.codeList(held)
                            + (closed ? ". To undo that, comment `stackorder rollback`" : "")
                            + ". To give that up, comment `stackorder unlock`.");
        }
        return Optional.of(
                closed
                        ? "Nothing, unless you reopen this pull request."
                        : "Nothing here. This is applied when " + Markdown.code(pull.baseRef())
                                + " has a pull request into the default branch.");
    }

    private Optional<String> whenUnplanned() {
        if (pullState.lastPlanRun() != null) {
            return Optional.empty();
        }
        if (hasConflicts()) {
            return Optional.of(resolveConflicts());
        }
        if (pullState
                .pullRecord()
                .currentAttempt()
                .filter(attempt -> !attempt.error().isEmpty())
                .isPresent()) {
            return Optional.of(fixAndPlan("the error below"));
        }
        return Optional.of(
                pull.open() ? "Wait for the plan. If no build starts, comment " + PLAN + "." : "Comment " + PLAN + ".");
    }

    private Optional<String> whenNothingToApply() {
        if (stacks.stream().anyMatch(StackRecord::needsApply) && !isHandledElsewhere()) {
            return Optional.empty();
        }
        return firstStep(mergeBlockers())
                .or(this::whenCodeIsLeft)
                .or(() -> Optional.of(
                        !pull.open()
                                ? "Nothing. There is nothing left to apply."
                                : (pull.draft()
                                                ? "Mark this pull request as ready for review, and merge it."
                                                : "Merge this pull request.")
                                        + " There is nothing left to apply."));
    }

    /** Whether its merge was unapplied, and a revert or another apply has made its old plans pointless. */
    private boolean isHandledElsewhere() {
        return pullState.pullRecord().doneOnce().contains(UnappliedText.actionKey(pull.mergeCommit()))
                && unapplied.isEmpty()
                && pullState
                        .pullRecord()
                        .currentAttempt()
                        .filter(attempt -> attempt.commit().isEmpty())
                        .isPresent()
                && stacks.stream().noneMatch(stack -> stack.spec().destroys());
    }

    /** The steps that block the merge, and need not block an apply. */
    private List<Step> mergeBlockers() {
        List<Step> steps = new ArrayList<>();
        List<String> unknown = lockedKeys(lock -> lock.kept() == StackLock.HeldUntil.UNKNOWN);
        if (!unknown.isEmpty()) {
            steps.add(new Step(
                    Kind.CHECK_STATE,
                    "Compare the state of " + Markdown.codeList(unknown)
                            + " with what exists, as the result of the apply is unknown. Then comment "
                            + command(Verb.UNLOCK, unknown) + "."));
        }
        List<String> planned = keys(stack -> true);
        List<String> missed =
                unapplied.stream().filter(key -> !planned.contains(key)).toList();
        if (!missed.isEmpty()) {
            steps.add(new Step(Kind.PLAN, planAgain("The merge also changed " + Markdown.codeList(missed) + ".")));
        }
        if (pull.open() && !isRollback()) {
            pullState.pullRecord().currentAttempt().ifPresent(attempt -> addOpenPullBlockers(steps, attempt));
        }
        return steps;
    }

    private void addOpenPullBlockers(List<Step> steps, PlanAttempt attempt) {
        String branch = Markdown.code(pull.baseRef());
        if (hasConflicts()) {
            steps.add(new Step(Kind.RESOLVE_CONFLICTS, resolveConflicts()));
        }
        if (!attempt.unaccounted().isEmpty()) {
            steps.add(new Step(
                    Kind.PUSH,
                    "Make " + Markdown.codeList(attempt.unaccounted())
                            + " a part of a stack, or list it under `gate_ignore` on the default branch."));
        }
        if (!attempt.outdated().stacks().isEmpty()) {
            String why = branch + " has changes that the plan lacks, to "
                    + Markdown.codeList(attempt.outdated().stacks()) + ".";
            steps.add(
                    attempt.merging()
                            ? new Step(Kind.PLAN, planAgain(why))
                            : new Step(
                                    Kind.UPDATE_BRANCH, "Merge " + branch + " into this branch, or rebase it. " + why));
        }
        List<String> failing = keys(stack -> !stack.failedChecks().isEmpty());
        if (!failing.isEmpty()) {
            steps.add(new Step(Kind.FIX_CHECK, fixAndPlan("what the checks found in " + Markdown.codeList(failing))));
        }
        List<String> orphans = pullState.orphanedStacks();
        if (!orphans.isEmpty()) {
            steps.add(new Step(
                    Kind.PLAN,
                    "Bring back the code of " + Markdown.codeList(orphans)
                            + ", which this pull request has applied, or comment " + command(Verb.DESTROY, orphans)
                            + "."));
        }
        Collection<String> changed = new TreeSet<>(pullState.overwritten());
        changed.addAll(pullState.changedSincePlan());
        if (!changed.isEmpty()) {
            steps.add(new Step(
                    Kind.PLAN,
                    planAgain("Another apply has changed " + Markdown.codeList(changed) + " since the plan.")));
        }
    }

    /** @param refusalReasons all of that kind */
    private String remedyText(Kind kind, List<RefusalReason> refusalReasons) {
        String reasons = refusalReasons.stream()
                        .sorted(Comparator.comparing(
                                reason -> reason.remedy().who().isEmpty()))
                        .limit(MAX_REASONS)
                        .map(NextLine::describe)
                        .collect(Collectors.joining(" "))
                + (refusalReasons.size() > MAX_REASONS
                        ? " And " + (refusalReasons.size() - MAX_REASONS) + " more."
                        : "");
        List<String> failed = failedKeys();
        return switch (kind) {
            case PLAN ->
                failed.isEmpty() ? planAgain(reasons) : fixAndPlan("what stopped " + Markdown.codeList(failed));
            case AWAIT_LOCK, CHECK_STATE -> awaitLocks(kind, refusalReasons).orElse(reasons);
            case APPROVE, SATISFY_REVIEWERS -> reviewText() + reasons;
            case CHANGE_BASE -> pull.stackBase().isEmpty() ? reasons : "Merge the pull requests below this one.";
            case MERGE -> whenCodeIsLeft().orElse("Merge this pull request. That applies " + stacksToApplyText() + ".");
            case ASK_AGAIN -> "Wait until GitHub has worked out whether this pull request has conflicts.";
            default -> reasons;
        };
    }

    /**
     * Empty unless a pull request holds the first lock. No command is named, as people would comment it on the wrong
     * pull request.
     */
    private static Optional<String> awaitLocks(Kind kind, List<RefusalReason> reasons) {
        List<String> holder = reasons.get(0).remedy().who();
        List<String> keys = reasons.stream()
                .filter(reason -> reason.remedy().who().equals(holder))
                .flatMap(reason -> reason.stacks().stream())
                .distinct()
                .toList();
        String who = Markdown.shortText(String.join(", ", holder));
        return keys.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        kind == Kind.AWAIT_LOCK
                                ? "Wait until " + who + " is merged or unlocked. It holds the lock on "
                                        + Markdown.codeList(keys) + "."
                                : "Go to " + who + ", check the state of " + Markdown.codeList(keys)
                                        + " and unlock it there. The result of that apply is unknown.");
    }

    private String applyText(ApplyDecision.Allowed allowed) {
        List<String> failed = failedKeys();
        String before = reviewText() + (failed.isEmpty() ? "" : "Fix what stopped " + Markdown.codeList(failed) + ". ");
        String teams = allowed.teams().stream()
                .limit(Markdown.MAX_ITEMS)
                .map(some ->
                        some.stream().limit(MAX_REASONS).map(Markdown::code).collect(Collectors.joining(" or ")))
                .collect(Collectors.joining(", and of "));
        String barred =
                allowed.excludedRequesters().stream().map(Markdown::shortText).collect(Collectors.joining(" and "));
        String who = (teams.isEmpty() ? "somebody with write access" : "a member of " + teams)
                + (barred.isEmpty() ? "" : " other than " + barred);
        String ask = (teams.isEmpty() && barred.isEmpty() ? "" : "have " + who + " ")
                + "comment `stackorder apply` to apply " + stacksToApplyText() + ".";
        return before.isEmpty() ? Markdown.capitalised(ask) : before + "Then " + ask;
    }

    private String reviewText() {
        List<String> changed = keys(stack -> stack.status() == StackStatus.CHANGED);
        return changed.isEmpty() ? "" : "Review the new plan of " + Markdown.codeList(changed) + ". ";
    }

    private String fixAndPlan(String what) {
        return "Fix " + what
                + (pull.open() ? ", and push. If the cause is not in the code, comment " : ". Then comment ") + PLAN
                + ".";
    }

    static String planAgain(String why) {
        return "Comment " + PLAN + ". " + why.replace(" Plan again.", "");
    }

    private boolean hasConflicts() {
        return pull.open() && pull.mergeable() == PullRequest.Mergeable.NO;
    }

    private String resolveConflicts() {
        return "Resolve the conflicts with " + Markdown.code(pull.baseRef()) + ", and push.";
    }

    private String stacksToApplyText() {
        return isRollback()
                ? "the rollback, which frees the locks"
                : Markdown.count(keys(StackRecord::needsApply).size(), "stack");
    }

    /** The failed stacks, without those whose approval in Jenkins was rejected, as nothing is wrong with them. */
    private List<String> failedKeys() {
        Rejections rejections = new Rejections(pullState.latestRun().orElseThrow());
        return keys(stack -> stack.status() == StackStatus.FAILED && !rejections.isRejected(stack));
    }

    private List<String> keys(Predicate<StackRecord> wanted) {
        return stacks.stream().filter(wanted).map(StackRecord::key).toList();
    }

    private List<String> lockedKeys(Predicate<StackLock> wanted) {
        return pullState.ownLocks().stream()
                .filter(wanted)
                .map(StackLock::stackKey)
                .toList();
    }

    /** With as many of the keys as fit. The next line names the rest. */
    private static String command(Verb verb, List<String> keys) {
        StringBuilder command = new StringBuilder("stackorder " + verb + " " + CommentCommand.quoteKey(keys.get(0)));
        for (String key : keys.subList(1, keys.size())) {
            String word = " " + CommentCommand.quoteKey(key);
            if (Markdown.bytes(command) + Markdown.bytes(word) > COMMAND_BYTES) {
                break;
            }
            command.append(word);
        }
        return Markdown.code(command.toString());
    }
}
