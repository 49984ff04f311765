package io.jenkins.plugins.stackorder.graph;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.Map;
import java.util.Set;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * One instance of a {@code terraform_remote_state} or {@code stackorder_outputs} block that reads another stack of
 * the graph. It is kept when a {@code depends_on} entry replaces its edge, and dropped by {@code ignore_inferred}.
 *
 * @param target the key of the stack whose state is read
 * @param directory the stack or local module that holds the block, relative to the repository root
 * @param name the block's name
 * @param backend the block's evaluated {@code backend}; for shared outputs its kind and type, such as
 *     {@code data.stackorder_outputs}, and {@code config} then holds its {@code stack}
 * @param config the entries of the block's {@code config} that say which state it is, evaluated but not
 *     normalised; an entry of a nested object is named {@code outer.inner}
 * @param workspace the block's evaluated {@code workspace}, or {@code default}
 * @param outputs the outputs that the code uses, or null when it may use any of them
 */
@Restricted(NoExternalUse.class)
public record StateRead(
        String target,
        Location location,
        String directory,
        String name,
        String backend,
        Map<String, String> config,
        String workspace,
        @CheckForNull Set<String> outputs) {

    public static final String SHARED = "stackorder_outputs";

    public static final String TFE_OUTPUTS = "tfe_outputs";

    /** Whether it is a {@code tfe_outputs} block, whose {@code config} holds its {@code workspace}. */
    public boolean ofWorkspace() {
        return backend.endsWith("." + TFE_OUTPUTS);
    }

    /** Whether it reads through the provider. */
    public boolean shared() {
        return backend.endsWith("." + SHARED);
    }

    public StateRead ofAnyOutput() {
        return new StateRead(target, location, directory, name, backend, config, workspace, null);
    }
}
