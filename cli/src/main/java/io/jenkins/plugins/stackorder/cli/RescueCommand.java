package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.lifecycle.RescuedState;
import io.jenkins.plugins.stackorder.support.FileOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "rescue",
        description =
                "Get back a state that an apply could not save to its backend, or has copied before a move. This is audited.")
final class RescueCommand extends Subcommand {
    @Parameters(paramLabel = "KEY", description = "The stack.")
    private String key = "";

    @Option(names = "--run-id", required = true, paramLabel = "ID", description = "The apply, as its error names it.")
    private String runId = "";

    @Option(
            names = "--out",
            required = true,
            paramLabel = "FILE",
            description = "A new file for the state. It holds secrets in the clear.")
    private String out = "";

    @Override
    int run(CommandContext context) throws IOException {
        RescuedState rescued = RescuedState.of(context.records(), runId, StackKey.normalize(key));
        Path file = Files.createFile(
                context.path(out), PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
        try (OutputStream state = FileOutput.open(file)) {
            rescued.copy(context.actor(), state);
        }
        context.print(
                () -> Map.of("file", file.toString()),
                () -> "Wrote " + file + ". Push it with \"stackorder exec " + key + " -- state push - <" + out
                        + "\", then delete it and unlock the stack.\n");
        return ExitCode.OK;
    }
}
