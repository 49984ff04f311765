package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.graph.ModuleNode;
import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.lifecycle.DriftLog;
import io.jenkins.plugins.stackorder.modules.AgentTags;
import io.jenkins.plugins.stackorder.modules.ModuleUsage;
import io.jenkins.plugins.stackorder.modules.ModuleUse;
import io.jenkins.plugins.stackorder.ownership.OwnershipIndex;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.scan.git.RemoteTags;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.store.Graphs;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Failures;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;

/** Stores a run's graph and its modules' versions for the pages. A failure is logged, and never fails the run. */
final class GraphRecording {
    private static final Logger LOGGER = Logger.getLogger(GraphRecording.class.getName());

    private final RepoStore repo;
    private final JobHost host;
    private final ScanTask.Result found;

    GraphRecording(RepoStore repo, JobHost host, ScanTask.Result found) {
        this.repo = repo;
        this.host = host;
        this.found = found;
    }

    /** @param checked whether the run is a drift check of the default branch */
    void record(RunOrigin origin, ReadPolicyChecksTask.Result branch, boolean checked) throws InterruptedException {
        SourceCommit source = found.source();
        boolean manual = origin.trigger() == Trigger.MANUAL;
        try {
            boolean current = checked
                    || (manual
                            && !branch.commit().isEmpty()
                            && branch.isCheckedOutIn(source)
                            && descendsFromCurrentGraph());
            repo.graphs().put(source.sha(), found.graph(), current ? Graphs.Rank.DEPLOYED : Graphs.Rank.PLANNED);
            if (current
                    && repo.graphs()
                            .current()
                            .filter(head -> head.rank() == Graphs.Rank.DEPLOYED)
                            .isPresent()) {
                new DriftLog(repo).keepOnly(Graphs.keysIn(found.graph()));
            }
            if ((checked || (manual && branch.isCheckedOutIn(source)))
                    && repo.graphs()
                            .current()
                            .filter(head -> head.sha().equals(source.sha()))
                            .isPresent()) {
                new OwnershipIndex(repo).keepOnly(Graphs.keysIn(found.graph()));
            }
            if (manual && !origin.build().isEmpty()) {
                readTags();
            }
        } catch (IOException | DiagnosticException e) {
            LOGGER.log(
                    Level.WARNING,
                    () -> "The pages will lack the graph or the modules' versions: " + Failures.describe(e));
        }
    }

    /**
     * Whether the commit descends from that of the deployed graph. One that only deletes a stack is never applied, so
     * its plan has to update the graph.
     */
    private boolean descendsFromCurrentGraph() throws IOException, InterruptedException {
        Optional<Graphs.Head> head = repo.graphs()
                .current()
                .filter(known -> known.rank() == Graphs.Rank.DEPLOYED
                        && !known.sha().equals(found.source().sha()));
        return head.isPresent()
                && host.run(new ContainsCommit(head.get().sha())).contained();
    }

    /** Only repositories that this run's {@code init} fetches from anyway are asked. */
    private void readTags() throws IOException, InterruptedException {
        if (ModuleUsage.read(repo).isPresent()) {
            return;
        }
        Instant now = Instant.now();
        Set<String> stacks =
                found.scannedStacks().stream().map(ScannedStack::key).collect(Collectors.toSet());
        Set<String> used = ModuleUsage.of(repo.name(), found.graph()).uses().stream()
                .filter(use -> stacks.contains(use.stack()))
                .flatMap(use -> use.repository().stream())
                .collect(Collectors.toSet());
        AgentTags known = AgentTags.read(repo);
        Map<String, String> due = new TreeMap<>();
        for (ModuleNode module : ModuleUse.modulesIn(found.graph())) {
            ModuleUse.of(module, "")
                    .repository()
                    .filter(name -> used.contains(name) && known.isDue(name, now))
                    .ifPresent(name -> due.putIfAbsent(name, module.source()));
        }
        if (!due.isEmpty()) {
            AgentTags.add(repo, due.keySet(), host.run(new ListTags(due)).tags(), now);
        }
    }

    /** Whether the checkout's history has a commit. */
    record ContainsCommit(String commit) implements AgentTask<ContainsCommit.Result> {
        record Result(boolean contained) {}

        @Override
        public Result run(Path root) throws IOException {
            return new Result(Repository.require(root)
                    .sharedCommit(commit)
                    .filter(commit::equals)
                    .isPresent());
        }

        @Override
        public Class<Result> resultType() {
            return Result.class;
        }
    }

    /** @param sources a module's source for each repository to ask */
    record ListTags(Map<String, String> sources) implements AgentTask<ListTags.Result> {
        /** For all repositories together, as the plan waits for this. */
        private static final Duration TIME_LIMIT = Duration.ofSeconds(10);

        record Result(Map<String, Map<String, String>> tags) {}

        @Override
        public Result run(Path root) {
            Map<String, Map<String, String>> tags = new TreeMap<>();
            Instant end = Instant.now().plus(TIME_LIMIT);
            for (Map.Entry<String, String> source : sources.entrySet()) {
                Duration left = Duration.between(Instant.now(), end);
                try {
                    if (!left.isNegative()) {
                        tags.put(source.getKey(), RemoteTags.of(source.getValue(), root, left));
                    }
                } catch (IOException | DiagnosticException e) {
                    LOGGER.log(Level.FINE, e, () -> "The tags of " + source.getKey() + " are not known");
                }
            }
            return new Result(tags);
        }

        @Override
        public Class<Result> resultType() {
            return Result.class;
        }
    }
}
