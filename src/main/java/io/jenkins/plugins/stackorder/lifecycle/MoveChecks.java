package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.graph.Move;
import io.jenkins.plugins.stackorder.graph.Moves;
import io.jenkins.plugins.stackorder.plan.Transfer;
import io.jenkins.plugins.stackorder.run.PlanValidity;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks that an apply has both ends of each move, and that nothing else touches a stack whose move is unfinished. */
final class MoveChecks {
    private final Map<Move, List<Transfer>> moved;
    private final Set<String> done;
    private final List<MoveLog.Unfinished> unfinished;
    private final Map<String, StackRecord> stacks;
    private final Set<String> selected;

    /** The two ends of a move share one reason. */
    private final Set<Move> refusedRollbacks = new HashSet<>();

    MoveChecks(RepoStore repo, Map<String, StackRecord> stacks, Set<String> selected) throws IOException {
        MoveLog log = new MoveLog(repo);
        this.moved = stacks.values().stream().anyMatch(stack -> stack.options().rollback()) ? log.moved() : Map.of();
        this.done = log.known().done();
        this.unfinished = log.unfinished();
        this.stacks = stacks;
        this.selected = selected;
    }

    Optional<RefusalReason> problem(StackRecord stack) {
        String key = stack.key();
        List<Move> entries = stack.spec().relations().moves().entries();
        Optional<MoveLog.Unfinished> foreign = unfinished.stream()
                .filter(open ->
                        open.move().involves(key) && entries.stream().noneMatch(entry -> entry.settles(open.move())))
                .findFirst();
        if (foreign.isPresent() && stack.validity() != PlanValidity.PRUNED) {
            return reason(Remedy.Kind.PUSH, describe(foreign.get()));
        }
        Optional<Move> undone = moved.keySet().stream()
                .filter(move -> stack.options().rollback() && isUndoneBy(move, stack))
                .findFirst();
        if (undone.isPresent() && refusedRollbacks.add(undone.get())) {
            Move move = undone.get();
            return reason(
                    Remedy.Kind.PUSH,
                    "This rollback would destroy, or create a second time, what was moved from " + move.source()
                            + " to " + move.destination() + ". Unlock both stacks, and " + takeBack(move));
        }
        if (!entries.isEmpty() && stack.plan() == null && stack.validity().isUsable()) {
            return reason(
                    Remedy.Kind.PUSH,
                    key + " takes part in a move, and cannot be planned until a stack that it needs is applied."
                            + " Apply the move in a change of its own, and the rest after it.");
        }
        Set<String> partners =
                stack.summary().transfers().stream().map(Transfer::partner).collect(Collectors.toSet());
        return entries.stream()
                .filter(entry -> !done.contains(entry.identity()))
                .map(entry -> entry.source().equals(key) ? entry.destination() : entry.source())
                .filter(partner ->
                        partners.contains(partner) && (!selected.contains(partner) || isPlannedWithout(partner, key)))
                .findFirst()
                .flatMap(partner -> reason(
                        selected.contains(partner) ? Remedy.Kind.PLAN : Remedy.Kind.APPLY_UPSTREAM,
                        "Resources move between " + key + " and " + partner + ". "
                                + (selected.contains(partner) ? "Plan both again." : "Apply both in the same run.")));
    }

    /** Either end is enough, as a rollback may have only one. */
    private boolean isUndoneBy(Move move, StackRecord stack) {
        // A stack with a new backend key is both ends, and its state tells which.
        boolean isSource = stack.key().equals(Moves.stackOf(move.source()))
                && !stack.spec().relations().state().name().equals(move.state());
        Set<String> destroyed = Set.copyOf(stack.summary().destroyed());
        Set<String> added = Set.copyOf(stack.summary().added());
        return moved.get(move).stream()
                .anyMatch(each -> isSource
                        ? added.contains(each.from())
                        : stack.key().equals(move.destination()) && destroyed.contains(each.to()));
    }

    /** One that has no plan at all is refused for that. */
    private boolean isPlannedWithout(String key, String partner) {
        StackRecord stack = stacks.get(key);
        return stack == null
                || (stack.plan() != null
                        && stack.summary().transfers().stream()
                                .noneMatch(each -> each.partner().equals(partner)));
    }

    static String describe(MoveLog.Unfinished open) {
        Move move = open.move();
        return "Run " + open.run() + " did not finish the move from " + move.source() + " to " + move.destination()
                + ", so both states may hold its resources. Apply a commit that has the entry of " + move.location()
                + ", or " + takeBack(move);
    }

    private static String takeBack(Move move) {
        return "take the move back: add \"moved: ["
                + Move.yaml(Moves.stackOf(move.destination()), move.to(), move.from()) + "]\" to the "
                + StackConfig.FILE_NAME + " of " + Moves.stackOf(move.source()) + ", and plan again.";
    }

    private static Optional<RefusalReason> reason(Remedy.Kind remedy, String text) {
        return Optional.of(new RefusalReason(RefusalReason.Layer.PLANS, List.of(), text, remedy.byAnybody()));
    }
}
