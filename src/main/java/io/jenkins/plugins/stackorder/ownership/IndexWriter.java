package io.jenkins.plugins.stackorder.ownership;

import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.ownership.inventory.Inventory;
import io.jenkins.plugins.stackorder.ownership.inventory.ManagedObject;
import io.jenkins.plugins.stackorder.ownership.inventory.ObjectUse;
import io.jenkins.plugins.stackorder.store.OwnershipFiles;
import io.jenkins.plugins.stackorder.store.OwnershipFiles.Document;
import io.jenkins.plugins.stackorder.store.OwnershipFiles.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Changes a stack's entry, and keeps the tables and the learnt edges in step. It writes only what differs. */
final class IndexWriter {
    private static final LearntEdges.Reads NO_READS = new LearntEdges.Reads(List.of(), List.of());

    private final OwnershipFiles files;

    /** Where an inventory comes from. */
    enum Source {
        PLAN,
        APPLY,
        UNMERGED_APPLY
    }

    record StoredEdges(String key, LearntEdges.Reads reads) {}

    IndexWriter(OwnershipFiles files) {
        this.files = files;
    }

    void put(StackEntry seen, Source source) throws IOException {
        if (seen.latest().equals(Inventory.EMPTY) && read(seen.name()).isEmpty()) {
            return;
        }
        files.exclusively(() -> {
            StackEntry old = read(seen.name()).orElse(seen.with(Inventory.EMPTY, null));
            // A plan can end after an apply that began later.
            if (source == Source.PLAN && old.at().isAfter(seen.at())) {
                return old;
            }
            StackEntry next = seen.with(
                    seen.latest().succeeding(old.accepted()), source == Source.UNMERGED_APPLY ? old.accepted() : null);
            boolean same = next.latest().equals(old.latest())
                    && old.merged() == null
                    && next.state().equals(old.state());
            if (source != Source.PLAN || !same) {
                replace(old, next);
            }
            return next;
        });
    }

    void remove(String name) throws IOException {
        Optional<StackEntry> old = read(name);
        if (old.isPresent()) {
            put(old.get().with(Inventory.EMPTY, null), Source.APPLY);
        }
    }

    Optional<StackEntry> read(String name) throws IOException {
        return files.read(Document.ENTRIES, name, StackEntry.class);
    }

    /** In this order, a crash never leaves the tables without something that the entry has. */
    private void replace(StackEntry old, StackEntry next) throws IOException {
        String name = next.name();
        for (Table table : Table.values()) {
            for (String key : onlyIn(next, old, table)) {
                files.add(table, key, name);
            }
        }
        IndexView view = IndexView.accepted(files);
        view.overlay(next);
        if (!next.accepted().equals(old.accepted())) {
            relink(view, next, old.accepted());
            for (String reader : readersOfChanged(old, next)) {
                Optional<StackEntry> entry = view.entry(reader);
                if (entry.isPresent()) {
                    relink(view, entry.get(), entry.get().accepted());
                }
            }
        }
        if (next.latest().equals(Inventory.EMPTY) && next.accepted().equals(Inventory.EMPTY)) {
            files.delete(Document.ENTRIES, name);
        } else {
            files.write(Document.ENTRIES, name, next);
        }
        for (Table table : Table.values()) {
            for (String key : onlyIn(old, next, table)) {
                files.remove(table, key, name);
            }
        }
    }

    private static Set<String> onlyIn(StackEntry entry, StackEntry other, Table table) {
        Set<String> keys = new HashSet<>(entry.indexKeys(table));
        keys.removeAll(other.indexKeys(table));
        return keys;
    }

    /** The stacks of the repository that may look up an object which the stack has gained, lost or moved. */
    private Set<String> readersOfChanged(StackEntry old, StackEntry next) throws IOException {
        Set<ManagedObject> before = Set.copyOf(old.accepted().objects());
        Set<ManagedObject> after = Set.copyOf(next.accepted().objects());
        List<String> keys = Stream.concat(before.stream(), after.stream())
                .filter(object -> before.contains(object) != after.contains(object))
                .flatMap(ManagedObject::indexKeys)
                .distinct()
                .toList();
        Set<String> readers = new TreeSet<>();
        for (String key : keys) {
            readers.addAll(files.stacksWith(Table.USERS, key));
        }
        String prefix = OwnershipFiles.prefix(next.repo());
        readers.removeIf(name -> !name.startsWith(prefix) || name.equals(next.name()));
        return readers;
    }

    /** A data source that has not been read since its resource was replaced still has the old id, and keeps its edge. */
    private void relink(IndexView view, StackEntry reader, Inventory earlier) throws IOException {
        LearntEdges.Reads old = files.read(Document.EDGES, reader.name(), StoredEdges.class)
                .map(StoredEdges::reads)
                .orElse(NO_READS);
        List<LearntEdges.FoundResources> lookUps = new ArrayList<>(view.lookUps(reader));
        Set<String> unmatched = reader.accepted().uses().stream()
                .filter(Set.copyOf(earlier.uses())::contains)
                .map(ObjectUse::address)
                .collect(Collectors.toCollection(HashSet::new));
        lookUps.forEach(found -> unmatched.remove(found.address()));
        for (LearntEdges.FoundResources found : old.lookUps()) {
            if (unmatched.contains(found.address())
                    && view.entry(OwnershipFiles.stackName(reader.repo(), found.target())).stream()
                            .flatMap(target -> target.accepted().objects().stream())
                            .anyMatch(object -> found.resources().contains(object.address())
                                    || found.resources().contains(Inventory.blockOf(object.address())))) {
                lookUps.add(found);
            }
        }
        LearntEdges.Reads reads =
                new LearntEdges.Reads(lookUps, reader.accepted().states());
        if (reads.equals(NO_READS)) {
            files.delete(Document.EDGES, reader.name());
        } else if (!reads.equals(old)) {
            files.write(Document.EDGES, reader.name(), new StoredEdges(reader.key(), reads));
        }
    }
}
