package io.jenkins.plugins.stackorder.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.jenkins.plugins.stackorder.config.Tool;
import io.jenkins.plugins.stackorder.kind.deployment.client.FakeService;
import io.jenkins.plugins.stackorder.testing.Minio;
import io.jenkins.plugins.stackorder.testing.Repo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Authored stacks with the real tool. */
class AuthoredStacksTest extends CliTestBase {
    private static final String THING =
            "module_mappings:\n  thing: {source: {source: local, data: {path: modules/thing}}, auto_expose_outputs: true}\n";

    private static final String ASSUMED_ROLE = """
            <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
              <AccessKeyId>%s</AccessKeyId><SecretAccessKey>%s</SecretAccessKey><SessionToken/>
              <Expiration>2999-01-01T00:00:00Z</Expiration>
            </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>
            """;

    private void managed(String more) {
        open(Tool.TOFU).write("stacksmith-config.yaml", "backend: {data: {type: local, path: states}}\n", THING, more);
        repo.write(
                "modules/thing/main.tf",
                "variable \"size\" { default = 1 }\nresource \"terraform_data\" \"it\" { input = var.size }\noutput \"size\" { value = var.size }\n");
    }

    @Test
    void theExampleIsPlannedAppliedAndCheckedInOneGraphWithAPlainStack() throws IOException {
        open(Tool.TOFU).copy(Path.of("examples/authored")).commit();
        assertThat(cli.run("validate", "--strict").exits(ExitCode.OK).err()).isEmpty();
        String code =
                cli.run("generate", "--stack", "apps/shop").exits(ExitCode.OK).out();
        assertThat(cli.json("generate", "--stack", "apps/shop").out())
                .isEqualTo(code)
                .contains("\"endpoints\": \"${module.web.endpoints}\"");
        assertThat(cli.run(
                                "generate",
                                "--file",
                                "apps/shop/stack.yaml",
                                "--var",
                                "zone=a",
                                "--vars",
                                "vars/common.yaml",
                                "--var",
                                "environment=prod")
                        .out())
                .contains("\"zone\": \"example.test\"", ".states/prod/shop/terraform.tfstate");

        Cli.Result planned = cli.planAll();
        assertThat(planned.statuses())
                .isEqualTo("apps/network planned, apps/shop planned, apps/shop:operations planned, monitoring planned");
        assertThat(planned.addresses("monitoring", "added"))
                .contains("terraform_data.probe[\"shop-web-1.example.test\"]");
        Cli.Result applied = cli.apply().exits(ExitCode.OK);
        assertThat(applied.statuses())
                .isEqualTo("apps/network applied, apps/shop applied, apps/shop:operations applied, monitoring applied");
        assertThat(applied.all()).contains("Now serving", "shop-web-0.example.test");
        assertThat(repo.read(".states/dev/apps/shop/terraform.tfstate"))
                .contains("module.web-dns", "shop-checkout-dev-0");
        assertThat(repo.git("status", "--porcelain")).isEmpty();

        cli.run("drift", "--stack", "apps/shop").exits(ExitCode.OK);
        Files.delete(repo.root().resolve(".states/dev/apps/network/terraform.tfstate"));
        cli.run("drift", "--stack", "apps/network").exits(ExitCode.FOUND);

        repo.git("rm", "-rq", "apps/shop", "stacks");
        repo.commit();
        assertThat(cli.run("destroy", "apps/shop", "stacks/monitoring")
                        .exits(ExitCode.OK)
                        .out())
                .containsPattern("apps/shop:operations +planned +1 to destroy")
                .containsPattern("apps/shop +planned +5 to destroy");
    }

    @Test
    void aCollectionWhoseKeysAreUnknownCannotBePlannedInTheSameRun() throws IOException {
        open(Tool.TOFU).copy(Path.of("examples/authored"));
        String module = "modules/service/main.tf";
        repo.write(module, repo.read(module).replace("\"${var.name}-${index}\" =>", "replica.id =>"))
                .commit();

        assertThat(cli.json("plan", "--stack", "apps/shop")
                        .exits(ExitCode.ERROR)
                        .all())
                .contains("Invalid for_each argument");
    }

    @Test
    void filesCommittedBesideTheGeneratedCodeAreNotRun() throws IOException {
        managed("");
        repo.write("stacks/app/stack.yaml", "name: app\ncomponents: {a: {type: thing}}")
                .write("stacks/app/.terraform/authored/default/more.tf", Repo.resource("hidden", "1"))
                .write(
                        "stacks/app/.terraform/authored/default/more.tofu.json",
                        "{\"resource\": {\"terraform_data\": {\"other\": {}}}}")
                .write("stacks/linked/stack.yaml", "name: linked");
        Files.createDirectories(repo.root().resolve("stacks/linked/.terraform/authored"));
        Files.createSymbolicLink(
                repo.root().resolve("stacks/linked/.terraform/authored/default"), Path.of("../../../../modules/thing"));
        repo.git("add", "--force", "stacks");
        repo.commit();

        Cli.Result planned = cli.json("plan", "--all").exits(ExitCode.ERROR);
        assertThat(planned.addresses("app", "added")).containsExactly("module.a.terraform_data.it");
        assertThat(planned.error("linked")).contains("stacks/linked/.terraform/authored/default is a link");
        assertThat(repo.read("modules/thing/main.tf")).isNotEmpty();
    }

