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
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** Answers who manages and who uses an object. It reads each entry once, and only those that the tables name. */
final class IndexView {
    /** A name that more stacks have than this, in scopes that are not known, identifies none of their objects. */
    private static final int MOST_NAMESAKES = 8;

    private final OwnershipFiles files;
    private final Function<StackEntry, Inventory> side;
    private final Map<String, Optional<Loaded>> loaded = new HashMap<>();
    private final Map<Table, Map<String, Set<String>>> tables = new EnumMap<>(Table.class);
    private final Map<Table, Map<String, Set<String>>> overlaid = new EnumMap<>(Table.class);

    record Owner(StackEntry stack, ManagedObject object) {}

    record User(StackEntry stack, ObjectUse use) {}

    private record Loaded(StackEntry entry, Map<String, List<Owner>> owners, Map<String, List<User>> users) {}

    private IndexView(OwnershipFiles files, Function<StackEntry, Inventory> side) {
        this.files = files;
        this.side = side;
        for (Table table : Table.values()) {
            tables.put(table, new HashMap<>());
            overlaid.put(table, new HashMap<>());
        }
    }

    /** What exists, whoever has applied it. */
    static IndexView latest(OwnershipFiles files) {
        return new IndexView(files, StackEntry::latest);
    }

    /** Without anything that an unmerged pull request has reported. */
    static IndexView accepted(OwnershipFiles files) {
        return new IndexView(files, StackEntry::accepted);
    }

    /** Takes this entry in place of the stored one, in this view alone. */
    void overlay(StackEntry entry) {
        loaded.put(entry.name(), Optional.of(load(entry)));
        overlaid.forEach((table, stacks) -> entry.indexKeys(table)
                .forEach(key ->
                        stacks.computeIfAbsent(key, absent -> new TreeSet<>()).add(entry.name())));
    }

    Optional<StackEntry> entry(String name) throws IOException {
        return find(name).map(Loaded::entry);
    }

    /** The objects under any of these digests. The caller checks that they are the ones it means. */
    List<Owner> owners(Stream<String> keys) throws IOException {
        return under(Table.OWNERS, keys, "", Loaded::owners);
    }

    List<User> users(ManagedObject object) throws IOException {
        return under(Table.USERS, object.matchKeys(), "", Loaded::users).stream()
                .filter(user -> user.use().means(object))
                .toList();
    }

    /** What the data sources of a stack resolved to in the other stacks of its repository. */
    List<LearntEdges.FoundResources> lookUps(StackEntry reader) throws IOException {
        List<LearntEdges.FoundResources> found = new ArrayList<>();
        for (ObjectUse use : side.apply(reader).uses()) {
            List<Owner> owners = use.kind() == ObjectUse.Kind.LOOKS_UP
                    ? resolve(use, OwnershipFiles.prefix(reader.repo()))
                    : List.of();
            Map<String, SortedSet<String>> byStack = new TreeMap<>();
            owners.stream()
                    .filter(owner -> !owner.stack().sharesStateWith(reader))
                    .forEach(owner -> byStack.computeIfAbsent(owner.stack().key(), absent -> new TreeSet<>())
                            .add(resourceOf(use, owner.object())));
            byStack.forEach((key, resources) ->
                    found.add(new LearntEdges.FoundResources(use.address(), key, List.copyOf(resources))));
        }
        return found;
    }

    /** A data source of another type may list objects, and a new instance of the resource can join that list. */
    private static String resourceOf(ObjectUse use, ManagedObject object) {
        return use.type().equals(object.type()) ? object.address() : Inventory.blockOf(object.address());
    }

    /** Where accounts are not known, a name counts only if one stack alone has it. */
    private List<Owner> resolve(ObjectUse use, String prefix) throws IOException {
        List<Owner> certain = under(Table.OWNERS, use.matchKeys(), prefix, Loaded::owners).stream()
                .filter(owner -> use.means(owner.object()))
                .toList();
        if (!certain.isEmpty()
                || use.name().isEmpty()
                || !use.ids().isEmpty()
                || stacksWith(Table.OWNERS, use.name(), prefix).size() > MOST_NAMESAKES) {
            return certain;
        }
        List<Owner> possible = under(Table.OWNERS, Stream.of(use.name()), prefix, Loaded::owners).stream()
                .filter(owner -> use.mayMean(owner.object()))
                .toList();
        return possible.stream().map(owner -> owner.stack().key()).distinct().count() == 1 ? possible : List.of();
    }

    private <T> List<T> under(
            Table table, Stream<String> keys, String prefix, Function<Loaded, Map<String, List<T>>> part)
            throws IOException {
        // By identity, as equality would compare whole entries.
        Set<T> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<T> found = new ArrayList<>();
        for (String key : keys.toList()) {
            for (String name : stacksWith(table, key, prefix)) {
                find(name)
                        .ifPresent(stack -> part.apply(stack).getOrDefault(key, List.of()).stream()
                                .filter(seen::add)
                                .forEach(found::add));
            }
        }
        return found;
    }

    private List<String> stacksWith(Table table, String key, String prefix) throws IOException {
        Map<String, Set<String>> read = tables.get(table);
        if (!read.containsKey(key)) {
            read.put(key, files.stacksWith(table, key));
        }
        return Stream.concat(read.get(key).stream(), overlaid.get(table).getOrDefault(key, Set.of()).stream())
                .filter(name -> name.startsWith(prefix))
                .distinct()
                .toList();
    }

    private Optional<Loaded> find(String name) throws IOException {
        if (!loaded.containsKey(name)) {
            loaded.put(
                    name, files.read(Document.ENTRIES, name, StackEntry.class).map(this::load));
        }
        return loaded.get(name);
    }

    private Loaded load(StackEntry entry) {
        Loaded stack = new Loaded(entry, new HashMap<>(), new HashMap<>());
        for (ManagedObject object : side.apply(entry).objects()) {
            Owner owner = new Owner(entry, object);
            object.indexKeys()
                    .forEach(key -> stack.owners()
                            .computeIfAbsent(key, absent -> new ArrayList<>())
                            .add(owner));
        }
        for (ObjectUse use : side.apply(entry).uses()) {
            User user = new User(entry, use);
            use.indexKeys()
                    .forEach(key -> stack.users()
                            .computeIfAbsent(key, absent -> new ArrayList<>())
                            .add(user));
        }
        return stack;
    }
}
