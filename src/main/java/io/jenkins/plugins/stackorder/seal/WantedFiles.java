package io.jenkins.plugins.stackorder.seal;

import io.jenkins.plugins.stackorder.job.Hook;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.job.ProviderCache;
import io.jenkins.plugins.stackorder.scan.git.WorkTree;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.support.RepoPath;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Computes which files of the checkout must be restored or hidden for one job, and the job's claims on them. */
final class WantedFiles {
    private final JobScope scope;
    private final Phase phase;
    private final ReviewedInputs review;
    private final CommittedFiles commit;
    private final CheckoutState state;
    private final ScopeFiles files;
    private final Replacements replacements;
    private final SealArchive archive;
    private final CredentialFiles credentialFiles;

    private final Map<String, String> claims = new TreeMap<>();
    private final Set<String> planFiles = new TreeSet<>();
    private final Map<String, Replacements.Replacement> changes = new TreeMap<>();
    private final Set<String> present = new TreeSet<>();
    private final Set<String> directories = new TreeSet<>();

    WantedFiles(
            Path root,
            JobScope scope,
            Job job,
            ReviewedInputs review,
            CommittedFiles commit,
            CheckoutState state,
            SealArchive archive)
            throws IOException {
        this.scope = scope;
        this.phase = job.phase();
        this.review = review;
        this.commit = commit;
        this.state = state;
        this.archive = archive;
        this.files = new ScopeFiles(root, scope, commit);
        this.replacements = new Replacements(root, commit.stateDirectory(), state);
        Seal.Contents seal = review.seal();
        this.credentialFiles = new CredentialFiles(job.secrets(), seal == null ? RootVariables.NONE : seal.variables());

        if (seal != null && review.trusted() && seal.tree().equals(commit.tree())) {
            LinkedFiles.verify(root, seal.linked());
        }
        for (SealedFile file : review.files()) {
            if (file.origin().isInCheckout()) {
                Replacements.inside(root, file.path());
                requireSealedFile(file);
            }
        }
        if (review.committed()) {
            revertUncommittedEdits();
        }
        Map<String, FileState> own = files.own();
        own.keySet().removeIf(commit::has);
        present.addAll(own.keySet());
        hideUnreviewedFiles(own);
        for (String lockFile : scope.lockFiles()) {
            if (!claims.containsKey(lockFile)) {
                prepareLockFile(lockFile);
            }
        }
        if (seal != null && phase == Phase.APPLY) {
            seal.writes().forEach(path -> claims.put(path, RunningJob.writtenBy(scope)));
            planFiles.addAll(seal.writes());
        }
    }

    RunningJob job(Set<String> exclusive, long now) {
        boolean unforeseen = phase != Phase.APPLY && (review.seal() == null || review.lookAhead());
        return new RunningJob(scope, now, claims, planFiles, unforeseen, exclusive, new TreeMap<>(), present);
    }

    /** @return the paths of the user's uncommitted files that were moved aside */
    List<String> putInPlace() throws IOException {
        List<String> aside = changes.keySet().stream()
                .filter(path ->
                        changes.get(path).precious() && !state.replaced().containsKey(path))
                .toList();
        replacements.replace(changes);
        for (String directory : directories) {
            Files.createDirectories(files.file(directory));
        }
        return aside;
    }

    private void requireSealedFile(SealedFile file) throws IOException {
        String path = file.path();
        if (file.origin() == SealedFile.Origin.PLAN && phase == Phase.REPLAN) {
            // The new plan writes it again.
            claims.put(path, RunningJob.writtenBy(scope));
            planFiles.add(path);
            return;
        }
        // A lock file only chooses among published providers.
        boolean trusted = review.trusted() || (file.origin() == SealedFile.Origin.LOCK_FILE && !commit.has(path));
        if (!trusted || !file.blob().equals(commit.id(path)) || files.isState(path)) {
            return;
        }
        Optional<FileState> found = FileState.of(files.file(path));
        if (file.kind() == SealedFile.Kind.EMPTY_DIRECTORY) {
            directories.addAll(found.isEmpty() ? Set.of(path) : Set.of());
            return;
        }
        if (found.isPresent() && file.origin() == SealedFile.Origin.BUILD && isNewer(path, found.get())) {
            return;
        }
        restore(file, found);
    }

