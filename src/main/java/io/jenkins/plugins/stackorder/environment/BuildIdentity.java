package io.jenkins.plugins.stackorder.environment;

import io.jenkins.plugins.stackorder.lifecycle.ApplyAuthorization;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** What the controller itself knows of the build that a worker runs in. None of it comes from a Jenkinsfile. */
@Restricted(NoExternalUse.class)
public interface BuildIdentity {
    /** As in a run's {@link RunOrigin}. */
    String build();

    String job();

    /** The repository of the Jenkins job's own source, if it has one that names it. */
    Optional<String> repository();

    /** The branch that the code is from, or empty if that is not known. */
    String branch();

    /** Whether the code is from a fork. */
    boolean isFromFork();

    /** Whether its script may differ from that of its Jenkins job, as in a replay or a restart. */
    boolean isReplayed();

    /** Whether the step can leave a run for a later step on another agent. */
    boolean canSwitchAgent();

    /** Whether its agent has the label, and was defined by an administrator. */
    boolean isOnAgentWithLabel(String label);

    boolean isOnReservedAgent();

    /** A mistake in the stored settings that could leave the repository less protected than was meant. */
    Optional<String> settingsError(String repo);

    /** Whether the stacks of another repository count as dependents of this one's. */
    boolean areRelated(String repo, String other);

    /** Asks GitHub now whether the apply may go on. */
    ApplyAuthorization currentAuthorization(RunOrigin origin, SourceCommit source, List<StackRecord> stacks)
            throws IOException;

    /** For naming approvers, and never for counting them: it includes those known only by their login on GitHub. */
    Optional<JenkinsUser> user(String id);

    /** Empty if there is no such user any more, or if the user may no longer approve. */
    Optional<JenkinsUser> approver(String id);

    GitHubLogins logins();
}
