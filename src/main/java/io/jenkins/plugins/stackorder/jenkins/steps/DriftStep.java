package io.jenkins.plugins.stackorder.jenkins.steps;

import hudson.Extension;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.StackPatterns;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.StackFilter;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.jenkins.ScmIntegration;
import io.jenkins.plugins.stackorder.jenkins.StepScope;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.scan.Selection;
import java.io.IOException;
import java.io.Serial;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundConstructor;

/** Plans stacks to see whether they still agree with their code. */
@Restricted(NoExternalUse.class)
public final class DriftStep extends StacksRunStep {
    @Serial
    private static final long serialVersionUID = 1L;

    @DataBoundConstructor
    public DriftStep() {}

    @Override
    boolean changesInfrastructure() {
        return false;
    }

    @Override
    Worker begin(StepScope scope, ExecutionContext context, SourceCommit source)
            throws IOException, InterruptedException {
        Optional<ScmIntegration.ScmBuild> scmBuild = ScmIntegration.of(scope.build());
        Engine engine = scope.engine(context, source.repo());
        Selection selection = keys().isEmpty() ? new Selection.All() : new Selection.Named(keys());
        StackFilter filter = StackFilter.NONE.inEnvironments(environments());
        boolean exact = environments().isEmpty() && keys().stream().noneMatch(StackPatterns::isGlob);
        Optional<Worker> recorded = scmBuild.isEmpty()
                ? Optional.empty()
                : scmBuild.get()
                        .integration()
                        .checkDrift(scope, context, exact ? keys() : engine.keys(selection, filter));
        return recorded.isPresent() ? recorded.get() : engine.plan(Mode.DRIFT, selection, filter);
    }

    @Extension
    public static final class DescriptorImpl extends BaseDescriptor {
        public DescriptorImpl() {
            super("stackorderDrift", "check stacks for drift", true);
        }
    }
}
