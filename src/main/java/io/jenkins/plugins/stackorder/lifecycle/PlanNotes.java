package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.ownership.FinishedPlans;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Adds warnings to a finished plan run: of a reversed order, a moved state, or a reason why its apply will be refused.
 */
final class PlanNotes {
    private static final int MOST = 50;
    private static final String REFUSED = "The apply will be refused. ";

    private PlanNotes() {}

    static RunRecord add(RepoStore repo, RunRecord before, RunRecord ended) throws IOException {
        if (ended.mode() != Mode.PLAN
                || before.status().isOver()
                || !ended.status().isOver()
                || ended.superseded()) {
            return ended;
        }
        RunRecord after = FinishedPlans.review(repo, ended);
        ApplyOrderResolver applyOrder = new ApplyOrderResolver(repo.artifacts(), after.stacks(), key -> true);
        StateChecks states = new StateChecks(repo.artifacts(), repo.applyHistories(), after.stacks());
        List<String> notes = new ArrayList<>(MoveHints.of(repo.artifacts(), after.stacks()));
        applyOrder.conflicts(key -> true).forEach(conflict -> notes.add(REFUSED + conflict));
        for (StackRecord stack : after.stacks()) {
            states.problem(stack)
                    .map(REFUSED::concat)
                    .or(() -> StateChecks.note(stack))
                    .ifPresent(notes::add);
        }
        notes.addAll(applyOrder.notes());
        RunRecord noted = after;
        for (String note : notes.subList(0, Math.min(MOST, notes.size()))) {
            noted = noted.withWarning(note);
        }
        return noted;
    }
}
