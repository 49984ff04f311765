package io.jenkins.plugins.stackorder.kind.authored;

import io.jenkins.plugins.stackorder.config.RunPolicy;
import io.jenkins.plugins.stackorder.engine.StackFilter;
import io.jenkins.plugins.stackorder.engine.StackKind;
import io.jenkins.plugins.stackorder.graph.AffectedStacks;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.job.JobDriver;
import io.jenkins.plugins.stackorder.plan.Outputs;
import io.jenkins.plugins.stackorder.scan.ResolvedSelection;
import io.jenkins.plugins.stackorder.scan.ScanContext;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The stacks that are written as {@code stack.yaml}. */
@Restricted(NoExternalUse.class)
public final class AuthoredKind implements StackKind {
    static final StackKindData.Kind KIND = new StackKindData.Kind("authored", Set.of());

    public static boolean isAuthored(StackKindData kindData) {
        return kindData.kind().name().equals(KIND.name());
    }

    @Override
    public StackKindData.Kind kind() {
        return KIND;
    }

    @Override
    public Found find(ScanContext context) {
        // Nothing else of this package is loaded for a repository without a managed config or a runfile.
        return context.files().keySet().stream().anyMatch(AuthoredFileNames::isConfigOrRunfile)
                ? new AuthoredStackScanner(context).scan()
                : Found.NOTHING;
    }

    @Override
    public boolean reads(String path) {
        return AuthoredFileNames.isConfigOrRunfile(path) || AuthoredFileNames.isStackFile(path);
    }

    @Override
    public Set<String> mayRead(Graph graph, Collection<String> paths) {
        return PossiblyAffectedStacks.stacksThatMayRead(graph, paths);
    }

    @Override
    public boolean addUnseenDependents(Graph graph, AffectedStacks affectedStacks) {
        return PossiblyAffectedStacks.addDependents(graph, affectedStacks);
    }

    /** An operation that is run by hand uses the state of all operations. */
    @Override
    public String stateOwner(String key) {
        return key.replaceFirst("(:(?:[^:]*?\\.)??operations)\\..*", "$1");
    }

    @Override
    public JobDriver driver(StackKindData kindData) {
        return new AuthoredDriver();
    }

    /** The stacks of operations are planned with {@code -target}. */
    @Override
    public boolean isTargeted(StackKindData kindData) {
        return owner(kindData).isPresent();
    }

    @Override
    public Optional<String> owner(StackKindData kindData) {
        return AuthoredStackData.of(kindData).map(AuthoredStackData::owner).filter(key -> !key.isEmpty());
    }

    @Override
    public Optional<Outputs> mockOutputs(StackKindData kindData) {
        return AuthoredStackData.of(kindData)
                .map(AuthoredStackData::jobData)
                .map(AuthoredStackData.JobData::mocks)
                .filter(outputs -> !outputs.values().isEmpty());
    }

    @Override
    public Narrowed narrow(ResolvedSelection selected, StackFilter filter) {
        return filter.optionsOf(KIND, TagFilter.class).orElse(TagFilter.NONE).narrow(selected);
    }

    @Override
    public Map<String, String> jobVariables(RunPolicy policy, String key) {
        return policy.plannedParts(key)
                .map(components -> Map.of(AuthoredDriver.COMPONENTS, String.join(",", components)))
                .orElse(Map.of());
    }
}
