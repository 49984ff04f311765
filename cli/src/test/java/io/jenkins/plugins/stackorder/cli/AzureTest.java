package io.jenkins.plugins.stackorder.cli;

import static io.jenkins.plugins.stackorder.testing.Repo.from;
import static io.jenkins.plugins.stackorder.testing.Repo.output;
import static io.jenkins.plugins.stackorder.testing.Repo.resource;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.testing.AzureCloud;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AzureTest extends CliTestBase {
    private static final String BACKEND = "terraform {\n  backend \"azurerm\" {}\n}\n";
    private static final String PLACE = "storage_account_name = \"" + AzureCloud.ACCOUNT + "\"\ncontainer_name = \""
            + AzureCloud.CONTAINER + "\"\n";

    /** Terraform with a workspace and OpenID Connect, OpenTofu with the account's key, Terragrunt with a signature. */
    @Test
    void stacksAndUnitsKeepTheirStatesInAzureAndFindEachOtherThere() throws Exception {
        try (AzureCloud azurite = new AzureCloud(temp.resolve("azurite"))) {
            open().write("stackorder.yaml", """
                            stacks: {backends: [azurerm]}
                            terragrunt: {root: stacks}
                            backend_config: [state.tfbackend, 'key={{ .Name }}.tfstate']
                            """)
                    .write("state.tfbackend", PLACE)
                    .write("../token", "the-federated-token")
                    .write("stacks/net/main.tf", BACKEND, resource("vnet", "1"), output("id", "terraform_data.vnet.id"))
                    .write("stacks/net/.stackorder.yaml", """
                            workspace: prod
                            env:
                              ARM_USE_AZUREAD: "true"
                              ARM_USE_OIDC: "true"
                              ARM_TENANT_ID: test
                              ARM_CLIENT_ID: test
                              ARM_OIDC_TOKEN_FILE_PATH: %s/token
                            """.formatted(temp))
                    .write(
                            "stacks/app/main.tf",
                            BACKEND,
                            resource("vm", from("net", "id")),
                            "data \"terraform_remote_state\" \"net\" {\nbackend = \"azurerm\"\nworkspace = \"prod\"\n",
                            "config = {\nkey = \"net.tfstate\"\n" + PLACE + "}\n}\n")
                    .write(
                            "stacks/app/.stackorder.yaml",
                            "tool: tofu\nenv: {ARM_ACCESS_KEY: '" + AzureCloud.KEY + "'}\n")
                    .write("stacks/unit/main.tf", BACKEND, resource("disk", "1"))
                    .write(
                            "stacks/unit/terragrunt.hcl",
                            "remote_state {\nbackend = \"azurerm\"\nconfig = {\nkey = \"unit.tfstate\"\n" + PLACE
                                    + "}\n}\n")
                    .write("stacks/unit/.stackorder.yaml", "env: {ARM_SAS_TOKEN: '" + AzureCloud.signature() + "'}\n")
                    .commit();
            cli.environment().putAll(azurite.environment());

            Cli.Result plan = cli.planAll();
            assertThat(plan.stack("app").path("look_ahead").asBoolean()).isTrue();
            assertThat(cli.apply().exits(0).statuses()).isEqualTo("net:prod applied, unit applied, app applied");

            Map<String, String> blobs = azurite.blobs();
            assertThat(blobs.values()).containsOnly("unlocked");
            assertThat(List.of("net:prod", "app", "unit"))
                    .map(key -> cli.json("why", "stacks/" + key)
                            .json()
                            .path("state")
                            .asText())
                    .map(state -> state.replace("azurerm://stackorder/states/", ""))
                    .containsExactly("net.tfstateenv:prod", "app.tfstate", "unit.tfstate")
                    .allMatch(blobs::containsKey);
            assertThat(azurite.tokenRequests())
                    .isNotEmpty()
                    .allMatch(form -> form.contains("client_assertion=the-federated-token"));
            cli.run("drift", "--stack", "stacks/app").exits(0);
            assertNotInStore(AzureCloud.KEY);
            assertNotInStore(AzureCloud.signature());
        }
    }
}
