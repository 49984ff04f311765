package io.jenkins.plugins.stackorder.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.jenkins.plugins.stackorder.lang.hcl.Body;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Finds the accounts and regions that a plan's providers point at. Roles, profiles and paths are left out, as a plan
 * and its apply rightly differ in them. What cannot be told is left out too.
 */
@Restricted(NoExternalUse.class)
public final class ProviderTargets {

    private static final String OTHER_LOGIN = "AWS_OTHER_LOGIN";
    private static final Pattern ROLE = Pattern.compile("arn:[\\w-]+:iam::(\\d+):.*");

    private static final List<String> SETTINGS = List.of(
            "region",
            "zone",
            "project",
            "project_id",
            "account_id",
            "subscription_id",
            "tenant_id",
            "tenancy_ocid",
            "organization",
            "owner");

    /** By provider and setting, the environment variables that supply it, in order of precedence. */
    private static final Map<String, List<String>> VARIABLES = Map.of(
            "aws.region", List.of("AWS_REGION", "AWS_DEFAULT_REGION"),
            "google.project",
                    List.of("GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT", "GCLOUD_PROJECT", "CLOUDSDK_CORE_PROJECT"),
            "google.region", List.of("GOOGLE_REGION", "GCLOUD_REGION", "CLOUDSDK_COMPUTE_REGION"),
            "google.zone", List.of("GOOGLE_ZONE", "GCLOUD_ZONE", "CLOUDSDK_COMPUTE_ZONE"),
            "azurerm.subscription_id", List.of("ARM_SUBSCRIPTION_ID"),
            "azurerm.tenant_id", List.of("ARM_TENANT_ID"),
            "azuread.tenant_id", List.of("ARM_TENANT_ID"));

    private static final Map<String, String> FAMILIES =
            Map.of("awscc", "aws", "google-beta", "google", "azapi", "azurerm");

    /** The data sources that give a provider's account or region, with the attributes that do. */
    private static final Map<String, List<String>> IDENTITIES = Map.of(
            "aws_caller_identity", List.of("account_id"),
            "aws_region", List.of("id"),
            "azurerm_client_config", List.of("subscription_id", "tenant_id"),
            "azuread_client_config", List.of("tenant_id"),
            "google_client_config", List.of("project", "region"));

    /** @param sensitive whether it may not be quoted */
    record Setting(String value, boolean sensitive) {}

    private final Map<String, Setting> found = new TreeMap<>();
    private final Map<String, String> environment = new HashMap<>();
    private final PlannedCode code;
    private final Placeholders placeholders;

    private ProviderTargets(PlannedCode code, Placeholders placeholders) {
        this.code = code;
        this.placeholders = placeholders;
    }

    /** A shell command that prints the variables from which providers take their account and region. It prints no credential. */
    public static String printEnvironment() {
        List<String> names = Stream.concat(VARIABLES.values().stream().flatMap(List::stream), Stream.of("AWS_ROLE_ARN"))
                .distinct()
                .sorted()
                .toList();
        StringBuilder print = new StringBuilder("printf '%s\\n'");
        names.forEach(name ->
                print.append(" \"").append(name).append("=${").append(name).append("-}\""));
        print.append(" \"" + OTHER_LOGIN + "=${AWS_PROFILE:+1}${AWS_ACCESS_KEY_ID:+1}\"");
        return print.toString();
    }

    /** @param providers entries of the plan's {@code provider_config} */
    static Map<String, Setting> of(
            List<JsonNode> providers, PlannedCode code, Path variablesFile, Placeholders placeholders)
            throws IOException {
        ProviderTargets targets = new ProviderTargets(code, placeholders);
        if (Files.exists(variablesFile)) {
            new String(Files.readAllBytes(variablesFile), UTF_8)
                    .lines()
                    .map(line -> line.split("=", 2))
                    .filter(pair -> pair.length == 2 && !pair[1].isEmpty())
                    .forEach(pair -> targets.environment.put(pair[0], pair[1]));
        }
        providers.forEach(targets::addProvider);
        code.dataSources().forEach(targets::addIdentity);
        return targets.found;
    }

