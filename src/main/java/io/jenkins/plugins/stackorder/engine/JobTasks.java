package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.PolicyChecks;
import io.jenkins.plugins.stackorder.graph.SensitiveReads;
import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobDirectory;
import io.jenkins.plugins.stackorder.job.JobDriver;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobReader;
import io.jenkins.plugins.stackorder.job.JobResult;
import io.jenkins.plugins.stackorder.job.LookAheadTree;
import io.jenkins.plugins.stackorder.job.PlanSecretsReader;
import io.jenkins.plugins.stackorder.lookahead.LookAhead;
import io.jenkins.plugins.stackorder.lookahead.PlannedOutputsConsumer;
import io.jenkins.plugins.stackorder.plan.CheckFinding;
import io.jenkins.plugins.stackorder.plan.DriftAnalysis;
import io.jenkins.plugins.stackorder.plan.Summary;
import io.jenkins.plugins.stackorder.policy.PolicyCheckRunner;
import io.jenkins.plugins.stackorder.policy.PolicyFiles;
import io.jenkins.plugins.stackorder.policy.PolicyJob;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.run.UpstreamChange;
import io.jenkins.plugins.stackorder.scan.git.Repository;
import io.jenkins.plugins.stackorder.seal.AbsolutePaths;
import io.jenkins.plugins.stackorder.seal.PrivateFiles;
import io.jenkins.plugins.stackorder.seal.ReviewedInputs;
import io.jenkins.plugins.stackorder.seal.SharedCheckout;
import io.jenkins.plugins.stackorder.store.RunIds;
import io.jenkins.plugins.stackorder.support.Folders;
import io.jenkins.plugins.stackorder.support.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The agent tasks that prepare, await, collect and remove a job's directory. */
@Restricted(NoExternalUse.class)
public final class JobTasks {
    private static final Duration SCRATCH_RETENTION = Duration.ofDays(7);
    private static final int ID_LENGTH = 36;

    private JobTasks() {}

    /** A removed stack's code is checked out inside its job's directory. */
    static Path codeRoot(Path root, Job job) {
        return job.destroyFrom().isEmpty() ? root : Path.of(job.directory(), "code");
    }

    interface VoidTask extends AgentTask<Boolean> {
        void perform(Path root) throws IOException;

        @Override
        default Boolean run(Path root) throws IOException {
            perform(root);
            return true;
        }

        @Override
        default Class<Boolean> resultType() {
            return Boolean.class;
        }
    }

    record Reset(String directory) implements VoidTask {
        @Override
        public void perform(Path root) throws IOException {
            new JobDirectory(directory).reset();
        }
    }

    /** Answers whether the job is seen to need the stackorder provider. */
    record Prepare(Job job, @CheckForNull LookAhead lookAhead, ReviewedInputs review) implements AgentTask<Boolean> {
        @Override
        public Boolean run(Path root) throws IOException {
            JobDriver driver = StackKinds.driver(job.kindData());
            Job resolvedJob = driver.resolveJob(job);
            if (lookAhead != null && driver instanceof PlannedOutputsConsumer own) {
                own.writePlannedOutputs(lookAhead, root, job);
            }
            driver.prepare(codeRoot(root, job), resolvedJob);
            PrivateFiles.unpack(codeRoot(root, job), resolvedJob, driver.dataDirectory(resolvedJob), review);
            AbsolutePaths.relocate(codeRoot(root, job), job, review);
            LookAheadTree tree = lookAhead == null || driver instanceof PlannedOutputsConsumer
                    ? null
                    : lookAhead.build(root, resolvedJob);
            JobDirectory directory = new JobDirectory(job.directory());
            directory.prepare(codeRoot(root, job), resolvedJob, driver, tree);
            return directory.namesProvider(codeRoot(root, job), resolvedJob);
        }

        @Override
        public Class<Boolean> resultType() {
            return Boolean.class;
        }
    }

    record InstallPolicyChecks(Job job, PolicyChecks gates, PolicyFiles files) implements VoidTask {
        @Override
        public void perform(Path root) throws IOException {
            new PolicyCheckRunner(PolicyJob.of(job), gates).install(root, files);
        }
    }

    record Findings(List<CheckFinding> all) {}

    record ReadPolicyFindings(Job job, PolicyChecks gates) implements AgentTask<Findings> {
        @Override
        public Findings run(Path root) throws IOException {
            return new Findings(new PolicyCheckRunner(PolicyJob.of(job), gates).findings());
        }

        @Override
        public Class<Findings> resultType() {
            return Findings.class;
        }
    }

    record AnalyzeDrift(String directory, List<String> secrets, Summary summary) implements AgentTask<DriftAnalysis> {
        @Override
        public DriftAnalysis run(Path root) throws IOException {
            Path plan = JobFile.PLAN_JSON.in(Path.of(directory));
            List<String> masks = Lists.concat(secrets, PlanSecretsReader.masksIn(directory));
            return Files.exists(plan)
                    ? DriftAnalysis.read(plan).redacted(new Redactor(masks))
                    : DriftAnalysis.fromSummary(summary);
        }

