package io.jenkins.plugins.stackorder.cli;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.lifecycle.Retention;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Option;

/** The options of the commands that run the tool. */
final class RunOptions {
    private static final String RETENTION = "STACKORDER_RUN_RETENTION_DAYS";

    @Option(
            names = "--stack",
            paramLabel = "KEY",
            arity = "1..*",
            description = "Only these stacks: a directory, directory:instance, or a glob.")
    private List<String> stacks = new ArrayList<>();

    @Option(names = "--environment", paramLabel = "NAME", description = "Only the stacks of this environment.")
    private List<String> environments = new ArrayList<>();

    @Option(
            names = "--parallel",
            paramLabel = "N",
            description = "How many stacks run at once. Default: apply.max_parallel.")
    @CheckForNull
    private Integer parallel;

    List<String> stacks() {
        return stacks;
    }

    List<String> environments() {
        return environments;
    }

    /** The named stacks, or all. */
    Selection selection() {
        return stacks.isEmpty() ? new Selection.All() : new Selection.Named(stacks);
    }

    /** The value of {@code --parallel}, or 0 without it. */
    int maxParallel() {
        return parallel == null ? 0 : parallel;
    }

    LocalExecution open(CommandContext context) throws IOException {
        deleteOldRuns(context);
        return new LocalExecution(context, parallel);
    }

    private static void deleteOldRuns(CommandContext context) throws IOException {
        String days = context.terminal().variable(RETENTION).orElse("0").strip();
        if (!days.matches("\\d{1,6}")) {
            throw new DiagnosticException(
                    RETENTION + " is \"" + days + "\". Give a number of days, or 0 to keep every run.");
        }
        if (Integer.parseInt(days) > 0) {
            new Retention(context.records(), Set::of).deleteOld(Integer.parseInt(days), Instant.now());
        }
    }
}
