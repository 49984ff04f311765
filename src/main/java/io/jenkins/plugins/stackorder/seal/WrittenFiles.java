package io.jenkins.plugins.stackorder.seal;

import io.jenkins.plugins.stackorder.job.Hook;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.support.RepoPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a plan that has ended found in the checkout beyond the commit, and what it wrote there. */
final class WrittenFiles {
    private final Path root;
    private final Job job;
    private final RunningJob own;
    private final JobScope scope;
    private final CommittedFiles commit;
    private final CheckoutState state;
    private final ScopeFiles files;
    private final boolean hasPrePlanHook;

    private final Map<String, FileState> found;
    private final Set<String> modified;
    private final Set<String> named = new HashSet<>();
    private final Set<String> behindLinks = new HashSet<>();
    private final Set<String> namedDirectories = new HashSet<>();

    WrittenFiles(Path root, Job job, RunningJob own, CommittedFiles commit, CheckoutState state) throws IOException {
        this.root = root;
        this.job = job;
        this.own = own;
        this.scope = own.scope();
        this.commit = commit;
        this.state = state;
        this.files = new ScopeFiles(root, scope, commit);
        this.hasPrePlanHook = job.phase() != Phase.DRIFT && Files.exists(root.resolve(Hook.PRE_PLAN.file()));
        this.found = files.all();
        this.modified = modified();
        findNamed();
        found.keySet().removeIf(path -> commit.has(path) && !modified.contains(path) && !isRecent(path));
        for (String path : List.copyOf(found.keySet())) {
            boolean ofOtherJob = state.replaced().containsKey(path)
                    && !own.claims().containsKey(path)
                    && state.isMoved(path, found.get(path));
            if (ofOtherJob || ((isUsed(path) || isRecent(path)) && files.isState(path))) {
                found.remove(path);
            }
        }
    }

    private Set<String> modified() throws IOException {
        Set<String> known = commit.modified(found.keySet().stream()
                .filter(commit::has)
                .mapToLong(path -> found.get(path).changed())
                .max()
                .orElse(0));
        Set<String> directories = found.keySet().stream().map(RepoPath::parent).collect(Collectors.toSet());
        boolean deleted = commit.in(directories)
                .anyMatch(path -> !found.containsKey(path) && !known.contains(path) && !files.isSkipped(path));
        return deleted ? commit.modified() : known;
    }

    /** Outside its own directories, a stack depends only on the files that it names. */
    private void findNamed() throws IOException {
        List<String> paths = new ArrayList<>(List.of(Hook.DIRECTORY));
        job.stack()
                .varFiles()
                .forEach(file -> paths.add(RepoPath.clean(job.stack().path() + "/" + file)));
        job.stack().backendConfig().stream()
                .filter(value -> !value.contains("="))
                .forEach(paths::add);
        NamedPaths names = new NamedPaths(root, scope.directories());
        names.readPlan(JobFile.PLAN_JSON.in(Path.of(job.directory())));
        job.env().values().forEach(names::read);
        List<String> owned = found.keySet().stream()
                .filter(path -> scope.owns(path) && files.isNearCommitted(path))
                .toList();
        owned.stream()
                .filter(path -> found.get(path).kind() == SealedFile.Kind.LINK)
                .forEach(names::add);
        names.readFiles(Stream.concat(
                        owned.stream(),
                        Stream.of(Hook.PRE_PLAN, Hook.PRE_APPLY, Hook.POST_APPLY)
                                .map(Hook::file))
                .toList());
        paths.addAll(names.innermost());
        found.keySet().stream()
                .filter(path -> !scope.owns(path) && (!commit.has(path) || isRecent(path)))
                .filter(path -> files.isNearCommitted(path) && names.hasName(path))
                .forEach(named::add);
        for (String path : files.withLinkTargets(paths)) {
            if (Files.isSymbolicLink(files.file(path))) {
                behindLinks.add(path);
            }
            if (!files.isDirectlyReachable(path)) {
                behindLinks.add(path);
            } else if (!scope.owns(path + "/")) {
                Map<String, FileState> below = files.at(path);
                found.putAll(below);
                named.addAll(below.keySet());
                if (!below.isEmpty() && Files.isDirectory(files.file(path), LinkOption.NOFOLLOW_LINKS)) {
                    namedDirectories.add(path);
                }
            }
        }
    }

    /** The files outside its own directories that the stack names. */
    Set<String> named() {
        return named;
    }

    /** The directories outside its own that the stack names as a whole. */
    Set<String> namedDirectories() {
        return namedDirectories;
    }

    Map<String, String> linked(CredentialFiles credentialFiles) throws IOException {
        return LinkedFiles.digests(behindLinks, files, credentialFiles);
    }

    private boolean isUsed(String path) {
        return scope.owns(path) || named.contains(path);
    }

    private boolean isWritten(String path) {
        FileState file = found.get(path);
        return file.changed() >= own.startedAt() && !state.isMoved(path, file);
    }

    private boolean isRecent(String path) {
        return isWritten(path) || isAmbiguous(path);
    }

