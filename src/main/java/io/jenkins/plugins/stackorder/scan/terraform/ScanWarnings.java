package io.jenkins.plugins.stackorder.scan.terraform;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.support.Words;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import io.jenkins.plugins.stackorder.support.diagnostic.MemoryBudget;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Collects warnings. One that many stacks run into, as in a shared module, is given once and names them. */
@Restricted(NoExternalUse.class)
public final class ScanWarnings {
    private static final int NAMED = 5;
    private static final String MERGED = " The same cause holds at ";

    private final Map<Diagnostic, SortedSet<String>> stacks = new HashMap<>();
    private final Map<Diagnostic, String> causes = new HashMap<>();
    private final MemoryBudget memory;

    public ScanWarnings(MemoryBudget memory) {
        this.memory = memory;
    }

    /** That of the scan. */
    public MemoryBudget memory() {
        return memory;
    }

    public void add(Diagnostic diagnostic) {
        add(diagnostic.location(), diagnostic.message());
    }

    public void add(@CheckForNull Location location, String message) {
        stacksFor(location, message);
    }

    public void add(String stackKey, Location location, String message) {
        if (stacksFor(location, message).add(stackKey)) {
            memory.hold(location, 100L + stackKey.length());
        }
    }

    /** Many warnings of one cause become one, which names their places. */
    public void addForCause(String cause, Location location, String message) {
        add(location, message);
        causes.put(Diagnostic.warning(location, message), cause);
    }

    /** Whether a warning stands for others too, so that its own place is not the only one. */
    public static boolean isMerged(Diagnostic warning) {
        return warning.message().contains(MERGED);
    }

    private SortedSet<String> stacksFor(@CheckForNull Location location, String message) {
        return stacks.computeIfAbsent(Diagnostic.warning(location, message), absent -> {
            memory.hold(List.of(absent));
            return new TreeSet<>();
        });
    }

    public List<Diagnostic> all() {
        Map<Object, List<Diagnostic>> byCause = new HashMap<>();
        stacks.keySet().stream()
                .sorted(Diagnostic.ORDER)
                .forEach(warning -> byCause.computeIfAbsent(
                                causes.containsKey(warning) ? causes.get(warning) : warning,
                                absent -> new ArrayList<>())
                        .add(warning));
        return byCause.values().stream()
                .flatMap(alike -> alike.size() > NAMED
                        ? Stream.of(merge(alike))
                        : alike.stream().map(warning -> withStacks(warning, stacks.get(warning))))
                .sorted(Diagnostic.ORDER)
                .toList();
    }

    private Diagnostic merge(List<Diagnostic> alike) {
        SortedSet<String> keys = new TreeSet<>();
        alike.forEach(warning -> keys.addAll(stacks.get(warning)));
        return withStacks(merged(alike), keys);
    }

    /** The first of several warnings, with the places of the others. */
    public static Diagnostic merged(List<Diagnostic> alike) {
        List<String> others = alike.stream()
                .skip(1)
                .map(warning -> String.valueOf(warning.location()))
                .toList();
        return Diagnostic.warning(alike.get(0).location(), alike.get(0).message() + MERGED + abbreviate(others) + ".");
    }

    private static Diagnostic withStacks(Diagnostic warning, Set<String> keys) {
        return keys.isEmpty()
                ? warning
                : Diagnostic.warning(
                        warning.location(), warning.message() + " This concerns " + abbreviate(keys) + ".");
    }

    /** The first few names, and how many more there are. */
    public static String abbreviate(Collection<String> names) {
        return Words.firstFew(names, NAMED);
    }
}
