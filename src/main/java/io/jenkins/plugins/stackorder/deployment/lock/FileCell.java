package io.jenkins.plugins.stackorder.deployment.lock;

import io.jenkins.plugins.stackorder.diagnostic.Sha256;
import io.jenkins.plugins.stackorder.store.AtomicFile;
import io.jenkins.plugins.stackorder.store.Mutex;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/** A file, changed under the system's lock on its directory. */
record FileCell(Path directory, String name) implements Cell {
    @Override
    public Optional<Content> read() throws IOException {
        try {
            byte[] bytes = Files.readAllBytes(directory.resolve(name));
            return Optional.of(new Content(bytes, Sha256.of(bytes)));
        } catch (NoSuchFileException e) {
            return Optional.empty();
        }
    }

    @Override
    public boolean write(byte[] bytes, Optional<String> version) throws IOException {
        return new Mutex(directory).hold(() -> {
            if (!read().map(Content::version).equals(version)) {
                return false;
            }
            try (AtomicFile file = new AtomicFile(directory.resolve(name))) {
                file.out().write(bytes);
                file.commit();
            }
            return true;
        });
    }

    @Override
    public String toString() {
        return directory.resolve(name).toString();
    }
}
