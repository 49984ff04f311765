package io.jenkins.plugins.stackorder.ownership;

import static io.jenkins.plugins.stackorder.ownership.SampleIndex.resource;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.PolicyChecks.SecondOwner;
import io.jenkins.plugins.stackorder.config.PolicyChecks.Strictness;
import io.jenkins.plugins.stackorder.ownership.SampleIndex.Resource;
import io.jenkins.plugins.stackorder.run.Check;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.Sha256;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OwnershipIndexTest {
    private static final String ID = "subnet-0123456789abcdef0";
    private static final Resource SUBNET = resource("aws_subnet.a", "id", ID);
    private static final Resource FOUND = resource("data.aws_subnet.a", "id", ID);

    @TempDir
    private Path home;

    @TempDir
    private Path scratch;

    private Store store;
    private SampleIndex infra;

    @BeforeEach
    void open() {
        store = Store.withKeyFile(home);
        infra = repo("acme/infra");
    }

    private SampleIndex repo(String name) {
        return new SampleIndex(store.repo(name), "", scratch);
    }

    private static Resource parameter(String address, String account, String region) {
        return resource(
                address, "id", "/db", "name", "/db", "arn", "arn:aws:ssm:" + region + ":" + account + ":parameter/db");
    }

    private static String checks(RunRecord run, String key) {
        return run.stack(key).checks().stream()
                .filter(check -> check.status() != Check.Verdict.PASS)
                .map(check -> check.name() + " " + check.status() + ": " + check.summary() + "\n" + check.details())
                .collect(Collectors.joining("\n"));
    }

    @Test
    void anEdgeOutlastsAReplacementFollowsAHandOverAndGoesWithTheRead() throws IOException {
        infra.applied("app", FOUND);
        infra.applied("net", SUBNET);
        assertThat(infra.edges()).containsExactly("app -> net");

        Resource replaced = resource("aws_subnet.a", "id", "subnet-0fedcba9876543210");
        infra.applied("net", replaced);
        infra.plan(Map.of("app", List.of(FOUND.planned("read"))));
        assertThat(infra.edges()).containsExactly("app -> net");

        infra.applied("app", resource("data.aws_subnet.a", "id", "subnet-0fedcba9876543210"));
        infra.applied("net");
        assertThat(infra.edges()).isEmpty();
        infra.applied("vpc", replaced);
        assertThat(infra.edges()).containsExactly("app -> vpc");

        infra.plan(Map.of("app", List.of()));
        assertThat(infra.edges()).isEmpty();
    }

    @Test
    void aPullRequestOrdersItsOwnRunAndNoOtherUntilItIsMerged() throws IOException {
        infra.applied("net", SUBNET);
        RunRecord planned = infra.inPull(7).plan(Map.of("app", List.of(FOUND), "net", List.of(SUBNET)));
        assertThat(planned.stacks()).extracting(StackRecord::key).containsExactly("net", "app");
        assertThat(planned.stack("app").spec().inputs().dependsOn()).containsExactly("net");
        assertThat(planned.warnings())
                .singleElement()
                .asString()
                .contains("app is applied after net", "data.aws_subnet.a");

        RunRecord applied = infra.applied("app", FOUND);
        assertThat(infra.edges()).isEmpty();
        infra.index().acceptMerged(List.of(applied), Optional.empty());
        assertThat(infra.edges()).containsExactly("app -> net");

        RunRecord dropped = infra.inPull(8).plan(Map.of("app", List.of()));
        assertThat(infra.edges()).containsExactly("app -> net");
        infra.index().acceptMerged(List.of(), Optional.of(dropped));
        assertThat(infra.edges()).isEmpty();
    }

    @Test
    void readsThatFormACycleLeaveTheOrderOfARunAsItIs() throws IOException {
        Resource vpc = resource("aws_vpc.a", "id", "vpc-0123abcd");
        RunRecord run = infra.plan(Map.of(
                "a", List.of(FOUND, vpc), "b", List.of(SUBNET, resource("data.aws_vpc.a", "id", "vpc-0123abcd"))));
        assertThat(run.stacks()).allMatch(stack -> stack.spec().upstreams().isEmpty());
    }

    @Test
    void aNameIsToldApartByAccountAndRegion() throws IOException {
        infra.applied("dev/db", parameter("aws_ssm_parameter.db", "111111111111", "eu-west-1"));
        infra.applied("prod/db", parameter("aws_ssm_parameter.db", "222222222222", "eu-west-1"));
        infra.applied("prod/db-us", parameter("aws_ssm_parameter.db", "222222222222", "us-east-1"));
        infra.applied("prod/app", parameter("data.aws_ssm_parameter.db", "222222222222", "eu-west-1"));
        infra.applied("dev/keys", resource("vault_mount.kv", "id", "kv", "path", "kv"));
        infra.applied("prod/keys", resource("vault_mount.kv", "id", "kv", "path", "kv"));
        infra.applied("prod/api", resource("data.vault_mount.kv", "id", "kv"));
        infra.applied("other/api", resource("data.vault_mount.kv", "id", "kv"));
        assertThat(infra.edges()).containsExactly("prod/api -> prod/keys", "prod/app -> prod/db");

        Resource mount = resource("vault_mount.new", "path", "kv").planned("create");
        RunRecord run = infra.plan(Map.of(
                "test/keys",
                List.of(mount),
                "prod/more",
                List.of(mount),
                "prod/db",
                List.of(parameter("aws_ssm_parameter.db", "222222222222", "eu-west-1"))));
        assertThat(checks(run, "test/keys") + checks(run, "prod/db")).isEmpty();
        assertThat(checks(run, "prod/more"))
                .contains(
                        "second-owner fail",
                        "vault_mount.new would be created, and is already managed by prod/keys, as vault_mount.kv.");
    }

    @ParameterizedTest
    @CsvSource({
        "null_resource, 4242",
        "terraform_data, 7d2f1a34-1111-4222-8333-0123456789ab",
        "random_pet, fine-cat",
        "local_file, 0beec7b5ea3f0fdbc95d0dd47f3c5bc275da8a33",
        "aws_ebs_encryption_by_default, eu-west-1",
        "aws_s3_account_public_access_block, 123456789012",
        "consul_keys, consul",
        "time_static, 2024-01-01T00:00:00Z"
    })
    void anIdThatIdentifiesNothingLinksNothing(String type, String id) throws IOException {
        infra.applied("a", resource(type + ".x", "id", id));
        infra.applied(
                "b",
                resource(type + ".x", "id", id),
                resource("data." + type + ".x", "id", id),
                resource("aws_instance.x", "id", "i-0123abcd", "thing_id", id));
        infra.applied("c", resource("data." + type + ".x", "id", id));
        assertThat(infra.edges()).isEmpty();
        assertThat(checks(
                        infra.plan(Map.of(
                                "a", List.of(resource(type + ".x", "id", id).planned("delete,create")))),
                        "a"))
                .isEmpty();
    }

    @Test
    void aPlanThatDestroysNamesWhoLooksUpOrHoldsButNoOtherRepository() throws IOException {
        String arn = "arn:aws:iam::111111111111:role/ci";
        Resource role = resource("aws_iam_role.ci", "id", "ci", "name", "ci", "arn", arn);
        infra.applied("net", SUBNET, role);
        infra.applied("app", FOUND);
        infra.applied("vm", resource("aws_instance.vm", "id", "i-0123abcd", "subnet_id", ID));
        infra.applied("grant", resource("aws_iam_role_policy.read", "id", "ci:read", "name", "read", "role", "ci"));
        infra.applied(
                "trust",
                resource(
                        "aws_s3_bucket_policy.logs",
                        "id",
                        "logs",
                        "bucket",
                        "logs",
                        "policy",
                        "{\"AWS\":\"" + arn + "\"}"));
        repo("acme/secret").applied("hidden", FOUND);

        assertThat(checks(infra.plan(Map.of("net", List.of(SUBNET.planned("update"), role.planned("forget")))), "net"))
                .isEmpty();
        assertThat(checks(
                        infra.plan(Map.of("net", List.of(SUBNET.planned("create,delete"), role.planned("delete")))),
                        "net"))
                .startsWith(
                        "still-in-use warn: it destroys or replaces what is used by a stack of another repository, app, grant, trust, vm")
                .contains(
                        "aws_subnet.a is replaced: app looks it up in data.aws_subnet.a, and is not in this run.",
                        "aws_iam_role.ci is destroyed: grant holds its id in aws_iam_role_policy.read")
                .doesNotContain("secret", "hidden", ID);
        assertThat(repo("acme/secret").edges()).isEmpty();
    }

    @Test
    void aSecondOwnerFailsUnlessTheFirstLetsGoInTheSameRun() throws IOException {
        infra.applied("old", SUBNET);
        List<Resource> imports = List.of(SUBNET.planned("import"));
        infra.inPull(1);
        assertThat(checks(infra.plan(Map.of("new", imports)), "new"))
                .contains("second-owner fail", "already managed by old");
        RunRecord kept = infra.plan(Map.of("new", imports, "old", List.of(SUBNET)));
        assertThat(checks(kept, "new")).contains("second-owner fail");
        assertThat(kept.warnings()).singleElement().asString().contains("new: second-owner (fail)", "removed block");
        assertThat(checks(infra.plan(Map.of("new", imports, "old", List.of(SUBNET.planned("delete")))), "new"))
                .contains("second-owner fail");

        for (String taker : List.of("new", "taker")) {
            RunRecord handed = infra.plan(Map.of(taker, imports, "old", List.of(SUBNET.planned("forget"))));
            assertThat(checks(handed, taker) + checks(handed, "old")).isEmpty();
        }
        assertThat(checks(infra.plan(Map.of("renamed-old", List.of(SUBNET))), "renamed-old"))
                .isEmpty();
        assertThat(checks(repo("acme/other").plan(Map.of("new", imports)), "new"))
                .contains("fail", "another repository")
                .doesNotContain("infra", "by old");
        assertThat(checks(infra.removing("old").plan(Map.of("new", imports)), "new"))
                .isEmpty();
    }

    @Test
    void anApplyIsRefusedIfAnotherHasTakenItsObjectSinceThePlan() throws IOException {
        List<Resource> imports = List.of(SUBNET.planned("import"));
        RunRecord first = infra.inPull(1).plan(Map.of("a", imports));
        RunRecord second = infra.inPull(2).plan(Map.of("b", imports));
        assertThat(beforeApply(second)).isEmpty();

        String apply = infra.inPull(1).beginApply(first);
        assertThat(beforeApply(second).get("b")).contains("aws_subnet.a would be imported, and is also new to a");
        assertThat(beforeApply(first)).isEmpty();
        infra.applied("a", SUBNET);
        store.repo("acme/infra").runs().setActive(apply, false);
        assertThat(beforeApply(second).get("b")).contains("is already managed by a");
        assertThat(beforeApply(infra.plan(Map.of("a", List.of(SUBNET.planned("forget")), "b", imports))))
                .isEmpty();
    }

    @Test
    void theSettingsAcceptASecondOwnerAndTheMessageNamesThem() throws IOException {
        infra.applied("old", SUBNET);
        Map<String, List<Resource>> imports =
                Map.of("new", List.of(resource("aws_subnet.b", "id", ID).planned("import")));
        infra.inPull(1).with(new SecondOwner(Strictness.ENFORCED, List.of("aws_subnet.c"), List.of("aws_vpc")));
        assertThat(checks(infra.plan(imports), "new"))
                .contains("second-owner fail", "gates.second_owner.accept_addresses");

        for (SecondOwner settings : List.of(
                new SecondOwner(Strictness.ENFORCED, List.of("aws_subnet.a"), List.of()),
                new SecondOwner(Strictness.ENFORCED, List.of("aws_subnet.b"), List.of()),
                new SecondOwner(Strictness.ENFORCED, List.of(), List.of("aws_sub*")),
                new SecondOwner(Strictness.OFF, List.of(), List.of()))) {
            RunRecord run = infra.with(settings).plan(imports);
            assertThat(checks(run, "new")).isEmpty();
            assertThat(beforeApply(run)).isEmpty();
        }
        RunRecord advised = infra.with(new SecondOwner(Strictness.ADVISORY, List.of(), List.of()))
                .plan(imports);
        assertThat(checks(advised, "new")).contains("second-owner warn");
        assertThat(beforeApply(advised)).isEmpty();
    }

    @Test
    void whatStacksShareOnPurposeIsNotRefusedButItsLossIsWarnedOf() throws IOException {
        Resource service = resource(
                "google_project_service.run",
                "id",
                "shop/run.googleapis.com",
                "project",
                "shop",
                "service",
                "run.googleapis.com");
        Resource table = resource(
                "aws_default_route_table.main", "id", "rtb-0123abcd", "default_route_table_id", "rtb-0123abcd");
        infra.applied("a", service, table);

        RunRecord run =
                infra.plan(Map.of("b", List.of(service.planned("create")), "c", List.of(table.planned("create"))));
        assertThat(checks(run, "b")).isEmpty();
        assertThat(checks(run, "c")).startsWith("second-owner warn");
        assertThat(beforeApply(run)).isEmpty();

        infra.applied("b", service, table);
        assertThat(checks(infra.plan(Map.of("b", List.of(service.planned("delete"), table.planned("delete")))), "b"))
                .contains("still-in-use warn", "google_project_service.run is destroyed: it is also managed by a")
                .doesNotContain("aws_default_route_table");
    }

    @ParameterizedTest
    @CsvSource({
        "aws_route53_record, Z1D633PJN98FT9_www_A, zone_id Z1D633PJN98FT9 name www type A, type",
        "aws_route53_record, Z1D633PJN98FT9_www_A_eu, zone_id Z1D633PJN98FT9 name www type A set_identifier eu, set_identifier",
        "google_dns_record_set, projects/p/managedZones/z/rrsets/a.b./A, managed_zone z name a.b. type A, type",
        "aws_cloudwatch_event_target, nightly-run, event_bus_name default rule nightly target_id run, target_id",
        "aws_cloudwatch_log_subscription_filter, cwlsf-123, log_group_name app name all, log_group_name",
        "aws_sns_topic_policy, arn:aws:sns:eu-west-1:111111111111:t, arn arn:aws:sns:eu-west-1:111111111111:t, arn"
    })
    void aCreateThatWouldOverwriteAnotherStacksObjectFails(String type, String id, String arguments, String differing)
            throws IOException {
        infra.applied("a", resource(type + ".x", ("id " + id + " " + arguments).split(" ")));
        String others = arguments.replace(differing + " ", differing + " other");

        RunRecord run = infra.inPull(1)
                .plan(Map.of(
                        "same",
                                List.of(resource(type + ".x", arguments.split(" "))
                                        .planned("create")),
                        "other",
                                List.of(resource(type + ".x", others.split(" ")).planned("create"))));

        assertThat(checks(run, "same")).contains("second-owner fail", "already managed by a");
        assertThat(checks(run, "other")).isEmpty();
    }

    @Test
    void aRecordIsTheSameUnderItsFullNameAndFromAnotherAccount() throws IOException {
        String zone = "Z1D633PJN98FT9";
        infra.applied(
                "dns/a",
                resource("aws_route53_record.x", "zone_id", zone, "name", "www", "fqdn", "www.acme.test", "type", "A"));
        Resource full = resource("aws_route53_record.x", "zone_id", zone, "name", "WWW.acme.test.", "type", "A");

        assertThat(checks(infra.plan(Map.of("app/b", List.of(full.planned("create")))), "app/b"))
                .contains("second-owner fail");
    }

    private Map<String, String> beforeApply(RunRecord plans) {
        return OwnershipChecks.beforeApply(
                store.repo("acme/infra"), plans, plans.byKey().keySet());
    }

    @ParameterizedTest
    @CsvSource({
        "aws_lambda_permission, statement_id, function_name",
        "aws_apigatewayv2_stage, name, api_id",
        "aws_cloudwatch_log_metric_filter, name, log_group_name",
        "aws_s3_object, key, bucket",
        "helm_release, name, namespace"
    })
    void aNameThatIsUniqueOnlyInItsParentIsAnotherObjectInAnother(String type, String name, String parent)
            throws IOException {
        Function<String, Resource> created =
                in -> resource(type + ".x", name, "live", parent, in).planned("create");
        Resource other = resource(type + ".x", "id", "live", name, "live", parent, "two");
        infra.applied("a", resource(type + ".x", "id", "live", name, "live", parent, "one", "unique_id", "computed"));

        RunRecord run = infra.inPull(1)
                .plan(Map.of(
                        "same", List.of(created.apply("one")),
                        "other", List.of(created.apply("three")),
                        "new", List.of(created.apply(SampleIndex.UNKNOWN)),
                        "exists", List.of(other)));

        assertThat(checks(run, "same")).contains("fail", "already managed by a");
        assertThat(checks(run, "other") + checks(run, "new") + checks(run, "exists"))
                .isEmpty();
    }

    @Test
    void whatTheRunDestroysTooUsesNothing() throws IOException {
        Resource instance = resource("aws_instance.vm", "id", "i-0123abcd", "subnet_id", ID);
        infra.applied("net", SUBNET);
        infra.applied("vm", instance);
        List<Resource> gone = List.of(SUBNET.planned("delete"));

        assertThat(checks(infra.plan(Map.of("net", gone, "vm", List.of(instance))), "net"))
                .contains("vm holds its id");
        assertThat(checks(infra.plan(Map.of("net", gone, "vm", List.of(instance.planned("delete")))), "net"))
                .isEmpty();
    }

    @Test
    void twoOwnersAreWarnedOfUntilOneIsRemoved() throws IOException {
        infra.applied("a", SUBNET);
        infra.applied("b", SUBNET);
        assertThat(checks(infra.plan(Map.of("a", List.of(SUBNET))), "a"))
                .contains("second-owner warn", "is also managed by b");
        infra.index().keepOnly(Set.of("a"));
        assertThat(checks(infra.plan(Map.of("a", List.of(SUBNET))), "a")).isEmpty();
    }

    @Test
    void aCreateIsASecondOwnerOnlyIfItsArgumentsDecideItsId() throws IOException {
        String azure =
                "/subscriptions/7d2f1a34-1111-4222-8333-0123456789ab/resourceGroups/rg/providers/Microsoft.Network/virtualNetworks/hub/subnets/web";
        infra.applied(
                "a",
                resource(
                        "azurerm_subnet.x",
                        "id",
                        azure,
                        "name",
                        "web",
                        "resource_group_name",
                        "rg",
                        "virtual_network_name",
                        "hub"),
                resource("aws_security_group.x", "id", "sg-0123abcd", "name", "web"),
                resource("aws_s3_object.x", "id", "logs/a/b", "bucket", "logs", "key", "a/b"));
        Resource bucket = resource("aws_s3_bucket.x", "bucket", "fresh").planned("create");
        RunRecord run = infra.plan(Map.of(
                "b",
                List.of(
                        resource(
                                        "azurerm_subnet.x",
                                        "name",
                                        "web",
                                        "resource_group_name",
                                        "rg",
                                        "virtual_network_name",
                                        "spoke")
                                .planned("create"),
                        resource("aws_security_group.x", "name", "web").planned("create"),
                        resource("aws_s3_object.x", "bucket", "logs", "key", "a/c")
                                .planned("create")),
                "c",
                List.of(resource(
                                "azurerm_subnet.x",
                                "name",
                                "web",
                                "resource_group_name",
                                "rg",
                                "virtual_network_name",
                                "hub")
                        .planned("create")),
                "d",
                List.of(bucket),
                "e",
                List.of(bucket)));
        assertThat(checks(run, "b")).isEmpty();
        assertThat(checks(run, "c")).contains("fail", "already managed by a");
        assertThat(checks(run, "d")).contains("fail", "also new to e");
    }

    @Test
    void theFilesHoldNeitherAnIdNorItsPlainDigestAndADamagedOneFailsAnImport() throws IOException {
        infra.applied("net", SUBNET);
        infra.applied("app", FOUND);
        List<Path> files;
        try (Stream<Path> all = Files.walk(home)) {
            files = all.filter(Files::isRegularFile).toList();
        }
        for (Path file : files) {
            assertThat(Files.readString(file, ISO_8859_1))
                    .doesNotContain(ID, Sha256.of(ID.getBytes(UTF_8)).substring(0, 16));
            if (file.toString().contains("entries")) {
                Files.writeString(file, "{");
            }
        }
        assertThat(checks(repo("acme/other").plan(Map.of("new", List.of(SUBNET.planned("import")))), "new"))
                .contains("fail: the ownership index cannot be read")
                .doesNotContain("infra");
    }
}
