package io.jenkins.plugins.stackorder.run;

import java.util.AbstractList;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.RandomAccess;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The stacks of a run, as an immutable list that is cheap to search, to change and to compare with an earlier version.
 * It is cut into blocks, and versions share the blocks in which they do not differ.
 */
@Restricted(NoExternalUse.class)
public final class IndexedStacks extends AbstractList<StackRecord> implements RandomAccess {
    private static final int BLOCK = 64;

    private final Index index;
    private final List<Block> blocks;
    private final int size;

    private record Block(List<StackRecord> stacks, Set<StackStatus> statuses) {
        static Block of(List<StackRecord> stacks) {
            Set<StackStatus> statuses = EnumSet.noneOf(StackStatus.class);
            stacks.forEach(stack -> statuses.add(stack.status()));
            return new Block(List.copyOf(stacks), statuses);
        }
    }

    /** What follows from the specs alone. Versions share it for as long as no spec changes. */
    private record Index(
            Map<String, Integer> positions,
            Map<String, List<Integer>> dependents,
            AtomicReference<Scheduler> scheduler) {
        static Index of(List<StackRecord> stacks) {
            Index index = new Index(new HashMap<>(), new HashMap<>(), new AtomicReference<>());
            for (int at = 0; at < stacks.size(); at++) {
                StackSpec spec = stacks.get(at).spec();
                index.positions.putIfAbsent(spec.key(), at);
                Set<String> above = new HashSet<>(spec.upstreams());
                above.addAll(spec.inputs().dependsOn());
                spec.reads().forEach(read -> above.add(read.key()));
                for (String key : above) {
                    index.dependents
                            .computeIfAbsent(key, absent -> new ArrayList<>())
                            .add(at);
                }
            }
            return index;
        }
    }

    private IndexedStacks(Index index, List<Block> blocks, int size) {
        this.index = index;
        this.blocks = blocks;
        this.size = size;
    }

    static IndexedStacks of(Collection<StackRecord> stacks) {
        if (stacks instanceof IndexedStacks indexed) {
            return indexed;
        }
        List<StackRecord> all = List.copyOf(stacks);
        List<Block> blocks = new ArrayList<>();
        for (int from = 0; from < all.size(); from += BLOCK) {
            blocks.add(Block.of(all.subList(from, Math.min(all.size(), from + BLOCK))));
        }
        return new IndexedStacks(Index.of(all), blocks, all.size());
    }

    @Override
    public StackRecord get(int position) {
        return blocks.get(position / BLOCK).stacks().get(position % BLOCK);
    }

    @Override
    public int size() {
        return size;
    }

    /** -1 if there is no such stack. */
    int position(Object key) {
        return index.positions().getOrDefault(key, -1);
    }

    /** Each replaces the stack with its key, if there is one. */
    IndexedStacks with(Collection<StackRecord> changed) {
        Map<Integer, List<StackRecord>> edited = new HashMap<>();
        boolean sameSpecs = true;
        for (StackRecord stack : changed) {
            int at = position(stack.key());
            if (at >= 0 && !Objects.equals(get(at), stack)) {
                sameSpecs &= Objects.equals(get(at).spec(), stack.spec());
                edited.computeIfAbsent(
                                at / BLOCK,
                                block -> new ArrayList<>(blocks.get(block).stacks()))
                        .set(at % BLOCK, stack);
            }
        }
        if (edited.isEmpty()) {
            return this;
        }
        List<Block> next = new ArrayList<>(blocks);
        edited.forEach((block, stacks) -> next.set(block, Block.of(stacks)));
        IndexedStacks result = new IndexedStacks(index, next, size);
        return sameSpecs ? result : new IndexedStacks(Index.of(result), next, size);
    }

    /** Whether the other has the same keys in the same order. */
    boolean hasSameKeys(IndexedStacks other) {
        return size == other.size && index.positions().equals(other.index.positions());
    }

    /** Gives the positions, in order, at which it differs from a list of the same size. */
    void forEachDifference(IndexedStacks other, IntConsumer position) {
        for (int block = 0; block < blocks.size(); block++) {
            if (blocks.get(block) != other.blocks.get(block)) {
                for (int at = block * BLOCK; at < Math.min(size, (block + 1) * BLOCK); at++) {
                    if (!Objects.equals(get(at), other.get(at))) {
                        position.accept(at);
                    }
                }
            }
        }
    }

    Stream<StackRecord> withStatus(Predicate<StackStatus> wanted) {
        Set<StackStatus> statuses = EnumSet.allOf(StackStatus.class);
        statuses.removeIf(wanted.negate());
        return blocks.stream()
                .filter(block -> !Collections.disjoint(block.statuses(), statuses))
                .flatMap(block -> block.stacks().stream())
                .filter(stack -> statuses.contains(stack.status()));
    }

    /** The stacks that come after this one, read it or depend on it. */
    List<StackRecord> directDependents(String key) {
        return index.dependents().getOrDefault(key, List.of()).stream()
                .map(this::get)
                .toList();
    }

    /** A stack and its {@linkplain #directDependents dependents} at any distance, in the list's order. */
    List<StackRecord> withDependents(String key) {
        SortedSet<Integer> found = new TreeSet<>(Set.of(position(key)));
        for (Deque<Integer> open = new ArrayDeque<>(found); !open.isEmpty(); ) {
            for (Integer at : index.dependents().getOrDefault(get(open.remove()).key(), List.of())) {
                if (found.add(at)) {
                    open.add(at);
                }
            }
        }
        return found.stream().map(this::get).toList();
    }

    @Override
    public boolean equals(Object other) {
        if (other instanceof IndexedStacks stacks && stacks.size == size) {
            BitSet differences = new BitSet();
            forEachDifference(stacks, differences::set);
            return differences.isEmpty();
        }
        return super.equals(other);
    }

    @Override
    public int hashCode() {
        return super.hashCode();
    }

    /** Where the scheduler leaves its last pass, to go on from with any version that has the same specs. */
    AtomicReference<Scheduler> lastScheduler() {
        return index.scheduler();
    }
}
