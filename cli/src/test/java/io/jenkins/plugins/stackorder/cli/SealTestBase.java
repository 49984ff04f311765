package io.jenkins.plugins.stackorder.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.testing.Repo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.zip.ZipFile;

/** Stacks whose applies copy files to {@code deployed/}, beside the checkout, and whose states lie there too. */
abstract class SealTestBase extends CliTestBase {
    protected void openSealed(Tool tool, String... config) throws IOException {
        open(tool, config).write(".gitignore", "build/\ndist/\n");
        Files.createDirectories(temp.resolve("deployed"));
        repo.write(
                "../mirror.tfrc",
                "provider_installation {\n  filesystem_mirror { path = \"" + System.getenv("STACKORDER_TEST_PROVIDERS")
                        + "\" }\n}\n");
        cli = in(repo.root());
    }

    /** The command line in a clone, with the one store that all clones share. */
    protected Cli in(Path clone) {
        return new Cli(clone, temp)
                .with("STACKORDER_HOME", temp.resolve("store").toString())
                .with("STACKORDER_REPOSITORY", "acme/infra")
                .with("TF_CLI_CONFIG_FILE", temp.resolve("mirror.tfrc").toString());
    }

    protected Cli inNewClone() {
        Path clone = temp.resolve("clone-" + UUID.randomUUID());
        repo.git("clone", "-q", ".", clone.toString());
        return in(clone);
    }

    protected Repo stack(String name, String... code) {
        return repo.stack(name, code)
                .write(
                        "stacks/" + name + "/backend.tf",
                        "terraform {\n  backend \"local\" { path = \"" + temp.resolve(name + ".tfstate") + "\" }\n}\n");
    }

    /** Gives the stack the instances {@code dev} and {@code prod}, and the variable {@code stage}. */
    protected Repo instances(String name) {
        return repo.write("stacks/" + name + "/stage.tf", "variable \"stage\" {}\n")
                .write(
                        "stacks/" + name + "/.stackorder.yaml",
                        "instances: [dev, prod]\nbackend_config: [\"path=" + temp + "/" + name
                                + "-{{ .Instance }}.tfstate\"]\n",
                        "env: {TF_VAR_stage: \"{{ .Instance }}\"}\n");
    }

    /** A resource whose creation copies what the command prints to {@code deployed/<name>}. */
    protected String deploys(String name, String command) {
        return Repo.running("deploy", "(" + command + ") >'" + temp + "/deployed/" + name + "'");
    }

    protected String deployed(String name) {
        return repo.read("../deployed/" + name).strip();
    }

    /** The real archive provider, which writes its zip while it plans. */
    protected static String archive(String content, String path) {
        return """
                terraform {
                  required_providers {
                    archive = { source = "registry.terraform.io/hashicorp/archive" }
                  }
                }
                data "archive_file" "code" {
                  type                    = "zip"
                  source_content          = %s
                  source_content_filename = "code"
                  output_path             = "%s"
                }
                """.formatted(content, path);
    }

    protected String deployedZip(String name) throws IOException {
        try (ZipFile zip = new ZipFile(temp.resolve("deployed").resolve(name).toFile())) {
            return new String(zip.getInputStream(zip.getEntry("code")).readAllBytes(), UTF_8);
        }
    }

    /** A git repository beside the checkout, with a module that runs its own script. */
    protected Repo gitModule(String name, String says) {
        Repo module = new Repo(temp.resolve("library"), Tool.TERRAFORM);
        module.write("main.tf", deploys(name, "sh ${path.module}/run.sh"));
        return publish(module, says);
    }

    protected static Repo publish(Repo module, String says) {
        return module.write("run.sh", "echo " + says + "\n").commit();
    }

    protected static String sourceOf(Repo module) {
        return "git::file://" + module.root() + "?ref=main";
    }
}