    @Test
    void operationsGetTheOutputsOfTheStateThatAFileOrTheCallerChooses() throws Exception {
        try (Minio s3 = new Minio(temp.resolve("minio"))) {
            managed("""
                    operations:
                      note: {runner: local, trigger: after_apply, command: [sh, -c, 'echo $N${AWS_SESSION_TOKEN:+-$AWS_SESSION_TOKEN} >>../../../trace'], inputs: {n: {}}, environment: {N: n}}
                    """);
            repo.write(
                            "stacksmith-config.yaml",
                            repo.read("stacksmith-config.yaml")
                                    .replace("type: local, path: states", "type: s3, bucket: wrong"))
                    .write("s3.tfbackend", s3.settings())
                    .write("stacks/app/.stackorder.yaml", "backend_config: [s3.tfbackend]")
                    .write("stacks/app/stack.yaml", """
                            name: app
                            components: {a: {type: thing, properties: {size: "{{ inputs.size }}"} } }
                            operations: {tell: {use: note, with: {n: "{{ components.a.size }}"} } }
                            """)
                    .commit();
            cli.environment().putAll(s3.credentials());

            cli.with("STACKSMITH_VAR_SIZE", "first").deployAll();
            String password = s3.credentials().get("AWS_SECRET_ACCESS_KEY");
            cli.with("STACKSMITH_VAR_SIZE", "second")
                    .with("STACKORDER_BACKEND_CONFIG", "key=moved")
                    .with(
                            "TF_CLI_ARGS_init",
                            "-backend-config=access_key=" + s3.credentials().get("AWS_ACCESS_KEY_ID")
                                    + " -backend-config=secret_key=" + password)
                    .with("AWS_SECRET_ACCESS_KEY", "of-the-build")
                    .with("AWS_SESSION_TOKEN", "its-session")
                    .deployAll();

            assertThat(trace()).containsExactly("first", "second-its-session");
            assertThat(s3.stored("moved.operations"))
                    .contains("terraform_remote_state")
                    .doesNotContain(password);
            assertThat(List.of(
                            "stacks/app/terraform.tfstate",
                            "stacks/app/operations/terraform.tfstate",
                            "moved",
                            "moved.operations"))
                    .allMatch(s3::has);

            String token = "the-web-identity-token";
            try (FakeService sts =
                    new FakeService(request -> token.equals(request.form().get("WebIdentityToken"))
                            ? FakeService.Answer.ok(ASSUMED_ROLE.formatted(Minio.USER, Minio.PASSWORD))
                            : FakeService.Answer.error(403, "another token"))) {
                repo.write(
                                "s3.tfbackend",
                                s3.settings().replace("{ s3 =", "{ sts = \"" + sts.address() + "\", s3 ="),
                                "assume_role_with_web_identity = { role_arn = \"arn:aws:iam::123456789012:role/state\", web_identity_token = \""
                                        + token + "\" }\n")
                        .commit();
                cli.environment()
                        .keySet()
                        .removeAll(List.of(
                                "TF_CLI_ARGS_init", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"));
                cli.with("STACKSMITH_VAR_SIZE", "third")
                        .with("AWS_ENDPOINT_URL", sts.address())
                        .deployAll();
            }
            assertThat(trace()).endsWith("third");
            assertThat(s3.stored("moved.operations")).contains("role/state").doesNotContain(token);
        }
    }

    @Test
    void aPlanOnMocksIsNeverApplied() {
        managed("");
        repo.write(
                "stacks/base/stack.yaml",
                "name: base\ncomponents: {a: {type: thing, properties: {size: real}}}\noutputs: {size: {value: '{{ components.a.size }}', mock: mocked}}");
        repo.stack("reader", """
                data "terraform_remote_state" "base" {
                  backend = "local"
                  config  = { path = "../../states/stacks/base/terraform.tfstate" }
                }
                resource "terraform_data" "each" { for_each = toset([data.terraform_remote_state.base.outputs.size]) }
                """).commit();

        Cli.Result planned = cli.json("plan", "--stack", "stacks/reader").exits(ExitCode.OK);
        assertThat(planned.addresses("reader", "added")).containsExactly("terraform_data.each[\"mocked\"]");
        assertThat(planned.stack("reader").path("look_ahead").asBoolean()).isTrue();
        assertThat(cli.apply().exits(ExitCode.ERROR).error("reader")).contains("Unable to find remote state");
        assertThat(repo.state("reader")).doesNotContain("mocked");
    }

    @Test
    void planValidationsAreChecksAndTagsLimitAPlanToComponents() {
        managed("""
                plan_validations:
                  small: {rule: {inline: "def validate(plan, **c): return len(plan['resource_changes']) < 2 or {'status': 'fail', 'message': c['stack']['name'] + ' makes too much'}"}}
                  wary: {rule: {inline: "def validate(plan, **c): return 'warn'"}}
                  broken: {rule: {inline: "def validate(plan, **c): return 1 / (2 - len(plan['resource_changes'])) > 0"}}
                  off: {enabled: false, rule: {inline: "def validate(plan, **c): return False"}}
                """);
        repo.write(
                        "stacks/app/stack.yaml",
                        "name: app\ncomponents: {a: {type: thing, tags: [first]}, b: {type: thing}}")
                .commit();

        assertThat(cli.run("plan", "--all").all())
                .contains("validation.small", "app makes too much", "validation.wary")
                .doesNotContain("validation.off");
        assertThat(cli.run("apply", "--yes").exits(ExitCode.REFUSED).err())
                .contains("validation.small", "validation.broken");

        repo.write("stackorder.yaml", repo.read("stackorder.yaml"), "apply: {from_plan: false}\n")
                .commit();
        assertThat(cli.json("plan", "--tag", "first").exits(ExitCode.OK).addresses("app", "added"))
                .containsExactly("module.a.terraform_data.it");
        cli.apply().exits(ExitCode.OK);
        assertThat(repo.read("states/stacks/app/terraform.tfstate"))
                .contains("module.a")
                .doesNotContain("module.b");
    }

    @Test
    void operationsRunInOrderOnlyWhenAskedOrChangedAndHideTheirSecrets() throws IOException {
        managed("""
                operations:
                  note:
                    runner: local
                    trigger: after_apply
                    command: [sh, -c, 'echo "$WORD" >> ../../../trace; echo "said ${PASSWORD:-nothing} to db.internal"; [ "$WORD" != fail ]']
                    inputs: {word: {required: true}, secret_word: {secret: true}}
                    environment: {mode: auto, inputs: {overrides: {secret_word: PASSWORD}}}
                    stream_output: true
                    output_masking: {literals: [db.internal], inputs: [secret_word]}
                  quiet:
                    runner: local
                    working_directory: ..
                    command: [sh, -c, 'echo "$W" >> trace; echo hidden-$W']
                    inputs: {word: {}}
                    environment: {W: word}
                """);
        String stack = """
                name: app
                operations:
                  b: {use: note, with: {word: %s}, rerun_token: %s, depends_on: [z]}
                  z: {use: note, with: {word: first, secret_word: "{{ inputs.password }}"}}
                  by-hand: {use: quiet, with: {word: '${manual}'}, depends_on: [z]}
                """;
        repo.write("stacks/app/stack.yaml", stack.formatted("second", "1")).commit();
        cli.with("STACKSMITH_VAR_PASSWORD", "corr3ct h0rse");

        String said = cli.run("apply", "--local", "--yes", "--stack", "stacks/app")
                .exits(ExitCode.OK)
                .all();
        assertThat(said).contains("said *** to ***").doesNotContain("corr3ct", "db.internal");
        assertThat(trace()).containsExactly("first", "second");
        assertThat(repo.read("states/stacks/app/operations/terraform.tfstate"))
                .contains("terraform_data")
                .doesNotContain("corr3ct");
        assertNotInStore("corr3ct");
        cli.run("affected").exits(ExitCode.OK);

        for (int i = 0; i < 2; i++) {
            assertThat(cli.run("operate", "stacks/app", "by-hand", "--yes")
                            .exits(ExitCode.OK)
                            .all())
                    .doesNotContain("hidden-");
        }
        assertThat(cli.run("operate", "stacks/app", "by-hnad").onlyMessage(ExitCode.ERROR))
                .contains("Did you mean \"by-hand\"?");
        cli.run("drift", "--stack", "stacks/app:operations").exits(ExitCode.OK);

        repo.write("stacks/app/stack.yaml", stack.formatted("second", "2")).commit();
        cli.run("apply", "--local", "--yes", "--stack", "stacks/app:operations").exits(ExitCode.OK);
        assertThat(trace()).containsExactly("first", "second", "${manual}", "${manual}", "second");

        repo.write("stacks/app/stack.yaml", stack.formatted("fail", "2")).commit();
        assertThat(cli.run("apply", "--local", "--yes", "--stack", "stacks/app:operations")
                        .exits(ExitCode.ERROR)
                        .all())
                .contains("The operation b failed: sh ended with exit code 1.");
        cli.run("drift", "--stack", "stacks/app:operations").exits(ExitCode.FOUND);
    }
}
