package io.jenkins.plugins.stackorder.run;

import io.jenkins.plugins.stackorder.support.Words;
import java.util.List;
import java.util.function.Predicate;

/** What to do after an apply that did not succeed, in the terms of the place where it was started. */
final class NextStep {
    private static final int MOST_KEYS = 5;

    private NextStep() {}

    static String after(RunRecord run, Rejections rejections) {
        List<String> unknown = keys(run, stack -> stack.status() == StackStatus.UNKNOWN);
        if (!unknown.isEmpty()) {
            return "Make sure that the tool has ended, compare the state of " + names(unknown)
                    + " with what exists, and unlock " + (unknown.size() == 1 ? "it" : "them") + ". Then "
                    + retryInstruction(run, true);
        }
        List<String> failed = keys(run, stack -> stack.status() == StackStatus.FAILED && !rejections.isRejected(stack));
        boolean spent =
                run.stacks().stream().anyMatch(stack -> !stack.leftOut() && stack.validity() == PlanValidity.SPENT);
        if (run.interrupted()) {
            return "To go on, " + retryInstruction(run, spent);
        }
        if (!failed.isEmpty()) {
            return "Fix what stopped " + names(failed) + ". Then " + retryInstruction(run, true);
        }
        List<String> changed = keys(run, stack -> stack.status() == StackStatus.CHANGED);
        if (!changed.isEmpty()) {
            return "Review the new plan of " + names(changed) + ". Then " + retryInstruction(run, false);
        }
        return (rejections.areOnlyFailure() ? "To ask for approval again, " : "To go on, ")
                + retryInstruction(run, spent);
    }

    /** @param plan whether new plans are needed first */
    private static String retryInstruction(RunRecord run, boolean plan) {
        RunOrigin origin = run.spec().origin();
        boolean destroys = run.stacks().stream()
                        .anyMatch(stack -> stack.options().destroy())
                || (origin.pull() == 0
                        && run.stacks().stream().allMatch(stack -> stack.spec().destroys()));
        String again = run.rollsBack()
                ? "\"stackorder rollback\""
                : destroys ? "\"stackorder destroy\" again" : "\"stackorder plan\"";
        if (origin.pull() > 0) {
            return "comment " + (plan ? again : "\"stackorder apply\"") + " on pull request #" + origin.pull()
                    + (plan ? ", review what is left, and comment \"stackorder apply\"." : ".");
        }
        if (origin.trigger() == Trigger.PUSH) {
            return "open \"Unapplied stacks\" on the default branch's job, and "
                    + (plan ? "plan and apply." : "apply.");
        }
        if (!origin.build().isEmpty()) {
            return "start a build that plans and applies what is left.";
        }
        if (run.stacks().stream().allMatch(stack -> stack.spec().inSequence())) {
            return "run the same command again.";
        }
        return plan
                ? "run " + again + ", review what is left, and run \"stackorder apply\"."
                : "run \"stackorder apply\".";
    }

    private static List<String> keys(RunRecord run, Predicate<StackRecord> which) {
        return run.stacks().stream().filter(which).map(StackRecord::key).toList();
    }

    private static String names(List<String> keys) {
        return Words.firstFew(keys, MOST_KEYS);
    }
}
