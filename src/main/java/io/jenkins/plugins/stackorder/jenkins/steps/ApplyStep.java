package io.jenkins.plugins.stackorder.jenkins.steps;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.Util;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.jenkins.RunLink;
import io.jenkins.plugins.stackorder.jenkins.RunsAction;
import io.jenkins.plugins.stackorder.jenkins.StepScope;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.RefusedApplies;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.Serial;
import java.util.List;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundConstructor;
import org.kohsuke.stapler.DataBoundSetter;

/** Applies saved plans in dependency order. */
@Restricted(NoExternalUse.class)
public final class ApplyStep extends StacksRunStep {
    @Serial
    private static final long serialVersionUID = 1L;

    @CheckForNull
    private String run;

    @DataBoundConstructor
    public ApplyStep() {}

    @CheckForNull
    public String getRun() {
        return run;
    }

    @DataBoundSetter
    public void setRun(@CheckForNull String run) {
        this.run = Util.fixEmptyAndTrim(run);
    }

    @Override
    boolean changesInfrastructure() {
        return true;
    }

    @Override
    Worker begin(StepScope scope, ExecutionContext context, SourceCommit source)
            throws IOException, InterruptedException {
        scope.refuseInMultibranchJob(
                "stackorderApply", "Call stackorder(), and comment \"stackorder apply\" on the pull request.");
        // With several agents, parallel is each one's share, and the repository's limit holds for them together.
        int limit = getShare() == null ? maxParallel() : 0;
        Engine engine = scope.engine(context, source.repo());
        String plans = run != null ? run : ownPlan(scope, source);
        try {
            return engine.apply(engine.applyRequest(plans, keys(), environments(), limit), null);
        } catch (Refusal e) {
            RefusedApplies.record(
                    scope.store().repo(source.repo()),
                    source,
                    plans,
                    scope.origin(),
                    scope.redactor().redact(e.getMessage()));
            throw e;
        }
    }

    /** A build that planned applies what it showed, never another build's plan of the same commit. */
    @CheckForNull
    private static String ownPlan(StepScope scope, SourceCommit source) {
        List<RunLink> plans =
                RunsAction.of(scope.build()).stream().filter(RunLink::isPlan).toList();
        if (plans.isEmpty()) {
            return null;
        }
        return plans.stream()
                .filter(plan -> plan.repo().equalsIgnoreCase(source.repo()))
                .findFirst()
                .orElseThrow(() -> new DiagnosticException(
                        "This build planned " + plans.get(0).repo()
                                + ", and this step is about " + source.repo()
                                + ". Give both steps the same repo, or name the plan with run."))
                .id();
    }

    @Extension
    public static final class DescriptorImpl extends BaseDescriptor {
        public DescriptorImpl() {
            super("stackorderApply", "apply the saved plans in order", true);
        }
    }
}