    /** Whether another job in the same area may have written it. */
    private boolean isAmbiguous(String path) {
        FileState file = found.get(path);
        Long since = own.sharedSince().get(scope.areaOf(path));
        if (since == null || file.isDirectory() || state.isMoved(path, file)) {
            return false;
        }
        return file.changed() >= own.startedAt()
                || (file.changed() >= since && !state.isLeftover(path, file) && !state.isApplied(path, file));
    }

    /** Whether the stack's Terraform code is in the checkout. */
    boolean hasCode() {
        return commit.in(scope.directories()).anyMatch(FileNames::isCode);
    }

    /** The areas in which the plan may have read another job's files. */
    Set<String> ambiguousAreas() {
        return areasOf(this::isAmbiguous);
    }

    /** The areas in which it wrote what it uses. */
    Set<String> writtenAreas() {
        return areasOf(path -> isWritten(path) && !found.get(path).isDirectory());
    }

    private Set<String> areasOf(Predicate<String> which) {
        return found.keySet().stream()
                .filter(path -> (isUsed(path) || hasPrePlanHook) && which.test(path))
                .map(scope::areaOf)
                .collect(Collectors.toSet());
    }

    /** Whether something that it used was changed after it had ended, as when it is collected late. */
    boolean changedAfter(long ended) {
        return found.keySet().stream()
                .anyMatch(path ->
                        isUsed(path) && isWritten(path) && found.get(path).changed() > ended);
    }

    /** Notes what it created, so that later plans do not take it for a file of the build. */
    void recordLeftovers() throws IOException {
        List<String> written = found.keySet().stream()
                .filter(path -> isWritten(path) && !found.get(path).isDirectory())
                .filter(path -> !own.present().contains(path)
                        || state.leftovers().find(path).isPresent())
                .toList();
        state.leftovers()
                .removeIf(path -> scope.owns(path)
                        && !state.replaced().containsKey(path)
                        && !Files.exists(files.file(path), LinkOption.NOFOLLOW_LINKS));
        Set<String> visible =
                written.stream().anyMatch(scope::owns) ? commit.git().untracked(scope.directories()) : Set.of();
        long initialised = PrivateFiles.initialisedAt(Path.of(job.directory()));
        for (String path : written) {
            // A user may be working in the checkout. An untracked file is taken to be theirs, unless the pre-plan hook
            // wrote it.
            boolean generated = visible.contains(path)
                    ? hasPrePlanHook && found.get(path).changed() <= initialised
                    : hasPrePlanHook || !FileNames.isInput(path);
            boolean tracked = commit.has(path);
            if (!tracked || hasPrePlanHook) {
                state.applied().remove(path);
                state.leftovers()
                        .put(
                                path,
                                new CheckoutState.Leftover(
                                        found.get(path).signature(), generated && !tracked && scope.owns(path)));
            }
        }
    }

    List<SealArchive.Candidate> candidates(CredentialFiles credentialFiles) throws IOException {
        List<SealArchive.Candidate> candidates = new ArrayList<>();
        for (Map.Entry<String, FileState> each : found.entrySet()) {
            String path = each.getKey();
            boolean written = isWritten(path) && (isUsed(path) || !isAmbiguous(path));
            if (commit.has(path)
                    ? modified.contains(path)
                    : written || (isUsed(path) && !credentialFiles.matches(files.file(path)))) {
                candidates.add(
                        candidate(written ? SealedFile.Origin.PLAN : SealedFile.Origin.BUILD, path, each.getValue()));
            }
        }
        FileState deleted = new FileState(SealedFile.Kind.DELETED, 0, 0, 0, 0);
        for (String path : modified) {
            if (commit.has(path) && !found.containsKey(path) && !files.isSkipped(path) && !files.isState(path)) {
                FileState file = FileState.of(files.file(path)).orElse(deleted);
                if (!state.isLeftover(path, file) && !file.isDirectory()) {
                    candidates.add(candidate(SealedFile.Origin.BUILD, path, file));
                }
            }
        }
        addLockFiles(candidates);
        return candidates;
    }

    private void addLockFiles(List<SealArchive.Candidate> candidates) throws IOException {
        for (String path : scope.lockFiles()) {
            Optional<FileState> file = FileState.of(files.file(path));
            if (file.isPresent() && !isAsCommitted(path)) {
                candidates.add(candidate(SealedFile.Origin.LOCK_FILE, path, file.get()));
            }
        }
    }

    /** Whether the job's copy of a lock file is still what the commit has. */
    private boolean isAsCommitted(String lockFile) throws IOException {
        if (!commit.has(lockFile)
                || modified.contains(lockFile)
                || !state.replaced().containsKey(lockFile)) {
            return false;
        }
        Path original = new Replacements(root, commit.stateDirectory(), state).original(lockFile);
        return Files.isRegularFile(original) && Files.mismatch(original, files.file(lockFile)) < 0;
    }

    private SealArchive.Candidate candidate(SealedFile.Origin origin, String path, FileState file) {
        return new SealArchive.Candidate(origin, path, files.file(path), file, commit.id(path));
    }
}
