package io.jenkins.plugins.stackorder.ownership.inventory;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.scan.terraform.RemoteStateConfig;
import io.jenkins.plugins.stackorder.scan.terraform.StateAddress;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Names the state that a data source has read, in each way in which a scan may name it.
 *
 * @param directory the one that the tool runs in
 * @param environment the variables that the tool was given
 */
@Restricted(NoExternalUse.class)
public record ReadStates(String repo, Path root, Path directory, Map<String, String> environment) {
    /** Empty for a data source that reads no state. */
    List<String> digests(String type, JsonNode values) {
        return switch (type) {
            case "terraform_remote_state" ->
                RemoteStateConfig.address(
                                values.path("backend").asText(""),
                                unwrapped(values.path("config")),
                                values.path("workspace").asText(""),
                                environment)
                        .stream()
                        .flatMap(this::spellings)
                        .distinct()
                        .map(LearntEdges::stateDigest)
                        .toList();
            case "tfe_outputs" ->
                List.of(LearntEdges.stateDigest("remote://app.terraform.io/"
                        + values.path("organization").asText("").toLowerCase(Locale.ROOT) + "/"
                        + values.path("workspace").asText("")));
            case StateRead.SHARED -> producer(values.path("stack").asText(""));
            default -> List.of();
        };
    }

    /** A state has an attribute of no fixed type together with its type. */
    private static JsonNode unwrapped(JsonNode config) {
        return config.has("value") && config.has("type") ? config.path("value") : config;
    }

    private List<String> producer(String written) {
        try {
            return List.of(LearntEdges.stackDigest(
                    StackKey.parse(written).relativeTo(repo).toString()));
        } catch (IllegalArgumentException e) {
            return List.of();
        }
    }

    private Stream<String> spellings(StateAddress address) {
        if (!address.type().equals("local")) {
            return Stream.ofNullable(address.id());
        }
        Path file =
                directory.resolve(Utf8Path.of(String.valueOf(address.object()))).normalize();
        return Stream.of(file, root.relativize(file)).map(path -> "local:" + Utf8Path.text(path));
    }
}
