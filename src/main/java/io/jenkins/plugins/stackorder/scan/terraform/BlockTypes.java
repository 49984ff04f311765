package io.jenkins.plugins.stackorder.scan.terraform;

import io.jenkins.plugins.stackorder.scan.lookup.Rules;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * The types of a module's blocks. They outlast its syntax tree, and tell which stacks a search for look-ups must read.
 *
 * @param dataSources only those that may look something up
 */
record BlockTypes(Set<String> dataSources, Set<String> resources) {
    static BlockTypes of(Collection<Declaration> blocks) {
        Set<String> dataSources = new HashSet<>();
        Set<String> resources = new HashSet<>();
        for (Declaration block : blocks) {
            String address = block.address();
            int start = address.indexOf('.') + 1;
            String type = address.substring(start, address.indexOf('.', start)).intern();
            if (address.startsWith("resource.")) {
                resources.add(type);
            } else if (block.bodies().stream()
                            .anyMatch(body -> !body.allAttributes().isEmpty())
                    && !Rules.of(type).isEmpty()) {
                dataSources.add(type);
            }
        }
        return new BlockTypes(Set.copyOf(dataSources), Set.copyOf(resources));
    }
}
