package io.jenkins.plugins.stackorder.kind.deployment.lock;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.jenkins.plugins.stackorder.kind.deployment.client.BackendOptions;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.client.ClientEnvironment;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;

class StsSessionsTest {
    private final List<String> requests = new CopyOnWriteArrayList<>();

    @TempDir
    private Path home;

    private AwsCredentialsIdentity assume(int status, String answer) throws IOException {
        HttpServer sts = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        sts.createContext("/", exchange -> {
            requests.add(exchange.getRequestHeaders().getFirst("Content-Type") + " "
                    + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(status, 0);
            try (OutputStream out = exchange.getResponseBody()) {
                out.write(answer.getBytes(UTF_8));
            }
        });
        sts.start();
        try {
            Files.writeString(home.resolve("token"), "the.web.token\n");
            return StsSessions.withWebIdentity(
                    BackendOptions.none(new ClientEnvironment(
                            Map.of(
                                    "AWS_ENDPOINT_URL_STS",
                                            "http://127.0.0.1:"
                                                    + sts.getAddress().getPort(),
                                    "AWS_ROLE_ARN", "arn:aws:iam::1:role/lock",
                                    "AWS_WEB_IDENTITY_TOKEN_FILE", "token"),
                            home)),
                    "eu-west-1");
        } finally {
            sts.stop(0);
        }
    }

    @Test
    void exchangesTheJobsToken() throws IOException {
        AwsCredentialsIdentity session = assume(200, """
                <AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>
                  <AccessKeyId>id</AccessKeyId><SecretAccessKey>a&#43;b</SecretAccessKey><SessionToken>s</SessionToken>
                </Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>""");

        assertThat(session).isEqualTo(AwsSessionCredentialsIdentity.create("id", "a+b", "s"));
        assertThat(requests)
                .singleElement()
                .asString()
                .contains(
                        "x-www-form-urlencoded", "Action=AssumeRoleWithWebIdentity", "RoleSessionName=stackorder-lock")
                .endsWith("WebIdentityToken=the.web.token");
    }

    @Test
    void aFailureNeverQuotesTheAnswer() {
        assertThatThrownBy(
                        () -> assume(
                                403,
                                "<ErrorResponse><Error><Code>AccessDenied</Code><Message>the.web.token</Message></Error></ErrorResponse>"))
                .hasMessageContaining("403 (AccessDenied)")
                .hasMessageNotContaining("the.web.token");
        for (String answer : List.of("the.web.token", "<html>the.web.token</html>")) {
            assertThatThrownBy(() -> assume(200, answer)).hasMessageContaining("did not answer with credentials");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"assume_role\": {\"role_arn\": \"state\", \"external_id\": \"ours\", \"tags\": {\"team\": \"a\"}}",
                "\"role_arn\": \"state\", \"external_id\": \"ours\", \"assume_role_tags\": {\"team\": \"a\"}"
            })
    void theLockIsReachedWithTheBackendsRole(String role) throws IOException {
        HttpServer aws = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        aws.createContext("/", exchange -> {
            requests.add(exchange.getRequestHeaders().getFirst("Authorization") + " "
                    + new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            exchange.sendResponseHeaders(exchange.getRequestMethod().equals("POST") ? 200 : 404, 0);
            try (OutputStream out = exchange.getResponseBody()) {
                out.write("""
                        <AssumeRoleResponse><AssumeRoleResult><Credentials>
                          <AccessKeyId>role</AccessKeyId><SecretAccessKey>k</SecretAccessKey><SessionToken>s</SessionToken>
                        </Credentials></AssumeRoleResult></AssumeRoleResponse>""".getBytes(UTF_8));
            }
        });
        aws.start();
        try {
            BackendOptions options = new BackendOptions(
                    Json.MAPPER.readTree("{\"bucket\": \"b\", \"region\": \"eu-west-1\", " + role + "}"),
                    new ClientEnvironment(
                            Map.of(
                                    "AWS_ENDPOINT_URL",
                                            "http://127.0.0.1:"
                                                    + aws.getAddress().getPort(),
                                    "AWS_ACCESS_KEY_ID", "build",
                                    "AWS_SECRET_ACCESS_KEY", "k"),
                            home));
            assertThat(new S3Object(options, "lock.json").read()).isEmpty();
        } finally {
            aws.stop(0);
        }
        assertThat(requests).hasSize(2);
        assertThat(requests.get(0))
                .contains("Credential=build/", "/sts/", "RoleArn=state", "ExternalId=ours", "Tags.member.1.Key=team")
                .doesNotContain("Policy");
        assertThat(requests.get(1)).contains("Credential=role/", "/s3/", "x-amz-security-token");
    }
}
