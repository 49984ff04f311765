package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.testing.Repo;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class StateIdentityTest extends CliTestBase {
    private String state(String name) {
        return temp.resolve(name + ".tfstate").toString();
    }

    private void keyedByName() {
        open("backend_config: ['path=" + state("{{ .Name }}") + "']")
                .stack("ledger", traces("created"))
                .commit();
    }

    @Test
    void aRenameIsRefusedUntilTheNewStateHoldsTheResources() throws IOException {
        keyedByName();
        cli.deployAll();
        repo.git("mv", "stacks/ledger", "stacks/books");
        // The rename lies before the base, so only the store and git's history know of it.
        repo.commit().commit();

        assertThat(cli.planAll().json().path("warnings").toString()).contains("The apply will be refused");
        assertThat(cli.apply().onlyMessage(ExitCode.REFUSED))
                .contains(
                        "stacks/books has the code of stacks/ledger",
                        state("ledger"),
                        state("books"),
                        "moved: [{stack: stacks/");

        Files.copy(temp.resolve("ledger.tfstate"), temp.resolve("books.tfstate"));
        repo.write("stacks/books/more.tf", Repo.resource("more", "1")).commit();
        cli.deployAll();
        assertThat(trace()).containsExactly("created");
    }

    @Test
    void aNewStackThatHasOnlyBoilerplateInCommonWithARemovedOneIsNoRename() {
        String call = "module \"this\" { source = \"../../modules/%s\" }\n";
        open("backend_config: ['path=" + state("{{ .Name }}") + "']")
                .write("modules/queue/main.tf", Repo.resource("queue", "1"))
                .write("modules/dns/main.tf", Repo.resource("zone", "1"))
                .stack("queue", call.formatted("queue"))
                .commit();
        cli.deployAll();
        repo.git("checkout", "-qb", "swap");
        repo.git("rm", "-rq", "stacks/queue");
        repo.stack("dns", call.formatted("dns")).commit();

        cli.deployAll();

        assertThat(temp.resolve("dns.tfstate")).exists();
    }

    @Test
    void anEditedKeyIsRefusedByTheBaseCommitAloneUnlessTheOldStateIsGivenUp() {
        keyedByName();
        repo.stack(
                        "reader",
                        "data \"terraform_remote_state\" \"l\" {\n  backend = \"local\"\n  config = { path = \""
                                + state("ledger") + "\" }\n}\n")
                .commit();
        String config = "backend_config: ['path=" + state("{{ .Name }}-2") + "']\nstacks:\n  backends: [local]\n";
        repo.git("checkout", "-qb", "rekey");
        repo.write("stackorder.yaml", config).commit();

        assertThat(cli.json("plan", "--stack", "stacks/ledger")
                        .exits(ExitCode.OK)
                        .json()
                        .path("warnings")
                        .toString())
                .contains("still read by stacks/reader");
        assertThat(cli.apply().onlyMessage(ExitCode.REFUSED))
                .contains("The state of stacks/ledger changes", state("ledger"), state("ledger-2"));

        repo.write("stackorder.yaml", config, "  unmanaged_states: ['local:" + state("ledger") + "']\n")
                .commit();
        cli.json("plan", "--stack", "stacks/ledger").exits(ExitCode.OK);
        cli.apply().exits(ExitCode.OK);
        assertThat(trace()).containsExactly("created");
    }

    @Test
    void ofTwoStacksOnOneStateNeitherIsAppliedUntilOneLeavesIt() {
        open().stack("site", traces("created"))
                .write("stacks/site/.stackorder.yaml", "instances: [blue, green]\n")
                .commit();
        cli.json("plan", "--stack", "stacks/site:green").exits(ExitCode.OK);

        assertThat(cli.apply().onlyMessage(ExitCode.REFUSED))
                .contains(
                        "stacks/site:green shares the state local:stacks/site/terraform.tfstate with stacks/site:blue");

        repo.write("stacks/site/.stackorder.yaml", "instances:\n  blue: {}\n  green: {workspace: green}\n")
                .commit();
        cli.planLastCommit().exits(ExitCode.OK);
        cli.apply("--stack", "stacks/site:green").exits(ExitCode.OK);
    }
}
