package io.jenkins.plugins.stackorder.engine;

import io.jenkins.plugins.stackorder.config.StackPatterns;
import io.jenkins.plugins.stackorder.graph.AffectedStacks;
import io.jenkins.plugins.stackorder.graph.Graph;
import io.jenkins.plugins.stackorder.graph.Resolution;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.graph.StackKindData;
import io.jenkins.plugins.stackorder.scan.ResolvedSelection;
import io.jenkins.plugins.stackorder.scan.Selection;
import io.jenkins.plugins.stackorder.support.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The user's options that narrow a selection. It is sent to the job host as JSON.
 *
 * @param options each kind's options as JSON, by the kind's name
 * @param environments those whose stacks are kept; none means all
 */
@Restricted(NoExternalUse.class)
public record StackFilter(Map<String, String> options, List<String> environments) {
    public static final StackFilter NONE = new StackFilter(Map.of(), List.of());

    public static StackFilter of(StackKindData.Kind kind, Record options) {
        return new StackFilter(
                Map.of(kind.name(), Json.MAPPER.valueToTree(options).toString()), List.of());
    }

    public StackFilter inEnvironments(List<String> names) {
        return new StackFilter(options, List.copyOf(names));
    }

    /** @throws DiagnosticException if no stack of the repository, or none that was named, is in an environment */
    ResolvedSelection keepEnvironments(ResolvedSelection selected, Selection selection) {
        if (environments.isEmpty()) {
            return selected;
        }
        Graph graph = selected.scan().graph();
        Resolution resolution = selected.resolution();
        boolean named = selection instanceof Selection.Named;
        Stream<Stack> candidates = named
                ? resolution.affected().stream().map(affected -> graph.stack(affected.key()))
                : graph.stacks().stream();
        Set<String> keys = StackPatterns.inEnvironments(
                candidates.collect(
                        Collectors.toMap(Stack::key, stack -> stack.settings().environment())),
                environments,
                named ? "named stack" : "stack");
        AffectedStacks kept = new AffectedStacks(graph);
        resolution.affected().stream()
                .filter(affected -> keys.contains(affected.key()))
                .forEach(kept::addAffected);
        resolution.removed().forEach(kept::markRemoved);
        resolution.warnings().stream().skip(graph.warnings().size()).forEach(kept::warn);
        return new ResolvedSelection(selected.scan(), kept.resolution());
    }

    public <T extends Record> Optional<T> optionsOf(StackKindData.Kind kind, Class<T> type) {
        return Optional.ofNullable(options.get(kind.name())).map(json -> Json.parse(json, type));
    }
}
