package io.jenkins.plugins.stackorder.scan;

import static io.jenkins.plugins.stackorder.scan.Monorepo.backend;
import static io.jenkins.plugins.stackorder.scan.Monorepo.calls;
import static io.jenkins.plugins.stackorder.scan.Monorepo.reads;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.ModuleNode;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.scan.terraform.TerraformCode;
import io.jenkins.plugins.stackorder.support.Sha256;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiscoveryTest {
    @TempDir
    Path scratch;

    private Monorepo repo;

    @BeforeEach
    void start() throws IOException {
        repo = new Monorepo(Files.createDirectory(scratch.resolve("repo")));
    }

    @Test
    void theFirstRuleThatMatchesADirectoryDecides() throws IOException {
        repo.write(
                "stackorder.yaml",
                "stacks:\n  discover: ['**']\n  exclude: [both, skipped]\n  include: [both, modules/chosen, plain, absent]\n");
        for (String directory : List.of(
                ".",
                "both",
                "skipped",
                "modules/chosen",
                "modules/m/example",
                "found",
                "found/with space/網",
                "found/.terraform/x",
                "node_modules/x")) {
            repo.write(directory + "/main.tf", backend(directory));
        }
        repo.write("plain/main.tf")
                .write("hidden/.main.tf", backend("h"))
                .write("gcs/main.tf", backend("g").replace("s3", "gcs"))
                .write("silent/main.tf", calls("m", "./nowhere"));
        assertThat(repo.keys()).containsExactly(".", "found", "found/with space/網", "modules/chosen", "plain");
        assertThat(repo.graph().modules()).extracting(ModuleNode::path).containsExactly("modules/m/example");
        assertThat(repo.graph().stack("plain").stateId()).isEqualTo("local:plain/terraform.tfstate");
        assertThat(repo.warnings())
                .satisfiesExactly(
                        text -> assertThat(text)
                                .startsWith(
                                        "gcs/main.tf:2:3: gcs is no stack, because stacks.backends [s3] does not list its gcs backend."),
                        text -> assertThat(text).contains("stacks.include: plain keeps its state in a local backend"),
                        text -> assertThat(text).contains("stacks.include: absent does not exist."));
    }

    @Test
    void saysWhyNothingWasFound() throws IOException {
        assertThat(repo.write("live/a/main.tf", backend("a")).warnings())
                .singleElement()
                .asString()
                .startsWith("No stack was found. A stack is a directory that matches stacks.discover [stacks/**]");
    }

    @Test
    void aSecondBackendLoses() throws IOException {
        repo.stack("a", backend("second"));
        assertThat(repo.graph().stack("stacks/a").stateId()).isEqualTo("s3://state/a");
        assertThat(repo.warnings())
                .singleElement()
                .asString()
                .startsWith(
                        "stacks/a/main.tf:2:3: This is a second backend; the one at stacks/a/backend.tf:2:3 counts.");
    }

    @Test
    void aBadFileHidesNeitherItsOwnStackNorAnother() throws IOException {
        repo.stack("good", reads("r", "\"typo\""))
                .stack("typo", "resource \"a\" \"b\" {\n  x = = 1\n}\n")
                .write("stacks/unclosed/main.tf", backend("u").replace("\"u\"", "\"u"))
                .write("stacks/latin/main.tf", ("# café\n" + backend("l")).getBytes(StandardCharsets.ISO_8859_1))
                .stacks("huge")
                .write("stacks/huge/main.tf", " ".repeat(TerraformCode.MAX_FILE_BYTES + 1));
        Graph graph = repo.graph();
        assertThat(graph.stacks())
                .extracting(stack -> stack.key() + " " + stack.unresolvedReads())
                .containsExactly(
                        "stacks/good false",
                        "stacks/huge true",
                        "stacks/latin false",
                        "stacks/typo true",
                        "stacks/unclosed true");
        assertThat(graph.edges()).extracting(edge -> edge.to().key()).containsExactly("stacks/typo");
        assertThat(graph.warnings().toString())
                .contains(
                        "stacks/huge/main.tf: This file is larger than the limit of 16 MiB",
                        "stacks/typo/main.tf:2:",
                        "stacks/unclosed/main.tf:4:");
    }

    @Test
    void readsFilesAsWindowsSavesThem() throws IOException {
        repo.stacks("x")
                .write("stacks/a/main.tf", "\uFEFF" + (backend("a") + reads("r", "\"x\"")).replace("\n", "\r\n"));
        assertThat(repo.edges()).containsExactly("a -> x");
        assertThat(repo.warnings()).isEmpty();
    }

    @Test
    void readsNothingOutsideTheCheckout() throws IOException {
        Path outside = Files.writeString(scratch.resolve("outside.tf"), reads("r", "\"x\""));
        repo.stacks("x")
                .stack("a", calls("m", "../../.."))
                .link("stacks/a/up.tf", "../../../outside.tf")
                .link("stacks/a/absolute.tf", outside.toString());
        assertThat(repo.graph().edges()).isEmpty();
        assertThat(repo.warnings()).hasSize(3).allMatch(text -> text.contains("leads out of the repository"));
    }

    @Test
    void aLinkToADirectoryIsAStackOnlyWhenItIsIncluded() throws IOException {
        repo.stacks("x")
                .write("blueprint/main.tf", backend("b"), calls("m", "../m"))
                .write("m/main.tf")
                .link("stacks/b", "../blueprint");
        assertThat(repo.warnings())
                .singleElement()
                .asString()
                .startsWith("stacks/b: This link to blueprint is not followed.");
        repo.write("stackorder.yaml", "stacks: {include: [stacks/b]}\n");
        assertThat(repo.affectedBy("blueprint/main.tf", "m/main.tf")).containsExactly("b 0 [watch_path, module]");
    }

    @ParameterizedTest
    @CsvSource({"stackorder.yml, stackorder.yaml", "stacks/a/.stackorder.yml, .stackorder.yaml"})
    void refusesAConfigurationFileWithTheShortExtension(String file, String name) throws IOException {
        repo.stacks("a").write(file, "tool: tofu\n");
        assertThatThrownBy(repo::graph)
                .hasMessage(file + ": This file is not read: here the configuration file is named " + name
                        + ". Rename it.");
    }

    @Test
    void validateNamesWhatContradictsPromotion() throws IOException {
        repo.stacks("stg", "shared", "prod")
                .write(
                        "stackorder.yaml",
                        "promotion: [staging, production, stagng]\nenvironments: {stacks/stg: staging, stacks/prod: production}\n")
                .write("stacks/stg/.stackorder.yaml", "depends_on: [stacks/shared]\n")
                .write("stacks/shared/.stackorder.yaml", "depends_on: [stacks/prod]\n");
        assertThat(repo.checkout().validate(null))
                .extracting(Diagnostic::toString)
                .satisfiesExactly(
                        unknown -> assertThat(unknown)
                                .contains(
                                        "stackorder.yaml:1:34",
                                        "\"stagng\", which no stack is in. Did you mean \"staging\"?"),
                        edge -> assertThat(edge)
                                .contains(
                                        "stacks/stg/.stackorder.yaml:1:14",
                                        "needs stacks/prod (production) through stacks/shared"));
    }

    @Test
    void validateGivesEveryBadFileAndOnlyThenTheGraph() throws IOException {
        repo.stacks("a", "b")
                .write("stackorder.yaml", "tol: tofu\n")
                .write("elsewhere/.stackorder.yaml", "depends: []\n")
                .write("stacks/a/.stackorder.yaml", "depends_on: [stacks/b]\n")
                .write("stacks/b/.stackorder.yaml", "depends_on:\n  - stacks/a\n");
        assertThat(repo.checkout().validate(null))
                .extracting(problem -> problem.location().file())
                .containsExactly("elsewhere/.stackorder.yaml", "stackorder.yaml");
        repo.write("stackorder.yaml", "version: 1\n").write("elsewhere/.stackorder.yaml");
        String message = """
                These stacks depend on each other, so none can go first: stacks/a -> stacks/b -> stacks/a
                  stacks/a/.stackorder.yaml:1:14: stacks/a depends on stacks/b
                  stacks/b/.stackorder.yaml:2:5: stacks/b depends on stacks/a
                Remove one of these depends_on entries.""";
        assertThat(repo.checkout().validate(null))
                .extracting(Diagnostic::message)
                .containsExactly(message);
        Resolution all = repo.checkout().resolve(new Selection.All()).resolution();
        assertThat(all.waves()).isEmpty();
        assertThatThrownBy(all::requireAcyclic).hasMessageEndingWith(message);
    }

    @Test
    void hashesOnlyTheFilesThatShapeTheGraph() throws IOException {
        repo.write("b/x.tfvars", "b").write("a.tf", "a").write("README.md", "c").write(".terraform.lock.hcl", "d");
        String lines =
                "a.tf\0" + Sha256.of("a".getBytes(UTF_8)) + "\nb/x.tfvars\0" + Sha256.of("b".getBytes(UTF_8)) + "\n";
        assertThat(repo.graph().treeHash()).isEqualTo(Sha256.of(lines.getBytes(UTF_8)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            github.com/o/r                                    | o/r
            github.com/o/r/sub?ref=v1                         | o/r//sub@v1
            git@github.com:o/r.git//a/b?ref=v1&depth=1        | o/r//a/b@v1
            git::https://user:hunter2@GitHub.com/o/r.git?ref=x | o/r@x
            git::ssh://git@git.example.com:2222/g/s/r.git//m?sshkey=hunter2 | git.example.com/g/s/r//m
            bitbucket.org/o/r                                 | bitbucket.org/o/r
            ns/vpc/aws                                        | registry:ns/vpc/aws@~> 1.0
            registry.opentofu.org/ns/vpc/aws//modules/x       | registry:ns/vpc/aws//modules/x@~> 1.0
            app.terraform.io/ns/vpc/aws                       | registry:app.terraform.io/ns/vpc/aws@~> 1.0
            """)
    void namesRemoteModules(String source, String key) throws IOException {
        Graph graph =
                repo.stack("a", calls("m", source, "version = \"~> 1.0\"")).graph();
        assertThat(graph.modules()).extracting(ModuleNode::key).containsExactly(key);
        assertThat(GraphJson.graph(graph).toString()).doesNotContain("hunter2");
    }

    @ParameterizedTest
    @CsvSource({
        "s3::https://example.com/m.zip, is not local",
        "https://example.com/m, is not local",
        "modules/m, starts with ./",
        "./, its own directory",
        "./main.tf, is a file",
        "./absent, does not exist"
    })
    void skipsAModuleThatItCannotPlace(String source, String reason) throws IOException {
        assertThat(repo.stack("a", calls("m", source)).graph().edges()).isEmpty();
        assertThat(repo.warnings())
                .singleElement()
                .asString()
                .startsWith("stacks/a/main.tf:1:1: module.m is not in the graph: ")
                .contains(reason);
    }
}
