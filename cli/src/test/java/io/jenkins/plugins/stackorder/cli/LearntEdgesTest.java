package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.ownership.SampleIndex;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.testing.Repo;
import io.jenkins.plugins.stackorder.view.SampleRepositories;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class LearntEdgesTest extends CliTestBase {
    @Test
    void aReadInsideARemoteModuleOrdersTheRunThatFindsItAndLaterOnesUntilItGoes() {
        Repo module = new Repo(temp.resolve("module"), Tool.TERRAFORM)
                .write("main.tf", Repo.reads("net"), Repo.output("id", Repo.from("net", "id")))
                .commit();
        open().stack("net", Repo.output("id", "\"one\"")).commit();
        cli.deployAll();

        repo.git("checkout", "-b", "reader");
        repo.stack("net", Repo.output("id", "\"two\""))
                .stack(
                        "app",
                        "module \"m\" {\n  source = \"git::file://" + module.root() + "\"\n}\n",
                        Repo.output("seen", "module.m.id"))
                .commit();
        assertThat(cli.run("plan").exits(ExitCode.OK).err()).contains("stacks/app is applied after stacks/net");
        assertThat(cli.run("graph").out()).doesNotContain("reads_state");
        assertThat(cli.apply().statuses()).isEqualTo("net applied, app changed");
        cli.apply().exits(ExitCode.OK);
        assertThat(repo.state("app")).contains("two");

        assertThat(cli.run("graph").out()).contains("reads_state stacks/net");
        assertThat(cli.run("why", "stacks/app").out())
                .contains("module.m.data.terraform_remote_state.net read its state");
        repo.stack("net", Repo.output("id", "\"three\"")).commit();
        assertThat(cli.run("affected", "--base", "HEAD~1").out()).containsPattern("1 +stacks/app +reads_state");
        repo.write("stacks/app/.stackorder.yaml", "ignore_inferred: [stacks/net]\n");
        assertThat(cli.run("graph").out()).doesNotContain("reads_state");

        repo.write("stacks/app/.stackorder.yaml", "").stack("app", "").commit();
        cli.run("plan", "--stack", "stacks/app").exits(ExitCode.OK);
        cli.apply().exits(ExitCode.OK);
        assertThat(cli.run("graph").out()).doesNotContain("reads_state");
    }

    @Test
    void findNamesTheOwnerAndItsUsers() throws IOException {
        open().stack("a", "").commit();
        assertThat(cli.run("find", "subnet").exits(ExitCode.OK).out()).startsWith("No stack is known");
        Store store = Store.withKeyFile(temp.resolve("home"));
        SampleRepositories samples = SampleRepositories.in(store);
        SampleIndex.shareSubnet(samples.infra().repo(), samples.vault().repo(), temp);

        assertThat(cli.run("--home", temp.resolve("home").toString(), "find", "subnet-07d2aa01")
                        .out())
                .containsPattern("acme/infra +prod/network +aws_subnet.private +manages")
                .containsPattern("acme/vault +keys +data.aws_subnet.shared +looks up aws_subnet.private");
    }
}
