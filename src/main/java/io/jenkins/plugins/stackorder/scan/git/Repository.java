package io.jenkins.plugins.stackorder.scan.git;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.scan.StackSource;
import io.jenkins.plugins.stackorder.scan.tree.DirectoryTree;
import io.jenkins.plugins.stackorder.scan.tree.FileNames;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The git history of a directory, which may lie below the top of its work tree. Paths are relative to it. */
@Restricted(NoExternalUse.class)
public final class Repository {
    static final String DELETED = "deleted";

    private static final List<String> DEFAULT_BRANCHES = List.of(
            "refs/remotes/origin/HEAD",
            "refs/remotes/origin/main",
            "refs/remotes/origin/master",
            "refs/heads/main",
            "refs/heads/master");
    private static final Pattern REMOTE =
            Pattern.compile("(?:(?!file:)[a-z+]+://[^/]+/|[^/:]{2,}:(?!//))(?:.*/)?([^/]+/[^/]+?)(?:\\.git)?/*");

    private static final Pattern HOST = Pattern.compile("(?:[a-z+]+://)?(?:[^/@]*@)?([^/:@]{2,})[:/].*");

    /** @param edited whether it is a plain file on both sides, and so was neither added, deleted nor a link */
    public record Difference(String path, boolean edited) {}

    private final String program;
    private final Path root;
    private final Git git;

    Repository(String program, Path root) {
        this.program = program;
        this.root = root;
        git = new Git(program, root);
    }

    /** Empty outside a work tree. It does not run git, so that a directory without history needs none. */
    public static Optional<Repository> of(Path root) {
        return topLevel(root).map(top -> new Repository("git", root));
    }

    /** @throws DiagnosticException outside a work tree */
    public static Repository require(Path root) {
        return of(root).orElseThrow(() -> new DiagnosticException(root + " is not a git checkout."));
    }

    public static Optional<Path> topLevel(Path directory) {
        return Stream.iterate(directory, Objects::nonNull, Path::getParent)
                .filter(at -> Files.isRegularFile(at.resolve(".git")) || Files.exists(at.resolve(".git/HEAD")))
                .findFirst();
    }

    /** The directory that all work trees of the repository share. */
    public Path commonDirectory() throws IOException {
        return new DirectoryTree(root)
                .locate(git.require("rev-parse", "--git-common-dir"))
                .toRealPath();
    }

    /** Empty before the first commit. */
    public Optional<String> head() throws IOException {
        return commit("HEAD");
    }

    public Optional<String> commit(String revision) throws IOException {
        if (revision.isBlank() || revision.startsWith("-") || revision.startsWith("^") || revision.contains("\0")) {
            return Optional.empty();
        }
        Git.Result result = git.run("rev-parse", "--verify", "--quiet", revision + "^{commit}");
        if (result.exit() > 1) {
            // Git answers like this both for an odd revision and for a repository that it refuses to open.
            git.require("rev-parse", "--git-dir");
        }
        return result.line();
    }

    /** The {@code owner/name} of the {@code origin} remote, if that is on a server. */
    public Optional<String> origin() throws IOException {
        return git.run("config", "--get", "remote.origin.url")
                .line()
                .map(REMOTE::matcher)
                .filter(Matcher::matches)
                .map(url -> url.group(1));
    }

    /** The address of the {@code origin} remote, without credentials. */
    public Optional<String> originUrl() throws IOException {
        return git.run("config", "--get", "remote.origin.url")
                .line()
                .map(url -> url.replaceFirst("^(https?://)[^/]*@", "$1"));
    }

    /** The host of the {@code origin} remote, in lower case. Empty if that is a path. */
    public Optional<String> originHost() throws IOException {
        return originUrl()
                .filter(REMOTE.asMatchPredicate())
                .map(HOST::matcher)
                .filter(Matcher::matches)
                .map(url -> url.group(1).toLowerCase(Locale.ROOT));
    }

    /** @param base a revision, or null for the default branch */
    public String mergeBase(@CheckForNull String base) throws IOException {
        String head = head().orElseThrow(
                        () -> new DiagnosticException(
                                "This repository has no commits yet, so there is no change to look at. Commit first, or select all stacks."));
        String other = base == null ? defaultBranch() : requireCommit(base);
        Optional<String> found = git.run("merge-base", other, head).line();
        if (found.isPresent()) {
            return found.get();
        }
        String name = base == null ? "the default branch" : '"' + base + '"';
        throw new DiagnosticException(
                isShallow()
                        ? "This clone is shallow and ends before the commit that HEAD shares with " + name
                                + ". Run \"git fetch --unshallow\", or turn off shallow cloning in the checkout."
                        : "HEAD shares no commit with " + name + ". Give a base that this branch was made from.");
    }

