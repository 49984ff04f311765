package io.jenkins.plugins.stackorder.cli;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What all commands share. */
abstract class Subcommand implements Callable<Integer> {
    @Spec
    @CheckForNull
    private CommandSpec spec;

    @Override
    public final Integer call() throws IOException, InterruptedException {
        CommandContext context = ((Main) Objects.requireNonNull(spec).root().userObject()).session();
        if (!supportsDiagrams() && context.format() != Format.TEXT && context.format() != Format.JSON) {
            throw new DiagnosticException(
                    "--format " + context.format() + " is for graph and affected. Use text or json here.");
        }
        if (context.hasServerOption() && !supportsServer()) {
            throw new DiagnosticException(
                    "--server is for find, runs, locks, unlock and provider install. This command works on the checkout alone.");
        }
        return run(context);
    }

    /** Whether it can work on a controller's store. */
    boolean supportsServer() {
        return false;
    }

    /** Whether the result can be a diagram. */
    boolean supportsDiagrams() {
        return false;
    }

    abstract int run(CommandContext context) throws IOException, InterruptedException;
}
