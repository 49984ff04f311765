package io.jenkins.plugins.stackorder.pullrequest.report;

import io.jenkins.plugins.stackorder.engine.WarningText;
import io.jenkins.plugins.stackorder.pullrequest.command.CommentCommand;
import io.jenkins.plugins.stackorder.pullrequest.host.CheckRun;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.outbox.PendingWrite;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PlanAttempt;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.StackLock;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Whether a pull request may be merged. It is never neutral, as GitHub takes that for a pass.
 *
 * @param details Markdown, one item for each thing that stands in the way
 */
@Restricted(NoExternalUse.class)
public record MergeGate(CheckRun.Result result, String title, List<String> details) {
    public static final String NAME = "stackorder/merge-gate";

    private static final int SUMMARY_BYTES = 60_000;

    /**
     * A check belongs to a commit, so a merge gate for another base branch would also allow a merge into the default
     * branch.
     */
    public static boolean appliesTo(PullRequest pull, String defaultBranch) {
        return List.of(pull.baseRef(), pull.stackBase()).contains(defaultBranch)
                && pull.state() != PullRequest.State.CLOSED;
    }

    public static PendingWrite.CheckWrite checkWrite(PullRequestState pullState) {
        MergeGate gate = of(pullState);
        return new PendingWrite.CheckWrite(
                new CheckRun(
                        pullState.pull().head(),
                        NAME,
                        gate.result(),
                        gate.title(),
                        Markdown.bullets(gate.details(), Markdown.MAX_ITEMS, SUMMARY_BYTES),
                        pullState
                                .pullRecord()
                                .currentAttempt()
                                .map(PlanAttempt::url)
                                .orElse("")),
                PendingWrite.Priority.MERGE_GATE);
    }

    public static MergeGate of(PullRequestState pullState) {
        PlanAttempt attempt = pullState.pullRecord().currentAttempt().orElse(null);
        RunRecord plans = pullState.lastPlanRun();
        if (attempt != null && pullState.pull().fork() && attempt.error().isEmpty()) {
            return attempt.unaccounted().isEmpty()
                    ? passed("No Terraform changes")
                    : failed(
                            "A fork's Terraform changes are not planned",
                            List.of("Push these changes to a branch of this repository: "
                                    + Markdown.codeList(attempt.unaccounted())));
        }
        if (attempt != null && !attempt.error().isEmpty()) {
            return failed("The pull request could not be planned", List.of(Markdown.shortText(attempt.error())));
        }
        if (attempt == null || plans == null || pullState.running()) {
            return pending(pullState.applying() ? "Applying" : "Waiting for the plan", List.of());
        }
        if (!attempt.unaccounted().isEmpty()) {
            return failed(
                    Markdown.count(attempt.unaccounted().size(), "Terraform path")
                            + " changed outside the planned stacks",
                    List.of("No stack holds or reads " + Markdown.codeList(attempt.unaccounted())
                            + ". Make each a part of a stack, or list it under `gate_ignore` on the default branch."));
        }
        return ofPlans(pullState, attempt);
    }

    private static MergeGate ofPlans(PullRequestState pullState, PlanAttempt attempt) {
        PullRequest pull = pullState.pull();
        if (pullState.rollsBack()) {
            return failed(
                    pullState.rolledBack() ? "Rolled back" : "A rollback is planned",
                    List.of(
                            "The plans are of the default branch, and not of this pull request. To go on with it, comment `stackorder plan`."));
        }
        if (pull.open() && !attempt.outdated().stacks().isEmpty()) {
            return outdated(attempt);
        }
        if (pull.open() && pullState.pullRecord().buildRequests().stream().anyMatch(BuildRequest::automatic)) {
            return pending("Waiting for the plan", List.of());
        }
        List<String> orphans = pullState.orphanedStacks();
        if (!orphans.isEmpty()) {
            return failed(
                    Markdown.count(orphans.size(), "stack") + " applied and then dropped",
                    orphans.stream()
                            .map(key -> "The resources of " + Markdown.code(key)
                                    + " would be left without code. Bring the code back, or comment "
                                    + Markdown.code("stackorder destroy " + CommentCommand.quoteKey(key)) + ".")
                            .toList());
        }
        if (!pull.stackBase().isEmpty() && pullState.stacks().stream().anyMatch(StackRecord::needsApply)) {
            return pending(
                    "Waiting for the pull requests below",
                    List.of("Merge the pull requests below this one first. It is then planned against "
                            + Markdown.code(pull.stackBase()) + "."));
        }
        return ofStacks(pullState, attempt.rules())
                .unlessCodeIsLeft(pullState.stacks())
                .withPartialPlanNote(keys(pullState.stacks(), StackRecord::partial));
    }

    /** After the merge, the default branch would have code that no apply has carried out. */
    private MergeGate unlessCodeIsLeft(List<StackRecord> stacks) {
        List<String> left = keys(stacks, StackRecord::leavesCodeUnapplied);
        if (result != CheckRun.Result.SUCCESS || left.isEmpty()) {
            return this;
        }
        List<String> destroyed = keys(stacks, stack -> stack.options().destroy());
        return destroyed.isEmpty()
                ? pending(
                        "Waiting for a whole plan of " + Markdown.count(left.size(), "stack"),
                        List.of(NextLine.wholePlanText(left)))
                : pending("The code of a destroyed stack is still there", List.of(NextLine.destroyedText(destroyed)));
    }

