package io.jenkins.plugins.stackorder.kind.deployment.lock;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.kind.deployment.client.BackendOptions;
import io.jenkins.plugins.stackorder.support.http.HttpEndpoint;
import io.jenkins.plugins.stackorder.support.http.HttpReply;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.http.AbortableInputStream;
import software.amazon.awssdk.http.ExecutableHttpRequest;
import software.amazon.awssdk.http.HttpExecuteRequest;
import software.amazon.awssdk.http.HttpExecuteResponse;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.SdkHttpResponse;
import software.amazon.awssdk.identity.spi.AwsCredentialsIdentity;
import software.amazon.awssdk.identity.spi.AwsSessionCredentialsIdentity;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.model.AssumeRoleRequest;
import software.amazon.awssdk.services.sts.model.AssumeRoleWithWebIdentityRequest;
import software.amazon.awssdk.services.sts.model.Credentials;
import software.amazon.awssdk.services.sts.model.PolicyDescriptorType;
import software.amazon.awssdk.services.sts.model.Tag;

/** Assumes the roles of a job and of its backend. No setting of this process's own takes part. */
final class StsSessions {
    private static final String SESSION_NAME = "stackorder-lock";
    static final String WEB_IDENTITY = "assume_role_with_web_identity";

    private StsSessions() {}

    /** The role of the backend's {@code assume_role_with_web_identity}, or else of the job's variables. */
    static AwsCredentialsIdentity withWebIdentity(BackendOptions options, String region) throws IOException {
        BackendOptions role = options.blocks(WEB_IDENTITY).stream()
                .findFirst()
                .orElse(BackendOptions.none(options.clientEnvironment()));
        Optional<String> token = role.get("web_identity_token");
        AssumeRoleWithWebIdentityRequest request = AssumeRoleWithWebIdentityRequest.builder()
                .roleArn(role.require("role_arn", "AWS_ROLE_ARN"))
                .roleSessionName(
                        role.get("session_name", "AWS_ROLE_SESSION_NAME").orElse(SESSION_NAME))
                .policy(role.get("policy").orElse(null))
                .policyArns(policies(role, "policy_arns"))
                .webIdentityToken(
                        token.isPresent()
                                ? token.get()
                                : options.clientEnvironment()
                                        .read(role.require("web_identity_token_file", "AWS_WEB_IDENTITY_TOKEN_FILE")))
                .build();
        return session(
                endpoint(options, region),
                region,
                sts -> sts.assumeRoleWithWebIdentity(request).credentials());
    }

    /** The identity that the backend works with: the caller's, or that of the last role which it assumes. */
    static AwsCredentialsIdentity withRoles(BackendOptions options, String region, AwsCredentialsIdentity caller)
            throws IOException {
        List<BackendOptions> roles = options.blocks("assume_role");
        // Before Terraform 1.6 these settings were the backend's own, some of them with a prefix.
        String prefix = roles.isEmpty() ? "assume_role_" : "";
        AwsCredentialsIdentity identity = caller;
        for (BackendOptions role : roles.isEmpty() ? List.of(options) : roles) {
            if (role.get("role_arn").isEmpty()) {
                continue;
            }
            List<Tag> tags = role.configuration()
                    .path(prefix + "tags")
                    .propertyStream()
                    .map(tag -> Tag.builder()
                            .key(tag.getKey())
                            .value(tag.getValue().asText())
                            .build())
                    .toList();
            List<String> transitive = role.texts(prefix + "transitive_tag_keys");
            AssumeRoleRequest request = AssumeRoleRequest.builder()
                    .roleArn(role.require("role_arn"))
                    .roleSessionName(role.get("session_name").orElse(SESSION_NAME))
                    .externalId(role.get("external_id").orElse(null))
                    .sourceIdentity(role.get("source_identity").orElse(null))
                    .policy(role.get(prefix + "policy").orElse(null))
                    .policyArns(policies(role, prefix + "policy_arns"))
                    .tags(tags.isEmpty() ? null : tags)
                    .transitiveTagKeys(transitive.isEmpty() ? null : transitive)
                    .build();
            HttpEndpoint signed = endpoint(options, region).signed(new AwsSignature("sts", region, identity));
            identity = session(signed, region, sts -> sts.assumeRole(request).credentials());
        }
        return identity;
    }

