package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.engine.review.ReviewText;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.ApplyReport;
import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.run.Drift;
import io.jenkins.plugins.stackorder.run.JobAttempt;
import io.jenkins.plugins.stackorder.run.Rejections;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.UpstreamChange;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.Words;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Formats a run as text, for a terminal or a build log. */
@Restricted(NoExternalUse.class)
public final class RunText {
    private RunText() {}

    /** The table of a run's stacks, and its result in one line. */
    public static String summary(RunRecord run) {
        Optional<ApplyReport> report = ApplyReport.of(run);
        String table = run.stacks().isEmpty()
                ? ""
                : "\n" + table(run.stacks(), report.map(ApplyReport::byKey).orElse(Map.of())) + "\n";
        String costs = run.costs().stream()
                .map(cost -> "Cost in total: " + cost + ".\n")
                .collect(Collectors.joining());
        return report.map(ApplyText::resources).orElse("") + table + costs + result(run) + "\n"
                + report.map(ApplyText::totalsAndNextStep).orElse("");
    }

    public static String table(List<StackRecord> stacks) {
        return table(stacks, Map.of());
    }

    private static String table(List<StackRecord> stacks, Map<String, ApplyReport.Entry> results) {
        TextTable table = new TextTable("WAVE", "STACK", "STATUS", "CHANGES", "NOTE");
        for (StackRecord stack : stacks) {
            ApplyReport.Entry result = results.get(stack.key());
            table.add(
                    String.valueOf(stack.spec().wave()),
                    stack.key(),
                    result == null ? status(stack) : result.status(),
                    ApplyText.changes(result, countedChanges(stack)),
                    note(stack));
        }
        return table.toString();
    }

    private static String status(StackRecord stack) {
        return isChecked(stack)
                ? stack.drift()
                        .map(drift -> drift.kind().status())
                        .orElse(stack.hasChanges() ? "differs" : Drift.Kind.CLEAN.status())
                : stack.status().toString();
    }

    private static boolean isChecked(StackRecord stack) {
        JobAttempt attempt = stack.attempt();
        return stack.status() == StackStatus.PLANNED && attempt != null && attempt.phase() == Phase.DRIFT;
    }

    /** What a stack adds to its run's totals, in words. */
    public static String countedChanges(StackRecord stack) {
        return stack.plan() == null || stack.leftOut() ? "" : changes(stack);
    }

    public static String result(RunRecord run) {
        if (run.stacks().isEmpty()) {
            return run.mode() == Mode.APPLY ? "Nothing to apply: no stack is affected." : "No stack is affected.";
        }
        Rejections rejections = new Rejections(run);
        String counts = run.stacks().stream()
                .sorted(Comparator.comparing(StackRecord::status))
                .collect(Collectors.groupingBy(
                        stack -> isChecked(stack) ? "checked" : rejections.status(stack),
                        LinkedHashMap::new,
                        Collectors.counting()))
                .entrySet()
                .stream()
                .map(entry -> entry.getValue() + " " + entry.getKey())
                .collect(Collectors.joining(", "));
        long changing = run.stacks().stream().filter(StackRecord::hasChanges).count();
        String lead =
                switch (run.status()) {
                    case PLANNING, APPLYING -> "The " + run.mode() + " is running";
                    case PLANNED ->
                        run.mode() == Mode.DRIFT
                                ? drift(run, changing)
                                : (changing > 0 ? "Changes in " + stacks(changing) : "No changes");
                    case APPLIED -> "The apply succeeded";
                    case SUPERSEDED -> "A newer commit or plan has superseded this plan";
                    case FAILED -> failure(run, rejections);
                };
        long rejected = run.stacks().stream()
                .filter(stack -> !stack.failedChecks().isEmpty())
                .count();
        return lead + " (" + counts + ")."
                + (rejected > 0 && run.status() == RunStatus.PLANNED
                        ? " A check fails on " + stacks(rejected) + "."
                        : "")
                + WarningText.ofRun(run.stacks()) + (run.mode() == Mode.PLAN ? ReviewText.ofRun(run.stacks()) : "");
    }

    private static String failure(RunRecord run, Rejections rejections) {
        if (run.needsReview()) {
            return "The apply stopped for review";
        }
        if (rejections.areOnlyFailure()) {
            return rejections.users().isEmpty()
                    ? "The apply was not approved in time"
                    : "The apply was rejected by " + String.join(", ", rejections.users());
        }
        String by = run.interruptedBy().isEmpty() ? "" : " by " + run.interruptedBy();
        return "The " + run.mode() + (run.interrupted() ? " was interrupted" + by : " failed");
    }

    /** A plan under a heading. With no text, as under {@code plan_output: summary}, it lists the addresses. */
    public static String plan(StackRecord stack, String text) {
        return plan(stack.key() + ": " + changes(stack), List.of(), stack, text);
    }

    /** @param preface lines that follow the heading */
    public static String plan(String heading, List<String> preface, StackRecord stack, String text) {
        StringBuilder block = new StringBuilder("\n=== " + heading + " ===\n");
        if (!stack.options().equals(PlanOptions.NONE)) {
            block.append(stack.options().description()).append('\n');
        }
        if (!stack.lookedAhead().isEmpty()) {
            block.append(UpstreamChange.explain(stack.lookedAhead())).append('\n');
        }
        if (!stack.notLookedAhead().isEmpty()) {
            block.append(UpstreamChange.explainMissing(stack.notLookedAhead())).append('\n');
        }
        Lists.concat(preface, ReviewText.notes(stack))
                .forEach(line -> block.append(line).append('\n'));
        if (text.isEmpty()) {
            block.append(addresses(stack.summary()));
        } else {
            block.append('\n').append(text.strip()).append('\n');
        }
        return block.append('\n').toString();
    }

