package io.jenkins.plugins.stackorder.pullrequest.report;

import io.jenkins.plugins.stackorder.engine.review.PlanGroup;
import io.jenkins.plugins.stackorder.graph.Move;
import io.jenkins.plugins.stackorder.lifecycle.MoveHints;
import io.jenkins.plugins.stackorder.pullrequest.command.CommentCommand;
import io.jenkins.plugins.stackorder.pullrequest.record.PlanAttempt;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The comment that shows a pull request's current plans and its next step. It is edited in place. */
final class StickyComment {
    private static final String MARKER = PullRequestStatus.STICKY_KEY + "\n";
    private static final int LIST_BYTES = 4000;
    private static final int MOST_HINTS = 5;
    private static final int HINT_BYTES = 6000;

    private final PullRequestState pullState;
    private final PlanAttempt attempt;
    private final StackText text;
    private final List<StackRecord> stacks;

    StickyComment(PullRequestState pullState, PlanAttempt attempt, StackText text) {
        this.pullState = pullState;
        this.attempt = attempt;
        this.text = text;
        this.stacks = pullState.stacks();
    }

    /**
     * @param lead the paragraph that says what to do next
     * @param via by stack, the modules and upstream stacks that carried the change to it
     */
    String body(String lead, Map<String, List<String>> via) throws IOException {
        String commit = "Commit "
                + Markdown.commit(attempt.commit().isEmpty() ? pullState.pull().head() : attempt.commit());
        RunRecord plans = pullState.lastPlanRun();
        if (attempt.isOf(pullState.pull()) && !attempt.error().isEmpty()) {
            return MARKER + "### Stackorder: this commit could not be planned\n\n" + lead + commit + " · "
                    + Markdown.link("build", attempt.url()) + "\n\n"
                    + Markdown.block("text", attempt.error(), Markdown.COMMENT_BYTES / 2);
        }
        if (plans == null) {
            return MARKER + "### Stackorder: waiting for a plan\n\n" + lead + commit
                    + " is not planned yet, and earlier plans no longer count.\n";
        }
        GroupText groups = text.groups(stacks);
        String head = MARKER + "### Stackorder: " + headline(plans, stacks) + "\n\n" + lead + commit + " · "
                + Markdown.link("plan", attempt.url()) + applyLinks() + "\n\n" + PlanWarnings.partial(stacks)
                + groups.outliers() + groups.losses() + groups.otherCauses() + text.sinceLastPlan(plans)
                + list("Locks", locks())
                + list("Removed stacks", removed(plans)) + PlanWarnings.list(stacks) + CheckText.checks(stacks)
                + CheckText.cost(stacks);
        String tail =
                list("Warnings", warnings(plans)) + moveHints(plans) + "Comment `stackorder help` for all commands.\n";
        ReasonText reasons = new ReasonText(plans, via);
        List<PlanGroup> detailed = groups.all().stream()
                .filter(group -> StackText.hasDetail(group.first()))
                .toList();
        int room = Markdown.COMMENT_BYTES - Markdown.bytes(head) - Markdown.bytes(tail) - 100;
        String table = stacks.isEmpty()
                ? ""
                : StackText.table(
                                groups.rows(),
                                this::status,
                                Optional.of(stack -> reasons.of(stack.spec())),
                                detailed.isEmpty() ? room : room / 2)
                        + "\n";
        return head + table + text.groupSections(detailed, room - Markdown.bytes(table), attempt.url()) + tail;
    }

    private String headline(RunRecord plans, List<StackRecord> all) {
        List<StackRecord> left = all.stream().filter(StackRecord::needsApply).toList();
        long failures =
                all.stream().filter(stack -> stack.status().isUnsuccessful()).count();
        if (pullState.applying()) {
            return "applying";
        }
        if (!plans.status().isOver()
                || (plans.status() == RunStatus.FAILED
                        && pullState.currentApplies().isEmpty())) {
            return Headline.of(plans);
        }
        if (pullState.latestRun().filter(RunRecord::needsReview).isPresent()) {
            return "action required: the apply stopped for review" + Headline.removed(plans);
        }
        if (failures > 0) {
            return Markdown.count(failures, "stack") + " not applied, and in need of attention"
                    + Headline.removed(plans);
        }
        if (left.isEmpty() && all.stream().anyMatch(StackRecord::hasChanges)) {
            return "applied "
                    + Markdown.count(
                            all.stream().filter(StackRecord::hasChanges).count(), "stack") + Headline.removed(plans)
                    + PlanWarnings.suffix(all);
        }
        return left.isEmpty() ? Headline.of(plans) : Headline.result(plans, all);
    }

