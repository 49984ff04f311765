package io.jenkins.plugins.stackorder.scan.move;

import io.jenkins.plugins.stackorder.config.MovedEntry;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.scan.Checkout;
import io.jenkins.plugins.stackorder.scan.CommitScan;
import io.jenkins.plugins.stackorder.scan.ScanPermissions;
import io.jenkins.plugins.stackorder.scan.git.CommitTree;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The history of a checkout. */
@Restricted(NoExternalUse.class)
public final class GitHistory implements StackHistory {
    /** Each may cost a scan. */
    private static final int MOST_COMMITS = 5;

    private final Checkout checkout;
    private final Map<String, String> environment;
    private final List<String> others;

    /** @param others commits to look at last, which need not lead to the checkout's */
    public GitHistory(Checkout checkout, Map<String, String> environment, List<String> others) {
        this.checkout = checkout;
        this.environment = environment;
        this.others = others;
    }

    @Override
    public List<String> commits(String key) throws IOException {
        Optional<String> head = checkout.head();
        if (head.isEmpty()) {
            return List.of();
        }
        Repository git = Repository.require(checkout.root());
        List<String> commits = new ArrayList<>(List.of(head.get()));
        for (String revision :
                git.lastChanges(List.of(StackKey.withoutInstance(key), RootConfig.FILE_NAME), MOST_COMMITS)) {
            git.commit(revision + "^").ifPresent(commits::add);
        }
        for (String revision : git.lastChanges(List.of(StackKey.withoutInstance(key)), 1)) {
            git.commit(revision + "^").ifPresent(commits::add);
        }
        try {
            commits.add(git.mergeBase(null));
        } catch (DiagnosticException noDefaultBranch) {
            // The checkout's own history has to do.
        }
        for (String revision : others) {
            git.commit(revision).ifPresent(commits::add);
        }
        return commits.stream().distinct().toList();
    }

    @Override
    public Optional<Graph> graph(String commit) throws IOException {
        try (CommitTree files = Repository.require(checkout.root()).tree(commit)) {
            return Optional.of(
                    new CommitScan(files, checkout.repo(), commit, new ScanPermissions.Local(environment, false))
                            .scan()
                            .graph());
        } catch (DiagnosticException invalid) {
            return Optional.empty();
        }
    }

    @Override
    public boolean mayHaveHad(Stack destination, MovedEntry entry) throws IOException {
        if (checkout.head().isEmpty()) {
            return true;
        }
        Repository git = Repository.require(checkout.root());
        return git.isShallow()
                || !git.lastChanges(List.of(StackKey.withoutInstance(entry.stack())), 1)
                        .isEmpty();
    }
}
