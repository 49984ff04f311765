package io.jenkins.plugins.stackorder.pullrequest.changes;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.PolicyChecks;
import io.jenkins.plugins.stackorder.config.ProjectsFile;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.AffectedStacks;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.graph.LookUp;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.TreePath;
import io.jenkins.plugins.stackorder.kind.authored.AuthoredFileNames;
import io.jenkins.plugins.stackorder.pullrequest.host.Blob;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.scan.CommitScan;
import io.jenkins.plugins.stackorder.scan.DanglingReaders;
import io.jenkins.plugins.stackorder.scan.ResolvedSelection;
import io.jenkins.plugins.stackorder.scan.Scan;
import io.jenkins.plugins.stackorder.scan.StackRelations;
import io.jenkins.plugins.stackorder.scan.StackSource;
import io.jenkins.plugins.stackorder.scan.tree.Tree;
import io.jenkins.plugins.stackorder.support.Glob;
import io.jenkins.plugins.stackorder.support.diagnostic.Diagnostic;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.SourceText;
import java.io.IOException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** What a pull request changes, as the controller sees it in GitHub's trees. */
@Restricted(NoExternalUse.class)
public final class PullRequestChanges {
    private final Commits commits;
    private final String head;
    private final String base;
    private final SortedMap<String, Blob> files;
    private final List<String> paths;
    private final ResolvedSelection resolved;
    private final Map<String, String> replaced;

    @CheckForNull
    private final Scan baseScan;

    /**
     * @param base the newest commit of the base branch that the planned code includes
     * @param requested stacks to plan even if they are not affected
     * @throws DiagnosticException if the pull request's configuration is not valid
     */
    public PullRequestChanges(Commits commits, String head, String base, Collection<String> requested)
            throws IOException {
        this(commits, head, base, requested, Map.of());
    }

    /** @param replaced the files of the managed config that are planned as the default branch has them */
    public PullRequestChanges(
            Commits commits, String head, String base, Collection<String> requested, Map<String, String> replaced)
            throws IOException {
        this.replaced = replaced;
        this.commits = commits;
        this.head = head;
        this.base = base;
        this.paths = changedPaths(commits, head, base);
        this.files = new TreeMap<>(commits.files(base));
        Map<String, Blob> own = commits.files(head);
        paths.forEach(path -> files.compute(path, (same, old) -> own.get(path)));
        Scan earlier = commits.scanIfValid(base).orElse(null);
        this.baseScan = earlier;
        LearntEdges learnt = commits.learntEdges();
        this.resolved = commits.withSnapshot(head, files, replaced, code -> {
            CommitScan commitScan = code.with(learnt);
            return new ResolvedSelection(commitScan.scan(), commitScan.affectedSince(earlier, paths, requested));
        });
    }

    static List<String> changedPaths(Commits commits, String head, String base) throws IOException {
        return Commits.differingPaths(commits.files(commits.client().mergeBase(base, head)), commits.files(head));
    }

    /** The changed paths that concern Terraform, found without reading any code of the pull request. */
    public static List<String> terraformPaths(Commits commits, DefaultBranchPolicy policy, PullRequest pull)
            throws IOException {
        List<String> paths =
                withoutIgnored(policy.config(), policy.graph(), changedPaths(commits, pull.head(), pull.baseSha()));
        Set<String> unowned = new HashSet<>(new AffectedStacks(policy.graph()).addChangedPaths(paths));
        policy.graph().stacks().forEach(stack -> stack.kindData().inputs().forEach(unowned::remove));
        Map<String, Blob> all = commits.files(pull.head());
        return paths.stream()
                .filter(path -> !unowned.contains(path)
                        || (isTerraform(path, all)
                                && !Glob.anyMatches(
                                        policy.config().pullRequests().ignore(), path)))
                .toList();
    }

    /** What a submodule holds cannot be seen, so it counts. */
    private static boolean isTerraform(String path, Map<String, Blob> files) {
        return (StackSource.isInput(path)
                        || (files.containsKey(path) && files.get(path).isSubmodule()))
                && !AuthoredFileNames.isUnrelatedStackFile(path, files.keySet());
    }

    public Map<String, String> replaced() {
        return replaced;
    }

    public Resolution resolution() {
        return resolved.resolution();
    }

    public Graph graph() {
        return resolved.scan().graph();
    }

