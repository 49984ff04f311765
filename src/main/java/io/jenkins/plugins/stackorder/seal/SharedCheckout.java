package io.jenkins.plugins.stackorder.seal;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.job.Hook;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobDirectory;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.job.WorkingDirectory;
import io.jenkins.plugins.stackorder.scan.StackSource;
import io.jenkins.plugins.stackorder.scan.git.WorkTree;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.support.DirectoryLock;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A checkout in which several jobs run at once, each of which must see the files of its own plan.
 *
 * <p>Jobs run in the checkout itself, so that relative states and absolute paths stay what they are. A job begins only
 * when no running one needs other files at the same paths. Nobody knows beforehand what a plan writes, so one that
 * wrote where another job was running is repeated with that area to itself.
 */
@Restricted(NoExternalUse.class)
public final class SharedCheckout {
    private static final String CHECKOUT_FILE = "checkout.json";

    private final Path root;
    private final CommittedFiles commit;

    /**
     * @param waitsFor the heartbeat of each job that is in the way, by directory; empty if the job may start
     * @param notices for the job's log
     */
    public record BeginResult(Map<String, Long> waitsFor, List<String> notices) {}

    /**
     * @param contents null where no plan is kept
     * @param repeat whether the plan cannot be used, as the files that it saw are not known
     * @param named the files outside its own directories that it names
     */
    public record PlanResult(@CheckForNull Seal.Contents contents, boolean repeat, Set<String> named) {}

    /** Stored in a job's directory, so that whoever removes the directory can restore the checkout's files. */
    private record CheckoutRef(String root, String stateDirectory, String run) {}

    public SharedCheckout(Path root, String run) throws IOException {
        this.root = root.toRealPath();
        this.commit = CommittedFiles.of(this.root, run);
    }

    /**
     * Puts the job's files in place, unless a running job conflicts with it.
     *
     * @param abandoned the directories of jobs whose heartbeat has stopped
     */
    public BeginResult begin(Job job, JobScope scope, ReviewedInputs review, Set<String> abandoned) throws IOException {
        return CheckoutState.change(commit.stateDirectory(), state -> {
            Set<String> over = new HashSet<>(abandoned);
            over.add(scope.job());
            List<String> notices =
                    new ArrayList<>(releaseEndedJobs(root, commit.stateDirectory(), state, scope.run(), over));
            try (SealArchive archive = new SealArchive(JobFile.REVIEWED_FILES.in(Path.of(job.directory())))) {
                WantedFiles wanted = new WantedFiles(root, scope, job, review, commit, state, archive);
                Set<String> exclusive = exclusiveAreas(job, scope, state);
                RunningJob draft = wanted.job(exclusive, 0);
                Map<String, Long> waitsFor = new TreeMap<>();
                state.jobs().forEach((directory, other) -> {
                    if (draft.conflictsWith(other)) {
                        waitsFor.put(
                                directory,
                                JobFile.HEARTBEAT
                                        .in(Path.of(directory))
                                        .toFile()
                                        .lastModified());
                    }
                });
                if (waitsFor.isEmpty()) {
                    Json.write(
                            Path.of(scope.job(), CHECKOUT_FILE),
                            new CheckoutRef(Utf8Path.text(root), Utf8Path.text(commit.stateDirectory()), scope.run()));
                    List<String> aside = wanted.putInPlace();
                    register(wanted.job(exclusive, commit.now()), state);
                    if (!aside.isEmpty()) {
                        notices.add("Set aside while this job runs, as they are not what was reviewed: "
                                + ScanWarnings.abbreviate(aside) + ".");
                    }
                }
                return new BeginResult(waitsFor, notices);
            }
        });
    }

    private Set<String> exclusiveAreas(Job job, JobScope scope, CheckoutState state) {
        Set<String> areas = new TreeSet<>(state.repeats().getOrDefault(scope.job(), Set.of()));
        if (job.phase() != Phase.APPLY) {
            scope.areas().stream().filter(state.contested()::contains).forEach(areas::add);
        } else if (Files.exists(root.resolve(Hook.PRE_APPLY.file()))
                && !state.unwritten()
                        .contains(scope.run() + " "
                                + JobScope.areaOfStack(job.stack().path()))) {
            // An apply cannot be repeated, so instances take turns until one has shown that the hook writes nothing
            // there.
            scope.directories().stream()
                    .filter(JobScope.areaOfStack(job.stack().path())::equals)
                    .forEach(areas::add);
        }
        return areas;
    }

