package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PlanAttempt;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.Trigger;
import java.io.IOException;
import java.util.List;

/** Plans an open pull request again once the default branch has outdated its plan, or the locks that it waited for are free. */
final class OutdatedPlans {
    private final RepositoryContext repoContext;

    OutdatedPlans(RepositoryContext repoContext) {
        this.repoContext = repoContext;
    }

    /**
     * Compares a pull request with a commit of the default branch. It records which of its plans are outdated, and the
     * settings that its merge gate follows.
     */
    void markOutdated(RepositoryClient client, int number, String tip) throws IOException {
        PullRequestState pullState = repoContext.pullState(number);
        PlanAttempt attempt = pullState.pullRecord().currentAttempt().orElse(null);
        if (attempt == null || pullState.lastPlanRun() == null || pullState.rollsBack()) {
            return;
        }
        PlanAttempt.Outdated outdated = PlanAttempt.Outdated.at(
                tip,
                attempt.base().equals(tip)
                        ? List.of()
                        : repoContext
                                .changesOf(client, attempt)
                                .outdatedAt(
                                        tip,
                                        pullState.stacks().stream()
                                                .map(StackRecord::key)
                                                .toList()));
        PlanAttempt next = attempt.with(outdated)
                .with(attempt.base().equals(tip) ? attempt.rules() : presentRules(client, number, attempt));
        repoContext
                .pullRequests()
                .update(number, known -> attempt.equals(known.lastAttempt()) ? known.with(next) : known);
    }

    private PlanAttempt.Rules presentRules(RepositoryClient client, int number, PlanAttempt attempt)
            throws IOException {
        PlanAttempt.Rules present = attempt.rules()
                .following(repoContext.policyOrDefaults(client).config().pullRequests());
        // Its own merge may be what changed them, and that is applied by the rules that it was merged under.
        return present.equals(attempt.rules())
                        || repoContext.refresh(client, number).pull().open()
                ? present
                : attempt.rules();
    }

    /**
     * Requests one plan for each cause, so a build that fails or brings no newer base is not repeated. It makes no
     * request to GitHub.
     */
    void requestPlanIfDue(PullRequestState pullState) throws IOException {
        PullRequest pull = pullState.pull();
        PlanAttempt attempt = pullState.pullRecord().currentAttempt().orElse(null);
        if (!pull.open() || attempt == null || pullState.lastPlanRun() == null || pullState.rollsBack()) {
            return;
        }
        String waited = "waited-" + attempt.run();
        boolean locked = pullState.stacks().stream()
                .anyMatch(stack -> pullState.blockingLock(stack).isPresent());
        if (locked) {
            repoContext.pullRequests().update(pull.number(), known -> known.withDone(waited));
        }
        boolean outdated = !attempt.outdated().stacks().isEmpty();
        boolean due = outdated
                ? attempt.merging()
                : !locked
                        && pullState.pullRecord().doneOnce().contains(waited)
                        && pullState.stacks().stream().anyMatch(StackRecord::needsApply);
        String cause = outdated ? "moved-" + attempt.outdated().tip() + "-" + pull.head() : "freed-" + attempt.run();
        if (due && !pullState.running()) {
            BuildRequest buildRequest =
                    repoContext.newBuildRequest(Verb.PLAN, Trigger.PUSH, "stackorder", pull, List.of(), 0);
            repoContext
                    .pullRequests()
                    .update(
                            pull.number(),
                            known -> attempt.equals(known.lastAttempt())
                                            && known.buildRequests().isEmpty()
                                            && !known.doneOnce().contains(cause)
                                    ? known.with(buildRequest).withDone(cause)
                                    : known);
        }
    }
}
