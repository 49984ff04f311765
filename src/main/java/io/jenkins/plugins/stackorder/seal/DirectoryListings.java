package io.jenkins.plugins.stackorder.seal;

import io.jenkins.plugins.stackorder.support.Utf8Path;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What the commit's directories hold beside stacks and modules. Every job looks through them, and one may hold
 * thousands of stacks, so it is listed again only when its change time says that an entry has come or gone.
 */
final class DirectoryListings {
    private final Path root;
    private final CommittedFiles commit;
    private final Map<String, Listing> listings = new ConcurrentHashMap<>();

    private record Listing(FileState directory, List<String> names) {}

    DirectoryListings(Path root, CommittedFiles commit) {
        this.root = root;
        this.commit = commit;
    }

    /** It may leave out the directories of stacks and modules, but is empty only if the directory is. */
    List<String> names(String directory) throws IOException {
        Path path = root.resolve(Utf8Path.of(directory));
        Optional<FileState> state =
                commit.hasDirectory(directory) && !commit.hasCodeIn(directory) ? FileState.of(path) : Optional.empty();
        if (state.isEmpty()) {
            return FileState.names(path);
        }
        Listing known = listings.get(directory);
        if (known != null && known.directory().equals(state.get())) {
            return known.names();
        }
        long now = commit.now();
        List<String> names = new ArrayList<>();
        for (String name : FileState.names(path)) {
            if (names.isEmpty() || !commit.hasCodeIn(directory.isEmpty() ? name : directory + "/" + name)) {
                names.add(name);
            }
        }
        // Within one tick of the clock, a further change would not show.
        if (state.get().changed() < now) {
            listings.put(directory, new Listing(state.get(), List.copyOf(names)));
        }
        return names;
    }
}
