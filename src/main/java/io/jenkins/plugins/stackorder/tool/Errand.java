package io.jenkins.plugins.stackorder.tool;

import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;

/**
 * Work that has to be done where the checkout is. An errand and its result are records that travel as JSON.
 *
 * @param <T> the result
 */
public interface Errand<T> {
    /** @throws DiagnosticException for bad input; the caller gets it as it is */
    T run(Path root) throws IOException;

    Class<T> resultType();

    /** What a worksite calls. */
    default T runAt(Path root) throws IOException {
        try {
            return run(root);
        } catch (InvalidPathException e) {
            throw new DiagnosticException("Java cannot name the file " + e.getInput()
                    + " in this machine's locale. Start it, or the agent, with LC_ALL=C.UTF-8.");
        }
    }
}
