package io.jenkins.plugins.stackorder.config;

import io.jenkins.plugins.stackorder.config.PolicyChecks.Strictness;
import io.jenkins.plugins.stackorder.lang.yaml.Field;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads the policy checks from the {@code gates} section. */
final class PolicyCheckKeys {
    private PolicyCheckKeys() {}

    static PolicyChecks read(Field gates) {
        gates.section(
                PolicyChecks.CONFTEST,
                PolicyChecks.CHECKOV,
                PolicyChecks.INFRACOST,
                PolicyChecks.PROTECT,
                PolicyChecks.SECOND_OWNER);
        Field conftest = gates.get(PolicyChecks.CONFTEST);
        Field checkov = gates.get(PolicyChecks.CHECKOV);
        Field infracost = gates.get(PolicyChecks.INFRACOST);
        List<String> policies = paths(conftest.get("policies"));
        return new PolicyChecks(
                new PolicyChecks.Conftest(
                        mode(conftest, "policies", "namespaces", "data"),
                        policies.isEmpty() ? PolicyChecks.NONE.conftest().policies() : policies,
                        names(conftest.get("namespaces"), "[A-Za-z_][\\w.]*", "a Rego package, such as main"),
                        paths(conftest.get("data"))),
                new PolicyChecks.Checkov(
                        mode(checkov, "checks", "skip", "policies"),
                        checkIds(checkov.get("checks")),
                        checkIds(checkov.get("skip")),
                        paths(checkov.get("policies"))),
                new PolicyChecks.Infracost(
                        mode(infracost, "max_monthly_increase", "currency", "usage_file"),
                        infracost
                                .get("max_monthly_increase")
                                .unlessBlank(matching("\\d{1,12}(\\.\\d{1,4})?", "an amount, such as 250 or 99.50"))
                                .map(BigDecimal::new)
                                .orElse(null),
                        infracost
                                .get("currency")
                                .unlessBlank(matching("[A-Z]{3}", "a currency's code, such as EUR"))
                                .orElse(""),
                        infracost
                                .get("usage_file")
                                .unlessBlank(PolicyCheckKeys::path)
                                .orElse("")),
                protect(gates.get(PolicyChecks.PROTECT)),
                List.of(),
                "",
                secondOwner(gates.get(PolicyChecks.SECOND_OWNER)));
    }

    /** A tool is given as its mode alone, or as a map of settings. */
    private static Strictness mode(Field tool, String... keys) {
        List<Strictness> modes = Strictness.CHOICES;
        if (!tool.isMap()) {
            return tool.choice(modes).orElse(Strictness.OFF);
        }
        tool.section(Stream.concat(Stream.of("mode"), Stream.of(keys)).toArray(String[]::new));
        return tool.get("mode").choice(modes).orElse(Strictness.ADVISORY);
    }

    private static PolicyChecks.Protect protect(Field protect) {
        protect.section("mode", "addresses", "types", "environments");
        List<String> addresses = addresses(protect.get("addresses"));
        List<String> types = types(protect.get("types"));
        Strictness mode = protect.get("mode").choice(Strictness.CHOICES).orElse(Strictness.ENFORCED);
        return new PolicyChecks.Protect(
                addresses.isEmpty() && types.isEmpty() ? Strictness.OFF : mode,
                addresses,
                types,
                Field.each(protect.get("environments").nonBlankItems(), String::strip));
    }

    private static PolicyChecks.SecondOwner secondOwner(Field check) {
        check.section("mode", "accept_addresses", "accept_types");
        return new PolicyChecks.SecondOwner(
                check.get("mode").choice(Strictness.CHOICES).orElse(Strictness.ENFORCED),
                addresses(check.get("accept_addresses")),
                types(check.get("accept_types")));
    }

    private static List<String> addresses(Field list) {
        return Field.each(
                list.nonBlankItems(), text -> AddressPattern.parse(text).toString());
    }

    private static List<String> types(Field list) {
        return names(list, "[\\w*-]+", "a resource type, such as aws_db_instance or aws_rds_*");
    }

    private static List<String> checkIds(Field list) {
        return names(list, "[A-Za-z][\\w*]*_[\\w*]*", "the id of a check, such as CKV_AWS_18 or CKV_AZURE_*");
    }

    private static List<String> names(Field list, String shape, String what) {
        return Field.each(list.nonBlankItems(), matching(shape, what));
    }

    private static Function<String, String> matching(String shape, String what) {
        return text -> {
            if (!text.matches(shape)) {
                throw new IllegalArgumentException("\"" + text + "\" is not " + what + ".");
            }
            return text;
        };
    }

    private static List<String> paths(Field list) {
        return Field.each(list.nonBlankItems(), PolicyCheckKeys::path);
    }

    private static String path(String text) {
        String path = ValueRules.insideRepository(text);
        if (path.isEmpty() || path.equals(".")) {
            throw new IllegalArgumentException(
                    "\"" + text + "\" is the whole repository. Name a directory or a file in it.");
        }
        return path;
    }
}
