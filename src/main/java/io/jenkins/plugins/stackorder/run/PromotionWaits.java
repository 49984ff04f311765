package io.jenkins.plugins.stackorder.run;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.Promotion;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Tells the scheduler what the earlier environments of an apply have come to. Each stack adds its own state to that of
 * the one before it, so a stack of a later environment has only one result to read.
 */
final class PromotionWaits {
    private static final int MOST_CAUSES = 5;

    /**
     * The state of all stacks up to one.
     *
     * @param unfinished the first environment that has stacks to wait for, or empty
     * @param causes the first few stacks that were not successful
     */
    record Earlier(String unfinished, List<String> causes) {
        static final Earlier DONE = new Earlier("", List.of());

        boolean waiting() {
            return !unfinished.isEmpty();
        }

        /** The stack with what it waits for, if it has to wait. */
        Optional<StackRecord> hold(StackRecord stack) {
            return waiting()
                    ? Optional.of(stack.with(
                            stack.status(), "Waiting for " + unfinished + ", which promotion applies first."))
                    : Optional.empty();
        }
    }

    /** For each stack that has a rank, the one before it; empty for the first. */
    private final Map<String, String> previous = new HashMap<>();
    /** For each stack that waits, the last one of the earlier environments. */
    private final Map<String, String> awaited = new HashMap<>();

    private final Map<String, Earlier> upTo;

    /** @param upTo where the visits keep their results */
    PromotionWaits(RunRecord run, Map<String, Earlier> upTo) {
        this.upTo = upTo;
        PromotionOrder order = new PromotionOrder(
                run.mode() == Mode.APPLY ? run.spec().policy().promotion() : Promotion.NONE, run.stacks());
        String last = "";
        String lastOfEarlier = "";
        int rank = Promotion.UNLISTED;
        for (StackRecord stack : order.ranked()) {
            lastOfEarlier = order.rank(stack) > rank ? last : lastOfEarlier;
            rank = order.rank(stack);
            previous.put(stack.key(), last);
            awaited.put(stack.key(), lastOfEarlier);
            last = stack.key();
        }
    }

    Earlier before(StackRecord stack) {
        return resultOf(awaited.getOrDefault(stack.key(), ""));
    }

    /** @param causes the stack itself if it was not successful, or those that block it */
    void add(StackRecord stack, boolean unfinished, Collection<String> causes) {
        if (previous.containsKey(stack.key())) {
            Earlier before = resultOf(previous.get(stack.key()));
            upTo.put(
                    stack.key(),
                    new Earlier(
                            before.waiting() || !unfinished
                                    ? before.unfinished()
                                    : stack.spec().environment(),
                            Stream.concat(before.causes().stream(), causes.stream())
                                    .distinct()
                                    .limit(MOST_CAUSES)
                                    .toList()));
        }
    }

    private Earlier resultOf(String key) {
        return key.isEmpty() ? Earlier.DONE : upTo.getOrDefault(key, Earlier.DONE);
    }
}
