package io.jenkins.plugins.stackorder.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.plan.Cost;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Everything that is known of a run. It is all that the scheduler sees.
 *
 * @param interrupted whether somebody asked it to stop
 * @param interruptedBy who or what did, if that is known
 * @param superseded whether its plans may no longer be applied, as there are newer ones or newer code
 * @param workers those who have joined it and not left
 * @param stacks by wave, then key, so that upstreams come first
 * @param checkpoints for an apply, one for each environment that the controller has rules for
 */
@Restricted(NoExternalUse.class)
public record RunRecord(
        @JsonProperty("terms") RunSpec spec,
        RunStatus status,
        boolean interrupted,
        @MayBeAbsent String interruptedBy,
        boolean superseded,
        List<String> workers,
        List<String> warnings,
        List<StackRecord> stacks,
        List<ApprovalCheckpoint> checkpoints,
        @CheckForNull @MayBeAbsent Instant finishedAt) {

    public RunRecord {
        interruptedBy = Objects.requireNonNullElse(interruptedBy, "");
        stacks = IndexedStacks.of(stacks);
    }

    public static RunRecord begin(RunSpec spec, String worker, List<String> warnings, List<StackRecord> stacks) {
        return new RunRecord(
                spec,
                spec.mode() == Mode.APPLY ? RunStatus.APPLYING : RunStatus.PLANNING,
                false,
                "",
                false,
                List.of(worker),
                warnings,
                PromotionOrder.sort(spec, stacks),
                List.of(),
                null);
    }

    public String id() {
        return spec.id();
    }

    public Mode mode() {
        return spec.mode();
    }

    public Optional<StackRecord> find(String key) {
        int at = indexed().position(key);
        return at < 0 ? Optional.empty() : Optional.of(stacks.get(at));
    }

    public StackRecord stack(String key) {
        return find(key)
                .orElseThrow(() -> new DiagnosticException("Run " + id() + " has no stack \"" + key + "\"."
                        + Suggestions.didYouMean(key, byKey().keySet())));
    }

    public Map<String, StackRecord> byKey() {
        Map<String, StackRecord> byKey = new LinkedHashMap<>();
        stacks.forEach(stack -> byKey.put(stack.key(), stack));
        return byKey;
    }

    public List<StackRecord> stacksRunningOn(String worker) {
        return runningStacks().stream()
                .filter(stack -> stack.isRunningOn(worker))
                .toList();
    }

    public List<StackRecord> runningStacks() {
        return indexed().withStatus(StackStatus::isRunning).toList();
    }

    /** Whether the other has the same stacks in the same order, whatever has become of them. */
    public boolean hasSameStackKeys(RunRecord other) {
        return indexed().hasSameKeys(other.indexed());
    }

    /** The stacks that differ from those of an earlier version of this run. It does not look at each. */
    public List<StackRecord> changedSince(RunRecord before) {
        if (!hasSameStackKeys(before)) {
            return stacks.stream()
                    .filter(stack -> before.find(stack.key())
                            .filter(old -> !old.equals(stack))
                            .isPresent())
                    .toList();
        }
        List<StackRecord> changed = new ArrayList<>();
        indexed().forEachDifference(before.indexed(), at -> changed.add(stacks.get(at)));
        return changed;
    }

    /** The stacks that come directly after this one, read it or depend on it. */
    public List<StackRecord> directDependents(String key) {
        return indexed().directDependents(key);
    }

    IndexedStacks indexed() {
        return IndexedStacks.of(stacks);
    }

    /** Whether applying it may change anything. */
    public boolean hasChanges() {
        return stacks.stream().anyMatch(stack -> stack.hasChanges() || stack.status() == StackStatus.DEFERRED);
    }

    /** Whether no stack has anything left to apply, or waits to be planned again after an upstream's apply. */
    public boolean leavesNothingToApply() {
        return stacks.stream()
                .noneMatch(stack -> stack.hasUnappliedChanges()
                        || stack.leavesCodeUnapplied()
                        || (mode() == Mode.APPLY && stack.validity().needsReplan()));
    }

    /** Whether it takes its stacks back to the default branch. */
    public boolean rollsBack() {
        return stacks.stream().anyMatch(stack -> stack.options().rollback());
    }

    /** Whether every stack has had its whole plan applied. */
    public boolean appliedInFull() {
        return stacks.stream()
                .allMatch(stack -> stack.validity() == PlanValidity.SETTLED && !stack.leavesCodeUnapplied());
    }

    /** The sum of its stacks' estimates, for each currency. */
    public List<Cost> costs() {
        return Cost.totals(stacks.stream().flatMap(stack -> stack.cost().stream()));
    }

    /** Whether nothing went wrong but that new plans wait for review. */
    public boolean needsReview() {
        Set<StackStatus> statuses = stacks.stream().map(StackRecord::status).collect(Collectors.toSet());
        return !interrupted
                && statuses.contains(StackStatus.CHANGED)
                && !statuses.contains(StackStatus.FAILED)
                && !statuses.contains(StackStatus.UNKNOWN);
    }

    public RunRecord with(StackRecord changed) {
        return withChanged(List.of(changed));
    }

    /** Each replaces the stack with its key. */
    public RunRecord withChanged(Collection<StackRecord> changed) {
        return withStacks(indexed().with(changed));
    }

    /** That of the stack's environment. */
    public Optional<ApprovalCheckpoint> checkpoint(String key) {
        return checkpoints.stream()
                .filter(checkpoint -> checkpoint.sequenceApproval() == null
                        && checkpoint.stacks().contains(key))
                .findFirst();
    }

    public RunRecord with(ApprovalCheckpoint changed) {
        return withCheckpoints(checkpoints.stream()
                .map(old -> old.environment().equals(changed.environment()) ? changed : old)
                .toList());
    }

    public RunRecord withCheckpoints(List<ApprovalCheckpoint> next) {
        return new RunRecord(
                spec, status, interrupted, interruptedBy, superseded, workers, warnings, stacks, next, finishedAt);
    }

    /** Stops it although nobody has asked for that, as when its last worker is gone. */
    public RunRecord interrupt() {
        return interrupt("");
    }

    /** The first to ask is the one who is remembered. */
    public RunRecord interrupt(String by) {
        return status.isOver() || interrupted
                ? this
                : new RunRecord(spec, status, true, by, superseded, workers, warnings, stacks, checkpoints, finishedAt);
    }

    /** Stops a plan run, and withdraws its plans. */
    public RunRecord supersede() {
        return new RunRecord(
                spec,
                status == RunStatus.PLANNED ? RunStatus.SUPERSEDED : status,
                interrupt().interrupted(),
                interruptedBy,
                true,
                workers,
                warnings,
                stacks,
                checkpoints,
                finishedAt);
    }

    public RunRecord withWorker(String worker) {
        return new RunRecord(
                spec,
                status,
                interrupted,
                interruptedBy,
                superseded,
                adding(workers, worker),
                warnings,
                stacks,
                checkpoints,
                finishedAt);
    }

    public RunRecord withoutWorker(String worker) {
        return new RunRecord(
                spec,
                status,
                interrupted,
                interruptedBy,
                superseded,
                workers.stream().filter(other -> !other.equals(worker)).toList(),
                warnings,
                stacks,
                checkpoints,
                finishedAt);
    }

    public RunRecord withWarning(String warning) {
        return new RunRecord(
                spec,
                status,
                interrupted,
                interruptedBy,
                superseded,
                workers,
                adding(warnings, warning),
                stacks,
                checkpoints,
                finishedAt);
    }

    public RunRecord withStacks(Collection<StackRecord> next) {
        return new RunRecord(
                spec,
                status,
                interrupted,
                interruptedBy,
                superseded,
                workers,
                warnings,
                IndexedStacks.of(next),
                checkpoints,
                finishedAt);
    }

    RunRecord finish(RunStatus result, Instant now) {
        return new RunRecord(
                spec, result, interrupted, interruptedBy, superseded, workers, warnings, stacks, checkpoints, now);
    }

    private static List<String> adding(List<String> list, String item) {
        return Stream.concat(list.stream(), Stream.of(item)).distinct().toList();
    }
}
