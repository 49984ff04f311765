package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.job.JobCredentials;
import io.jenkins.plugins.stackorder.job.ScanCredentials;
import io.jenkins.plugins.stackorder.lifecycle.ApplyRequest;
import io.jenkins.plugins.stackorder.lifecycle.ApplyScope;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackSpec;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Enforces the rules of environments: which approvals an apply needs, on which agents it may run, and with which
 * credentials.
 */
@Restricted(NoExternalUse.class)
public interface EnvironmentGuard {
    /** No environment is protected, and jobs have only the credentials of whoever starts them. */
    EnvironmentGuard NONE = new EnvironmentGuard() {
        @Override
        public List<ApprovalCheckpoint> checkpointsFor(ApplyRequest request, ApplyScope scope) {
            return List.of();
        }

        @Override
        public boolean mayRunOn(String agent) {
            return agent.isEmpty();
        }

        @Override
        public Optional<Lease> issueCredentials(RunRecord run, StackRecord stack, String folder) {
            return Optional.empty();
        }
    };

    /** @param renewAt when to ask again, if the job is still running */
    record Lease(JobCredentials secrets, Instant renewAt) {}

    /**
     * The checkpoints of an apply that has met its preconditions.
     *
     * @throws Refusal if it may not begin
     */
    List<ApprovalCheckpoint> checkpointsFor(ApplyRequest request, ApplyScope scope) throws IOException;

    /**
     * Whether this worker may apply stacks that require this agent label. An empty label stands for stacks that require
     * none.
     */
    boolean mayRunOn(String agent);

    /**
     * Asked before every job is launched, and again when its lease is due.
     *
     * @param folder where the job will find the files
     * @throws DiagnosticException if the job may not run, or its credentials cannot be had
     */
    Optional<Lease> issueCredentials(RunRecord run, StackRecord stack, String folder) throws IOException;

    /** Whether this build, outside a pull request, may apply only the plans that it has made itself. */
    default boolean appliesOnlyOwnPlans(String repo) {
        return false;
    }

    /** Says whose credentials a stack's plan would get, without issuing any. Equal texts mean the same identity. */
    default String planIdentity(SourceCommit source, RunOrigin origin, StackSpec stack) {
        return "";
    }

    /**
     * Globs of the secrets that a run which applies nothing may look up. Code that nobody has reviewed gets only those
     * that an administrator has allowed.
     */
    default List<String> secretsAllowedInPlans(String repo, RunOrigin origin) {
        return origin.pull() > 0 ? List.of() : List.of("**");
    }

    /** Whether the stacks of another repository count as dependents of this one's. */
    default boolean areRelated(String repo, String other) {
        return true;
    }

    /**
     * A stack's plan credentials, for code that a scan runs for it. Empty if this worker gets none.
     *
     * @param folder where that code will find the files
     */
    default Optional<JobCredentials> issueScanCredentials(
            SourceCommit source, RunOrigin origin, ScanCredentials.Request request, String folder) throws IOException {
        return Optional.empty();
    }
}
