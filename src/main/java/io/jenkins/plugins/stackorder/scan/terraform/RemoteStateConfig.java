package io.jenkins.plugins.stackorder.scan.terraform;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Which state a {@code terraform_remote_state} block has read, from its values in a plan or a state. */
@Restricted(NoExternalUse.class)
public final class RemoteStateConfig {
    private RemoteStateConfig() {}

    /**
     * @param environment the variables that the tool was given
     * @return empty for a backend whose states have no identity here; a local path stays as it is written
     */
    public static Optional<StateAddress> address(
            String backend, JsonNode config, String workspace, Map<String, String> environment) {
        if (!BackendSettings.isSupported(backend)) {
            return Optional.empty();
        }
        BackendSettings settings = new BackendSettings(backend, environment);
        for (String name : settings.addressSettingNames()) {
            JsonNode value = config;
            for (String step : name.split("\\.")) {
                value = (value.isArray() ? value.path(0) : value).path(step);
            }
            if (value.isValueNode() && !value.isNull()) {
                settings.set(name, Value.of(value.asText()));
            }
        }
        return Optional.of(settings.address(
                        workspace.isEmpty() ? BackendSettings.DEFAULT_WORKSPACE : workspace, UnaryOperator.identity()))
                .filter(address -> address.id() != null);
    }
}
