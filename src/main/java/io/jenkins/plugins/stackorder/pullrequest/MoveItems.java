package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.config.MovedEntry;
import io.jenkins.plugins.stackorder.engine.PlanRequest;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Moves;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.lifecycle.AppliedRelations;
import io.jenkins.plugins.stackorder.lifecycle.MoveLog;
import io.jenkins.plugins.stackorder.pullrequest.changes.Commits;
import io.jenkins.plugins.stackorder.scan.move.MoveSelection;
import io.jenkins.plugins.stackorder.scan.move.StackHistory;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Adds the other end of each move to the stacks that the controller has chosen for a plan. */
final class MoveItems implements StackHistory {
    private final RepoStore repo;
    private final Commits commits;
    private final List<String> earlier;
    private final Graph defaultBranch;

    interface ItemFactory {
        PlanRequest.Item of(AffectedStack affected, Stack stack);
    }

    /**
     * @param earlier the commits before the change, the newest first
     * @param defaultBranch its graph before the change
     */
    MoveItems(RepoStore repo, Commits commits, List<String> earlier, Graph defaultBranch) {
        this.repo = repo;
        this.commits = commits;
        this.earlier = earlier;
        this.defaultBranch = defaultBranch;
    }

    /** A removed source that is also to be destroyed keeps its item, and is destroyed with what is left in it. */
    List<PlanRequest.Item> addTo(List<PlanRequest.Item> items, Graph graph, ItemFactory factory) throws IOException {
        Map<String, PlanRequest.Item> chosen = new LinkedHashMap<>();
        items.forEach(item -> chosen.put(item.affected().key(), item));
        MoveSelection selection = new MoveSelection(
                graph,
                items.stream()
                        .filter(item -> !item.destroys())
                        .map(PlanRequest.Item::affected)
                        .toList(),
                new MoveLog(repo).known().done(),
                this);
        selection.follow(items.stream()
                .filter(PlanRequest.Item::destroys)
                .map(item -> item.affected().key())
                .collect(Collectors.toSet()));
        Map<String, Moves> moves = selection.moves();
        if (moves.isEmpty()) {
            return items;
        }
        List<PlanRequest.Item> all = new ArrayList<>();
        for (MoveSelection.FormerSource former : selection.formerSources()) {
            if (!chosen.containsKey(former.key())) {
                all.add(withMoves(
                        factory.of(former.affected(), former.stack()), former.affected(), moves.get(former.key())));
            }
        }
        for (AffectedStack affected : selection.affected()) {
            PlanRequest.Item item =
                    chosen.getOrDefault(affected.key(), factory.of(affected, graph.stack(affected.key())));
            if (!item.destroys()) {
                all.add(withMoves(item, affected, moves.getOrDefault(affected.key(), Moves.NONE)));
            }
        }
        items.stream()
                .filter(PlanRequest.Item::destroys)
                .forEach(item -> all.add(withMoves(
                        item,
                        item.affected(),
                        new Moves(
                                moves.getOrDefault(item.affected().key(), Moves.NONE)
                                        .entries(),
                                ""))));
        return all;
    }

    private static PlanRequest.Item withMoves(PlanRequest.Item item, AffectedStack affected, Moves moves) {
        return new PlanRequest.Item(
                affected,
                item.stateId(),
                item.environment(),
                item.planOutput(),
                item.destroyFrom(),
                item.relations().withMoves(moves),
                item.options());
    }

    @Override
    public List<String> commits(String key) throws IOException {
        return Lists.concat(
                        earlier,
                        new AppliedRelations(repo).commitsOf(key),
                        new MoveLog(repo).known().commits())
                .stream()
                .distinct()
                .toList();
    }

    @Override
    public Optional<Graph> graph(String commit) throws IOException {
        return commits.graphIfValid(commit);
    }

    /** An entry that the default branch has already may be of any age. */
    @Override
    public boolean mayHaveHad(Stack destination, MovedEntry entry) {
        return defaultBranch.stacks().stream()
                .flatMap(stack -> stack.instance().moved().stream())
                .anyMatch(old -> old.stack().equals(entry.stack()));
    }
}
