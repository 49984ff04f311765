package io.jenkins.plugins.stackorder.engine;

import com.fasterxml.jackson.databind.node.ObjectNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.job.Hook;
import io.jenkins.plugins.stackorder.lifecycle.MoveLog;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.scan.BaseCommit;
import io.jenkins.plugins.stackorder.scan.Checkout;
import io.jenkins.plugins.stackorder.scan.Fingerprints;
import io.jenkins.plugins.stackorder.scan.GraphJson;
import io.jenkins.plugins.stackorder.scan.ResolvedSelection;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.scan.StackRelations;
import io.jenkins.plugins.stackorder.scan.move.GitHistory;
import io.jenkins.plugins.stackorder.scan.move.MoveSelection;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Scans the checkout and finds the selected stacks in it.
 *
 * @param withGraph whether the result also holds the whole graph, for the pages
 * @param managed texts that replace files of the managed config, by path
 * @param filter null to take the selection exactly as it is
 * @param moves null to leave the other ends of moves out
 */
record ScanTask(
        @CheckForNull String repo,
        Selection selection,
        Map<String, String> environment,
        boolean withGraph,
        Map<String, String> managed,
        @CheckForNull StackFilter filter,
        LastApplied applied,
        @CheckForNull MoveLog.Known moves)
        implements AgentTask<ScanTask.Result> {

    public ScanTask(@CheckForNull String repo, Selection selection, Map<String, String> environment) {
        this(repo, selection, environment, false, Map.of(), null, LastApplied.NOTHING, null);
    }

    public record Result(
            SourceCommit source,
            RunPolicy policy,
            List<ScannedStack> scannedStacks,
            List<String> removed,
            List<String> warnings,
            ObjectNode graph,
            Map<String, Relations> relations,
            Set<String> unmanagedStates) {}

    @Override
    public Result run(Path root) throws IOException {
        Checkout checkout =
                Checkout.open(root, repo).withEnvironment(environment).withFiles(managed);
        SourceCommit source = IdentifyCommitTask.of(checkout);
        ResolvedSelection selected = applied.resolve(checkout, selection);
        StackKind.Narrowed narrowed = filter == null
                ? new StackKind.Narrowed(selected, Map.of())
                : StackKinds.narrow(filter.keepEnvironments(selected, selection), filter);
        ResolvedSelection resolved = narrowed.resolved();
        Resolution resolution = resolved.resolution();
        resolution.requireAcyclic();
        boolean generated = Hook.findIn(checkout.root()).contains(Hook.PRE_PLAN);
        Graph graph = resolved.scan().graph();
        MoveSelection withMoves = new MoveSelection(
                graph,
                resolution.affected(),
                moves == null ? Set.of() : moves.done(),
                new GitHistory(checkout, environment, moves == null ? List.of() : moves.commits()));
        if (moves != null) {
            withMoves.follow();
        }
        List<AffectedStack> chosen = withMoves.affected();
        Fingerprints committed = Fingerprints.committed(checkout.root(), resolved.scan());
        Fingerprints fingerprints =
                source.uncommitted().isEmpty() ? committed : committed.withUncommitted(checkout.root());
        // Only a run that is being planned asks for the graph.
        BaseCommit.Found base = new BaseCommit(
                        checkout, environment, selection instanceof Selection.Since since ? since.base() : null)
                .relations(
                        resolved.scan(),
                        withGraph ? chosen.stream().map(AffectedStack::key).toList() : List.of(),
                        !source.uncommitted().isEmpty());
        Map<String, Relations> atHead = new StackRelations(
                        resolved.scan(), chosen.stream().map(AffectedStack::key).toList())
                .all();
        List<ScannedStack> scannedStacks = InstanceExpansion.expand(
                chosen.stream()
                        .map(affected -> ScannedStack.of(affected, graph, fingerprints.of(graph.stack(affected.key())))
                                .withSharedState(atHead.getOrDefault(affected.key(), Relations.NONE)
                                        .sharedWith())
                                .withFormer(base.formerLookUps().getOrDefault(affected.key(), List.of()), affected)
                                .with(StackKinds.mocksRead(graph.stack(affected.key()), graph)))
                        .toList(),
                graph,
                checkout,
                environment);
        return new Result(
                source,
                resolved.scan().config().policy().withScope(managed, narrowed.parts()),
                Stream.concat(
                                withMoves.formerSources().stream().map(ScannedStack::of),
                                scannedStacks.stream().map(scanned -> generated ? scanned.usingAnyOutput() : scanned))
                        .toList(),
                resolution.removed(),
                Stream.concat(resolution.warnings().stream(), base.warnings().stream())
                        .map(Diagnostic::toString)
                        .toList(),
                withGraph ? GraphJson.graph(graph) : Json.MAPPER.createObjectNode(),
                withMoves.addTo(base.relations()),
                resolved.scan().config().unmanagedStates());
    }

    @Override
    public Class<Result> resultType() {
        return Result.class;
    }
}
