package io.jenkins.plugins.stackorder.environment;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.support.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.regex.Pattern;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A role that the controller assumes. The job reads the session through {@code credential_process}, which every AWS
 * SDK runs again when the session is about to end, and by then the controller has replaced it.
 *
 * @param region empty to leave it to the stack
 */
@Restricted(NoExternalUse.class)
public record AwsSession(Sts sts, String roleArn, String sessionName, String region, Duration duration)
        implements Credential {
    private static final Pattern ROLE = Pattern.compile("arn:[\\w-]+:iam:[\\w-]*:\\d*:role/[\\x21-\\x7E]+");
    private static final Duration MAX_EXPIRY_MARGIN = Duration.ofMinutes(5);

    /** The path is in a variable, as the SDKs disagree on how to read quotes and spaces in this file. */
    private static final String PROFILE = "[default]\ncredential_process = sh -c 'cat \"$STACKORDER_AWS_SESSION\"'\n";

    public interface Sts {
        Keys assume(String roleArn, String sessionName, Duration duration) throws IOException;
    }

    public record Keys(String accessKeyId, String secretAccessKey, String sessionToken, Instant expiration) {
        @Override
        public String toString() {
            return "keys until " + expiration;
        }
    }

    public AwsSession {
        requireRoleArn(roleArn);
        if (duration.toMinutes() < 15 || duration.toMinutes() > 720) {
            throw new IllegalArgumentException(
                    "An AWS session lasts from 15 to 720 minutes, not " + duration.toMinutes() + ".");
        }
    }

    static void requireRoleArn(String roleArn) {
        if (!ROLE.matcher(roleArn).matches()) {
            throw new IllegalArgumentException(
                    "\"" + roleArn + "\" is not the ARN of a role, such as arn:aws:iam::123456789012:role/deploy.");
        }
    }

    /** Unsets the AWS credentials of the build and the agent, which the SDKs would otherwise use first. */
    static void overrideAmbientCredentials(CredentialBundle bundle, String region) {
        bundle.unset(
                "AWS_ACCESS_KEY_ID",
                "AWS_ACCESS_KEY",
                "AWS_SECRET_ACCESS_KEY",
                "AWS_SECRET_KEY",
                "AWS_SESSION_TOKEN",
                "AWS_PROFILE",
                "AWS_DEFAULT_PROFILE",
                "AWS_ROLE_ARN",
                "AWS_WEB_IDENTITY_TOKEN_FILE");
        bundle.set("AWS_SHARED_CREDENTIALS_FILE", "/dev/null");
        if (!region.isEmpty()) {
            bundle.set("AWS_REGION", region);
            bundle.set("AWS_DEFAULT_REGION", region);
        }
    }

    @Override
    public void issue(TokenSubject subject, CredentialBundle bundle) throws IOException {
        Keys keys = sts.assume(roleArn, subject.sessionName(sessionName), duration);
        // Some SDKs use a session up to its last second, so they are told of an earlier end.
        Duration sixth = Duration.between(bundle.now(), keys.expiration()).dividedBy(6);
        Instant end = keys.expiration().minus(sixth.compareTo(MAX_EXPIRY_MARGIN) < 0 ? sixth : MAX_EXPIRY_MARGIN);
        overrideAmbientCredentials(bundle, region);
        bundle.setFile(
                "STACKORDER_AWS_SESSION",
                Json.MAPPER.writeValueAsBytes(Json.MAPPER
                        .createObjectNode()
                        .put("Version", 1)
                        .put("AccessKeyId", keys.accessKeyId())
                        .put("SecretAccessKey", keys.secretAccessKey())
                        .put("SessionToken", keys.sessionToken())
                        .put("Expiration", end.truncatedTo(ChronoUnit.SECONDS).toString())));
        bundle.setFile("AWS_CONFIG_FILE", PROFILE.getBytes(UTF_8));
        bundle.set("AWS_SDK_LOAD_CONFIG", "1");
        List.of(keys.accessKeyId(), keys.secretAccessKey(), keys.sessionToken()).forEach(bundle::mask);
        bundle.expiresAt(keys.expiration());
    }

    @Override
    public String describe() {
        return "AWS role " + roleArn;
    }

    @Override
    public String identity() {
        return describe() + " in " + region;
    }
}
