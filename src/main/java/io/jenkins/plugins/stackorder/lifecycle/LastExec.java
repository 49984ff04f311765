package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.time.Instant;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** When a person's own command of the tool last began or ended that may have changed resources of a repository. */
@Restricted(NoExternalUse.class)
public record LastExec(Instant at) {
    private static final String FOLDER = "exec";
    private static final String NAME = "last";

    /** The epoch if there was none. */
    public static Instant in(RepoStore repo) throws IOException {
        return repo.documents(FOLDER)
                .read(NAME, LastExec.class)
                .map(LastExec::at)
                .orElse(Instant.EPOCH);
    }

    public static void record(RepoStore repo) throws IOException {
        repo.exclusively(() -> {
            repo.documents(FOLDER).write(NAME, new LastExec(repo.nextTime()));
            return repo;
        });
    }
}