    private void restore(SealedFile file, Optional<FileState> found) throws IOException {
        String path = file.path();
        claims.put(path, file.kind() == SealedFile.Kind.DELETED ? RunningJob.ABSENT : file.identity());
        if (file.origin() == SealedFile.Origin.PLAN) {
            planFiles.add(path);
        }
        boolean right = found.isEmpty()
                ? file.kind() == SealedFile.Kind.DELETED
                : found.get()
                        .toSealedFile(file.origin(), path, files.file(path), file.blob())
                        .equals(file);
        if (!right || file.origin() == SealedFile.Origin.LOCK_FILE) {
            change(path, target -> archive.extract(file, target), found.isPresent() && isUsersWork(path, found.get()));
        }
    }

    /**
     * Whether the file takes precedence over the sealed one: an upstream's apply wrote it, or it was built from a later
     * commit.
     */
    private boolean isNewer(String path, FileState file) {
        if (state.isApplied(path, file)) {
            return true;
        }
        Seal.Contents seal = review.seal();
        return phase == Phase.REPLAN
                && seal != null
                && !seal.tree().equals(commit.tree())
                && !state.isLeftover(path, file)
                && !state.replaced().containsKey(path);
    }

    private boolean isUsersWork(String path, FileState file) throws IOException {
        boolean lockFile = RepoPath.name(path).equals(ProviderCache.LOCK_FILE);
        return !lockFile && !state.isLeftover(path, file) && (!commit.has(path) || isModified(path));
    }

    private boolean isModified(String path) throws IOException {
        return commit.modified(
                        FileState.of(files.file(path)).map(FileState::changed).orElse(Long.MAX_VALUE))
                .contains(path);
    }

    private void revertUncommittedEdits() throws IOException {
        Set<String> edited = new TreeSet<>(commit.modified());
        state.replaced().keySet().stream()
                .filter(path -> state.jobs().values().stream()
                        .anyMatch(
                                job -> RunningJob.COMMITTED.equals(job.claims().get(path))))
                .forEach(edited::add);
        for (String path : edited) {
            Optional<FileState> found = FileState.of(files.file(path));
            boolean lockFile = scope.lockFiles().contains(path);
            boolean left = claims.containsKey(path)
                    || (files.isSkipped(path) && !lockFile)
                    || (!scope.owns(path)
                            && found.filter(file -> state.isLeftover(path, file))
                                    .isPresent())
                    || (found.isPresent() && (state.isApplied(path, found.get()) || files.isState(path)));
            Optional<WorkTree.Blob> blob = commit.blob(path);
            if (!left && blob.isPresent()) {
                claims.put(path, RunningJob.COMMITTED);
                change(
                        path,
                        target -> commit.git().export(path, blob.get(), target),
                        !lockFile
                                && found.filter(file -> state.isLeftover(path, file))
                                        .isEmpty());
            }
        }
    }

    /** Files that are neither committed nor sealed: what earlier plans left, and what was added after the review. */
    private void hideUnreviewedFiles(Map<String, FileState> own) throws IOException {
        Map<String, FileState> unreviewed = new TreeMap<>(own);
        if (review.committed()) {
            unreviewed.putAll(files.at(Hook.DIRECTORY));
            unreviewed.putAll(inNamedDirectories());
        }
        unreviewed.entrySet().removeIf(each -> each.getValue().isDirectory() || commit.has(each.getKey()));
        Set<String> sealed = review.files().stream()
                .filter(file -> file.origin() == SealedFile.Origin.BUILD)
                .map(SealedFile::path)
                .collect(Collectors.toSet());
        Set<String> added = new HashSet<>();
        if (review.committed() && !sealed.containsAll(unreviewed.keySet())) {
            added.addAll(commit.git()
                    .untracked(scope.including(List.of(Hook.DIRECTORY))
                            .including(named())
                            .directories()));
            added.addAll(commit.modified(0));
            if (review.seal() != null) {
                added.addAll(files.inSubmodules(unreviewed.keySet()));
            }
        }
        for (Map.Entry<String, FileState> each : unreviewed.entrySet()) {
            String path = each.getKey();
            boolean rewritten = RunningJob.writtenBy(scope).equals(claims.get(path));
            if ((rewritten || !claims.containsKey(path)) && !sealed.contains(path)) {
                hideIfUnreviewed(path, each.getValue(), added.contains(path), rewritten);
            }
        }
        JobScope used = scope.including(named());
        // What another job has put aside must stay there for as long as this one runs.
        state.jobs().values().stream()
                .flatMap(job -> job.claims().entrySet().stream())
                .filter(claim -> claim.getValue().equals(RunningJob.ABSENT) && used.owns(claim.getKey()))
                .filter(claim -> !commit.has(claim.getKey()) && !sealed.contains(claim.getKey()))
                .forEach(claim -> claims.putIfAbsent(claim.getKey(), RunningJob.ABSENT));
    }

