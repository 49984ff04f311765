package io.jenkins.plugins.stackorder.scan;

import static io.jenkins.plugins.stackorder.scan.Monorepo.reads;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.graph.SensitiveReads;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In these tests {@code DB} stands for {@code data.terraform_remote_state.db}. */
class SecretOutputsTest {
    private static final String PRODUCER = """
            output "key" {
              value     = "k"
              sensitive = true
            }
            output "host" {
              value     = "h"
              sensitive = false
            }
            """;

    @TempDir
    Path root;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DB.outputs.key                             | true
            DB.outputs.host                            | false
            DB.outputs                                 | true
            DB.config.bucket                           | false
            "a-${upper(local.db.key)}"                 | true
            local.pair.open                            | false
            local.pair.closed                          | true
            jsonencode(local.pair)                     | true
            lookup(DB.outputs, "host", "")             | false
            try(DB.outputs, {}).key                    | true
            local.db.key == "" ? "none" : "some"       | false
            [for each in [DB] : each.outputs.host]     | false
            [for each in [DB] : each.outputs.key]      | true
            sha256(local.db.key)                       | false
            module.echo.first                          | true
            module.echo.second                         | false
            terraform_data.copy.output.closed          | true
            terraform_data.copy.output.open            | false
            terraform_data.copy.id                     | false
            local.circle                               | false
            """)
    void anOutputThatIsMadeOfASecretIsOneForItsReaders(String value, boolean secret) throws IOException {
        String code = """
                locals {
                  db     = DB.outputs
                  pair   = { open = local.db.host, closed = local.db.key }
                  circle = local.circle.further
                }
                resource "terraform_data" "copy" { input = local.pair }
                module "echo" {
                  source = "../../modules/echo"
                  a      = local.db.key
                  b      = local.db.host
                }
                output "made" { value = %s }
                """.formatted(value);
        Monorepo repo = new Monorepo(root)
                .stack("db", PRODUCER)
                .write(
                        "modules/echo/main.tf",
                        "output \"first\" { value = var.a }\noutput \"second\" { value = var.b }\n")
                .stack("app", reads("db", "\"db\""), code.replace("DB", "data.terraform_remote_state.db"))
                .stack("web", reads("app", "\"app\""));

        assertThat(repo.graph().stack("stacks/web").sensitiveReads().reads())
                .singleElement()
                .satisfies(read -> assertThat(read.secret().contains("made")).isEqualTo(secret));
    }

    @Test
    void aReadThatIsIgnoredOrNotResolvedStillKnowsOfSecrets() throws IOException {
        Monorepo repo = new Monorepo(root)
                .stack("db", PRODUCER)
                .stack("ignoring", reads("db", "\"db\""))
                .write("stacks/ignoring/.stackorder.yaml", "ignore_inferred: [stacks/db]\n")
                .stack("vague", "variable \"key\" {}\n", reads("db", "var.key"));

        SensitiveReads.Read ignored =
                repo.graph().stack("stacks/ignoring").sensitiveReads().reads().get(0);
        assertThat(ignored.secret()).containsExactly("key");
        assertThat(ignored.declared()).containsExactly("host", "key");
        assertThat(repo.graph().stack("stacks/vague").sensitiveReads().elsewhere())
                .containsExactly("key");
    }
}
