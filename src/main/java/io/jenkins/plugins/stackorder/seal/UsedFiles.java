package io.jenkins.plugins.stackorder.seal;

import io.jenkins.plugins.stackorder.job.Hook;
import io.jenkins.plugins.stackorder.job.ProviderCache;
import io.jenkins.plugins.stackorder.scan.git.WorkTree;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The files of a checkout that a plan used, committed or not. Their digest is the same in every clone that has them.
 *
 * @param directories those of the stack and its local modules
 * @param named the files and directories elsewhere that it names
 * @param written the files that the plan itself wrote, which its seal restores
 */
@Restricted(NoExternalUse.class)
public record UsedFiles(Set<String> directories, Set<String> named, Set<String> written) {
    /** By these a version manager chooses the tool. */
    private static final List<String> VERSION_FILES =
            List.of(".terraform-version", ".opentofu-version", ".tool-versions", "mise.toml", ".mise.toml");

    /** Empty if the plan changed its own inputs, or used files that a later commit's apply would not verify. */
    public static Optional<UsedFiles> of(JobScope scope, Seal.Contents seal, Set<String> named) {
        List<SealedFile> written = seal.files().stream()
                .filter(file -> file.origin() == SealedFile.Origin.PLAN)
                .toList();
        if (!seal.linked().isEmpty()
                || written.stream().anyMatch(file -> !file.blob().isEmpty() || FileNames.isInput(file.path()))) {
            return Optional.empty();
        }
        Set<String> paths = new TreeSet<>(named);
        paths.addAll(seal.named());
        paths.add(Hook.DIRECTORY);
        return Optional.of(new UsedFiles(
                scope.directories(),
                paths,
                written.stream().map(SealedFile::path).collect(Collectors.toSet())));
    }

    /**
     * @param run names the listing of the commit, which is made once for each name
     * @param foreign see {@link JobScope}
     */
    public static List<String> digests(Path checkout, String run, Set<String> foreign, List<UsedFiles> all)
            throws IOException {
        Path root = checkout.toRealPath();
        CommittedFiles commit = CommittedFiles.of(root, run);
        return CheckoutState.change(commit.stateDirectory(), state -> {
            List<String> digests = new ArrayList<>();
            for (UsedFiles used : all) {
                JobScope scope = new JobScope("", run, used.directories, Set.of(), "", false, foreign);
                digests.add(used.digest(new ScopeFiles(root, scope, commit), commit, state));
            }
            return digests;
        });
    }

    private String digest(ScopeFiles files, CommittedFiles commit, CheckoutState state) throws IOException {
        Map<String, FileState> found = files.own();
        for (String path : named) {
            found.putAll(files.at(path));
        }
        for (String path : versionFiles()) {
            FileState.of(files.file(path)).ifPresent(file -> found.put(path, file));
        }
        found.entrySet()
                .removeIf(each -> each.getValue().isDirectory()
                        || written.contains(each.getKey())
                        || (state.isLeftover(each.getKey(), each.getValue())
                                && state.leftovers().get(each.getKey()).hidden()));
        Set<String> modified = commit.modified(
                found.values().stream().mapToLong(FileState::changed).max().orElse(0));
        SortedMap<String, String> contents = new TreeMap<>();
        for (Map.Entry<String, FileState> each : found.entrySet()) {
            String path = each.getKey();
            Optional<WorkTree.Blob> blob = commit.blob(path)
                    .filter(same -> !modified.contains(path) && each.getValue().kind() == SealedFile.Kind.FILE);
            if (blob.isPresent()) {
                contents.put(path, blob.get().mode() + " " + blob.get().id());
            } else if (!files.isState(path)) {
                contents.put(path, contentOf(files.file(path)));
            }
        }
        // A running job has a copy of the lock file, which its init may have changed.
        Replacements replacements = new Replacements(files.file(""), commit.stateDirectory(), state);
        for (String directory : directories) {
            String path = RepoPath.clean("./" + directory + "/" + ProviderCache.LOCK_FILE);
            contents.put(
                    path,
                    contentOf(state.replaced().containsKey(path) ? replacements.original(path) : files.file(path)));
        }
        return Sha256.of(contents);
    }

    private Set<String> versionFiles() {
        return Stream.concat(Stream.of(""), directories.stream().flatMap(RepoPath::selfAndAncestors))
                .flatMap(directory -> VERSION_FILES.stream().map(name -> RepoPath.clean("./" + directory + "/" + name)))
                .collect(Collectors.toSet());
    }

    /** The SHA-256 of a file that can be read; else empty. */
    public static String contentOf(Path file) throws IOException {
        return Files.isRegularFile(file) && Files.isReadable(file) ? Sha256.of(file) : "";
    }
}
