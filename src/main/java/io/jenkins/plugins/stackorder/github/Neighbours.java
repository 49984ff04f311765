package io.jenkins.plugins.stackorder.github;

import java.io.IOException;
import java.util.Collection;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;

/** The other repositories that may hear of one's changes. */
public interface Neighbours {
    /** Their stacks that depend directly on these, by repository. */
    SortedMap<String, SortedSet<String>> dependents(Collection<String> keys) throws IOException;

    /** Nothing if no project serves the repository any more. */
    Optional<Desk> desk(String repo);
}