    public Scan scan() {
        return resolved.scan();
    }

    /** The graph of the base commit, which still has the removed stacks. */
    public Optional<Graph> baseGraph() {
        return Optional.ofNullable(baseScan).map(Scan::graph);
    }

    public Map<String, Relations> relations(Collection<String> keys) throws IOException {
        StackRelations relations = new StackRelations(resolved.scan(), keys);
        if (baseScan != null) {
            RemoteTree former = new RemoteTree(commits, commits.files(base));
            RemoteTree present = new RemoteTree(commits, files);
            relations.compareWithBase(baseScan.graph(), new Tree(former), new Tree(present));
            former.throwIfReadFailed();
            present.throwIfReadFailed();
        }
        return relations.all();
    }

    /** By stack, what it looks up at the base commit. */
    public Map<String, List<LookUp>> formerLookUps() {
        return baseGraph().stream()
                .flatMap(graph -> graph.stacks().stream())
                .collect(Collectors.toMap(Stack::key, Stack::lookUps));
    }

    public Set<String> unmanagedStates() {
        return resolved.scan().config().unmanagedStates();
    }

    /** Warnings of states that the pull request leaves behind while they are still read. */
    public List<Diagnostic> abandonedStateWarnings() {
        return baseGraph()
                .map(graph -> new DanglingReaders(graph, resolved.scan()).ofMoved())
                .orElse(List.of());
    }

    /** Whether the pull request edits the settings of the policy checks, or a file that they use. */
    public boolean changesPolicyChecks(PolicyChecks checks) {
        List<String> used = checks.active().keySet().stream()
                .flatMap(check -> checks.paths(check).stream())
                .toList();
        return (baseScan != null
                        && !baseScan.config()
                                .policy()
                                .policyChecks()
                                .equals(resolved.scan().config().policy().policyChecks()))
                || paths.stream()
                        .anyMatch(path -> used.stream().anyMatch(named -> (path + "/").startsWith(named + "/")));
    }

    public List<String> paths() {
        return paths;
    }

    /** A stack of the pull request, or one that it removes. */
    public Optional<Stack> stack(String key) {
        return graphs().filter(graph -> graph.has(key)).findFirst().map(graph -> graph.stack(key));
    }

    private Stream<Graph> graphs() {
        return Stream.concat(Stream.of(graph()), baseGraph().stream());
    }

    /** The stacks that hold, watch or use any of these paths, before or after the change. */
    public Set<String> stacksAffectedBy(List<String> some) {
        return graphs().flatMap(graph -> stacksAffectedBy(graph, some).stream()).collect(Collectors.toSet());
    }

    private static Set<String> stacksAffectedBy(Graph graph, List<String> some) {
        AffectedStacks affectedStacks = new AffectedStacks(graph);
        affectedStacks.addChangedPaths(some);
        return affectedStacks.resolution().affected().stream()
                .map(AffectedStack::key)
                .collect(Collectors.toSet());
    }

    /** The changed Terraform paths that no stack accounts for, and that would so be merged without a plan. */
    public List<String> unaccountedPaths(DefaultBranchPolicy policy) {
        List<String> loose =
                new AffectedStacks(graph()).addChangedPaths(withoutIgnored(policy.config(), graph(), paths));
        Set<String> inputs = graph().stacks().stream()
                .flatMap(stack -> stack.kindData().inputs().stream())
                .collect(Collectors.toSet());
        // A path that only the base's graph knows is accounted for if it is deleted, and not if it is merely unlisted.
        Set<String> looseBefore = Set.copyOf(baseGraph()
                .map(graph -> new AffectedStacks(graph).addChangedPaths(loose))
                .orElse(loose));
        return loose.stream()
                .filter(path -> files.containsKey(path) || looseBefore.contains(path))
                .filter(path -> isTerraform(path, files) && !AuthoredFileNames.isConfigOrRunfile(path))
                .filter(path -> !inputs.contains(path))
                .filter(path -> !path.equals(RootConfig.FILE_NAME)
                        && !path.equals(ProjectsFile.FILE_NAME)
                        && !Glob.anyMatches(policy.config().pullRequests().ignore(), path))
                .toList();
    }

    /** The stacks that the base branch has changed between the planned base and this commit of it. */
    public Set<String> changedOnBase(String tip) throws IOException {
        return changedBetween(baseScan, commits.files(base), tip);
    }

