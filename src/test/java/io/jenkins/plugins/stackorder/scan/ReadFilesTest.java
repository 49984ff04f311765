package io.jenkins.plugins.stackorder.scan;

import static io.jenkins.plugins.stackorder.scan.Monorepo.backend;
import static io.jenkins.plugins.stackorder.scan.Monorepo.calls;
import static io.jenkins.plugins.stackorder.scan.Monorepo.reads;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.graph.WatchPath;
import io.jenkins.plugins.stackorder.scan.terraform.TerraformCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which stacks a file or a variable concerns, where their directories alone do not tell. */
class ReadFilesTest {
    @TempDir
    Path root;

    private Monorepo repo;

    @BeforeEach
    void start() {
        repo = new Monorepo(root);
    }

    private Fingerprint fingerprint(String key) throws IOException {
        Scan scan = repo.commit().checkout().scan();
        return Fingerprints.committed(root, scan).of(scan.graph().stack(key));
    }

    @Test
    void anIgnoredFileAffectsOnlyTheStacksThatReadIt() throws IOException {
        repo.stack(
                        "a",
                        "locals { a = file(\"../b/text.md\") }\n",
                        "data \"archive_file\" \"z\" { source_dir = \"${path.module}/src\" }")
                .stack("b")
                .write("stacks/b/text.md")
                .write("stacks/a/src/README.md")
                .branch();
        assertThat(repo.affectedBy("stacks/b/text.md")).containsExactly("a 0 [watch_path]");
        assertThat(repo.affectedBy("stacks/a/README.md")).isEmpty();
        Fingerprint before = fingerprint("stacks/a");
        Files.delete(root.resolve("stacks/a/src/README.md"));
        assertThat(repo.sinceMain().affected()).extracting(AffectedStack::key).containsExactly("stacks/a");
        assertThat(fingerprint("stacks/a")).isNotEqualTo(before);
    }

    @Test
    void followsTemplatesProgramsAndProvisioners() throws IOException {
        repo.stack("a", """
                        locals { a = templatefile("../../t/outer.tpl", { dir = "../../t", id = terraform_data.x.id }) }
                        data "external" "e" { program = ["python3", "${path.module}/../../bin/ask.py", terraform_data.x.id] }
                        resource "terraform_data" "x" {
                          provisioner "local-exec" {
                            working_dir = "../../app"
                            command     = "sh ../bin/run.sh ${self.id} && cat '../bin/two words' ../../.."
                          }
                          provisioner "file" { source = "../../conf" }
                          provisioner "remote-exec" { scripts = ["../../bin/remote.sh"] }
                        }
                        """)
                .write("t/outer.tpl", "${id} ${templatefile(\"${dir}/inner.tpl\", { dir = dir })}")
                .write(
                        "t/inner.tpl",
                        "%{ for n in [1] }${file(\"${dir}/${n}.txt\")}%{ endfor }${templatefile(\"${dir}/inner.tpl\", {dir = dir})}");
        for (String file : List.of("bin/ask.py", "bin/run.sh", "bin/two words", "app/x", "conf/x")) {
            repo.write(file);
        }
        assertThat(repo.graph().stack("stacks/a").watches())
                .extracting(WatchPath::text)
                .containsExactly(
                        "app",
                        "bin/ask.py",
                        "bin/remote.sh",
                        "bin/run.sh",
                        "bin/two words",
                        "conf",
                        "t/1.txt",
                        "t/inner.tpl",
                        "t/outer.tpl");
        assertThat(repo.warnings()).isEmpty();
    }

    @Test
    void followsThePathsThatProvidersAndRemoteModulesRead() throws IOException {
        repo.stack("a", """
                        locals { charts = "${path.module}/../../charts" }
                        resource "helm_release" "a" { chart = "${local.charts}/app" }
                        resource "helm_release" "b" { chart = "bitnami/nginx" }
                        resource "aws_lambda_function" "a" { filename = "../../dist/${helm_release.a.id}.zip" }
                        resource "aws_s3_object" "a" { source = "../../${helm_release.a.id}" }
                        resource "docker_image" "a" {
                          build { context = "../../image" }
                        }
                        resource "aws_iam_role" "a" { path = "/" }
                        resource "local_file" "written" { filename = "../../written" }
                        data "local_file" "a" { filename = "../../deleted.json" }
                        module "lambda" {
                          source      = "terraform-aws-modules/lambda/aws"
                          source_path = ["../../src"]
                        }
                        """).stack("b").write("charts/app/Chart.yaml").write("charts/other/Chart.yaml");

        assertThat(repo.graph().stack("stacks/a").watches())
                .extracting(WatchPath::text)
                .containsExactly("charts/app", "deleted.json", "dist", "image", "src");
        assertThat(repo.affectedBy("charts/app/Chart.yaml")).containsExactly("a 0 [watch_path]");
        assertThat(repo.warnings()).isEmpty();
    }

