package io.jenkins.plugins.stackorder.store;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackHistoryEntry;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import io.jenkins.plugins.stackorder.support.Slug;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** What finished runs did with each stack, kept by stack, so that a stack's page opens no run's record. */
@Restricted(NoExternalUse.class)
public final class StackHistoryStore {
    private static final int SEARCH_BUDGET = 25_000;

    private final Path directory;

    /** @param inventory the last run that listed its resources, or empty */
    public record Latest(
            @CheckForNull @MayBeAbsent StackHistoryEntry plan,
            @CheckForNull @MayBeAbsent StackHistoryEntry apply,
            String inventory) {
        public static final Latest NONE = new Latest(null, null, "");
    }

    /** What an apply last did to a resource. */
    public record ResourceChange(String action, String run, String build, Instant at) {}

    private record Stacks(Map<String, Latest> stacks) {}

    /** A stack's last apply, as far as counts need it. */
    public record Result(StackStatus status, String run, String build, String sha, Instant at) {}

    private record StatusCounts(
            Map<String, Integer> statuses,
            @CheckForNull @MayBeAbsent Map<String, Result> results) {}

    private record ResourceChanges(Map<String, ResourceChange> resources) {}

    StackHistoryStore(Path repository) {
        this.directory = repository.resolve("trails");
    }

    /** Safe to repeat. The caller holds the repository. */
    public void record(RunRecord run, Artifacts artifacts) throws IOException {
        Map<String, Latest> latest = new TreeMap<>(latest());
        for (StackRecord stack : run.stacks()) {
            if (stack.status() != StackStatus.SKIPPED) {
                StackHistoryEntry entry = StackHistoryEntry.of(run, stack);
                if (history(stack.key(), any -> true, Long.MAX_VALUE, 1).items().stream()
                        .noneMatch(last -> last.run().equals(run.id()))) {
                    historyFile(stack.key()).append(entry, false);
                }
                Latest old = latest.getOrDefault(stack.key(), Latest.NONE);
                boolean tried = stack.attempt() != null
                        && !entry.rejected()
                        && !(run.superseded() && stack.status().isUnsuccessful());
                latest.put(
                        stack.key(),
                        new Latest(
                                run.mode() == Mode.PLAN
                                                && (tried
                                                        || stack.reused().isPresent()
                                                        || stack.status() == StackStatus.NOOP)
                                        ? entry
                                        : old.plan(),
                                run.mode() == Mode.APPLY && tried ? entry : old.apply(),
                                artifacts.hasResources(run.id(), stack.key()) ? run.id() : old.inventory()));
                if (run.mode() == Mode.APPLY
                        && stack.status() == StackStatus.APPLIED
                        && entry.totals().all() > 0) {
                    recordResourceChanges(stack, entry);
                }
            }
        }
        write(latest);
    }

    /** Adds the result of an apply that came after its run had been recorded, unless the stack was applied since. */
    public void recordLateResult(RunRecord run, StackRecord stack, Artifacts artifacts) throws IOException {
        Map<String, Latest> latest = new TreeMap<>(latest());
        Latest old = latest.getOrDefault(stack.key(), Latest.NONE);
        StackHistoryEntry last = old.apply();
        if (last == null || !last.run().equals(run.id()) || last.status() == stack.status()) {
            return;
        }
        StackHistoryEntry entry = StackHistoryEntry.of(run, stack);
        historyFile(stack.key()).append(entry, false);
        latest.put(
                stack.key(),
                new Latest(
                        old.plan(), entry, artifacts.hasResources(run.id(), stack.key()) ? run.id() : old.inventory()));
        if (stack.status() == StackStatus.APPLIED && entry.totals().all() > 0) {
            recordResourceChanges(stack, entry);
        }
        write(latest);
    }

    private void write(Map<String, Latest> latest) throws IOException {
        VersionedJson.write(directory.resolve("latest.json"), new Stacks(latest));
        Map<String, Result> results = results(latest);
        Map<String, Integer> statuses = new TreeMap<>();
        results.values().forEach(result -> statuses.merge(result.status().toString(), 1, Integer::sum));
        VersionedJson.write(directory.resolve("tally.json"), new StatusCounts(statuses, results));
    }

    private static Map<String, Result> results(Map<String, Latest> latest) {
        Map<String, Result> results = new TreeMap<>();
        latest.forEach((key, marks) -> {
            StackHistoryEntry apply = marks.apply();
            if (apply != null) {
                results.put(key, new Result(apply.status(), apply.run(), apply.build(), apply.sha(), apply.at()));
            }
        });
        return results;
    }

    private void recordResourceChanges(StackRecord stack, StackHistoryEntry entry) throws IOException {
        Map<String, ResourceChange> touches = new TreeMap<>(resourceChanges(stack.key()));
        Summary summary = stack.summary();
        summary.destroyed().forEach(touches::remove);
        Map.of("create", summary.added(), "update", summary.changed(), "replace", summary.replaced())
                .forEach((action, addresses) -> addresses.forEach(address ->
                        touches.put(address, new ResourceChange(action, entry.run(), entry.build(), entry.at()))));
        VersionedJson.write(file(stack.key(), "json"), new ResourceChanges(touches));
    }

    /** By stack key. */
    public Map<String, Latest> latest() throws IOException {
        return VersionedJson.read(directory.resolve("latest.json"), Stacks.class)
                .map(Stacks::stacks)
                .orElse(Map.of());
    }

    /** By stack key. It reads far less than {@link #latest}. */
    public Map<String, Result> results() throws IOException {
        Optional<Map<String, Result>> stored = VersionedJson.read(directory.resolve("tally.json"), StatusCounts.class)
                .map(StatusCounts::results);
        return stored.isPresent() ? stored.get() : results(latest());
    }

    /** By address. */
    public Map<String, ResourceChange> resourceChanges(String key) throws IOException {
        return VersionedJson.read(file(key, "json"), ResourceChanges.class)
                .map(ResourceChanges::resources)
                .orElse(Map.of());
    }

    /** Newest first. Its cursor is an offset in the stack's file. */
    public ResultPage<StackHistoryEntry> history(
            String key, Predicate<StackHistoryEntry> wanted, long before, int limit) throws IOException {
        List<StackHistoryEntry> entries = new ArrayList<>();
        AtomicInteger seen = new AtomicInteger();
        long stop = historyFile(key).readBack(before, (line, offset) -> {
            JsonLinesFile.parse(line, StackHistoryEntry.class).filter(wanted).ifPresent(entries::add);
            return entries.size() < limit && seen.incrementAndGet() < SEARCH_BUDGET;
        });
        return new ResultPage<>(entries, stop == 0 ? "" : String.valueOf(stop));
    }

    private JsonLinesFile historyFile(String key) {
        return new JsonLinesFile(file(key, "jsonl"));
    }

    private Path file(String key, String extension) {
        return directory.resolve("stacks").resolve(Slug.of(key) + "." + extension);
    }
}
