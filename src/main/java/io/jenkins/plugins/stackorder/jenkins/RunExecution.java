package io.jenkins.plugins.stackorder.jenkins;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.AbortException;
import hudson.console.HyperlinkNote;
import hudson.model.Computer;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.engine.ConsoleProgress;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.NothingToDo;
import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.engine.review.ReviewReport;
import io.jenkins.plugins.stackorder.jenkins.outputs.ControllerOutputs;
import io.jenkins.plugins.stackorder.jenkins.trust.JenkinsBuildIdentity;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunStatus;
import io.jenkins.plugins.stackorder.run.Scheduler;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.Serial;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.logging.Level;
import java.util.logging.Logger;
import jenkins.model.Jenkins;
import org.jenkinsci.plugins.workflow.graph.FlowNode;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.jenkinsci.plugins.workflow.job.properties.DisableConcurrentBuildsJobProperty;
import org.jenkinsci.plugins.workflow.steps.StepContext;
import org.jenkinsci.plugins.workflow.steps.StepExecution;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Executes one run as an asynchronous step. A subclass begins the run; this class survives restarts and lost
 * connections, and turns an abort into one signal to each tool.
 *
 * <p>It is saved with the Pipeline's program, so the fields of a subclass must be plain serializable classes, and no
 * records.
 */
@Restricted(NoExternalUse.class)
public abstract class RunExecution extends StepExecution {
    @Serial
    private static final long serialVersionUID = 1L;

    private static final Logger LOGGER = Logger.getLogger(RunExecution.class.getName());

    private final int slots;
    private final boolean verbose;
    private final boolean failBuild;

    @CheckForNull
    private final String share;

    @CheckForNull
    private volatile Place place;

    @CheckForNull
    private volatile RunLink link;

    @CheckForNull
    private volatile Throwable stopCause;

    private transient boolean threadStarted;

    /**
     * @param slots how many stacks run at once on this agent; 0 for the repository's {@code apply.max_parallel}
     * @param share the steps of a build that give the same name work on one run
     */
    public record Options(
            int slots,
            boolean verbose,
            boolean failBuild,
            @CheckForNull String share) {}

    protected RunExecution(StepContext context, Options options) {
        super(context);
        this.slots = options.slots();
        this.verbose = options.verbose();
        this.failBuild = options.failBuild();
        this.share = options.share();
    }

    /**
     * Begins the run, off the Pipeline's thread. If the agent or the controller goes away before the run is in the
     * store, it is called again.
     *
     * @param context what to build the {@link Engine} on
     * @throws DiagnosticException fails the step with the message alone
     */
    protected abstract Worker begin(StepScope scope, ExecutionContext context) throws IOException, InterruptedException;

    /** Gives the step's result, or fails it. It is not called when the step was aborted. */
    protected Object stepResult(StepScope scope, RunRecord run) throws IOException, InterruptedException {
        if (failBuild && run.status() == RunStatus.FAILED) {
            throw new AbortException(RunText.result(run));
        }
        return PipelineValues.of(
                ReviewReport.of(scope.store().repo(run.spec().source().repo()), run));
    }

    /** Whether the step can change infrastructure. */
    protected boolean changesInfrastructure() {
        return true;
    }

    /** Whether the run plans all that has changed, so that a later build may plan only what came after its commit. */
    protected boolean isBaseline(StepScope scope) {
        return false;
    }

    @Override
    public final boolean start() {
        startThread();
        return false;
    }

    @Override
    public final void onResume() {
        startThread();
    }

    /** The step goes on until the tools have exited, and then fails with the cause. */
    @Override
    public final void stop(Throwable cause) {
        if (stopCause == null) {
            stopCause = cause;
        }
        getContext().saveState();
        startThread();
    }

    @Override
    public String getStatus() {
        RunLink known = link;
        return (known == null ? "beginning a run" : "working on run " + known.id())
                + (stopCause == null ? "" : "; waiting for the tools to stop");
    }

    private synchronized void startThread() {
        if (!threadStarted) {
            threadStarted = true;
            Computer.threadPoolForRemoting.execute(this::work);
        }
    }

    private void work() {
        Jenkins controller = Jenkins.get();
        try {
            // After a crash, this step must be able to find any run that begins from here on.
            save();
            FlowNode node = Objects.requireNonNull(getContext().get(FlowNode.class));
            StepScope scope = new StepScope(getContext(), place);
            place = scope.agent().place();
            ExecutionContext context = new ExecutionContext(
                    WorkerName.of(scope.build(), node).toString(),
                    scope.jobHost(),
                    slots,
                    verbose && !TrustConfiguration.get().isRestrictPlans(),
                    Objects.toString(controller.getRootUrl(), ""),
                    new ConsoleProgress(
                            scope::print,
                            plan -> scope.print(
                                    TrustConfiguration.get().isRestrictPlans()
                                            ? plan.strip().lines().findFirst().orElse("")
                                            : plan)),
                    JenkinsBuildIdentity.guard(
                            scope.build(), scope.agent().place().nodeName(), share != null),
                    ControllerOutputs.service());
            Optional<RunRecord> finished = new StepWorker(this, scope, context, node).work();
            if (finished.isPresent()) {
                scope.print(Scheduler.nextAgent(finished.get())
                        .map(RunExecution::nextAgentMessage)
                        .orElseGet(() -> RunText.summary(finished.get())));
                link().ifPresent(made -> scope.print("The run's page: " + pageLink(scope, made)));
                completeStep(scope, finished.get());
            }
        } catch (NothingToDo e) {
            skip(e.getMessage());
        } catch (IOException | InterruptedException | RuntimeException | LinkageError | VirtualMachineError e) {
            if (controller.isTerminating()) {
                LOGGER.log(Level.FINE, "Left for after the restart", e);
            } else {
                fail(e instanceof DiagnosticException ? new AbortException(e.getMessage()) : e);
            }
        }
    }

