package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.scan.Explanation;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "why", description = "Explain a stack: where each setting comes from, and each edge's file and line.")
final class WhyCommand extends Subcommand {
    @Parameters(paramLabel = "KEY", description = "The stack: its directory, or directory:instance.")
    private String key = "";

    @Override
    int run(CommandContext context) throws IOException {
        Explanation explanation = Explanation.of(context.checkout().scan().with(context.learntEdges()), key);
        context.print(explanation::json, explanation::text);
        return ExitCode.OK;
    }
}
