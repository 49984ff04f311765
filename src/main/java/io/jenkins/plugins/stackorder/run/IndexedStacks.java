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

    /** The stacks that an apply may concern from any distance. */
    enum Concerned {
        /** It may have to be verified. */
        DONE,
        /** It depends on a stack, and has not been sent back to plan. */
        TRUSTING_ITS_PLAN;

        private boolean holdsFor(StackRecord stack) {
            return this == DONE
                    ? stack.status() == StackStatus.APPLIED || stack.status() == StackStatus.NOOP
                    : !stack.spec().inputs().dependsOn().isEmpty()
                            && stack.validity().isUsable()
                            && !stack.validity().needsReplan();
        }
    }

    private record Block(List<StackRecord> stacks, Set<StackStatus> statuses, Set<Concerned> concerned) {
        static Block of(List<StackRecord> stacks) {
            Set<StackStatus> statuses = EnumSet.noneOf(StackStatus.class);
            stacks.forEach(stack -> statuses.add(stack.status()));
            Set<Concerned> concerned = EnumSet.allOf(Concerned.class);
            concerned.removeIf(kind -> stacks.stream().noneMatch(kind::holdsFor));
            return new Block(List.copyOf(stacks), statuses, concerned);
        }
    }

    /**
     * What follows from the specs alone. Versions share it for as long as no spec changes.
     *
     * @param lastOutOfOrder the position of the last stack that comes after one of its dependents, or -1
     */
    private record Index(
            Map<String, Integer> positions,
            Map<String, List<Integer>> dependents,
            int lastOutOfOrder,
            AtomicReference<Scheduler> scheduler) {
        static Index of(List<StackRecord> stacks) {
            Map<String, Integer> positions = new HashMap<>();
            Map<String, List<Integer>> dependents = new HashMap<>();
            int lastOutOfOrder = -1;
            for (int at = 0; at < stacks.size(); at++) {
                StackSpec spec = stacks.get(at).spec();
                positions.putIfAbsent(spec.key(), at);
                lastOutOfOrder = dependents.containsKey(spec.key()) ? at : lastOutOfOrder;
                Set<String> above = new HashSet<>(spec.upstreams());
                above.addAll(spec.inputs().dependsOn());
                spec.reads().forEach(read -> above.add(read.key()));
                for (String key : above) {
                    dependents.computeIfAbsent(key, absent -> new ArrayList<>()).add(at);
                }
            }
            return new Index(positions, dependents, lastOutOfOrder, new AtomicReference<>());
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

    /**
     * A stack and its {@linkplain #directDependents dependents} at any distance, in the list's order. It ends where no
     * concerned stack can follow, so that a long chain is not walked to its end for each of its stacks.
     */
    List<StackRecord> withDependents(String key, Concerned concerned) {
        int last = Math.max(index.lastOutOfOrder(), lastPosition(concerned));
        SortedSet<Integer> found = new TreeSet<>(Set.of(position(key)));
        for (Deque<Integer> open = new ArrayDeque<>(found); !open.isEmpty(); ) {
            for (Integer at : index.dependents().getOrDefault(get(open.remove()).key(), List.of())) {
                if (at <= last && found.add(at)) {
                    open.add(at);
                }
            }
        }
        return found.stream().map(this::get).toList();
    }

    private int lastPosition(Concerned concerned) {
        int block = blocks.size() - 1;
        while (block >= 0 && !blocks.get(block).concerned().contains(concerned)) {
            block--;
        }
        int at = Math.min(size, (block + 1) * BLOCK) - 1;
        while (at >= 0 && !concerned.holdsFor(get(at))) {
            at--;
        }
        return at;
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
