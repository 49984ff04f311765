package io.jenkins.plugins.stackorder.scan.lookup;

import java.util.Map;
import java.util.Set;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * How the arguments of one type of data source name the resources of one type.
 *
 * @param renamed the resource's names for arguments and filters; an empty one is ignored
 * @param defaults the values of arguments, for a data source that gives nothing but a name
 */
@Restricted(NoExternalUse.class)
public record Rule(String resource, Map<String, String> renamed, Map<String, String> defaults, Set<Option> options) {
    public enum Option {
        MANY,
        BELOW,
        FILE,
        DNS
    }

    public boolean has(Option option) {
        return options.contains(option);
    }
}
