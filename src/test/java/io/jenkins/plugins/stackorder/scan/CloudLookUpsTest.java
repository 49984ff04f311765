package io.jenkins.plugins.stackorder.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways in which each provider names things. */
class CloudLookUpsTest {
    private static final String AWS = "provider \"aws\" {\nregion = \"eu-west-1\"\n}\nvariable \"x\" {}\n";

    private Monorepo repo;

    @BeforeEach
    void create(@TempDir Path root) {
        repo = new Monorepo(root);
    }

    /** @param address such as {@code data.aws_vpc.main}; in the lines, a single quote stands for a double one */
    private static String block(String address, String... lines) {
        String[] steps = (address.startsWith("data.") ? address : "resource." + address).split("\\.");
        return "%s '%s' '%s' {\n%s\n}\n"
                .formatted(steps[0], steps[1], steps[2], String.join("\n", lines))
                .replace('\'', '"');
    }

    private List<String> found(String stack) throws IOException {
        return repo.graph().stack("stacks/" + stack).lookUps().stream()
                .map(lookUp -> lookUp.address().replaceFirst(".*\\.", "") + " "
                        + lookUp.target().replace("stacks/", "") + " "
                        + lookUp.resources().toString().replaceAll("\\w+\\.", ""))
                .toList();
    }

    @Test
    void anArnGivesANameAndAnAccount() throws IOException {
        repo.stack(
                        "shared",
                        "provider \"aws\" {\nallowed_account_ids = [\"111111111111\"]\n}\n",
                        block("aws_kms_alias.k", "name = 'alias/ebs'"),
                        block("aws_iam_policy.p", "name = 'ReadOnlyAccess'"),
                        block("aws_ssm_parameter.u", "name = '/db/url'"),
                        block("aws_secretsmanager_secret.s", "name = 'db-secret'"))
                .stack(
                        "app",
                        "provider \"aws\" {\nallowed_account_ids = [\"222222222222\"]\n}\nvariable \"x\" {}\n",
                        block("data.aws_kms_key.key", "key_id = 'arn:aws:kms:eu-west-1:${var.x}:alias/ebs'"),
                        block("data.aws_kms_key.other", "key_id = 'arn:aws:kms:eu-west-1:333333333333:alias/ebs'"),
                        block("data.aws_iam_policy.builtin", "arn = 'arn:aws:iam::aws:policy/ReadOnlyAccess'"),
                        block("data.aws_ssm_parameter.url", "name = 'arn:aws:ssm:r:111111111111:parameter/db/url'"),
                        block(
                                "data.aws_secretsmanager_secret.secret",
                                "arn = 'arn:aws:secretsmanager:r:111111111111:secret:db-secret-a1B2c3'"));

        assertThat(found("app")).containsExactly("key shared [k]", "secret shared [s]", "url shared [u]");
    }

    @Test
    void aPathTakesFromEveryStackButOnlyAsDeepAsItReads() throws IOException {
        repo.stack("db", AWS, block("aws_ssm_parameter.p", "name = '/prod/db/${var.x}'"))
                .stack("cache", AWS, block("aws_ssm_parameter.p", "name = '/prod/cache'"))
                .stack(
                        "app",
                        AWS,
                        block("aws_ssm_parameter.p", "name = '/prod/app'"),
                        block("data.aws_ssm_parameters_by_path.deep", "path = '/prod'", "recursive = true"),
                        block("data.aws_ssm_parameters_by_path.flat", "path = '/prod/'"));

        assertThat(found("app")).containsExactly("deep cache [p]", "deep db [p]", "flat cache [p]");
        assertThat(repo.warnings()).isEmpty();
    }

    @Test
    void whatMayBelongToAMatchIsLookedUpWithIt() throws IOException {
        repo.stack(
                        "net",
                        AWS,
                        block("aws_subnet.private", "tags = { Name = 'private-${var.x}' }"),
                        block("aws_subnet.public", "tags = { Name = 'public' }"),
                        block("aws_subnet.unsure", "tags = var.x"),
                        block("aws_secretsmanager_secret.s", "for_each = toset(['db'])", "name = each.key"),
                        block(
                                "aws_secretsmanager_secret_version.v",
                                "for_each = aws_secretsmanager_secret.s",
                                "secret_id = each.value.id"))
                .stack(
                        "app",
                        block("data.aws_subnets.list", "tags = { Name = 'private-*' }"),
                        block("data.aws_subnet.one", "tags = { Name = 'private-a' }"),
                        block("data.aws_secretsmanager_secret_version.value", "secret_id = 'db'"));

        assertThat(found("app")).containsExactly("value net [s[\"db\"], v]", "list net [private, unsure]");
    }

