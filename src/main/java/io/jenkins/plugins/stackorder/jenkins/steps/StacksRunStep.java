package io.jenkins.plugins.stackorder.jenkins.steps;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.AbortException;
import hudson.Util;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.jenkins.RunExecution;
import io.jenkins.plugins.stackorder.jenkins.StepScope;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import java.io.IOException;
import java.io.Serial;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jenkinsci.plugins.workflow.steps.StepContext;
import org.jenkinsci.plugins.workflow.steps.StepExecution;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundSetter;

/** A step that runs the stacks of its checkout, or only the named ones. */
@Restricted(NoExternalUse.class)
public abstract class StacksRunStep extends ParallelStep {
    @Serial
    private static final long serialVersionUID = 1L;

    @CheckForNull
    private String[] stacks;

    @CheckForNull
    private String environment;

    @CheckForNull
    public List<String> getStacks() {
        return stacks == null ? null : Arrays.asList(stacks.clone());
    }

    @DataBoundSetter
    public void setStacks(@CheckForNull List<String> stacks) {
        this.stacks = stacks == null ? null : stacks.toArray(String[]::new);
    }

    @CheckForNull
    public String getEnvironment() {
        return environment;
    }

    @DataBoundSetter
    public void setEnvironment(@CheckForNull String environment) {
        this.environment = Util.fixEmptyAndTrim(environment);
    }

    List<String> environments() {
        return Stream.ofNullable(environment).toList();
    }

    List<String> keys() {
        return SelectionArguments.keys(getStacks());
    }

    abstract Worker begin(StepScope scope, ExecutionContext context, SourceCommit source)
            throws IOException, InterruptedException;

    boolean isBaseline() {
        return false;
    }

    abstract boolean changesInfrastructure();

    @Override
    public StepExecution start(StepContext context) throws AbortException {
        return new Execution(context, this);
    }

    private static final class Execution extends RunExecution {
        @Serial
        private static final long serialVersionUID = 1L;

        private final StacksRunStep step;

        Execution(StepContext context, StacksRunStep step) throws AbortException {
            super(context, step.options());
            this.step = step;
        }

        @Override
        protected Worker begin(StepScope scope, ExecutionContext context) throws IOException, InterruptedException {
            return step.begin(scope, context, scope.source(step.getRepo()));
        }

        @Override
        protected boolean changesInfrastructure() {
            return step.changesInfrastructure();
        }

        @Override
        protected boolean isBaseline(StepScope scope) {
            return step.isBaseline();
        }
    }
}
