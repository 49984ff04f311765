package io.jenkins.plugins.stackorder.graph;

import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The stacks that a command is about, with their reasons and their order. */
@Restricted(NoExternalUse.class)
public final class Resolution {
    private final List<AffectedStack> affected;
    private final List<Cycle> cycles;
    private final List<String> removed;
    private final List<Diagnostic> warnings;

    Resolution(List<AffectedStack> affected, List<Cycle> cycles, List<String> removed, List<Diagnostic> warnings) {
        this.affected = affected;
        this.cycles = cycles;
        this.removed = removed;
        this.warnings = warnings;
    }

    /** By wave, then key. When there is a cycle, all are in wave 0 and have no upstreams. */
    public List<AffectedStack> affected() {
        return affected;
    }

    /** Empty when there is a cycle. */
    public List<List<String>> waves() {
        if (!cycles.isEmpty()) {
            return List.of();
        }
        return List.copyOf(affected.stream()
                .collect(Collectors.groupingBy(
                        AffectedStack::wave,
                        TreeMap::new,
                        Collectors.mapping(AffectedStack::key, Collectors.toUnmodifiableList())))
                .values());
    }

    /** Each as {@code [a, b, a]}. */
    public List<List<String>> cycles() {
        return cycles.stream().map(Cycle::keys).toList();
    }

    /** The stacks that the change deletes. One that moved and kept its state object is not among them. */
    public List<String> removed() {
        return removed;
    }

    public static String removalWarning(String key) {
        return "This change removes the stack " + key
                + ". Its resources are not destroyed: they live on until someone destroys them.";
    }

    /** The graph's and its own. */
    public List<Diagnostic> warnings() {
        return warnings;
    }

    public void requireAcyclic() {
        if (!cycles.isEmpty()) {
            throw new DiagnosticException(cycles.stream().map(Cycle::error).toList());
        }
    }
}
