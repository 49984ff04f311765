package io.jenkins.plugins.stackorder.scan.lookup;

import io.jenkins.plugins.stackorder.graph.Addresses;
import java.util.Map;
import java.util.Set;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The data sources that find nothing in the repository, by stack.
 *
 * @param addresses of those that were evaluated
 * @param types of those that were not, as no stack manages anything that they could find
 */
@Restricted(NoExternalUse.class)
public record UnmatchedDataSources(Map<String, Set<String>> addresses, Map<String, Set<String>> types) {
    public boolean has(String stack, String address) {
        String[] steps = Addresses.withoutKeys(address).split("\\.");
        return addresses.getOrDefault(stack, Set.of()).contains(address)
                || types.getOrDefault(stack, Set.of()).contains(steps[steps.length - 2]);
    }
}
