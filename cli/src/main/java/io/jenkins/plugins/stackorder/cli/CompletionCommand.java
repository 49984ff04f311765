package io.jenkins.plugins.stackorder.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

@Command(
        name = "completion",
        description = "Print the completion script for bash and zsh. Load it with: source <(stackorder completion)")
final class CompletionCommand extends Subcommand {
    @Override
    int run(Session session) {
        session.terminal().out().print(AutoComplete.bash("stackorder", Main.commandLine(session.terminal())));
        return Exit.OK;
    }
}
