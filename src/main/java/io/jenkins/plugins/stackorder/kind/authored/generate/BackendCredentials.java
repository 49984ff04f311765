package io.jenkins.plugins.stackorder.kind.authored.generate;

import static java.util.Map.entry;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.jenkins.plugins.stackorder.lang.hcl.Hcl;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The tool keeps the settings with which operations read their stack's state in the operations' own state. So the
 * credentials among them go to the backend in its variables instead, or in a file where it takes no variable.
 */
@Restricted(NoExternalUse.class)
public final class BackendCredentials {
    private static final String READ = "/data/terraform_remote_state/stack";
    private static final Map<String, String> VARIABLES = Map.ofEntries(
            entry("s3/access_key", "AWS_ACCESS_KEY_ID"),
            entry("s3/secret_key", "AWS_SECRET_ACCESS_KEY"),
            entry("s3/token", "AWS_SESSION_TOKEN"),
            entry("s3/sse_customer_key", "AWS_SSE_CUSTOMER_KEY"),
            entry("azurerm/access_key", "ARM_ACCESS_KEY"),
            entry("azurerm/sas_token", "ARM_SAS_TOKEN"),
            entry("azurerm/client_secret", "ARM_CLIENT_SECRET"),
            entry("azurerm/client_certificate", "ARM_CLIENT_CERTIFICATE"),
            entry("azurerm/client_certificate_password", "ARM_CLIENT_CERTIFICATE_PASSWORD"),
            entry("azurerm/oidc_token", "ARM_OIDC_TOKEN"),
            entry("azurerm/oidc_request_token", "ARM_OIDC_REQUEST_TOKEN"),
            entry("gcs/credentials", "GOOGLE_BACKEND_CREDENTIALS"),
            entry("gcs/access_token", "GOOGLE_OAUTH_ACCESS_TOKEN"),
            entry("gcs/encryption_key", "GOOGLE_ENCRYPTION_KEY"),
            entry("oss/access_key", "ALICLOUD_ACCESS_KEY"),
            entry("oss/secret_key", "ALICLOUD_SECRET_KEY"),
            entry("oss/security_token", "ALICLOUD_SECURITY_TOKEN"),
            entry("cos/secret_id", "TENCENTCLOUD_SECRET_ID"),
            entry("cos/secret_key", "TENCENTCLOUD_SECRET_KEY"),
            entry("cos/security_token", "TENCENTCLOUD_SECURITY_TOKEN"),
            entry("oci/private_key", "OCI_private_key"),
            entry("oci/private_key_password", "OCI_private_key_password"),
            entry("oci/sse_customer_key", "OCI_sse_customer_key"),
            entry("consul/access_token", "CONSUL_HTTP_TOKEN"),
            entry("consul/http_auth", "CONSUL_HTTP_AUTH"),
            entry("pg/conn_str", "PG_CONN_STR"));

    /** These move only if they hold a password, as their variables also reach the providers. */
    private static final Map<String, String> PROXIES =
            Map.of("s3/http_proxy", "HTTP_PROXY", "s3/https_proxy", "HTTPS_PROXY");

    private static final Pattern URL_WITH_PASSWORD = Pattern.compile("(?:\\w++://)?[^\\s:/@]*+:[^\\s/@]++@.*");
    private static final Pattern CREDENTIAL =
            Pattern.compile("(?:.*_)?(?:password|secret|token|(?:access|secret|private|customer)_key)");

    private BackendCredentials() {}

    /**
     * Replaces the web identity token of the read in this code with the name of a file, and gives what belongs in it.
     * The backend refuses that block unless it holds one of the two.
     */
    public static Optional<String> extractWebIdentityToken(JsonNode code, Path file) {
        if (!(code.at(READ + "/config/assume_role_with_web_identity") instanceof ObjectNode role)
                || role.path("web_identity_token").asText("").isEmpty()) {
            return Optional.empty();
        }
        role.put("web_identity_token_file", Hcl.escapeTemplates(Utf8Path.text(file)));
        return Optional.of(unescape(role.remove("web_identity_token")));
    }

    private static String unescape(JsonNode setting) {
        return setting.asText().replace("$${", "${").replace("%%{", "%{");
    }

    /** Removes the credentials from the read in this code, and gives the variables that stand for them. */
    public static Map<String, String> extractFrom(JsonNode code) {
        JsonNode read = code.at(READ);
        Map<String, String> variables = new TreeMap<>();
        if (!(read.path("config") instanceof ObjectNode config)) {
            return variables;
        }
        for (String setting : config.propertyStream().map(Map.Entry::getKey).toList()) {
            String name = read.path("backend").asText() + "/" + setting;
            String variable = holdsPassword(config.get(setting)) ? PROXIES.get(name) : null;
            variable = VARIABLES.getOrDefault(name, variable);
            if (variable != null && !config.get(setting).asText("").isEmpty()) {
                variables.put(variable, unescape(config.remove(setting)));
            }
        }
        if (variables.containsKey("AWS_ACCESS_KEY_ID")) {
            // A key in the settings beats a profile and ignores the build's session. One in a variable does neither.
            config.remove("profile");
            List.of("AWS_SESSION_TOKEN", "AWS_PROFILE").forEach(name -> variables.putIfAbsent(name, ""));
        }
        return variables;
    }

    /** @throws DiagnosticException if the read in this code still holds a credential */
    public static void requireNone(JsonNode code, Location stack) {
        code.at(READ + "/config").forEachEntry((setting, value) -> {
            if (holdsPassword(value)
                    || (CREDENTIAL.matcher(setting).matches()
                            && !value.asText("").isEmpty())) {
                throw new DiagnosticException(
                        stack,
                        "The backend's " + setting
                                + " holds a credential, which the state of the operations would keep."
                                + " Take it out of the backend's settings, and give it in the backend's environment variable.");
            }
        });
    }

    private static boolean holdsPassword(JsonNode setting) {
        return Json.texts(setting).anyMatch(URL_WITH_PASSWORD.asMatchPredicate());
    }
}
