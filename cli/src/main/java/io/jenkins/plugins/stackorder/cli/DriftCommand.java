package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.StackPatterns;
import io.jenkins.plugins.stackorder.engine.TextTable;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.lifecycle.DriftEntry;
import io.jenkins.plugins.stackorder.lifecycle.DriftLog;
import io.jenkins.plugins.stackorder.scan.Selection;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "drift",
        description =
                "Plan every stack to see whether it still agrees with its code. Saves no plan and runs no hook. Exits 2 on drift.")
final class DriftCommand extends Subcommand {
    @Mixin
    private final RunOptions options = new RunOptions();

    @Option(
            names = "--history",
            description = "Plan nothing. Show the last check of each stack, or all checks of those given with --stack.")
    private boolean history;

    @Mixin
    private final TagOptions tags = new TagOptions();

    @Override
    int run(CommandContext context) throws IOException, InterruptedException {
        if (history) {
            return show(context);
        }
        try (LocalExecution localExecution = options.open(context)) {
            return localExecution.report(localExecution.runToEnd(localExecution
                    .engine()
                    .plan(
                            Mode.DRIFT,
                            options.selection(),
                            tags.filter().asStackFilter().inEnvironments(options.environments()))));
        }
    }

    private int show(CommandContext context) throws IOException {
        DriftLog log = new DriftLog(context.records());
        List<DriftEntry> entries = new ArrayList<>();
        if (options.selection() instanceof Selection.Named named) {
            Graph graph = context.checkout().scan().graph();
            for (String typed : named.keys()) {
                List<String> keys = StackPatterns.isGlob(typed)
                        ? StackPatterns.requireMatching(typed, log.latest().keySet(), "stack that was checked")
                        : List.of(log.history(typed).isEmpty() ? graph.requireKey(typed) : typed);
                for (String key : keys) {
                    entries.addAll(log.history(key));
                }
            }
        } else {
            entries.addAll(log.latest().values());
        }
        if (!options.environments().isEmpty()) {
            Set<String> keys = StackPatterns.inEnvironments(
                    context.checkout().scan().graph().stacks().stream()
                            .collect(Collectors.toMap(
                                    stack -> stack.key(),
                                    stack -> stack.settings().environment())),
                    options.environments(),
                    "stack");
            entries.removeIf(entry -> !keys.contains(entry.key()));
        }
        TextTable table = new TextTable("STACK", "CHECKED", "RESULT", "DETAIL");
        entries.forEach(entry -> table.add(
                entry.key(),
                entry.at().truncatedTo(ChronoUnit.SECONDS).toString(),
                entry.drift().words(),
                entry.note()));
        context.print(
                () -> Map.of("checks", entries),
                () -> entries.isEmpty()
                        ? "No drift check is on record. \"stackorder drift\" on the default branch makes one.\n"
                        : table.toString());
        return ExitCode.OK;
    }
}
