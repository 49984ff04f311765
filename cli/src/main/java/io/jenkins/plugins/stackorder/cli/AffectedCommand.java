package io.jenkins.plugins.stackorder.cli;

import io.jenkins.plugins.stackorder.control.Ties;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.engine.LastApplied;
import io.jenkins.plugins.stackorder.engine.Table;
import io.jenkins.plugins.stackorder.graph.Affected;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.scan.Checkout;
import io.jenkins.plugins.stackorder.scan.Diagrams;
import io.jenkins.plugins.stackorder.scan.Reports;
import io.jenkins.plugins.stackorder.scan.Resolved;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.tool.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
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
    boolean draws() {
        return true;
    }

    @Override
    int run(Session session) throws IOException {
        if (base.isGiven() && !changed.isEmpty()) {
            throw new DiagnosticException("Give --base or --changed, not both.");
        }
        Resolution resolution =
                show(session, changed.isEmpty() ? base.since(List.of()) : new Selection.Changed(changed));
        return resolution.affected().isEmpty() ? Exit.OK : Exit.FOUND;
    }

    static Resolution show(Session session, Selection selection) throws IOException {
        Checkout checkout = session.checkout();
        LastApplied applied = selection instanceof Selection.Since ? lastApplied(session) : LastApplied.NOTHING;
        Resolved resolved = applied.resolve(checkout, selection);
        Resolution resolution = resolved.resolution();
        if (session.format() != Format.JSON) {
            session.warn(resolution.warnings());
        }
        List<String> external = session.format() == Format.JSON ? external(session, resolution) : List.of();
        session.print(
                () -> Reports.resolution(resolved).set("external", Json.MAPPER.valueToTree(external)),
                () -> switch (session.format()) {
                    case DOT -> Diagrams.dot(resolved);
                    case MERMAID -> Diagrams.mermaid(resolved);
                    default -> resolution.cycles().isEmpty() ? text(resolved) : "";
                });
        resolution.requireAcyclic();
        return resolution;
    }

    private static LastApplied lastApplied(Session session) throws IOException {
        if (Repository.of(session.checkout().root()).isEmpty()) {
            return LastApplied.NOTHING;
        }
        Path home = session.home();
        return Files.isDirectory(home)
                ? LastApplied.of(Store.withKeyFile(home).repo(session.checkout().repo()))
                : LastApplied.NOTHING;
    }

    private static List<String> external(Session session, Resolution resolution) throws IOException {
        if (!session.hasHome()) {
            return List.of();
        }
        String repo = session.checkout().repo();
        return Ties.keys(Ties.dependents(
                Store.withKeyFile(session.home()),
                repo,
                resolution.affected().stream().map(Affected::key).toList(),
                other -> Ties.haveOneOwner(repo, other)));
    }

    private static String text(Resolved resolved) {
        Table table = new Table("WAVE", "STACK", "REASONS", "ENVIRONMENT");
        for (Affected stack : resolved.resolution().affected()) {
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
