package io.jenkins.plugins.stackorder.scan.terraform;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.StackInstance;
import io.jenkins.plugins.stackorder.graph.Backend;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.graph.WatchPath;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** What the code of one stack instance says, before it is matched against the other stacks. */
@Restricted(NoExternalUse.class)
public record ScannedCode(
        StackInstance instance,
        Backend backend,
        StateAddress address,
        Location backendLocation,
        List<RemoteState> remoteStates,
        List<SharedOutputs> sharedOutputs,
        boolean incomplete,
        List<WatchPath> watches,
        Set<String> moduleDirectories,
        StackKindData kindData,
        DeclaredOutputs outputs) {

    /** About what it takes in the graph. Its reads, watches and rendered settings were counted as they were found. */
    public long bytes() {
        return 900
                + 40L * moduleDirectories.size()
                + 16L * watches.size()
                + 100L * (remoteStates.size() + instance.dependsOn().size())
                + 3L * length(backend.settings())
                + 60L * kindData.inputs().size()
                + outputs.bytes()
                + kindData.details().length();
    }

    static long length(Map<String, String> settings) {
        long length = 0;
        for (String value : settings.values()) {
            length += 10 + value.length();
        }
        return length;
    }

    public ScannedCode withKindData(StackKindData other) {
        return new ScannedCode(
                instance,
                backend,
                address,
                backendLocation,
                remoteStates,
                sharedOutputs,
                incomplete,
                watches,
                moduleDirectories,
                other,
                outputs);
    }

    /**
     * One instance of a {@code stackorder_outputs} block whose {@code stack} is known.
     *
     * @param address such as {@code data.stackorder_outputs.vpc}
     */
    public record SharedOutputs(
            String stack,
            Location location,
            String directory,
            String address,
            @CheckForNull Set<String> outputs) {

        public StateRead of(String target) {
            int dot = address.indexOf('.', address.indexOf('.') + 1);
            return new StateRead(
                    target,
                    location,
                    directory,
                    address.substring(dot + 1),
                    address.substring(0, dot),
                    Map.of("stack", stack),
                    "",
                    outputs);
        }
    }

    /**
     * One instance of a {@code terraform_remote_state} or {@code tfe_outputs} block whose state object is known.
     *
     * @param backend as {@link StateRead} has it
     * @param workspace empty for {@code tfe_outputs}
     */
    public record RemoteState(
            StateAddress address,
            Location location,
            String directory,
            String name,
            String backend,
            Map<String, String> config,
            String workspace,
            @CheckForNull Set<String> outputs) {

        public StateRead of(String target) {
            return new StateRead(target, location, directory, name, backend, config, workspace, outputs);
        }
    }
}