    private static MergeGate outdated(PlanAttempt attempt) {
        String branch = Markdown.code(attempt.baseRef());
        String lead = branch + " has changes that the plan lacks, to "
                + Markdown.codeList(attempt.outdated().stacks()) + ". ";
        return attempt.merging()
                ? pending(
                        "The base branch has moved",
                        List.of(lead + "It is planned again by itself. If no build starts, comment `stackorder plan`."))
                : failed(
                        "The base branch has moved",
                        List.of(lead + "Merge " + branch + " into this branch, or rebase it."));
    }

    /** For a commit of the merge queue. */
    public static MergeGate behindInQueue(List<String> stacks) {
        return failed(
                "The queue has changes that the plan lacks",
                List.of("What is ahead in the queue changes " + Markdown.codeList(stacks)
                        + ". Queue this pull request again once that is merged and it has its new plan."));
    }

    private MergeGate withPartialPlanNote(List<String> partial) {
        if (partial.isEmpty()) {
            return this;
        }
        String note = Markdown.text(WarningText.PARTIAL) + " This is so in " + Markdown.codeList(partial) + ".";
        return new MergeGate(
                result,
                title.replace("Everything is", "What was planned is") + " (partial plan)",
                Stream.concat(details.stream(), Stream.of(note)).toList());
    }

    private static MergeGate ofStacks(PullRequestState pullState, PlanAttempt.Rules rules) {
        List<StackRecord> stacks = pullState.stacks();
        List<String> broken =
                keys(stacks, stack -> (!stack.validity().isUsable() && stack.validity() != PlanValidity.SETTLED));
        if (!broken.isEmpty()) {
            return failed(
                    Markdown.count(broken.size(), "stack") + " must be planned again",
                    List.of("No plan that can be applied: " + Markdown.codeList(broken)));
        }
        List<String> overtaken = pullState.changedSincePlan();
        if (!overtaken.isEmpty()) {
            return failed(
                    Markdown.count(overtaken.size(), "stack") + " must be planned again",
                    List.of("An apply of an earlier commit has changed " + Markdown.codeList(overtaken)
                            + " since the plan. Comment `stackorder plan`."));
        }
        if (!pullState.overwritten().isEmpty()) {
            return failed(
                    "Somebody else has applied over this pull request",
                    List.of("Plan and apply again: " + Markdown.codeList(new TreeSet<>(pullState.overwritten()))));
        }
        List<String> rejected = keys(stacks, stack -> !stack.failedChecks().isEmpty());
        if (!rejected.isEmpty()) {
            return failed(
                    "A check fails on " + Markdown.count(rejected.size(), "stack"),
                    List.of("A check fails on " + Markdown.codeList(rejected)));
        }
        Optional<StackLock> lock = stacks.stream()
                .flatMap(stack -> pullState.blockingLock(stack).stream())
                .findFirst();
        if (lock.isPresent() && (rules.lockAtPlan() || !rules.onMerge())) {
            return failed(
                    "Locked by " + lock.get().holder(),
                    List.of("Locked by somebody else: "
                            + Markdown.codeList(keys(
                                    stacks,
                                    stack -> pullState.blockingLock(stack).isPresent()))));
        }
        List<String> left = keys(stacks, StackRecord::needsApply);
        List<String> unchecked = keys(
                stacks,
                stack -> stack.validity() != PlanValidity.SETTLED
                        && !stack.missingChecks(rules.requiredChecks()).isEmpty());
        if (left.isEmpty()) {
            return passed(
                    stacks.isEmpty()
                            ? "No stack is affected"
                            : stacks.stream().anyMatch(StackRecord::hasChanges)
                                    ? "Everything is applied"
                                    : "No changes");
        }
        if (!unchecked.isEmpty()) {
            return pending(
                    "Waiting for required checks",
                    List.of(Markdown.codeList(rules.requiredChecks()) + " must report on "
                            + Markdown.codeList(unchecked)));
        }
        return rules.onMerge()
                ? ofApprovals(pullState, left)
                : pending(
                        Markdown.count(left.size(), "stack") + " to apply",
                        List.of("Not applied yet: " + Markdown.codeList(left)
                                + ". Stackorder's comment says what comes next."));
    }

    private static MergeGate ofApprovals(PullRequestState pullState, List<String> left) {
        Optional<String> growth = pullState.pullRecord().currentGrowth();
        if (growth.isEmpty() && pullState.pull().open()) {
            return pending("Checking the approvals", List.of());
        }
        return growth.filter(reason -> !reason.isEmpty())
                .map(reason -> failed(
                        "The plan needs a new approval",
                        List.of(Markdown.shortText(reason) + " Review the plan, and approve again.")))
                .orElseGet(() -> passed("Merging applies " + Markdown.count(left.size(), "stack")));
    }

    private static List<String> keys(List<StackRecord> stacks, Predicate<StackRecord> wanted) {
        return stacks.stream().filter(wanted).map(StackRecord::key).toList();
    }

    private static MergeGate passed(String title) {
        return new MergeGate(CheckRun.Result.SUCCESS, title, List.of());
    }

    private static MergeGate pending(String title, List<String> details) {
        return new MergeGate(CheckRun.Result.PENDING, title, details);
    }

    private static MergeGate failed(String title, List<String> details) {
        return new MergeGate(CheckRun.Result.FAILURE, title, details);
    }
}