    private void addIdentity(String address, JsonNode source) {
        for (String name : IDENTITIES.getOrDefault(source.path("type").asText(), List.of())) {
            JsonNode value = source.path("values").path(name);
            if (value.isTextual()) {
                put(address + "." + name, new Setting(value.asText(), false));
            }
        }
    }

    private void addProvider(JsonNode provider) {
        String address = provider.path("module_address").asText();
        List<String> module = address.isEmpty()
                ? List.of()
                : List.of(address.replaceFirst("^module\\.", "").split("\\.module\\."));
        String name = provider.path("name").asText();
        String alias = provider.path("alias").asText();
        List<Body> blocks = code.blocks(module, "provider", name).stream()
                .filter(block -> alias.equals(block.attribute("alias")
                        .flatMap(written -> code.evaluate(module, written.expression())
                                .value()
                                .asString())
                        .orElse("")))
                .toList();
        if (blocks.isEmpty() && provider.has("expressions")) {
            return;
        }
        String type = provider.path("full_name").asText().replaceFirst(".*/", "");
        String family = FAMILIES.getOrDefault(type, type);
        String of = describe(provider);
        for (String setting : SETTINGS) {
            setting(
                            module,
                            PlannedCode.attribute(blocks, setting),
                            VARIABLES.getOrDefault(family + "." + setting, List.of()))
                    .ifPresent(value -> put("The " + setting + of, value));
        }
        if (family.equals("aws")) {
            role(module, blocks).ifPresent(role -> {
                Matcher arn = ROLE.matcher(role.value());
                if (arn.matches() && !isPlaceholder(role)) {
                    put("The account" + of, new Setting(arn.group(1), role.sensitive()));
                }
            });
        }
    }

    /** What follows the name of a setting in its description. */
    static String describe(JsonNode provider) {
        String alias = provider.path("alias").asText();
        String address = provider.path("module_address").asText();
        return " of the provider " + provider.path("name").asText() + (alias.isEmpty() ? "" : "." + alias)
                + (address.isEmpty() ? "" : " in " + address);
    }

    /** The role that an AWS provider ends up in. */
    private Optional<Setting> role(List<String> module, List<Body> blocks) {
        for (String type : List.of("assume_role", "assume_role_with_web_identity")) {
            List<Body> roles = blocks.stream()
                    .flatMap(block -> block.blocks(type, 0).stream())
                    .map(role -> role.body())
                    .toList();
            if (!roles.isEmpty()) {
                return setting(module, PlannedCode.attribute(roles, "role_arn"), List.of());
            }
        }
        boolean otherLogin = environment.containsKey(OTHER_LOGIN)
                || blocks.stream().anyMatch(block -> !block.blocks("dynamic", 1).isEmpty())
                || Stream.of("profile", "access_key", "assume_role")
                        .anyMatch(name -> PlannedCode.attribute(blocks, name).isPresent());
        return otherLogin ? Optional.empty() : setting(module, Optional.empty(), List.of("AWS_ROLE_ARN"));
    }

    private Optional<Setting> setting(List<String> module, Optional<Expression> written, List<String> variables) {
        return written.map(expression -> code.evaluate(module, expression))
                .filter(result -> !(result.value() instanceof Value.Null)
                        && !result.value().equals(Value.of("")))
                .map(result -> result.value().asString().map(text -> new Setting(text, result.sensitive())))
                .orElseGet(() -> variables.stream()
                        .filter(environment::containsKey)
                        .findFirst()
                        .map(name -> new Setting(environment.get(name), false)));
    }

    private void put(String what, Setting setting) {
        if (!isPlaceholder(setting)) {
            found.put(what, setting);
        }
    }

    private boolean isPlaceholder(Setting setting) {
        return placeholders
                .markUnknown(TextNode.valueOf(setting.value()), BooleanNode.FALSE)
                .booleanValue();
    }
}
