package io.jenkins.plugins.stackorder.jenkins.steps;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.Util;
import io.jenkins.plugins.stackorder.engine.LastApplied;
import io.jenkins.plugins.stackorder.engine.TextTable;
import io.jenkins.plugins.stackorder.jenkins.StepScope;
import io.jenkins.plugins.stackorder.jenkins.pages.ReadAccess;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.job.AgentTask;
import io.jenkins.plugins.stackorder.lifecycle.CrossRepoDependencies;
import io.jenkins.plugins.stackorder.run.SourceCommit;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.scan.Checkout;
import io.jenkins.plugins.stackorder.scan.GraphJson;
import io.jenkins.plugins.stackorder.scan.ResolvedSelection;
import io.jenkins.plugins.stackorder.scan.Selection;
import java.io.IOException;
import java.io.Serial;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.stream.Collectors;
import org.jenkinsci.plugins.workflow.steps.StepContext;
import org.jenkinsci.plugins.workflow.steps.StepExecution;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundConstructor;
import org.kohsuke.stapler.DataBoundSetter;

/** Finds the affected stacks and their order. It runs no tool and records nothing. */
@Restricted(NoExternalUse.class)
public final class ScanStep extends StacksStep {
    @Serial
    private static final long serialVersionUID = 1L;

    @CheckForNull
    private String base;

    private boolean all;
    private boolean graph;

    @DataBoundConstructor
    public ScanStep() {}

    @CheckForNull
    public String getBase() {
        return base;
    }

    @DataBoundSetter
    public void setBase(@CheckForNull String base) {
        this.base = Util.fixEmptyAndTrim(base);
    }

    public boolean isAll() {
        return all;
    }

    @DataBoundSetter
    public void setAll(boolean all) {
        this.all = all;
    }

    public boolean isGraph() {
        return graph;
    }

    @DataBoundSetter
    public void setGraph(boolean graph) {
        this.graph = graph;
    }

    @Override
    public StepExecution start(StepContext context) {
        return new Execution(context, this);
    }

    private static final class Execution extends ShortExecution {
        @Serial
        private static final long serialVersionUID = 1L;

        private final ScanStep step;

        Execution(StepContext context, ScanStep step) {
            super(context, true);
            this.step = step;
        }

        @Override
        Object perform(StepScope scope) throws IOException, InterruptedException {
            SourceCommit source = scope.source(step.getRepo());
            Selection selection = new SelectionArguments(step.base, step.all, step.keys()).selection(scope, source);
            LastApplied applied = scope.origin().trigger() == Trigger.MANUAL
                    ? LastApplied.of(scope.store().repo(source.repo()))
                    : LastApplied.edgesOf(scope.store().repo(source.repo()));
            ObjectNode report = scope.scans(source.repo())
                    .run(environment ->
                            new AffectedStacksTask(source.repo(), selection, applied, step.graph, environment));
            report.path("warnings").forEach(warning -> scope.print("Warning: " + warning.asText()));
            TextTable table = new TextTable("WAVE", "STACK", "REASONS", "ENVIRONMENT");
            for (JsonNode stack : report.path("affected")) {
                table.add(
                        stack.path("wave").asText(),
                        stack.path("key").asText(),
                        stack.path("reasons")
                                .valueStream()
                                .map(JsonNode::asText)
                                .collect(Collectors.joining(", ")),
                        stack.path("environment").asText());
            }
            scope.print(report.path("affected").isEmpty() ? "No stack is affected." : table.toString());
            List<String> keys = report.path("affected")
                    .valueStream()
                    .map(stack -> stack.path("key").asText())
                    .toList();
            SortedMap<String, SortedSet<String>> dependents = CrossRepoDependencies.dependents(
                    scope.store(),
                    source.repo(),
                    keys,
                    other -> TrustConfiguration.get().areRelated(source.repo(), other));
            report.put("external_count", CrossRepoDependencies.keys(dependents).size());
            dependents.keySet().retainAll(ReadAccess.visibleToAllUsers(scope.store(), dependents.keySet()));
            CrossRepoDependencies.keys(dependents).forEach(report.putArray("external")::add);
            return report.put("repo", source.repo()).put("sha", source.sha());
        }
    }

    record AffectedStacksTask(
            String repo, Selection selection, LastApplied applied, boolean graph, Map<String, String> environment)
            implements AgentTask<ObjectNode> {
        @Override
        public ObjectNode run(Path root) throws IOException {
            ResolvedSelection resolved =
                    applied.resolve(Checkout.open(root, repo).withEnvironment(environment), selection);
            resolved.resolution().requireAcyclic();
            ObjectNode report = GraphJson.resolution(resolved);
            return graph ? report.set("graph", GraphJson.graph(resolved.scan().graph())) : report;
        }

        @Override
        public Class<ObjectNode> resultType() {
            return ObjectNode.class;
        }
    }

    @Extension
    public static final class DescriptorImpl extends BaseDescriptor {
        public DescriptorImpl() {
            super("stackorderScan", "find the affected stacks", true);
        }
    }
}