    private static void register(RunningJob job, CheckoutState state) {
        for (RunningJob other : state.jobs().values()) {
            other.recordOverlapWith(job);
            job.recordOverlapWith(other);
        }
        state.jobs().put(job.scope().job(), job);
    }

    /** Seals what an ended plan depends on. It is safe to repeat until the job is {@linkplain #release released}. */
    public PlanResult endPlan(Job job, WorkingDirectory work, ReviewedInputs review) throws IOException {
        Path directory = Path.of(job.directory());
        return CheckoutState.change(commit.stateDirectory(), state -> {
            RunningJob own = state.jobs().get(job.directory());
            if (own == null) {
                return new PlanResult(null, true, Set.of());
            }
            WrittenFiles written = new WrittenFiles(root, job, own, commit, state);
            written.recordLeftovers();
            Set<String> contested = written.ambiguousAreas();
            long ended = FileState.of(JobFile.EXIT.in(directory))
                    .map(FileState::changed)
                    .orElse(Long.MAX_VALUE);
            if (!contested.isEmpty()
                    || (!state.repeats().containsKey(job.directory()) && written.changedAfter(ended))) {
                state.contested().addAll(contested);
                contested.addAll(own.exclusive());
                state.repeats().put(job.directory(), contested);
                return new PlanResult(null, true, Set.of());
            }
            state.repeats().remove(job.directory());
            Set<String> writtenAreas = written.writtenAreas();
            own.exclusive().stream()
                    .filter(area -> !writtenAreas.contains(area))
                    .forEach(state.contested()::remove);
            return new PlanResult(
                    job.phase() == Phase.DRIFT ? null : seal(job, work, review, written), false, written.named());
        });
    }

    private Seal.Contents seal(Job job, WorkingDirectory work, ReviewedInputs review, WrittenFiles written)
            throws IOException {
        Path directory = Path.of(job.directory());
        RootVariables variables = RootVariables.of(work.directory(), job.stack().tool());
        PrivateFiles others = new PrivateFiles(directory, work, written.hasCode());
        List<ModuleVersion> modules = others.versions(review);
        CredentialFiles credentialFiles = new CredentialFiles(job.secrets(), variables);
        List<SealArchive.Candidate> candidates = written.candidates(credentialFiles);
        candidates.addAll(others.candidates(modules));
        return new Seal.Contents(
                Utf8Path.text(root),
                AbsolutePaths.areUsed(root, directory),
                commit.tree(),
                SealArchive.write(
                        candidates,
                        JobFile.SEALED_FILES.in(directory),
                        job.stack().key()),
                modules,
                written.namedDirectories(),
                written.linked(credentialFiles),
                PlannedWrites.of(root, work.directory(), JobFile.PLAN_JSON.in(directory)),
                variables);
    }

    /**
     * Notes what an ended apply wrote, which later stacks then read as it is.
     *
     * @param dependents the directories of the stacks that come after it
     */
    public void endApply(Job job, Collection<String> dependents) throws IOException {
        CheckoutState.change(commit.stateDirectory(), state -> {
            RunningJob own = state.jobs().get(job.directory());
            if (own == null) {
                return state;
            }
            Map<String, FileState> written = new ScopeFiles(root, own.scope().including(dependents), commit).all();
            written.entrySet()
                    .removeIf(each -> each.getValue().changed() < own.startedAt()
                            || state.isMoved(each.getKey(), each.getValue()));
            if (written.keySet().stream().noneMatch(own.scope()::owns)) {
                own.exclusive()
                        .forEach(area -> state.unwritten().add(own.scope().run() + " " + area));
            }
            NamedPaths managed = new NamedPaths(root, own.scope().directories());
            if (written.keySet().stream().anyMatch(commit::has)) {
                managed.readPlan(JobFile.STATE.in(Path.of(job.directory())));
            }
            Set<String> inState = Set.copyOf(managed.innermost());
            // A change to a committed file is somebody's edit, unless the state names the file.
            written.keySet().removeIf(path -> commit.has(path) && !inState.contains(path));
            written.forEach((path, file) -> state.applied().put(path, file.signature()));
            return state;
        });
    }

