package io.jenkins.plugins.stackorder.scan.git;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Reads single facts of a checkout's earlier commits, which are given by their ids. */
@Restricted(NoExternalUse.class)
public final class History {
    private final Git git;

    public History(Path root) {
        git = new Git("git", root);
    }

    /** Empty if the commit has no such file. */
    public Optional<String> text(String commit, String path) throws IOException {
        Git.Result result = git.run("cat-file", "blob", commit + ":./" + path);
        return result.exit() == 0 ? Optional.of(result.out()) : Optional.empty();
    }

    /** False also if the clone lacks one of them. */
    public boolean isAncestor(String earlier, String later) throws IOException {
        return git.run("merge-base", "--is-ancestor", earlier, later).exit() == 0;
    }
}
