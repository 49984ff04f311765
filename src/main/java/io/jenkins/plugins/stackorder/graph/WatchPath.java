package io.jenkins.plugins.stackorder.graph;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.Set;
import java.util.SortedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Files that affect a stack although they are neither in its directory nor in a module of it.
 *
 * @param path a file, or a directory with everything in it
 * @param glob when not null, only the paths below {@code path} that match it count
 * @param cause what makes the stack read it, such as {@code var_files} or {@code templatefile()}
 */
@Restricted(NoExternalUse.class)
public record WatchPath(String path, @CheckForNull Glob glob, String cause, Location location) {
    public static final String TOOL_VERSION = "tool version";
    /** The cause for a stack's own directory, when it reads a file of which nothing is known. */
    public static final String UNKNOWN_FILE = "an unknown path";

    private static final Set<String> READING_CAUSES = Set.of(
            "var_files",
            "backend_config",
            "archive_file",
            "external",
            "provisioner",
            "local-exec",
            "include",
            "extra_arguments",
            TOOL_VERSION);
    private static final Pattern WILDCARD = Pattern.compile("[*?\\[{\\\\]");

    /** @param pattern a valid glob, relative to the repository root */
    public static WatchPath matching(String pattern, String cause, Location location) {
        Matcher wildcard = WILDCARD.matcher(pattern);
        return wildcard.find()
                ? new WatchPath(
                        TreePath.parent(pattern.substring(0, wildcard.start())), Glob.compile(pattern), cause, location)
                : new WatchPath(pattern, null, cause, location);
    }

    /** The pattern, or else the path. */
    public String text() {
        return glob == null ? path : glob.toString();
    }

    /** Whether the stack is known to read this file of the watch, which then counts even if it is ignored. */
    public boolean reads(String file) {
        if (cause.equals("watch")) {
            return glob == null ? file.equals(path) : !text().endsWith("*");
        }
        // A command may use little of a directory that it names.
        boolean command = cause.equals("external") || cause.equals("local-exec");
        return command ? file.equals(path) : cause.endsWith("()") || READING_CAUSES.contains(cause);
    }

    /** Those of the sorted paths that it covers. */
    public Stream<String> among(SortedMap<String, ?> paths) {
        return Stream.concat(
                Stream.of(path).filter(paths::containsKey),
                TreePath.below(path, paths).keySet().stream().filter(file -> glob == null || glob.matches(file)));
    }
}