    @Test
    void theNearestVersionFileOfTheToolCountsAndAHookIsNoStrayFile() throws IOException {
        repo.stacks("a", "b", "c")
                .write("stacks/c/.stackorder.yaml", "tool: tofu")
                .write(".terraform-version", "1.9.0")
                .write("stacks/.tool-versions", "nodejs 22\r\n# terraform 1\r\nopentofu 1.9.0\r\n")
                .write("stacks/b/.terraform-version", "1.8.0")
                .branch();
        assertThat(repo.affectedBy(".terraform-version")).containsExactly("a 0 [watch_path]");
        assertThat(repo.affectedBy("stacks/.tool-versions")).containsExactly("c 0 [watch_path]");
        Files.delete(root.resolve(".terraform-version"));
        Resolution resolution = repo.write(".stackorder/hooks/pre-plan.sh").sinceMain();
        assertThat(Monorepo.abbreviate(resolution)).containsExactly("a 0 [watch_path]");
        assertThat(resolution.warnings()).isEmpty();
    }

    @Test
    void aFileThatOneInstanceReadsConcernsOnlyThatOne() throws IOException {
        repo.write("stackorder.yaml", "stacks: {instances: {from_var_files: 'vars/*.tfvars'}}")
                .stack("a", "locals { c = file(\"${terraform.workspace}.json\") }")
                .write("stacks/a/.stackorder.yaml", "workspace: '{{ .Instance }}'")
                .write("stacks/a/vars/dev.tfvars")
                .write("stacks/a/vars/prod.tfvars")
                .branch();
        assertThat(repo.affectedBy("stacks/a/vars/dev.tfvars", "stacks/a/dev.json"))
                .containsExactly("a:dev 0 [changed]");
        assertThat(repo.affectedBy("stacks/a/other.json")).hasSize(2);
        Fingerprint dev = fingerprint("stacks/a:dev");
        Fingerprint prod = fingerprint("stacks/a:prod");
        repo.write("stacks/a/vars/dev.tfvars", "size = 2");
        assertThat(fingerprint("stacks/a:dev")).isNotEqualTo(dev);
        assertThat(fingerprint("stacks/a:prod")).isEqualTo(prod);
        repo.write("stacks/a/all.tf", "locals { all = fileset(path.module, \"vars/*\") }");
        assertThat(repo.affectedBy("stacks/a/vars/dev.tfvars")).hasSize(2);
    }

    @Test
    void theRootHasItsOwnFilesAndWhatItUses() throws IOException {
        repo.write("stackorder.yaml", "stacks: {include: [.]}")
                .write(".stackorder.yaml", "environment: production")
                .write("main.tf", backend("top"), calls("m", "./modules/m"), "locals { p = file(\"policies/p.json\") }")
                .write("modules/m/main.tf")
                .stack("a", reads("top", "\"top\""));
        assertThat(repo.warnings()).isEmpty();
        assertThat(repo.graph().stack(".").settings().environment()).isEqualTo("production");
        assertThat(repo.affectedBy("main.tf")).containsExactly(". 0 [changed]", "a 1 [reads_state]");
        assertThat(repo.affectedBy("policies/p.json", "modules/m/main.tf")).startsWith(". 0 [watch_path, module]");
        assertThat(repo.affectedBy("Jenkinsfile", ".github/x.yml", "stacks/a/main.tf"))
                .containsExactly("a 0 [changed]");
    }

    @Test
    void seesTheCallersVariablesButNoSecretOnes() throws IOException {
        String code = "variable \"%1$s\" {\n%2$s\n}\n" + reads("%1$s", "var.%1$s");
        repo.stacks("prod")
                .stack(
                        "a",
                        code.formatted("env", "default = \"dev\""),
                        code.formatted("hidden", "sensitive = true"),
                        code.formatted("bound", ""));
        Graph graph = repo.checkout()
                .withEnvironment(Map.of(
                        "TF_VAR_env",
                        "prod",
                        "TF_VAR_hidden",
                        "hunter2",
                        "TF_VAR_bound",
                        "hunter2",
                        TerraformCode.SECRET_VARIABLES,
                        "TF_VAR_bound"))
                .scan()
                .graph();
        assertThat(graph.stack("stacks/a").reads())
                .extracting(StateRead::target)
                .containsExactly("stacks/prod");
        assertThat(graph.stack("stacks/a") + " " + GraphJson.graph(graph))
                .doesNotContain("hunter2")
                .contains("TF_VAR_hidden holds a secret");
        assertThat(repo.checkout()
                        .withEnvironment(Map.of("TF_WORKSPACE", "w"))
                        .scan()
                        .graph()
                        .stack("stacks/a")
                        .stateId())
                .isEqualTo("s3://state/env:/w/a");
    }

    @Test
    void oneCauseGivesOneWarning() throws IOException {
        for (int i = 0; i < 9; i++) {
            repo.stack("s" + i, "variable \"env\" {}\n", reads("up", "var.env"));
        }
        assertThat(repo.warnings())
                .singleElement()
                .asString()
                .contains("var.env has no value", "The same cause holds at stacks/s1/main.tf:2");
    }

    @Test
    void aPartOfADownloadedModuleIsNoMissingDirectory() throws IOException {
        repo.stack("a", calls("all", "github.com/acme/modules"), calls("part", "./.terraform/modules/all/part"));
        assertThat(repo.warnings()).isEmpty();
    }
}
