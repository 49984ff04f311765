package io.jenkins.plugins.stackorder.cli;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.engine.StackFilter;
import io.jenkins.plugins.stackorder.lifecycle.ApplyRequest;
import io.jenkins.plugins.stackorder.lifecycle.ApplyScope;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.RefusedApplies;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "apply",
        description =
                "Apply the newest plan run of HEAD in dependency order. Exits 3, having run nothing, if there is no usable plan.")
final class ApplyCommand extends Subcommand {
    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask first.")
    private boolean yes;

    @Option(names = "--run-id", paramLabel = "ID", description = "Apply this plan run instead of the newest.")
    @CheckForNull
    private String runId;

    @Option(names = "--local", description = "First plan the stacks named by --stack as they are in the working tree.")
    private boolean local;

    @Option(names = "--approve", paramLabel = "GATE", description = "Approve this gate of a deployment.")
    private List<String> approved = new ArrayList<>();

    @Mixin
    private final RunOptions options = new RunOptions();

    @Override
    int run(CommandContext context) throws IOException, InterruptedException {
        if (local && (runId != null || options.stacks().isEmpty())) {
            throw new DiagnosticException("--local makes its own plan. Give it --stack, and no --run-id.");
        }
        try (LocalExecution localExecution = options.open(context)) {
            localExecution.awaitEarlierApplies();
            Engine engine = localExecution.engine();
            String plans = runId;
            if (local) {
                RunRecord planned = localExecution.runToEnd(engine.plan(
                        Mode.PLAN, options.selection(), StackFilter.NONE.inEnvironments(options.environments())));
                if (planned.status() != RunStatus.PLANNED || planned.interrupted()) {
                    return Math.max(ExitCode.ERROR, localExecution.report(planned));
                }
                plans = planned.id();
                requireNoSignal(context.terminal());
            }
            ApplyRequest request = engine.applyRequest(
                    plans,
                    local ? List.of() : options.stacks(),
                    local ? List.of() : options.environments(),
                    options.maxParallel());
            ApplyScope scope = preview(context, engine, request);
            if (!yes && !scope.selected().isEmpty()) {
                confirm(context.terminal(), scope);
            }
            return localExecution.report(localExecution.runToEnd(engine.apply(request, scope, Set.copyOf(approved))));
        }
    }

    /** What {@code apply --local --stack KEY} does. */
    static int planAndApply(CommandContext context, String key, boolean yes) throws IOException, InterruptedException {
        ApplyCommand command = new ApplyCommand();
        command.local = true;
        command.yes = yes;
        command.options.stacks().add(key);
        return command.run(context);
    }

    private static ApplyScope preview(CommandContext context, Engine engine, ApplyRequest request)
            throws IOException, InterruptedException {
        try {
            return engine.preview(request);
        } catch (Refusal e) {
            RefusedApplies.note(context.records(), request, e.getMessage());
            throw e;
        }
    }

    private static void requireNoSignal(Terminal terminal) {
        if (!terminal.shutdown().clearSignalAction()) {
            throw new DiagnosticException("Nothing was applied: the command was interrupted.");
        }
    }

    private static void confirm(Terminal terminal, ApplyScope scope) throws IOException {
        Map<String, StackRecord> reviewed = scope.basis().byKey();
        terminal.err()
                .print(RunText.table(scope.selected().stream()
                        .map(stack -> reviewed.get(stack.key()))
                        .toList()));
        terminal.err()
                .print("\nApply these plans of commit "
                        + scope.basis().spec().source().shortSha() + "? Type yes: ");
        String answer = terminal.in().readLine();
        requireNoSignal(terminal);
        if (answer == null || !answer.strip().matches("(?i)y|yes")) {
            terminal.err().println();
            throw new Refusal("Nothing was applied: the answer was not yes. In a script, give --yes.");
        }
    }
}
