package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.engine.LastApplied;
import io.jenkins.plugins.stackorder.engine.TextTable;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.lifecycle.CrossRepoDependencies;
import io.jenkins.plugins.stackorder.scan.Checkout;
import io.jenkins.plugins.stackorder.scan.Diagrams;
import io.jenkins.plugins.stackorder.scan.GraphJson;
import io.jenkins.plugins.stackorder.scan.ResolvedSelection;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "affected",
        description = "List the stacks that a change affects, with reasons and waves. Exits 2 if there are any.")
final class AffectedCommand extends Subcommand {
    @Mixin
    private final BaseOption base = new BaseOption();

    @Option(
            names = "--changed",
            paramLabel = "PATH",
            arity = "1..*",
            description = "Take these paths, from the repository root, as the change.")
    private List<String> changed = new ArrayList<>();

    @Override
    boolean supportsDiagrams() {
        return true;
    }

    @Override
    int run(CommandContext context) throws IOException {
        if (base.isGiven() && !changed.isEmpty()) {
            throw new DiagnosticException("Give --base or --changed, not both.");
        }
        Resolution resolution =
                show(context, changed.isEmpty() ? base.since(List.of()) : new Selection.Changed(changed));
        return resolution.affected().isEmpty() ? ExitCode.OK : ExitCode.FOUND;
    }

    static Resolution show(CommandContext context, Selection selection) throws IOException {
        Checkout checkout = context.checkout();
        LastApplied applied = selection instanceof Selection.Since
                ? lastApplied(context)
                : new LastApplied(Map.of(), context.learntEdges());
        ResolvedSelection resolved = applied.resolve(checkout, selection);
        Resolution resolution = resolved.resolution();
        if (context.format() != Format.JSON) {
            context.warn(resolution.warnings());
        }
        List<String> external = context.format() == Format.JSON ? externalDependents(context, resolution) : List.of();
        context.print(
                () -> GraphJson.resolution(resolved).set("external", Json.MAPPER.valueToTree(external)),
                () -> switch (context.format()) {
                    case DOT -> Diagrams.dot(resolved);
                    case MERMAID -> Diagrams.mermaid(resolved);
                    default -> resolution.cycles().isEmpty() ? text(resolved) : "";
                });
        resolution.requireAcyclic();
        return resolution;
    }

    private static LastApplied lastApplied(CommandContext context) throws IOException {
        if (Repository.of(context.checkout().root()).isEmpty()) {
            return LastApplied.NOTHING;
        }
        Path home = context.home();
        return Files.isDirectory(home)
                ? LastApplied.of(Store.withKeyFile(home).repo(context.checkout().repo()))
                : LastApplied.NOTHING;
    }

    private static List<String> externalDependents(CommandContext context, Resolution resolution) throws IOException {
        if (!context.hasHome()) {
            return List.of();
        }
        String repo = context.checkout().repo();
        return CrossRepoDependencies.keys(CrossRepoDependencies.dependents(
                Store.withKeyFile(context.home()),
                repo,
                resolution.affected().stream().map(AffectedStack::key).toList(),
                other -> CrossRepoDependencies.haveSameOwner(repo, other)));
    }

    private static String text(ResolvedSelection resolved) {
        TextTable table = new TextTable("WAVE", "STACK", "REASONS", "ENVIRONMENT");
        for (AffectedStack stack : resolved.resolution().affected()) {
            String reasons = stack.reasons().stream().map(Reason::toString).collect(Collectors.joining(", "));
            table.add(
                    String.valueOf(stack.wave()),
                    stack.key(),
                    reasons,
                    resolved.scan().graph().stack(stack.key()).settings().environment());
        }
        return resolved.resolution().affected().isEmpty() ? "No stack is affected.\n" : table.toString();
    }
}
