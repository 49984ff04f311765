package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.jenkins.plugins.stackorder.testing.Manual;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

/** The examples that people copy fit together. Their READMEs say what else is tested. */
class ExamplesTest extends CliTestBase {
    private static JsonNode yaml(String file) {
        return new ObjectMapper().valueToTree(new Yaml().load(text(file)));
    }

    private static String text(String file) {
        return Manual.text(Path.of("examples", file));
    }

    private static JsonNode environments() {
        return yaml("controller/jenkins.yaml").at("/unclassified/stackorderTrust/repositories/0/environments");
    }

    @ParameterizedTest
    @ValueSource(strings = {"kubernetes", "docker"})
    void theFirstCloudServesTheJenkinsfileAndEachOtherOneEnvironment(String kind) {
        String key = kind.equals("docker") ? "labelString" : "label";
        List<List<String>> labels = yaml(kind + "/clouds.yaml")
                .at("/jenkins/clouds")
                .valueStream()
                .map(cloud -> cloud.path(kind).findValuesAsText(key))
                .toList();

        assertThat(labels.get(0))
                .singleElement()
                .satisfies(label ->
                        assertThat(text("controller/repository/Jenkinsfile")).contains("?: '" + label + "'"));
        assertThat(labels.stream().skip(1))
                .containsExactlyElementsOf(environments().findValuesAsText("agent").stream()
                        .map(List::of)
                        .toList());
    }

    @Test
    void theRepositoryPutsItsStacksIntoTheControllersEnvironments() {
        open().write("stackorder.yaml", text("controller/repository/stackorder.yaml"));
        for (String environment : environments().findValuesAsText("name")) {
            String stack = "stacks/" + environment + "/network";
            repo.write(
                    stack + "/main.tf",
                    "terraform {\n backend \"s3\" {\n bucket = \"b\"\n key = \"" + stack + "\"\n }\n}\n");
        }

        assertThat(cli.json("graph").exits(ExitCode.OK).json().path("stacks").findValuesAsText("environment"))
                .containsExactlyInAnyOrderElementsOf(environments().findValuesAsText("name"));
    }
}
