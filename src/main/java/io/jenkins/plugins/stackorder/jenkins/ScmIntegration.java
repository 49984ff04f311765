package io.jenkins.plugins.stackorder.jenkins;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.EnvVars;
import hudson.ExtensionList;
import hudson.ExtensionPoint;
import hudson.FilePath;
import hudson.model.Item;
import hudson.model.Run;
import hudson.model.TaskListener;
import io.jenkins.plugins.stackorder.config.OutputSharing;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.lifecycle.ApplyAuthorization;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Connects Jenkins to a code host, such as GitHub, whose pull requests decide what the builds of its projects may do.
 */
@Restricted(NoExternalUse.class)
public abstract class ScmIntegration implements ExtensionPoint {
    /**
     * A build of one of its repositories. Whoever can push a branch has written the build's script.
     *
     * @param repo as the project is configured, whatever the checkout says
     */
    public record ScmBuild(ScmIntegration integration, String repo, Trigger trigger, boolean fork) {
        /** @param named a step's argument {@code repo} */
        public void requireRepo(@CheckForNull String named) throws IOException {
            if (named != null
                    && !StackorderConfiguration.get().store().names().key(named).equalsIgnoreCase(repo)) {
                throw new Refusal("This job builds " + repo + ", and cannot act on " + named + ". Leave repo out.");
            }
        }
    }

    public static Optional<ScmBuild> of(Run<?, ?> build) {
        return ExtensionList.lookup(ScmIntegration.class).stream()
                .flatMap(integration -> integration.identifyBuild(build).stream())
                .findFirst();
    }

    protected abstract Optional<ScmBuild> identifyBuild(Run<?, ?> build);

    /**
     * Begins the plan, apply or drift check that a build was started for.
     *
     * @throws NothingToDo if there is none
     */
    public abstract Worker begin(StepScope scope, ExecutionContext context) throws IOException, InterruptedException;

    /**
     * Begins a drift check whose results are recorded. Empty unless the build is of the default branch.
     *
     * @param keys as the user typed them, or none for all
     */
    public abstract Optional<Worker> checkDrift(StepScope scope, ExecutionContext context, List<String> keys)
            throws IOException, InterruptedException;

    /** Asks the code host whether an apply that a build has begun for a pull request is still authorized. */
    public abstract ApplyAuthorization currentAuthorization(
            Run<?, ?> build, RunOrigin origin, SourceCommit source, List<StackRecord> stacks) throws IOException;

    /** Asks the code host whether a login can write to the repository of a build. */
    public abstract boolean canWrite(Run<?, ?> build, String login) throws IOException;

    /** Fetches a commit into a build's checkout, with the credentials of {@code checkout scm}. A failure is only logged. */
    public abstract void fetch(Run<?, ?> build, String commit, FilePath checkout, EnvVars environment, TaskListener log)
            throws IOException, InterruptedException;

    /** Asks which repositories a build of a plain job has checked out, so that a renamed one keeps its records. */
    public abstract void identifyCheckouts(Run<?, ?> build, TaskListener log);

    /** Whether a build is of the one project that plans and applies its repository. */
    public abstract boolean serves(Run<?, ?> build);

    /** The one project that plans and applies a repository, regardless of the current user's permissions. */
    public abstract Optional<Item> servingProject(String repo);

    /**
     * All projects of this code host by repository name, ignoring case, regardless of the current user's permissions.
     */
    public abstract Map<String, List<Item>> projects();

    /** With whom these stacks share their outputs, as the default branch says. Empty if no project serves the repository. */
    public abstract Optional<Map<String, OutputSharing>> outputSharing(String repo, Set<String> keys)
            throws IOException;

    /**
     * Asks for a new plan of the pull request that a run belongs to.
     *
     * @return false if this host does not serve the repository
     */
    public abstract boolean replan(RunRecord run, String user) throws IOException;

    /** Where the user posts a stack's key to plan its fix, below the root of Jenkins. Empty if the user may not. */
    public abstract Optional<String> fixUrl(String repo);

    /** Where people read a pull request. Empty if this host does not serve the repository. */
    public abstract Optional<String> pullUrl(String repo, int pull);

    /** Called after a build has changed its pull request's records, so that the comment and checks are updated. */
    public abstract void notifyChanged(Run<?, ?> build);
}
