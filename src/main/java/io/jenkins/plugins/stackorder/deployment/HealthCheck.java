package io.jenkins.plugins.stackorder.deployment;

import java.util.Locale;

/**
 * What has to answer after a stage. Text that is not set is empty, and such a port is 0.
 *
 * @param outputKey the output that holds the URL, or the host with or without its port
 */
public record HealthCheck(
        String name,
        Type type,
        String url,
        int expectStatus,
        String host,
        int port,
        String outputKey,
        int timeoutSeconds) {

    public enum Type {
        HTTP,
        TCP;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }
}
