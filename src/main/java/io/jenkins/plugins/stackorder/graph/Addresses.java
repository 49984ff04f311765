package io.jenkins.plugins.stackorder.graph;

import java.util.Set;
import java.util.regex.Pattern;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The addresses of resources, as a plan spells them. */
@Restricted(NoExternalUse.class)
public final class Addresses {
    private static final Pattern KEY = Pattern.compile("\\[(?:\"(?:[^\"\\\\]++|\\\\.)*+\"|[^\\]\"]*+)]");

    private Addresses() {}

    public static String withoutKeys(String address) {
        return address.indexOf('[') < 0 ? address : KEY.matcher(address).replaceAll("");
    }

    /**
     * Whether an instance is among these. An address without keys stands for every instance, and a key that is masked
     * may be any.
     */
    public static boolean contain(Set<String> addresses, String instance) {
        String block = withoutKeys(instance);
        return addresses.contains(instance)
                || addresses.contains(block)
                || (instance.contains("***")
                        && addresses.stream().map(Addresses::withoutKeys).anyMatch(block::equals));
    }
}
