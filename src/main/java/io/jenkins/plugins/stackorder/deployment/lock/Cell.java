package io.jenkins.plugins.stackorder.deployment.lock;

import java.io.IOException;
import java.util.Optional;

/** One small document that is replaced only by someone who has seen it as it is. */
interface Cell {
    record Content(byte[] bytes, String version) {}

    Optional<Content> read() throws IOException;

    /**
     * @param version as it was read; empty for a document that did not exist
     * @return false if it has changed since
     */
    boolean write(byte[] bytes, Optional<String> version) throws IOException;
}
