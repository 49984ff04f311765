package io.jenkins.plugins.stackorder.ownership.inventory;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.plan.PlanContext;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.JsonFields;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Works out from a plan where each of its providers points. */
final class PlanScopes {
    private static final List<String> ACCOUNT_SETTINGS = List.of(
            "account",
            "account_id",
            "subscription_id",
            "project",
            "project_id",
            "tenancy_ocid",
            "organization",
            "owner");

    /** Settings that do not say whom a provider logs in as, or where. */
    private static final Pattern NO_LOGIN =
            Pattern.compile("region|default_tags|ignore_tags|default_labels|features|max_retries|skip_\\w+");

    private final Map<String, String> providerKeys = new TreeMap<>();
    private final Map<String, String> types = new HashMap<>();
    private final Map<String, Set<String>> arguments = new HashMap<>();
    private final Map<String, String> accounts = new HashMap<>();
    private JsonNode providers = MissingNode.getInstance();
    private JsonNode variables = MissingNode.getInstance();

    void readVariables(JsonParser parser) throws IOException {
        variables = parser.readValueAsTree();
    }

    void readConfiguration(JsonParser configuration) throws IOException {
        JsonFields.readObject(configuration, (name, parser) -> {
            if (name.equals("provider_config")) {
                providers = parser.readValueAsTree();
            } else if (name.equals("root_module")) {
                readModule("", parser);
            }
        });
    }

    private void readModule(String prefix, JsonParser module) throws IOException {
        JsonFields.readObject(module, (name, parser) -> {
            if (name.equals("resources")) {
                JsonFields.readArray(parser, resource -> {
                    String block = prefix + resource.path("address").asText();
                    providerKeys.put(block, resource.path("provider_config_key").asText());
                    types.put(block, resource.path("type").asText());
                    arguments.put(
                            block,
                            resource.path("expressions")
                                    .propertyStream()
                                    .map(Map.Entry::getKey)
                                    .collect(Collectors.toSet()));
                });
            } else if (name.equals("module_calls")) {
                JsonFields.readObject(
                        parser,
                        (call, body) -> JsonFields.readObject(body, (part, inner) -> {
                            if (part.equals("module")) {
                                readModule(prefix + "module." + call + ".", inner);
                            }
                        }));
            }
        });
    }

    boolean isConfigured(String address) {
        return providerKeys.containsKey(Inventory.blockOf(address));
    }

    /** The arguments that the block of a resource sets. */
    Set<String> arguments(String address) {
        return arguments.getOrDefault(Inventory.blockOf(address), Set.of());
    }

    /** Notes the account of something that exists, which is that of its provider. */
    void addAccount(String address, String account) {
        if (!account.isEmpty()) {
            accounts.putIfAbsent(Inventory.blockOf(address), account);
        }
    }

    boolean hasRealObjects() {
        return types.values().stream().anyMatch(ResourceIds::hasRealObjects);
    }

    /** @param login what the job adds to a provider's settings */
    Map<String, ProviderScope> byBlock(PlanContext context, String login) {
        Map<String, String> seen = new HashMap<>();
        providerKeys.forEach((block, key) -> {
            if (accounts.containsKey(block)) {
                seen.merge(key, accounts.get(block), (first, next) -> first.equals(next) ? first : "");
            }
        });
        Map<String, ProviderScope> byKey = new HashMap<>();
        Map<String, ProviderScope> scopes = new TreeMap<>();
        providerKeys.forEach((block, key) -> {
            if (ResourceIds.hasRealObjects(types.get(block))) {
                scopes.put(
                        block,
                        byKey.computeIfAbsent(
                                key,
                                absent -> scope(providers.path(key), context, login)
                                        .or(new ProviderScope(seen.getOrDefault(key, ""), "", ""))));
            }
        });
        return scopes;
    }

    private ProviderScope scope(JsonNode provider, PlanContext context, String login) {
        String account = ACCOUNT_SETTINGS.stream()
                .flatMap(name -> context.providerSetting(provider, name).stream())
                .findFirst()
                .orElse("");
        ObjectNode settings = Json.MAPPER.createObjectNode();
        provider.path("expressions").forEachEntry((name, expression) -> {
            if (!NO_LOGIN.matcher(name).matches()) {
                settings.set(name, expression);
            }
        });
        StringBuilder whole =
                new StringBuilder(login).append(provider.path("full_name")).append(settings);
        boolean known = provider.isObject();
        for (JsonNode references : settings.findValues("references")) {
            for (JsonNode reference : references) {
                String name = reference.asText().replaceFirst("^var\\.([\\w-]+).*", "$1");
                known &=
                        reference.asText().startsWith("var.") && !provider.has("module_address") && variables.has(name);
                whole.append(variables.path(name));
            }
        }
        return new ProviderScope(
                ResourceIds.account(account),
                Digests.plain(context.providerSetting(provider, "region").orElse("")),
                known ? Digests.plain(whole.toString()) : "");
    }
}