    /** Null for none, as the SDK would send an empty list. */
    @CheckForNull
    private static List<PolicyDescriptorType> policies(BackendOptions role, String key) {
        return role.texts(key).isEmpty()
                ? null
                : role.texts(key).stream()
                        .map(arn -> PolicyDescriptorType.builder().arn(arn).build())
                        .toList();
    }

    private static HttpEndpoint endpoint(BackendOptions options, String region) throws IOException {
        String address = options.get("endpoints.sts")
                .or(() -> options.get("sts_endpoint", "AWS_ENDPOINT_URL_STS", "AWS_STS_ENDPOINT", "AWS_ENDPOINT_URL"))
                .map(custom -> (custom.contains("://") ? "" : "https://") + custom)
                .orElse(S3Object.host("sts", region));
        return options.clientEnvironment().endpoint(address, options.get("custom_ca_bundle", "AWS_CA_BUNDLE"));
    }

    private static AwsCredentialsIdentity session(
            HttpEndpoint endpoint, String region, Function<StsClient, Credentials> call) throws IOException {
        String unreadable = endpoint + " did not answer with credentials. Check the address of STS.";
        try (StsClient sts = StsClient.builder()
                .httpClient(new Transport(endpoint))
                .endpointOverride(URI.create(endpoint.toString()))
                .region(Region.of(region))
                .fipsEnabled(false)
                .dualstackEnabled(false)
                .credentialsProvider(AnonymousCredentialsProvider.create())
                .overrideConfiguration(settings -> settings.retryStrategy(AwsRetryStrategy.doNotRetry())
                        .defaultProfileFile(ProfileFile.aggregator().build()))
                .build()) {
            Credentials session = call.apply(sts);
            if (session == null
                    || session.accessKeyId() == null
                    || session.secretAccessKey() == null
                    || session.sessionToken() == null) {
                throw new IOException(unreadable);
            }
            return AwsSessionCredentialsIdentity.create(
                    session.accessKeyId().strip(),
                    session.secretAccessKey().strip(),
                    session.sessionToken().strip());
        } catch (SdkException e) {
            // The SDK's own message may quote the answer.
            throw e.getCause() instanceof IOException failure ? failure : new IOException(unreadable);
        }
    }

    /** Sends the SDK's request through the job's proxy, and within the limits of every other request. */
    private record Transport(HttpEndpoint endpoint) implements SdkHttpClient {
        @Override
        public ExecutableHttpRequest prepareRequest(HttpExecuteRequest request) {
            return new ExecutableHttpRequest() {
                @Override
                public HttpExecuteResponse call() throws IOException {
                    return send(request);
                }

                @Override
                public void abort() {
                    // The SDK has no time limit here, so it aborts nothing.
                }
            };
        }

        private HttpExecuteResponse send(HttpExecuteRequest request) throws IOException {
            Map<String, String> headers = new HashMap<>();
            request.httpRequest()
                    .firstMatchingHeader("Content-Type")
                    .ifPresent(type -> headers.put("Content-Type", type));
            try (InputStream body =
                    request.contentStreamProvider().orElseThrow().newStream()) {
                HttpReply reply =
                        endpoint.send("POST", "/", headers, body.readAllBytes()).requireSuccess();
                return HttpExecuteResponse.builder()
                        .response(SdkHttpResponse.builder()
                                .statusCode(reply.status())
                                .build())
                        .responseBody(AbortableInputStream.create(new ByteArrayInputStream(reply.body())))
                        .build();
            }
        }

        @Override
        public void close() {
            // The endpoint's connections are shared.
        }
    }
}
