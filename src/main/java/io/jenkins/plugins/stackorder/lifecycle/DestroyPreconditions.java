package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Refuses to destroy a stack that another still needs. */
@Restricted(NoExternalUse.class)
public final class DestroyPreconditions {
    private static final int MAX_NAMES = 10;

    private final RepoStore repo;
    private final Map<String, ApplyHistory> histories;
    private final Map<String, Map<String, StackRecord>> runs = new HashMap<>();

    public DestroyPreconditions(RepoStore repo) throws IOException {
        this.repo = repo;
        this.histories = repo.applyHistories();
    }

    /** Whether the last apply of a stack destroyed it. */
    public boolean isDestroyed(String key) throws IOException {
        ApplyHistory history = histories.getOrDefault(key, ApplyHistory.NONE);
        if (history.last() != null || history.run().isEmpty()) {
            return false;
        }
        if (!runs.containsKey(history.run())) {
            runs.put(
                    history.run(),
                    repo.runs().find(history.run()).map(RunRecord::byKey).orElse(Map.of()));
        }
        StackRecord stack = runs.get(history.run()).get(key);
        return stack != null && stack.spec().destroys() && stack.validity().isDone() && !stack.partial();
    }

    /**
     * @param users for each stack that is to be destroyed, the stacks whose code needs it
     * @param applied the stacks that the run plans to keep. Any other that is destroyed already needs nothing.
     * @param unapplied whether a stack's last apply counts too, as its code may have changed since
     * @return why they may not be destroyed, or nothing
     */
    public Optional<String> problem(
            Map<String, ? extends Set<String>> users, Set<String> applied, Predicate<String> unapplied)
            throws IOException {
        Map<String, SortedSet<String>> formerUsers = new AppliedRelations(repo).usersOf(users.keySet());
        List<String> problems = new ArrayList<>();
        for (String key : new TreeSet<>(users.keySet())) {
            SortedSet<String> staying = new TreeSet<>();
            for (String user : users.get(key)) {
                if (!users.containsKey(user) && (applied.contains(user) || !isDestroyed(user))) {
                    staying.add(user);
                }
            }
            formerUsers.getOrDefault(key, Collections.emptySortedSet()).stream()
                    .filter(user -> !users.containsKey(user) && !applied.contains(user) && unapplied.test(user))
                    .forEach(staying::add);
            if (!staying.isEmpty()) {
                problems.add(key + " is still needed by " + Words.firstFew(staying, MAX_NAMES) + ".");
            }
        }
        return problems.isEmpty()
                ? Optional.empty()
                : Optional.of(String.join(" ", problems.subList(0, Math.min(problems.size(), MAX_NAMES)))
                        + " Destroy those too, or take out what refers to it there and apply that first.");
    }

    /**
     * @param dependents the stacks of other repositories that need those to be destroyed, by repository
     * @param named false for a log or a comment, which people who may not see those repositories can read
     */
    public static Optional<String> externalProblem(SortedMap<String, SortedSet<String>> dependents, boolean named) {
        List<String> keys = CrossRepoDependencies.keys(dependents);
        return keys.isEmpty()
                ? Optional.empty()
                : Optional.of("What is to be destroyed is still needed by " + Words.count(keys.size(), "stack")
                        + " of other repositories" + (named ? ": " + Words.firstFew(keys, MAX_NAMES) : "")
                        + ". Take out what refers to it on their default branches, and apply that first.");
    }
}
