package io.jenkins.plugins.stackorder.control;

import io.jenkins.plugins.stackorder.run.Drift;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Subject;
import io.jenkins.plugins.stackorder.store.History;
import io.jenkins.plugins.stackorder.store.Lock;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.Shelf;
import io.jenkins.plugins.stackorder.tool.Divergence;
import io.jenkins.plugins.stackorder.tool.Slug;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the drift checks of a repository's default branch have found. */
public final class DriftLog {
    private static final Duration RETENTION = Duration.ofDays(90);
    private static final String LATEST = "latest";
    private static final String FOLLOWED = "followed";
    private static final String ISSUES = "issues";

    private record Latest(Map<String, DriftEntry> stacks) {}

    private record Entries(List<DriftEntry> entries) {}

    /** @param runs for each, the locks of pull requests that had applied and not merged when it began */
    private record Followed(Map<String, List<Lock>> runs) {}

    private record Issues(Map<String, Integer> stacks) {}

    private final RepoStore repo;
    private final Shelf shelf;

    public DriftLog(RepoStore repo) {
        this.repo = repo;
        this.shelf = repo.shelf("drift");
    }

    /** The newest check of each stack, by key. */
    public SortedMap<String, DriftEntry> latest() throws IOException {
        return new TreeMap<>(
                shelf.read(LATEST, Latest.class).map(Latest::stacks).orElse(Map.of()));
    }

    /** A stack's checks of the 90 days before its newest, newest first. */
    public List<DriftEntry> history(String key) throws IOException {
        return shelf.read(historyOf(key), Entries.class).map(Entries::entries).orElse(List.of());
    }

    /** The number of each stack's open GitHub issue; 0 while GitHub has not confirmed it. */
    public SortedMap<String, Integer> issues() throws IOException {
        return new TreeMap<>(
                shelf.read(ISSUES, Issues.class).map(Issues::stacks).orElse(Map.of()));
    }

    public void saveIssues(Map<String, Integer> issues) throws IOException {
        if (!issues.equals(issues())) {
            shelf.write(ISSUES, new Issues(issues));
        }
    }

    /** Has a drift run entered when it ends. Only a check of the default branch says whether a stack has drifted. */
    public void follow(RunRecord run) throws IOException {
        repo.exclusively(() -> {
            Map<String, List<Lock>> runs = new TreeMap<>(followed());
            runs.keySet().retainAll(repo.runs().active());
            runs.put(run.id(), unmerged());
            shelf.write(FOLLOWED, new Followed(runs));
            return run;
        });
    }

    private Map<String, List<Lock>> followed() throws IOException {
        return shelf.read(FOLLOWED, Followed.class).map(Followed::runs).orElse(Map.of());
    }

    private List<Lock> unmerged() throws IOException {
        return repo.locks().stream()
                .filter(lock -> lock.kept() == Lock.Kept.MERGE)
                .toList();
    }

    /** What it means that a stack's plan in a drift run has changes. */
    public Drift judge(RunRecord run, Subject stack, Divergence found) throws IOException {
        History history = repo.histories().getOrDefault(stack.key(), History.NONE);
        Optional<Lock> holder =
                unmerged().stream().filter(lock -> lock.covers(stack)).findFirst();
        boolean applying = history.changedAt().isAfter(run.terms().createdAt())
                || (history.changedAt().isAfter(history.settledAt())
                        && repo.runs().active().contains(history.run()));
        // The run's commit lacks what a pull request has merged since.
        boolean merged = holder.isEmpty()
                && followed().getOrDefault(run.id(), List.of()).stream().anyMatch(lock -> lock.covers(stack));
        return applying || merged
                ? Drift.of(Drift.Kind.APPLYING)
                : Drift.of(
                        found.outside(),
                        found.unapplied(),
                        holder.map(Lock::pull).orElse(0));
    }

    /** Safe to repeat. */
    void enter(RunRecord run) throws IOException {
        if (!followed().containsKey(run.id())) {
            return;
        }
        Map<String, DriftEntry> latest = latest();
        for (StackRecord stack : run.stacks()) {
            DriftEntry before = latest.get(stack.key());
            // An abort says nothing of a stack, and neither does a run that a later one has overtaken.
            boolean judged = stack.attempt() != null && (stack.plan() != null || !run.interrupted());
            if (judged && (before == null || before.run().compareTo(run.id()) < 0)) {
                add(DriftEntry.of(run, stack, before), latest);
            }
        }
        shelf.write(LATEST, new Latest(latest));
    }

    /** Enters checks that were due and never got a run. */
    public void miss(Collection<String> keys, String reason, Instant now) throws IOException {
        repo.exclusively(() -> {
            Map<String, DriftEntry> latest = latest();
            for (String key : keys) {
                Instant since = latest.containsKey(key) ? latest.get(key).driftedSince() : null;
                add(new DriftEntry(key, "", "", now, Drift.of(Drift.Kind.FAILED), reason, List.of(), since), latest);
            }
            shelf.write(LATEST, new Latest(latest));
            return latest;
        });
    }

    /** Drops the stacks that the default branch no longer has from {@link #latest}. Their history stays. */
    public void keepOnly(Set<String> keys) throws IOException {
        repo.exclusively(() -> {
            Map<String, DriftEntry> latest = latest();
            if (latest.keySet().retainAll(keys)) {
                shelf.write(LATEST, new Latest(latest));
            }
            return latest;
        });
    }

    private void add(DriftEntry entry, Map<String, DriftEntry> latest) throws IOException {
        Instant oldest = entry.at().minus(RETENTION);
        Stream<DriftEntry> earlier = history(entry.key()).stream()
                .filter(old -> old.at().isAfter(oldest)
                        && (old.run().isEmpty() || !old.run().equals(entry.run())));
        shelf.write(
                historyOf(entry.key()),
                new Entries(Stream.concat(Stream.of(entry), earlier).toList()));
        latest.put(entry.key(), entry);
    }

    private static String historyOf(String key) {
        return "history-" + Slug.of(key);
    }
}
