package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.lang.hcl.Attribute;
import io.jenkins.plugins.stackorder.lang.hcl.Expression;
import io.jenkins.plugins.stackorder.lang.hcl.Value;
import io.jenkins.plugins.stackorder.scan.lookup.Argument;
import io.jenkins.plugins.stackorder.scan.lookup.EvaluatedBlock;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The provider configuration that a block uses, followed up through the calls of its modules. */
final class BlockProvider {
    private static final Pattern ROLE_ACCOUNT = Pattern.compile("arn:[^:]*:iam::(\\d{12}):");

    private final ModuleInstance module;
    private final String provider;
    private final Optional<Declaration> block;

    private BlockProvider(ModuleInstance module, String name) {
        this.module = module;
        provider = name.split("[.-]", 2)[0];
        block = module.code().provider(name);
    }

    static BlockProvider of(ModuleInstance user, Declaration block) {
        String name = block.attribute("provider")
                .map(BlockProvider::name)
                .orElse(ModuleBlocks.type(block).split("_", 2)[0]);
        ModuleInstance module = user;
        // A provider block that sets nothing only declares what the caller passes in.
        for (ModuleInstance.Caller caller = module.caller();
                caller != null
                        && module.code()
                                .provider(name)
                                .filter(BlockProvider::setsAnything)
                                .isEmpty();
                caller = module.caller()) {
            name = passedAs(caller.call(), name);
            module = caller.module();
        }
        return new BlockProvider(module, name);
    }

    private static boolean setsAnything(Declaration provider) {
        return provider.bodies().stream()
                .flatMap(body -> body.allAttributes().stream())
                .anyMatch(attribute -> !attribute.name().equals("alias"));
    }

    private static String passedAs(Declaration call, String name) {
        if (call.attribute("providers").orElse(null) instanceof Expression.ObjectOf passed) {
            for (Expression.Item item : passed.items()) {
                if (name(item.key()).equals(name)) {
                    return name(item.value());
                }
            }
        }
        return name;
    }

    private static String name(Expression reference) {
        return reference.range().text().replaceAll("[\"\\s]", "").split("\\[", 2)[0];
    }

    EvaluatedBlock.Place place() {
        return switch (provider) {
            case "aws" -> awsPlace(module.evaluation().role());
            case "azurerm" ->
                account(setting("subscription_id", "ARM_SUBSCRIPTION_ID").toLowerCase(Locale.ROOT));
            case "azuread" -> account(setting("tenant_id", "ARM_TENANT_ID").toLowerCase(Locale.ROOT));
            case "google" -> account(setting("project", "GOOGLE_PROJECT", "GOOGLE_CLOUD_PROJECT"));
            case "github" -> account(setting("owner", "GITHUB_OWNER").toLowerCase(Locale.ROOT));
            case "kubernetes" ->
                new EvaluatedBlock.Place("", "", setting("config_context", "KUBE_CTX"), EvaluatedBlock.Role.UNSAID);
            default -> account("");
        };
    }

    private EvaluatedBlock.Place awsPlace(Value role) {
        String region = setting("region", "AWS_REGION", "AWS_DEFAULT_REGION");
        String account = awsAccount();
        if (role instanceof Value.Null || choosesCredentials()) {
            return new EvaluatedBlock.Place(account, region, setting("profile", "AWS_PROFILE"), awsRole());
        }
        account = account.isEmpty() ? accountOf(role.asString().orElse("")) : account;
        return new EvaluatedBlock.Place(
                account,
                region,
                "",
                account.isEmpty() ? EvaluatedBlock.Role.IN_UNKNOWN_ACCOUNT : EvaluatedBlock.Role.UNSAID);
    }

    /** Whether it may not work with the credentials that the tool starts with. */
    private boolean choosesCredentials() {
        return nested("assume_role", "role_arn").isPresent()
                || !setting("profile").isEmpty()
                || block.filter(found -> found.attribute("access_key").isPresent()
                                || found.bodies().stream()
                                        .flatMap(body -> body.blocks("dynamic", 1).stream())
                                        .anyMatch(dynamic ->
                                                dynamic.labels().get(0).equals("assume_role")))
                        .isPresent();
    }

    private static String accountOf(String role) {
        Matcher account = ROLE_ACCOUNT.matcher(role);
        return account.lookingAt() ? account.group(1) : "";
    }

    private static EvaluatedBlock.Place account(String account) {
        return new EvaluatedBlock.Place(account, "", "", EvaluatedBlock.Role.UNSAID);
    }

    private EvaluatedBlock.Role awsRole() {
        if (nested("assume_role", "role_arn").isPresent()) {
            return awsAccount().isEmpty() ? EvaluatedBlock.Role.IN_UNKNOWN_ACCOUNT : EvaluatedBlock.Role.UNSAID;
        }
        return block.filter(found -> found.bodies().stream()
                                .allMatch(body -> body.blocks("dynamic", 1).isEmpty()))
                        .isPresent()
                ? EvaluatedBlock.Role.NONE
                : EvaluatedBlock.Role.UNSAID;
    }

    private String awsAccount() {
        Value allowed = block.flatMap(found -> found.attribute("allowed_account_ids"))
                .map(expression -> module.evaluate(expression, module))
                .orElse(Value.NULL);
        if (allowed instanceof Value.Sequence ids
                && ids.values().size() == 1
                && ids.firstUnknown().isEmpty()) {
            return ids.values().get(0).asString().orElse("");
        }
        // Of a chain of roles, the last one acts.
        return accountOf(nested("assume_role", "role_arn")
                .map(arn -> module.evaluate(arn, module)
                        .asString()
                        .orElseGet(() -> FileReads.knownStart(arn, module, module)))
                .orElse(""));
    }

    /** Empty if it is not known. The variables count where the block does not set it. */
    String setting(String name, String... variables) {
        Value value = block.flatMap(found -> found.attribute(name))
                .map(expression -> module.evaluate(expression, module))
                .orElse(Value.NULL);
        return value instanceof Value.Null
                ? Stream.of(variables)
                        .map(ExtraArguments.environment(module.evaluation().stack())::get)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse("")
                : value.asString().orElse("");
    }

    void addDefaultTags(Map<String, Argument> into) {
        nested("default_tags", "tags")
                .ifPresent(tags -> BlockArguments.addTags(module, module, tags, Argument.TAG, into));
    }

    private Optional<Expression> nested(String type, String name) {
        return block.stream()
                .flatMap(found -> ModuleBlocks.nested(found, type).stream())
                .flatMap(inner -> inner.body().attribute(name).stream())
                .map(Attribute::expression)
                .reduce((earlier, later) -> later);
    }
}