    /** The merge base of HEAD and a commit, if the clone has one. */
    public Optional<String> sharedCommit(String commit) throws IOException {
        return git.run("merge-base", commit, "HEAD").line();
    }

    /** Those of HEAD's history that are not in this commit's. */
    public List<String> commitsSince(String commit) throws IOException {
        return git.require("rev-list", commit + "..HEAD", "--").lines().toList();
    }

    /** Whether a commit is in the history of a revision. False if the clone lacks the commit. */
    public boolean isAncestor(String commit, String revision) throws IOException {
        return git.run("merge-base", "--is-ancestor", commit, revision).exit() == 0;
    }

    /** The commit before the last one that deleted something at or below a path. */
    public Optional<String> beforeDeletionOf(String path) throws IOException {
        Optional<String> deletion = git.run(
                        "--literal-pathspecs",
                        "log",
                        "-1",
                        "--no-show-signature",
                        "--no-renames",
                        "--diff-filter=D",
                        "--format=%H",
                        "HEAD",
                        "--",
                        path)
                .line()
                .filter(sha -> !sha.isEmpty());
        return deletion.isPresent() ? commit(deletion.get() + "~1") : deletion;
    }

    public boolean isShallow() throws IOException {
        return git.require("rev-parse", "--is-shallow-repository").equals("true");
    }

    /** The tip of the default branch, if this clone knows which that is. */
    public Optional<String> defaultCommit() throws IOException {
        Optional<String> branch = defaultRef();
        return branch.isPresent() ? commit(branch.get()) : branch;
    }

    /** Its full name. */
    public Optional<String> defaultRef() throws IOException {
        Map<String, String> found = new HashMap<>();
        for (String line : git.require(Stream.concat(
                                Stream.of("for-each-ref", "--format=%(refname) %(symref)"), DEFAULT_BRANCHES.stream())
                        .toArray(String[]::new))
                .lines()
                .toList()) {
            String[] nameAndTarget = line.split(" ");
            found.put(nameAndTarget[0], nameAndTarget[nameAndTarget.length - 1]);
        }
        return DEFAULT_BRANCHES.stream()
                .filter(found::containsKey)
                .map(found::get)
                .findFirst();
    }

    public String defaultBranch() throws IOException {
        return defaultCommit()
                .orElseThrow(
                        () -> new DiagnosticException(
                                "The default branch is not known: this clone has no origin/HEAD, main or master."
                                        + " Give the base to compare with, or fetch the branch and run \"git remote set-head origin --auto\"."));
    }

    /** A build's clone often has a branch only as {@code origin/<name>}. */
    private String requireCommit(String base) throws IOException {
        Optional<String> commit = commit(base);
        if (commit.isEmpty()) {
            commit = commit("refs/remotes/origin/" + base);
        }
        if (commit.isPresent()) {
            return commit.get();
        }
        List<String> known =
                git.require("for-each-ref", "--format=%(refname:short)").lines().toList();
        throw new DiagnosticException("The base \"" + base + "\" is no branch, tag or commit of this clone."
                + Suggestions.didYouMean(base, known)
                + (isShallow()
                        ? " The clone is shallow: run \"git fetch --unshallow\" and fetch the base."
                        : " Check the name, or fetch it first."));
    }

    /** What the commits from {@code commit} to HEAD changed. A rename gives both names. */
    public List<Difference> differences(String commit) throws IOException {
        List<String> fields = git.fields(
                "diff-tree",
                "-r",
                "-z",
                "--no-renames",
                "--relative",
                "--ignore-submodules=none",
                commit,
                "HEAD",
                "--");
        List<Difference> differences = new ArrayList<>();
        for (int i = 0; i + 1 < fields.size(); i += 2) {
            String modes = fields.get(i);
            differences.add(new Difference(fields.get(i + 1), modes.startsWith(":100") && modes.startsWith("100", 8)));
        }
        return differences;
    }

    public record Rename(String from, String to) {}

