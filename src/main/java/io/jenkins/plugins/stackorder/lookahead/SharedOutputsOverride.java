package io.jenkins.plugins.stackorder.lookahead;

import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * What replaces one {@code stackorder_outputs} block whose producer has outputs that are not known yet. The provider
 * serves the known ones, with their exact types. It may not return an unknown value, so a local lays those over them.
 *
 * @param address such as {@code data.stackorder_outputs.vpc}
 * @param definitions the block, then those that override it
 * @param producers by the block's {@code stack} argument, as its instances evaluate it
 */
record SharedOutputsOverride(String address, List<Block> definitions, Map<String, PlannedUpstream> producers) {
    static List<SharedOutputsOverride> of(List<HclFile> files, List<StateRead> reads, List<SharedUpstream> upstreams) {
        Map<String, SharedOutputsOverride> overrides = new TreeMap<>();
        for (StateRead read : reads) {
            for (SharedUpstream shared : upstreams) {
                if (read.shared()
                        && read.target().equals(shared.upstream().key())
                        && shared.upstream().hasUnknowns()) {
                    overrides
                            .computeIfAbsent(
                                    read.backend() + "." + read.name(),
                                    address -> new SharedOutputsOverride(
                                            address, definitions(files, address), new TreeMap<>()))
                            .producers()
                            .put(read.config().get("stack"), shared.upstream());
                }
            }
        }
        // A block inside a check block is not found here, and has no bearing on the plan.
        return overrides.values().stream()
                .filter(override -> !override.definitions().isEmpty())
                .toList();
    }

    static List<Block> definitions(List<HclFile> files, String address) {
        return files.stream()
                .flatMap(file -> ReferenceRewriter.readingBlocks(file.body()))
                .filter(block -> ReferenceRewriter.address(block).equals(address))
                .toList();
    }

    /** To merge or compare the whole block would make all of it sensitive, as {@code values} is. */
    String local() {
        String instance = "{stack = state.stack, " + (address.startsWith("data.") ? "id = state.id, " : "")
                + overlaid("values", true) + ", " + overlaid("nonsensitive_values", false) + "}";
        return GeneratedNames.declare(
                GeneratedNames.localFor(address),
                RemoteStateOverride.eachInstance(address, definitions, instance, "can(state.stack)"));
    }

    private String overlaid(String attribute, boolean withSensitive) {
        StringJoiner numbers = new StringJoiner(", ", "{", "}");
        List<String> overlays = new ArrayList<>(List.of("{}"));
        producers.forEach((written, upstream) -> {
            numbers.add(HclLiterals.string(written) + " = " + overlays.size());
            overlays.add(upstream.unknowns(withSensitive));
        });
        return "%1$s = merge(state.%1$s, [%2$s][lookup(%3$s, state.stack, 0)])"
                .formatted(attribute, String.join(", ", overlays), numbers);
    }
}
