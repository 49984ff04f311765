package io.jenkins.plugins.stackorder.engine.undo;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.IdentifyCommitTask;
import io.jenkins.plugins.stackorder.engine.LastApplied;
import io.jenkins.plugins.stackorder.engine.PlanRequest;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.lifecycle.AppliedRelations;
import io.jenkins.plugins.stackorder.lifecycle.DestroyPreconditions;
import io.jenkins.plugins.stackorder.lifecycle.MoveLog;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.ownership.OwnershipIndex;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.LastApply;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Begins the plan run of a destroy or a rollback, for the command line and the steps. The ordinary apply carries it out. */
@Restricted(NoExternalUse.class)
public final class UndoPlanner {
    private final Engine engine;
    private final RepoStore repo;

    public UndoPlanner(Engine engine) throws IOException, InterruptedException {
        this.engine = engine;
        this.repo = engine.repoStore();
    }

    /**
     * @param typed keys or globs, of live or removed stacks
     * @throws Refusal if a stack that stays needs one of them
     */
    public Worker destroy(List<String> typed, List<String> environments) throws IOException, InterruptedException {
        Map<String, String> applied = new HashMap<>();
        repo.applyHistories()
                .forEach((key, history) ->
                        Optional.ofNullable(history.last()).ifPresent(last -> applied.put(key, last.commit())));
        LearntEdges learnt = new OwnershipIndex(repo).learntEdges();
        Set<String> doneMoves = new MoveLog(repo).known().done();
        return plan(engine.scans()
                .run(environment -> new DestroyScanTask(
                        repo.name(), typed, environments, applied, doneMoves, learnt, environment)));
    }

    /**
     * Plans the default branch for the stacks that were last applied from another. What a pull request of a multibranch
     * project holds locked is left to that pull request.
     *
     * @param from the branch or commit whose applies are undone, or null for those of any
     * @param typed keys or globs; none means all
     */
    public Worker rollback(@CheckForNull String from, List<String> typed, List<String> environments)
            throws IOException, InterruptedException {
        Map<String, LastApply> applied = new HashMap<>();
        Set<String> destroyed = new HashSet<>();
        DestroyPreconditions preconditions = new DestroyPreconditions(repo);
        for (Map.Entry<String, ApplyHistory> stack :
                LastApplied.of(repo).stacks().entrySet()) {
            LastApply last = stack.getValue().last();
            if (last != null) {
                applied.put(stack.getKey(), last);
            } else if (!stack.getValue().run().isEmpty()) {
                repo.runs()
                        .find(stack.getValue().run())
                        .ifPresent(run -> applied.put(
                                stack.getKey(),
                                new LastApply(Fingerprint.UNKNOWN, codeOf(run, stack.getKey()), false)));
            }
            if (preconditions.isDestroyed(stack.getKey())) {
                destroyed.add(stack.getKey());
            }
        }
        LearntEdges learnt = new OwnershipIndex(repo).learntEdges();
        ChosenStacks chosen = engine.scans()
                .run(environment -> new RollbackScanTask(
                        repo.name(), from, typed, environments, applied, destroyed, learnt, environment));
        if (chosen.items().isEmpty()) {
            throw new Refusal("There is nothing to roll back: no stack was last applied from "
                    + (from == null ? "a commit" : "a commit of " + from) + " that the default branch lacks."
                    + (repo.locks().stream().anyMatch(lock -> lock.pull() > 0)
                            ? " For what a pull request has locked, comment \"stackorder rollback\" on it."
                            : ""));
        }
        return plan(chosen);
    }

    /** A rollback whose destroy has failed is made again from the branch's code. */
    private static String codeOf(RunRecord run, String key) {
        return run.find(key)
                .filter(stack -> stack.options().rollback() && stack.spec().destroys())
                .map(stack -> stack.spec().destroyFrom())
                .orElse(run.spec().source().sha());
    }

    private Worker plan(ChosenStacks chosen) throws IOException, InterruptedException {
        Set<String> keys =
                chosen.items().stream().map(item -> item.affected().key()).collect(Collectors.toSet());
        Set<String> surviving = new HashSet<>(keys);
        surviving.removeAll(chosen.users().keySet());
        Optional<String> external =
                engine.neededElsewhere(repo.name(), chosen.users().keySet());
        Optional<String> problem = new DestroyPreconditions(repo)
                .problem(chosen.users(), surviving, chosen.keys()::contains)
                .or(() -> external);
        if (problem.isPresent()) {
            throw new Refusal("Nothing was planned: " + problem.get());
        }
        SourceCommit source = engine.context().host().run(new IdentifyCommitTask(repo.name()));
        AppliedRelations applied = new AppliedRelations(repo);
        String commit = source.uncommitted().isEmpty() ? source.sha() : "";
        List<PlanRequest.Item> items = chosen.items().stream()
                .map(item -> item.withRelations(
                        item.destroyFrom().isEmpty()
                                ? applied.mergeInto(item.relations(), commit, chosen.unmanagedStates())
                                : applied.ofRemoved(item.affected().key())))
                .toList();
        return engine.planChosen(
                new PlanRequest(source, chosen.policy(), items, List.of(), List.of(), "", keys, false, Map.of()));
    }
}
