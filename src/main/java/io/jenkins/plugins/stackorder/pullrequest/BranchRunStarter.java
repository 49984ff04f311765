package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.engine.Engine;
import io.jenkins.plugins.stackorder.engine.ExecutionContext;
import io.jenkins.plugins.stackorder.engine.PlanRequest;
import io.jenkins.plugins.stackorder.engine.Worker;
import io.jenkins.plugins.stackorder.graph.AffectedStack;
import io.jenkins.plugins.stackorder.graph.AffectedStacks;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Relations;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.plan.PlanOptions;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.Store;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Begins a run that plans stacks of the default branch, or checks them for drift. */
final class BranchRunStarter {
    private final RepositoryContext repoContext;
    private final RepositoryClient client;
    private final BuildInfo build;
    private final DefaultBranchPolicy policy;

    /** @param build of the default branch */
    BranchRunStarter(RepositoryContext repoContext, RepositoryClient client, BuildInfo build) throws IOException {
        if (build.commits().isEmpty()) {
            throw new Refusal("Jenkins has not recorded which commit this build is of.");
        }
        this.repoContext = repoContext;
        this.client = client;
        this.build = build;
        this.policy = DefaultBranchPolicy.at(
                repoContext.commits(client),
                client.defaultBranch(),
                build.commits().get(0));
    }

    Graph graph() {
        return policy.graph();
    }

    /** @param keys those that the commit does not have are ignored */
    Worker begin(
            Mode mode, Trigger trigger, String actor, Collection<String> keys, Store store, ExecutionContext context)
            throws IOException, InterruptedException {
        Set<String> known =
                keys.stream().map(graph()::keyFor).filter(graph()::has).collect(Collectors.toSet());
        AffectedStacks affectedStacks = new AffectedStacks(graph());
        affectedStacks.limitTo(known);
        Resolution resolution = affectedStacks.resolution();
        resolution.requireAcyclic();
        List<PlanRequest.Item> items = resolution.affected().stream()
                .map(affected -> item(affected, graph().stack(affected.key())))
                .toList();
        if (mode == Mode.PLAN
                && graph().stacks().stream()
                        .anyMatch(stack -> !stack.instance().moved().isEmpty())) {
            items = new MoveItems(
                            repoContext.repo(),
                            repoContext.commits(client),
                            client.firstParent(policy.commit()).stream().toList(),
                            graph())
                    .addTo(items, graph(), BranchRunStarter::item);
        }
        PlanRequest request = new PlanRequest(
                new SourceCommit(repoContext.repo().name(), policy.commit(), ""),
                policy.runPolicy(repoContext.commits(client), repoContext.repo()),
                items,
                List.of(),
                List.of(),
                "",
                known,
                false,
                Map.of());
        return new Engine(
                        store,
                        context,
                        new RunOrigin(actor, build.id(), trigger, 0),
                        repoContext.repo().name())
                .plan(mode, request);
    }

    private static PlanRequest.Item item(AffectedStack affected, Stack stack) {
        return new PlanRequest.Item(
                affected,
                stack.stateId(),
                stack.settings().environment(),
                stack.settings().planOutput(),
                "",
                Relations.NONE,
                PlanOptions.NONE);
    }
}
