package io.jenkins.plugins.stackorder.cli;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.RepoPath;
import io.jenkins.plugins.stackorder.deployment.Deployment;
import io.jenkins.plugins.stackorder.deployment.load.Deployments;
import io.jenkins.plugins.stackorder.deployment.load.Fetcher;
import io.jenkins.plugins.stackorder.deployment.load.Loaded;
import io.jenkins.plugins.stackorder.deployment.load.Sources;
import io.jenkins.plugins.stackorder.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.provision.Access;
import io.jenkins.plugins.stackorder.scan.tree.DirectoryTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.tool.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import picocli.CommandLine.Option;

/** The options that name a deployment. */
final class DeploymentFile {
    @Option(
            names = {"-f", "--file"},
            required = true,
            paramLabel = "FILE",
            description = "The deployment file.")
    private String file = "";

    @Option(
            names = "--work-path",
            paramLabel = "DIR",
            description = "The directory that its paths are written from. Default: STRATA_WORK_PATH, else it is found.")
    @CheckForNull
    private String workPath;

    interface Reading<T> {
        T from(Tree tree, Sources sources) throws IOException;
    }

    String path(Session session) throws IOException {
        return inRepository(session, file);
    }

    /** The directory that its paths are written from, if the user has named one. */
    Optional<String> workRoot(Session session) throws IOException {
        Optional<String> given =
                Optional.ofNullable(workPath).or(() -> session.terminal().variable(Access.WORK_PATH));
        return given.isPresent() ? Optional.of(inRepository(session, given.get())) : Optional.empty();
    }

    /** With its sources fetched and generated. Its warnings are printed. */
    Deployment load(Session session) throws IOException {
        String path = path(session);
        String workRoot = workRoot(session).orElse(null);
        Loaded loaded = fetching(session, (tree, sources) -> Deployments.load(tree, path, workRoot, sources));
        Deployment deployment = loaded.require();
        session.warn(loaded.warnings());
        return deployment;
    }

    /** What is fetched is not kept, so this needs no home and works outside git. */
    static <T> T fetching(Session session, Reading<T> reading) throws IOException {
        Path root = session.checkout().root();
        Path cache = Files.createTempDirectory("stackorder-sources");
        try {
            return reading.from(
                    new Tree(new DirectoryTree(root)),
                    new Fetcher(root, cache, session.terminal().environment()));
        } finally {
            Folders.delete(cache);
        }
    }

    /** A path as it was typed in the current directory, or else as it is written from the root. */
    private static String inRepository(Session session, String typed) throws IOException {
        Path root = session.checkout().root();
        Path here = session.path(typed);
        Path path = Files.exists(here) ? here.toRealPath() : root.resolve(typed).normalize();
        if (!path.startsWith(root)) {
            throw new DiagnosticException(
                    typed + " is not in " + root + ". Run this in its repository, or give --repo-root.");
        }
        return RepoPath.clean(root.relativize(path).toString());
    }
}
