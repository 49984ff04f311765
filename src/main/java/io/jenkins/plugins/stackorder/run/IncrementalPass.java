package io.jenkins.plugins.stackorder.run;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Has the result of visiting all stacks of a run in order, but repeats only the visits that can turn out differently
 * from last time. It knows those from what each visit read.
 *
 * <p>So a visit must learn of other stacks only through {@link #stacks}, {@link #newSet} and {@link #newMap}, and keep
 * its results there, under its own stack's key.
 */
final class IncrementalPass {
    private IndexedStacks input;

    /** The stacks that their visits have changed. */
    private final Map<String, StackRecord> decided = new HashMap<>();

    private final List<Map<String, ?>> results = new ArrayList<>(List.of(decided));

    /** By stack key, the positions of the visits that have ever asked about it. */
    private final Map<String, Set<Integer>> readers = new HashMap<>();

    private final BitSet due = new BitSet();

    /** The position that is being visited; the end of the list between passes. */
    private int current;

    IncrementalPass(IndexedStacks stacks) {
        this.input = stacks;
        this.current = stacks.size();
        due.set(0, stacks.size());
    }

    /** @param stacks with the same specs as in the last pass */
    void run(IndexedStacks stacks, Consumer<StackRecord> visit) {
        stacks.forEachDifference(input, at -> {
            due.set(at);
            readersOf(stacks.get(at).key()).forEach(due::set);
        });
        input = stacks;
        for (int at = due.nextSetBit(0); at >= 0; at = due.nextSetBit(at + 1)) {
            current = at;
            visit(stacks.get(at), visit);
        }
        due.clear();
        current = stacks.size();
    }

    private void visit(StackRecord stack, Consumer<StackRecord> visit) {
        String key = stack.key();
        List<Object> before = new ArrayList<>();
        results.forEach(result -> before.add(result.remove(key)));
        visit.accept(stack);
        decided.remove(key, stack);
        List<Object> after = new ArrayList<>();
        results.forEach(result -> after.add(result.get(key)));
        if (!after.equals(before)) {
            readersOf(key).forEach(due::set);
        }
    }

    private Set<Integer> readersOf(String key) {
        return readers.getOrDefault(key, Set.of());
    }

    /** The stacks that the pass has changed. */
    List<StackRecord> decided() {
        return List.copyOf(decided.values());
    }

    /** Each stack as it is decided so far. */
    Map<String, StackRecord> stacks() {
        return new Results<>(decided) {
            @CheckForNull
            @Override
            public StackRecord get(Object key) {
                StackRecord stack = super.get(key);
                int at = input.position(key);
                return stack != null || at < 0 ? stack : input.get(at);
            }

            @Override
            public Set<Entry<String, StackRecord>> entrySet() {
                Map<String, StackRecord> all = new LinkedHashMap<>();
                input.forEach(stack -> all.put(stack.key(), get(stack.key())));
                return all.entrySet();
            }
        };
    }

    /** For a result of each visit, by its stack's key. */
    <V> Map<String, V> newMap() {
        Map<String, V> values = new HashMap<>();
        results.add(values);
        return new Results<>(values);
    }

    /** For the keys of the stacks whose visits add them. */
    Set<String> newSet() {
        return Collections.newSetFromMap(newMap());
    }

    /** Hides the results of later stacks from a visit, as a whole pass would not have them yet. */
    private class Results<V> extends AbstractMap<String, V> {
        private final Map<String, V> values;

        Results(Map<String, V> values) {
            this.values = values;
        }

        @CheckForNull
        @Override
        public V get(Object key) {
            int at = input.position(key);
            if (at >= 0 && current < input.size()) {
                readers.computeIfAbsent(input.get(at).key(), absent -> new HashSet<>())
                        .add(current);
            }
            return at > current ? null : values.get(key);
        }

        @Override
        public V getOrDefault(Object key, V fallback) {
            V value = get(key);
            return value == null ? fallback : value;
        }

        @Override
        public boolean containsKey(Object key) {
            return get(key) != null;
        }

        @Override
        public V put(String key, V value) {
            if (input.position(key) != current) {
                throw new IllegalStateException("Only the visit of " + key + " may record a result for it.");
            }
            return values.put(key, value);
        }

        @Override
        public boolean isEmpty() {
            return current < input.size() ? entrySet().isEmpty() : values.isEmpty();
        }

        @Override
        public Set<Entry<String, V>> entrySet() {
            Map<String, V> visible = new LinkedHashMap<>();
            input.stream().map(StackRecord::key).filter(this::containsKey).forEach(key -> visible.put(key, get(key)));
            return visible.entrySet();
        }
    }
}
