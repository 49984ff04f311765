package io.jenkins.plugins.stackorder.scan.fetch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.tree.DirectoryTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.client.ClientEnvironment;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Fetches git repositories and parts of images into a directory. Each reference is resolved once in its life. */
@Restricted(NoExternalUse.class)
public final class SourceCache {
    private static final Duration FETCH_LIMIT = Duration.ofMinutes(10);
    private static final String IMAGE_CONTENT = "content";

    private final Path root;
    private final Path cache;
    private final ClientEnvironment clientEnvironment;
    private final Map<RemoteSource, Path> checkouts = new HashMap<>();
    private final Map<ImagePath, Path> extracted = new HashMap<>();
    private final SortedMap<String, String> revisions = new TreeMap<>();

    private record ImagePath(RemoteSource image, String path) {}

    private interface Download {
        /** Fills the directory, and gives the commit or image that it came from. */
        String into(Path directory) throws IOException;
    }

    /**
     * @param root the directory that the path of a local repository starts from
     * @param cache keeps one directory for each commit and image; several processes may share it
     */
    public SourceCache(Path root, Path cache, Map<String, String> environment) {
        this.root = root.toAbsolutePath();
        this.cache = cache.toAbsolutePath();
        this.clientEnvironment = new ClientEnvironment(environment, this.root);
    }

    /** The commit or image that each source so far stood for. */
    public SortedMap<String, String> revisions() {
        return Collections.unmodifiableSortedMap(revisions);
    }

    /** Where a path of a git repository is on this machine, as {@link #resolveInside} gives it. */
    public Path inRepository(RemoteSource origin, String path) throws IOException {
        Path top = checkouts.get(origin);
        if (top == null) {
            top = Files.isDirectory(directoryOf(origin, origin.reference(), TreePath.ROOT))
                    ? recordRevision(origin, origin.reference(), TreePath.ROOT)
                    : download(origin, TreePath.ROOT, into -> checkOut(origin, into));
            checkouts.put(origin, top);
        }
        return resolveInside(top, path, origin + "//" + path);
    }

    /** The same for a path of an image. */
    public Path inImage(RemoteSource origin, String path) throws IOException {
        ImagePath wanted = new ImagePath(origin, path);
        Path top = extracted.get(wanted);
        if (top == null) {
            top = download(origin, path, into -> extract(origin, path, into));
            extracted.put(wanted, top);
        }
        return resolveInside(top, IMAGE_CONTENT, origin + "//" + path);
    }

    /**
     * Where a path below a directory leads. The file need not exist.
     *
     * @param name what an error calls it
     * @throws DiagnosticException if it is a link out of the directory
     */
    public static Path resolveInside(Path top, String path, String name) throws IOException {
        DirectoryTree files = new DirectoryTree(top);
        Tree.Target target = new Tree(files).resolve(path);
        if (!target.inside()) {
            throw new DiagnosticException(name + " " + target.problem() + ".");
        }
        return files.locate(target.path()).normalize();
    }

    private Path directoryOf(RemoteSource origin, String revision, String path) {
        return cache.resolve(Sha256.of((origin.repository() + "\0" + revision + "\0" + path).getBytes(UTF_8))
                .substring(0, 32));
    }

    private Path recordRevision(RemoteSource origin, String revision, String path) {
        revisions.put(origin.toString(), revision);
        return directoryOf(origin, revision, path);
    }

    private Path download(RemoteSource origin, String path, Download download) throws IOException {
        Folders.createPrivate(cache);
        Path temporary = Files.createTempDirectory(cache, ".draft");
        try {
            Path target = recordRevision(origin, download.into(temporary), path);
            try {
                Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
            } catch (IOException e) {
                if (!Files.isDirectory(target)) {
                    throw e;
                }
            }
            return target;
        } catch (InterruptedIOException e) {
            throw e;
        } catch (IOException e) {
            throw new DiagnosticException(origin + " cannot be fetched. " + e.getMessage());
        } finally {
            Folders.delete(temporary);
        }
    }

    private String checkOut(RemoteSource origin, Path directory) throws IOException {
        ClientEnvironment git = clientEnvironment
                .without(List.of("GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"))
                .with(Map.of(
                        "GIT_DIR",
                        directory.resolve(".git").toString(),
                        "GIT_WORK_TREE",
                        directory.toString(),
                        "GIT_TERMINAL_PROMPT",
                        "0",
                        "GIT_ALLOW_PROTOCOL",
                        "https:http:ssh:git:file"))
                .in(directory);
        String repository = origin.repository().contains(":")
                ? origin.repository()
                : root.resolve(origin.repository()).toString();
        String reference = origin.reference().isEmpty() ? "HEAD" : origin.reference();
        git.output(FETCH_LIMIT, "git", "init", "-q", "--template=");
        String wanted = "FETCH_HEAD";
        try {
            git.output(FETCH_LIMIT, "git", "fetch", "-q", "--depth=1", "--no-tags", "--", repository, reference);
        } catch (IOException e) {
            // No server takes a shortened commit, and some take no commit at all.
            if (!reference.matches("\\p{XDigit}{7,64}")) {
                throw e;
            }
            git.output(
                    FETCH_LIMIT,
                    "git",
                    "fetch",
                    "-q",
                    "--tags",
                    "--",
                    repository,
                    "+refs/heads/*:refs/remotes/origin/*");
            wanted = reference;
        }
        String commit = git.output(FETCH_LIMIT, "git", "rev-parse", "--verify", wanted + "^{commit}");
        git.output(FETCH_LIMIT, "git", "read-tree", "--reset", "-u", commit);
        // Git leaves an empty directory for a submodule, which Terraform would take for code with no resources.
        if (Files.exists(directory.resolve(".gitmodules"))) {
            try (Stream<Path> paths = Files.walk(directory)) {
                for (Path path : paths.toList()) {
                    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)
                            && Folders.names(path).isEmpty()) {
                        Files.delete(path);
                    }
                }
            }
        }
        Folders.delete(directory.resolve(".git"));
        return commit;
    }

    /** The container is made and never started, so nothing of the image runs. */
    private String extract(RemoteSource origin, String path, Path directory) throws IOException {
        String reference = origin.reference();
        String image =
                origin.repository() + (reference.isEmpty() ? "" : (reference.contains(":") ? "@" : ":") + reference);
        // A tag may have moved. If the pull fails, the image may still be one that exists only here.
        clientEnvironment.run(FETCH_LIMIT, List.of("docker", "pull", "--quiet", image));
        String container = clientEnvironment.output(FETCH_LIMIT, "docker", "create", image, "none");
        try {
            clientEnvironment.output(
                    FETCH_LIMIT,
                    "docker",
                    "cp",
                    "--follow-link",
                    container + ":/" + path,
                    directory.resolve(IMAGE_CONTENT).toString());
            return clientEnvironment.output(FETCH_LIMIT, "docker", "inspect", "--format", "{{.Image}}", container);
        } finally {
            clientEnvironment.run(FETCH_LIMIT, List.of("docker", "rm", "--volumes", container));
        }
    }
}
