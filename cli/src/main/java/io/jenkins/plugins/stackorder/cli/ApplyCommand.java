package io.jenkins.plugins.stackorder.cli;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.control.ApplyRequest;
import io.jenkins.plugins.stackorder.control.Clearance;
import io.jenkins.plugins.stackorder.control.Refusal;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.StackRecord;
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
    int run(Session session) throws IOException, InterruptedException {
        if (local && (runId != null || options.stacks().isEmpty())) {
            throw new DiagnosticException("--local makes its own plan. Give it --stack, and no --run-id.");
        }
        try (Execution execution = options.open(session)) {
            execution.awaitEarlierApplies();
            Engine engine = execution.engine();
            String plans = runId;
            if (local) {
                RunRecord planned = execution.complete(engine.plan(Mode.PLAN, options.selection()));
                if (planned.status() != RunStatus.PLANNED || planned.interrupted()) {
                    return Math.max(Exit.ERROR, execution.report(planned));
                }
                plans = planned.id();
                requireNoSignal(session.terminal());
            }
            ApplyRequest request = engine.request(plans, local ? List.of() : options.stacks(), options.limit());
            Clearance clearance = engine.preview(request);
            if (!yes && !clearance.selected().isEmpty()) {
                confirm(session.terminal(), clearance);
            }
            return execution.report(execution.complete(engine.apply(request, clearance, Set.copyOf(approved))));
        }
    }

    /** What {@code apply --local --stack KEY} does. */
    static int planAndApply(Session session, String key, boolean yes) throws IOException, InterruptedException {
        ApplyCommand command = new ApplyCommand();
        command.local = true;
        command.yes = yes;
        command.options.stacks().add(key);
        return command.run(session);
    }

    private static void requireNoSignal(Terminal terminal) {
        if (!terminal.shutdown().endAtOnce()) {
            throw new DiagnosticException("Nothing was applied: the command was interrupted.");
        }
    }

    private static void confirm(Terminal terminal, Clearance clearance) throws IOException {
        Map<String, StackRecord> reviewed = clearance.basis().byKey();
        terminal.err()
                .print(RunText.table(clearance.selected().stream()
                        .map(stack -> reviewed.get(stack.key()))
                        .toList()));
        terminal.err()
                .print("\nApply these plans of commit "
                        + clearance.basis().terms().source().shortSha() + "? Type yes: ");
        String answer = terminal.in().readLine();
        requireNoSignal(terminal);
        if (answer == null || !answer.strip().matches("(?i)y|yes")) {
            terminal.err().println();
            throw new Refusal("Nothing was applied: the answer was not yes. In a script, give --yes.");
        }
    }
}
