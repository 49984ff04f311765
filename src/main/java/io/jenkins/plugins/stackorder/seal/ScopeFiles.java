package io.jenkins.plugins.stackorder.seal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.scan.git.WorkTree;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Lists the files of a job's scope, without those that are never sealed. */
final class ScopeFiles {
    private static final Set<String> CACHES = Set.of(".git", ".terraform", ".terragrunt-cache", ".infracost");
    /** Too large to look through for every job, unless its stack has or names them. */
    private static final Set<String> DEPENDENCIES = Set.of("node_modules", ".venv", "venv", ".gradle", ".m2", ".cache");

    private static final Pattern CREDENTIALS = Pattern.compile(
            "(?i)(.*[._-])?(credentials?|creds|kubeconfig|token|netrc|npmrc|terraformrc|tfrc)(\\.(json|ya?ml|txt))?"
                    + "|id_(rsa|ed25519|ecdsa)");
    private static final Pattern STATE = Pattern.compile("(?s)\\s*\\{(?=.*\"serial\"\\s*:)(?=.*\"lineage\"\\s*:).*");
    private static final int STATE_HEAD = 512;

    private final Path root;
    private final JobScope scope;
    private final CommittedFiles commit;
    private final Set<String> excluded = new HashSet<>();
    private final Set<String> ancestors = new HashSet<>();

    ScopeFiles(Path root, JobScope scope, CommittedFiles commit) throws IOException {
        this.root = root;
        this.scope = scope;
        this.commit = commit;
        for (String text : scope.foreign()) {
            Path path = Utf8Path.of(text);
            if (Files.exists(path) && path.toRealPath().startsWith(root)) {
                excluded.add(Utf8Path.text(root.relativize(path.toRealPath())));
            }
        }
        for (String directory : scope.directories()) {
            RepoPath.selfAndAncestors(directory).forEach(ancestors::add);
        }
    }

    Path file(String path) {
        return root.resolve(Utf8Path.of(path));
    }

    /** Those in the directories of the stack and its modules. */
    Map<String, FileState> own() throws IOException {
        Map<String, FileState> files = new TreeMap<>();
        for (String directory : scope.directories()) {
            FileState.walk(
                    root,
                    directory,
                    path -> isSkipped(path)
                            || (directory.isEmpty() && path.contains("/"))
                            || isOtherCodeDirectory(path),
                    files);
        }
        return files;
    }

    /** Those, and the files of the common area. */
    Map<String, FileState> all() throws IOException {
        Map<String, FileState> files = new TreeMap<>();
        FileState.walk(
                root,
                "",
                this::names,
                path -> isOtherCodeDirectory(path) || isSkipped(path) || isDependencies(path),
                files);
        return files;
    }

    /** With the directories of this job's stack and modules, which the shared listing may lack. */
    private List<String> names(String directory) throws IOException {
        Set<String> names = new TreeSet<>(commit.listings().names(directory));
        if (!names.isEmpty()) {
            ancestors.stream()
                    .filter(path -> RepoPath.parent(path).equals(directory))
                    .forEach(path -> names.add(RepoPath.name(path)));
        }
        return List.copyOf(names);
    }

    private boolean isDependencies(String path) {
        return holdsDependencies(path) && !scope.owns(path);
    }

    static boolean holdsDependencies(String path) {
        return DEPENDENCIES.contains(RepoPath.name(path));
    }

    /** Those of the paths that are in the checkout, and the places in it to which links lead them. */
    Set<String> withLinkTargets(Collection<String> paths) throws IOException {
        Set<String> all = new HashSet<>(paths);
        all.removeIf(RepoPath::escapesRoot);
        for (String path : List.copyOf(all)) {
            Path real = Files.exists(file(path)) ? file(path).toRealPath() : root;
            if (real.startsWith(root) && !real.equals(root)) {
                all.add(Utf8Path.text(root.relativize(real)));
            }
        }
        all.removeAll(ancestors);
        return all;
    }

    /** Whether none of its parent directories is a link or skipped. */
    boolean isDirectlyReachable(String path) {
        return RepoPath.selfAndAncestors(RepoPath.parent(path))
                .noneMatch(way -> Files.isSymbolicLink(file(way)) || isSkipped(way));
    }

    /** Those of these files that lie in a submodule which does not ignore them. */
    Set<String> inSubmodules(Collection<String> paths) throws IOException {
        Set<String> submodules = paths.stream()
                .flatMap(path -> RepoPath.selfAndAncestors(RepoPath.parent(path)))
                .distinct()
                .filter(way -> !commit.hasDirectory(way) && Files.isRegularFile(file(way + "/.git")))
                .collect(Collectors.toSet());
        Set<String> found = new HashSet<>();
        for (String submodule : submodules) {
            new WorkTree(file(submodule)).notIgnored().forEach(path -> found.add(submodule + "/" + path));
        }
        found.retainAll(new HashSet<>(paths));
        return found;
    }

    /** A file, or all that is below a directory. */
    Map<String, FileState> at(String path) throws IOException {
        Map<String, FileState> files = new TreeMap<>();
        Optional<FileState> state =
                isSkipped(path) || isOtherCodeDirectory(path) ? Optional.empty() : FileState.of(file(path));
        if (state.isPresent() && state.get().isDirectory()) {
            FileState.walk(root, path, below -> isSkipped(below) || isOtherCodeDirectory(below), files);
        } else {
            state.ifPresent(found -> files.put(path, found));
        }
        return files;
    }

    private boolean isOtherCodeDirectory(String path) {
        return (commit.hasCodeIn(path) || RepoPath.name(path).equals(".terragrunt-stack")) && !ancestors.contains(path);
    }

    /** Whether its name or location keeps it out of every seal. Jenkins keeps bound credentials in {@code @tmp}. */
    boolean isSkipped(String path) {
        String name = RepoPath.name(path);
        if (CACHES.contains(name) || FileNames.isWrittenByTool(path) || name.startsWith(Tree.WORK_COPY)) {
            return true;
        }
        return !commit.has(path)
                && !commit.hasDirectory(path)
                && (excluded.contains(path)
                        || name.endsWith(".log")
                        || name.endsWith("@tmp")
                        || name.endsWith(Replacements.SAVED)
                        || name.startsWith(".terraform.lock.hcl")
                        || (isNearCommitted(path)
                                && CREDENTIALS.matcher(name).matches()
                                && !Files.isDirectory(file(path))));
    }

    /**
     * Whether it is at most one directory below a committed directory, and so not deep inside built or installed files.
     */
    boolean isNearCommitted(String path) {
        return commit.hasDirectory(RepoPath.parent(RepoPath.parent(path)));
    }

    /** A local state may have any name. */
    boolean isState(String path) throws IOException {
        if (!Files.isRegularFile(file(path), LinkOption.NOFOLLOW_LINKS) || !Files.isReadable(file(path))) {
            return false;
        }
        try (InputStream in = Files.newInputStream(file(path))) {
            return STATE.matcher(new String(in.readNBytes(STATE_HEAD), UTF_8)).matches();
        } catch (NoSuchFileException gone) {
            return false;
        }
    }
}
