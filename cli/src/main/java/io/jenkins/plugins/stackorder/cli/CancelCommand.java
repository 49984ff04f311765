package io.jenkins.plugins.stackorder.cli;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.lifecycle.RunCancellation;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunReport;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "cancel",
        description =
                "Stop a run gracefully: nothing more starts, and each running tool is interrupted and saves its state.")
final class CancelCommand extends Subcommand {
    @Parameters(arity = "0..1", paramLabel = "ID", description = "The run. Default: the one that is going on.")
    @CheckForNull
    private String id;

    @Override
    int run(CommandContext context) throws IOException {
        RepoStore records = context.records();
        RunCancellation cancellation = new RunCancellation(records);
        RunRecord run = cancellation.cancel(id == null ? cancellation.onlyRunning() : id, context.actor());
        // The jobs of a killed command have no worker that would find the request.
        new LocalRecovery(context.home(), records, context.terminal()).collect();
        context.print(
                () -> RunReport.of(run),
                () -> "The " + run.mode() + " is asked to stop. \"stackorder runs " + run.id()
                        + "\" shows how it ends.\n");
        return ExitCode.OK;
    }
}
