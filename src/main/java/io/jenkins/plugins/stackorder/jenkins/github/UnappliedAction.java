package io.jenkins.plugins.stackorder.jenkins.github;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import edu.umd.cs.findbugs.annotations.NonNull;
import hudson.Util;
import hudson.model.Action;
import hudson.model.Failure;
import hudson.model.Item;
import hudson.model.User;
import hudson.security.ACL;
import hudson.security.ACLContext;
import io.jenkins.plugins.stackorder.engine.RunText;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.pullrequest.BranchApplies;
import io.jenkins.plugins.stackorder.pullrequest.host.FailureKind;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import jenkins.model.TransientActionFactory;
import jenkins.scm.api.metadata.PrimaryInstanceMetadataAction;
import org.jenkinsci.plugins.variant.OptionalExtension;
import org.jenkinsci.plugins.workflow.job.WorkflowJob;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.HttpResponse;
import org.kohsuke.stapler.HttpResponses;
import org.kohsuke.stapler.QueryParameter;
import org.kohsuke.stapler.StaplerProxy;
import org.kohsuke.stapler.verb.POST;

/**
 * The page on the default branch's Jenkins job that plans and applies unapplied stacks, such as those of a direct push.
 */
@Restricted(NoExternalUse.class)
public final class UnappliedAction implements Action, StaplerProxy {
    static final String URL = "stackorder-unapplied";

    private interface Request {
        void make(BranchApplies applies, String login) throws IOException;
    }

    private final WorkflowJob job;

    private UnappliedAction(WorkflowJob job) {
        this.job = job;
    }

    private Optional<RepositoryPoller> poller() {
        return job.getAction(PrimaryInstanceMetadataAction.class) == null
                ? Optional.empty()
                : RepositoryPollers.get().serving(job);
    }

    @CheckForNull
    @Override
    public Object getTarget() {
        return poller().isPresent() ? this : null;
    }

    @CheckForNull
    @Override
    public String getIconFileName() {
        return poller().isPresent() ? "symbol-git-commit-outline plugin-ionicons-api" : null;
    }

    @Override
    public String getDisplayName() {
        return "Unapplied stacks";
    }

    @Override
    public String getUrlName() {
        return URL;
    }

    public WorkflowJob getJob() {
        return job;
    }

    public BranchApplies.Status status() throws IOException {
        return poller().orElseThrow(HttpResponses::notFound)
                .service()
                .branchApplies()
                .status();
    }

    public String result(RunRecord run) {
        return RunText.result(run);
    }

    public boolean mayRequest() {
        return job.hasPermission(Item.BUILD) && User.current() != null;
    }

    @POST
    public HttpResponse doPlan() {
        return submit(BranchApplies::plan);
    }

    /** @param key a drifted or unapplied stack */
    @POST
    public HttpResponse doFix(@QueryParameter String key) {
        return submit((applies, login) -> applies.planFix(login, Util.fixNull(key)));
    }

    /** @param run the one whose plans the user has reviewed */
    @POST
    public HttpResponse doApply(@QueryParameter String run) {
        return submit((applies, login) -> applies.apply(Util.fixNull(run), login));
    }

    private HttpResponse submit(Request request) {
        job.checkPermission(Item.BUILD);
        User user = User.current();
        if (user == null) {
            throw new Failure("Only a user who is logged in can ask for this. Log in.");
        }
        RepositoryPoller poller = poller().orElseThrow(HttpResponses::notFound);
        try (ACLContext system = ACL.as2(ACL.SYSTEM2)) {
            Objects.requireNonNull(system);
            request.make(
                    poller.service().branchApplies(), TrustConfiguration.get().login(user.getId()));
            poller.service().onRecordsChanged(0);
        } catch (DiagnosticException e) {
            throw new Failure(e.getMessage(), true);
        } catch (IOException e) {
            throw new Failure("Nothing was started, as something could not be read (" + FailureKind.describe(e)
                    + "). Ask again.");
        }
        return HttpResponses.redirectToDot();
    }

    @OptionalExtension(requirePlugins = GitHubIntegration.PLUGIN)
    public static final class Factory extends TransientActionFactory<WorkflowJob> {
        @Override
        public Class<WorkflowJob> type() {
            return WorkflowJob.class;
        }

        @Override
        public Class<UnappliedAction> actionType() {
            return UnappliedAction.class;
        }

        @NonNull
        @Override
        public Collection<UnappliedAction> createFor(@NonNull WorkflowJob job) {
            return List.of(new UnappliedAction(job));
        }
    }
}
