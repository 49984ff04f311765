package io.jenkins.plugins.stackorder.store;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A directory of named JSON documents, which another package keeps about a repository. */
@Restricted(NoExternalUse.class)
public final class DocumentStore {
    private final Path directory;

    DocumentStore(Path directory) {
        this.directory = directory;
    }

    public <T> Optional<T> read(String name, Class<T> type) throws IOException {
        return VersionedJson.read(file(name), type);
    }

    public void write(String name, Object value) throws IOException {
        VersionedJson.write(file(name), value);
    }

    Path file(String name) {
        return directory.resolve(name + ".json");
    }
}
