package io.jenkins.plugins.stackorder.view;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.ApplyReport;
import io.jenkins.plugins.stackorder.run.ResourceCounts;
import io.jenkins.plugins.stackorder.run.StackRecord;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** One number of a run's page. A row shows its own and the tiles show their sums, so the two always agree. */
@Restricted(NoExternalUse.class)
public record Count(Kind kind, int number) {
    public enum Kind {
        DONE("good", "", "done", "done"),
        FAILED("bad", "", "failed", "failed"),
        UNKNOWN("bad", "", "unknown", "unknown"),
        NOT_STARTED("quiet", "", "not started", "not started"),
        ADD("add", "+", "to add", "added"),
        CHANGE("change", "~", "to change", "changed"),
        REPLACE("replace", "±", "to replace", "replaced"),
        DESTROY("destroy", "−", "to destroy", "destroyed"),
        FORGET("quiet", "", "to forget", "forgotten"),
        IMPORT("quiet", "", "to import", "imported"),
        MOVE("quiet", "", "to move", "moved"),
        MOVE_IN("quiet", "", "to move in", "moved in"),
        MOVE_OUT("quiet", "", "to move out", "moved out"),
        INVOKE("quiet", "", "to invoke", "invoked"),
        UNKNOWN_ACTION("bad", "", "with an unknown action", "with an unknown action"),
        OUTPUT("quiet", "", "output change", "output change");

        private final String style;
        private final String symbol;
        private final String planned;
        private final String applied;

        Kind(String style, String symbol, String planned, String applied) {
            this.style = style;
            this.symbol = symbol;
            this.planned = planned;
            this.applied = applied;
        }
    }

    /** What happened to a stack's resources if that is known, and else what is planned. None is zero. */
    static List<Count> of(StackRecord stack, @CheckForNull ApplyReport.Entry result) {
        Map<Kind, Integer> numbers = new EnumMap<>(Kind.class);
        if (result != null) {
            ResourceCounts counts = result.counts();
            numbers.put(Kind.DONE, counts.done());
            numbers.put(Kind.FAILED, counts.failed());
            numbers.put(Kind.UNKNOWN, counts.unknown());
            numbers.put(Kind.NOT_STARTED, counts.notStarted());
        } else if (!stack.leftOut()) {
            Summary plan = stack.summary();
            numbers.put(Kind.ADD, plan.adds());
            numbers.put(Kind.CHANGE, plan.changes());
            numbers.put(Kind.REPLACE, plan.replaces());
            numbers.put(Kind.DESTROY, plan.destroys());
            numbers.put(Kind.FORGET, plan.forgets());
            numbers.put(Kind.IMPORT, plan.imports());
            numbers.put(Kind.MOVE, plan.moves());
            numbers.put(Kind.MOVE_IN, plan.movesIn());
            numbers.put(Kind.MOVE_OUT, plan.movesOut());
            numbers.put(Kind.INVOKE, plan.invocations());
            numbers.put(Kind.UNKNOWN_ACTION, plan.unknownActions());
            numbers.put(Kind.OUTPUT, plan.outputChanges());
        }
        numbers.values().removeIf(number -> number == 0);
        return list(numbers);
    }

    /** @param always those to give even if they are zero */
    static List<Count> sum(Collection<Count> counts, Kind... always) {
        Map<Kind, Integer> numbers = new EnumMap<>(Kind.class);
        List.of(always).forEach(kind -> numbers.put(kind, 0));
        counts.forEach(count -> numbers.merge(count.kind(), count.number(), Integer::sum));
        return list(numbers);
    }

    private static List<Count> list(Map<Kind, Integer> numbers) {
        return numbers.entrySet().stream()
                .map(each -> new Count(each.getKey(), each.getValue()))
                .toList();
    }

    public String style() {
        return kind.style;
    }

    /** Whether it has a symbol, such as + or ~, and so needs no label. */
    public boolean hasSymbol() {
        return !kind.symbol.isEmpty();
    }

    public String figure() {
        return (number > 0 ? kind.symbol : "") + number;
    }

    /** @param applied whether the run has carried its plans out */
    public String words(boolean applied) {
        return (applied ? kind.applied : kind.planned) + (kind == Kind.OUTPUT && number > 1 ? "s" : "");
    }

    /** Whether it is highlighted: replacements, destructions and failures. */
    public boolean highlighted() {
        return number > 0 && (kind == Kind.REPLACE || kind == Kind.DESTROY || kind.style.equals("bad"));
    }
}
