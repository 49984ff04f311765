package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.StackState;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.store.KeyedFile;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The state and the upstreams that each stack had when it was last applied. The base commit has other ones for a revert
 * after a failed apply, and for a change that was merged without an apply.
 */
@Restricted(NoExternalUse.class)
public final class AppliedRelations {
    private static final KeyedFile.Format<Entries, Entry> FORMAT =
            new KeyedFile.Format<>(Entries.class, Entry.class, Entries::stacks, Entries::new);

    /**
     * @param earlier the other states that the stack was applied to; one job may give it another than the next
     * @param outputs by upstream, those that it is known to use
     */
    private record Entry(
            String sha,
            StackState state,
            List<StackState> earlier,
            Set<String> upstreams,
            Map<String, Set<String>> outputs) {}

    private record Entries(Map<String, Entry> stacks) {}

    /** A stack that was applied at this commit. */
    public record Applied(String sha, StackState state) {}

    private final KeyedFile<Entry> file;
    private final Map<String, Entry> entries;

    public AppliedRelations(RepoStore repo) throws IOException {
        file = repo.keyedDocument("applied", "relations", FORMAT);
        entries = file.read();
    }

    static void record(RepoStore repo, RunRecord before, RunRecord after) throws IOException {
        if (after.mode() != Mode.APPLY) {
            return;
        }

        List<StackRecord> moved = after.changedSince(before).stream()
                .filter(stack -> stack.validity() != before.stack(stack.key()).validity())
                .filter(stack -> stack.validity() == PlanValidity.SPENT
                        || stack.validity().isDone())
                .toList();
        if (!moved.isEmpty()) {
            AppliedRelations applied = new AppliedRelations(repo);
            Map<String, Entry> put = new HashMap<>();
            Set<String> remove = new HashSet<>();
            moved.forEach(
                    stack -> applied.recordStack(stack, after.spec().source().sha(), put, remove));
            applied.file.change(put, remove);
        }
    }

    private void recordStack(StackRecord stack, String sha, Map<String, Entry> put, Set<String> remove) {
        StackSpec spec = stack.spec();
        StackState state = spec.relations().state();
        boolean done = stack.validity().isDone();
        if (spec.destroys() || state.equals(StackState.NONE)) {
            if (done) {
                remove.add(stack.key());
            }
            return;
        }
        Optional<Entry> old =
                Optional.ofNullable(entries.get(stack.key())).filter(entry -> !remove.contains(stack.key()));
        Set<String> upstreams = new TreeSet<>(spec.inputs().dependsOn());
        Map<String, Set<String>> outputs = new TreeMap<>();
        for (UpstreamRead read : spec.reads()) {
            upstreams.add(read.key());
            Optional.ofNullable(read.outputs()).ifPresent(names -> outputs.put(read.key(), names));
        }
        // Until an apply has finished, the stack may use both its old and its new upstreams.
        Optional<Entry> stillInUse = old.filter(entry -> !done || stack.leavesCodeUnapplied());
        stillInUse.ifPresent(entry -> upstreams.addAll(entry.upstreams()));
        List<StackState> earlier = old.stream()
                .flatMap(entry -> Stream.concat(Stream.of(entry.state()), entry.earlier().stream()))
                .filter(state::differsFrom)
                .toList();
        put.put(
                stack.key(),
                new Entry(
                        sha,
                        state,
                        earlier,
                        upstreams,
                        union(outputs, stillInUse.map(Entry::outputs).orElse(Map.of()))));
        StackState former = spec.relations().movedFrom();
        if (!former.key().equals(stack.key())) {
            put.remove(former.key());
            remove.add(former.key());
        }
    }

    /** The commits at which a stack, or each of its instances, was last applied. */
    public List<String> commitsOf(String key) {
        return entries.entrySet().stream()
                .filter(entry -> StackKey.isWithin(entry.getKey(), key))
                .map(entry -> entry.getValue().sha())
                .distinct()
                .toList();
    }

    public boolean has(String key) {
        return entries.containsKey(key);
    }

    /** The stacks that were applied and not destroyed, and are not among these. */
    public List<Applied> appliedExcept(Set<String> keys) {
        return entries.values().stream()
                .filter(entry -> !keys.contains(entry.state().key()))
                .map(entry -> new Applied(entry.sha(), entry.state()))
                .toList();
    }

    /**
     * Adds what the store knows to what the base commit says.
     *
     * @param commit that is planned, or empty if the checkout differs from it
     * @param unmanaged {@code stacks.unmanaged_states}
     */
    public Relations mergeInto(Relations found, String commit, Set<String> unmanaged) {
        StackState state = found.state();
        Entry entry = entries.get(state.key());
        if (entry == null) {
            return found;
        }
        StackState movedFrom = StackState.NONE;
        if (state.differsFrom(entry.state())) {
            boolean byEnvironment =
                    entry.sha().equals(commit) || entry.earlier().stream().anyMatch(other -> !other.differsFrom(state));
            movedFrom = byEnvironment || unmanaged.contains(entry.state().name()) ? found.movedFrom() : entry.state();
        }
        Set<String> upstreams = new HashSet<>(found.formerUpstreams());
        upstreams.addAll(entry.upstreams());
        return new Relations(
                upstreams,
                union(found.formerOutputs(), entry.outputs()),
                state,
                movedFrom,
                found.sharedWith(),
                found.moves());
    }

    private static Map<String, Set<String>> union(Map<String, Set<String>> first, Map<String, Set<String>> second) {
        Map<String, Set<String>> all = new TreeMap<>();
        Stream.of(first, second)
                .forEach(some -> some.forEach((key, names) ->
                        all.computeIfAbsent(key, absent -> new TreeSet<>()).addAll(names)));
        return all;
    }

    /** For each of these stacks, those that needed it when they were last applied. */
    Map<String, SortedSet<String>> usersOf(Set<String> keys) {
        Map<String, SortedSet<String>> users = new HashMap<>();
        entries.forEach((user, entry) -> entry.upstreams().stream()
                .filter(keys::contains)
                .forEach(key ->
                        users.computeIfAbsent(key, absent -> new TreeSet<>()).add(user)));
        return users;
    }

    /** Those of a stack that has no code any more, as it was last applied. */
    public Relations ofRemoved(String key) {
        Entry entry = entries.get(key);
        return entry == null ? Relations.NONE : Relations.NONE.withFormer(entry.upstreams(), entry.outputs());
    }
}