    private static String nextAgentMessage(String label) {
        return "The apply goes on when this step is called again on an agent "
                + (label.isEmpty() ? "that is not reserved" : "with the label " + label)
                + ", as next_agent in its result says.";
    }

    private void completeStep(StepScope scope, RunRecord run) throws IOException, InterruptedException {
        Throwable cause = stopCause;
        if (cause != null) {
            getContext().onFailure(cause);
        } else if (run.mode() == Mode.PLAN && ReplanAction.of(scope.build()).isPresent()) {
            getContext().onFailure(ReplanAction.endBuild(scope.build(), run));
        } else {
            getContext().onSuccess(stepResult(scope, run));
        }
    }

    /** Ends the step with a result that has the shape of a run, so that a script need not tell the two apart. */
    private void skip(String reason) {
        try {
            new StepScope(getContext()).print(reason);
            if (isStopRequested()) {
                throw new AbortException(reason);
            }
            getContext()
                    .onSuccess(PipelineValues.of(
                            Map.of("mode", "none", "status", "skipped", "has_changes", false, "stacks", List.of())));
        } catch (IOException | InterruptedException e) {
            fail(e);
        }
    }

    private void fail(Throwable error) {
        getContext().onFailure(Objects.requireNonNullElse(stopCause, error));
    }

    boolean isStopRequested() {
        return stopCause != null;
    }

    Optional<Throwable> stopCause() {
        return Optional.ofNullable(stopCause);
    }

    Optional<RunLink> link() {
        return Optional.ofNullable(link);
    }

    /** Begins the run, or joins it if this step or one that it shares with has begun it. */
    Worker beginOrJoin(StepScope scope, ExecutionContext context) throws IOException, InterruptedException {
        RunLink known = link;
        if (known == null) {
            RunsAction runs = RunsAction.attach(scope.build());
            synchronized (share == null ? new Object() : runs.shareLock(share)) {
                known = runs.findShared(share).orElse(null);
                if (known == null) {
                    return beginAndLink(scope, context, runs);
                }
            }
            scope.print("Joining run " + known.id());
            saveLink(known);
        }
        return join(scope, context, known);
    }

    private Worker beginAndLink(StepScope scope, ExecutionContext context, RunsAction runs)
            throws IOException, InterruptedException {
        Optional<RunRecord> orphan = JobRecovery.activeRunOf(context.worker());
        Worker begun = orphan.isPresent() ? null : beginIfAllowed(scope, context);
        RunLink made = new RunLink(begun == null ? orphan.get() : begun.run(), share, isBaseline(scope));
        link = made;
        runs.add(made);
        saveLink(made);
        scope.print("Follow it at " + pageLink(scope, made));
        ReplanAction.supersedeOriginal(scope.build(), made);
        if (begun != null && begun.run().mode() == Mode.APPLY) {
            warnOfAborts(scope);
        }
        return begun == null ? join(scope, context, made) : begun;
    }

    private Worker beginIfAllowed(StepScope scope, ExecutionContext context) throws IOException, InterruptedException {
        if (changesInfrastructure()) {
            ReplanAction.requireAbsent(scope.build());
        }
        ReplanAction.requireFirstPlan(scope.build());
        return begin(scope, context);
    }

    private static String pageLink(StepScope scope, RunLink run) {
        String path = scope.build().getUrl() + "stackorder/?run=" + run.id();
        return HyperlinkNote.encodeTo("/" + path, Objects.toString(Jenkins.get().getRootUrl(), "/") + path);
    }

    private static void warnOfAborts(StepScope scope) {
        if (scope.build().getParent() instanceof WorkflowJob job) {
            DisableConcurrentBuildsJobProperty overlap = job.getProperty(DisableConcurrentBuildsJobProperty.class);
            if (overlap != null && overlap.isAbortPrevious()) {
                scope.print("Warning: this job has disableConcurrentBuilds(abortPrevious: true), so a newer build"
                        + " interrupts this apply part-way. Leave abortPrevious out in jobs that apply.");
            }
        }
    }

    private static Worker join(StepScope scope, ExecutionContext context, RunLink run)
            throws IOException, InterruptedException {
        return scope.engine(context, run.repo()).join(run.repo(), run.id());
    }

    private void saveLink(RunLink run) throws IOException, InterruptedException {
        link = run;
        save();
    }

    private void save() throws IOException, InterruptedException {
        try {
            getContext().saveState().get(5, TimeUnit.MINUTES);
        } catch (ExecutionException | TimeoutException e) {
            throw new IOException("The Pipeline's state cannot be saved.", e);
        }
    }
}
