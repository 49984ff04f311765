package io.jenkins.plugins.stackorder.scan;

import io.jenkins.plugins.stackorder.graph.Impact;
import java.io.IOException;

/** Adds stacks to those of a diff, for reasons that the repository cannot tell. */
public interface Supplement {
    Supplement NONE = (scan, base, impact) -> {};

    /**
     * It is called before the change is passed on to dependents.
     *
     * @param base the commit at which the diff begins
     */
    void add(Scan scan, String base, Impact impact) throws IOException;
}
