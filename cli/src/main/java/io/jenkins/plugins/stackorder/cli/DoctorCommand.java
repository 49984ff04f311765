package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.cli.DoctorFinding.Status;
import io.jenkins.plugins.stackorder.cli.DoctorFinding.Topic;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.job.Hook;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Words;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "doctor",
        description =
                "Check this repository and this machine before a first plan: git, the tool, bash, lock files and access to the states.")
final class DoctorCommand extends Subcommand {
    @Option(
            names = "--stack",
            paramLabel = "KEY",
            description =
                    "Initialise this stack and read its state. Default: one stack for each backend and each set of providers.")
    private List<String> keys = new ArrayList<>();

    @Option(names = "--all", description = "Do that for every stack.")
    private boolean all;

    private final List<DoctorFinding> findings = new ArrayList<>();

    @Override
    int run(CommandContext context) throws IOException, InterruptedException {
        boolean inGit = checkGit(context.checkout().root());
        Optional<Graph> graph = checkConfiguration(context);
        checkBash(context);
        if (inGit && graph.isPresent()) {
            List<Stack> named = keys.stream()
                    .map(graph.get()::requireKey)
                    .map(graph.get()::stack)
                    .toList();
            try (LocalExecution local = new LocalExecution(context, null)) {
                StackChecks checks = new StackChecks(context, local.engine(), findings::add);
                List<Stack> runnable =
                        checks.withWorkingTool(named.isEmpty() ? graph.get().stacks() : named);
                checks.initialiseAndRead(all || !named.isEmpty() ? runnable : checks.sample(runnable));
            }
        }
        return report(context);
    }

    private boolean checkGit(Path root) throws IOException {
        try {
            Repository git = Repository.require(root);
            git.mergeBase(null);
            findings.add(
                    git.isShallow()
                            ? DoctorFinding.warning(
                                    Topic.GIT,
                                    "This clone is shallow, so a plan fails once a branch is older than its history. Run \"git fetch --unshallow\", or turn off shallow cloning in the checkout.")
                            : DoctorFinding.ok(
                                    Topic.GIT,
                                    "The clone has its history, and shares a commit with the default branch."));
            return true;
        } catch (DiagnosticException e) {
            findings.add(DoctorFinding.error(Topic.GIT, e.getMessage()));
            return hasCommit(root);
        }
    }

    private static boolean hasCommit(Path root) throws IOException {
        try {
            return Repository.require(root).head().isPresent();
        } catch (DiagnosticException e) {
            return false;
        }
    }

    private Optional<Graph> checkConfiguration(CommandContext context) throws IOException {
        Graph graph;
        try {
            graph = context.checkout().scan().graph();
        } catch (DiagnosticException e) {
            e.diagnostics().forEach(error -> findings.add(DoctorFinding.error(Topic.CONFIGURATION, error.toString())));
            return Optional.empty();
        }
        if (graph.stacks().isEmpty()) {
            findings.add(DoctorFinding.error(
                    Topic.CONFIGURATION,
                    "No stack was found. \"stackorder init\" writes a stackorder.yaml that fits this repository."));
            return Optional.empty();
        }
        graph.cycles()
                .forEach(cycle -> findings.add(
                        DoctorFinding.error(Topic.CONFIGURATION, cycle.error().toString())));
        String found = "The repository has " + Words.count(graph.stacks().size(), "stack");
        findings.add(
                graph.warnings().isEmpty()
                        ? DoctorFinding.ok(Topic.CONFIGURATION, found + ".")
                        : DoctorFinding.warning(
                                Topic.CONFIGURATION,
                                found + " and " + Words.count(graph.warnings().size(), "warning")
                                        + ". \"stackorder validate\" lists each with its fix."));
        List<String> defaulted = graph.stacks().stream()
                .filter(stack -> stack.instance().environmentDefaulted())
                .map(Stack::key)
                .toList();
        if (!defaulted.isEmpty() && defaulted.size() < graph.stacks().size()) {
            findings.add(
                    DoctorFinding.warning(
                            Topic.CONFIGURATION,
                            "Other stacks have an environment, and " + ScanWarnings.abbreviate(defaulted)
                                    + " fell back to \"default\". Add to environments in stackorder.yaml; \"default\" is a valid choice."));
        }
        return Optional.of(graph);
    }

    private void checkBash(CommandContext context) throws IOException {
        Set<Hook> hooks;
        try {
            hooks = Hook.findIn(context.checkout().root());
        } catch (DiagnosticException e) {
            e.diagnostics().forEach(error -> findings.add(DoctorFinding.error(Topic.BASH, error.toString())));
            return;
        }
        boolean installed = Stream.of(
                        context.terminal().variable("PATH").orElse("").split(":"))
                .anyMatch(
                        directory -> Files.isExecutable(context.path(directory).resolve("bash")));
        if (installed) {
            findings.add(DoctorFinding.ok(Topic.BASH, "bash is on PATH."));
        } else if (hooks.isEmpty()) {
            findings.add(DoctorFinding.ok(Topic.BASH, "bash is not on PATH, and there is no hook that needs it."));
        } else {
            findings.add(DoctorFinding.error(
                    Topic.BASH, "bash is not on PATH, and the hooks in " + Hook.DIRECTORY + " need it. Install it."));
        }
    }

    private int report(CommandContext context) throws IOException {
        long errors = findings.stream()
                .filter(finding -> finding.status() == Status.ERROR)
                .count();
        long warnings = findings.stream()
                .filter(finding -> finding.status() == Status.WARNING)
                .count();
        context.print(
                () -> Json.MAPPER
                        .createObjectNode()
                        .put("ready", errors == 0)
                        .put("errors", errors)
                        .put("warnings", warnings)
                        .set("findings", Json.MAPPER.valueToTree(findings)),
                () -> findings.stream()
                                .map(finding -> "%-8s %-14s %s\n"
                                        .formatted(
                                                finding.status(),
                                                finding.check(),
                                                finding.message().strip().replace("\n", "\n" + " ".repeat(24))))
                                .collect(Collectors.joining())
                        + (errors == 0
                                ? "\nReady. Next: \"stackorder plan --all\".\n"
                                : "\nNot ready: " + Words.count(errors, "error")
                                        + ". Fix the first, and run \"stackorder doctor\" again.\n"));
        return errors == 0 ? ExitCode.OK : ExitCode.ERROR;
    }
}
