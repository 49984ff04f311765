package io.jenkins.plugins.stackorder.cli;

import static io.jenkins.plugins.stackorder.testing.Repo.output;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.testing.Repo;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** An apply uses the files of its plan, whatever has happened to the checkout since. */
class SealedFilesTest extends SealTestBase {
    @Test
    void instancesAndStacksThatWriteOnePathEachDeployTheirOwnZipFromAnotherClone() throws IOException {
        openSealed(Tool.TERRAFORM);
        stack("fn", archive("var.stage", "${path.module}/build/fn.zip"), deploys("${var.stage}", "cat build/fn.zip"));
        instances("fn")
                .write(
                        "modules/fn/main.tf",
                        "variable \"name\" {}\n",
                        archive("var.name", "${path.module}/fn.zip"),
                        deploys("${var.name}", "cat ${path.module}/fn.zip"));
        for (String name : List.of("api", "web")) {
            stack(name, "module \"fn\" {\n  source = \"../../modules/fn\"\n  name = \"" + name + "\"\n}\n");
        }
        repo.commit();

        cli.planAll();
        inNewClone().apply().exits(0);

        for (String name : List.of("dev", "prod", "api", "web")) {
            assertThat(deployedZip(name)).isEqualTo(name);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void instancesThatWriteOnePathWhileTheyApplyTakeTurns(boolean byHook) throws IOException {
        openSealed(Tool.TERRAFORM);
        String upload = deploys(
                "${var.stage}", "sleep 1; cat " + (byHook ? "build/fn" : "${data.archive_file.code.output_path}"));
        if (byHook) {
            stack("fn", upload)
                    .hook("pre-apply", "mkdir -p stacks/fn/build; echo $STACKORDER_INSTANCE >stacks/fn/build/fn");
        } else {
            stack(
                    "fn",
                    Repo.resource("build", "1"),
                    archive("terraform_data.build.id == \"\" ? \"\" : var.stage", "build/fn.zip"),
                    upload);
        }
        instances("fn").commit();

        cli.deployAll();

        for (String stage : List.of("dev", "prod")) {
            assertThat(byHook ? deployed(stage) : deployedZip(stage)).isEqualTo(stage);
        }
    }

    @Test
    void aPlanSeesNoFileThatAnEarlierOneLeft() throws IOException {
        openSealed(Tool.TOFU);
        stack("fn", deploys("${var.stage}", "cat build/*"));
        instances("fn")
                .hook("pre-plan", "mkdir -p stacks/fn/build; echo $STACKORDER_INSTANCE >>stacks/fn/build/list")
                .commit();

        cli.planAll();
        cli.deployAll();

        assertThat(List.of(deployed("dev"), deployed("prod"))).containsExactly("dev", "prod");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void uncommittedWorkNeverRunsAndIsThereAfterwards(boolean fromPlan) throws IOException {
        openSealed(Tool.TERRAFORM, "apply: {from_plan: " + fromPlan + "}");
        stack("db", deploys("db", "for step in steps/*; do sh $step; done; sh ../../scripts/last.sh"))
                .write("stacks/db/steps/1.sh", "echo one")
                .write("stacks/db/steps/2.sh", "echo two")
                .write("scripts/last.sh", "echo last")
                .commit();
        cli.planAll();

        repo.write("stacks/db/steps/1.sh", "echo edited")
                .write("stacks/db/steps/3.sh", "echo added")
                .write("scripts/last.sh", "echo edited")
                .write("stacks/db/more.tf", Repo.resource("more", "1"))
                .write("stacks/db/.stackorder.yaml", "workspace: other\n")
                .hook("pre-apply", "exit 1");
        Files.delete(repo.root().resolve("stacks/db/steps/2.sh"));
        String work = repo.git("status", "--porcelain") + repo.git("diff");

        assertThat(cli.apply().exits(0).err()).contains("Set aside while this job runs");

        assertThat(deployed("db")).isEqualTo("one\ntwo\nlast");
        assertThat(repo.read("../db.tfstate")).contains("deploy").doesNotContain("more");
        assertThat(repo.git("status", "--porcelain") + repo.git("diff")).isEqualTo(work);
    }

    @Test
    void anEditIsKeptWhenTheApplyWritesTheSameFile() throws IOException {
        openSealed(Tool.TERRAFORM);
        stack("a", Repo.running("write", "echo applied >notes.txt"))
                .write("stacks/a/notes.txt", "first")
                .commit();
        cli.planAll();
        repo.write("stacks/a/notes.txt", "mine").write("stacks/a/notes.txt.stackorder-saved", "earlier");

        assertThat(cli.apply().exits(0).err()).contains("stacks/a/notes.txt", ".stackorder-saved");

        assertThat(repo.read("stacks/a/notes.txt.stackorder-saved")).isEqualTo("earlier");
        assertThat(repo.read("stacks/a/notes.txt.2.stackorder-saved")).isEqualTo("mine");
    }

    @Test
    void whatAStackReachesOutsideItsDirectoryIsAsReviewed() throws IOException {
        openSealed(Tool.TERRAFORM);
        Repo library = new Repo(temp.resolve("library"), Tool.TERRAFORM)
                .write("steps/1", "step\n")
                .commit();
        repo.git(
                "-c",
                "protocol.file.allow=always",
                "submodule",
                "add",
                "-q",
                library.root().toString(),
                "vendor");
        stack("a", deploys("a", "cat ../../sql/* ../../site/index.md linked/* ../../api/dist/app ../../vendor/steps/*"))
                .write("sql/1.sql", "sql\n")
                .write("site/index.md", "page\n")
                .write("api/variables.tf", "");
        Files.createSymbolicLink(repo.root().resolve("stacks/a/linked"), Path.of("../../dist"));
        repo.commit().write("dist/app", "linked\n").write("api/dist/app", "api\n");
        cli.planAll();
        List<String> later = List.of("sql/2.sql", "site/index.md", "dist/app", "api/dist/app", "vendor/steps/2");
        later.forEach(path -> repo.write(path, "later"));

        cli.apply().exits(0);

        assertThat(deployed("a").lines()).containsExactly("sql", "page", "linked", "api", "step");
        assertThat(later).map(repo::read).containsOnly("later");
    }

    @Test
    void aChangedFileBehindALinkOutOfTheCheckoutIsRefused() throws IOException {
        openSealed(Tool.TERRAFORM);
        stack("a", deploys("a", "cat ../../out/app ../../out/site/* archive committed/*"));
        Files.createSymbolicLink(repo.root().resolve("stacks/a/committed"), temp.resolve("cache/shared"));
        Map<String, String> namesInCheckout = Map.of(
                "app", "out/app",
                "site/page", "out/site/page",
                "app.zip", "stacks/a/archive",
                "shared/file", "stacks/a/committed/file");
        repo.commit();
        namesInCheckout.keySet().forEach(file -> repo.write("../cache/" + file, "reviewed"));
        Files.createSymbolicLink(repo.root().resolve("stacks/a/archive"), temp.resolve("cache/app.zip"));
        Files.createSymbolicLink(repo.root().resolve("out"), temp.resolve("cache"));

        namesInCheckout.forEach((file, name) -> {
            cli.planAll();
            repo.write("../cache/" + file, "later");
            assertThat(cli.apply().exits(ExitCode.ERROR).err()).contains(name + " has changed since the plan");
        });
        assertThat(temp.resolve("deployed/a")).doesNotExist();

        cli.deployAll();
        assertThat(deployed("a")).isEqualTo("later".repeat(4));
    }

    @Test
    void aUnitsLocalSourceIsAsReviewed() throws IOException {
        openSealed(Tool.TOFU, "terragrunt: {root: stacks}");
        repo.write("modules/app/main.tf", deploys("a", "cat build/app"))
                .write("stacks/a/terragrunt.hcl", unit("../../modules//app"))
                .commit()
                .write("modules/app/build/app", "reviewed");
        cli.planAll();
        repo.write("modules/app/build/app", "later");

        cli.apply().exits(0);

        assertThat(deployed("a")).isEqualTo("reviewed");
    }

    private String unit(String source) {
        return """
                terraform { source = "%s" }
                remote_state {
                  backend  = "local"
                  generate = { path = "backend.tf", if_exists = "overwrite_terragrunt" }
                  config   = { path = "%s/a.tfstate" }
                }
                """.formatted(source, temp);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void whatTheBuildMadeTravelsButNoStateAndNoCredential(boolean fromPlan) throws IOException {
        openSealed(Tool.TERRAFORM, "apply: {from_plan: " + fromPlan + "}");
        stack("a", deploys("a", "sh deploy.sh"))
                .write("stacks/a/deploy.sh", "build/tool; cat ../../dist/app.txt; ls build ../../dist")
                .commit()
                .executable("stacks/a/build/tool", "#!/bin/sh\necho tool\n")
                .write("stacks/a/build/credentials.json", "{}")
                .write("stacks/a/build/login", "user:a-long-secret")
                .write("stacks/a/build/old.json", "{\"version\": 4, \"serial\": 1, \"lineage\": \"x\"}")
                .write("dist/app.txt", "app\n")
                .write("dist/other.txt", "of another stack\n");

        cli.with("DEPLOY_TOKEN", "a-long-secret").planAll();
        inNewClone().apply().exits(0);

        assertThat(deployed("a").lines())
                .containsExactly("tool", "app", "../../dist:", "app.txt", "", "build:", "tool");
    }

    @Test
    void whatTheHookOfTheApplyWritesWins() throws IOException {
        openSealed(Tool.TERRAFORM);
        stack("a", deploys("a", "cat role"))
                .hook("pre-plan", "echo reader >stacks/a/role")
                .hook("pre-apply", "echo writer >stacks/a/role")
                .commit();

        cli.planAll();
        inNewClone().apply().exits(0);

        assertThat(deployed("a")).isEqualTo("writer");
    }

    @Test
    void aFileThatAnUpstreamsApplyWritesIsNotTakenBack() throws IOException {
        openSealed(Tool.TERRAFORM);
        stack("a", Repo.running("publish", "echo new >../b/build/address"));
        stack("b", deploys("b", "cat build/address"))
                .dependsOn("b", "a")
                .commit()
                .write("stacks/b/build/address", "old");

        cli.deployAll();

        assertThat(deployed("b")).isEqualTo("new");
    }

    @Test
    void anAbsolutePathMeansTheCheckoutOfTheApply() throws IOException {
        openSealed(Tool.TERRAFORM);
        stack(
                        "a",
                        archive("\"reviewed\"", "${abspath(path.module)}/build/a.zip"),
                        "resource \"terraform_data\" \"file\" {\n  input = data.archive_file.code.output_path\n}\n",
                        output("cwd", "path.cwd"),
                        deploys("a", "cat ${terraform_data.file.input}"))
                .commit();
        assertThat(cli.run("plan", "--all").exits(0).out()).contains(repo.root().toRealPath() + "/stacks/a\"");
        repo.write("stacks/a/build/a.zip", "of another commit");

        inNewClone().apply().exits(0);

        assertThat(deployedZip("a")).isEqualTo("reviewed");
    }

    @ParameterizedTest
    @EnumSource(Tool.class)
    void aPlanTakesAModulesBranchAsItIsAndItsApplyAsItWas(Tool tool) throws IOException {
        openSealed(tool, "apply: {from_plan: " + (tool == Tool.TOFU) + "}");
        Repo module = gitModule("a", "first");
        stack("a", "module \"m\" {\n  source = \"" + sourceOf(module) + "\"\n}\n")
                .commit();
        cli.planAll();
        publish(module, "second");
        cli.planAll();
        publish(module, "third");

        inNewClone().apply().exits(0);

        assertThat(deployed("a")).isEqualTo("second");
    }

    @Test
    void aUnitKeepsItsSourceAndWhatItsPlanWrote() throws IOException {
        openSealed(Tool.TOFU, "terragrunt: {root: stacks}");
        Repo module = gitModule("script", "first")
                .write(
                        "zip.tf",
                        archive("\"reviewed\"", "${path.module}/fn.zip"),
                        deploys("zip", "cat fn.zip").replace("\"deploy\"", "\"zip\""))
                .commit();
        repo.write("stacks/a/terragrunt.hcl", unit(sourceOf(module))).commit();
        cli.planAll();
        publish(module, "second");
        cli.planAll();
        assertThat(repo.git("status", "--porcelain")).isEmpty();
        publish(module, "third");

        inNewClone().apply().exits(0);

        assertThat(deployed("script")).isEqualTo("second");
        assertThat(deployedZip("zip")).isEqualTo("reviewed");
    }

    @Test
    void aLockFileThatAnInitLeftSteersNothingAndAPlanLeavesNone() throws IOException {
        openSealed(Tool.TERRAFORM);
        stack("a", archive("\"a\"", "build/a.zip")).commit();
        cli.planAll();
        assertThat(repo.git("status", "--porcelain")).isEmpty();

        String stale = "provider \"registry.terraform.io/hashicorp/archive\" {\n  version = \"0.0.1\"\n}\n";
        repo.write("stacks/a/.terraform.lock.hcl", stale).write("stacks/a/.terraform/providers/any", "");
        cli.planAll();

        assertThat(repo.read("stacks/a/.terraform.lock.hcl")).isEqualTo(stale);
    }

    @Test
    void filesPastTheLimitAreRefusedByName() throws IOException {
        openSealed(Tool.TERRAFORM);
        stack("a", Repo.resource("r", "1")).commit().write("stacks/a/build/image.iso", "");
        try (RandomAccessFile file = new RandomAccessFile(
                repo.root().resolve("stacks/a/build/image.iso").toFile(), "rw")) {
            file.setLength(513L * 1024 * 1024);
        }

        assertThat(cli.json("plan", "--all").exits(ExitCode.ERROR).error("a"))
                .contains("512 MiB", "stacks/a/build/image.iso");
    }
}
