package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.Promotion;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.PromotionOrder;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** Why an apply would not keep to {@code promotion}. */
final class PromotionPreconditions {
    private static final int RECENT_RUNS = 20;

    private final Promotion promotion;
    private final List<StackRecord> stacks;

    /** @param stacks all of the plan run, upstreams first; those that are not to be applied are skipped */
    PromotionPreconditions(Promotion promotion, List<StackRecord> stacks) {
        this.promotion = promotion;
        this.stacks = stacks;
    }

    /**
     * Adds the stacks that recent runs of the same code have planned, and this one has not. Outside a pull request, one
     * change can be planned and applied an environment at a time.
     */
    PromotionPreconditions withOtherRunsOf(RepoStore repo, RunRecord plans) throws IOException {
        if (promotion.environments().isEmpty() || plans.spec().origin().trigger() != Trigger.MANUAL) {
            return this;
        }
        Map<String, StackRecord> all = new LinkedHashMap<>();
        stacks.forEach(stack -> all.put(stack.key(), stack));
        Map<String, ApplyHistory> histories = repo.applyHistories();
        // The destruction of a live stack is no change of the code, and may only have been looked at.
        for (String id : repo.runs().ids().stream().limit(RECENT_RUNS).toList()) {
            RunRecord run = repo.runs().find(id).orElse(plans);
            if (run.mode() != Mode.DRIFT
                    && run.spec().origin().trigger() == Trigger.MANUAL
                    && run.spec().source().equals(plans.spec().source())) {
                run.stacks().stream()
                        .filter(stack -> !isLimited(stack)
                                && !stack.options().destroy()
                                && !histories
                                        .getOrDefault(stack.key(), ApplyHistory.NONE)
                                        .settledAt()
                                        .isAfter(run.spec().createdAt()))
                        .forEach(stack -> all.putIfAbsent(stack.key(), stack.carriedOver(StackStatus.SKIPPED, "")));
            }
        }
        return new PromotionPreconditions(promotion, List.copyOf(all.values()));
    }

    List<RefusalReason> reasons() {
        List<RefusalReason> reasons = new ArrayList<>();
        new PromotionOrder(promotion, stacks)
                .conflicts().stream()
                        .findFirst()
                        .map(PromotionPreconditions::describe)
                        .ifPresent(reasons::add);
        overtaken(
                        stack -> stack.leftOut()
                                && (stack.hasUnappliedChanges() || stack.validity() == PlanValidity.TO_CONFIRM),
                        stack -> true)
                .ifPresent(text -> reasons.add(reason(
                        text
                                + ", with changes that are not applied. Apply that first, or plan and apply them together.",
                        Remedy.Kind.APPLY_UPSTREAM)));
        overtaken(PromotionPreconditions::isLimited, stack -> !isLimited(stack))
                .ifPresent(text ->
                        reasons.add(reason(text + ", whose plan leaves changes out. Plan again.", Remedy.Kind.PLAN)));
        return reasons;
    }

    private static boolean isLimited(StackRecord stack) {
        return stack.partial() || stack.options().refreshOnly();
    }

    /** Names the stacks to be applied that come after the first environment with open stacks, and those open ones. */
    private Optional<String> overtaken(Predicate<StackRecord> open, Predicate<StackRecord> held) {
        List<StackRecord> listed = stacks.stream()
                .filter(stack -> rank(stack) != Promotion.UNLISTED)
                .toList();
        int first = listed.stream().filter(open).mapToInt(this::rank).min().orElse(Integer.MAX_VALUE);
        List<String> later = listed.stream()
                .filter(stack -> !stack.leftOut() && stack.needsApply() && rank(stack) > first && held.test(stack))
                .map(StackRecord::key)
                .toList();
        if (later.isEmpty()) {
            return Optional.empty();
        }
        List<String> earlier = listed.stream()
                .filter(open.and(stack -> rank(stack) == first))
                .map(StackRecord::key)
                .toList();
        return Optional.of("promotion applies " + promotion.environments().get(first) + " first, so "
                + ApplyOrderResolver.abbreviate(later) + " must come after " + ApplyOrderResolver.abbreviate(earlier));
    }

    private int rank(StackRecord stack) {
        return promotion.rank(stack.spec().environment());
    }

    private static RefusalReason describe(PromotionOrder.Conflict conflict) {
        return reason(
                ("%s (%s) has to go after %s (%s), and promotion applies %2$s before %4$s. Remove the dependency"
                                + " between them, or split the change so that each is applied by itself.")
                        .formatted(
                                conflict.earlier().key(),
                                conflict.earlier().environment(),
                                conflict.later().key(),
                                conflict.later().environment()),
                Remedy.Kind.PUSH);
    }

    private static RefusalReason reason(String text, Remedy.Kind remedy) {
        return new RefusalReason(RefusalReason.Layer.PLANS, List.of(), text, remedy.byAnybody());
    }
}
