package io.jenkins.plugins.stackorder.lookahead;

import com.fasterxml.jackson.databind.node.NullNode;
import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import io.jenkins.plugins.stackorder.plan.Outputs;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Lays the changed outputs of a workspace over what one {@code tfe_outputs} block reads. A sensitive one is unknown.
 *
 * @param definitions the block, then those that override it
 * @param producers by the block's {@code workspace} argument, as its instances evaluate it
 */
record TfeOutputsOverride(String address, List<Block> definitions, Map<String, PlannedUpstream> producers) {
    static List<TfeOutputsOverride> of(List<HclFile> files, List<StateRead> reads, List<PlannedUpstream> upstreams) {
        Map<String, TfeOutputsOverride> overrides = new TreeMap<>();
        for (StateRead read : reads) {
            upstreams.stream()
                    .filter(upstream -> read.backend().equals("data." + StateRead.TFE_OUTPUTS)
                            && upstream.key().equals(read.target()))
                    .forEach(upstream -> overrides
                            .computeIfAbsent(
                                    read.backend() + "." + read.name(),
                                    address -> new TfeOutputsOverride(
                                            address,
                                            SharedOutputsOverride.definitions(files, address),
                                            new TreeMap<>()))
                            .producers()
                            .put(read.config().get("workspace"), upstream));
        }
        return overrides.values().stream()
                .filter(override -> !override.definitions().isEmpty())
                .toList();
    }

    /** To merge the whole block would make all of it sensitive, as {@code values} is. */
    String local() {
        String instance = "{id = state.id, organization = state.organization, workspace = state.workspace, "
                + overlaid("values", true) + ", " + overlaid("nonsensitive_values", false) + "}";
        return GeneratedNames.declare(
                GeneratedNames.localFor(address),
                RemoteStateOverride.eachInstance(address, definitions, instance, "can(state.workspace)"));
    }

    private String overlaid(String attribute, boolean withSensitive) {
        StringJoiner numbers = new StringJoiner(", ", "{", "}");
        List<String> overlays = new ArrayList<>(List.of("{}"));
        List<String> changed = new ArrayList<>(List.of("[]"));
        producers.forEach((workspace, upstream) -> {
            numbers.add(HclLiterals.string(workspace) + " = " + overlays.size());
            StringJoiner entries = new StringJoiner(", ", "{", "}");
            upstream.outputs().values().forEach((name, output) -> {
                if (upstream.changed().contains(name) && (withSensitive || !output.sensitive())) {
                    entries.add(HclLiterals.string(name) + " = " + literal(output));
                }
            });
            overlays.add(entries.toString());
            changed.add(
                    upstream.changed().stream().map(HclLiterals::string).collect(Collectors.joining(", ", "[", "]")));
        });
        // What changes is first taken out, as it may be gone, or sensitive from now on.
        return ("%1$s = merge({for name, value in state.%1$s : name => value if !contains([%4$s][%3$s], name)},"
                        + " [%2$s][%3$s])")
                .formatted(
                        attribute,
                        String.join(", ", overlays),
                        "lookup(" + numbers + ", state.workspace, 0)",
                        String.join(", ", changed));
    }

    /** The provider gets JSON with no types, so it never gives a set. */
    private static String literal(Outputs.Output output) {
        return output.sensitive()
                ? GeneratedNames.UNKNOWN
                : HclLiterals.of(
                        output.value(),
                        output.unknown(),
                        output.whollyKnown() ? NullNode.getInstance() : output.type());
    }
}
