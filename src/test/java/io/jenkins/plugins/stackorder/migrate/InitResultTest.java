package io.jenkins.plugins.stackorder.migrate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InitResultTest {
    private InitFixture repo;

    @BeforeEach
    void create(@TempDir Path root) {
        repo = new InitFixture(root);
    }

    @Test
    void findsTheRootOfTerragruntUnitsAndTakesTheirModulesForNoStacks() throws IOException {
        repo.empty("infra/live/prod/vpc/terragrunt.hcl", "infra/live/test/vpc/terragrunt.hcl")
                .file("catalog/vpc/main.tf", "terraform {\n  backend \"s3\" {}\n}\n");
        assertThat(repo.init()).singleElement().asString().contains("tool: tofu");
        assertThat(repo.read("stackorder.yaml")).isEqualTo("version: 1\nterragrunt:\n  root: \"infra/live\"\n");
    }

    @Test
    void unitsAloneTakeThePinnedToolAndANoteOfTheRulesThatWereNotConverted() throws IOException {
        repo.empty("live/vpc/terragrunt.hcl", "live/app/terragrunt.hcl")
                .file("live/.opentofu-version", "1.11.5\n")
                .file("atlantis.yaml", "projects: [{dir: live/vpc, apply_requirements: [approved]}]");
        assertThat(repo.init()).anyMatch(note -> note.startsWith("atlantis.yaml: This file was not converted"));
        assertThat(repo.read("stackorder.yaml"))
                .isEqualTo("version: 1\ntool: tofu\ntool_version: 1.11.5\nterragrunt:\n  root: \"live\"\n");
    }

    @Test
    void findsStacksBackendsModulesAndTheVersion() throws IOException {
        repo.stacks(
                        "live/dns",
                        "live [eu]/東京",
                        "infra/modules/vpc/examples/a",
                        "live/examples/b",
                        "live/dns/.terraform/m")
                .file("gcp/main.tf.json", "{\"terraform\": {\"backend\": {\"gcs\": {\"bucket\": \"b\"}}}}")
                .file("live/dns/use.tf", "\uFEFFmodule \"m\" {\r\n  source = \"../../lib\"\r\n}\r\n")
                .file(".terraform-version", "\uFEFFv1.11.4\r\n")
                .empty("lib/main.tf", "infra/modules/vpc/main.tf", "bootstrap/main.tf");
        assertThat(repo.init())
                .containsExactly(
                        "bootstrap: This directory has no backend and is not a stack. To make it one, list it in stacks.include.",
                        "live/examples/b: This directory has a backend, but was put in stacks.exclude.");
        assertThat(repo.read("stackorder.yaml")).isEqualTo("""
                version: 1
                tool_version: 1.11.4
                stacks:
                  discover:
                    - gcp/**
                    - live \\[eu\\]/**
                    - live/**
                  backends:
                    - gcs
                    - s3
                  exclude:
                    - live/examples/b
                modules:
                  paths:
                    - infra/modules/**
                """);
        assertThat(repo.settings()).extracting(StackSettings::key).containsExactly("gcp", "live [eu]/東京", "live/dns");
        assertThat(repo.read("Jenkinsfile"))
                .containsSubsequence("checkout scm", "run = stackorderPlan()", "input", "stackorderApply()");
    }

    @ParameterizedTest
    @CsvSource({
        "git@github.com:acme/infra.git, true",
        "https://token@github.example.com/acme/infra, true",
        "https://acme.ghe.com/acme/infra, true",
        "git@code.acme.example:acme/infra.git, true",
        "ssh://git@scm.acme.example:2222/acme/infra.git, true",
        "https://gitlab.acme.example/acme/infra, false",
        "git@ssh.dev.azure.com:v3/acme/platform/infra, false",
        "https://gitlab.com/acme/github, false",
        "github/infra, false"
    })
    void usesTheOneStepWhereTheOriginIsOnGitHub(String origin, boolean onGitHub) throws IOException {
        Shell.run(
                repo.root(),
                Shell.environment(repo.root()),
                List.of("sh", "-c", "git init -q && git remote add origin \"$0\"", origin));
        repo.stacks("stacks/a").init();
        assertThat(repo.read("Jenkinsfile")).contains(onGitHub ? "checkout scm\n    stackorder()" : "stackorderPlan()");
    }

    @Test
    void givesEachEnvironmentItsOwnState() throws IOException {
        repo.stacks("live/a", "live/plain")
                .file("live/b/main.tf", InitFixture.PARTIAL)
                .file("live/b/backends/prod.hcl", "bucket = \"s\"\nkey = \"prod\"\n")
                .file("live/b/backends/pre-prod.hcl", "bucket = \"s\"\nkey = \"pre\"\n")
                .empty(
                        "live/a/vars/dev.tfvars",
                        "live/a/vars/prod.tfvars",
                        "live/a/common.tfvars",
                        "live/a/x.auto.tfvars")
                .empty("live/b/vars/pre-prod.tfvars", "live/b/vars/prod.tfvars", "live/plain/mine.tfvars");
        assertThat(repo.init())
                .satisfiesExactly(
                        note -> assertThat(note).startsWith("live/a: Its var files were taken for environments"),
                        note -> assertThat(note).startsWith("live/plain/mine.tfvars: No stack reads this var file."));
        assertThat(repo.read("stackorder.yaml")).contains("from_var_files: vars/*.tfvars");
        assertThat(repo.settings())
                .extracting("key", "workspace", "varFiles", "backendConfig")
                .containsExactly(
                        tuple("live/a:dev", "dev", List.of("common.tfvars", "vars/dev.tfvars"), List.of()),
                        tuple("live/a:prod", "prod", List.of("common.tfvars", "vars/prod.tfvars"), List.of()),
                        tuple(
                                "live/b:pre-prod",
                                "",
                                List.of("vars/pre-prod.tfvars"),
                                List.of("live/b/backends/pre-prod.hcl")),
                        tuple("live/b:prod", "", List.of("vars/prod.tfvars"), List.of("live/b/backends/prod.hcl")),
                        tuple("live/plain", "", List.of(), List.of()));
        assertThat(repo.graph().stacks()).extracting(Stack::stateId).doesNotHaveDuplicates();
    }

    @Test
    void listsInstancesWhenNoOneGlobFits() throws IOException {
        repo.stacks("a", "b")
                .empty("a/dev.tfvars", "a/prod.tfvars", "a/terraform.tfvars", "b/env/qa.tfvars.json")
                .init();
        assertThat(repo.settings())
                .extracting("key", "varFiles")
                .containsExactly(
                        tuple("a:dev", List.of("dev.tfvars")),
                        tuple("a:prod", List.of("prod.tfvars")),
                        tuple("b:qa", List.of("env/qa.tfvars.json")));
    }

    @Test
    void tellsTheToolsApart() throws IOException {
        repo.stacks("s/a", "s/b", "s/c", "s/d")
                .file("s/a/.tool-versions", "nodejs 20.1.0\nopentofu 1.9.1\n")
                .file("s/b/.terraform.lock.hcl", "provider \"registry.opentofu.org/hashicorp/aws\" {}\n")
                .file("s/d/.terraform-version", "latest:^1.5\n")
                .empty("s/c/extra.tofu")
                .init();
        assertThat(repo.settings())
                .extracting("tool", "toolVersion")
                .containsExactly(
                        tuple(Tool.TOFU, "1.9.1"),
                        tuple(Tool.TOFU, ""),
                        tuple(Tool.TOFU, ""),
                        tuple(Tool.TERRAFORM, ""));
    }

    @Test
    void includesRootModulesWhenNothingHasABackend() throws IOException {
        assertThat(repo.empty("app/main.tf", "main.tf", "modules/m/main.tf").init())
                .containsExactly(
                        ".: This stack has local state, which is lost with a Jenkins workspace.",
                        "app: This stack has local state, which is lost with a Jenkins workspace.");
        assertThat(repo.settings()).extracting(StackSettings::key).containsExactly(".", "app");
    }

    @Test
    void notesAPartialBackendAndABrokenFile() throws IOException {
        assertThat(repo.file("a/main.tf", InitFixture.PARTIAL)
                        .file("a/bad.tf", "x = \0")
                        .init())
                .containsExactly(
                        "a/bad.tf:1: Expected an expression, but found a byte that is not UTF-8 text. Save the file with the UTF-8 encoding.",
                        "a/main.tf:2: This backend is partial. Add what init needs to backend_config.");
    }

    @Test
    void startsAnEmptyRepository() throws IOException {
        assertThat(repo.init()).singleElement().asString().startsWith("No stack was found.");
        assertThat(repo.read("stackorder.yaml")).isEqualTo("version: 1\n");
    }

    @Test
    void overwritesNothing() throws IOException {
        repo.stacks("a")
                .empty("a/vars/dev.tfvars")
                .file("a/.stackorder.yaml", "# mine\n")
                .file("Jenkinsfile", "// mine\n");
        InitResult first = InitResult.run(repo.root());
        assertThat(first.written()).containsExactly("stackorder.yaml");
        assertThat(first.kept()).containsExactly("Jenkinsfile", "a/.stackorder.yaml");
        assertThat(first.notes())
                .extracting(Diagnostic::message)
                .contains("This file was kept. See that it sets workspace, var_files, instances.");
        assertThat(repo.read("a/.stackorder.yaml") + repo.read("Jenkinsfile")).isEqualTo("# mine\n// mine\n");

        repo.stacks("b").empty("b/vars/dev.tfvars");
        InitResult second = InitResult.run(repo.root());
        assertThat(second.written()).isEmpty();
        assertThat(second.kept()).containsExactly("Jenkinsfile", "stackorder.yaml");
    }

    @Test
    void writesNothingWhenTheFileToConvertIsBroken() throws IOException {
        repo.stacks("a").file("atlantis.yaml", "projects:\n\t- dir: a\n");
        assertThatThrownBy(repo::init).hasMessage("atlantis.yaml:2:1: YAML cannot be indented with tabs. Use spaces.");
        assertThat(repo.root().resolve("stackorder.yaml")).doesNotExist();
    }
}
