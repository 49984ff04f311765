package io.jenkins.plugins.stackorder.kind.authored.generate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.jenkins.plugins.stackorder.support.Json;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackendCredentialsTest {
    private static final Location STACK = Location.of("apps/a");

    private static JsonNode read(String backend, String settings) {
        return Json.parse(
                "{'data': {'terraform_remote_state': {'stack': {'backend': '%s', 'config': {%s}}}}}"
                        .formatted(backend, settings)
                        .replace('\'', '"'),
                JsonNode.class);
    }

    @ParameterizedTest
    @CsvSource({
        "oci, private_key, hush, OCI_private_key",
        "oci, private_key_password, hush, OCI_private_key_password",
        "s3, https_proxy, http://me:hush@proxy:3128, HTTPS_PROXY",
        "pg, conn_str, postgres://me:hush@db/states, PG_CONN_STR"
    })
    void aCredentialMovesToItsVariable(String backend, String setting, String value, String variable) {
        JsonNode code = read(backend, "'%s': '%s'".formatted(setting, value));

        assertThat(BackendCredentials.extractFrom(code)).containsEntry(variable, value);
        assertThat(code.toString()).doesNotContain("hush");
    }

    @Test
    void otherSettingsStay() {
        JsonNode code = read("s3", "'key': 'a', 'https_proxy': 'http://proxy:3128', 'token': null");

        assertThat(BackendCredentials.extractFrom(code)).isEmpty();
        BackendCredentials.requireNone(code, STACK);
        assertThat(code.toString()).contains("proxy:3128");
    }

    @Test
    void aCredentialWithoutAKnownVariableIsRefused() {
        assertThatThrownBy(() -> BackendCredentials.requireNone(read("new", "'api_token': 'hush'"), STACK))
                .hasMessageContaining("api_token holds a credential")
                .hasMessageNotContaining("hush");
        assertThatThrownBy(() -> BackendCredentials.requireNone(
                        read("s3", "'endpoints': {'s3': 'https://me:hush@store'}"), STACK))
                .hasMessageContaining("endpoints holds a credential");
    }
}
