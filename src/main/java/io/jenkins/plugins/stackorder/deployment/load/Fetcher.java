package io.jenkins.plugins.stackorder.deployment.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.config.YamlFile;
import io.jenkins.plugins.stackorder.deployment.Place;
import io.jenkins.plugins.stackorder.deployment.Script;
import io.jenkins.plugins.stackorder.deployment.client.Machine;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.diagnostic.Sha256;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.scan.tree.DirectoryTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.tool.Folders;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/** Fetches and generates sources, on the machine with the checkout. Each reference is resolved once in its life. */
public final class Fetcher implements Sources {
    private static final Duration FETCH_LIMIT = Duration.ofMinutes(10);
    private static final Duration SCRIPT_LIMIT = Duration.ofMinutes(2);
    private static final String IMAGE_CONTENT = "content";

    private final Path root;
    private final Path cache;
    private final Machine machine;
    private final Map<Place, Path> fetched = new HashMap<>();
    private final SortedMap<String, String> revisions = new TreeMap<>();

    private interface Download {
        /** Fills the directory, and gives the commit or image that it came from. */
        String into(Path directory) throws IOException;
    }

    /** @param cache keeps one directory for each commit and image; several processes may share it */
    public Fetcher(Path root, Path cache, Map<String, String> environment) {
        this.root = root.toAbsolutePath();
        this.cache = cache.toAbsolutePath();
        this.machine = new Machine(environment, this.root);
    }

    /** The commit or image that each origin so far stood for. */
    public SortedMap<String, String> revisions() {
        return Collections.unmodifiableSortedMap(revisions);
    }

    /**
     * Where a place is on this machine. It need not exist.
     *
     * @throws DiagnosticException if it cannot be fetched, or is a link out of what was fetched
     */
    public Path locate(Place place) throws IOException {
        DirectoryTree files = new DirectoryTree(top(place));
        Tree.Target target = new Tree(files).resolve(inside(place));
        if (!target.inside()) {
            throw new DiagnosticException(place + " " + target.problem() + ".");
        }
        return files.locate(target.path()).normalize();
    }

    @Override
    public Optional<byte[]> read(Place file) throws IOException {
        Path path = locate(file);
        if (!Files.isRegularFile(path)) {
            throw new DiagnosticException(file + " is no file. Check the path and the reference.");
        }
        try (InputStream in = Files.newInputStream(path)) {
            return Optional.of(in.readNBytes(YamlFile.MAX_BYTES + 1));
        }
    }

    @Override
    public Optional<byte[]> generate(String workRoot, String script, String reference) throws IOException {
        Machine.Result result = machine.in(locate(Place.local(workRoot)))
                .with(Map.of("STACKORDER_REFERENCE", reference))
                .run(SCRIPT_LIMIT, Script.command(locate(Place.local(script))));
        if (result.exit() != 0) {
            throw new DiagnosticException(
                    (script + " failed with exit code " + result.exit() + ". " + result.complaint()).strip());
        }
        return Optional.of(result.out());
    }

    private static String inside(Place place) {
        Place.Origin origin = place.origin();
        return origin != null && origin.type() == Place.Type.IMAGE ? IMAGE_CONTENT : place.path();
    }

    private Path top(Place place) throws IOException {
        Place.Origin origin = place.origin();
        if (origin == null) {
            return root;
        }
        boolean git = origin.type() == Place.Type.GITOPS;
        Place unit = git ? new Place(origin, TreePath.ROOT) : place;
        Path known = fetched.get(unit);
        if (known == null) {
            known = git && Files.isDirectory(shelf(origin.reference(), unit))
                    ? remember(origin, origin.reference(), unit)
                    : download(
                            origin,
                            unit,
                            git ? into -> checkOut(origin, into) : into -> extract(origin, place.path(), into));
            fetched.put(unit, known);
        }
        return known;
    }

    private Path shelf(String revision, Place unit) {
        String repository = Objects.requireNonNull(unit.origin()).repository();
        return cache.resolve(Sha256.of((repository + "\0" + revision + "\0" + unit.path()).getBytes(UTF_8))
                .substring(0, 32));
    }

    private Path remember(Place.Origin origin, String revision, Place unit) {
        revisions.put(origin.toString(), revision);
        return shelf(revision, unit);
    }

    private Path download(Place.Origin origin, Place unit, Download download) throws IOException {
        Folders.createPrivate(cache);
        Path draft = Files.createTempDirectory(cache, ".draft");
        try {
            Path target = remember(origin, download.into(draft), unit);
            try {
                Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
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
            Folders.delete(draft);
        }
    }

    private String checkOut(Place.Origin origin, Path directory) throws IOException {
        Machine git = machine.without(List.of("GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"))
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
        Folders.delete(directory.resolve(".git"));
        return commit;
    }

    /** The container is made and never started, so nothing of the image runs. */
    private String extract(Place.Origin origin, String path, Path directory) throws IOException {
        String reference = origin.reference();
        String image =
                origin.repository() + (reference.isEmpty() ? "" : (reference.contains(":") ? "@" : ":") + reference);
        // A tag may have moved. If the pull fails, the image may still be one that exists only here.
        machine.run(FETCH_LIMIT, List.of("docker", "pull", "--quiet", image));
        String container = machine.output(FETCH_LIMIT, "docker", "create", image, "none");
        try {
            machine.output(
                    FETCH_LIMIT,
                    "docker",
                    "cp",
                    "--follow-link",
                    container + ":/" + path,
                    directory.resolve(IMAGE_CONTENT).toString());
            return machine.output(FETCH_LIMIT, "docker", "inspect", "--format", "{{.Image}}", container);
        } finally {
            machine.run(FETCH_LIMIT, List.of("docker", "rm", "--volumes", container));
        }
    }
}
