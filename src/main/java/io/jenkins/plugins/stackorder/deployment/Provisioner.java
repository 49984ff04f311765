package io.jenkins.plugins.stackorder.deployment;

import com.fasterxml.jackson.databind.node.ObjectNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.diagnostic.Location;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * A tool with the code that it runs.
 *
 * @param source its directory; null for a chart of a chart repository, and where the tool needs none
 * @param configuration free-form settings of the tool
 * @param version empty for any
 */
public record Provisioner(
        String name,
        Type type,
        @CheckForNull Place source,
        @CheckForNull Chart chart,
        @CheckForNull Backend backend,
        ObjectNode configuration,
        String version,
        List<Inputs> inputsFrom,
        Location location) {

    public enum Type {
        TERRAFORM,
        OPENTOFU,
        ANSIBLE,
        HELM,
        COMPOSE,
        SCRIPT,
        ARGOCD,
        FLUX,
        BICEP;

        public boolean hasState() {
            return this == TERRAFORM || this == OPENTOFU;
        }

        /** The others load, and cannot be run. */
        public boolean runs() {
            return this != ARGOCD && this != FLUX && this != BICEP;
        }

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The repository and the version may be empty. */
    public record Chart(String name, String repository, String version) {}

    /** @param configuration whose strings may hold {@linkplain Reference references} */
    public record Backend(String type, ObjectNode configuration, Location location) {}

    /**
     * Which outputs of another provisioner this one takes, and under which names.
     *
     * @param select empty for all
     */
    public record Inputs(String provisioner, List<String> select, Map<String, String> mapping, String prefix) {
        /** The variable that an output becomes, if it is taken. */
        public Optional<String> variable(String output) {
            boolean taken = select.isEmpty() || select.contains(output) || mapping.containsKey(output);
            return taken ? Optional.of(mapping.getOrDefault(output, prefix + output)) : Optional.empty();
        }
    }
}
