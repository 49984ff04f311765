package io.jenkins.plugins.stackorder.ownership;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.ownership.inventory.Inventory;
import io.jenkins.plugins.stackorder.ownership.inventory.ManagedObject;
import io.jenkins.plugins.stackorder.ownership.inventory.ObjectUse;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.OwnershipFiles;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.time.Instant;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What the index has of one stack.
 *
 * @param state the digest of the identity of its state, or empty
 * @param run the one that last changed the entry, with its {@code build}
 * @param at when its state was as {@code latest} says
 * @param merged present while {@code latest} comes from the apply of a pull request that is not merged: what was known
 *     before that
 */
record StackEntry(
        String repo,
        String key,
        String state,
        String run,
        String build,
        Instant at,
        Inventory latest,
        @CheckForNull @MayBeAbsent Inventory merged) {
    static StackEntry of(RunRecord run, StackRecord stack, Instant at, Inventory inventory) {
        String stateId = stack.spec().stateId();
        return new StackEntry(
                run.spec().source().repo(),
                stack.key(),
                stateId == null ? "" : LearntEdges.stateDigest(stateId),
                run.id(),
                run.spec().origin().build(),
                at,
                inventory,
                null);
    }

    StackEntry with(Inventory newLatest, @CheckForNull Inventory newMerged) {
        return new StackEntry(repo, key, state, run, build, at, newLatest, newMerged);
    }

    String name() {
        return OwnershipFiles.stackName(repo, key);
    }

    /** All that may give edges. */
    Inventory accepted() {
        return Objects.requireNonNullElse(merged, latest);
    }

    boolean inRepoOf(StackEntry other) {
        return repo.equalsIgnoreCase(other.repo);
    }

    /** Whether they are one stack, or one state under two keys, as after a rename. */
    boolean sharesStateWith(StackEntry other) {
        return inRepoOf(other) && (key.equals(other.key) || (!state.isEmpty() && state.equals(other.state)));
    }

    Set<String> indexKeys(OwnershipFiles.Table table) {
        return Stream.concat(Stream.of(latest), Stream.ofNullable(merged))
                .flatMap(inventory -> table == OwnershipFiles.Table.OWNERS
                        ? inventory.objects().stream().flatMap(ManagedObject::indexKeys)
                        : inventory.uses().stream().flatMap(ObjectUse::indexKeys))
                .collect(Collectors.toSet());
    }
}
