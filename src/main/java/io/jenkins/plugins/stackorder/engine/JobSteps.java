package io.jenkins.plugins.stackorder.engine;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.engine.StackJob.Preparation;
import io.jenkins.plugins.stackorder.graph.SensitiveReads;
import io.jenkins.plugins.stackorder.job.Job;
import io.jenkins.plugins.stackorder.job.JobCredentials;
import io.jenkins.plugins.stackorder.job.JobFile;
import io.jenkins.plugins.stackorder.job.JobHost;
import io.jenkins.plugins.stackorder.job.JobResult;
import io.jenkins.plugins.stackorder.job.Liveness;
import io.jenkins.plugins.stackorder.job.Phase;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.plan.ResourceResult;
import io.jenkins.plugins.stackorder.run.JobAttempt;
import io.jenkins.plugins.stackorder.run.JobOutcome;
import io.jenkins.plugins.stackorder.run.LateResult;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SavedPlan;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.Artifacts;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Failures;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The slow steps of one job, from preparation to clean-up. {@link JobMonitor} chooses the next one, and runs one at a time
 * in the background. Each can be retried after an exception.
 */
final class JobSteps {
    static final String INTERRUPTED = "Not started: the run was interrupted.";

    /** What the monitor does after a step. */
    enum Next {
        /** Poll the job's directory. */
        POLL,
        /** The job has been launched; poll its directory. */
        LAUNCHED,
        /** The step has to be repeated in a moment. */
        RETRY,
        DONE
    }

    /** How much of the job's directory can go once its outcome is recorded. */
    private enum Cleanup {
        ALL,
        /** A result may still appear in the directory, or become readable. */
        PLANS_AND_CREDENTIALS,
        /** A tool that is still running needs its credentials to save its state. */
        PLANS
    }

    /** @param outcome null if there is nothing to record */
    private record Ending(@CheckForNull JobOutcome outcome, Cleanup cleanup) {}

    /** What the jobs of one worker share. */
    record WorkerContext(
            RepoStore repo, ExecutionContext execution, RunUpdates updates, List<RunExtension> extensions) {}

    private record Loaded(JobRecord record, @CheckForNull StackJob stackJob, CredentialRenewer renewer) {}

    private final RepoStore repo;
    private final ExecutionContext executionContext;
    private final JobHost host;
    private final RunUpdates updates;
    private final List<RunExtension> extensions;
    private final String key;
    private final JobAttempt attempt;

    @CheckForNull
    private volatile Loaded loaded;

    @CheckForNull
    private volatile Ending ending;

    private volatile boolean recorded;

    JobSteps(WorkerContext workerContext, String key, JobAttempt attempt) {
        this.repo = workerContext.repo();
        this.executionContext = workerContext.execution();
        this.host = executionContext.host();
        this.updates = workerContext.updates();
        this.extensions = workerContext.extensions();
        this.key = key;
        this.attempt = attempt;
    }

    String key() {
        return key;
    }

    boolean isApply() {
        return attempt.phase() == Phase.APPLY;
    }

    boolean isLoaded() {
        return loaded != null;
    }

    /** Whether its outcome is known, so that only {@link #end} is left. */
    boolean isEnding() {
        return ending != null;
    }

    boolean isRecorded() {
        return recorded;
    }

    JobRecord record() {
        return Objects.requireNonNull(loaded).record();
    }

    CredentialRenewer renewer() {
        return Objects.requireNonNull(loaded).renewer();
    }

    /** Whether the record still says that this job is running. */
    boolean isCurrent() {
        return RunUpdates.isRunning(updates.run(), key, attempt);
    }

    /** Whether the run still waits for this job's result, in time or late. */
    boolean isResultNeeded() {
        return isCurrent() || LateResult.isAwaited(updates.run(), key, attempt);
    }

    boolean isLaunchRecorded() {
        return isApply() && isResultNeeded() && updates.run().stack(key).job().launchRecorded();
    }

