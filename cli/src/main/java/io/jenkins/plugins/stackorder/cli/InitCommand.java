package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.migrate.InitResult;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(
        name = "init",
        description =
                "Write a first stackorder.yaml and Jenkinsfile, converting an Atlantis or Terrateam configuration if there is one. Overwrites nothing.")
final class InitCommand extends Subcommand {
    @Override
    int run(CommandContext context) throws IOException {
        InitResult result = InitResult.run(context.checkout().root());
        List<String> notes = result.notes().stream().map(Diagnostic::toString).toList();
        context.print(
                () -> Map.of("written", result.written(), "kept", result.kept(), "notes", notes),
                () -> lines("Wrote ", result.written()) + lines("Kept the existing ", result.kept())
                        + lines("Note: ", notes) + "Next: \"stackorder graph\" and \"stackorder doctor\".\n");
        return ExitCode.OK;
    }

    private static String lines(String lead, List<String> items) {
        return items.stream().map(item -> lead + item + "\n").collect(Collectors.joining());
    }
}
