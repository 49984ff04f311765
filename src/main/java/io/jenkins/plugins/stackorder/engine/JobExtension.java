package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobResult;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.Artifacts;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** What a kind of stack adds to one job, on the machine with the store. Each method may be called again. */
@Restricted(NoExternalUse.class)
public interface JobExtension {
    JobExtension NONE = new JobExtension() {};

    /** The job, and where it belongs. */
    record Context(Artifacts artifacts, ExecutionContext execution, RunRecord run, StackRecord stack, Job job) {}

    /** Called before the job takes its place in the checkout, so that what it writes counts as the build's. */
    default void prepareCheckout() throws IOException, InterruptedException {}

    /** Called once the job has its directory and its files, before its driver writes the script. */
    default void prepare() throws IOException, InterruptedException {}

    /** Called just before the apply is launched, after every check has passed. */
    default void beforeApply() throws IOException, InterruptedException {}

    /**
     * Undoes {@link #beforeApply} for an apply that never started.
     *
     * @return lines for the job's log
     */
    default List<String> undoBeforeApply() throws IOException, InterruptedException {
        return List.of();
    }

    /** Whether the ended job can be collected now. If not, it is asked again in a moment. */
    default boolean canCollect() throws IOException, InterruptedException {
        return true;
    }

    /**
     * Called once the ended job's files are in the store.
     *
     * @return an outcome in place of the one that the result gives
     */
    default Optional<JobOutcome> overrideOutcome(JobResult result) throws IOException, InterruptedException {
        return Optional.empty();
    }
}