    /** The tool's warnings, and each check that has found something or has a cost, under headings. */
    public static List<String> findings(StackRecord stack) {
        return Stream.concat(
                        Stream.of(WarningText.block(stack.key(), stack.partial(), stack.warnings()))
                                .filter(block -> !block.isEmpty()),
                        checks(stack))
                .toList();
    }

    public static Stream<String> checks(StackRecord stack) {
        return stack.checks().stream()
                .filter(check -> check.status() != Check.Verdict.PASS || check.cost() != null)
                .map(check -> "--- " + stack.key() + ": " + check.name() + " (" + check.status() + "): "
                        + check.summary().strip() + "\n"
                        + (check.details().isBlank()
                                ? ""
                                : check.details().stripTrailing().indent(4)));
    }

    /** What a plan touches, an address to a line. */
    public static String addresses(Summary summary) {
        return summary.items().stream()
                .map(item -> "%3s %s".formatted(item.symbol(), item.text()) + "\n")
                .collect(Collectors.joining());
    }

    /** What a stack's status means, and what the tool warned of, in a few words. */
    public static String note(StackRecord stack) {
        return Stream.of(
                        statusExplanation(stack),
                        stack.status() == StackStatus.PLANNED ? ReviewText.shortNote(stack) : "",
                        stack.status().isUnsuccessful() ? "" : WarningText.counts(stack.warnings()),
                        stack.status().isUnsuccessful() ? "" : stack.options().description())
                .filter(part -> !part.isEmpty())
                .collect(Collectors.joining("; "));
    }

    private static String statusExplanation(StackRecord stack) {
        if (stack.status() == StackStatus.BLOCKED) {
            return "blocked by " + String.join(", ", stack.blockedBy());
        }
        if (!stack.message().isEmpty()) {
            return stack.message().lines().findFirst().orElse("");
        }
        Optional<String> drift =
                stack.drift().filter(found -> stack.hasChanges()).map(Drift::words);
        if (!stack.failedChecks().isEmpty()) {
            return drift.map(words -> words + "; ").orElse("") + "fails the check "
                    + String.join(", ", stack.failedChecks());
        }
        if (drift.isPresent()) {
            return drift.get();
        }
        return stack.lookedAhead().isEmpty() ? "" : "look-ahead on " + UpstreamChange.list(stack.lookedAhead());
    }

    static String statusLine(StackRecord stack) {
        JobAttempt attempt = stack.attempt();
        String took = attempt == null ? "" : " in " + duration(attempt.duration());
        return switch (stack.status()) {
            case PLANNING -> stack.spec().unreviewed() ? "previewing" : planning(stack.job());
            case PENDING -> pending(stack, took);
            case APPLYING -> "applying: " + changes(stack);
            case PLANNED, APPLIED ->
                (isChecked(stack)
                                ? "checked"
                                : stack.status() == StackStatus.PLANNED
                                                && stack.reused().isPresent()
                                        ? "reused"
                                        : stack.status().toString())
                        + took + ": " + changes(stack);
            case BLOCKED -> note(stack);
            default -> stack.status() + ": " + stack.message();
        };
    }

    private static String pending(StackRecord stack, String took) {
        if (stack.attempt() != null && stack.job().phase().isMoveStep()) {
            return "waiting for the other stacks of its move";
        }
        return switch (stack.validity()) {
            case TO_CONFIRM -> "its saved plan holds the path of another checkout";
            case TO_VERIFY -> "to be planned once more, as a stack that it reads or depends on has changed since";
            case UNPLANNED -> "it cannot be planned; waiting for the plans of the stacks that it depends on";
            default ->
                stack.spec().unreviewed()
                        ? "previewed" + took + ": " + changes(stack)
                        : "the new plan is within the reviewed one";
        };
    }

    private static String planning(JobAttempt attempt) {
        if (attempt.phase().isMoveStep()) {
            return switch (attempt.phase()) {
                case MOVE_IN -> "adding to its state what it takes over";
                case MOVE_OUT -> "removing from its state what others have taken over";
                default -> "reading its state for a move";
            };
        }
        if (attempt.phase() == Phase.DRIFT) {
            return "checking";
        }
        if (attempt.phase() == Phase.REPLAN) {
            return "planning again, to compare with the reviewed plan";
        }
        // Only the job finds out whether a look-up can be looked ahead.
        List<UpstreamChange> outputs = attempt.lookAhead().stream()
                .filter(change -> change.resources().isEmpty())
                .toList();
        return outputs.isEmpty()
                ? "planning"
                : "planning against the planned outputs of " + UpstreamChange.list(outputs);
    }

    public static String changes(StackRecord stack) {
        // Such as a new mark of sensitivity, or anything that a refresh-only plan has found.
        String counts = stack.hasChanges() && stack.summary().equals(Summary.EMPTY)
                ? "changes only its state"
                : stack.summary().counts();
        return counts + (stack.partial() ? " (partial plan)" : "");
    }

    static String stacks(long count) {
        return Words.count(count, "stack");
    }

    static String duration(Duration duration) {
        return duration.toMinutes() > 0
                ? duration.toMinutes() + "m" + duration.toSecondsPart() + "s"
                : duration.toSeconds() + "." + duration.toMillisPart() / 100 + "s";
    }

    private static String drift(RunRecord run, long changing) {
        long drifted = run.stacks().stream()
                .filter(stack ->
                        stack.drift().map(found -> found.kind().isDrift()).orElse(stack.hasChanges()))
                .count();
        return (drifted > 0 ? "Drift in " + stacks(drifted) : "No drift")
                + (changing > drifted ? ", and an apply explains the changes in " + stacks(changing - drifted) : "");
    }
}