    private String applyLinks() {
        return pullState.currentApplies().stream()
                .skip(Math.max(0, pullState.currentApplies().size() - 5))
                .map(run -> " · " + Markdown.link("apply (" + run.status() + ")", pullState.buildUrl(run.id())))
                .collect(Collectors.joining());
    }

    private String status(StackRecord stack) {
        return StackText.status(stack) + (pullState.blockingLock(stack).isPresent() ? ", **locked**" : "");
    }

    private List<String> locks() {
        return stacks.stream()
                .flatMap(stack -> pullState.blockingLock(stack).stream()
                        .map(lock -> Markdown.code(stack.key()) + ": Locked by " + Markdown.shortText(lock.holder())))
                .toList();
    }

    private List<String> removed(RunRecord plans) {
        return plans.spec().removed().stream()
                .map(key -> Markdown.code(key) + ": " + whatBecomesOf(key, plans.find(key)))
                .toList();
    }

    private String whatBecomesOf(String key, Optional<StackRecord> planned) {
        boolean moves = Stream.concat(planned.stream(), applied(key))
                .anyMatch(stack -> stack.summary().movesOut() > 0);
        if (planned.filter(stack -> stack.spec().destroys()).isPresent()) {
            return moves
                    ? "the destruction of what does not move is a part of this plan."
                    : "its destruction is a part of this plan.";
        }
        Optional<Move> whole = planned.stream()
                .flatMap(stack -> stack.spec().relations().moves().entries().stream())
                .filter(Move::takesWholeState)
                .findFirst();
        if (whole.isPresent()) {
            return "its state moves to " + Markdown.code(whole.get().destination()) + ".";
        }
        if (isDestroyed(key)) {
            return "this pull request has destroyed it.";
        }
        return (moves ? "those of its resources that do not move live on." : "its resources live on.")
                + " To plan their destruction, comment "
                + Markdown.code("stackorder destroy " + CommentCommand.quoteKey(key)) + ".";
    }

    private Stream<StackRecord> applied(String key) {
        return pullState.applies().stream()
                .flatMap(run -> run.find(key).stream())
                .filter(stack -> stack.status() == StackStatus.APPLIED);
    }

    private boolean isDestroyed(String key) {
        return pullState.lastAppliedCommit(key).isEmpty()
                && applied(key).anyMatch(stack -> stack.spec().destroys());
    }

    private List<String> warnings(RunRecord plans) {
        List<String> warnings = new ArrayList<>();
        if (!attempt.unaccounted().isEmpty()) {
            warnings.add(Markdown.shortText("The merge gate fails, as no stack accounts for "
                    + String.join(", ", attempt.unaccounted()) + "."));
        }
        plans.warnings().stream()
                .filter(warning -> MoveHints.in(warning).isEmpty())
                .forEach(warning -> warnings.add(Markdown.shortText(warning)));
        return warnings;
    }

    /** The entries are there to be copied, so they are code, and are cut only between two of them. */
    private static String moveHints(RunRecord plans) {
        List<MoveHints.Hint> hints = plans.warnings().stream()
                .flatMap(warning -> MoveHints.in(warning).stream())
                .limit(MOST_HINTS)
                .toList();
        return hints.stream()
                .map(hint -> Markdown.shortText(hint.sentence()) + "\n\n"
                        + Markdown.block("yaml", hint.yaml(), HINT_BYTES / hints.size()) + "\n")
                .collect(Collectors.joining());
    }

    private static String list(String title, List<String> items) {
        return items.isEmpty()
                ? ""
                : "**" + title + "**\n\n" + Markdown.bullets(items, Markdown.MAX_ITEMS, LIST_BYTES) + "\n";
    }
}
