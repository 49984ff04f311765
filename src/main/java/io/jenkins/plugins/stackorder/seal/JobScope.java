package io.jenkins.plugins.stackorder.seal;

import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.ProviderCache;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The part of a checkout that one job may use.
 *
 * @param job the job's directory
 * @param directories those of the stack and of its local modules, relative to the checkout
 * @param lockFiles the provider lock files that the job's {@code init} may write
 * @param holdsCode whether the tool's data directory has downloaded code, which each job replaces
 * @param foreign absolute paths that are none of the stack's files, though they may lie in the checkout: the store,
 *     caches, and the files that variables of the environment name, which are credentials or settings
 */
@Restricted(NoExternalUse.class)
public record JobScope(
        String job,
        String run,
        Set<String> directories,
        Set<String> lockFiles,
        String dataDirectory,
        boolean holdsCode,
        Set<String> foreign) {
    /** The area of the files that are in no stack's or module's directory. */
    static final String COMMON = "";

    static String areaOfStack(String directory) {
        return directory.equals(".") ? COMMON : directory;
    }

    /** The directories, and the common area. */
    Set<String> areas() {
        Set<String> areas = new TreeSet<>(directories);
        areas.add(COMMON);
        return areas;
    }

    /** The innermost of its directories that holds the path, else the common area. */
    String areaOf(String path) {
        String directory = RepoPath.parent(path);
        while (!directory.isEmpty() && !directories.contains(directory)) {
            directory = RepoPath.parent(directory);
        }
        return directory;
    }

    /** Whether the path is in the stack's or a module's directory. */
    boolean owns(String path) {
        return !areaOf(path).isEmpty() || (directories.contains(COMMON) && !path.contains("/"));
    }

    JobScope including(Collection<String> more) {
        Set<String> all = new TreeSet<>(directories);
        more.forEach(directory -> all.add(areaOfStack(directory)));
        return new JobScope(job, run, all, lockFiles, dataDirectory, holdsCode, foreign);
    }

    /** @param root the real path of the checkout */
    public static JobScope of(Path root, Job job, Set<String> modules, Set<String> foreign) throws IOException {
        Set<String> directories = new TreeSet<>();
        for (String directory :
                Stream.concat(Stream.of(job.stack().path()), modules.stream()).toList()) {
            relative(root, root.resolve(Utf8Path.of(directory))).ifPresent(directories::add);
        }
        // Only a stage's job finds out in which of them the tool runs.
        Set<String> places = Files.isRegularFile(job.toolDirectory(root))
                ? directories
                : relative(root, job.toolDirectory(root)).filter(directories::contains).stream()
                        .collect(Collectors.toSet());
        Path data = job.toolDirectory(root).resolve(job.dataDirectory());
        boolean holdsCode = Files.isDirectory(data.resolve("terragrunt"))
                || (Files.isDirectory(data.resolve("modules"))
                        && Folders.names(data.resolve("modules")).size() > 1);
        return new JobScope(
                job.directory(),
                job.runId(),
                directories,
                places.stream()
                        .map(place -> RepoPath.clean("./" + place + "/" + ProviderCache.LOCK_FILE))
                        .collect(Collectors.toSet()),
                Utf8Path.text(data),
                holdsCode,
                foreign);
    }

    private static Optional<String> relative(Path root, Path directory) throws IOException {
        return Files.isDirectory(directory) && directory.toRealPath().startsWith(root)
                ? Optional.of(Utf8Path.text(root.relativize(directory.toRealPath())))
                : Optional.empty();
    }
}