    /**
     * The planned stacks that the base branch has changed up to this commit, and those that the pull request would
     * affect only on top of it. If the two together are not a valid configuration, the list has the root configuration
     * file's name.
     */
    public List<String> outdatedAt(String tip, Collection<String> planned) throws IOException {
        if (tip.equals(base) || commits.scanIfValid(tip).isEmpty()) {
            return List.of();
        }
        SortedSet<String> keys = new TreeSet<>(changedOnBase(tip));
        Set<String> own = planned.stream().map(graph()::keyFor).collect(Collectors.toSet());
        keys.retainAll(own);
        try {
            new PullRequestChanges(commits, head, tip, List.of(), replaced)
                    .resolution().affected().stream()
                            .map(AffectedStack::key)
                            .filter(Predicate.not(own::contains))
                            .forEach(keys::add);
        } catch (DiagnosticException e) {
            keys.add(RootConfig.FILE_NAME);
        }
        return List.copyOf(keys);
    }

    /** Whether a commit adds nothing to its base but the changes of this head. Where both changed a file, any text passes. */
    public static boolean isMergeOf(Commits commits, String head, String base, String commit) throws IOException {
        Map<String, Blob> fork = commits.files(commits.client().mergeBase(base, head));
        Map<String, Blob> ours = commits.files(head);
        Map<String, Blob> theirs = commits.files(base);
        Map<String, Blob> merged = commits.files(commit);
        return Commits.differingPaths(theirs, merged).stream()
                .allMatch(path -> !Objects.equals(ours.get(path), fork.get(path))
                        && (Objects.equals(merged.get(path), ours.get(path))
                                || !Objects.equals(theirs.get(path), fork.get(path))));
    }

    /** The files that are not the same at this commit as in the planned code. */
    public Set<String> pathsDifferentAt(String commit) throws IOException {
        return Set.copyOf(Commits.differingPaths(files, commits.files(commit)));
    }

    /** The stacks whose code at this commit is not what was planned. */
    public Set<String> differentAt(String commit) throws IOException {
        return changedBetween(resolved.scan(), files, commit);
    }

    private Set<String> changedBetween(@CheckForNull Scan from, Map<String, Blob> fromFiles, String commit)
            throws IOException {
        List<String> moved = Commits.differingPaths(fromFiles, commits.files(commit));
        if (moved.isEmpty()) {
            return Set.of();
        }
        Optional<Scan> later = commits.scanIfValid(commit);
        List<String> counted = withoutIgnored(later.map(Scan::config).orElse(RootConfig.DEFAULT), graph(), moved);
        Set<String> changed = new HashSet<>(stacksAffectedBy(counted));
        StackSource.all().forEach(source -> changed.addAll(source.mayRead(graph(), counted)));
        if (from != null && later.isPresent()) {
            Graph graph = later.get().graph();
            from.graph().stacks().stream()
                    .filter(stack -> !graph.has(stack.key())
                            || !graph.stack(stack.key()).settings().equals(stack.settings()))
                    .forEach(stack -> changed.add(stack.key()));
            Set<String> unplanned = new HashSet<>(moved);
            for (Map.Entry<String, String> used : replaced.entrySet()) {
                Blob there = commits.files(commit).get(used.getKey());
                if (there != null && SourceText.decode(commits.content(there)).equals(used.getValue())) {
                    unplanned.remove(used.getKey());
                }
            }
            // An input may be a directory.
            withoutIgnored(later.get().config(), graph, List.copyOf(unplanned))
                    .forEach(path -> unplanned.addAll(TreePath.selfAndAncestors(path)));
            from.graph().stacks().stream()
                    .filter(stack -> graph.has(stack.key())
                            && graph.stack(stack.key()).kindData().differsFrom(stack.kindData(), unplanned))
                    .forEach(stack -> changed.add(stack.key()));
        }
        return changed;
    }

    private static List<String> withoutIgnored(RootConfig config, Graph graph, List<String> paths) {
        Set<String> read = Set.copyOf(new AffectedStacks(graph)
                .addReadersOf(paths.stream()
                        .filter(path -> Glob.anyMatches(config.discovery().ignore(), path))
                        .toList()));
        return paths.stream()
                .filter(path -> read.contains(path)
                        || !Glob.anyMatches(config.discovery().ignore(), path))
                .toList();
    }
}
