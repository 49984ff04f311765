package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.lang.hcl.Block;
import io.jenkins.plugins.stackorder.lang.hcl.HclFile;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The resources, data sources and providers of a module. Only the search for look-ups keeps them. */
final class ModuleBlocks {
    static final ModuleBlocks NONE = new ModuleBlocks(List.of());

    private final Map<String, Declaration> byAddress = new TreeMap<>();
    private final Map<String, Declaration> providers = new HashMap<>();

    ModuleBlocks(Collection<HclFile> files) {
        for (HclFile file : files) {
            file.body()
                    .blocks("resource", 2)
                    .forEach(block -> merge(byAddress, String.join(".", block.labels()), block));
            for (String kind : List.of("data", "ephemeral")) {
                file.body()
                        .blocks(kind, 2)
                        .forEach(block -> merge(byAddress, kind + "." + String.join(".", block.labels()), block));
            }
            file.body().blocks("provider", 1).forEach(block -> merge(providers, providerName(block), block));
        }
    }

    /** Such as {@code aws} or {@code aws.west}. */
    static String providerName(Block provider) {
        return provider.labels().get(0)
                + provider.body().text("alias").map("."::concat).orElse("");
    }

    private static void merge(Map<String, Declaration> into, String address, Block block) {
        into.computeIfAbsent(address, absent -> new Declaration(address, block)).merge(block.body());
    }

    /** An ephemeral resource reads as a data source does. */
    static boolean reads(Declaration block) {
        return block.address().startsWith("data.") || block.address().startsWith("ephemeral.");
    }

    static String type(Declaration block) {
        return block.address().split("\\.", 3)[reads(block) ? 1 : 0];
    }

    static List<Block> nested(Declaration block, String type) {
        return block.bodies().stream()
                .map(body -> body.blocks(type, 0))
                .filter(blocks -> !blocks.isEmpty())
                .findFirst()
                .orElse(List.of());
    }

    Collection<Declaration> all() {
        return byAddress.values();
    }

    Optional<Declaration> find(String address) {
        return Optional.ofNullable(byAddress.get(address));
    }

    Optional<Declaration> provider(String name) {
        return Optional.ofNullable(providers.get(name));
    }
}
