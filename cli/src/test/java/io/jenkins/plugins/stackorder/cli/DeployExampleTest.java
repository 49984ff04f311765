package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.testing.DeploymentBuilder;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** {@code examples/deployment}, with the real Terraform and Ansible. */
class DeployExampleTest extends DeployTestBase {
    private static final String QA = "deployments/shop-qa.yaml";

    @Test
    void outputsFlowSecretsStayInScopeAndDestroyGoesBackwards() throws IOException {
        DeploymentBuilder.example(open()).commit();
        assertThat(cli.run("validate").exits(ExitCode.OK).all()).contains("errors: 0, warnings: 0");

        Cli.Result run = cli.run("deploy", "run", "-f", QA).exits(ExitCode.OK);
        String settings = repo.read(".out/qa/shop.conf");
        assertThat(settings)
                .matches("host=db.qa.shop.example\npassword=\\p{XDigit}{64}\nreplicas=1\ncloud_token=withheld\n");
        String password = settings.lines().toList().get(1).substring("password=".length());
        assertThat(run.all())
                .contains(
                        "+password=***",
                        "The shop in qa uses db.qa.shop.example.",
                        "Password: withheld. Token: withheld.",
                        "(3 applied)")
                .doesNotContain(password, "example-qa-token", "Warning");
        assertNotInStore(password);
        assertNotInStore("example-qa-token");

        Cli.Result again = cli.json("deploy", "run", "-f", QA, "--scope", "apps", "--dry-run")
                .exits(ExitCode.OK);
        assertThat(statuses(again)).isEqualTo("configure planned, verify planned");
        assertThat(stage(again, "configure").path("tool").asText()).isEqualTo("ansible");
        assertThat(stage(again, "configure").path("has_changes").asBoolean()).isFalse();

        Cli.Result destroyed = cli.json("deploy", "destroy", "-f", QA).exits(ExitCode.OK);
        assertThat(statuses(destroyed)).isEqualTo("verify noop, configure applied, network applied");
        assertThat(changes(destroyed, "configure")).isEqualTo("~ shop: Remove the settings");
        assertThat(changes(destroyed, "network")).isEqualTo("- terraform_data.database");
        assertThat(repo.read(".out/qa/shop.conf")).isEmpty();
        assertThat(repo.git("status", "--porcelain")).isEmpty();
    }

    @Test
    void ansibleTakesTextAsTextAndNamesWhatItCannotCheck() throws IOException {
        shop.stage(
                        "hosts",
                        "ansible, configuration: {inventory: '${var:host},', extra_vars: {ansible_connection: local, ansible_python_interpreter: '{{ ansible_playbook_python }}'}}",
                        "steps: [plan, apply], secrets: [login]")
                .file("hosts/site.yml", """
                        - hosts: all
                          gather_facts: false
                          tasks:
                            - {name: Note, shell: "echo {{ motto | quote }} {{ zones[1] }} >>$TRACE"}
                            - {name: Never, shell: "false", when: false}
                            - {name: Login, copy: {content: "key={{ login }}", dest: "{{ lookup('env', 'TRACE') }}.conf"}}
                        """)
                .environment(
                        "variables: [{key: host, store: constant, value: here}, {key: motto, store: constant, value: '{{ 6 * 7 }}'}, {key: zones, store: constant, value: [a, b]}]")
                .environment("secrets: [{key: login, store: environment, value: LOGIN}]");
        commit();
        cli.with("LOGIN", "present-value");
        Files.writeString(temp.resolve("trace.conf"), "key=former-value");

        Cli.Result run = deploy("run").exits(ExitCode.OK);

        assertThat(changes(run, "hosts")).isEqualTo("~ here: Login, ~ here: Note");
        assertThat(cli.run("runs", run.json().path("id").asText()).all() + run.all())
                .contains("-key=***", "+key=***")
                .doesNotContain("former-value");
        assertThat(trace()).containsExactly("{{ 6 * 7 }} b");
    }
}
