package io.jenkins.plugins.stackorder.pullrequest.report;

import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Why each stack of a plan is affected, in a table's cell. */
final class ReasonText {
    private static final int MAX_NAMES = 2;

    private final String ownPrefix;
    private final Set<String> planned;
    private final Map<String, List<String>> via;

    /** @param via by stack, the modules and upstream stacks that carried the change to it */
    ReasonText(RunRecord plans, Map<String, List<String>> via) {
        this.ownPrefix = plans.spec().source().repo() + "//";
        this.planned = plans.byKey().keySet();
        this.via = via;
    }

    String of(StackSpec stack) {
        return stack.reasons().stream().map(reason -> describe(reason, stack)).collect(Collectors.joining("; "));
    }

    private String describe(Reason reason, StackSpec stack) {
        Set<String> read = stack.reads().stream().map(UpstreamRead::key).collect(Collectors.toSet());
        return switch (reason) {
            case CHANGED -> "its files changed";
            case WATCH_PATH -> "a file that it watches changed";
            case MODULE -> "uses " + names(stack, name -> !planned.contains(name), "a changed module");
            case CONFIG -> "its settings changed";
            case UNAPPLIED -> "differs from its last apply";
            case READS_STATE -> "reads " + names(stack, read::contains, "an affected stack");
            case LOOKS_UP -> "looks up resources of " + names(stack, read::contains, "an affected stack");
            case DEPENDENT -> "depends on " + names(stack, planned::contains, "an affected stack");
            case MOVE -> "takes part in a move";
            case REQUESTED ->
                stack.inputs().options().rollback()
                        ? "rollback"
                        : stack.inputs().options().destroy()
                                ? "asked for"
                                : stack.destroys() ? "removed" : "asked for, or applied before";
        };
    }

    private String names(StackSpec stack, Predicate<String> wanted, String otherwise) {
        List<String> names =
                via.getOrDefault(stack.key(), List.of()).stream().filter(wanted).toList();
        return names.isEmpty()
                ? otherwise
                : names.stream()
                                .limit(MAX_NAMES)
                                .map(name -> name.startsWith(ownPrefix) ? name.substring(ownPrefix.length()) : name)
                                .map(Markdown::cell)
                                .collect(Collectors.joining(", "))
                        + (names.size() > MAX_NAMES ? " and " + (names.size() - MAX_NAMES) + " more" : "");
    }
}