    /** The files that the commits since this one have renamed, oldest first. None if the clone lacks the commit. */
    public List<Rename> renamesSince(String revision) throws IOException {
        Optional<String> commit = commit(revision);
        List<String> fields = commit.isEmpty()
                ? List.of()
                : git.fields(
                        "log",
                        "--reverse",
                        "--topo-order",
                        "--no-show-signature",
                        "--format=",
                        "-z",
                        "--relative",
                        "--name-status",
                        "-M",
                        "--diff-filter=R",
                        commit.get() + "..HEAD",
                        "--");
        List<Rename> renames = new ArrayList<>();
        for (int i = 0; i + 2 < fields.size(); i += 3) {
            renames.add(new Rename(fields.get(i + 1), fields.get(i + 2)));
        }
        return renames;
    }

    /** The files at or below these paths that git tracks. */
    public List<String> tracked(List<String> paths) throws IOException {
        return git.fields(Stream.concat(Stream.of("--literal-pathspecs", "ls-files", "-z", "--"), paths.stream())
                .toArray(String[]::new));
    }

    /** The files that git does not track, ignored or not, and that match a pattern whose {@code *} spans directories. */
    public List<String> untracked(String pattern) throws IOException {
        return git.fields("ls-files", "-z", "--others", "--", pattern);
    }

    /** The last commits up to HEAD that have changed a file at or below these paths, the newest first. */
    public List<String> lastChanges(List<String> paths, int most) throws IOException {
        return git.require(Stream.concat(
                                Stream.of("--literal-pathspecs", "rev-list", "--max-count=" + most, "HEAD", "--"),
                                paths.stream())
                        .toArray(String[]::new))
                .lines()
                .toList();
    }

    /** The parents of HEAD, in order. */
    public List<String> parents() throws IOException {
        return git.require("rev-parse", "HEAD^@").lines().toList();
    }

    /** Checks a commit out into a new directory, which borrows this repository's objects. */
    public void checkOut(String commit, Path directory) throws IOException {
        git.require("clone", "--quiet", "--shared", "--no-checkout", ".", directory.toString());
        Git clone = new Git(program, directory);
        // The clone of a shallow repository shares no objects, and gets only its branches.
        if (clone.run("cat-file", "-e", requireCommit(commit)).exit() != 0) {
            clone.require("fetch", "--quiet", "--depth=1", "origin", requireCommit(commit));
        }
        clone.require("checkout", "--quiet", "--detach", requireCommit(commit));
    }

    public CommitTree tree(String commit) throws IOException {
        return new CommitTree(git, commit);
    }

    /** Whether git is told to ignore the whole directory, and so sees no change in it. */
    public boolean ignoresRoot() throws IOException {
        return !Files.exists(root.resolve(".git"))
                && git.run("check-ignore", "--quiet", ".").exit() == 0;
    }

    /** Empty for a clean tree, else a digest of changed tracked files and of untracked inputs. */
    public String uncommittedDigest() throws IOException {
        SortedMap<String, String> digests = uncommittedFiles();
        return digests.isEmpty() ? "" : Sha256.of(digests);
    }

    SortedMap<String, String> uncommittedFiles() throws IOException {
        int prefix = git.require("rev-parse", "--show-prefix").length();
        SortedMap<String, String> digests = new TreeMap<>();
        for (String entry : git.fields(
                "status",
                "--porcelain",
                "-z",
                "--no-renames",
                "--untracked-files=all",
                "--ignore-submodules=untracked",
                "--",
                ".")) {
            String path = entry.substring(Math.min(entry.length(), 3 + prefix));
            boolean counts =
                    !entry.startsWith("??") || StackSource.isInput(path) || path.startsWith(".stackorder/hooks/");
            if (counts && !FileNames.isWrittenByTool(path)) {
                digest(path).ifPresent(digest -> digests.put(path, digest));
            }
        }
        return digests;
    }

    private Optional<String> digest(String path) throws IOException {
        DirectoryTree files = new DirectoryTree(root);
        Path file = files.locate(path);
        if (Files.isSymbolicLink(file)) {
            return Optional.of("link " + files.linkTarget(path));
        }
        if (Files.isRegularFile(file)) {
            return Optional.of(Sha256.of(file) + (Files.isExecutable(file) ? " executable" : ""));
        }
        if (path.isEmpty() || !Files.exists(file.resolve(".git"))) {
            return Optional.of(DELETED);
        }
        Repository submodule = new Repository(program, file);
        String head = submodule.head().orElse("");
        String changes = submodule.uncommittedDigest();
        boolean moved = !git.run("rev-parse", "--verify", "--quiet", "HEAD:./" + path)
                .line()
                .equals(Optional.of(head));
        return moved || !changes.isEmpty() ? Optional.of(head + " " + changes) : Optional.empty();
    }
}
