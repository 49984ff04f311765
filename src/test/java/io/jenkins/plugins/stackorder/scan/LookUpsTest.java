package io.jenkins.plugins.stackorder.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.graph.Edge;
import io.jenkins.plugins.stackorder.graph.Resolution;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LookUpsTest {
    private Monorepo repo;

    @BeforeEach
    void create(@TempDir Path root) {
        repo = new Monorepo(root);
    }

    private static String block(String kind, String type, String name, String... lines) {
        return "%s \"%s\" \"%s\" {\n%s\n}\n".formatted(kind, type, name, String.join("\n", lines));
    }

    private static String parameter(String kind, String name, String... lines) {
        return block(kind, "aws_ssm_parameter", "p", "name = \"" + name + "\"", String.join("\n", lines));
    }

    private static String provider(String region, String account, String... lines) {
        return "provider \"aws\" {\nregion = \"%s\"\nassume_role { role_arn = \"arn:aws:iam::%s:role/ci\" }\n%s\n}\n"
                .formatted(region, account.repeat(12), String.join("\n", lines));
    }

    private List<String> found(String stack) throws IOException {
        return repo.graph().stack("stacks/" + stack).lookUps().stream()
                .map(lookUp ->
                        lookUp.address() + " " + lookUp.target().replace("stacks/", "") + " " + lookUp.resources())
                .toList();
    }

    @Test
    void aNameIsFollowedThroughInstancesAndModules() throws IOException {
        repo.write(
                        "modules/queue/main.tf",
                        "variable \"n\" {}\n",
                        block("resource", "aws_sqs_queue", "q", "count = 2", "name = \"${var.n}-${count.index}\""))
                .stack(
                        "queues",
                        Monorepo.calls("m", "../../modules/queue", "for_each = toset([\"a\", \"b\"])", "n = each.key"))
                .stack(
                        "app",
                        block("data", "aws_sqs_queue", "q", "for_each = toset([\"b-1\", \"c-1\"])", "name = each.key"));

        assertThat(found("app"))
                .containsExactly("data.aws_sqs_queue.q[\"b-1\"] queues [module.m[\"b\"].aws_sqs_queue.q[1]]");
        assertThat(repo.affectedBy("modules/queue/main.tf")).containsExactly("queues 0 [module]", "app 1 [looks_up]");
        assertThat(repo.warnings()).isEmpty();
        assertThat(Explanation.of(repo.checkout().scan(), "stacks/app").text())
                .contains("looks_up", "same name as modules/queue/main.tf:2");
        assertThat(Diagrams.dot(repo.graph())).contains("label=\"looks_up\", style=dashed");
    }

    @Test
    void tagsAndFiltersSelectWithinTheirNetwork() throws IOException {
        for (String name : List.of("blue", "green")) {
            repo.stack(
                    name,
                    "provider \"aws\" {\ndefault_tags { tags = { Team = \"net\" } }\n}\nvariable \"more\" {}\n",
                    block("resource", "aws_vpc", "v", "tags = merge(var.more, { Name = \"" + name + "\" })"),
                    block(
                            "resource",
                            "aws_subnet",
                            "s",
                            "for_each = toset([\"private-a\", \"private-b\", \"public-a\"])",
                            "vpc_id = aws_vpc.v.id",
                            "tags = { Name = each.key }"));
        }
        repo.stack(
                "app",
                block("data", "aws_vpc", "v", "tags = { Name = \"green\", Team = \"net\" }"),
                block("data", "aws_vpc", "other", "tags = { Name = \"blue\", Team = \"web\" }"),
                block(
                        "data",
                        "aws_subnets",
                        "s",
                        "filter {",
                        "name = \"vpc-id\"",
                        "values = [data.aws_vpc.v.id]",
                        "}",
                        "dynamic \"filter\" {",
                        "for_each = { Name = \"private-*\" }",
                        "content {",
                        "name = \"tag:${filter.key}\"",
                        "values = [filter.value]",
                        "}",
                        "}"));

        assertThat(found("app"))
                .containsExactly(
                        "data.aws_subnets.s green [aws_subnet.s[\"private-a\"], aws_subnet.s[\"private-b\"]]",
                        "data.aws_vpc.v green [aws_vpc.v]");
    }

    @Test
    void whatHoldsAResourceMayComeFromARemoteModule() throws IOException {
        for (String name : List.of("blue", "green")) {
            repo.stack(
                    name,
                    Monorepo.calls("vpc", "acme/vpc/aws", "name = \"" + name + "\""),
                    Monorepo.calls("vault", "acme/vault/azurerm", "name = \"" + name + "\""),
                    block("resource", "aws_security_group", "g", "name_prefix = \"web\"", "vpc_id = module.vpc.vpc_id"),
                    block(
                            "resource",
                            "azurerm_key_vault_secret",
                            "s",
                            "name = \"token\"",
                            "key_vault_id = module.vault.id"));
        }
        repo.stack(
                "app",
                block("data", "aws_vpc", "v", "tags = { Name = \"green\" }"),
                block(
                        "data",
                        "aws_security_groups",
                        "g",
                        "filter {",
                        "name = \"GroupName\"",
                        "values = [\"web*\"]",
                        "}",
                        "filter {",
                        "name = \"vpc-id\"",
                        "values = [data.aws_vpc.v.id]",
                        "}"),
                block("data", "aws_security_group", "exact", "name = \"web\""),
                block("data", "azurerm_key_vault", "v", "name = \"blue\""),
                block(
                        "data",
                        "azurerm_key_vault_secret",
                        "s",
                        "name = \"token\"",
                        "key_vault_id = data.azurerm_key_vault.v.id"));

        assertThat(found("app"))
                .containsExactly(
                        "data.aws_security_groups.g green [aws_security_group.g]",
                        "data.azurerm_key_vault_secret.s blue [azurerm_key_vault_secret.s]");
    }

    @Test
    void aProviderWithoutARoleMeansTheStackThatAssumesNoneEither() throws IOException {
        String plain = "provider \"aws\" {\nregion = \"eu-west-1\"\n}\n";
        repo.stack("home", plain, parameter("resource", "/p"))
                .stack(
                        "member",
                        "variable \"role\" {}\nprovider \"aws\" {\nassume_role { role_arn = var.role }\n}\n",
                        parameter("resource", "/p"))
                .stack("app", plain, parameter("data", "/p"));

        assertThat(repo.edges()).containsExactly("app -> home");
    }

    @Test
    void aListTakesFromSeveralStacksOnlyIfAllOfItsConditionsAreKnown() throws IOException {
        String account = provider("eu-west-1", "1");
        for (String name : List.of("a", "b")) {
            repo.stack(name, account, block("resource", "aws_subnet", "s", "tags = { Tier = \"web\" }"));
        }
        repo.stack("all", account, block("data", "aws_subnets", "s", "tags = { Tier = \"web\" }"))
                .stack(
                        "some",
                        account,
                        "variable \"vpc\" {}\n",
                        block(
                                "data",
                                "aws_subnets",
                                "s",
                                "tags = { Tier = \"web\" }",
                                "filter {",
                                "name = \"vpc-id\"",
                                "values = [var.vpc]",
                                "}"));

        assertThat(repo.edges()).containsExactly("all -> a", "all -> b");
        assertThat(repo.warnings()).singleElement().asString().contains("stacks/some");
    }

    @Test
    void theTableKnowsOtherNamesAndTypes() throws IOException {
        repo.stack("public", block("resource", "aws_route53_zone", "z", "name = \"example.com\""))
                .stack(
                        "private",
                        block("resource", "aws_route53_zone", "z", "name = \"example.com\"", "vpc { vpc_id = \"v\" }"))
                .stack(
                        "secret",
                        block("resource", "aws_secretsmanager_secret", "s", "name = \"db\""),
                        block(
                                "resource",
                                "aws_secretsmanager_secret_version",
                                "s",
                                "secret_id = aws_secretsmanager_secret.s.id"))
                .stack(
                        "azure",
                        block("resource", "azurerm_resource_group", "g", "name = \"rg\""),
                        block(
                                "resource",
                                "azurerm_subnet",
                                "s",
                                "name = \"s\"",
                                "resource_group_name = azurerm_resource_group.g.name"))
                .stack(
                        "app",
                        block("data", "aws_route53_zone", "z", "name = \"Example.com.\""),
                        block("data", "aws_secretsmanager_secret_version", "s", "secret_id = \"db\""),
                        block("data", "azurerm_subnet", "a", "name = \"s\"", "resource_group_name = \"rg\""),
                        block("data", "azurerm_subnet", "b", "name = \"s\"", "resource_group_name = \"other\""));

        assertThat(found("app"))
                .containsExactly(
                        "data.aws_route53_zone.z public [aws_route53_zone.z]",
                        "data.aws_secretsmanager_secret_version.s secret [aws_secretsmanager_secret.s, aws_secretsmanager_secret_version.s]",
                        "data.azurerm_subnet.a azure [azurerm_subnet.s]");
    }

    @Test
    void accountsRegionsAndInstancesTellCandidatesApart() throws IOException {
        repo.stack(
                        "one",
                        provider("eu-west-1", "1"),
                        parameter("resource", "/p"),
                        block("resource", "aws_iam_role", "r", "name = \"r\""))
                .stack("two", provider("eu-west-1", "2"), parameter("resource", "/p"))
                .stack(
                        "far",
                        provider("us-east-1", "1"),
                        parameter("data", "/p"),
                        block("data", "aws_iam_role", "r", "name = \"r\""))
                .write("modules/read/main.tf", parameter("data", "/p"))
                .stack(
                        "app",
                        provider("eu-west-1", "1"),
                        provider("eu-west-1", "2", "alias = \"two\""),
                        Monorepo.calls("m", "../../modules/read", "providers = { aws = aws.two }"))
                .stack("db", parameter("resource", "/q"))
                .stack("web", parameter("data", "/q"))
                .write("stacks/db/.stackorder.yaml", "instances: [dev, prod]\n")
                .write("stacks/web/.stackorder.yaml", "instances: [dev, prod]\n");

        assertThat(repo.edges())
                .containsExactly("app -> two", "far -> one", "web:dev -> db:dev", "web:prod -> db:prod");
        assertThat(found("far")).containsExactly("data.aws_iam_role.r one [aws_iam_role.r]");
    }

    @Test
    void anOpenMatchWarnsUntilItIsSettledAndAnOwnResourceIsNoEdge() throws IOException {
        repo.stack("a", parameter("resource", "/p"), parameter("data", "/p"))
                .stack("b", parameter("resource", "/p"))
                .stack("app", parameter("data", "/p"));
        assertThat(repo.edges()).isEmpty();
        assertThat(repo.warnings())
                .singleElement()
                .asString()
                .contains("stacks/app/main.tf:1", "data.aws_ssm_parameter.p gives no edge", "stacks/a or stacks/b")
                .doesNotContain("\"/p");

        repo.write("stacks/app/.stackorder.yaml", "ignore_inferred: [stacks/a]\n");
        assertThat(repo.edges()).containsExactly("app -> b");
        assertThat(repo.warnings()).isEmpty();

        repo.write("stacks/app/.stackorder.yaml", "depends_on: [stacks/a]\n");
        assertThat(repo.graph().edges()).singleElement().extracting(Edge::meta).isEqualTo(Map.of("looks_up", "true"));
        assertThat(repo.warnings()).isEmpty();

        repo.stack("a").write("stacks/app/.stackorder.yaml", "ignore_inferred: [stacks/b]\n");
        assertThat(found("app")).isEmpty();
        assertThat(repo.edges()).isEmpty();
    }

    @Test
    void aLookUpGivesWayInACycle() throws IOException {
        repo.stack("a", parameter("resource", "/p"))
                .stack("b", parameter("data", "/p"))
                .write("stacks/a/.stackorder.yaml", "depends_on: [stacks/b]\n");

        assertThat(repo.affectedBy("stacks/a/main.tf")).containsExactly("b 0 [looks_up]", "a 1 [changed, dependent]");
        assertThat(repo.warnings()).singleElement().asString().contains("stacks/b looks up resources of stacks/a");
    }

    @Test
    void aRenamedResourceStillAffectsItsDependent() throws IOException {
        repo.stack("db", parameter("resource", "/old"))
                .stack("app", parameter("data", "/old"))
                .branch();
        Resolution resolution = repo.stack("db", parameter("resource", "/new")).sinceMain();

        assertThat(Monorepo.abbreviate(resolution)).containsExactly("app 0 [looks_up]", "db 0 [changed]");
        assertThat(Monorepo.warnings(resolution))
                .singleElement()
                .asString()
                .contains("may no longer find aws_ssm_parameter.p of stacks/db");
    }

    @Test
    void anEditedDependentIsWarnedOfOnlyWhileItsDataSourceFindsNothing() throws IOException {
        String edit = "locals { edited = true }\n";
        repo.stack("db", parameter("resource", "/old"))
                .stack("app", parameter("data", "/old"))
                .branch();

        repo.stack("app", edit, parameter("data", "/outside"));
        assertThat(Monorepo.warnings(repo.sinceMain())).isEmpty();
        repo.stack("app", edit, parameter("data", "/old"));
        for (String upstream : List.of(edit, parameter("resource", "/new"))) {
            assertThat(Monorepo.warnings(repo.stack("db", upstream).sinceMain()))
                    .singleElement()
                    .asString()
                    .contains("may no longer find aws_ssm_parameter.p of stacks/db");
        }
        for (String dependent :
                List.of(edit, parameter("data", "/new"), parameter("data", "/old") + parameter("resource", "/old"))) {
            assertThat(Monorepo.warnings(repo.stack("app", dependent).sinceMain()))
                    .isEmpty();
        }
    }

    @Test
    void anIamRoleGivesAUnitsAccount() throws IOException {
        String unit =
                "terraform { source = \"../../../modules/%s\" }\ninclude { path = find_in_parent_folders(\"account.hcl\") }\n";
        repo.write("stackorder.yaml", "terragrunt:\n  root: live\n")
                .write("modules/db/main.tf", parameter("resource", "/p"))
                .write("modules/app/main.tf", parameter("data", "/p"));
        for (String account : List.of("1", "2")) {
            repo.write(
                            "live/" + account + "/account.hcl",
                            "iam_role = \"arn:aws:iam::" + account.repeat(12) + ":role/ci\"\n")
                    .write("live/" + account + "/db/terragrunt.hcl", unit.formatted("db"))
                    .write("live/" + account + "/app/terragrunt.hcl", unit.formatted("app"));
        }

        assertThat(repo.edges()).containsExactly("live/1/app -> live/1/db", "live/2/app -> live/2/db");
    }

    @Test
    void noValueAndNoSecretKeyIsKept() throws IOException {
        String named = "variable \"token\" {}\n";
        repo.write("stackorder.yaml", "env:\n  TF_VAR_token: s3cr3t-Value-1234\n")
                .stack(
                        "db",
                        named,
                        block("resource", "aws_ssm_parameter", "p", "for_each = toset([var.token])", "name = each.key"))
                .stack("app", named, parameter("data", "${var.token}"));

        assertThat(found("app")).containsExactly("data.aws_ssm_parameter.p db [aws_ssm_parameter.p]");
        assertThat(repo.graph().stack("stacks/app").lookUps() + " "
                        + repo.graph().edges())
                .doesNotContain("s3cr3t");
    }

    @Test
    void unitsLookUpWithTheirInputs() throws IOException {
        String unit = "terraform { source = \"../../modules/%s\" }\ninputs = { n = \"%s\" }\n";
        repo.write("stackorder.yaml", "terragrunt:\n  root: live\n")
                .write("modules/db/main.tf", "variable \"n\" {}\n", parameter("resource", "/${var.n}"))
                .write("modules/app/main.tf", "variable \"n\" {}\n", parameter("data", "/${var.n}"))
                .write("live/db-a/terragrunt.hcl", unit.formatted("db", "a"))
                .write("live/db-b/terragrunt.hcl", unit.formatted("db", "b"))
                .write("live/app/terragrunt.hcl", unit.formatted("app", "b"));

        assertThat(repo.edges()).containsExactly("live/app -> live/db-b");
    }

    @Test
    void aGeneratedProviderGivesAUnitsAccount() throws IOException {
        String unit = """
                terraform { source = "../../modules/%s" }
                generate "provider" {
                  path      = "provider.tf"
                  if_exists = "overwrite"
                  contents  = "provider \\"aws\\" { allowed_account_ids = [\\"%s\\"] }"
                }
                """;
        repo.write("stackorder.yaml", "terragrunt:\n  root: live\n")
                .write("modules/db/main.tf", parameter("resource", "/p"))
                .write("modules/app/main.tf", parameter("data", "/p"))
                .write("live/db-a/terragrunt.hcl", unit.formatted("db", "1"))
                .write("live/db-b/terragrunt.hcl", unit.formatted("db", "2"))
                .write("live/app/terragrunt.hcl", unit.formatted("app", "2"));

        assertThat(repo.edges()).containsExactly("live/app -> live/db-b");
    }

    @Test
    void tfeOutputsReadsTheStackWithThatWorkspace() throws IOException {
        String cloud = "terraform {\ncloud {\norganization = \"Corp\"\nworkspaces { name = \"%s\" }\n}\n}\n";
        repo.write("stackorder.yaml", "stacks:\n  backends: [remote]\n")
                .write("stacks/net/main.tf", cloud.formatted("net-prod"))
                .write(
                        "stacks/dns/main.tf",
                        "terraform {\nbackend \"remote\" {\norganization = \"other\"\nworkspaces { name = \"dns\" }\n}\n}\n")
                .write(
                        "stacks/app/main.tf",
                        cloud.formatted("app"),
                        "provider \"tfe\" {\nalias = \"other\"\norganization = \"other\"\n}\n",
                        block("data", "tfe_outputs", "net", "workspace = \"net-prod\""),
                        block("ephemeral", "tfe_outputs", "dns", "provider = tfe.other", "workspace = \"dns\""),
                        "output \"id\" { value = data.tfe_outputs.net.values.id }\n");

        assertThat(repo.graph().edges()).extracting(Edge::type).containsOnly(Edge.Type.READS_STATE);
        assertThat(repo.graph().stack("stacks/app").reads().stream().map(read -> read.target() + " " + read.outputs()))
                .containsExactlyInAnyOrder("stacks/dns []", "stacks/net [id]");
    }
}
