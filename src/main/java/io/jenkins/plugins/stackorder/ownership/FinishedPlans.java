package io.jenkins.plugins.stackorder.ownership;

import io.jenkins.plugins.stackorder.ownership.inventory.Inventory;
import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StoreException;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** What only all the plans of a run together can tell: hand-overs, two new owners, and reads among its stacks. */
@Restricted(NoExternalUse.class)
public final class FinishedPlans {
    private static final int MOST_WARNINGS = 20;
    private static final int MOST_LINES = 5;

    private FinishedPlans() {}

    /** @param run a plan run that has just ended */
    public static RunRecord review(RepoStore repo, RunRecord run) throws IOException {
        OwnershipIndex index = new OwnershipIndex(repo);
        Map<String, StackEntry> plans = new LinkedHashMap<>();
        Map<String, Check> unreadable = new HashMap<>();
        for (StackRecord stack : run.stacks()) {
            Inventory plan = Inventory.EMPTY;
            try {
                plan = stack.validity().isDone() ? plan : index.planned(stack);
            } catch (StoreException damaged) {
                // The run must still end.
                unreadable.put(
                        stack.key(),
                        new Check(
                                Check.SECOND_OWNER,
                                Check.Verdict.FAIL,
                                "a file of its plan is damaged",
                                "Plan again.",
                                "",
                                Instant.now()));
            }
            if (!plan.equals(Inventory.EMPTY)) {
                plans.put(stack.key(), StackEntry.of(run, stack, Instant.EPOCH, plan));
            }
        }
        if (plans.isEmpty() && unreadable.isEmpty()) {
            return run;
        }
        OwnershipChecks checks = new OwnershipChecks(repo, run);
        plans.values().forEach(checks::include);
        List<String> warnings = new ArrayList<>();
        List<StackRecord> stacks = new ArrayList<>();
        for (StackRecord stack : run.stacks()) {
            StackRecord checked = stack;
            for (Check check : plans.containsKey(stack.key())
                    ? checks.of(stack, plans.get(stack.key()).latest())
                    : Stream.ofNullable(unreadable.get(stack.key())).toList()) {
                if (stack.checks().stream().noneMatch(check::hasSameContentAs)) {
                    checked = checked.withCheck(check);
                    // The stack's checks were printed when its job ended.
                    if (check.status() != Check.Verdict.PASS) {
                        warnings.add(warning(stack.key(), check));
                    }
                }
            }
            stacks.add(checked);
        }
        LearntOrder order = new LearntOrder(repo, run, plans.values());
        RunRecord reviewed = run.withStacks(order.reorder(stacks));
        for (String warning : Stream.concat(
                        warnings.stream().limit(MOST_WARNINGS),
                        order.notes().stream().limit(MOST_WARNINGS))
                .toList()) {
            reviewed = reviewed.withWarning(warning);
        }
        return reviewed;
    }

    /** The last line of the details says what to do. */
    private static String warning(String key, Check check) {
        List<String> lines = check.details().lines().toList();
        return key + ": " + check.name() + " (" + check.status() + "): " + check.summary() + ". "
                + lines.subList(0, lines.size() - 1).stream()
                        .limit(MOST_LINES)
                        .map(line -> line + " ")
                        .collect(Collectors.joining())
                + lines.get(lines.size() - 1);
    }
}
