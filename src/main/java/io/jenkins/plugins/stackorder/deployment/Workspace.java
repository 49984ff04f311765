package io.jenkins.plugins.stackorder.deployment;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** @param parts the entries of {@code providers}, {@code resources}, {@code namespaces} and their kin, by that key */
public record Workspace(
        String name, List<Provisioner> provisioners, List<Topology> topology, Map<String, List<Part>> parts) {

    /** @param provisioner a name among the provisioners */
    public record Topology(String name, String provisioner, List<String> resources, List<String> namespaces) {}

    /** @param settings its other keys, after the environments' overrides */
    public record Part(String name, Place file, ObjectNode settings) {}

    public Optional<Provisioner> provisioner(String name) {
        return provisioners.stream().filter(one -> one.name().equals(name)).findFirst();
    }

    /** The backend that holds the deployment's lock: the first one of a Terraform or OpenTofu provisioner. */
    public Optional<Provisioner.Backend> lockBackend() {
        return provisioners.stream()
                .filter(one -> one.type().hasState())
                .map(Provisioner::backend)
                .filter(Objects::nonNull)
                .findFirst();
    }
}
