package io.jenkins.plugins.stackorder.github.ledger;

import io.jenkins.plugins.stackorder.run.RunRecord;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/**
 * The plans that reviewers of a pull request's head could see, and from when. It tells which plan an approval is of.
 *
 * @param seenAt when this head was first seen
 * @param earlier the last plans of the heads before it
 * @param plans oldest first; plans with the scope of those before them are left out
 */
public record PlanHistory(String head, Instant seenAt, PlanScope earlier, List<Entry> plans) {
    private static final int MOST_PLANS = 30;

    /** @param since in whole seconds, as GitHub's times are */
    public record Entry(Instant since, PlanScope scope) {}

    /** A pull request that already has plans is from before histories were kept, so its runs give the times. */
    static PlanHistory begin(Situation situation, Instant now) {
        RunRecord plans = situation.plans();
        return new PlanHistory(
                        situation.pull().head(),
                        seconds(plans == null ? now : plans.terms().createdAt()),
                        PlanScope.NONE,
                        List.of())
                .after(situation, situation.basis().map(RunRecord::finishedAt).orElse(now));
    }

    PlanHistory after(Situation situation, Instant now) {
        PlanHistory same = head.equals(situation.pull().head())
                ? this
                : new PlanHistory(
                        situation.pull().head(), seconds(now), plans.isEmpty() ? earlier : latest(), List.of());
        return situation.basis().filter(run -> run.status().isOver()).isPresent()
                ? same.with(PlanScope.of(situation.stacks()), now)
                : same;
    }

    PlanHistory with(PlanScope scope, Instant now) {
        if (!plans.isEmpty() && scope.equals(latest())) {
            return this;
        }
        List<Entry> next = new ArrayList<>(plans);
        next.add(new Entry(seconds(now), scope));
        if (next.size() > MOST_PLANS) {
            // Whoever approved one of the two oldest is now held to what both had.
            PlanScope second = next.remove(1).scope();
            Entry first = next.get(0);
            next.set(
                    0,
                    new Entry(
                            first.since(),
                            first.scope().only(second.removals().keySet()).removingAtMost(second)));
        }
        return new PlanHistory(head, seenAt, earlier, next);
    }

    public PlanScope latest() {
        return plans.isEmpty() ? PlanScope.NONE : plans.get(plans.size() - 1).scope();
    }

    /**
     * What an approval at that time agrees to. One from before the head's first plan agrees to that plan's stacks, and
     * to no removal that was not shown already.
     */
    public PlanScope approvedAt(Instant time) {
        return plans.stream()
                .filter(entry -> !entry.since().isAfter(time))
                .map(Entry::scope)
                .reduce((older, newer) -> newer)
                .orElseGet(() ->
                        plans.isEmpty() ? PlanScope.NONE : plans.get(0).scope().removingAtMost(earlier));
    }

    private static Instant seconds(Instant time) {
        return time.truncatedTo(ChronoUnit.SECONDS);
    }
}
