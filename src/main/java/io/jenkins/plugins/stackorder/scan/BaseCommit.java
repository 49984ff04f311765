package io.jenkins.plugins.stackorder.scan;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.scan.git.CommitTree;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.scan.tree.DirectoryTree;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.RepoPath;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Compares a checkout with its merge base. Without git, a default branch or a valid base it finds nothing; a selection
 * by change reports those problems itself.
 */
@Restricted(NoExternalUse.class)
public final class BaseCommit {
    private final Checkout checkout;
    private final Map<String, String> environment;

    @CheckForNull
    private final String revision;

    /** @param warnings of states that are left behind and still read */
    public record Found(
            Map<String, Relations> relations, Map<String, List<LookUp>> formerLookUps, List<Diagnostic> warnings) {}

    /** @param revision null for the default branch */
    public BaseCommit(Checkout checkout, Map<String, String> environment, @CheckForNull String revision) {
        this.checkout = checkout;
        this.environment = environment;
        this.revision = revision;
    }

    /** @param edited whether the checkout has changes that are not committed */
    public Found relations(Scan head, Collection<String> keys, boolean edited) throws IOException {
        StackRelations relations = new StackRelations(head, keys);
        Optional<String> base = keys.isEmpty()
                ? Optional.empty()
                : mergeBase()
                        .filter(commit -> edited || !commit.equals(head.graph().sha()));
        List<Diagnostic> warnings = scan(base, (graph, files) -> {
            relations.compareWithBase(graph, files, new Tree(new DirectoryTree(checkout.root())));
            return new DanglingReaders(graph, head).ofMoved();
        });
        return new Found(relations.all(), relations.formerLookUps(), warnings);
    }

    /** The deleted stacks and former states that are still read. On the default branch, the change is its last commit. */
    List<Diagnostic> validate(Scan head) throws IOException {
        Optional<String> base = DanglingReaders.mayExistIn(head.graph()) ? mergeBase() : Optional.empty();
        if (base.isPresent()
                && revision == null
                && base.equals(checkout.head())
                && checkout.uncommittedDigest().isEmpty()) {
            base = git().commit("HEAD^");
        }
        Tree files = new Tree(new DirectoryTree(checkout.root()));
        return scan(base, (graph, formerFiles) -> {
            DanglingReaders readers = new DanglingReaders(graph, head);
            return Stream.concat(
                            readers.ofRemoved(old -> !isOnlyUnlisted(old, head.graph(), files)).stream(),
                            readers.ofMoved().stream())
                    .toList();
        });
    }

    /** Its code is still there, and the root file leaves it out. */
    private static boolean isOnlyUnlisted(Stack old, Graph head, Tree files) {
        String path = old.settings().path();
        return files.resolve(path).status() == Tree.Status.DIRECTORY
                && files.list(path).keySet().stream().anyMatch(StackSource::isCode)
                && head.stacks().stream()
                        .noneMatch(stack -> stack.settings().path().equals(path));
    }

    private Optional<String> mergeBase() throws IOException {
        try {
            return Optional.of(git().mergeBase(revision));
        } catch (DiagnosticException e) {
            if (revision != null) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private Repository git() {
        return Repository.of(checkout.root())
                .orElseThrow(() ->
                        new DiagnosticException(checkout.root() + " is not in a git repository, so it has no base."));
    }

    private List<Diagnostic> scan(Optional<String> commit, BiFunction<Graph, Tree, List<Diagnostic>> use)
            throws IOException {
        if (commit.isEmpty()) {
            return List.of();
        }
        try (CommitTree files = git().tree(commit.get())) {
            RepositoryScanner scanner = new RepositoryScanner(
                    files,
                    checkout.repo(),
                    RepoPath.clean(checkout.root().toString()),
                    new ScanPermissions.Local(environment, false));
            Graph graph;
            try {
                graph = scanner.graphWithoutHashes();
            } catch (DiagnosticException invalid) {
                return List.of();
            }
            return use.apply(graph, scanner.tree());
        }
    }
}
