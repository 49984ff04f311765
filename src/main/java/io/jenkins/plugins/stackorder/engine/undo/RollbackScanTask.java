package io.jenkins.plugins.stackorder.engine.undo;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.StackPatterns;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.LearntEdges;
import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.scan.Fingerprints;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.store.LastApply;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Finds the stacks that were last applied from commits which the default branch lacks.
 *
 * @param from the branch or commit whose applies are undone, or null for those of any
 * @param typed keys or globs; none means all
 * @param applied by key, the last apply of each stack. A destroy has no fingerprint.
 * @param destroyed the stacks whose last apply destroyed them
 */
record RollbackScanTask(
        String repo,
        @CheckForNull String from,
        List<String> typed,
        List<String> environments,
        Map<String, LastApply> applied,
        Set<String> destroyed,
        LearntEdges learnt,
        Map<String, String> environment)
        implements AgentTask<ChosenStacks> {
    @Override
    public ChosenStacks run(Path root) throws IOException {
        StackVersions versions = new StackVersions(root, repo, environment, learnt);
        Graph graph = versions.scan().graph();
        Map<String, String> commits = toUndo(versions, Fingerprints.committed(root, versions.scan()));
        if (commits.isEmpty()) {
            return versions.choose(Set.of(), commits, true);
        }
        keepSelected(versions, commits);
        Set<String> restored = new HashSet<>();
        Map<String, String> toDestroy = new TreeMap<>();
        for (Map.Entry<String, String> stack : commits.entrySet()) {
            // A stack that the branch renamed is put back under its name on the default branch.
            List<String> owners = stack.getValue().isEmpty()
                    ? List.of(stack.getKey())
                    : versions.ownersOfState(versions.graphOf(stack.getValue()).stack(stack.getKey()));
            restored.addAll(owners);
            if (owners.isEmpty()) {
                toDestroy.put(stack.getKey(), stack.getValue());
            }
        }
        if (typed.isEmpty() && environments.isEmpty()) {
            // A dependent that another branch has applied is left as it is.
            for (String key : graph.withDependents(restored)) {
                LastApply last = applied.get(key);
                if (last != null && !destroyed.contains(key) && versions.isAncestor(last.commit(), "HEAD")) {
                    restored.add(key);
                }
            }
        }
        return versions.choose(restored, toDestroy, true);
    }

    /** @return for each stack the commit that has its code, or empty if the default branch has */
    private Map<String, String> toUndo(StackVersions versions, Fingerprints fingerprints) throws IOException {
        Repository git = versions.git();
        if (!git.head().equals(Optional.of(git.defaultBranch()))
                || !git.uncommittedDigest().isEmpty()) {
            throw new DiagnosticException("A rollback plans the default branch. Check out the newest commit of "
                    + git.defaultRef().orElse("").replaceFirst("^refs/[^/]+/", "") + ", with no changes of your own.");
        }
        String tip = from == null ? "" : requireCommit(git, from);
        Graph graph = versions.scan().graph();
        Map<String, String> commits = new TreeMap<>();
        for (Map.Entry<String, LastApply> stack : applied.entrySet()) {
            String key = graph.keyFor(stack.getKey());
            String commit = stack.getValue().commit();
            if (versions.isAncestor(commit, "HEAD") || (!tip.isEmpty() && !versions.isAncestor(commit, tip))) {
                continue;
            }
            // The same content under another commit was merged by a squash or a rebase.
            if (graph.has(key)
                    ? !stack.getValue().fullyApplied(fingerprints.of(graph.stack(key)))
                    : !destroyed.contains(key)) {
                commits.put(key, graph.has(key) ? "" : commit);
            }
        }
        return commits;
    }

    private static String requireCommit(Repository git, String revision) throws IOException {
        Optional<String> remote = git.commit("refs/remotes/origin/" + revision);
        return git.commit(revision)
                .or(() -> remote)
                .orElseThrow(() -> new DiagnosticException("\"" + revision
                        + "\" is no branch, tag or commit of this clone. Check the name, or fetch it first."));
    }

    private void keepSelected(StackVersions versions, Map<String, String> commits) throws IOException {
        if (!typed.isEmpty()) {
            Set<String> named = new HashSet<>();
            typed.forEach(
                    text -> named.addAll(StackPatterns.requireMatching(text, commits.keySet(), "stack to roll back")));
            commits.keySet().retainAll(named);
        }
        Map<String, String> found = new HashMap<>();
        for (Map.Entry<String, String> stack : commits.entrySet()) {
            String key = stack.getKey();
            if (!stack.getValue().isEmpty()
                    && versions.graphAt(stack.getValue())
                            .filter(graph -> graph.has(key))
                            .isEmpty()) {
                throw new DiagnosticException(key + " was applied from commit " + stack.getValue()
                        + ", and this clone has no code of it there. Fetch that commit, or name the other stacks.");
            }
            found.put(
                    key,
                    versions.graphOf(stack.getValue()).stack(key).settings().environment());
        }
        commits.keySet().retainAll(StackPatterns.inEnvironments(found, environments, "stack to roll back"));
    }

    @Override
    public Class<ChosenStacks> resultType() {
        return ChosenStacks.class;
    }
}
