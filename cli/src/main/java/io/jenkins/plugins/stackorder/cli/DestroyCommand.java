package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.engine.undo.UndoPlanner;
import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "destroy",
        description =
                "Plan the destruction of live or removed stacks, dependents first. The next apply carries it out.")
final class DestroyCommand extends Subcommand {
    @Parameters(paramLabel = "KEY", description = "The stacks, or globs of them.")
    private List<String> keys = new ArrayList<>();

    @Mixin
    private final RunOptions options = new RunOptions();

    @Override
    int run(CommandContext context) throws IOException, InterruptedException {
        List<String> typed = Lists.concat(keys, options.stacks());
        if (typed.isEmpty()) {
            throw new DiagnosticException("Name the stacks to destroy: stackorder destroy KEY.");
        }
        try (LocalExecution localExecution = options.open(context)) {
            return localExecution.report(localExecution.runToEnd(
                    new UndoPlanner(localExecution.engine()).destroy(typed, options.environments())));
        }
    }
}
