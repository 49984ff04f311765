package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.testing.Shell;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class UndoTest extends CliTestBase {
    /** With its state outside the checkout, so that it outlives the stack's directory. */
    private Repo stack(String name, String... code) {
        String resource = """
                resource "terraform_data" "%1$s" {
                  provisioner "local-exec" {
                    when    = destroy
                    command = "echo %1$s >>'%2$s'"
                  }
                }
                """.formatted(name, temp.resolve("trace"));
        return repo.stack(name, resource, String.join("", code))
                .write(
                        "stacks/" + name + "/backend.tf",
                        "terraform {\n  backend \"local\" {\n    path = \"%s\"\n  }\n}\n"
                                .formatted(temp.resolve(name + ".tfstate")));
    }

    @Test
    void destroysLiveAndRemovedStacksDependentsFirst() {
        open(Tool.TERRAFORM).stack("net", Repo.resource("net", "1"), Repo.output("id", "terraform_data.net.id"));
        stack("app", Repo.reads("net"), Repo.output("net", Repo.from("net", "id")));
        stack("web", Repo.reads("net"), Repo.resource("reader", Repo.from("net", "id")))
                .dependsOn("web", "app")
                .commit();
        cli.deployAll();
        assertThat(cli.run("destroy", "stacks/net", "stacks/app").onlyMessage(ExitCode.REFUSED))
                .contains("stacks/app is still needed by stacks/web.");
        assertThat(cli.run("destroy", "stacks/nett").onlyMessage(ExitCode.ERROR))
                .contains("Did you mean \"stacks/net\"?");

        repo.git("rm", "-rq", "stacks/web");
        repo.commit();
        assertThat(cli.json("destroy", "stacks/app", "stacks/web")
                        .exits(ExitCode.OK)
                        .statuses())
                .isEqualTo("web planned, app planned");
        assertThat(trace()).isEmpty();
        cli.apply().exits(ExitCode.OK);
        assertThat(trace()).containsExactly("web", "app");

        assertThat(cli.json("destroy", "stacks/net").exits(ExitCode.OK).addresses("net", "destroyed"))
                .containsExactly("terraform_data.net");
        cli.apply().exits(ExitCode.OK);
        assertThat(repo.state("net")).doesNotContain("terraform_data");
        assertThat(cli.locks()).isEmpty();
    }

    @Test
    void aStackOfAnotherRepositoryStopsADestroy() {
        open().stack("net", "").commit();
        String home = temp.resolve("home").toString();
        Repo other = new Repo(temp.resolve("other"), Tool.TERRAFORM)
                .stack("app", "")
                .write("stacks/app/.stackorder.yaml", "depends_on: [acme/infra//stacks/net]\n")
                .commit();
        new Cli(other.root(), temp)
                .run("plan", "--all", "--repo", "acme/apps", "--home", home)
                .exits(ExitCode.OK);
        assertThat(cli.run("destroy", "stacks/net", "--repo", "acme/infra", "--home", home)
                        .onlyMessage(ExitCode.REFUSED))
                .contains("acme/apps//stacks/app");
    }

    @Test
    void rollsBackWhatABranchApplied() {
        open(Tool.TOFU);
        stack("net").commit();
        cli.deployAll();
        repo.git("checkout", "-qb", "feature");
        stack("net", Repo.resource("subnet", "1"));
        stack("new", """
                resource "terraform_data" "user" {
                  provisioner "local-exec" {
                    when    = destroy
                    command = "grep -o subnet '%s' >>'%s'"
                  }
                }
                """.formatted(temp.resolve("net.tfstate"), temp.resolve("trace")))
                .dependsOn("new", "net")
                .commit();
        cli.deployAll();
        assertThat(cli.run("rollback").onlyMessage(ExitCode.ERROR)).contains("Check out the newest commit of main");

        repo.git("checkout", "-q", "main");
        assertThat(cli.run("rollback", "--from", "main").onlyMessage(ExitCode.REFUSED))
                .contains("nothing to roll back");
        assertThat(cli.run("rollback", "--from", "feature").exits(ExitCode.OK).out())
                .contains("Planned as a rollback");
        cli.apply().exits(ExitCode.OK);
        assertThat(trace()).containsExactlyInAnyOrder("new", "subnet");
        assertThat(repo.read("../net.tfstate")).contains("\"net\"").doesNotContain("subnet");
        assertThat(cli.run("rollback").onlyMessage(ExitCode.REFUSED)).contains("nothing to roll back");
    }

    @Test
    void cancelStopsAnApplyAndFreesItsLocks() throws Exception {
        open(Tool.TERRAFORM)
                .stack("a", Repo.running("slow", holds("a")))
                .stack("b", traces("b"))
                .dependsOn("b", "a")
                .commit();
        assertThat(cli.run("cancel").onlyMessage(ExitCode.REFUSED)).contains("nothing to cancel");
        cli.planAll();
        CompletableFuture<Cli.Result> apply =
                CompletableFuture.supplyAsync(() -> new Cli(repo.root(), temp).run("apply", "--yes"));
        try {
            Shell.await("the apply has begun", () -> !trace().isEmpty());
            cli.with("USER", "carol").run("cancel").exits(ExitCode.OK);
            assertThat(apply.get().exits(ExitCode.ERROR).out()).contains("The apply was interrupted by carol");
        } finally {
            release();
        }
        assertThat(trace()).containsExactly("a");
        assertThat(repo.state("a")).contains("slow");
        assertThat(cli.locks()).isEmpty();
        assertThat(cli.run("audit").out()).contains("cancel", "carol");
    }
}
