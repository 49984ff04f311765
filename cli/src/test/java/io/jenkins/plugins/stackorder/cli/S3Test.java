package io.jenkins.plugins.stackorder.cli;

import static io.jenkins.plugins.stackorder.testing.Repo.from;
import static io.jenkins.plugins.stackorder.testing.Repo.output;
import static io.jenkins.plugins.stackorder.testing.Repo.resource;
import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.testing.Minio;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class S3Test extends CliTestBase {

    @ParameterizedTest
    @EnumSource(Tool.class)
    void instancesOfOneDirectoryHaveSeparateStatesAndFindTheirOwnUpstream(Tool tool) throws Exception {
        try (Minio minio = new Minio(temp.resolve("minio"))) {
            open(
                            tool,
                            "  instances: {from_var_files: 'envs/*.tfvars'}",
                            "backend_config: [state.tfbackend, 'key={{ .Name }}/{{ .Instance }}.tfstate']")
                    .write("state.tfbackend", minio.settings(), "use_lockfile = true\n");
            cli.environment().putAll(minio.credentials());
            String head =
                    "terraform {\n  backend \"s3\" {}\n}\nvariable \"env\" {}\nvariable \"size\" { default = 1 }\n";
            repo.write("stacks/net/main.tf", head, resource("vpc", "var.size"), output("id", "terraform_data.vpc.id"))
                    .write(
                            "stacks/app/main.tf",
                            head,
                            resource("vm", from("net", "id")),
                            "data \"terraform_remote_state\" \"net\" {\nbackend = \"s3\"\nconfig = {\nkey = \"net/${var.env}.tfstate\"\n"
                                    + minio.settings() + "}\n}\n");
            for (String file : List.of("net/envs/prod", "net/envs/test", "app/envs/prod", "app/envs/test")) {
                repo.write("stacks/" + file + ".tfvars", "env = \"" + file.substring(9) + "\"\n");
            }
            repo.commit();

            assertThat(cli.deployAll().statuses())
                    .isEqualTo("net:prod applied, net:test applied, app:prod applied, app:test applied");
            assertThat(List.of("net/prod", "net/test", "app/prod", "app/test"))
                    .allMatch(key -> minio.has(key + ".tfstate"));

            repo.write("stacks/net/envs/test.tfvars", "env = \"test\"\nsize = 2\n")
                    .commit();
            Cli.Result plan = cli.planLastCommit().exits(0);
            assertThat(plan.statuses()).isEqualTo("net:test planned, app:test planned");
            assertThat(plan.addresses("app:test", "replaced")).containsExactly("terraform_data.vm");
            cli.apply().exits(0);
            cli.run("drift").exits(0);
            assertNotInStore(Minio.PASSWORD);
        }
    }
}