    /**
     * Builds the job. An apply that may have been launched is loaded from its stored record, whatever the checkout
     * holds now.
     */
    Next load(@CheckForNull ScannedStack scanned) throws IOException, InterruptedException {
        RunRecord run = updates.run();
        Optional<JobRecord> stored = isLaunchRecorded()
                ? repo.jobs().read(JobRecord.name(run.id(), key, attempt), JobRecord.class)
                : Optional.empty();
        if (stored.isPresent()) {
            load(stored.get());
            return Next.POLL;
        }
        StackRecord stack = run.stack(key);
        if (scanned == null || !Objects.equals(scanned.stateId(), stack.spec().stateId())) {
            throw new DiagnosticException(
                    "The checkout no longer gives " + key + " the state that it was planned with. Plan again.");
        }
        StackJob stackJob = new StackJob(repo, executionContext, run, stack, scanned, null);
        Optional<JobOutcome> kept = stackJob.outcomeWithoutJob();
        if (kept.isPresent()) {
            return end(kept.get(), Cleanup.ALL);
        }
        Job job = stackJob.job();
        loaded = new Loaded(
                new JobRecord(run.id(), key, attempt, host.address(), job, scanned, false, false, List.of()),
                stackJob,
                new CredentialRenewer(executionContext, key, job.directory()));
        if (isLaunchRecorded()) {
            // An earlier release launched it, and kept no such record.
            repo.jobs().write(record().name(), record());
        }
        return Next.POLL;
    }

    void load(JobRecord stored) {
        loaded = new Loaded(
                stored,
                null,
                new CredentialRenewer(executionContext, key, stored.job().directory()));
    }

    Next start() throws IOException, InterruptedException {
        try {
            // A job whose launch is recorded, but which is prepared and has not started, has provably never run.
            if (!isLaunchRecorded()) {
                if (updates.isStopping()) {
                    throw new Refusal(INTERRUPTED);
                }
                RunRecord run = updates.run();
                try {
                    for (RunExtension extension : extensions) {
                        if (!extension.mayStart(run, run.stack(key))) {
                            return Next.RETRY;
                        }
                    }
                } catch (Refusal locked) {
                    return cancel(new JobOutcome.LockedOut(locked.getMessage()));
                }
                Optional<JobOutcome> known = stackJob().outcomeOfMove();
                if (known.isPresent()) {
                    return cancel(known.get());
                }
                repo.jobs().write(record().name(), record());
                Preparation preparation = stackJob().prepare();
                if (preparation != Preparation.READY) {
                    return preparation == Preparation.WAITING ? Next.RETRY : cancel(new JobOutcome.WrongCheckout());
                }
            }
            renewer().issue(updates);
            if (updates.isStopping()) {
                throw new Refusal(INTERRUPTED);
            }
            if (isApply() && !isLaunchRecorded()) {
                updates.recordLaunch(key);
            }
            if (isApply()) {
                stackJob().extension().beforeApply();
            }
            host.launch(directory());
            return Next.LAUNCHED;
        } catch (DiagnosticException e) {
            return cancel(new JobOutcome.Failed(e.getMessage()));
        }
    }

    Next uploadProviderLibraries() throws IOException, InterruptedException {
        ProviderLibraryUpload.run(host, directory(), record().job().providerCache());
        return Next.POLL;
    }

    /** Ends a job that has not started, unless it starts at the last moment. */
    Next cancel(JobOutcome outcome) throws IOException, InterruptedException {
        if (isLaunchRecorded() && !host.run(new LostJobTasks.Cancel(directory()))) {
            return Next.LAUNCHED;
        }
        Loaded known = loaded;
        StackJob prepared = known == null ? null : known.stackJob();
        if (prepared != null && isLaunchRecorded()) {
            prepared.extension()
                    .undoBeforeApply()
                    .forEach(note -> executionContext.progress().output(key, note));
        }
        List<ResourceResult> untouched =
                ResourceResult.all(updates.run().stack(key).summary(), ResourceResult.State.NOT_STARTED);
        return end(isLaunchRecorded() ? new JobOutcome.Incomplete(outcome, untouched) : outcome, Cleanup.ALL);
    }

