package io.jenkins.plugins.stackorder.scan;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.AffectedStacks;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.scan.terraform.ScanWarnings;
import io.jenkins.plugins.stackorder.scan.tree.FileTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The scan of a commit that is not checked out, such as one on GitHub. */
@Restricted(NoExternalUse.class)
public final class CommitScan {
    /** Stands in for the checkout's directory in {@code path.cwd} and {@code abspath}. */
    private static final String ROOT = "/repository";

    private final RepositoryScanner scanner;
    private final Scan scan;

    /** @throws DiagnosticException if the configuration is not valid */
    public CommitScan(FileTree files, String repo, String sha) {
        this(files, repo, sha, new ScanPermissions.Confined());
    }

    public CommitScan(FileTree files, String repo, String sha, ScanPermissions permissions) {
        scanner = new RepositoryScanner(files, repo, ROOT, permissions);
        scan = scanner.scan(sha, List.of());
    }

    private CommitScan(RepositoryScanner scanner, Scan scan) {
        this.scanner = scanner;
        this.scan = scan;
    }

    public CommitScan with(LearntEdges learnt) {
        return new CommitScan(scanner, scan.with(learnt));
    }

    /** The root settings alone, with no scan. */
    public static RootConfig config(Tree tree) {
        return new ConfigFiles(tree, new ScanWarnings(tree.memory())).root();
    }

    /** About how many bytes the scan holds. */
    public long bytes() {
        return scanner.tree().memory().held();
    }

    public Scan scan() {
        return scan;
    }

    /**
     * The stacks that a change affects.
     *
     * @param base the files before the change, or null if they cannot be scanned
     * @param requested stacks to add, affected or not; a key that names none here is passed over
     */
    public Resolution affectedSince(@CheckForNull Scan base, List<String> paths, Collection<String> requested) {
        AffectedStacks affectedStacks = new AffectedStacks(scan.graph());
        ChangeSet change = new ChangeSet(scanner, scan, paths, affectedStacks);
        if (base == null) {
            change.withoutBase("the base cannot be scanned.");
            affectedStacks.warn(
                    Diagnostic.warning(null, "The base cannot be scanned, so a removed stack would go unnoticed."));
        } else {
            change.compareWith(base);
        }
        change.apply();
        affectedStacks.limitTo(Stream.concat(
                        affectedStacks.resolution().affected().stream().map(AffectedStack::key),
                        requested.stream().map(scan.graph()::keyFor).filter(scan.graph()::has))
                .collect(Collectors.toSet()));
        return affectedStacks.resolution();
    }
}
