package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobDriver;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.seal.JobScope;
import io.jenkins.plugins.stackorder.seal.ReviewedInputs;
import io.jenkins.plugins.stackorder.seal.SharedCheckout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The agent tasks that restore and create a plan's seal. */
final class SealTasks {
    private SealTasks() {}

    /** @param plannedElsewhere whether the saved plan names another checkout, so that it cannot be applied in this one */
    record BeginResult(SharedCheckout.BeginResult admission, boolean plannedElsewhere) {}

    /**
     * @param modules the stack's local modules
     * @param foreign see {@link JobScope}
     */
    record Begin(Job job, Set<String> modules, Set<String> foreign, ReviewedInputs review, Set<String> abandoned)
            implements AgentTask<BeginResult> {
        @Override
        public BeginResult run(Path root) throws IOException {
            Path code = JobTasks.codeRoot(root, job);
            if (!job.destroyFrom().isEmpty()) {
                new JobTasks.CheckOut(job.destroyFrom(), code.toString()).perform(root);
                LocalStates.link(root, code, job);
            } else if (job.phase() == Phase.APPLY && review.namesAnotherCheckoutThan(code)) {
                return new BeginResult(new SharedCheckout.BeginResult(Map.of(), List.of()), true);
            }
            JobScope scope = JobScope.of(code.toRealPath(), job, modules, foreign);
            return new BeginResult(new SharedCheckout(code, job.runId()).begin(job, scope, review, abandoned), false);
        }

        @Override
        public Class<BeginResult> resultType() {
            return BeginResult.class;
        }
    }

    /** @param dependents the directories of the stacks that come after this one */
    record EndApply(Job job, Set<String> dependents) implements JobTasks.VoidTask {
        @Override
        public void perform(Path root) throws IOException {
            new SharedCheckout(JobTasks.codeRoot(root, job), job.runId()).endApply(job, dependents);
        }
    }

    record EndPlan(Job job, ReviewedInputs review) implements AgentTask<SharedCheckout.PlanResult> {
        @Override
        public SharedCheckout.PlanResult run(Path root) throws IOException {
            Path code = JobTasks.codeRoot(root, job).toRealPath();
            SharedCheckout checkout = new SharedCheckout(code, job.runId());
            JobDriver driver = StackKinds.driver(job.kindData());
            return checkout.endPlan(job, driver.workingDirectory(code, driver.resolveJob(job)), review);
        }

        @Override
        public Class<SharedCheckout.PlanResult> resultType() {
            return SharedCheckout.PlanResult.class;
        }
    }

    record Notices(List<String> lines) {}

    record Release(String directory) implements AgentTask<Notices> {
        @Override
        public Notices run(Path root) throws IOException {
            return new Notices(SharedCheckout.release(directory));
        }

        @Override
        public Class<Notices> resultType() {
            return Notices.class;
        }
    }

    /** A scan of the commit, in a checkout that has been edited since its plans were made. */
    record AsCommitted(ScanTask scan) implements AgentTask<ScanTask.Result> {
        @Override
        public ScanTask.Result run(Path root) throws IOException {
            return new SharedCheckout(root, UUID.randomUUID().toString()).asCommitted(() -> scan.run(root));
        }

        @Override
        public Class<ScanTask.Result> resultType() {
            return ScanTask.Result.class;
        }
    }
}
