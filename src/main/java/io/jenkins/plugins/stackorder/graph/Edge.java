package io.jenkins.plugins.stackorder.graph;

import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Points from a stack or module to what it needs. A graph has one edge for each source, target and type.
 *
 * @param location the first place that declares it
 */
@Restricted(NoExternalUse.class)
public record Edge(Node from, Node to, Type type, Location location, Map<String, String> meta) {
    /** In the {@code meta} of a {@code depends_on} edge that has replaced a {@code reads_state} edge. */
    public static final String ALSO_READS = "reads_state";

    /** In the {@code meta} of a {@code depends_on} edge that has replaced a {@code looks_up} edge. */
    public static final String ALSO_LOOKS_UP = "looks_up";

    /** Edges with the same ends and type are equal in it. */
    public static final Comparator<Edge> ORDER = (a, b) -> {
        int order = a.from.compareTo(b.from);
        order = order != 0 ? order : a.to.compareTo(b.to);
        return order != 0 ? order : a.type.compareTo(b.type);
    };

    public enum Type {
        DEPENDS_ON,
        READS_STATE,
        LOOKS_UP,
        USES_MODULE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public boolean inferred() {
        return type == Type.READS_STATE || type == Type.LOOKS_UP;
    }
}
