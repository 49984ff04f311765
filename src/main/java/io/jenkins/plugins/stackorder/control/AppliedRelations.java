package io.jenkins.plugins.stackorder.control;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.StackState;
import io.jenkins.plugins.stackorder.run.Read;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Standing;
import io.jenkins.plugins.stackorder.run.Subject;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Shelf;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The state and the upstreams that each stack had when it was last applied. The base commit does not tell them for a
 * revert after a failed apply, or for a change that was merged without an apply.
 */
public final class AppliedRelations {
    private static final String NAME = "relations";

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

    private final Shelf shelf;
    private final Map<String, Entry> entries;

    public AppliedRelations(RepoStore repo) throws IOException {
        shelf = repo.shelf("applied");
        entries = new TreeMap<>(
                shelf.read(NAME, Entries.class).map(Entries::stacks).orElse(Map.of()));
    }

    static void record(RepoStore repo, RunRecord before, RunRecord after) throws IOException {
        if (after.mode() != Mode.APPLY) {
            return;
        }
        Map<String, StackRecord> earlier = before.byKey();
        List<StackRecord> moved = after.stacks().stream()
                .filter(stack -> stack.standing() != earlier.get(stack.key()).standing())
                .filter(stack ->
                        stack.standing() == Standing.SPENT || stack.standing().isDone())
                .toList();
        if (!moved.isEmpty()) {
            AppliedRelations applied = new AppliedRelations(repo);
            moved.forEach(stack -> applied.enter(stack, after.terms().source().sha()));
            applied.shelf.write(NAME, new Entries(applied.entries));
        }
    }

    private void enter(StackRecord stack, String sha) {
        Subject subject = stack.subject();
        StackState state = subject.relations().state();
        boolean done = stack.standing().isDone();
        if (subject.destroys() || state.equals(StackState.NONE)) {
            if (done) {
                entries.remove(stack.key());
            }
            return;
        }
        Optional<Entry> old = Optional.ofNullable(entries.get(stack.key()));
        Set<String> upstreams = new TreeSet<>(subject.inputs().dependsOn());
        Map<String, Set<String>> outputs = new TreeMap<>();
        for (Read read : subject.reads()) {
            upstreams.add(read.key());
            Optional.ofNullable(read.outputs()).ifPresent(names -> outputs.put(read.key(), names));
        }
        // Until an apply has finished, the stack may hold on to both the old and the new.
        Optional<Entry> lingering = old.filter(entry -> !done);
        lingering.ifPresent(entry -> upstreams.addAll(entry.upstreams()));
        List<StackState> earlier = old.stream()
                .flatMap(entry -> Stream.concat(Stream.of(entry.state()), entry.earlier().stream()))
                .filter(state::differsFrom)
                .toList();
        entries.put(
                stack.key(),
                new Entry(
                        sha,
                        state,
                        earlier,
                        upstreams,
                        union(outputs, lingering.map(Entry::outputs).orElse(Map.of()))));
        StackState former = subject.relations().movedFrom();
        if (!former.key().equals(stack.key())) {
            entries.remove(former.key());
        }
    }

    public boolean has(String key) {
        return entries.containsKey(key);
    }

    /** The stacks that were applied and not destroyed, and are not among these. */
    public List<Applied> besides(Set<String> keys) {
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
    public Relations complete(Relations found, String commit, Set<String> unmanaged) {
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
                upstreams, union(found.formerOutputs(), entry.outputs()), state, movedFrom, found.sharedWith());
    }

    private static Map<String, Set<String>> union(Map<String, Set<String>> first, Map<String, Set<String>> second) {
        Map<String, Set<String>> all = new TreeMap<>();
        Stream.of(first, second)
                .forEach(some -> some.forEach((key, names) ->
                        all.computeIfAbsent(key, absent -> new TreeSet<>()).addAll(names)));
        return all;
    }
}
