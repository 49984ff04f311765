package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.graph.Addresses;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.scan.lookup.LookUpMatcher;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Decides which of a stack's matches are look-ups, and warns of those that stay open. */
final class LookUpLinker {
    private final LookUpMatcher matcher;
    private final ScanWarnings warnings;

    LookUpLinker(LookUpMatcher matcher, ScanWarnings warnings) {
        this.matcher = matcher;
        this.warnings = warnings;
    }

    /**
     * One for each data source and target.
     *
     * @param declared the stacks under {@code depends_on}, which settle an open match
     * @param ignored those under {@code ignore_inferred}, which an open match does not mean
     */
    List<LookUp> of(String key, Set<String> declared, Set<String> ignored) {
        Map<List<String>, LookUp> found = new LinkedHashMap<>();
        for (LookUpMatcher.Match match : matcher.matches(key)) {
            for (String target : targets(key, match, declared, ignored)) {
                found.merge(List.of(match.address(), target), match.lookUp().apply(target), LookUp::and);
            }
        }
        if (matcher.isIncomplete()) {
            warnings.add(
                    null,
                    "Data sources need too many comparisons with resources, so look-ups may be missing."
                            + " Begin the patterns of their filters with plain text, or list what they need under depends_on.");
        }
        return List.copyOf(found.values());
    }

    private List<String> targets(String key, LookUpMatcher.Match match, Set<String> declared, Set<String> ignored) {
        Set<String> stacks = match.stacks();
        if (match.all() || stacks.size() == 1) {
            return stacks.stream().filter(other -> !other.equals(key)).toList();
        }
        List<String> chosen = declared.stream().filter(stacks::contains).toList();
        if (!chosen.isEmpty()) {
            return chosen;
        }
        List<String> open = stacks.stream()
                .filter(other -> !ignored.contains(other))
                .limit(4)
                .toList();
        if (open.size() < 2) {
            return open;
        }
        warnings.add(
                key,
                match.location(),
                Addresses.withoutKeys(match.address()).replaceFirst("^(module\\.[^.]+\\.)+", "")
                        + " gives no edge: it may mean a resource of "
                        + String.join(" or ", open.subList(0, Math.min(3, open.size())))
                        + (open.size() > 3 ? " or others" : "")
                        + ". List the right stack under depends_on, or the wrong ones under ignore_inferred.");
        return List.of();
    }
}
