package io.jenkins.plugins.stackorder.scan.git;

import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Asks the repository of a git module for its tags, with the user's own credentials. */
@Restricted(NoExternalUse.class)
public final class RemoteTags {
    private static final Pattern LINE = Pattern.compile("(?m)^(\\p{XDigit}+)\\trefs/tags/(\\S+?)(\\^\\{})?$");

    private static final Pattern REF = Pattern.compile("[?&]ref=([^&]+)");
    private static final int OUTPUT_LIMIT = 16 << 20;

    private RemoteTags() {}

    /** What git is given for a module's {@code source}. */
    static String url(String source) {
        String url = source.replaceFirst("^git::", "").replaceFirst("\\?.*", "").replaceFirst("(?<![:/])//.*", "");
        return url.replaceFirst("^((?:github\\.com|bitbucket\\.org)/[^/]+/[^/]+).*", "https://$1");
    }

    /**
     * Each tag with its commit.
     *
     * @throws DiagnosticException if they cannot be read
     */
    public static Map<String, String> of(String source, Path directory, Duration timeLimit) throws IOException {
        String url = checkedUrl(source);
        Map<String, String> tags = new TreeMap<>();
        // An annotated tag is listed twice: as itself, and then as its commit.
        LINE.matcher(new Git("git", directory, timeLimit, OUTPUT_LIMIT).require("ls-remote", "--tags", "--", url))
                .results()
                .forEach(line -> tags.put(line.group(2), line.group(1)));
        return tags;
    }

    /** The commits that the branch or tag of a module's source names now. A name may be both. */
    public static Set<String> commitsOf(String source, Path directory, Duration timeLimit) throws IOException {
        Matcher ref = REF.matcher(source);
        String name = ref.find() ? ref.group(1) : "HEAD";
        Set<String> wanted = Set.of(name, "refs/heads/" + name, "refs/tags/" + name);
        Map<String, String> commits = new HashMap<>();
        new Git("git", directory, timeLimit, OUTPUT_LIMIT)
                .require("ls-remote", "--", checkedUrl(source), name, name + "^{}")
                .lines()
                .map(line -> line.replace("^{}", "").split("\t", 2))
                .filter(fields -> fields.length == 2 && wanted.contains(fields[1]))
                .forEach(fields -> commits.put(fields[1], fields[0]));
        return Set.copyOf(commits.values());
    }

    private static String checkedUrl(String source) {
        String url = url(source);
        // Other forms name a helper program for git to run.
        if (!url.matches("(?:https?|ssh|git|file)://[^-].*|\\w[\\w.-]*@\\w[\\w.-]*:[^:].*")) {
            throw new DiagnosticException(url + " is not an https, ssh, git or file address.");
        }
        return url;
    }
}
