package io.jenkins.plugins.stackorder.scan.move;

import io.jenkins.plugins.stackorder.config.MovedEntry;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Stack;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Where the former code of a stack is found. */
@Restricted(NoExternalUse.class)
public interface StackHistory {
    /** The commits that may have the stack as it was before a move, the likeliest first. */
    List<String> commits(String key) throws IOException;

    /** Empty if the commit cannot be scanned. */
    Optional<Graph> graph(String commit) throws IOException;

    /** Whether the entry's source may be gone for longer than {@link #commits} go back. If not, its name is wrong. */
    boolean mayHaveHad(Stack destination, MovedEntry entry) throws IOException;
}
