package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.diagnostic.Location;
import io.jenkins.plugins.stackorder.graph.Watch;
import io.jenkins.plugins.stackorder.hcl.Value;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** What turns up on the way through one stack's code, other than what it reads: watches, modules and doubts. */
public final class Trail {
    private final String key;
    private final Warnings warnings;
    private final Set<Watch> watches = new LinkedHashSet<>();
    private final SortedSet<String> modules = new TreeSet<>();
    private final Set<Location> doubted = new HashSet<>();
    private boolean incomplete;

    public Trail(String key, Warnings warnings) {
        this.key = key;
        this.warnings = warnings;
    }

    /** Watches where a path leads, and each link on the way. */
    public void watch(Tree.Target target, String cause, Location location) {
        watchLinks(target, cause, location);
        if (target.inside()) {
            watch(new Watch(target.path(), null, cause, location));
        }
    }

    public void watchLinks(Tree.Target target, String cause, Location location) {
        target.links().forEach(link -> watch(new Watch(link, null, cause, location)));
    }

    public void watch(Watch watch) {
        if (watches.add(watch)) {
            hold(
                    watch.location(),
                    200
                            + 2L * watch.path().length()
                            + (watch.glob() == null ? 0 : 20L * watch.text().length()));
        }
    }

    /** Counts something that the stack will have in the graph. */
    public void hold(Location cause, long bytes) {
        warnings.memory().hold(cause, bytes);
    }

    public void warn(Location location, String message) {
        warnings.add(key, location, message);
    }

    /** Warns about a place once, however many instances of it are unknown. */
    public void warn(Location location, String consequence, Value.Unknown cause, String wayOut) {
        if (doubted.add(location)) {
            Location at = cause.location();
            boolean here = at.file().equals(location.file()) && at.line() == location.line();
            String where = here ? "" : " (" + new Location(at.file(), at.line(), 0) + ")";
            warn(location, consequence + ", because " + cause.reason() + where + ". " + wayOut);
        }
    }

    /** Notes that the stack may read more than was found. */
    public void markIncomplete() {
        incomplete = true;
    }

    public boolean isIncomplete() {
        return incomplete;
    }

    public List<Watch> watches() {
        return List.copyOf(watches);
    }

    SortedSet<String> modules() {
        return modules;
    }
}
