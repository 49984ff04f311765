package io.jenkins.plugins.stackorder.run;

import com.fasterxml.jackson.annotation.JsonProperty;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.plan.Cost;
import io.jenkins.plugins.stackorder.plan.OtherCauses;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.plan.ToolWarning;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * One stack in one run.
 *
 * @param attempt its job in this run, the latest if it had several
 * @param blockedBy the unsuccessful upstreams that block it
 * @param message the error if it is unsuccessful, or the reason for any other status that needs one
 */
@Restricted(NoExternalUse.class)
public record StackRecord(
        @JsonProperty("subject") StackSpec spec,
        StackStatus status,
        @JsonProperty("standing") PlanValidity validity,
        @CheckForNull @MayBeAbsent SavedPlan plan,
        @CheckForNull @MayBeAbsent JobAttempt attempt,
        List<String> blockedBy,
        String message,
        List<Check> checks,
        @MayBeAbsent Halt halt) {
    private static final Pattern REJECTED_IN_FIRST_RELEASE =
            Pattern.compile("Not applied: .* (?:rejected the apply to |was not approved in time\\.)");

    /** Why its job never began, where its status does not tell. */
    public enum Halt {
        NONE,
        /** It did not get the lock of its sequence. */
        LOCKED_OUT,
        /** The run stopped before its turn. */
        NOT_STARTED,
        /** Its approval was rejected, or did not come in time. */
        REJECTED;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public StackRecord {
        halt = halt == null ? haltInFirstRelease(status, message) : halt;
    }

    public StackRecord(
            StackSpec spec,
            StackStatus status,
            PlanValidity validity,
            @CheckForNull SavedPlan plan,
            @CheckForNull JobAttempt attempt,
            List<String> blockedBy,
            String message,
            List<Check> checks) {
        this(spec, status, validity, plan, attempt, blockedBy, message, checks, Halt.NONE);
    }

    /** Records of the first release have no {@code halt}, so it is derived from that release's messages. */
    private static Halt haltInFirstRelease(StackStatus status, String message) {
        if (status == StackStatus.FAILED && message.startsWith("The deployment is locked")) {
            return Halt.LOCKED_OUT;
        }
        if (status == StackStatus.FAILED
                && REJECTED_IN_FIRST_RELEASE.matcher(message).lookingAt()) {
            return Halt.REJECTED;
        }
        return status == StackStatus.SKIPPED && message.startsWith("Not started") ? Halt.NOT_STARTED : Halt.NONE;
    }

    public static StackRecord pending(StackSpec spec) {
        return new StackRecord(spec, StackStatus.PENDING, PlanValidity.UNPLANNED, null, null, List.of(), "", List.of());
    }

    public String key() {
        return spec.key();
    }

    /** Whether it did not get the lock of its sequence. */
    public boolean lockedOut() {
        return halt == Halt.LOCKED_OUT;
    }

    /** Whether it was not asked for, or an earlier apply has done it. Its plan then counts for nothing in this run. */
    public boolean leftOut() {
        return status == StackStatus.SKIPPED && halt != Halt.NOT_STARTED;
    }

    /** Whether it has failed, and lets the later stacks of its sequence go on that do not need it. */
    boolean isTolerated() {
        SequenceEntry entry = spec.sequenceEntry();
        return entry != null && entry.tolerant() && status == StackStatus.FAILED && !lockedOut();
    }

    public boolean hasEmptyPlan() {
        return status == StackStatus.PLANNED && !hasChanges();
    }

    public boolean hasChanges() {
        return plan != null && plan.facts().hasChanges();
    }

    public Summary summary() {
        return plan == null ? Summary.EMPTY : plan.facts().summary();
    }

    public boolean partial() {
        return options().partial() || (plan != null && plan.facts().partial());
    }

    public PlanOptions options() {
        return spec.inputs().options();
    }

    /**
     * Whether applying its plan leaves the stack short of its code. A stack that is nothing but some targets, as a set of operations is, is whole with them.
     */
    public boolean leavesCodeUnapplied() {
        return options().destroy() || (partial() && !spec.inputs().targeted());
    }

    /** The options of its next plan. What it has replaced, or was not reviewed to replace, is not replaced then. */
    public PlanOptions optionsOfNextPlan() {
        return validity.isDone() || (plan != null && summary().replaces() == 0)
                ? options().withoutReplace()
                : options();
    }

    /** What the tool warned of with its plan. */
    public List<ToolWarning> warnings() {
        return plan == null ? List.of() : plan.facts().warnings();
    }

    public List<UpstreamChange> lookAhead() {
        return plan == null ? List.of() : plan.lookAhead();
    }

    /** The changes of upstreams that its plan reads, and was made without. */
    public List<UpstreamChange> notLookedAhead() {
        return plan == null ? List.of() : plan.notLookedAhead();
    }

    /** The changes of upstreams that its plan shows the effects of. */
    public List<UpstreamChange> lookedAhead() {
        List<UpstreamChange> missing = notLookedAhead();
        return lookAhead().stream()
                .flatMap(change -> change.without(missing).stream())
                .toList();
    }

    public List<String> changedOutputs() {
        return plan == null ? List.of() : plan.facts().changedOutputs();
    }

    public OtherCauses otherCauses() {
        return plan == null ? OtherCauses.NONE : plan.otherCauses();
    }

    /** Present if its plan was made for an earlier commit. */
    public Optional<ReusedPlan> reused() {
        return Optional.ofNullable(plan).map(SavedPlan::reused);
    }

    public Optional<Cost> cost() {
        return checks.stream().map(Check::cost).filter(Objects::nonNull).findFirst();
    }

    /** Present once a drift check has planned it. */
    public Optional<Drift> drift() {
        return Optional.ofNullable(plan).map(SavedPlan::drift);
    }

    public List<String> failedChecks() {
        return checks.stream()
                .filter(check -> check.status() == Check.Verdict.FAIL)
                .map(Check::name)
                .toList();
    }

    /** The required checks that have no result for its plan. Without a plan there is nothing to check. */
    public List<String> missingChecks(List<String> required) {
        return required.stream()
                .filter(name -> plan != null
                        && checks.stream().noneMatch(check -> check.name().equals(name)))
                .toList();
    }

    /** Whether it has unapplied changes, or must be planned again and so may have some. */
    public boolean needsApply() {
        return hasUnappliedChanges() || validity.needsReplan();
    }

    public boolean hasUnappliedChanges() {
        return switch (validity) {
            case SETTLED, PRUNED, TO_VERIFY -> false;
            case EXACT -> hasChanges();
            case TO_CONFIRM -> hasChanges() || plan == null;
            case UNPLANNED, SPENT -> true;
        };
    }

    /** The attempt of a stack that is running. */
    public JobAttempt job() {
        return Objects.requireNonNull(attempt);
    }

    public boolean isRunningOn(String worker) {
        return status.isRunning() && job().worker().equals(worker);
    }

    /** This stack for a new run: it keeps its plan, validity and checks, and nothing else. */
    public StackRecord carriedOver(StackStatus next, String reason) {
        return new StackRecord(spec, next, validity, plan, null, List.of(), reason, checks);
    }

    /** Planned, with an earlier commit's plan in place of a new one. */
    public StackRecord keeping(SavedPlan earlier, List<Check> results) {
        StackRecord kept = withPlan(earlier)
                .with(StackStatus.PLANNED, UpstreamChange.explainMissing(earlier.notLookedAhead()))
                .withValidity(earlier.lookAhead().isEmpty() ? PlanValidity.EXACT : PlanValidity.TO_CONFIRM);
        for (Check check : results) {
            kept = kept.withCheck(check);
        }
        return kept;
    }

    public StackRecord withSpec(StackSpec other) {
        return new StackRecord(other, status, validity, plan, attempt, blockedBy, message, checks, halt);
    }

    public StackRecord withValidity(PlanValidity next) {
        return new StackRecord(spec, status, next, plan, attempt, blockedBy, message, checks, halt);
    }

    public StackRecord withCheck(Check check) {
        List<Check> next = Stream.concat(
                        checks.stream().filter(old -> !old.name().equals(check.name())), Stream.of(check))
                .sorted(Comparator.comparing(Check::name))
                .toList();
        return new StackRecord(spec, status, validity, plan, attempt, blockedBy, message, next, halt);
    }

    /** Adds the checks of an earlier run for which it has no result of its own. */
    public StackRecord withChecksOf(StackRecord earlier) {
        StackRecord merged = this;
        for (Check check : earlier.checks) {
            if (checks.stream().noneMatch(own -> own.name().equals(check.name()))) {
                merged = merged.withCheck(check);
            }
        }
        return merged;
    }

    StackRecord with(StackStatus next, String reason) {
        return new StackRecord(spec, next, validity, plan, attempt, blockedBy, reason, checks);
    }

    StackRecord halted(Halt why, String reason) {
        StackStatus next = why == Halt.NOT_STARTED ? StackStatus.SKIPPED : StackStatus.FAILED;
        return new StackRecord(spec, next, validity, plan, attempt, blockedBy, reason, checks, why);
    }

    StackRecord withPlan(SavedPlan next) {
        return new StackRecord(spec, status, validity, next, attempt, blockedBy, message, checks, halt);
    }

    StackRecord withAttempt(JobAttempt next) {
        return new StackRecord(spec, status, validity, plan, next, blockedBy, message, checks, halt);
    }

    StackRecord blocked(Collection<String> causes) {
        return new StackRecord(spec, StackStatus.BLOCKED, validity, plan, attempt, List.copyOf(causes), "", checks);
    }
}
