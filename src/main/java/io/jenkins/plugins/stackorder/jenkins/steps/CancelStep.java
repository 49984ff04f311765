package io.jenkins.plugins.stackorder.jenkins.steps;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.Util;
import hudson.model.Item;
import hudson.model.Run;
import hudson.security.ACL;
import hudson.security.ACLContext;
import io.jenkins.plugins.stackorder.jenkins.ReplanAction;
import io.jenkins.plugins.stackorder.jenkins.StepScope;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.RunCancellation;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.io.Serial;
import java.util.Map;
import java.util.Objects;
import jenkins.model.Jenkins;
import org.jenkinsci.plugins.workflow.steps.StepContext;
import org.jenkinsci.plugins.workflow.steps.StepExecution;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundConstructor;
import org.kohsuke.stapler.DataBoundSetter;
import org.springframework.security.core.Authentication;

/** Stops a run gracefully. */
@Restricted(NoExternalUse.class)
public final class CancelStep extends RepositoryStep {
    @Serial
    private static final long serialVersionUID = 1L;

    @CheckForNull
    private String run;

    @DataBoundConstructor
    public CancelStep() {}

    @CheckForNull
    public String getRun() {
        return run;
    }

    @DataBoundSetter
    public void setRun(@CheckForNull String run) {
        this.run = Util.fixEmptyAndTrim(run);
    }

    @Override
    public StepExecution start(StepContext context) {
        return new Execution(context, this);
    }

    private Object cancel(StepScope scope) throws IOException, InterruptedException {
        RepoStore records = scope.store().repo(repository(scope));
        RunCancellation cancellation = new RunCancellation(records);
        String id = run != null ? run : cancellation.onlyRunning();
        String owner = records.runs().get(id).spec().origin().build();
        String actor = scope.origin().actor();
        if (!owner.equals(scope.build().getExternalizableId())) {
            scope.refuseInMultibranchJob(
                    "stackorderCancel of another build's run", "Comment \"stackorder cancel\" on its pull request.");
            ReplanAction.requireAbsent(scope.build());
            Authentication person = UnlockStep.actingUser(scope.build());
            if (!mayAbort(person, owner)) {
                throw new Refusal("Nothing was cancelled: " + person.getName() + " may not abort the build of run " + id
                        + ". This build must be started by, or run as, a user with Job/Cancel there.");
            }
            actor = person.getName();
        }
        RunRecord stopping = cancellation.cancel(id, actor);
        scope.print("The " + stopping.mode() + " of run " + id + " is asked to stop.");
        return Map.of("id", id);
    }

    /** A run of the command line has no build, and is for administrators to stop. */
    private static boolean mayAbort(Authentication person, String build) {
        try (ACLContext system = ACL.as2(ACL.SYSTEM2)) {
            Objects.requireNonNull(system);
            Run<?, ?> owner = build.isEmpty() ? null : Run.fromExternalizableId(build);
            return owner == null
                    ? Jenkins.get().hasPermission2(person, Jenkins.ADMINISTER)
                    : owner.getParent().hasPermission2(person, Item.CANCEL);
        }
    }

    private static final class Execution extends ShortExecution {
        @Serial
        private static final long serialVersionUID = 1L;

        private final CancelStep step;

        /** Not repeatable: by then another run may be going on. */
        Execution(StepContext context, CancelStep step) {
            super(context, false);
            this.step = step;
        }

        @Override
        Object perform(StepScope scope) throws IOException, InterruptedException {
            return step.cancel(scope);
        }
    }

    @Extension
    public static final class DescriptorImpl extends BaseDescriptor {
        public DescriptorImpl() {
            super("stackorderCancel", "stop a run gracefully", false);
        }
    }
}
