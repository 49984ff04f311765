package io.jenkins.plugins.stackorder.kind.deployment.lock;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.kind.deployment.client.BackendOptions;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.client.ClientEnvironment;
import io.jenkins.plugins.stackorder.support.http.HttpEndpoint;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;

/** Signs requests to S3 and STS. The SDK's own search for credentials is of no use: it reads this process's environment. */
final class AwsSignature implements HttpEndpoint.RequestSigner {
    private final String service;
    private final String region;
    private final AwsCredentialsIdentity identity;

    AwsSignature(String service, String region, AwsCredentialsIdentity identity) {
        this.service = service;
        this.region = region;
        this.identity = identity;
    }

    static HttpEndpoint.RequestSigner of(BackendOptions options, String region) throws IOException {
        AwsCredentialsIdentity caller = identity(options, region);
        boolean assumes = options.get("role_arn").isPresent()
                || !options.blocks("assume_role").isEmpty();
        // Only a role needs the SDK's classes for STS.
        return new AwsSignature("s3", region, assumes ? StsSessions.withRoles(options, region, caller) : caller);
    }

    private static AwsCredentialsIdentity identity(BackendOptions options, String region) throws IOException {
        ClientEnvironment clientEnvironment = options.clientEnvironment();
        if (!options.blocks(StsSessions.WEB_IDENTITY).isEmpty()) {
            return StsSessions.withWebIdentity(options, region);
        }
        if (options.get("access_key").isPresent()) {
            return identity(
                    options.require("access_key"),
                    options.require("secret_key"),
                    options.get("token").orElse(""));
        }
        Optional<String> profile = options.get("profile");
        if (profile.isEmpty() && clientEnvironment.variable("AWS_ACCESS_KEY_ID").isPresent()) {
            return identity(
                    clientEnvironment.require("AWS_ACCESS_KEY_ID"),
                    clientEnvironment.require("AWS_SECRET_ACCESS_KEY"),
                    clientEnvironment.variable("AWS_SESSION_TOKEN").orElse(""));
        }
        if (profile.isEmpty()
                && clientEnvironment.variable("AWS_WEB_IDENTITY_TOKEN_FILE").isPresent()) {
            return StsSessions.withWebIdentity(options, region);
        }
        List<String> command =
                new ArrayList<>(List.of("aws", "configure", "export-credentials", "--format", "process"));
        profile.ifPresent(name -> command.add("--profile=" + name));
        try {
            JsonNode keys = Json.MAPPER.readTree(
                    clientEnvironment.output(Duration.ofMinutes(2), command.toArray(String[]::new)));
            return identity(
                    keys.path("AccessKeyId").asText(),
                    keys.path("SecretAccessKey").asText(),
                    keys.path("SessionToken").asText(""));
        } catch (JsonProcessingException e) {
            throw new IOException("aws configure export-credentials did not print JSON.");
        }
    }

    private static AwsCredentialsIdentity identity(String id, String secret, String token) {
        return token.isEmpty()
                ? AwsCredentialsIdentity.create(id, secret)
                : AwsSessionCredentialsIdentity.create(id, secret, token);
    }

    @Override
    public void add(String method, URI uri, Map<String, String> headers, byte[] body) {
        SdkHttpRequest.Builder request =
                SdkHttpRequest.builder().method(SdkHttpMethod.fromValue(method)).uri(uri);
        headers.forEach(request::putHeader);
        AwsV4HttpSigner.create()
                .sign(signing -> signing.identity(identity)
                        .request(request.build())
                        .payload(ContentStreamProvider.fromByteArray(body))
                        .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, service)
                        .putProperty(AwsV4HttpSigner.REGION_NAME, region)
                        .putProperty(AwsV4HttpSigner.DOUBLE_URL_ENCODE, false)
                        .putProperty(AwsV4HttpSigner.NORMALIZE_PATH, false))
                .request()
                .forEachHeader((name, values) -> headers.put(name, values.get(0)));
        headers.remove("Host");
    }
}
