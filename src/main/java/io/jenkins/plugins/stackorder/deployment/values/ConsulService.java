package io.jenkins.plugins.stackorder.deployment.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.deployment.Declared;
import io.jenkins.plugins.stackorder.deployment.Section;
import io.jenkins.plugins.stackorder.deployment.client.Consul;
import java.io.IOException;
import java.util.Optional;

/** Consul's key/value store. */
record ConsulService(Consul consul) implements Service {
    @Override
    public Optional<Stored> read(Section section, Declared entry) throws IOException {
        return consul.get(entry.address()).map(pair -> Stored.text(new String(pair.value(), UTF_8)));
    }

    @Override
    public void write(Section section, Declared entry, String value, Optional<Stored> seen) throws IOException {
        consul.put(entry.address(), value.getBytes(UTF_8), "cas=0");
    }
}
