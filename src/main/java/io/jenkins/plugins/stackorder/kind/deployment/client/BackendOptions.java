package io.jenkins.plugins.stackorder.kind.deployment.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.jenkins.plugins.stackorder.support.client.ClientEnvironment;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The settings of a backend, each of which may come from a variable instead. */
@Restricted(NoExternalUse.class)
public record BackendOptions(JsonNode configuration, ClientEnvironment clientEnvironment) {
    public static BackendOptions none(ClientEnvironment clientEnvironment) {
        return new BackendOptions(MissingNode.getInstance(), clientEnvironment);
    }

    /** @param key with a dot before the key of a nested block */
    public Optional<String> get(String key, String... variables) {
        JsonNode node = configuration;
        for (String name : key.split("\\.")) {
            node = (node.isArray() ? node.path(0) : node).path(name);
        }
        return Stream.of(node, configuration.path(key))
                .filter(one ->
                        one.isValueNode() && !one.isNull() && !one.asText().isBlank())
                .map(one -> one.asText().strip())
                .findFirst()
                .or(() -> clientEnvironment.variable(variables));
    }

    public String require(String key, String... variables) throws IOException {
        return get(key, variables)
                .orElseThrow(() -> new IOException("Set " + key + " in the backend's configuration."));
    }

    /** The nested blocks of this name, which is written as one block or as a list. */
    public List<BackendOptions> blocks(String key) {
        JsonNode node = configuration.path(key);
        return (node.isArray() ? node.valueStream() : Stream.of(node))
                .filter(block -> block.isObject() && !block.isEmpty())
                .map(block -> new BackendOptions(block, clientEnvironment))
                .toList();
    }

    public List<String> texts(String key) {
        return configuration.path(key).valueStream().map(JsonNode::asText).toList();
    }
}
