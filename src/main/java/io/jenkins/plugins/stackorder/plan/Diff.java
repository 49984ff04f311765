package io.jenkins.plugins.stackorder.plan;

import io.jenkins.plugins.stackorder.support.Excerpt;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A plan for people, resource by resource. It is redacted, and holds no sensitive value.
 *
 * @param resources the most destructive first, and then the outputs
 */
@Restricted(NoExternalUse.class)
public record Diff(List<Resource> resources) {
    public static final String HIDDEN = "(sensitive value)";
    public static final String UNKNOWN = "(known after apply)";
    static final String FORMER_ORDER = "(one order)";

    /** Whether it leaves out nothing but secrets, so that the plan's text has no more to say. */
    public boolean showsAll() {
        return resources.stream()
                .allMatch(resource ->
                        resource.omitted() == 0 && resource.lines().stream().noneMatch(Line::lacksPart));
    }

    /**
     * @param action {@code destroy}, {@code replace}, {@code forget}, {@code update}, {@code create}, {@code invoke},
     *     {@code import}, {@code move} or {@code unknown}
     * @param note why, where the tool says so, or empty
     * @param omitted how many lines were left out for their number
     */
    public record Resource(String address, String action, String note, List<Line> lines, int omitted) {}

    /**
     * @param before empty where there was no value
     * @param after empty where there will be none
     * @param forces whether this is why the resource is replaced
     * @param edits where both values are strings of several lines, how they differ; else empty
     */
    public record Line(
            String path,
            String before,
            String after,
            boolean forces,
            @MayBeAbsent List<Edit> edits) {
        public Line {
            edits = Objects.requireNonNullElse(edits, List.of());
        }

        private boolean lacksPart() {
            return before.equals(FORMER_ORDER) || Excerpt.wasCut(before) || Excerpt.wasCut(after);
        }
    }

    /** One line of a string. */
    public record Edit(Kind kind, String text) {
        public enum Kind {
            SAME,
            REMOVED,
            ADDED,
            /** It stands for unchanged lines, and its text says how many. */
            SKIPPED;

            @Override
            public String toString() {
                return name().toLowerCase(Locale.ROOT);
            }
        }
    }
}
