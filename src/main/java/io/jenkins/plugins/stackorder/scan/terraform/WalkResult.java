package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.graph.WatchPath;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Collects the watch paths, local modules and warnings that are found while one stack's code is walked. */
@Restricted(NoExternalUse.class)
public final class WalkResult {
    private final String key;
    private final ScanWarnings warnings;
    private final Set<WatchPath> watches = new LinkedHashSet<>();
    private final SortedSet<String> modules = new TreeSet<>();
    private final Set<Location> warnedLocations = new HashSet<>();
    private boolean incomplete;

    public WalkResult(String key, ScanWarnings warnings) {
        this.key = key;
        this.warnings = warnings;
    }

    /** Watches where a path leads, and each link on the way. */
    public void watch(Tree.Target target, String cause, Location location) {
        watchLinks(target, cause, location);
        if (target.inside()) {
            watch(new WatchPath(target.path(), null, cause, location));
        }
    }

    public void watchLinks(Tree.Target target, String cause, Location location) {
        target.links().forEach(link -> watch(new WatchPath(link, null, cause, location)));
    }

    public void watch(WatchPath watch) {
        if (watches.add(watch)) {
            countMemory(
                    watch.location(),
                    200
                            + 2L * watch.path().length()
                            + (watch.glob() == null ? 0 : 20L * watch.text().length()));
        }
    }

    /** Counts something that the stack will have in the graph. */
    public void countMemory(Location cause, long bytes) {
        warnings.memory().hold(cause, bytes);
    }

    public void warn(Location location, String message) {
        warnings.add(key, location, message);
    }

    /** Warns about a place once, however many instances of it are unknown. */
    public void warn(Location location, String consequence, Value.Unknown cause, String remedy) {
        if (warnedLocations.add(location)) {
            Location at = cause.location();
            boolean here = at.file().equals(location.file()) && at.line() == location.line();
            String where = here ? "" : " (" + new Location(at.file(), at.line(), 0) + ")";
            String message = consequence + ", because " + cause.reason() + where + ". " + remedy;
            warnings.addForCause(cause.reason() + remedy, location, message);
            warn(location, message);
        }
    }

    /** Notes that the stack may read more than was found. */
    public void markIncomplete() {
        incomplete = true;
    }

    public boolean isIncomplete() {
        return incomplete;
    }

    public List<WatchPath> watches() {
        return List.copyOf(watches);
    }

    SortedSet<String> modules() {
        return modules;
    }
}
