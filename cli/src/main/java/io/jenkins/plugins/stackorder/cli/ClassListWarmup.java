package io.jenkins.plugins.stackorder.cli;

import java.io.IOException;

/** Runs several commands in one JVM, so that the launcher can archive the classes that they load. */
public final class ClassListWarmup {
    private ClassListWarmup() {}

    /** @param commands each with its arguments, parted by spaces; one of git is run as it is */
    public static void main(String[] commands) throws IOException, InterruptedException {
        Terminal terminal = Terminal.system();
        for (String command : commands) {
            if (command.startsWith("git ")) {
                new ProcessBuilder(command.split(" ")).inheritIO().start().waitFor();
            } else {
                Main.run(terminal, command.split(" "));
            }
        }
        terminal.shutdown().exit(ExitCode.OK);
    }
}
