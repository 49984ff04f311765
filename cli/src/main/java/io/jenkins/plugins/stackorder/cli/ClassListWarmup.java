package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.support.process.ProcessRunner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Runs several commands in one JVM, so that the launcher can archive the classes that they load. */
public final class ClassListWarmup {
    private ClassListWarmup() {}

    /** @param commands each with its arguments, parted by spaces; one of git is run as it is */
    public static void main(String[] commands) throws IOException, InterruptedException {
        Terminal terminal = Terminal.system();
        for (String command : commands) {
            if (command.startsWith("git ")) {
                ProcessRunner.inheriting(Path.of("."), List.of(), Map.of())
                        .startOnOwnStreams(List.of(command.split(" ")))
                        .waitFor();
            } else {
                Main.run(terminal, command.split(" "));
            }
        }
        terminal.shutdown().exit(ExitCode.OK);
    }
}
