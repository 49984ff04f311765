package io.jenkins.plugins.stackorder.lookahead;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.BooleanNode;
import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.support.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The tools evaluate the generated code. A local with the provider's attributes stands for the block. */
class TfeOutputsOverrideTest {
    private static Outputs.Output output(String value, String type, boolean sensitive) throws IOException {
        return new Outputs.Output(
                Json.MAPPER.readTree(value), Json.MAPPER.readTree(type), BooleanNode.FALSE, sensitive);
    }

    @ParameterizedTest
    @ValueSource(strings = {"terraform", "tofu"})
    void theReaderSeesWhatTheWorkspaceWillHave(String tool, @TempDir Path directory) throws Exception {
        Outputs planned = new Outputs(
                Map.of(
                        "ids", output("[\"new\"]", "[\"set\", \"string\"]", false),
                        "hidden", output("\"s3cr3t\"", "\"string\"", true)),
                List.of());
        String local = new TfeOutputsOverride(
                        "data.tfe_outputs.net",
                        List.of(),
                        Map.of("net", new PlannedUpstream("net", planned, List.of("ids", "hidden", "gone"))))
                .local();
        Files.writeString(directory.resolve("main.tf"), local.replace("data.tfe_outputs.net", "local.block") + """
                locals {
                  stackorder_unknown = jsondecode(timestamp())
                  now   = { ids = ["old"], hidden = "plain", gone = 1, same = 2 }
                  block = {
                    id = "o-net", organization = "o", workspace = "net"
                    values = sensitive(local.now), nonsensitive_values = local.now
                  }
                  seen = local.stackorder_found_tfe_outputs__net
                }
                output "names" { value = join(",", keys(local.seen.nonsensitive_values)) }
                output "first" { value = local.seen.nonsensitive_values.ids[0] }
                output "same" { value = nonsensitive(local.seen.values.same) }
                output "hidden" { value = nonsensitive(local.seen.values.hidden) }
                """);

        Process plan = new ProcessBuilder(tool, "plan", "-no-color")
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();

        assertThat(new String(plan.getInputStream().readAllBytes(), UTF_8).replaceAll(" +", " "))
                .contains("names = \"ids,same\"", "first = \"new\"", "same = 2", "hidden = (known after apply)");
        assertThat(plan.waitFor()).isZero();
        assertThat(local).doesNotContain("s3cr3t");
    }
}
