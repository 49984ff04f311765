package io.jenkins.plugins.stackorder.provision;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.RepoPath;
import io.jenkins.plugins.stackorder.deployment.load.Deployments;
import io.jenkins.plugins.stackorder.deployment.load.Fetcher;
import io.jenkins.plugins.stackorder.deployment.load.Loaded;
import io.jenkins.plugins.stackorder.deployment.values.Lookup;
import io.jenkins.plugins.stackorder.scan.tree.DirectoryTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import java.nio.file.Path;
import java.util.Map;

/**
 * What it takes to open a deployment on the machine with the checkout.
 *
 * @param code the directory of the repository's files, or empty for the checkout
 * @param scratch a private directory of the machine
 * @param credentials the Jenkins credentials that were asked for, by id
 */
public record Access(
        String file, String code, String scratch, Map<String, String> environment, Map<String, String> credentials) {

    public static final String WORK_PATH = "STRATA_WORK_PATH";

    public Access with(Map<String, String> found) {
        return new Access(file, code, scratch, environment, found);
    }

    Path root(Path checkout) {
        return code.isEmpty() ? checkout : Path.of(code);
    }

    Fetcher fetcher(Path checkout) {
        return new Fetcher(root(checkout), Path.of(scratch, "sources"), environment);
    }

    Loaded load(Path checkout, Fetcher fetcher) {
        return Deployments.load(
                new Tree(new DirectoryTree(root(checkout))), file, workRoot(environment, checkout), fetcher);
    }

    /** Null unless the environment names one. */
    @CheckForNull
    static String workRoot(Map<String, String> environment, Path checkout) {
        String given = environment.getOrDefault(WORK_PATH, "");
        return given.isEmpty()
                ? null
                : RepoPath.clean(
                        "./" + checkout.relativize(checkout.resolve(given).normalize()));
    }

    Lookup lookup(Path checkout) {
        return new Lookup(environment, credentials, root(checkout));
    }

    @Override
    public String toString() {
        return file;
    }
}
