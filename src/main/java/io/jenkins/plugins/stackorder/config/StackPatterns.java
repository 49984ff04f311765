package io.jenkins.plugins.stackorder.config;

import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.Words;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Selects stacks by globs and by environments, in the same way for comments, steps and the command line. */
@Restricted(NoExternalUse.class)
public final class StackPatterns {
    private static final int MAX_NAMES = 10;

    private StackPatterns() {}

    /** Whether it can be read as a glob. A stack with exactly this key still comes first. */
    public static boolean isGlob(String typed) {
        return typed.chars().anyMatch(c -> "*?[{".indexOf(c) >= 0);
    }

    /** The key itself if it is among these, else those whose key or directory it matches, sorted. */
    public static List<String> matching(String typed, Set<String> keys) {
        String pattern = StackKey.normalize(typed);
        if (keys.contains(pattern)) {
            return List.of(pattern);
        }
        try {
            Glob glob = Glob.compile(pattern);
            return keys.stream()
                    .filter(key -> glob.matches(key) || glob.matches(StackKey.withoutInstance(key)))
                    .sorted()
                    .toList();
        } catch (IllegalArgumentException e) {
            return List.of();
        }
    }

    /**
     * @param what says what the keys are, to finish "matches no"
     * @throws DiagnosticException if it matches none
     */
    public static List<String> requireMatching(String typed, Set<String> keys, String what) {
        List<String> found = matching(typed, keys);
        if (found.isEmpty()) {
            throw new DiagnosticException("\"" + typed + "\" matches no " + what + "." + choices(keys));
        }
        return found;
    }

    /**
     * The keys of the stacks in any of the named environments; with no names, all.
     *
     * @param environments by stack key
     * @param what says what those stacks are, to finish "No"
     * @throws DiagnosticException if an environment has none of them
     */
    public static SortedSet<String> inEnvironments(Map<String, String> environments, List<String> names, String what) {
        Set<String> known = Set.copyOf(environments.values());
        for (String name : names) {
            if (!known.contains(name)) {
                throw new DiagnosticException(
                        "No " + what + " is in the environment \"" + name + "\"." + choices(known));
            }
        }
        return environments.keySet().stream()
                .filter(key -> names.isEmpty() || names.contains(environments.get(key)))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private static String choices(Set<String> names) {
        return names.isEmpty() ? "" : " Name one of " + Words.firstFew(new TreeSet<>(names), MAX_NAMES) + ".";
    }
}
