package io.jenkins.plugins.stackorder.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import io.jenkins.plugins.stackorder.testing.SchemaWalk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SchemaTest {

    private static JsonNode schema(String name) throws IOException {
        return new ObjectMapper()
                .readTree(Path.of("docs/schemas", name + ".schema.json").toFile());
    }

    private static List<String> loaderErrors(String name, String yaml) {
        return Configs.errors(name.equals("stack") ? () -> Configs.stack(yaml) : () -> Configs.root(yaml));
    }

    private static Set<?> schemaErrors(String name, String yaml) throws IOException {
        return JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7)
                .getSchema(schema(name))
                .validate(new YAMLMapper().readTree(yaml));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            stackorder | true  | {version: 1, tool: tofu, tool_version: 1.10, plan_output: summary}
            stackorder | true  | {stacks: , apply: , env: , var_files: , tool: }
            stackorder | true  | stacks: {discover: [a/**], include: [..a], exclude: [b], ignore: [], backends: [pg]}
            stackorder | true  | {stacks: {instances: {from_var_files: v/*}}, modules: {paths: [m/**]}}
            stackorder | true  | environments: {a/: x, "a/:b": y, ":b": "{{ .Name }}"}
            stackorder | true  | env: {A: 1, PATHS: "", b: {plan: x, drift: true}}
            stackorder | true  | apply: {max_parallel: 0, allowed_teams: ["@a/b", c], required_checks: [cost]}
            stackorder | true  | {drift: {schedule: "CRON_TZ=UTC 0 6 * * 1-5"}, outputs: {readers: []}}
            stackorder | true  | {drift: {schedule: ""}, gate_ignore: [docs/**], backend_config: [a=b, f]}
            stackorder | true  | gates: {conftest: enforced, checkov: {skip: [CKV_AWS_18]}, protect: {types: [a_*]}}
            stackorder | false | gates: {conftest: strict}
            stackorder | false | gates: {conftest: {policies: [../a]}}
            stackorder | false | gates: {infracost: {max_monthly_increase: -1}}
            stackorder | false | gates: {protect: {addresses: [main]}}
            stackorder | true  | gates: {second_owner: {mode: advisory, accept_types: [a_*], accept_addresses: [a_b.c]}}
            stackorder | false | gates: {second_owner: {accept_addresses: [main]}}
            stackorder | true  | terragrunt: {root: ., include_dependents: false, exclude: [a/*]}
            stackorder | false | terragrunt: {include_dependents: true}
            stackorder | false | terragrunt: {root: ../a}
            stackorder | false | version: 2
            stackorder | false | tool: pulumi
            stackorder | false | workspace: a
            stackorder | false | stacks: {discover: a}
            stackorder | false | stacks: {discover: [""]}
            stackorder | false | stacks: {include: [../a]}
            stackorder | false | stacks: {exclude: [/a]}
            stackorder | false | stacks: {backends: [oss]}
            stackorder | false | stacks: {instances: {from_var_files: /v}}
            stackorder | false | environments: {./: x}
            stackorder | false | environments: {"a:default": x}
            stackorder | false | environments: {a: ""}
            stackorder | false | env: {Runner_x: a}
            stackorder | false | env: {home: a}
            stackorder | false | env: {A: }
            stackorder | false | apply: {require_approvals: -1}
            stackorder | false | apply: {four_eyes: 1}
            stackorder | false | apply: {allowed_teams: [a b]}
            stackorder | false | apply: {required_checks: [apply]}
            stackorder | false | drift: {schedule: "@daily"}
            stackorder | false | outputs: ~
            stackorder | false | outputs: {readers: }
            stack      | true  | {instances: [a, 1], workspace: '{{ replace "/" "-" .Path }}', watch: [../a/*]}
            stack      | true  | instances: {a: , b: {environment: x, env: {A: b}, outputs: {sensitive: share}}}
            stack      | true  | {depends_on: ["o/r//a:b"], ignore_inferred: [a], apply: {allowed_teams: []}}
            stack      | false | instances: [a, a]
            stack      | false | instances: [a, ~]
            stack      | false | instances: {Default: {}}
            stack      | false | instances: {a: {watch: [b]}}
            stack      | false | instances: a
            stack      | false | workspace: a/b
            stack      | false | depends_on: [../a]
            stack      | false | watch: [/a]
            """)
    void givesTheSameVerdictAsTheLoader(String name, boolean valid, String yaml) throws IOException {
        assertThat(loaderErrors(name, yaml).isEmpty()).as("the loader").isEqualTo(valid);
        assertThat(schemaErrors(name, yaml).isEmpty()).as("the schema").isEqualTo(valid);
    }

    @ParameterizedTest
    @ValueSource(strings = {"stackorder", "stack"})
    void hasTheKeysAndChoicesOfTheLoaderAtEveryLevel(String name) throws IOException {
        SchemaWalk walk = new SchemaWalk(
                schema(name),
                text -> String.join("\n", loaderErrors(name, text)),
                (place, object, key) -> Optional.of(""));

        assertThat(walk.from("")).isGreaterThan(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"configuration", "instances", "migrating", "policy-checks", "drift"})
    void acceptsEveryExampleInTheManual(String page) throws IOException {
        List<MatchResult> examples = Pattern.compile("(?s)```yaml\n(# (\\S*stackorder\\.yaml)\n.*?)```")
                .matcher(Files.readString(Path.of("docs", page + ".md")))
                .results()
                .toList();
        assertThat(examples).isNotEmpty().allSatisfy(example -> {
            String name = example.group(2).endsWith(StackConfig.FILE_NAME) ? "stack" : "stackorder";
            assertThat(loaderErrors(name, example.group(1))).isEmpty();
            assertThat(schemaErrors(name, example.group(1))).isEmpty();
        });
    }
}
