package io.jenkins.plugins.stackorder.outputs;

import io.jenkins.plugins.stackorder.config.Offer;
import io.jenkins.plugins.stackorder.run.RunRecord;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the controller, or the command line in its place, knows and allows. It is asked anew for every read. */
public interface Operator {
    /** None turns shared outputs off. */
    List<Grant> grants();

    Buckets buckets() throws Denial;

    /**
     * What a repository's default branch says of those of the stacks that it has.
     *
     * @throws DiagnosticException if that branch cannot be known
     */
    Map<String, Offer> offers(String repo, Set<String> keys) throws IOException;

    /** Whether a run really is of the repository that it names. Any job can name any. */
    boolean vouchesFor(RunRecord run) throws IOException;

    /** Whether an apply or a drift check ran code that may say where a state is, as a pull request's own may not. */
    boolean believes(RunRecord run) throws IOException;

    /** Whether the stacks of one repository may be readers in another at all. */
    boolean related(String repo, String other);

    void warn(String message);
}
