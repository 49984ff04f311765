package io.jenkins.plugins.stackorder.lookahead;

import io.jenkins.plugins.stackorder.graph.StateRead;
import io.jenkins.plugins.stackorder.hcl.Block;
import io.jenkins.plugins.stackorder.hcl.HclFile;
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
record SharedStandIn(String address, List<Block> definitions, Map<String, Upstream> producers) {
    static List<SharedStandIn> of(List<HclFile> files, List<StateRead> reads, List<SharedUpstream> upstreams) {
        Map<String, SharedStandIn> standIns = new TreeMap<>();
        for (StateRead read : reads) {
            for (SharedUpstream shared : upstreams) {
                if (read.shared()
                        && read.target().equals(shared.upstream().key())
                        && shared.upstream().hasUnknowns()) {
                    standIns.computeIfAbsent(
                                    read.backend() + "." + read.name(),
                                    address -> new SharedStandIn(address, definitions(files, address), new TreeMap<>()))
                            .producers()
                            .put(read.config().get("stack"), shared.upstream());
                }
            }
        }
        // A block inside a check block is not found here, and has no bearing on the plan.
        return standIns.values().stream()
                .filter(standIn -> !standIn.definitions().isEmpty())
                .toList();
    }

    private static List<Block> definitions(List<HclFile> files, String address) {
        return files.stream()
                .flatMap(file -> Rewriter.readers(file.body()))
                .filter(block -> Rewriter.address(block).equals(address))
                .toList();
    }

    /** To merge or compare the whole block would make all of it sensitive, as {@code values} is. */
    String local() {
        String instance = "{stack = state.stack, " + (address.startsWith("data.") ? "id = state.id, " : "")
                + overlaid("values", true) + ", " + overlaid("nonsensitive_values", false) + "}";
        return Names.declare(
                Names.standIn(address), StandIn.eachInstance(address, definitions, instance, "can(state.stack)"));
    }

    private String overlaid(String attribute, boolean withSensitive) {
        StringJoiner numbers = new StringJoiner(", ", "{", "}");
        List<String> overlays = new ArrayList<>(List.of("{}"));
        producers.forEach((written, upstream) -> {
            numbers.add(Literals.string(written) + " = " + overlays.size());
            overlays.add(upstream.unknowns(withSensitive));
        });
        return "%1$s = merge(state.%1$s, [%2$s][lookup(%3$s, state.stack, 0)])"
                .formatted(attribute, String.join(", ", overlays), numbers);
    }
}
