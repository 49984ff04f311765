package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import org.junit.jupiter.api.Test;

/** Files stand for cloud objects: one stack writes them, and the others look them up by path. */
class LookUpRunsTest extends CliTestBase {
    private void openWithProviders(String... config) {
        open(config)
                .write(
                        "../providers.tfrc",
                        "provider_installation {\n  filesystem_mirror { path = \"%s\" }\n}\n"
                                .formatted(System.getenv("STACKORDER_TEST_PROVIDERS")))
                .write(".gitignore", ".terraform*\n*.tfstate\n*.tfstate.*\n");
        cli.with("TF_CLI_CONFIG_FILE", temp.resolve("providers.tfrc").toString());
    }

    private void files(String contents) {
        repo.stack("files", """
                resource "local_file" "f" {
                  for_each = %s
                  filename = "%s/${each.key}.txt"
                  content  = each.value
                }
                """.formatted(contents, temp));
    }

    private void reader(String name, String keys) {
        repo.stack(name, """
                data "local_file" "f" {
                  for_each = toset(%s)
                  filename = "%s/${each.key}.txt"
                }
                resource "terraform_data" "seen" {
                  for_each = data.local_file.f
                  input    = each.value.content
                }
                """.formatted(keys, temp));
    }

    @Test
    void aNewAndAChangedObjectConvergeInOneApplyAndOtherDependentsArePruned() {
        openWithProviders();
        files("{ a = \"first\", b = \"other\" }");
        reader("app", "[\"a\"]");
        reader("idle", "[\"b\"]");
        repo.commit();
        assertThat(cli.deployAll().statuses()).isEqualTo("files applied, app applied, idle applied");

        files("{ a = \"second\", b = \"other\", c = \"third\" }");
        reader("app", "[\"a\", \"b\", \"c\"]");
        repo.commit();
        Cli.Result plan = cli.planLastCommit().exits(ExitCode.OK);
        assertThat(plan.statuses()).isEqualTo("files planned, app planned, idle noop");
        assertThat(plan.stack("app").path("look_ahead").asBoolean()).isTrue();
        assertThat(plan.stack("app").path("note").isNull()).isTrue();
        assertThat(plan.addresses("app", "changed")).containsExactly("terraform_data.seen[\"a\"]");
        assertThat(cli.apply().exits(ExitCode.OK).statuses()).isEqualTo("files applied, app applied, idle noop");
        assertThat(repo.state("app")).contains("second", "third").doesNotContain("first");
    }

    @Test
    void aUnitSaysThatItIsPlannedAgainAndClaimsNoLookAhead() {
        openWithProviders("terragrunt:", "  root: stacks");
        files("{ a = \"first\" }");
        repo.commit();
        cli.deployAll();
        files("{ a = \"second\" }");
        repo.write("stacks/app/terragrunt.hcl", """
                remote_state {
                  backend  = "local"
                  generate = { path = "backend.tf", if_exists = "overwrite" }
                  config   = { path = "%s/app.tfstate" }
                }
                """.formatted(temp))
                .write("stacks/app/main.tf", "data \"local_file\" \"f\" { filename = \"%s/a.txt\" }\n".formatted(temp))
                .commit();

        JsonNode unit = cli.planLastCommit().exits(ExitCode.OK).stack("app");

        assertThat(unit.path("look_ahead").asBoolean()).isFalse();
        assertThat(unit.path("look_ahead_causes")).isEmpty();
        assertThat(unit.path("note").asText())
                .startsWith("It is planned again once stacks/files is applied")
                .contains("local_file.f[\"a\"]");
    }

    @Test
    void withoutLookAheadWhatDoesNotExistYetDefersThePlan() {
        openWithProviders("propagate:", "  look_ahead: false");
        files("{ a = \"first\" }");
        reader("app", "[\"a\"]");
        repo.commit();

        assertThat(cli.planAll().statuses()).isEqualTo("files planned, app deferred");
    }
}
