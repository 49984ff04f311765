package io.jenkins.plugins.stackorder.environment;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.support.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * An OpenID Connect token that Stackorder issues, in a file, with the variables that make a cloud's providers and
 * backends use it.
 */
@Restricted(NoExternalUse.class)
public record OidcCredential(Supplier<Issuer> issuer, Duration lifetime, RelyingParty relyingParty)
        implements Credential {
    private static final Pattern PROVIDER =
            Pattern.compile("projects/\\d+/locations/global/workloadIdentityPools/[a-z0-9-]+/providers/[a-z0-9-]+");

    public OidcCredential {
        if (lifetime.toMinutes() < 5 || lifetime.compareTo(KeyRing.MAX_TOKEN_LIFETIME) > 0) {
            throw new IllegalArgumentException("A token lasts from 5 to " + KeyRing.MAX_TOKEN_LIFETIME.toMinutes()
                    + " minutes, not " + lifetime.toMinutes() + ".");
        }
    }

    /** The service that accepts the token. */
    public sealed interface RelyingParty {
        String audience();

        void addToBundle(TokenSubject subject, byte[] token, CredentialBundle bundle) throws IOException;
    }

    public record Aws(String roleArn, String sessionName, String region) implements RelyingParty {
        public Aws {
            AwsSession.requireRoleArn(roleArn);
        }

        @Override
        public String audience() {
            return "sts.amazonaws.com";
        }

        @Override
        public void addToBundle(TokenSubject subject, byte[] token, CredentialBundle bundle) {
            AwsSession.overrideAmbientCredentials(bundle, region);
            bundle.setSecretFile("AWS_WEB_IDENTITY_TOKEN_FILE", token);
            bundle.set("AWS_ROLE_ARN", roleArn);
            bundle.set("AWS_ROLE_SESSION_NAME", subject.sessionName(sessionName));
        }
    }

    /** @param subscriptionId empty to leave it to the stack */
    public record Azure(String tenantId, String clientId, String subscriptionId) implements RelyingParty {
        public Azure {
            if (tenantId.isEmpty() || clientId.isEmpty()) {
                throw new IllegalArgumentException("An Azure identity needs a tenant id and a client id.");
            }
        }

        @Override
        public String audience() {
            return "api://AzureADTokenExchange";
        }

        @Override
        public void addToBundle(TokenSubject subject, byte[] token, CredentialBundle bundle) {
            bundle.unset(
                    "ARM_CLIENT_SECRET",
                    "ARM_CLIENT_SECRET_FILE_PATH",
                    "ARM_CLIENT_CERTIFICATE",
                    "ARM_CLIENT_CERTIFICATE_PATH",
                    "ARM_CLIENT_ID_FILE_PATH",
                    "ARM_OIDC_TOKEN",
                    "ARM_ACCESS_KEY",
                    "ARM_SAS_TOKEN",
                    "ARM_USE_MSI",
                    "ARM_USE_AKS_WORKLOAD_IDENTITY");
            bundle.setSecretFile("ARM_OIDC_TOKEN_FILE_PATH", token);
            bundle.set("ARM_USE_OIDC", "true");
            bundle.set("ARM_TENANT_ID", tenantId);
            bundle.set("ARM_CLIENT_ID", clientId);
            if (!subscriptionId.isEmpty()) {
                bundle.set("ARM_SUBSCRIPTION_ID", subscriptionId);
            }
        }
    }

    /** @param serviceAccount the one to impersonate, or empty to act as the federated identity itself */
    public record Google(String provider, String serviceAccount) implements RelyingParty {
        public Google {
            if (!PROVIDER.matcher(provider).matches()) {
                throw new IllegalArgumentException(
                        "\"" + provider + "\" is not the name of a workload identity provider."
                                + " Write projects/NUMBER/locations/global/workloadIdentityPools/POOL/providers/PROVIDER.");
            }
            if (!serviceAccount.matches("([\\w.-]+@[\\w.-]+)?")) {
                throw new IllegalArgumentException(
                        "\"" + serviceAccount + "\" is not the email address of a service account.");
            }
        }

        @Override
        public String audience() {
            return "https://iam.googleapis.com/" + provider;
        }

        @Override
        public void addToBundle(TokenSubject subject, byte[] token, CredentialBundle bundle) throws IOException {
            ObjectNode account = Json.MAPPER
                    .createObjectNode()
                    .put("type", "external_account")
                    .put("audience", "//iam.googleapis.com/" + provider)
                    .put("subject_token_type", "urn:ietf:params:oauth:token-type:jwt")
                    .put("token_url", "https://sts.googleapis.com/v1/token");
            account.putObject("credential_source").put("file", bundle.setSecretFile("STACKORDER_GOOGLE_TOKEN", token));
            if (!serviceAccount.isEmpty()) {
                account.put(
                        "service_account_impersonation_url",
                        "https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/" + serviceAccount
                                + ":generateAccessToken");
            }
            bundle.unset(
                    "GOOGLE_CREDENTIALS",
                    "GOOGLE_BACKEND_CREDENTIALS",
                    "GOOGLE_OAUTH_ACCESS_TOKEN",
                    "GOOGLE_CLOUD_KEYFILE_JSON",
                    "GCLOUD_KEYFILE_JSON");
            bundle.set(
                    "CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE",
                    bundle.setFile("GOOGLE_APPLICATION_CREDENTIALS", Json.MAPPER.writeValueAsBytes(account)));
        }
    }

    /** @param variable is given the path of the token's file */
    public record Other(String audience, String variable) implements RelyingParty {
        public Other {
            if (audience.isEmpty()) {
                throw new IllegalArgumentException("A token needs an audience.");
            }
            CredentialBundle.requireVariableName(variable);
        }

        @Override
        public void addToBundle(TokenSubject subject, byte[] token, CredentialBundle bundle) {
            bundle.setSecretFile(variable, token);
        }
    }

    @Override
    public void issue(TokenSubject subject, CredentialBundle bundle) throws IOException {
        relyingParty.addToBundle(
                subject,
                issuer.get()
                        .token(subject, relyingParty.audience(), bundle.now(), lifetime)
                        .getBytes(UTF_8),
                bundle);
        bundle.expiresAt(bundle.now().plus(lifetime));
    }

    @Override
    public String describe() {
        return "token for " + relyingParty.audience();
    }

    @Override
    public String identity() {
        return relyingParty.toString();
    }
}
