package io.jenkins.plugins.stackorder.scan;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonSubTypes.Type;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import java.util.List;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Which stacks a command is about. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @Type(Selection.All.class),
    @Type(Selection.Named.class),
    @Type(Selection.Since.class),
    @Type(Selection.Changed.class)
})
@Restricted(NoExternalUse.class)
public sealed interface Selection {
    /** Every stack of the repository. */
    record All() implements Selection {}

    /** The stacks with these keys or globs, as the user typed them. */
    record Named(List<String> keys) implements Selection {}

    /**
     * The stacks affected by the commits since the merge base.
     *
     * @param base a git revision, or null for the default branch
     * @param only when not empty, the result is limited to these keys
     */
    record Since(@CheckForNull String base, List<String> only) implements Selection {}

    /** The stacks affected by a change to these paths, relative to the repository root. */
    record Changed(List<String> paths) implements Selection {}
}
