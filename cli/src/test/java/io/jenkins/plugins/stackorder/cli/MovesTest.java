package io.jenkins.plugins.stackorder.cli;

import static io.jenkins.plugins.stackorder.testing.Repo.from;
import static io.jenkins.plugins.stackorder.testing.Repo.output;
import static io.jenkins.plugins.stackorder.testing.Repo.reads;
import static io.jenkins.plugins.stackorder.testing.Repo.resource;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.testing.Minio;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MovesTest extends CliTestBase {
    private static final String SECRET = "only-in-the-state";

    private void moved(String stack, String... entries) {
        repo.write("stacks/" + stack + "/.stackorder.yaml", "moved: [", String.join(", ", entries), "]\n");
    }

    private static List<String> ids(String state) {
        return state.isEmpty()
                ? List.of()
                : Json.parse(state, JsonNode.class)
                        .path("resources")
                        .valueStream()
                        .filter(resource -> resource.path("mode").asText().equals("managed"))
                        .flatMap(resource -> resource.path("instances").valueStream())
                        .map(instance -> instance.at("/attributes/id").asText())
                        .sorted()
                        .toList();
    }

    @Test
    void aStackOnS3IsSplitWithNothingDestroyedAndLaterGetsANewKey() throws Exception {
        try (Minio minio = new Minio(temp.resolve("minio"))) {
            open("backend_config: [state.tfbackend]")
                    .write("state.tfbackend", minio.settings(), "use_lockfile = true\n");
            cli.environment().putAll(minio.credentials());
            String backend = "terraform {\n  backend \"s3\" {\n    key = \"%s\"\n  }\n}\n";
            String half =
                    "resource \"terraform_data\" \"%s\" {\n  count = 25\n  input = sensitive(\"only-in-${\"the\"}-state\")\n}\n";
            repo.write("stacks/big/main.tf", backend.formatted("big"), half.formatted("web"), half.formatted("db"))
                    .commit();
            cli.deployAll();
            String before = minio.stored("big");

            repo.write("stacks/big/main.tf", backend.formatted("big"), half.formatted("web"))
                    .write("modules/db/main.tf", half.formatted("this"))
                    .write(
                            "stacks/db/main.tf",
                            backend.formatted("db"),
                            "module \"db\" {\n  source = \"../../modules/db\"\n}\n");
            moved("db", "{stack: stacks/big, from: terraform_data.db, to: module.db.terraform_data.this}");
            repo.commit();
            Cli.Result plan = cli.run("plan", "--stack", "stacks/db").exits(0);
            assertThat(plan.out())
                    .contains(
                            "stacks/big: 25 to move out ===",
                            "stacks/db: 25 to move in ===",
                            "terraform_data.db[24] (moved to stacks/db as module.db.terraform_data.this[24])");
            assertThat(minio.stored("big")).isEqualTo(before);
            assertThat(minio.has("db")).isFalse();
            assertThat(cli.run("apply", "--yes", "--stack", "stacks/big").onlyMessage(ExitCode.REFUSED))
                    .contains("Apply both in the same run");

            Cli.Result apply = cli.apply().exits(0);
            assertThat(apply.statuses()).isEqualTo("big applied, db applied");
            assertThat(apply.stack("big").at("/summary/transfers")).hasSize(25);
            assertThat(apply.json().findValuesAsText("destroys")).containsOnly("0");
            assertThat(apply.json().findValuesAsText("adds")).containsOnly("0");
            assertThat(plan.all() + apply.all()).doesNotContain(SECRET);
            cli.run("rescue", "stacks/big", "--run-id", apply.json().path("id").asText(), "--out", "../copy")
                    .exits(0);
            assertThat(ids(repo.read("../copy"))).hasSize(50);

            repo.write("stacks/big/main.tf", backend.formatted("web"), half.formatted("web"));
            moved("big", "{stack: stacks/big}");
            repo.commit();
            assertThat(cli.planLastCommit().exits(0).statuses()).isEqualTo("big@former planned, big planned");
            assertThat(cli.apply().exits(0).json().findValuesAsText("adds")).containsOnly("0");
            assertThat(minio.stored("big")).doesNotContain("terraform_data");
            cli.run("drift").exits(0);
            assertNotInStore(SECRET);
        }
    }

    @Test
    void aWrongEntryHasOneMessageAndTheHintHasTheRightOne() {
        open().stack("a", resource("db", "1"), resource("kept", "2"))
                .stack("b", resource("own", "3"))
                .commit();
        cli.deployAll();
        String states = repo.state("a") + repo.state("b");
        repo.stack("a", resource("kept", "2"))
                .stack("b", resource("own", "3"), resource("main", "1"))
                .commit();
        assertThat(cli.planLastCommit().exits(0).json().path("warnings").toString())
                .contains(
                        "stacks/b/.stackorder.yaml",
                        "moved: [{stack: stacks/a, from: terraform_data.db, to: terraform_data.main}]");

        Map.of(
                        "{stack: stacks/a, from: terraform_data.dbs}", "has no terraform_data.dbs",
                        "{stack: stacks/x, from: terraform_data.db}", "There is no stack \"stacks/x\"",
                        "{stack: stacks/x}", "There is no stack \"stacks/x\"",
                        "{stack: stacks/a, from: terraform_data.db, to: terraform_data.own}",
                                "stacks/b already has terraform_data.own",
                        "{stack: stacks/a, from: terraform_data.db, to: terraform_data.mian}",
                                "The code of stacks/b has no terraform_data.mian")
                .forEach((entry, message) -> {
                    moved("b", entry);
                    repo.commit();
                    Cli.Result plan = cli.run("plan", "--stack", "stacks/b").exits(ExitCode.ERROR);
                    assertThat(plan.err()).containsOnlyOnce("moved:").contains("stacks/b/.stackorder.yaml:1", message);
                    cli.apply().exits(ExitCode.REFUSED);
                });
        moved("b", "{stack: stacks/a, from: terraform_data.db, to: terraform_data.main}");
        repo.commit();
        assertThat(cli.run("destroy", "stacks/a").onlyMessage(ExitCode.ERROR))
                .contains("stacks/a may still hold what is to move to stacks/b");
        assertThat(repo.state("a") + repo.state("b")).isEqualTo(states);
    }

    @Test
    void aMoveThatIsKilledHalfWayProtectsBothStacksUntilTheNextApplyFinishesIt() {
        open().stack("a", resource("db", "1"), output("id", "terraform_data.db.id"))
                .stack("b")
                .stack("app", reads("a"), resource("vm", from("a", "id")))
                .commit();
        cli.deployAll();
        List<String> ids = ids(repo.state("a"));
        String app = ids(repo.state("app")).get(0);
        repo.git("checkout", "-q", "-b", "split");
        repo.stack("a")
                .stack("b", resource("db", "1"), output("id", "terraform_data.db.id"))
                .stack("app", reads("b"), resource("vm", from("b", "id")));
        moved("b", "{stack: stacks/a, from: terraform_data.db}");
        repo.commit();
        assertThat(cli.planLastCommit()
                        .exits(0)
                        .stack("app")
                        .at("/summary/replaces")
                        .asInt())
                .isZero();

        repo.executable(
                "../killed",
                "#!/bin/sh\ncase \"$STACKORDER_STACK $1 $2\" in 'stacks/a state push') kill -KILL $$ ;; esac\nexec terraform \"$@\"\n");
        Cli.Result killed = new Cli(repo.root(), temp)
                .with("STACKORDER_TERRAFORM_BIN", temp.resolve("killed").toString())
                .apply()
                .exits(ExitCode.ERROR);
        assertThat(killed.statuses()).isEqualTo("a failed, b blocked, app blocked");
        assertThat(killed.error("a")).contains("Apply again to finish the move");
        assertThat(ids(repo.state("a"))).isEqualTo(ids).isEqualTo(ids(repo.state("b")));

        repo.git("checkout", "-q", "main");
        assertThat(cli.json("plan", "--stack", "stacks/b").exits(0).addresses("b", "destroyed"))
                .hasSize(1);
        assertThat(cli.run("apply", "--yes").onlyMessage(ExitCode.REFUSED)).contains("did not finish the move");
        assertThat(cli.run("exec", "stacks/b", "--", "destroy").onlyMessage(ExitCode.REFUSED))
                .contains("did not finish the move");

        repo.git("checkout", "-q", "split");
        cli.apply().exits(0);
        assertThat(ids(repo.state("a"))).isEmpty();
        assertThat(ids(repo.state("b"))).isEqualTo(ids);
        assertThat(ids(repo.state("app"))).containsExactly(app);
        assertThat(cli.json("plan", "--stack", "stacks/b").exits(0).statuses()).isEqualTo("b planned");
        assertThat(cli.json("plan", "--stack", "stacks/b", "--home", "../fresh")
                        .exits(0)
                        .statuses())
                .isEqualTo("a noop, b planned");
    }

    @Test
    void eachInstanceOfARenamedStackTakesItsWholeState() throws IOException {
        String config = "instances: [prod, test]\nworkspace: '{{ .Instance }}'\n";
        open(Tool.TOFU)
                .stack("old", resource("db", "terraform.workspace"))
                .write("stacks/old/.stackorder.yaml", config)
                .commit();
        cli.deployAll();
        List<String> ids = ids(repo.read("stacks/old/terraform.tfstate.d/prod/terraform.tfstate"));
        repo.git("checkout", "-qb", "rename");
        repo.git("rm", "-rq", "stacks/old");
        repo.stack("new", resource("db", "terraform.workspace"))
                .write("stacks/new/.stackorder.yaml", config, "moved: [{stack: stacks/old}]\n")
                .commit();

        Cli.Result plan = cli.planLastCommit().exits(0);
        assertThat(plan.json().path("removed")).isEmpty();
        assertThat(plan.stack("new:prod").at("/summary/transfers/0/source").asText())
                .isEqualTo("stacks/old:prod");
        assertThat(cli.apply().exits(0).json().findValuesAsText("status")).containsOnly("applied");
        assertThat(ids(repo.read("stacks/new/terraform.tfstate.d/prod/terraform.tfstate")))
                .hasSize(1)
                .isEqualTo(ids);
        assertThat(ids(repo.read("stacks/old/terraform.tfstate.d/prod/terraform.tfstate")))
                .isEmpty();

        repo.git("checkout", "-q", "main");
        assertThat(cli.json("rollback", "--stack", "stacks/new:prod").exits(0).addresses("new:prod", "destroyed"))
                .hasSize(1);
        assertThat(cli.run("apply", "--yes").onlyMessage(ExitCode.REFUSED)).contains("take the move back");
        repo.git("checkout", "-q", "rename");

        Folders.delete(repo.root().resolve("stacks/old"));
        assertThat(cli.json("plan", "--stack", "stacks/new:prod", "--home", "../fresh")
                        .exits(0)
                        .json()
                        .path("has_changes")
                        .asBoolean())
                .isFalse();
    }

    @Test
    void anInstanceThatNoEntryTakesCountsAsRemoved() {
        open().stack("old")
                .write("stacks/old/.stackorder.yaml", "instances: [prod, test]\nworkspace: '{{ .Instance }}'\n")
                .commit();
        repo.git("mv", "stacks/old", "stacks/new");
        repo.write("stacks/new/.stackorder.yaml", "instances: [prod]\nmoved: [{stack: stacks/old}]\n")
                .commit();

        assertThat(cli.json("resolve", "--base", "HEAD~").json().path("removed"))
                .hasToString("[\"stacks/old:test\"]");
    }
}
