package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.graph.Backend;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.Utf8Path;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The code of a removed stack is checked out elsewhere, where the states that lie in the checkout are missing. Its
 * destroy would find nothing to do, and succeed.
 */
final class LocalStates {
    private static final Pattern NO_STATE =
            Pattern.compile("(^|/)(\\.terraform/|\\.terragrunt-cache/|errored\\.tfstate$)");

    private LocalStates() {}

    /** Links the checkout's states into the job's code, for the stack itself and for those that it reads. */
    static void link(Path root, Path code, Job job) throws IOException {
        if (!Set.of("local", Backend.UNKNOWN).contains(job.backend().type())) {
            return;
        }
        // A plain stack is given the path of its own state, and init would offer to migrate one that lay beside its
        // code.
        boolean plain = job.kindData().kind().equals(StackKindData.Kind.PLAIN);
        String own = RepoPath.clean(job.stack().path() + "/terraform.tfstate");
        Set<String> paths = new TreeSet<>(Repository.require(root).untracked("*.tfstate"));
        paths.removeIf(
                path -> NO_STATE.matcher(path).find() || (plain && (path.equals(own) || path.startsWith(own + ".d/"))));
        job.backend()
                .localPath()
                .filter(path -> !plain && !path.startsWith("/"))
                .ifPresent(paths::add);
        for (String path : paths) {
            Path state = root.toRealPath().resolve(Utf8Path.of(path)).normalize();
            Path link = code.resolve(Utf8Path.of(path)).normalize();
            if (!Files.exists(state)) {
                continue;
            }
            if (!link.startsWith(code.resolve("..").normalize())) {
                throw new DiagnosticException(
                        "Its state, " + path
                                + ", cannot be reached from the code of another commit. Put its code back, and destroy it then.");
            }
            if (Files.notExists(link, LinkOption.NOFOLLOW_LINKS)) {
                Files.createDirectories(link.resolve("..").normalize());
                Files.createSymbolicLink(link, state);
            }
        }
    }
}