    Next collect() throws IOException, InterruptedException {
        if (!isResultNeeded()) {
            return end(null, Cleanup.ALL);
        }
        if (record().stripped()) {
            host.run(new CredentialRenewer.Install(
                    directory(), new JobCredentials(Map.of(), Set.of(), Map.of(), record().masks())));
        }
        StackJob stackJob = stackJob();
        if (!stackJob.extension().canCollect()) {
            return Next.RETRY;
        }
        JobOutcome outcome = stackJob.collect();
        Optional<String> warning = stackJob.versionWarning(outcome);
        if (warning.isPresent()) {
            updates.warn(warning.get());
        }
        return end(outcome, Cleanup.ALL);
    }

    /** Ends a job that left no result. */
    Next endAsLost(String reason, Liveness liveness) throws IOException, InterruptedException {
        Cleanup cleanup =
                switch (liveness) {
                    case GONE -> Cleanup.ALL;
                    case UNSEEN -> Cleanup.PLANS_AND_CREDENTIALS;
                    case ALIVE, ORPHANED -> Cleanup.PLANS;
                };
        if (cleanup != Cleanup.PLANS && isLaunchRecorded()) {
            Optional<LostJobTasks.Inspected> inspected = inspectDirectory();
            if (inspected.isEmpty()) {
                cleanup = Cleanup.PLANS_AND_CREDENTIALS;
            } else if (inspected.get().hasUnsavedState()) {
                return rescueState();
            }
        }
        return end(isCurrent() ? new JobOutcome.Lost(reason) : null, cleanup);
    }

    /** Ends a job that cannot be started, with this error. */
    Next failToStart(String error) throws IOException, InterruptedException {
        if (isLoaded()) {
            return cancel(new JobOutcome.Failed(error));
        }
        return end(isLaunchRecorded() ? new JobOutcome.Lost(error) : new JobOutcome.Failed(error), Cleanup.ALL);
    }

    /**
     * Ends a job whose files cannot all be read or stored, with the most exact outcome that the remaining files prove.
     */
    Next failToCollect(String error) throws IOException, InterruptedException {
        if (!isApply()) {
            return end(new JobOutcome.Failed(error), Cleanup.ALL);
        }
        LostJobTasks.Inspected inspected = inspectDirectory().orElse(new LostJobTasks.Inspected(false, false));
        if (inspected.hasUnsavedState()) {
            return rescueState();
        }
        if (inspected.succeeded()) {
            return end(appliedWithoutOutputs(error), Cleanup.ALL);
        }
        Optional<String> failure = cleanFailure();
        return failure.isPresent()
                ? end(new JobOutcome.Failed(failure.get()), Cleanup.ALL)
                : end(new JobOutcome.Lost(error), Cleanup.PLANS_AND_CREDENTIALS);
    }

    /** Empty if the job's directory cannot be read. */
    private Optional<LostJobTasks.Inspected> inspectDirectory() throws IOException, InterruptedException {
        try {
            return Optional.of(host.run(new LostJobTasks.Inspect(record().job())));
        } catch (IOException e) {
            if (host.connection() != JobHost.Connection.ONLINE) {
                throw e;
            }
            return Optional.empty();
        }
    }

    /** The error of an apply whose files prove that it failed cleanly. */
    private Optional<String> cleanFailure() throws InterruptedException {
        try {
            List<String> masks = repo.artifacts().masks(updates.run().stack(key));
            JobTasks.Report report = host.run(new JobTasks.Collect(record().job(), masks, SensitiveReads.NONE, null));
            return Optional.of(report.error()).filter(error -> report.result().ending() == JobResult.Ending.FAILED);
        } catch (IOException | RuntimeException unreadable) {
            return Optional.empty();
        }
    }

