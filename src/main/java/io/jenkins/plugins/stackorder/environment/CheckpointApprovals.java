package io.jenkins.plugins.stackorder.environment;

import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.RunLifecycle;
import io.jenkins.plugins.stackorder.redact.Redactor;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SequenceEntry;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Excerpt;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** People's decisions on the checkpoints of one repository's applies. */
@Restricted(NoExternalUse.class)
public final class CheckpointApprovals {
    private static final int COMMENT_LIMIT = 1000;

    private final RepoStore repo;
    private final Function<String, Optional<Environment>> environments;

    public CheckpointApprovals(RepoStore repo, RepositoryRules rules) {
        this.repo = repo;
        this.environments = rules::environment;
    }

    /** For a repository without environments, where only the approvals of deployments' stages wait. */
    public CheckpointApprovals(RepoStore repo) {
        this.repo = repo;
        this.environments = name -> Optional.empty();
    }

    /** The checkpoint with its environment's present approvers, who are the ones that count. */
    public ApprovalCheckpoint withCurrentApprovers(
            ApprovalCheckpoint checkpoint, Function<String, Optional<JenkinsUser>> users) {
        return environments
                .apply(checkpoint.environment())
                .filter(environment ->
                        environment.requiredApprovals() > 0 && checkpoint.state() == ApprovalCheckpoint.State.WAITING)
                .map(environment -> checkpoint.withEligible(environment.eligible(checkpoint.interested(), users)))
                .orElse(checkpoint);
    }

    /**
     * Why a user cannot approve or reject now, if there is a reason. An approver may always reject their own change.
     * It does not ask GitHub, so {@link #decide} can still refuse.
     */
    public Optional<String> whyCannotDecide(
            RunRecord run, ApprovalCheckpoint checkpoint, JenkinsUser user, boolean approve) {
        String name = checkpoint.environment();
        if (run.status().isOver()
                || run.interrupted()
                || checkpoint.state() != ApprovalCheckpoint.State.WAITING
                || checkpoint.isOverdue(Instant.now())) {
            return Optional.of("The apply to " + name + " no longer waits for a decision.");
        }
        SequenceEntry.Approval stageApproval = checkpoint.sequenceApproval();
        Optional<Environment> environment = stageApproval == null
                ? environments.apply(name).filter(found -> user.isInUsersOrGroups(found.approvers()))
                : Optional.empty();
        if (stageApproval == null
                ? environment.isEmpty()
                : !(stageApproval.approvers().isEmpty() || user.isInUsersOrGroups(stageApproval.approvers()))) {
            return Optional.of(user.id() + " is not an approver of " + name + ".");
        }
        if (approve
                && environment
                        .map(found -> !found.acceptsApprovalBy(user, checkpoint))
                        .orElseGet(() -> user.hasIdOrLoginIn(checkpoint.interested()))) {
            return Optional.of(user.id() + " wrote this change or asked for its apply. Another approver of " + name
                    + " must approve it.");
        }
        return approve && checkpoint.approvers().stream().anyMatch(user.id()::equalsIgnoreCase)
                ? Optional.of(user.id() + " has approved already.")
                : Optional.empty();
    }

    private boolean needsLogins(RunRecord run, ApprovalCheckpoint checkpoint) {
        return checkpoint.sequenceApproval() == null
                ? environments
                        .apply(checkpoint.environment())
                        .filter(environment ->
                                environment.needsLogins(run.spec().origin()))
                        .isPresent()
                : !checkpoint.interested().isEmpty();
    }

    /** Why a user cannot be told apart from the authors of a change, if that is so. */
    static Optional<String> whyLoginIsUnknown(String id, GitHubLogins logins) {
        String fix = "an administrator to list " + id
                + " under Manage Jenkins > System > Stackorder environments > GitHub logins.";
        try {
            return logins.isKnown(id)
                    ? Optional.empty()
                    : Optional.of("The GitHub login of " + id + " is not known, so this could be their own change. Ask "
                            + fix);
        } catch (IOException e) {
            return Optional.of("GitHub could not be asked whether " + id
                    + " is a login with write access. Try again, or ask " + fix);
        }
    }

    /**
     * A decision holds for one run, and so for one commit and one set of plans.
     *
     * @throws Refusal if it does not count
     */
    public ApprovalCheckpoint decide(
            String runId, String environment, JenkinsUser user, GitHubLogins logins, boolean approve, String comment)
            throws IOException {
        String note = Excerpt.of(
                        new Redactor(List.of())
                                .redact(comment.replaceAll("[\\p{Cc}\\s]+", " ").strip()),
                        COMMENT_LIMIT)
                .text();
        // Before the lock, so that a slow GitHub does not hold up the repository's runs.
        RunRecord before = repo.runs().get(runId);
        Optional<String> unknownLogin = approve && needsLogins(before, find(before, environment))
                ? whyLoginIsUnknown(user.id(), logins)
                : Optional.empty();
        return repo.exclusively(() -> {
            RunRecord run = repo.runs().get(runId);
            ApprovalCheckpoint checkpoint = find(run, environment);
            Optional<String> reason =
                    whyCannotDecide(run, checkpoint, user, approve).or(() -> unknownLogin);
            repo.audit()
                    .append(
                            user.id(),
                            reason.isPresent()
                                    ? "decision_refused"
                                    : approve ? "environment_approved" : "environment_rejected",
                            repo.name(),
                            Map.of(
                                    "run",
                                    runId,
                                    "sha",
                                    run.spec().source().sha(),
                                    "environment",
                                    checkpoint.environment(),
                                    "stacks",
                                    String.join(", ", checkpoint.stacks()),
                                    "reason",
                                    reason.orElse(note)));
            if (reason.isPresent()) {
                throw new Refusal(reason.get());
            }
            ApprovalCheckpoint decided =
                    checkpoint.with(new ApprovalCheckpoint.Decision(user.id(), approve, note, Instant.now()));
            return find(new RunLifecycle(repo).update(runId, current -> current.with(decided)), environment);
        });
    }

    private static ApprovalCheckpoint find(RunRecord run, String environment) {
        return run.checkpoints().stream()
                .filter(checkpoint -> checkpoint.environment().equalsIgnoreCase(environment))
                .findFirst()
                .orElseThrow(() -> new Refusal("Run " + run.id() + " applies nothing to \"" + environment + "\"."));
    }
}