    @Test
    void theInstanceThatOtherLookUpsReachSettlesAnOpenOne() throws IOException {
        String instances = "instances: [%s]\nworkspace: \"{{ .Instance }}\"\n";
        repo.stack(
                        "keys",
                        AWS,
                        block("aws_kms_alias.k", "name = terraform.workspace == 'live' ? 'alias/prod' : 'alias/test'"))
                .stack("images", AWS, block("aws_ecr_repository.r", "name = 'app'"))
                .stack(
                        "app",
                        AWS,
                        block("data.aws_kms_key.k", "key_id = 'alias/${terraform.workspace}'"),
                        block("data.aws_ecr_image.i", "repository_name = 'app'", "image_tag = var.x"))
                .write("stacks/keys/.stackorder.yaml", instances.formatted("live, other"))
                .write("stacks/images/.stackorder.yaml", instances.formatted("live, other"))
                .write("stacks/app/.stackorder.yaml", instances.formatted("prod, test, new"));

        assertThat(repo.edges())
                .containsExactly(
                        "app:prod -> images:live",
                        "app:prod -> keys:live",
                        "app:test -> images:other",
                        "app:test -> keys:other");
        assertThat(repo.warnings()).singleElement().asString().endsWith("This concerns stacks/app:new.");
    }

    @Test
    void azureIgnoresCaseAndNamesAParentInTwoWays() throws IOException {
        String subscription = "provider \"azurerm\" {\nsubscription_id = \"%s\"\n}\n";
        repo.stack(
                        "hub",
                        subscription.formatted("a"),
                        block("azurerm_key_vault.v", "name = 'Vault'"),
                        block("azurerm_key_vault_secret.s", "name = 'Token'", "key_vault_id = azurerm_key_vault.v.id"))
                .stack(
                        "events",
                        block("azurerm_eventhub_namespace.n", "name = 'orders'"),
                        block("azurerm_eventhub.h", "name = 'in'", "namespace_id = azurerm_eventhub_namespace.n.id"))
                .stack(
                        "app",
                        subscription.formatted("b"),
                        block("data.azurerm_eventhub.ours", "name = 'in'", "namespace_name = 'orders'"),
                        block("data.azurerm_eventhub.theirs", "name = 'in'", "namespace_name = 'billing'"),
                        block("data.azurerm_key_vault.vault", "name = 'vault'"),
                        block(
                                "data.azurerm_key_vault_secret.token",
                                "name = 'token'",
                                "key_vault_id = data.azurerm_key_vault.vault.id"));

        assertThat(found("app")).containsExactly("ours events [h]", "vault hub [v]", "token hub [s]");
    }

    @Test
    void aGoogleSecretsVersionIsInItsProject() throws IOException {
        repo.stack(
                        "secrets",
                        "provider \"google\" {\nproject = \"admin\"\n}\n",
                        block("google_secret_manager_secret.s", "secret_id = 'db'", "project = 'prod'"),
                        block("google_secret_manager_secret_version.v", "secret = google_secret_manager_secret.s.id"))
                .stack(
                        "app",
                        block("data.google_secret_manager_secret_version.db", "secret = 'db'", "project = 'prod'"));

        assertThat(found("app")).containsExactly("db secrets [s, v]");
    }

    @Test
    void kubernetesHasTwoNamesForATypeAndADefaultNamespace() throws IOException {
        String inWeb = "metadata {\nname = 'api'\nnamespace = 'web'\n}";
        repo.stack("web", block("kubernetes_service_v1.s", inWeb))
                .stack(
                        "app",
                        block("data.kubernetes_service.same", inWeb),
                        block("data.kubernetes_service_v1.elsewhere", "metadata { name = 'api' }"));

        assertThat(found("app")).containsExactly("same web [s]");
    }

    @Test
    void aCycleInManyInstancesIsOneWarning() throws IOException {
        for (List<String> pair : List.of(List.of("a", "b"), List.of("b", "a"))) {
            repo.stack(
                            pair.get(0),
                            block("aws_iam_role.r", "name = '" + pair.get(0) + "'"),
                            block("data.aws_iam_role.r", "name = '" + pair.get(1) + "'"))
                    .write("stacks/" + pair.get(0) + "/.stackorder.yaml", "instances: [c, d, e, f, g, h]\n");
        }

        assertThat(repo.warnings())
                .filteredOn(warning -> warning.contains("cycle"))
                .singleElement()
                .asString()
                .endsWith("This block closes 5 more cycles.");
    }
}