    private Set<String> named() {
        Seal.Contents seal = review.seal();
        return seal == null || !review.committed() ? Set.of() : seal.named();
    }

    /** Other stacks use those directories too, so what their jobs wrote, or may be writing, is left out. */
    private Map<String, FileState> inNamedDirectories() throws IOException {
        Map<String, FileState> found = new TreeMap<>();
        for (String directory : named()) {
            Replacements.inside(files.file(""), directory);
            found.putAll(files.at(directory));
        }
        long busySince = state.jobs().values().stream()
                .mapToLong(RunningJob::startedAt)
                .min()
                .orElse(Long.MAX_VALUE);
        found.entrySet()
                .removeIf(each -> state.isLeftover(each.getKey(), each.getValue())
                        || (each.getValue().changed() >= busySince && !state.isMoved(each.getKey(), each.getValue())));
        return found;
    }

    private void hideIfUnreviewed(String path, FileState file, boolean added, boolean rewritten) throws IOException {
        boolean loaded = FileNames.isInput(path);
        boolean leftover = state.isLeftover(path, file);
        boolean hide;
        if (state.isClaimed(path) && !rewritten) {
            hide = loaded;
        } else if (leftover) {
            hide = (phase != Phase.APPLY && state.leftovers().get(path).hidden()) || (loaded && review.committed());
        } else {

            hide = review.committed()
                    && (review.seal() == null ? added && (loaded || path.startsWith(Hook.DIRECTORY)) : added || loaded)
                    && !state.isApplied(path, file)
                    && !files.isState(path)
                    && !credentialFiles.matches(files.file(path));
        }
        if (hide) {
            claims.putIfAbsent(path, RunningJob.ABSENT);
            present.remove(path);
            change(path, Replacements.Content.NOTHING, !leftover);
        }
    }

    /** The job works on a copy of a lock file that the commit or the build gives, and without one that an init left. */
    private void prepareLockFile(String path) throws IOException {
        claims.put(path, RunningJob.ANY_LOCKS);
        Optional<FileState> found = FileState.of(files.file(path));
        if (found.isEmpty() || state.replaced().containsKey(path)) {
            change(path, Replacements.Content.NOTHING, false);
            return;
        }
        Path data = files.file(RepoPath.parent(path)).resolve(".terraform");
        boolean fromInit = state.isLeftover(path, found.get())
                || (Files.exists(data.resolve("providers")) && !path.contains(".terragrunt-stack/"))
                || (Files.exists(data.resolve("stackorder")) && !Files.exists(data.resolve("stackorder/.gitignore")));
        if (!commit.has(path) && (fromInit || (review.seal() != null && review.trusted()))) {
            if (fromInit) {
                state.leftovers()
                        .put(path, new CheckoutState.Leftover(found.get().signature(), true));
            }
            change(path, Replacements.Content.NOTHING, false);
        } else {
            change(
                    path,
                    target -> Files.copy(
                            replacements.original(path),
                            target,
                            LinkOption.NOFOLLOW_LINKS,
                            StandardCopyOption.COPY_ATTRIBUTES),
                    false);
        }
    }

    private void change(String path, Replacements.Content content, boolean precious) {
        changes.put(path, new Replacements.Replacement(content, precious));
    }
}
