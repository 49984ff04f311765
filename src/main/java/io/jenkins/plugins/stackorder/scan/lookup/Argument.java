package io.jenkins.plugins.stackorder.scan.lookup;

import java.util.List;
import java.util.function.UnaryOperator;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What the code says of one argument, tag or filter.
 *
 * @param values a data source takes any of them; none if the value is not known
 * @param namedBy empty for plain text. For the id of another block, the argument that names that block, whose value
 *     stands for the id
 * @param wildcards whether {@code *} and {@code ?} in the values match any text
 */
@Restricted(NoExternalUse.class)
public record Argument(List<String> values, String namedBy, boolean wildcards) {
    public static final Argument UNKNOWN = new Argument(List.of(), "", false);

    /** The start of the name of a tag among the arguments. */
    public static final String TAG = "tags.";

    /** Stands in a resource's value for a part that is not known, which only a wildcard can match. */
    public static final String UNKNOWN_PART = "\0";

    public static Argument of(String value) {
        return new Argument(List.of(value), "", false);
    }

    public boolean known() {
        return !values.isEmpty();
    }

    boolean whollyKnown() {
        return known() && values.stream().noneMatch(value -> value.contains(UNKNOWN_PART));
    }

    public Argument map(UnaryOperator<String> change) {
        return new Argument(values.stream().map(change).toList(), namedBy, wildcards);
    }
}
