package io.jenkins.plugins.stackorder.jenkins.trust;

import static org.assertj.core.api.Assertions.assertThat;

import hudson.model.Result;
import io.jenkins.plugins.stackorder.environment.Tokens;
import io.jenkins.plugins.stackorder.jenkins.github.MultibranchFixture;
import io.jenkins.plugins.stackorder.pullrequest.PullRequestScenario;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakeGitHub;
import io.jenkins.plugins.stackorder.pullrequest.github.standin.FakePull;
import io.jenkins.plugins.stackorder.testing.AwsExample;
import io.jenkins.plugins.stackorder.testing.Daemon;
import io.jenkins.plugins.stackorder.testing.Slow;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.jvnet.hudson.test.JenkinsRule;
import org.jvnet.hudson.test.junit.jupiter.WithJenkins;

/**
 * The real AWS provider trades the controller's tokens for sessions at moto, in the roles of {@code examples/aws}. Moto
 * checks no token, so the test does.
 */
@WithJenkins
@Slow
class AwsWebIdentityTest {
    /** The next request follows a body with nothing between. */
    private static final String TOKEN = "WebIdentityToken=([\\w.-]+?)(?:POST /|&|$)";

    private static final String ISSUER = "jenkins.example.com/stackorder-oidc";

    private static final String CONFIGURATION = """
            unclassified:
              stackorderTrust:
                issuerUrl: https://%s
                repositories:
                  - name: %s
                    jobs: "*"
                    environments: [{name: production}]
                    identities:
            %s
            """;

    /** With the proxy, a request that missed the endpoint would still end at moto. */
    private static final String ENVIRONMENT = """
            environments: {stacks/: production}
            env:
              AWS_REGION: us-east-1
              TF_CLI_CONFIG_FILE: '%1$s'
              AWS_ENDPOINT_URL: '%2$s'
              AWS_ENDPOINT_URL_STS: '%2$s'
              HTTPS_PROXY: '%2$s'
              AWS_EC2_METADATA_DISABLED: 'true'
            """;

    private static final String JENKINSFILE = """
            node('tf') {
              checkout scm
              withEnv(['AWS_ACCESS_KEY_ID=AGENTKEY', 'AWS_SECRET_ACCESS_KEY=agent-secret', 'HOME=%s']) { stackorder() }
            }
            """;

    private static final String CODE = """
            provider "aws" {
              skip_metadata_api_check = true
              max_retries             = 1
            }

            data "aws_caller_identity" "planner" {}

            resource "aws_ssm_parameter" "planner" {
              name           = "planner"
              type           = "String"
              insecure_value = data.aws_caller_identity.planner.arn
            }

            data "aws_caller_identity" "applier" {
              depends_on = [aws_ssm_parameter.planner]
            }

            resource "terraform_data" "note" {
              provisioner "local-exec" {
                command = "echo ${aws_ssm_parameter.planner.insecure_value} ${data.aws_caller_identity.applier.arn} >'%s'"
              }
            }
            """;

    @Test
    void plansRunAsThePlanRoleAndAppliesAsTheApplyRole(JenkinsRule jenkins, @TempDir Path directory) throws Exception {
        String mirror = Objects.requireNonNull(System.getenv("STACKORDER_TEST_AWS_PROVIDER"), "bin/test sets this");
        Path settings = Files.writeString(
                directory.resolve("mirror.tfrc"),
                "provider_installation {\n  filesystem_mirror { path = \"" + mirror + "\" }\n}\n");
        int port = Daemon.ports(1)[0];
        FakeGitHub github = FakeGitHub.start();
        try (Daemon moto = new Daemon(
                        directory.resolve("moto"),
                        AwsExample.MOTO,
                        "moto_server",
                        "-H",
                        "127.0.0.1",
                        "-p",
                        String.valueOf(port));
                RecordingProxy aws = new RecordingProxy(port)) {
            PullRequestScenario scenario = new PullRequestScenario(github, directory);
            MultibranchFixture.connect(jenkins, github);
            moto.awaitLog("Running on");
            AwsExample roles = new AwsExample(directory.resolve("example"), settings, port, scenario.repo.fullName());
            assertThat(roles.writable("plan")).singleElement().asString().endsWith("/*.tflock");
            SecuredJenkins.configure(CONFIGURATION.formatted(
                    ISSUER, scenario.repo.fullName(), roles.identities().indent(10)));
            scenario.repo
                    .on("main")
                    .write("Jenkinsfile", JENKINSFILE.formatted(directory))
                    .write(
                            "stackorder.yaml",
                            PullRequestScenario.config(ENVIRONMENT.formatted(settings, aws.endpoint())))
                    .push();
            MultibranchFixture fixture = new MultibranchFixture(
                    jenkins, github, scenario, MultibranchFixture.app(github, scenario), MultibranchFixture.MERGE);

            FakePull pull = scenario.open("feature", scenario.stack("a", CODE.formatted(scenario.file("roles"))));
            String logs = fixture.log("PR-1", 1, Result.SUCCESS);
            List<String> planKeys = aws.inResponses("<AccessKeyId>(\\w+)");
            List<String> ofPlan = exchanges(jenkins, aws);
            String subject = "repo:" + scenario.repo.fullName() + ":environment:production:mode:";
            assertThat(roles.trusted("plan", ISSUER + ":sub")).containsOnly(subject + "plan", subject + "drift");
            assertThat(roles.trusted("apply", ISSUER + ":sub")).containsOnly(subject + "apply");
            assertThat(roles.trusted("apply", ISSUER + ":aud")).containsOnly("sts.amazonaws.com");
            assertThat(ofPlan).containsOnly("stackorder-production-plan " + subject + "plan");

            pull.comment(scenario.bob, "stackorder apply");
            logs += fixture.log("PR-1", 2, Result.SUCCESS);
            assertThat(exchanges(jenkins, aws).stream().skip(ofPlan.size()))
                    .containsOnly("stackorder-production-apply " + subject + "apply");
            assertThat(Files.readString(scenario.file("roles")).strip().split(" "))
                    .containsExactly(
                            "arn:aws:sts::123456789012:assumed-role/stackorder-production-plan/stackorder-plan",
                            "arn:aws:sts::123456789012:assumed-role/stackorder-production-apply/stackorder-apply");
            assertThat(aws.inRequests("Credential=(\\w+)/\\d+/us-east-1/ssm/"))
                    .isNotEmpty()
                    .isSubsetOf(aws.inResponses("<AccessKeyId>(\\w+)"))
                    .doesNotContainAnyElementsOf(planKeys);
            assertThat(aws.inRequests("(AGENTKEY|CONNECT )")).isEmpty();
            assertThat(logs).doesNotContain(aws.inRequests(TOKEN));
            fixture.expect(
                    () -> PullRequestScenario.check(pull, PullRequestScenario.MERGE_GATE),
                    "success: Everything is applied");
        } finally {
            MultibranchFixture.disconnect(github);
        }
    }

    /** For each session that was asked for, its role and the subject of its token, verified as AWS would. */
    private static List<String> exchanges(JenkinsRule jenkins, RecordingProxy aws) throws Exception {
        String keys = SecuredJenkins.read(jenkins, "", "stackorder-oidc/jwks");
        List<String> roles = aws.inRequests("RoleArn=[^&]*%2F([\\w-]+)");
        List<String> exchanges = new ArrayList<>();
        for (String token : aws.inRequests(TOKEN)) {
            exchanges.add(roles.get(exchanges.size()) + " "
                    + Tokens.verify(token, keys, "https://" + ISSUER, "sts.amazonaws.com")
                            .getSubject());
        }
        return exchanges;
    }
}
