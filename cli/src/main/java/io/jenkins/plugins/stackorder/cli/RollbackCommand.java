package io.jenkins.plugins.stackorder.cli;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.engine.undo.UndoPlanner;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "rollback",
        description = "Plan the default branch for the stacks that were last applied from an unmerged branch, and the"
                + " destruction of those that only that branch has. The next apply carries it out.")
final class RollbackCommand extends Subcommand {
    @Option(names = "--from", paramLabel = "REF", description = "Only what was applied from this branch or commit.")
    @CheckForNull
    private String from;

    @Mixin
    private final RunOptions options = new RunOptions();

    @Override
    int run(CommandContext context) throws IOException, InterruptedException {
        try (LocalExecution localExecution = options.open(context)) {
            return localExecution.report(localExecution.runToEnd(
                    new UndoPlanner(localExecution.engine()).rollback(from, options.stacks(), options.environments())));
        }
    }
}
