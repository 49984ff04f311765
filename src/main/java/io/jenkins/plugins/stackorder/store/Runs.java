package io.jenkins.plugins.stackorder.store;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.support.DirectoryLock;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The run records of one repository, and the list of those that are not over. */
@Restricted(NoExternalUse.class)
public final class Runs {
    private static final String INDEX = "repository.json";
    private static final String SUFFIX = ".json";

    private final String repo;
    private final Path directory;

    /** @param lastBegun the id of the newest run that was ever active */
    private record Index(
            String name,
            List<String> active,
            @CheckForNull @MayBeAbsent String lastBegun) {}

    Runs(String repo, Path directory) {
        this.repo = repo;
        this.directory = directory;
    }

    static Optional<String> repoName(Path directory) throws IOException {
        return Files.isDirectory(directory)
                ? VersionedJson.read(directory.resolve(INDEX), Index.class).map(Index::name)
                : Optional.empty();
    }

    public String newId(Instant now) throws IOException {
        return RunIds.after(ids().stream().findFirst(), now);
    }

    /** Newest first. */
    public List<String> ids() throws IOException {
        return Folders.names(directory.resolve("runs")).stream()
                .filter(name -> name.endsWith(SUFFIX))
                .map(name -> name.substring(0, name.length() - SUFFIX.length()))
                .filter(RunIds::isId)
                .sorted(Comparator.reverseOrder())
                .toList();
    }

    public Optional<RunRecord> find(String id) throws IOException {
        return RunIds.isId(id) ? new RunFile(file(id)).read() : Optional.empty();
    }

    public RunRecord get(String id) throws IOException {
        return find(id).orElseThrow(() -> new DiagnosticException(repo + " has no run \"" + id + "\"."));
    }

    public Optional<RunRecord> newest(Predicate<RunRecord> wanted) throws IOException {
        for (String id : ids()) {
            Optional<RunRecord> run = find(id).filter(wanted);
            if (run.isPresent()) {
                return run;
            }
        }
        return Optional.empty();
    }

    /** The records of other commits' runs are not opened. */
    public Optional<RunRecord> newestOfCommit(String sha, Predicate<RunRecord> wanted) throws IOException {
        RunIndex.Filter ofCommit = index().filter("sha", sha);
        for (String id : ids()) {
            Optional<RunRecord> run = ofCommit.mayMatch(id)
                    ? find(id).filter(found -> found.spec().source().sha().equals(sha))
                            .filter(wanted)
                    : Optional.empty();
            if (run.isPresent()) {
                return run;
            }
        }
        return Optional.empty();
    }

    /**
     * The runs that began after this time and may have the value in a field of their {@code RunSummary}, newest first. No
     * record is opened.
     */
    public List<String> idsAfter(Instant time, String field, Object value) throws IOException {
        RunIndex.Filter filter = index().filter(field, value);
        List<String> found = new ArrayList<>();
        for (String id : ids()) {
            if (!RunIds.time(id).isAfter(time)) {
                break;
            }
            if (filter.mayMatch(id)) {
                found.add(id);
            }
        }
        return found;
    }

    /** The applies for a pull request that began at this time or later, newest first. No other record is opened. */
    public List<RunRecord> appliesSince(int pull, Instant since) throws IOException {
        RunIndex.Filter applies = index().filter("mode", Mode.APPLY);
        RunIndex.Filter ofPull = index().filter("pull", pull);
        List<RunRecord> runs = new ArrayList<>();
        for (String id : ids()) {
            if (RunIds.time(id).isBefore(since.truncatedTo(ChronoUnit.MILLIS))) {
                break;
            }
            if (applies.mayMatch(id) && ofPull.mayMatch(id)) {
                find(id).filter(run -> run.mode() == Mode.APPLY
                                && run.spec().origin().pull() == pull
                                && !run.spec().createdAt().isBefore(since))
                        .ifPresent(runs::add);
            }
        }
        return runs;
    }

    /** The newest run that applies the plans of this run, or else that run itself. Other runs are not decoded. */
    public RunRecord latestApplyOrPlan(RunRecord plans) throws IOException {
        RunIndex.Filter applies = index().filter("mode", Mode.APPLY);
        for (String id : ids()) {
            if (id.equals(plans.id())) {
                break;
            }
            if (applies.mayMatch(id)
                    && new RunFile(file(id))
                            .specField("plan_run")
                            .filter(other -> !other.equals(plans.id()))
                            .isEmpty()) {
                Optional<RunRecord> run =
                        find(id).filter(found -> found.spec().planRun().equals(plans.id()));
                if (run.isPresent()) {
                    return run.get();
                }
            }
        }
        return plans;
    }

    public void save(RunRecord run) throws IOException {
        new DirectoryLock(directory).withLock(() -> {
            new RunFile(file(run.id())).write(run);
            index().put(run);
            return run;
        });
    }

    /** With all that is kept under their ids, but for rescued states. The caller holds the repository. */
    public void delete(List<String> ids) throws IOException {
        index().remove(ids);
        for (String id : ids) {
            if (has(id)) {
                Folders.delete(directory.resolve("plans").resolve(id));
                Folders.delete(directory.resolve("resources").resolve(id));
                Files.delete(file(id));
            }
        }
    }

    public boolean has(String id) {
        return RunIds.isId(id) && Files.exists(file(id));
    }

    RunIndex index() {
        return new RunIndex(this, directory);
    }

    /** The runs that are not over, or whose locks and records are not finalized yet. */
    public List<String> active() throws IOException {
        return VersionedJson.read(directory.resolve(INDEX), Index.class)
                .map(Index::active)
                .orElse(List.of());
    }

    /**
     * Whether a run may have begun after this one. It reads one small file, however long the history is.
     *
     * @param id empty for any run
     */
    public boolean hasBegunAfter(String id) throws IOException {
        return lastBegun().compareTo(id) > 0;
    }

    private String lastBegun() throws IOException {
        return VersionedJson.read(directory.resolve(INDEX), Index.class)
                .map(Index::lastBegun)
                .orElse("");
    }

    /** Makes the store list the repository, even before its first run. */
    public void register() throws IOException {
        VersionedJson.write(directory.resolve(INDEX), new Index(repo, active(), lastBegun()));
    }

    public void setActive(String id, boolean active) throws IOException {
        SortedSet<String> ids = new TreeSet<>(active());
        if (active ? ids.add(id) : ids.remove(id)) {
            String last = lastBegun();
            VersionedJson.write(
                    directory.resolve(INDEX), new Index(repo, List.copyOf(ids), last.compareTo(id) > 0 ? last : id));
        }
    }

    private Path file(String id) {
        return directory.resolve("runs").resolve(id + SUFFIX);
    }
}
