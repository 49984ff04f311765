package io.jenkins.plugins.stackorder.run;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.Promotion;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Orders the stacks of a run by {@code promotion}. It adds no edges: the stacks of each environment get later waves
 * than all of the earlier ones, and {@link PromotionWaits} holds them back.
 */
@Restricted(NoExternalUse.class)
public final class PromotionOrder {
    /** A stack that has to wait for one of a later environment. */
    public record Conflict(StackSpec earlier, StackSpec later) {}

    private final Promotion promotion;
    private final List<StackRecord> stacks;
    /** For each stack, the one of the latest environment among itself and all that it waits for. */
    private final Map<String, StackRecord> latest = new HashMap<>();

    /** @param stacks upstreams first. Those that are left out of the run are in no environment. */
    public PromotionOrder(Promotion promotion, List<StackRecord> stacks) {
        this.promotion = promotion;
        this.stacks = promotion.environments().isEmpty() ? List.of() : stacks;
        for (StackRecord stack : this.stacks) {
            StackRecord found = stack;
            for (String upstream : stack.spec().upstreams()) {
                StackRecord other = latest.getOrDefault(upstream, stack);
                found = ownRank(other) > ownRank(found) ? other : found;
            }
            latest.put(stack.key(), found);
        }
    }

    /** The stacks with the waves that follow from promotion, by wave and then key. */
    static List<StackRecord> sort(RunSpec run, List<StackRecord> stacks) {
        Promotion promotion = run.policy().promotion();
        return run.mode() == Mode.DRIFT || promotion.environments().isEmpty()
                ? stacks
                : new PromotionOrder(promotion, stacks).withWaves();
    }

    private int ownRank(StackRecord stack) {
        return stack.leftOut()
                ? Promotion.UNLISTED
                : promotion.rank(stack.spec().environment());
    }

    private int latestRank(StackRecord stack) {
        return ownRank(latest.get(stack.key()));
    }

    /** A stack that waits for a later environment takes that one's rank, so that no run can wait for ever. */
    int rank(StackRecord stack) {
        return ownRank(stack) == Promotion.UNLISTED ? Promotion.UNLISTED : latestRank(stack);
    }

    /** The stacks that have a rank, in the order of the run. */
    List<StackRecord> ranked() {
        return stacks.stream()
                .filter(stack -> rank(stack) != Promotion.UNLISTED)
                .toList();
    }

    /** A stack that is destroyed goes after its dependents in any environment, so it is in no conflict. */
    public List<Conflict> conflicts() {
        return stacks.stream()
                .filter(stack -> rank(stack) > ownRank(stack) && !stack.spec().destroys())
                .map(stack -> new Conflict(stack.spec(), latest.get(stack.key()).spec()))
                .toList();
    }

    private List<StackRecord> withWaves() {
        Map<String, Integer> waves = new HashMap<>();
        List<StackRecord> placed = new ArrayList<>();
        int currentRank = Promotion.UNLISTED;
        int firstWave = 0;
        int nextWave = 0;
        for (StackRecord stack : stacks.stream()
                .sorted(Comparator.comparingInt(this::latestRank))
                .toList()) {
            StackSpec spec = stack.spec();
            int wave = Math.max(
                    spec.wave(),
                    spec.upstreams().stream()
                            .mapToInt(upstream -> waves.getOrDefault(upstream, -1) + 1)
                            .max()
                            .orElse(0));
            if (rank(stack) != Promotion.UNLISTED) {
                firstWave = rank(stack) > currentRank ? nextWave : firstWave;
                currentRank = rank(stack);
                wave = Math.max(wave, firstWave);
                nextWave = Math.max(nextWave, wave + 1);
            }
            waves.put(stack.key(), wave);
            placed.add(stack.withSpec(spec.withOrder(wave, spec.upstreams())));
        }
        placed.sort(Comparator.comparingInt((StackRecord stack) -> stack.spec().wave())
                .thenComparing(StackRecord::key));
        return placed;
    }
}
