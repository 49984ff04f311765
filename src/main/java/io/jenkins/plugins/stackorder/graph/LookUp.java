package io.jenkins.plugins.stackorder.graph;

import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A data source that finds what another stack of the graph manages. It holds no value of either. It is kept when a
 * {@code depends_on} entry replaces its edge, and dropped by {@code ignore_inferred}.
 *
 * @param target the key of the stack that manages the resources
 * @param directory the stack or local module that holds the block, relative to the repository root; empty if the
 *     look-up was learnt from a plan
 * @param address the data source's, as a plan spells it: {@code module.app.data.aws_subnet.private["a"]}
 * @param resources their addresses in the target; one without instance keys stands for every instance
 * @param evidence why the two are taken to be the same, in a few words
 */
@Restricted(NoExternalUse.class)
public record LookUp(
        String target,
        Location location,
        String directory,
        String address,
        List<String> resources,
        String evidence,
        Source source) {
    /** With the resources of another look-up by the same data source. */
    public LookUp and(LookUp other) {
        return new LookUp(
                target,
                location,
                directory,
                address,
                Stream.concat(resources.stream(), other.resources.stream())
                        .distinct()
                        .sorted()
                        .toList(),
                evidence,
                source);
    }

    /** Where it was found. */
    public enum Source {
        CODE,
        PLAN;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