    /** Records the outcome, and then removes what is no longer needed. */
    Next end() throws IOException, InterruptedException {
        Ending known = Objects.requireNonNull(ending);
        JobOutcome outcome = known.outcome();
        if (outcome != null && !recorded) {
            updates.finish(key, attempt, outcome);
        }
        recorded = true;
        if (!isLoaded()) {
            return Next.DONE;
        }
        renewer().close();
        if (known.cleanup() == Cleanup.ALL) {
            host.run(new JobTasks.Remove(directory()));
            repo.jobs().delete(record().name());
            return Next.DONE;
        }
        boolean credentials = known.cleanup() == Cleanup.PLANS_AND_CREDENTIALS;
        if (credentials) {
            JobRecord stripped = record().strippedOf(
                            host.run(new LostJobTasks.ReadMasks(directory())).values());
            repo.jobs().write(stripped.name(), stripped);
        }
        host.run(new LostJobTasks.DeleteSensitiveFiles(directory(), credentials));
        return Next.DONE;
    }

    /** For an outcome that cannot be recorded. A plan may be too large for that, and its failure is not. */
    Next failToRecord(String error) throws IOException, InterruptedException {
        return isApply() ? end() : end(new JobOutcome.Failed(error), Cleanup.ALL);
    }

    private Next end(@CheckForNull JobOutcome outcome, Cleanup cleanup) throws IOException, InterruptedException {
        ending = new Ending(outcome, cleanup);
        return end();
    }

    private Next rescueState() throws IOException, InterruptedException {
        String reason = record().job().stack().tool() + " apply could not save its state.";
        String run = updates.run().id();
        String file = JobFile.ERRORED_STATE.in(directory());
        try (InputStream state = host.read(file)) {
            repo.artifacts().put(run, key, Artifacts.ArtifactKind.RESCUED_STATE, state);
        } catch (IOException | DiagnosticException e) {
            return end(
                    new JobOutcome.Lost(
                            reason + "\nThe only copy of the state is " + file + ", as it cannot be stored: "
                                    + Failures.sentence(e) + " It is rescued as soon as that works."),
                    Cleanup.PLANS_AND_CREDENTIALS);
        }
        return end(new JobOutcome.Lost(reason + StackJob.rescuedStateMessage(run, record().job())), Cleanup.ALL);
    }

    /** The rest of a sequence needs a stack's outputs, and jobs that read sensitive ones need them to hide them. */
    private JobOutcome appliedWithoutOutputs(String error) throws IOException {
        RunRecord run = updates.run();
        StackRecord stack = run.stack(key);
        SavedPlan plan = stack.plan();
        boolean read = run.stacks().stream()
                .anyMatch(other -> other.spec().reads().stream()
                        .anyMatch(edge -> edge.key().equals(key)));
        if (stack.spec().inSequence()
                || (read && plan != null && !plan.facts().sensitiveOutputs().isEmpty())) {
            return new JobOutcome.Failed("The stack itself was applied, but its outputs cannot be stored: " + error
                    + " Mend that, then plan and apply again.");
        }
        updates.warn(key + " was applied, but its outputs and its list of resources cannot be stored: " + error);
        return new JobOutcome.Applied();
    }

    private StackJob stackJob() throws IOException, InterruptedException {
        Loaded known = Objects.requireNonNull(loaded);
        StackJob stackJob = known.stackJob();
        if (stackJob == null) {
            RunRecord run = updates.run();
            stackJob = new StackJob(repo, executionContext, run, run.stack(key), record().scanned(), record().job());
            loaded = new Loaded(known.record(), stackJob, known.renewer());
        }
        return stackJob;
    }

    private String directory() {
        return record().job().directory();
    }
}
