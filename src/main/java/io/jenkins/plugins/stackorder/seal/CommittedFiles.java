package io.jenkins.plugins.stackorder.seal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.scan.StackSource;
import io.jenkins.plugins.stackorder.scan.git.WorkTree;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.RecentCache;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The files of a checkout's commit. They are listed once for each run, and not for each job. */
final class CommittedFiles {
    private static final int REMEMBERED = 8;
    private static final RecentCache<String, CommittedFiles> RECENT = new RecentCache<>(REMEMBERED, files -> 1);

    private final WorkTree git;
    private final Path stateDirectory;
    private final String tree;

    private final Map<String, WorkTree.Blob> blobs;
    private final Map<String, List<String>> byDirectory = new HashMap<>();
    private final Set<String> codeDirectories = new HashSet<>();
    private final DirectoryListings listings;
    private Set<String> modified = Set.of();
    private long modifiedAt;

    private CommittedFiles(Path root) throws IOException {
        git = new WorkTree(root);
        listings = new DirectoryListings(root, this);
        stateDirectory = git.gitDirectory()
                .resolve("stackorder-checkout")
                .resolve(Sha256.of(Utf8Path.text(root).getBytes(UTF_8)).substring(0, 16));
        Folders.createPrivate(stateDirectory);

        tree = git.treeId();
        blobs = git.committed();
        for (String path : blobs.keySet()) {
            String directory = RepoPath.parent(path);
            byDirectory.computeIfAbsent(directory, name -> new ArrayList<>()).add(path);
            if (StackSource.isCode(path)) {
                codeDirectories.add(directory);
            }
            RepoPath.selfAndAncestors(directory)
                    .forEach(above -> byDirectory.computeIfAbsent(RepoPath.parent(above), name -> new ArrayList<>()));
        }
    }

    /** Synchronized, so that jobs which start together list the files once. */
    static synchronized CommittedFiles of(Path root, String run) throws IOException {
        String key = run + " " + root;
        Optional<CommittedFiles> known = RECENT.find(key).filter(files -> Files.isDirectory(files.stateDirectory));
        if (known.isPresent()) {
            return known.get();
        }
        CommittedFiles listed = new CommittedFiles(root);
        RECENT.put(key, listed);
        return listed;
    }

    DirectoryListings listings() {
        return listings;
    }

    WorkTree git() {
        return git;
    }

    /** Where the jobs of this checkout keep what they share. Git's directory is safe from a clean-up. */
    Path stateDirectory() {
        return stateDirectory;
    }

    String tree() {
        return tree;
    }

    long now() throws IOException {
        return FileState.now(stateDirectory.resolve("clock"));
    }

    Optional<WorkTree.Blob> blob(String path) {
        return Optional.ofNullable(blobs.get(path));
    }

    /** Git's id of the file, or empty if it is not committed. */
    String id(String path) {
        return blob(path).map(WorkTree.Blob::id).orElse("");
    }

    boolean has(String path) {
        return blobs.containsKey(path);
    }

    boolean hasDirectory(String path) {
        return byDirectory.containsKey(path);
    }

    /** Whether the directory is that of a stack or a module. */
    boolean hasCodeIn(String directory) {
        return codeDirectories.contains(directory);
    }

    /** The committed files in those of these directories that it has. */
    Stream<String> in(Collection<String> directories) {
        return directories.stream().flatMap(directory -> byDirectory.getOrDefault(directory, List.of()).stream());
    }

    /** The paths that differ from the commit now. */
    synchronized Set<String> modified() throws IOException {
        modifiedAt = now();
        modified = git.modified();
        return modified;
    }

    /** The same, for a caller who knows that none of its own files has changed after {@code lastChange}. */
    synchronized Set<String> modified(long lastChange) throws IOException {
        return lastChange < modifiedAt ? modified : modified();
    }
}
