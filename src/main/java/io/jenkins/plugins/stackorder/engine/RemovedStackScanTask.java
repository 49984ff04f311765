package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.Fingerprint;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Moves;
import io.jenkins.plugins.stackorder.graph.Reason;
import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.scan.CommitScan;
import io.jenkins.plugins.stackorder.scan.ScanPermissions;
import io.jenkins.plugins.stackorder.scan.git.CommitTree;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Finds removed stacks in the commit that still has them. */
record RemovedStackScanTask(String repo, String commit, List<String> keys, Map<String, String> environment)
        implements AgentTask<RemovedStackScanTask.Result> {
    record Result(List<ScannedStack> scannedStacks) {}

    record HasCommit(String commit) implements AgentTask<Boolean> {
        @Override
        public Boolean run(Path root) throws IOException {
            return Repository.require(root).commit(commit).isPresent();
        }

        @Override
        public Class<Boolean> resultType() {
            return Boolean.class;
        }
    }

    @Override
    public Result run(Path root) throws IOException {
        if (Repository.require(root).commit(commit).isEmpty()) {
            throw new DiagnosticException("The code of " + String.join(", ", keys) + " is in commit " + commit
                    + ", which this checkout lacks. Push that commit to any branch of the repository, and ask again.");
        }
        try (CommitTree files = Repository.require(root).tree(commit)) {
            Graph graph = new CommitScan(files, repo, commit, new ScanPermissions.Local(environment, false))
                    .scan()
                    .graph();
            return new Result(keys.stream()
                    .map(key -> ScannedStack.of(
                                    requested(graph.requireKey(Moves.stackOf(key))), graph, Fingerprint.UNKNOWN)
                            .withAffected(requested(key)))
                    .toList());
        }
    }

    @Override
    public Class<Result> resultType() {
        return Result.class;
    }

    private static AffectedStack requested(String key) {
        return new AffectedStack(key, 0, List.of(Reason.REQUESTED), List.of(), List.of());
    }
}
