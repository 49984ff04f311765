package io.jenkins.plugins.stackorder.plan;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.jenkins.plugins.stackorder.support.JsonFields;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The circumstances of a plan, besides the values that it changes.
 *
 * @param drifted by resource, the attributes that the refresh found to differ from the state
 * @param providers the providers' accounts and regions, by a description such as "the region of the provider aws"
 * @param keepsNothing whether the plan keeps none of the existing resources
 * @param checkout the directory that it was made in, or empty if that is not known
 */
@Restricted(NoExternalUse.class)
public record PlanContext(
        Map<String, List<String>> drifted,
        Map<String, ProviderTargets.Setting> providers,
        boolean keepsNothing,
        String checkout) {

    public PlanContext {
        checkout = Objects.requireNonNullElse(checkout, "");
    }

    public static final PlanContext NONE = new PlanContext(Map.of(), Map.of(), false, "");

    public static PlanContext read(PlanFiles files, Path root, Placeholders placeholders) throws IOException {

        String checkout = Utf8Path.text(root.toRealPath());
        PlanReader plan = new PlanReader();
        JsonFields.readFile(files.json(), "show -json", plan::field);
        List<JsonNode> used = plan.usedProviders.stream()
                .map(plan.providers::path)
                .filter(provider -> provider.isObject()
                        && !provider.path("full_name").asText().startsWith("terraform.io/builtin/"))
                .toList();
        if (used.isEmpty()) {
            return new PlanContext(plan.drifted, Map.of(), !plan.keeps, checkout);
        }
        try (PlannedCode code = new PlannedCode(files, plan.variables, plan.data)) {
            return new PlanContext(
                    plan.drifted,
                    ProviderTargets.of(used, code, files.environment(), placeholders),
                    !plan.keeps,
                    checkout);
        }
    }

    /**
     * A provider's account, region or other setting that says where it points.
     *
     * @param provider an entry of the plan's {@code provider_config}
     */
    public Optional<String> providerSetting(JsonNode provider, String setting) {
        return Optional.ofNullable(providers.get("The " + setting + ProviderTargets.describe(provider)))
                .map(ProviderTargets.Setting::value);
    }

    private static final class PlanReader {
        private final Map<String, List<String>> drifted = new TreeMap<>();
        private final Map<String, JsonNode> data = new HashMap<>();
        private final Set<String> usedProviders = new HashSet<>();
        private boolean keeps;
        private JsonNode variables = MissingNode.getInstance();
        private JsonNode providers = MissingNode.getInstance();

        void field(String name, JsonParser parser) throws IOException {
            switch (name) {
                case "variables" -> variables = parser.readValueAsTree();
                case "provider_config" -> providers = parser.readValueAsTree();
                case "resource_drift" -> JsonFields.readArray(parser, this::drift);
                case "resource_changes" -> JsonFields.readArray(parser, this::change);
                case "resources" -> JsonFields.readArray(parser, this::resource);
                case "prior_state", "values", "configuration", "root_module", "module" ->
                    JsonFields.readObject(parser, this::field);
                case "module_calls" ->
                    JsonFields.readObject(parser, (call, body) -> JsonFields.readObject(body, this::field));
                case "child_modules" -> {
                    while (!parser.currentToken().isScalarValue() && parser.nextToken() == JsonToken.START_OBJECT) {
                        JsonFields.readObject(parser, this::field);
                    }
                }
                default -> {}
            }
        }

        /** One of the configuration, or of the prior state. */
        private void resource(JsonNode resource) {
            if (resource.has("provider_config_key")) {
                usedProviders.add(resource.path("provider_config_key").asText());
            } else if (resource.path("mode").asText().equals("data")) {
                data.put(resource.path("address").asText(), resource);
            }
        }

        private void change(JsonNode entry) {
            JsonNode change = entry.path("change");
            keeps |= entry.path("mode").asText().equals("managed")
                    && change.hasNonNull("before")
                    && change.hasNonNull("after");
        }

        private void drift(JsonNode entry) {
            JsonNode recorded = entry.path("change").path("before");
            List<String> names = new ArrayList<>();
            entry.path("change").path("after").forEachEntry((name, found) -> {
                if (!FormerValues.same(recorded.path(name), found)) {
                    names.add(name);
                }
            });
            drifted.put(entry.path("address").asText(), names);
        }
    }
}
