package io.jenkins.plugins.stackorder.jenkins.steps;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.AbortException;
import hudson.Util;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.Station;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.jenkins.Plain;
import io.jenkins.plugins.stackorder.jenkins.RunExecution;
import io.jenkins.plugins.stackorder.jenkins.StepScope;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunReport;
import io.jenkins.plugins.stackorder.run.Source;
import java.io.IOException;
import java.io.Serial;
import java.util.Objects;
import org.jenkinsci.plugins.workflow.steps.StepContext;
import org.jenkinsci.plugins.workflow.steps.StepExecution;
import org.kohsuke.stapler.DataBoundSetter;

/** A step that carries a run out. */
public abstract class RunStep extends StacksStep {
    @Serial
    private static final long serialVersionUID = 1L;

    @CheckForNull
    private Integer parallel;

    @CheckForNull
    private String share;

    private boolean failBuild = true;
    private boolean verbose;

    @CheckForNull
    public Integer getParallel() {
        return parallel;
    }

    @DataBoundSetter
    public void setParallel(@CheckForNull Integer parallel) {
        this.parallel = parallel;
    }

    @CheckForNull
    public String getShare() {
        return share;
    }

    @DataBoundSetter
    public void setShare(@CheckForNull String share) {
        this.share = Util.fixEmptyAndTrim(share);
    }

    public boolean isFailBuild() {
        return failBuild;
    }

    @DataBoundSetter
    public void setFailBuild(boolean failBuild) {
        this.failBuild = failBuild;
    }

    public boolean isVerbose() {
        return verbose;
    }

    @DataBoundSetter
    public void setVerbose(boolean verbose) {
        this.verbose = verbose;
    }

    abstract Worker begin(StepScope scope, Engine engine, Source source) throws IOException, InterruptedException;

    Worker begin(StepScope scope, Station station, Source source) throws IOException, InterruptedException {
        return begin(scope, new Engine(scope.store(), station, scope.origin(), source.repo()), source);
    }

    boolean isBaseline() {
        return false;
    }

    @Override
    public StepExecution start(StepContext context) throws AbortException {
        int slots = Objects.requireNonNullElse(parallel, 0);
        if (parallel != null && slots < 1) {
            throw new AbortException("parallel is " + slots + ". Give 1 or more.");
        }
        // A plan and an apply may go by the same name.
        return new Execution(
                context, this, slots, share == null ? null : getDescriptor().getFunctionName() + " " + share);
    }

    private static final class Execution extends RunExecution {
        @Serial
        private static final long serialVersionUID = 1L;

        private final RunStep step;

        Execution(StepContext context, RunStep step, int slots, @CheckForNull String share) {
            super(context, slots, step.verbose, share);
            this.step = step;
        }

        @Override
        protected Worker begin(StepScope scope, Station station) throws IOException, InterruptedException {
            Source source = scope.source(step.getRepo());
            return step.begin(scope, station, source);
        }

        @Override
        protected Object conclude(StepScope scope, RunRecord run) throws IOException, InterruptedException {
            return step.failBuild ? super.conclude(scope, run) : Plain.of(RunReport.of(run));
        }

        @Override
        protected boolean isBaseline() {
            return step.isBaseline();
        }
    }
}
