package io.jenkins.plugins.stackorder.ownership;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.ownership.inventory.Digests;
import io.jenkins.plugins.stackorder.ownership.inventory.Inventory;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.Artifacts.ArtifactKind;
import io.jenkins.plugins.stackorder.store.OwnershipFiles;
import io.jenkins.plugins.stackorder.store.OwnershipFiles.Document;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Failures;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * One repository's part of the ownership index. Every job's inventory is stored with its run. It enters the index if
 * the run is of the default branch or is an apply, and gives edges only once its code is merged.
 */
@Restricted(NoExternalUse.class)
public final class OwnershipIndex {
    private static final Logger LOGGER = Logger.getLogger(OwnershipIndex.class.getName());

    /** In place of a stack's key, which is never empty, for the file that marks a whole run. */
    private static final String WHOLE_RUN = "";

    private final RepoStore repo;
    private final OwnershipFiles files;
    private final IndexWriter writer;

    private interface Update {
        void run() throws IOException;
    }

    public OwnershipIndex(RepoStore repo) {
        this.repo = repo;
        this.files = repo.ownership();
        this.writer = new IndexWriter(files);
    }

    /** For the repository's graphs. */
    public LearntEdges learntEdges() throws IOException {
        Map<String, LearntEdges.Reads> readers = new TreeMap<>();
        for (String name : files.stacks(Document.EDGES, repo.name())) {
            files.read(Document.EDGES, name, IndexWriter.StoredEdges.class)
                    .ifPresent(edges -> readers.put(edges.key(), edges.reads()));
        }
        return new LearntEdges(readers);
    }

    /** Says, before any of its jobs ends, that a run's code is the default branch's or is being deployed as such. */
    public void accept(RunRecord run) {
        if (!run.stacks().isEmpty()) {
            update(() -> store(run.id(), WHOLE_RUN, Inventory.EMPTY));
        }
        if (run.mode() == Mode.APPLY) {
            update(() -> remove(run.spec().removed()));
        }
    }

    /**
     * Stores what a job has found. Safe to repeat.
     *
     * @param found with plain digests
     * @param real false for a plan that was given other values than those of the states that it reads
     * @return the inventory with keyed digests
     */
    public Inventory record(RunRecord run, StackRecord stack, Inventory found, boolean real) throws IOException {
        boolean applied = stack.job().phase() == Phase.APPLY;
        Inventory inventory = found.equals(Inventory.EMPTY)
                ? found
                : found.keyed(new Digests(files.key()), applied ? planned(stack) : Inventory.EMPTY);
        if (inventory.equals(Inventory.EMPTY)) {
            repo.artifacts().delete(run.id(), stack.key(), ArtifactKind.INVENTORY);
        } else if (run.mode() != Mode.DRIFT) {
            store(run.id(), stack.key(), inventory);
        }
        boolean accepted = repo.artifacts().has(run.id(), WHOLE_RUN, ArtifactKind.INVENTORY);
        if (applied) {
            update(() -> writer.put(
                    StackEntry.of(run, stack, Instant.now(), inventory),
                    accepted ? IndexWriter.Source.APPLY : IndexWriter.Source.UNMERGED_APPLY));
        } else if (accepted && real && showsOwnState(stack)) {
            update(() ->
                    writer.put(StackEntry.of(run, stack, stack.job().startedAt(), inventory), IndexWriter.Source.PLAN));
        }
        return inventory;
    }

    /**
     * Lets what a pull request has reported count, now that it is merged into the default branch.
     *
     * @param latest its last run, if that is of the commit that was merged
     */
    public void acceptMerged(List<RunRecord> applies, Optional<RunRecord> latest) {
        update(() -> {
            Map<String, ApplyHistory> histories = repo.applyHistories();
            for (RunRecord run : applies) {
                for (StackRecord stack : run.stacks()) {
                    Optional<StackEntry> entry = writer.read(OwnershipFiles.stackName(repo.name(), stack.key()));
                    if (histories
                            .getOrDefault(stack.key(), ApplyHistory.NONE)
                            .run()
                            .equals(run.id())) {
                        acceptApplied(run, stack, entry);
                    }
                }
            }
            if (latest.isPresent()) {
                acceptPlans(latest.get(), histories);
                remove(latest.get().spec().removed());
            }
        });
    }

