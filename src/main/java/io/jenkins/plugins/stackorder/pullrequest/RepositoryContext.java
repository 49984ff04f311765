package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.lifecycle.RunLifecycle;
import io.jenkins.plugins.stackorder.ownership.OwnershipIndex;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.pullrequest.changes.CommitCache;
import io.jenkins.plugins.stackorder.pullrequest.changes.Commits;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.changes.PullRequestChanges;
import io.jenkins.plugins.stackorder.pullrequest.command.Verb;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.outbox.Outbox;
import io.jenkins.plugins.stackorder.pullrequest.outbox.PendingWrite;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PlanAttempt;
import io.jenkins.plugins.stackorder.pullrequest.record.PlanHistories;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestRecord;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestStore;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.scan.GraphJson;
import io.jenkins.plugins.stackorder.store.BestEffort;
import io.jenkins.plugins.stackorder.store.Graphs;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.time.Clock;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The stores, the outbox and the cache that all work on one repository's pull requests shares. */
@Restricted(NoExternalUse.class)
public record RepositoryContext(
        RepoStore repo,
        PullRequestStore pullRequests,
        PlanHistories planHistories,
        Outbox outbox,
        CommitCache commitCache,
        RelatedRepositories relatedRepos,
        Clock clock) {
    private static final Logger LOGGER = Logger.getLogger(RepositoryContext.class.getName());

    /**
     * Reads a pull request from GitHub and stores it. It supersedes a plan of an earlier head, and a running plan of a closed pull request, unless that is a rollback.
     */
    PullRequestRecord refresh(RepositoryClient client, int number) throws IOException {
        synchronized (pullRequests) {
            PullRequestRecord pullRecord = pullRequests.savePull(client.pull(number));
            PlanAttempt attempt = pullRecord.lastAttempt();
            if (attempt != null
                    && !attempt.run().isEmpty()
                    && (!attempt.isOf(pullRecord.pull()) || isClosedWhilePlanning(pullRecord, attempt))) {
                new RunLifecycle(repo).supersede(attempt.run());
            }
            planHistories.recordPlans(PullRequestState.read(repo, pullRecord));
            return pullRecord;
        }
    }

    private boolean isClosedWhilePlanning(PullRequestRecord pullRecord, PlanAttempt attempt) throws IOException {
        return pullRecord.pull().state() == PullRequest.State.CLOSED
                && attempt.commit().isEmpty()
                && repo.runs().active().contains(attempt.run());
    }

    PullRequestState pullState(int number) throws IOException {
        return PullRequestState.read(repo, pullRequests.get(number));
    }

    /** The pull request's changes as the attempt's run planned them. */
    public PullRequestChanges changesOf(RepositoryClient client, PlanAttempt attempt) throws IOException {
        Map<String, String> managed =
                repo.runs().get(attempt.run()).spec().policy().replacedFiles();
        return attempt.commit().isEmpty()
                ? new PullRequestChanges(commits(client), attempt.head(), attempt.base(), List.of(), managed)
                : new PullRequestChanges(commits(client), attempt.commit(), attempt.commit(), List.of(), managed);
    }

    public Commits commits(RepositoryClient client) {
        return new Commits(client, commitCache, new OwnershipIndex(repo)::learntEdges);
    }

    /**
     * The default branch's policy. While its configuration is broken, the last valid one holds.
     *
     * @throws DiagnosticException if there never was a valid one
     */
    public DefaultBranchPolicy policy(RepositoryClient client) throws IOException {
        String branch = client.defaultBranch();
        String tip = client.branchHead(branch);
        try {
            DefaultBranchPolicy policy = DefaultBranchPolicy.at(commits(client), branch, tip);
            pullRequests.setValidCommit(tip);
            BestEffort.write(() -> {
                if (repo.graphs()
                        .current()
                        .filter(head -> head.sha().equals(tip) && head.rank() == Graphs.Rank.DEFAULT_BRANCH)
                        .isEmpty()) {
                    repo.graphs().put(tip, GraphJson.graph(policy.graph()), Graphs.Rank.DEFAULT_BRANCH);
                }
            });
            return policy;
        } catch (DiagnosticException e) {
            LOGGER.log(
                    Level.WARNING, () -> "The default branch of " + repo.name() + " is not valid: " + e.getMessage());
            repo.audit().append("stackorder", "config_invalid", repo.name(), Map.of("sha", tip));
            if (pullRequests.validCommit().isEmpty()) {
                throw new DiagnosticException("The policy cannot be read, as the configuration on " + branch
                        + " is not valid. Repair it there. " + e.getMessage());
            }
            return DefaultBranchPolicy.at(commits(client), branch, pullRequests.validCommit());
        }
    }

    /** For planning, which must also work for the change that repairs the default branch. */
    DefaultBranchPolicy policyOrDefaults(RepositoryClient client) throws IOException {
        try {
            return policy(client);
        } catch (DiagnosticException e) {
            return DefaultBranchPolicy.defaults(
                    commits(client), client.defaultBranch(), client.branchHead(client.defaultBranch()));
        }
    }

    void postComment(int pull, PendingWrite.Reply reply) throws IOException {
        outbox.post(pull, reply);
    }

    void react(int pull, long comment, String content) throws IOException {
        if (comment != 0) {
            outbox.post(pull, new PendingWrite.Reply(comment, content));
        }
    }

    /** @param comment the comment that asks for it, or 0 */
    public BuildRequest newBuildRequest(
            Verb verb, Trigger trigger, String actor, PullRequest pull, Collection<String> keys, long comment) {
        return new BuildRequest(
                UUID.randomUUID().toString(),
                verb,
                trigger,
                actor,
                pull.head(),
                List.copyOf(keys),
                "",
                "",
                comment,
                false,
                false,
                "",
                PlanOptions.NONE);
    }

    void audit(String actor, String action, int pull, Map<String, String> details) throws IOException {
        repo.audit().append(actor, action, repo.name() + "#" + pull, details);
    }
}
