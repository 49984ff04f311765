package io.jenkins.plugins.stackorder.engine.reuse;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.lifecycle.LastExec;
import io.jenkins.plugins.stackorder.run.ReusedPlan;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.run.UpstreamRead;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;

/**
 * The plans of the last hour that a new commit may keep, as far as the store can tell: those of the same pull request,
 * or else those of the same job or of the command line.
 */
final class EarlierPlans {
    static final Duration MOST_AGE = Duration.ofHours(1);

    private final RepoStore repo;
    private final Instant now;

    /** For each stack, what the newest run that got to it has left. */
    private final Map<String, SavedPlan> plans = new HashMap<>();

    private final Set<String> decided = new HashSet<>();
    /** For each stack, the commit that its plan was made for. */
    private final Map<String, String> commits = new HashMap<>();

    private final Set<String> active;
    private Map<String, ApplyHistory> histories = Map.of();
    private Instant lastExec = Instant.EPOCH;
    private Instant lastChange = Instant.EPOCH;

    /** @param keys the stacks that are asked for; older runs are not read once each has been met */
    EarlierPlans(RepoStore repo, SourceCommit source, RunOrigin origin, Collection<String> keys, Instant now)
            throws IOException {
        this.repo = repo;
        this.now = now;
        this.active = Set.copyOf(repo.runs().active());
        Instant oldest = now.minus(MOST_AGE);
        for (String id : repo.runs().idsAfter(oldest, "sha", source.sha())) {
            if (read(id, origin)
                    .filter(run ->
                            run.mode() == Mode.PLAN && run.spec().source().sha().equals(source.sha()))
                    .isPresent()) {
                return;
            }
        }
        for (String id : repo.runs().idsAfter(oldest, "pull", origin.pull())) {
            if (decided.containsAll(keys)) {
                break;
            }
            Optional<RunRecord> run = read(id, origin);
            if (run.isPresent()) {
                add(run.get());
            }
        }
        if (!plans.isEmpty()) {
            histories = repo.applyHistories();
            lastExec = LastExec.in(repo);
            lastChange = histories.values().stream()
                    .map(this::changedAt)
                    .reduce(lastExec, BinaryOperator.maxBy(Comparator.naturalOrder()));
        }
    }

    private Optional<RunRecord> read(String id, RunOrigin origin) throws IOException {
        try {
            return repo.runs().find(id).filter(run -> isOfSameLine(run.spec().origin(), origin));
        } catch (DiagnosticException damaged) {
            return Optional.empty();
        }
    }

    private static boolean isOfSameLine(RunOrigin then, RunOrigin now) {
        return now.pull() > 0
                ? then.pull() == now.pull()
                : then.pull() == 0
                        && then.trigger() == now.trigger()
                        && jobOf(then).equals(jobOf(now));
    }

    private static String jobOf(RunOrigin origin) {
        return origin.build().replaceFirst("#\\d+$", "");
    }

    /** Runs come newest first. An apply uses plans up, and a refused one casts doubt on them. */
    private void add(RunRecord run) throws IOException {

        boolean refused = run.mode() == Mode.PLAN
                && !repo.runDetails(run.id()).refusedApplies().isEmpty();
        for (StackRecord stack : run.mode() == Mode.DRIFT ? List.<StackRecord>of() : run.stacks()) {
            SavedPlan plan = stack.plan();
            boolean reached = run.mode() == Mode.APPLY
                    ? !stack.leftOut()
                    : plan != null || (stack.status().isUnsuccessful() && !run.interrupted());
            if (reached
                    && decided.add(stack.key())
                    && plan != null
                    && !refused
                    && run.mode() == Mode.PLAN
                    && stack.status() == StackStatus.PLANNED) {
                plans.put(stack.key(), plan);
                commits.put(
                        stack.key(),
                        stack.reused()
                                .map(ReusedPlan::commit)
                                .orElse(run.spec().source().sha()));
            }
        }
    }

    boolean isEmpty() {
        return plans.isEmpty();
    }

    /** Marked as reused. Empty if it is too old, or an apply has changed the stack or an upstream since. */
    Optional<SavedPlan> of(StackSpec spec) {
        SavedPlan plan = plans.get(spec.key());
        if (plan == null) {
            return Optional.empty();
        }
        Duration age = Duration.between(plan.begunAt(), now);
        boolean applied = Stream.of(
                                Stream.of(spec.key()),
                                spec.reads().stream().map(UpstreamRead::key),
                                spec.inputs().dependsOn().stream())
                        .flatMap(keys -> keys)
                        .anyMatch(key -> changedAt(histories.getOrDefault(key, ApplyHistory.NONE))
                                .isAfter(plan.begunAt()))
                || (!spec.inputs().dependsOn().isEmpty() && lastExec.isAfter(plan.begunAt()));
        boolean stored = !plan.lookAhead().isEmpty()
                || repo.artifacts().has(plan.run(), spec.key(), Artifacts.ArtifactKind.PLAN);
        return applied || !stored || age.isNegative() || age.compareTo(MOST_AGE) >= 0
                ? Optional.empty()
                : Optional.of(plan.asReused(new ReusedPlan(commits.get(spec.key()), age.toSeconds())));
    }

    /** A data source may find what any stack has made, whether or not the graph knows of it. */
    boolean isAnyAppliedSince(SavedPlan plan) {
        return lastChange.isAfter(plan.begunAt());
    }

    private Instant changedAt(ApplyHistory history) {
        return active.contains(history.run())
                ? Instant.MAX
                : Collections.max(List.of(history.changedAt(), history.outputsChangedAt()));
    }
}