    /** A drift check of the default branch may have replaced the entry meanwhile, with what the old code reads. */
    private void acceptApplied(RunRecord run, StackRecord stack, Optional<StackEntry> entry) throws IOException {
        Optional<Inventory> applied =
                entry.filter(known -> known.run().equals(run.id())).map(StackEntry::latest);
        if (applied.isEmpty()) {
            applied = repo.artifacts().read(run.id(), stack.key(), ArtifactKind.INVENTORY, Inventory.class);
        }
        if (applied.isPresent()) {
            writer.put(StackEntry.of(run, stack, Instant.now(), applied.get()), IndexWriter.Source.APPLY);
        }
    }

    private void acceptPlans(RunRecord run, Map<String, ApplyHistory> histories) throws IOException {
        for (StackRecord stack : run.stacks()) {
            SavedPlan plan = stack.plan();
            if (plan != null
                    && plan.lookAhead().isEmpty()
                    && showsOwnState(stack)
                    && !Artifacts.isExpired(plan.begunAt(), Instant.now())
                    && histories
                            .getOrDefault(stack.key(), ApplyHistory.NONE)
                            .changedAt()
                            .isBefore(plan.begunAt())) {
                writer.put(StackEntry.of(run, stack, Instant.now(), planned(stack)), IndexWriter.Source.PLAN);
            }
        }
    }

    /** Drops the stacks that the default branch does not have, but for those that a pull request has locked. */
    public void keepOnly(Set<String> keys) {
        update(() -> {
            Set<String> kept = Stream.concat(
                            keys.stream(), repo.locks().stream().map(StackLock::stackKey))
                    .map(key -> OwnershipFiles.stackName(repo.name(), key))
                    .collect(Collectors.toSet());
            for (String name : files.stacks(Document.ENTRIES, repo.name())) {
                // A named workspace and a deployment's stage can be in no graph, while their directory is.
                if (!kept.contains(name)
                        && writer.read(name)
                                .filter(entry -> keys.contains(StackKey.withoutInstance(entry.key())))
                                .isEmpty()) {
                    writer.remove(name);
                }
            }
        });
    }

    private void remove(Collection<String> keys) throws IOException {
        for (String key : keys) {
            writer.remove(OwnershipFiles.stackName(repo.name(), key));
        }
    }

    /** A plan with a move begins from a changed copy of the state, and one that destroys reads nothing. */
    private static boolean showsOwnState(StackRecord stack) {
        return !stack.spec().destroys()
                && stack.spec().relations().moves().entries().isEmpty();
    }

    /** That of the stack's plan; empty if it has none. */
    Inventory planned(StackRecord stack) throws IOException {
        SavedPlan plan = stack.plan();
        return plan == null
                ? Inventory.EMPTY
                : repo.artifacts()
                        .read(plan.run(), stack.key(), ArtifactKind.INVENTORY, Inventory.class)
                        .orElse(Inventory.EMPTY);
    }

    private void store(String run, String key, Inventory inventory) throws IOException {
        repo.artifacts()
                .put(
                        run,
                        key,
                        ArtifactKind.INVENTORY,
                        new ByteArrayInputStream(Json.MAPPER.writeValueAsBytes(inventory)));
    }

    /** Later plans repair the index, so it never costs a job its result. */
    private void update(Update update) {
        try {
            update.run();
        } catch (IOException | DiagnosticException e) {
            LOGGER.log(
                    Level.WARNING,
                    () -> "The ownership index of " + repo.name() + " cannot be updated: " + Failures.describe(e));
        }
    }
}
