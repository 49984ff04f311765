package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.engine.ExecJob;
import io.jenkins.plugins.stackorder.job.ToolCommand;
import io.jenkins.plugins.stackorder.support.process.ProcessRunner;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "exec",
        description =
                "Run the tool with a stack's backend, workspace, var files and env. This is audited, and takes the stack's lock unless it only reads.",
        customSynopsis = "stackorder exec [OPTIONS] KEY -- ARGS...")
final class ExecCommand extends Subcommand {
    /** In a session of its own, the tool gets one signal for Ctrl-C, from its job, and can still read the terminal. */
    private static final String START = "command -v setsid >/dev/null && exec setsid sh \"$1\"; exec sh \"$1\"";

    @Parameters(index = "0", paramLabel = "KEY", description = "The stack.")
    private String key = "";

    @Parameters(
            index = "1..*",
            arity = "1..*",
            paramLabel = "ARGS",
            description = "For the tool, which runs in the stack's directory.")
    private List<String> arguments = new ArrayList<>();

    @Override
    int run(CommandContext context) throws IOException, InterruptedException {
        ToolCommand command = ToolCommand.parse(arguments);
        try (LocalExecution local = new LocalExecution(context, null);
                ExecJob job = ExecJob.open(local.engine(), key, command)) {
            AtomicBoolean signalled = new AtomicBoolean();
            context.terminal().shutdown().onSignal(() -> signalled.set(true));
            Process script = ProcessRunner.in(
                            context.checkout().root(),
                            local.engine().context().host().environment())
                    .startOnOwnStreams(List.of("sh", "-c", START, "sh", job.prepare()));
            job.await(script, signalled::get);
            return job.exitCode();
        }
    }
}
