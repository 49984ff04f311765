package io.jenkins.plugins.stackorder.policy;

import io.jenkins.plugins.stackorder.config.PolicyChecks;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The files that the policy checks' settings name, as the default branch has them.
 *
 * @param files by path from the repository root
 * @param problems for each policy check whose files could not be read, why
 * @param scripts those of the shell commands, by path from the repository root
 */
@Restricted(NoExternalUse.class)
public record PolicyFiles(
        Map<String, byte[]> files,
        Map<String, String> problems,
        @MayBeAbsent Map<String, byte[]> scripts) {
    public static final PolicyFiles NONE = new PolicyFiles(Map.of(), Map.of(), Map.of());

    static final int MOST_FILES = 2000;
    static final int MOST_BYTES = 8 * 1024 * 1024;
    private static final int DEEPEST = 32;
    private static final String STORE_NAME = "gates";

    public PolicyFiles {
        scripts = Objects.requireNonNullElse(scripts, Map.of());
    }

    /** A missing file breaks only its own policy check, so that the change which repairs it can be merged. */
    public static PolicyFiles read(PolicyChecks checks, Tree tree) {
        Map<String, byte[]> files = new TreeMap<>();
        Map<String, String> problems = new TreeMap<>();
        Map<String, byte[]> scripts = new TreeMap<>();
        for (String check : checks.active().keySet()) {
            Collector collector = new Collector(tree);
            try {
                boolean optional = checks.active().get(check) == PolicyChecks.Strictness.IF_INSTALLED;
                checks.paths(check).stream()
                        .filter(path -> !optional || tree.resolve(path).status() == Tree.Status.DIRECTORY)
                        .forEach(collector::require);
                files.putAll(collector.files);
                checks.commands().stream()
                        .filter(command -> command.name().equals(check))
                        .forEach(command -> scripts.putAll(StepScripts.of(command.run(), tree)));
            } catch (DiagnosticException e) {
                problems.put(check, e.getMessage());
            }
        }
        return new PolicyFiles(files, problems, scripts);
    }

    private static final class Collector {
        private final Tree tree;
        private final Map<String, byte[]> files = new TreeMap<>();
        private int bytes;
        private int entries;

        Collector(Tree tree) {
            this.tree = tree;
        }

        void require(String path) {
            add(path, 0);
            if (files.keySet().stream().noneMatch(file -> (file + "/").startsWith(path + "/"))) {
                throw new DiagnosticException(
                        Location.of(path),
                        "This directory holds no file, or is a submodule, which is not read. Commit the files in it.");
            }
        }

        private void add(String path, int depth) {
            Tree.Target target = tree.resolve(path);
            if (depth > DEEPEST || ++entries > MOST_FILES) {
                throw tooMuch(path);
            }
            if (target.status() == Tree.Status.DIRECTORY) {
                tree.list(target.path()).keySet().forEach(name -> add(path + "/" + name, depth + 1));
                return;
            }
            byte[] content = tree.read(path, MOST_BYTES - bytes + 1);
            bytes += content.length;
            if (bytes > MOST_BYTES) {
                throw tooMuch(path);
            }
            files.put(path, content);
        }

        private static DiagnosticException tooMuch(String path) {
            return new DiagnosticException(
                    Location.of(path),
                    "A policy check may have 2,000 files and directories, 32 deep, of 8 MiB together. Name only the directories with its policies.");
        }
    }

    /** Empty if there is nothing. */
    public String digest() {
        SortedMap<String, String> digests = new TreeMap<>();
        files.forEach((path, content) -> digests.put(path, Sha256.of(content)));
        scripts.forEach((path, content) -> digests.put("./" + path, Sha256.of(content)));
        problems.forEach((check, problem) -> digests.put("/" + check, problem));
        return digests.isEmpty() ? "" : Sha256.of(digests);
    }

    /** Stores them, and gives the settings by which every job of a run finds them. */
    public PolicyChecks store(RepoStore repo, PolicyChecks checks) throws IOException {
        String digest = digest();
        if (!digest.isEmpty()
                && repo.documents(STORE_NAME).read(digest, PolicyFiles.class).isEmpty()) {
            repo.documents(STORE_NAME).write(digest, this);
        }
        return checks.withFiles(digest);
    }

    public static PolicyFiles of(RepoStore repo, PolicyChecks checks) throws IOException {
        return checks.files().isEmpty()
                ? NONE
                : repo.documents(STORE_NAME)
                        .read(checks.files(), PolicyFiles.class)
                        .orElseThrow(() -> new DiagnosticException(
                                "The store no longer has the policies of this run. Plan again."));
    }
}
