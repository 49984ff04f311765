package io.jenkins.plugins.stackorder.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import io.jenkins.plugins.stackorder.config.ProjectsFile;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.lang.hcl.Hcl;
import io.jenkins.plugins.stackorder.testing.Manual;
import io.jenkins.plugins.stackorder.testing.Manual.Example;
import io.jenkins.plugins.stackorder.testing.Repo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.yaml.snakeyaml.Yaml;

/** The manual's files, commands and links. {@code ManualPipelinesTest} has the examples that need Jenkins. */
class ManualTest {
    private static final Pattern COMMAND = Pattern.compile("(?m)^(?:\\$ )?(?:bin/)?stackorder ([^#\\n]*)");
    private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|(\\S+)");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");
    private static final Pattern JOINED_LITERALS = Pattern.compile("\"\\s*\\+\\s*\"");

    static Stream<Example> settings() {
        // Left out: the settings of Jenkins and Prometheus, a bare comment, a template that is no YAML yet, and a
        // resource file, whose keys are its authors' own.
        return Manual.examples("yaml")
                .filter(example -> !example.text()
                        .matches("(?s)(unclassified|scrape_configs):.*|#[^\\n]*\\n|.*\\{%.*|.*\\nkind: resource\\n.*"));
    }

    @ParameterizedTest
    @MethodSource
    void settings(Example example) {
        byte[] bytes = example.text().getBytes(UTF_8);
        String heading = example.text().lines().findFirst().orElseThrow();
        if (example.page().toString().matches(".*(authored|managed|deployment).*")
                && !heading.contains("stackorder.yaml")) {
            assertFitsItsSchema(example, heading);
        } else {
            assertThatCode(() -> {
                        if (example.isOn("projects.md")) {
                            ProjectsFile.parse(bytes, new ArrayList<>());
                        } else if (heading.contains("/" + StackConfig.FILE_NAME)) {
                            StackConfig.parse("a/" + StackConfig.FILE_NAME, bytes);
                        } else {
                            RootConfig.parse(RootConfig.FILE_NAME, bytes);
                        }
                    })
                    .doesNotThrowAnyException();
        }
    }

    /** Many examples are a part of a file, so only what they lack is forgiven. */
    private static void assertFitsItsSchema(Example example, String heading) {
        Map<String, Object> document = new Yaml().load(example.text());
        String schema = "authored-stack";
        if (document.containsKey("kind")) {
            schema = document.get("kind").toString();
        } else if (example.isOn("managed-config.md") || heading.endsWith("-config.yaml")) {
            schema = "managed-config";
        } else if (heading.endsWith("stacksmith.yaml") || document.containsKey("merge_rules")) {
            schema = "runfile";
        }
        assertThat(JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7)
                        .getSchema(
                                Path.of("docs/schemas", schema + ".schema.json").toUri())
                        .validate(new ObjectMapper().valueToTree(document)))
                .filteredOn(problem -> !problem.getType().equals("required"))
                .isEmpty();
    }

    @Test
    void everyPieceOfHclParses() {
        assertThat(Manual.examples("hcl"))
                .isNotEmpty()
                .allSatisfy(example -> assertThat(
                                Hcl.parse(example.toString(), example.text()).diagnostics())
                        .isEmpty());
    }

    @Test
    void everyCommandIsUnderstood() {
        assertThat(Manual.examples("sh", "console").flatMap(ManualTest::commands))
                .hasSizeGreaterThan(10)
                .allSatisfy(words -> assertThatCode(() -> Main.commandLine(Terminal.system())
                                .setCaseInsensitiveEnumValuesAllowed(true)
                                .parseArgs(words))
                        .doesNotThrowAnyException());
    }

    @Test
    void theCommandsOfMigratingLeadToAPlan(@TempDir Path directory) throws IOException {
        Repo repo = new Repo(directory.resolve("repo"), Tool.TERRAFORM).stack("a", Repo.resource("a", "1"));
        Files.delete(repo.root().resolve(RootConfig.FILE_NAME));
        Cli cli = new Cli(repo.commit().root(), directory);

        List<Cli.Result> results = Manual.examples("sh")
                .filter(example -> example.isOn("migrating.md"))
                .flatMap(ManualTest::commands)
                .map(words -> cli.run(words).exits(ExitCode.OK))
                .toList();

        assertThat(results).last().extracting(Cli.Result::out).asString().contains("stacks/a", "1 to add");
    }

    private static Stream<String[]> commands(Example example) {
        return COMMAND.matcher(example.text().replace("\"$status\"", "pass"))
                .results()
                .map(line -> WORD.matcher(line.group(1))
                        .results()
                        .map(word -> word.group(1) != null ? word.group(1) : word.group(2))
                        .toArray(String[]::new));
    }

    @Test
    void everyLinkLeadsToAFileAndItsHeading() {
        List<String> broken = new ArrayList<>();
        for (Path page : Stream.concat(Manual.pages().stream(), Manual.readmesOfExamples().stream())
                .toList()) {
            Matcher link = LINK.matcher(Manual.text(page));
            while (link.find()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (!Files.exists(target)
                        || link.group(2) != null && !anchors(target).contains(link.group(2))) {
                    broken.add(page + ": " + link.group());
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    private static List<String> anchors(Path page) {
        return Manual.text(page)
                .lines()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("^#+ |[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    @Test
    void everyMessageThatTroubleshootingQuotesIsInTheSource() throws IOException {
        List<String> sources;
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            sources = files.filter(file -> file.toString().endsWith(".java"))
                    .map(file -> JOINED_LITERALS.matcher(Manual.text(file)).replaceAll(""))
                    .map(source -> source.replace("\\\"", "\""))
                    .toList();
        }

        assertThat(Manual.text(Path.of("docs/troubleshooting.md")).lines().filter(line -> line.startsWith("> ")))
                .hasSizeGreaterThan(40)
                .filteredOn(quote -> {
                    List<String> fixedParts = Stream.of(quote.substring(2).split("…"))
                            .map(String::strip)
                            .toList();
                    return sources.stream()
                            .noneMatch(source -> fixedParts.stream().allMatch(source::contains));
                })
                .as("quotes whose fixed parts no class has")
                .isEmpty();
    }

    @Test
    void theReadmeListsEveryPage() {
        assertThat(Manual.text(Path.of("README.md")))
                .contains(
                        Manual.pages().stream().skip(1).map(page -> "(" + page).toList());
    }
}
