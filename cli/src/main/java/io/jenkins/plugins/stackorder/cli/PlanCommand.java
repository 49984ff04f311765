package io.jenkins.plugins.stackorder.cli;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.StackPatterns;
import io.jenkins.plugins.stackorder.kind.authored.TagFilter;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.support.FileOutput;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "plan", description = "Plan the affected stacks as one run, and save the plans for apply.")
final class PlanCommand extends Subcommand {
    @Mixin
    private final BaseOption base = new BaseOption();

    @Option(names = "--all", description = "Plan every stack.")
    private boolean all;

    @Option(names = "--out", paramLabel = "FILE", description = "Also write the one stack's plan here, not encrypted.")
    @CheckForNull
    private String out;

    @Option(
            names = "--replace",
            paramLabel = "ADDRESS",
            description = "Replace this resource instance of the named stacks.")
    private List<String> replace = new ArrayList<>();

    @Option(
            names = "--target",
            paramLabel = "ADDRESS",
            description =
                    "Plan only this resource or module of the named stacks, and what it needs. The plan is partial.")
    private List<String> targets = new ArrayList<>();

    @Option(names = "--refresh-only", description = "Only update the state to what exists. The plan is partial.")
    private boolean refreshOnly;

    @Mixin
    private final RunOptions options = new RunOptions();

    @Mixin
    private final TagOptions tags = new TagOptions();

    @Override
    int run(CommandContext context) throws IOException, InterruptedException {
        if (all && (base.isGiven() || !options.stacks().isEmpty())) {
            throw new DiagnosticException("--all plans every stack. Leave it out to use --base or --stack.");
        }
        if (out != null
                && (options.stacks().size() != 1
                        || StackPatterns.isGlob(options.stacks().get(0)))) {
            throw new DiagnosticException("--out writes one plan. Name one stack with --stack.");
        }
        PlanOptions planOptions = PlanOptions.of(replace, targets, refreshOnly);
        if (planOptions.hasAddresses() && options.stacks().isEmpty()) {
            throw new DiagnosticException("An address belongs to a stack. Name that with --stack.");
        }
        boolean narrowed = !options.stacks().isEmpty()
                || !options.environments().isEmpty()
                || !tags.filter().equals(TagFilter.NONE);
        boolean byChange = !all && (base.isGiven() || !narrowed);
        try (LocalExecution localExecution = options.open(context)) {
            RunRecord run = localExecution.runToEnd(localExecution
                    .engine()
                    .plan(
                            byChange ? base.since(options.stacks()) : options.selection(),
                            tags.filter().asStackFilter().inEnvironments(options.environments()),
                            planOptions));
            if (out != null
                    && run.status() == RunStatus.PLANNED
                    && !run.stacks().isEmpty()) {
                try (OutputStream file = FileOutput.open(context.path(out))) {
                    context.records()
                            .artifacts()
                            .copy(run.id(), run.stacks().get(0).key(), Artifacts.ArtifactKind.PLAN, file);
                }
            }
            return localExecution.report(run);
        }
    }
}