        @Override
        public Class<DriftAnalysis> resultType() {
            return DriftAnalysis.class;
        }
    }

    public record CheckOut(String commit, String directory) implements VoidTask {
        @Override
        public void perform(Path root) throws IOException {
            if (!Files.exists(Path.of(directory))) {
                Repository.require(root).checkOut(commit, Path.of(directory));
            }
        }
    }

    record Remove(String directory) implements VoidTask {
        @Override
        public void perform(Path root) throws IOException {
            try {
                SharedCheckout.release(directory);
            } finally {
                Folders.delete(Path.of(directory));
            }
        }
    }

    /** Removes what lost jobs left long ago, unless it holds a state that nobody rescued. */
    record DeleteOldDirectories(String scratch) implements VoidTask {
        @Override
        public void perform(Path root) throws IOException {
            for (String name : Folders.names(Path.of(scratch))) {
                String run = name.substring(0, Math.min(name.length(), ID_LENGTH));
                Path directory = Path.of(scratch, name);
                if (RunIds.isId(run)
                        && RunIds.time(run).plus(SCRATCH_RETENTION).isBefore(Instant.now())
                        // A running job has a recent heartbeat, even if the clock was changed.
                        && Instant.ofEpochMilli(
                                        JobFile.HEARTBEAT.in(directory).toFile().lastModified())
                                .plus(SCRATCH_RETENTION)
                                .isBefore(Instant.now())
                        && !Files.exists(JobFile.ERRORED_STATE.in(directory))) {
                    Folders.delete(directory);
                }
            }
        }
    }

    /** Returns as soon as one of the jobs has exited, or after {@code millis}. */
    record AwaitAnyExit(List<String> directories, long millis) implements VoidTask {
        private static final long POLL_MILLIS = 5;

        @Override
        public void perform(Path root) throws IOException {
            long start = System.nanoTime();
            List<JobDirectory> jobs =
                    directories.stream().map(JobDirectory::new).toList();
            try {
                while (jobs.stream().noneMatch(JobDirectory::hasExited)
                        && System.nanoTime() - start < TimeUnit.MILLISECONDS.toNanos(millis)) {
                    Thread.sleep(POLL_MILLIS);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /**
     * @param deferral why a look-ahead plan has to wait, or empty
     * @param mocked the mock outputs that a plan was made on
     * @param notLookedAhead the changes of upstreams that a plan reads, and was made without
     */
    record Report(
            JobResult result,
            String error,
            String deferral,
            List<UpstreamChange> mocked,
            List<UpstreamChange> notLookedAhead) {
        Report(JobResult result, String error, String deferral) {
            this(result, error, deferral, List.of(), List.of());
        }
    }

    record Collect(
            Job job,
            List<String> inheritedSecrets,
            SensitiveReads reads,
            @CheckForNull LookAhead lookAhead) implements AgentTask<Report> {
        @Override
        public Report run(Path root) throws IOException {
            JobDriver driver = StackKinds.driver(job.kindData());
            Job resolvedJob = driver.resolveJob(job);
            JobReader reader = new JobReader(
                    resolvedJob,
                    inheritedSecrets,
                    new PlanSecretsReader.Sources(reads, driver.fetchedOutputs(codeRoot(root, job), job)));
            if (lookAhead != null && !(driver instanceof PlannedOutputsConsumer)) {
                reader.rewriteWarningsWith(lookAhead.messageRewriter(root, job));
            }
            JobResult result = driver.readResult(reader, codeRoot(root, job), resolvedJob);
            if (driver instanceof PlannedOutputsConsumer own) {
                List<UpstreamChange> mocked = new ArrayList<>();
                if (result.plan() != null) {
                    own.mockedOutputs(codeRoot(root, job), job)
                            .forEach((key, names) -> mocked.add(new UpstreamChange(key, names, true)));
                }
                String deferral = lookAhead != null && result.step().equals("plan")
                        ? own.deferralReason(lookAhead, result.error(), job)
                                .or(() -> lookAhead.failedLookUp(result.error()))
                                .orElse("")
                        : "";
                return new Report(
                        result,
                        result.error(),
                        deferral,
                        mocked,
                        lookAhead == null ? List.of() : changes(lookAhead.missingWithoutTree()));
            }
            if (lookAhead != null && result.plan() != null) {
                return new Report(
                        result, result.error(), "", List.of(), changes(lookAhead.missingFromTree(root, resolvedJob)));
            }
            if (lookAhead == null || !result.step().equals("plan")) {
                return new Report(result, result.error(), "");
            }
            String error = lookAhead.messageRewriter(root, job).apply(result.error());
            return new Report(
                    result, error, lookAhead.deferralReason(error, job).orElse(""));
        }

        private static List<UpstreamChange> changes(Map<String, Set<String>> byUpstream) {
            return byUpstream.entrySet().stream()
                    .map(entry -> new UpstreamChange(entry.getKey(), List.copyOf(entry.getValue())))
                    .toList();
        }

        @Override
        public Class<Report> resultType() {
            return Report.class;
        }
    }
}
