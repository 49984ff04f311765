package io.jenkins.plugins.stackorder.pullrequest.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.config.ProjectsFile;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.pullrequest.host.Blob;
import io.jenkins.plugins.stackorder.pullrequest.host.FailureKind;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.host.Trees;
import io.jenkins.plugins.stackorder.scan.CommitScan;
import io.jenkins.plugins.stackorder.scan.Fingerprints;
import io.jenkins.plugins.stackorder.scan.Scan;
import io.jenkins.plugins.stackorder.scan.StackSource;
import io.jenkins.plugins.stackorder.scan.tree.Overlay;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A repository's commits, read through the API. Differences come from whole trees, so no list of files is capped. */
@Restricted(NoExternalUse.class)
public final class Commits {
    private static final int ARCHIVE_THRESHOLD_FILES = 50;

    /** An archive's files are held in memory. */
    private static final long MAX_ARCHIVE_BYTES = 64L * 1024 * 1024;

    private final RepositoryClient client;
    private final Trees trees;
    private final CommitCache cache;
    private final LearntEdgesSource learnt;

    public interface LearntEdgesSource {
        LearntEdges read() throws IOException;
    }

    /** Its graphs have only the edges that the code gives. */
    public Commits(RepositoryClient client, CommitCache cache) {
        this(client, cache, () -> LearntEdges.NONE);
    }

    public Commits(RepositoryClient client, CommitCache cache, LearntEdgesSource learnt) {
        this.learnt = learnt;
        this.client = client;
        this.trees = client.trees();
        this.cache = cache;
    }

    interface SnapshotFunction<T> {
        T apply(CommitScan commitScan);
    }

    public RepositoryClient client() {
        return client;
    }

    SortedMap<String, Blob> files(String commit) throws IOException {
        return cache.listings.get(commit, () -> trees.files(commit));
    }

    /** A commit's files that have one of these names, in any directory. */
    public Map<String, Blob> filesNamed(String commit, Set<String> names) throws IOException {
        Map<String, Blob> named = new TreeMap<>(files(commit));
        named.keySet().removeIf(path -> !names.contains(path.substring(path.lastIndexOf('/') + 1)));
        return named;
    }

    byte[] content(Blob blob) throws IOException {
        return cache.blobs.get(blob.sha(), () -> trees.blob(blob.sha()));
    }

    /** @throws DiagnosticException if the commit's configuration is not valid */
    Scan scan(String commit) throws IOException {
        return cache.scans
                .get(
                        commit,
                        () -> withSnapshot(
                                commit,
                                files(commit),
                                commitScan -> new CommitCache.Scanned(commitScan.scan(), commitScan.bytes())))
                .scan()
                .with(learntEdges());
    }

    /** They change while a commit does not, so no cached scan has them. */
    LearntEdges learntEdges() throws IOException {
        return learnt.read();
    }

    Optional<Scan> scanIfValid(String commit) throws IOException {
        try {
            return Optional.of(scan(commit));
        } catch (DiagnosticException e) {
            return Optional.empty();
        }
    }

    /** The content of each of a commit's stacks, by key; nothing if its configuration is not valid. */
    public Optional<Map<String, Fingerprint>> fingerprints(String commit) throws IOException {
        SortedMap<String, String> ids = new TreeMap<>();
        files(commit)
                .forEach((path, blob) ->
                        ids.put(path, blob.mode() + (blob.isSubmodule() ? " commit " : " blob ") + blob.sha()));
        return scanIfValid(commit)
                .map(scan -> scan.graph().stacks().stream()
                        .collect(Collectors.toMap(Stack::key, Fingerprints.listed(scan, ids)::of)));
    }

    /** The commit's {@code projects.yml}. An invalid one names nothing. */
    public ProjectsFile projects(String commit) throws IOException {
        return files(commit).containsKey(ProjectsFile.FILE_NAME)
                ? scanIfValid(commit).map(scan -> scan.config().projects()).orElse(ProjectsFile.NONE)
                : ProjectsFile.NONE;
    }

    /** The scanner only warns of a file that it cannot read. Here that would drop rules, so it is an error. */
    <T> T withSnapshot(String commit, SortedMap<String, Blob> files, SnapshotFunction<T> function) throws IOException {
        return withSnapshot(commit, files, Map.of(), function);
    }

    /** @param replaced texts that replace some of the files, by path */
    <T> T withSnapshot(
            String commit, SortedMap<String, Blob> files, Map<String, String> replaced, SnapshotFunction<T> function)
            throws IOException {
        prefetch(commit, files);
        RemoteTree tree = new RemoteTree(this, files);
        try {
            T answer = function.apply(new CommitScan(new Overlay(tree, replaced), client.name(), commit));
            tree.throwIfReadFailed();
            return answer;
        } catch (DiagnosticException e) {
            tree.throwIfReadFailed();
            throw e;
        }
    }

    /**
     * Downloads one archive instead of thousands of files. Each is cached under its own hash, so an altered one is
     * never used.
     */
    private void prefetch(String commit, Map<String, Blob> files) throws IOException {
        Set<String> missing = files.entrySet().stream()
                .filter(file -> (StackSource.isInput(file.getKey())
                                || StackSource.all().stream().anyMatch(source -> source.examines(file.getKey())))
                        && cache.blobs.find(file.getValue().sha()).isEmpty())
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        if (missing.size() > ARCHIVE_THRESHOLD_FILES
                && files.values().stream().mapToLong(Blob::size).sum() < MAX_ARCHIVE_BYTES) {
            try {
                trees.readArchive(commit, missing::contains, bytes -> cache.blobs.put(blobSha(bytes), bytes));
            } catch (IOException e) {
                // Archives come from another host, which a firewall may block. The files are then read one by one.
                if (client.classify(e) == FailureKind.RATE_LIMIT) {
                    throw e;
                }
            }
        }
    }

    private static String blobSha(byte[] content) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-1");
            digest.update(("blob " + content.length + "\0").getBytes(UTF_8));
            return HexFormat.of().formatHex(digest.digest(content));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java platform has SHA-1", e);
        }
    }

    static List<String> differingPaths(Map<String, Blob> before, Map<String, Blob> after) {
        return Stream.concat(before.keySet().stream(), after.keySet().stream())
                .filter(path -> !Objects.equals(before.get(path), after.get(path)))
                .distinct()
                .sorted()
                .toList();
    }

    public Optional<Graph> graphIfValid(String commit) throws IOException {
        return scanIfValid(commit).map(Scan::graph);
    }
}
