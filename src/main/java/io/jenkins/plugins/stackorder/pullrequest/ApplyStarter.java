package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.lifecycle.ApplyRequest;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.lifecycle.RefusalReason;
import io.jenkins.plugins.stackorder.lifecycle.RefusedApplies;
import io.jenkins.plugins.stackorder.lifecycle.Remedy;
import io.jenkins.plugins.stackorder.pullrequest.authorization.ApplyAuthorizer;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildLink;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.pullrequest.report.Replies;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;

/**
 * Starts the apply run of an accepted build request. It checks the preconditions again, as a build can wait long for an
 * agent.
 */
final class ApplyStarter {
    private final RepositoryContext repoContext;
    private final RepositoryClient client;
    private final BuildInfo build;
    private final PullRequestState pullState;
    private final BuildRequest buildRequest;

    ApplyStarter(
            RepositoryContext repoContext,
            RepositoryClient client,
            BuildInfo build,
            PullRequestState pullState,
            BuildRequest buildRequest) {
        this.repoContext = repoContext;
        this.client = client;
        this.build = build;
        this.pullState = pullState;
        this.buildRequest = buildRequest;
    }

    Worker begin(Store store, ExecutionContext context) throws IOException, InterruptedException {
        int number = build.pull();
        try {
            String commit = buildRequest.commit().isEmpty() ? buildRequest.head() : buildRequest.commit();
            // After a merge the script may come from a later commit of the default branch, which is as trusted.
            boolean same = buildRequest.commit().isEmpty()
                    ? build.isOf(commit)
                    : build.commits().indexOf(commit) == 0;
            if (!same || !pullState.pull().head().equals(buildRequest.head())) {
                throw new Refusal("The apply was granted for commit " + commit.substring(0, 7)
                        + ", and the branch has moved since. Review the new plan, then ask again.");
            }
            ApplyAuthorizer authorizer =
                    new ApplyAuthorizer(repoContext, client, pullState, repoContext.policy(client));
            if (!pullState.latestRun().map(RunRecord::id).orElse("").equals(buildRequest.reviewedRun())) {
                authorizer.addRefusal(
                        RefusalReason.Layer.PLANS,
                        "The plans were replaced after the apply was granted. Review the new ones, then ask again.",
                        Remedy.Kind.ASK_AGAIN);
            }
            ApplyRequest request = authorizer.applyRequest(
                    buildRequest,
                    new SourceCommit(repoContext.repo().name(), commit, "", build.mergedBase()),
                    build.id());
            Worker worker = new Engine(
                            store, context, request.origin(), repoContext.repo().name())
                    .apply(request, null);
            boolean withdrawn = repoContext.repo().exclusively(() -> {
                boolean gone = repoContext
                        .pullRequests()
                        .get(number)
                        .buildRequest(buildRequest.id())
                        .isEmpty();
                repoContext
                        .pullRequests()
                        .update(
                                number,
                                pullRecord -> pullRecord
                                        .without(buildRequest)
                                        .with(new BuildLink(worker.run().id(), build.url())));
                return gone;
            });
            if (withdrawn) {
                worker.interrupt("a comment");
            }
            repoContext.react(number, buildRequest.comment(), "rocket");
            return worker;
        } catch (DiagnosticException e) {
            repoContext.pullRequests().removeBuildRequest(number, buildRequest.id());
            pullState
                    .latestRun()
                    .map(RunRecord::spec)
                    .ifPresent(basis -> RefusedApplies.record(
                            repoContext.repo(),
                            basis.source(),
                            basis.planRun(),
                            new RunOrigin(buildRequest.actor(), build.id(), buildRequest.trigger(), number),
                            e.getMessage()));
            repoContext.postComment(
                    number,
                    e instanceof Refusal refusal && !refusal.reasons().isEmpty()
                            ? Replies.refusal(buildRequest.id(), refusal.reasons())
                            : Replies.plain(buildRequest.id(), "Nothing was applied.", e.getMessage()));
            throw e;
        }
    }
}