    /**
     * Puts back the files that only this job needed replaced. It does nothing for a job that never began.
     *
     * @return notices for its log
     */
    public static List<String> release(String jobDirectory) throws IOException {
        Path note = Path.of(jobDirectory, CHECKOUT_FILE);
        if (!Files.exists(note)) {
            return List.of();
        }
        CheckoutRef checkoutRef = Json.MAPPER.readValue(note.toFile(), CheckoutRef.class);
        Path directory = Utf8Path.of(checkoutRef.stateDirectory());
        List<String> notices = !Files.isDirectory(directory)
                ? List.of()
                : CheckoutState.change(
                        directory,
                        state -> releaseEndedJobs(
                                Utf8Path.of(checkoutRef.root()),
                                directory,
                                state,
                                checkoutRef.run(),
                                Set.of(jobDirectory)));
        Files.delete(note);
        return notices;
    }

    /** Forgets the jobs that are over and those that nobody will collect, and puts back what they had replaced. */
    private static List<String> releaseEndedJobs(
            Path root, Path directory, CheckoutState state, String run, Set<String> over) throws IOException {
        Replacements replacements = new Replacements(root, directory, state);
        long watchedSince = state.watchedSince();
        for (RunningJob job : List.copyOf(state.jobs().values())) {
            String name = job.scope().job();
            if (over.contains(name)
                    || !Files.isDirectory(Path.of(name))
                    || (!job.scope().run().equals(run) && new JobDirectory(name).hasExited())) {
                state.jobs().remove(name);
                for (String lockFile : job.scope().lockFiles()) {
                    replacements.discardWritesUntil(lockFile, latestWrite(Path.of(name)));
                }
            }
        }
        List<String> saved = replacements.putBack();
        if (state.jobs().isEmpty()) {
            state.moved().clear();
            state.repeats().keySet().removeIf(job -> !job.contains(run));
            state.unwritten().removeIf(entry -> !entry.startsWith(run));
        } else if (state.watchedSince() > watchedSince) {
            state.forgetOldMoves(root);
        }
        return saved.isEmpty()
                ? List.of()
                : List.of("Written while your own version stood aside: " + ScanWarnings.abbreviate(saved)
                        + ". Yours is beside each, with the ending " + Replacements.SAVED + ".");
    }

    /** The time after which the job has written nothing, as far as its directory tells. */
    private static long latestWrite(Path job) throws IOException {
        Optional<Long> exit = FileState.of(JobFile.EXIT.in(job)).map(FileState::changed);
        return exit.isPresent()
                ? exit.get()
                : FileState.of(JobFile.HEARTBEAT.in(job))
                        .map(beat -> beat.changed() + TimeUnit.MINUTES.toNanos(1))
                        .orElse(Long.MAX_VALUE);
    }

    /** Runs a scan with uncommitted changes to its files set aside, unless jobs are running. */
    public <T> T asCommitted(DirectoryLock.Section<T> scan) throws IOException {
        return CheckoutState.change(commit.stateDirectory(), state -> {
            Replacements replacements = new Replacements(root, commit.stateDirectory(), state);
            replacements.putBack();
            Map<String, Replacements.Replacement> changes = new TreeMap<>();
            Set<String> paths = new TreeSet<>(commit.modified());
            paths.addAll(commit.git().untracked(List.of("")));
            for (String path : paths) {
                Optional<WorkTree.Blob> blob = commit.blob(path);
                if (!FileNames.isWrittenByTool(path)
                        && (StackSource.isInput(path) || path.matches(".*\\.(hcl|ya?ml|j2|py)"))
                        && (blob.isPresent() || StackSource.isInput(path))) {
                    Replacements.Content content = blob.isPresent()
                            ? target -> commit.git().export(path, blob.get(), target)
                            : Replacements.Content.NOTHING;
                    changes.put(path, new Replacements.Replacement(content, true));
                }
            }
            try {
                replacements.replace(state.jobs().isEmpty() ? changes : Map.of());
                return scan.run();
            } finally {
                replacements.putBack();
            }
        });
    }
}
