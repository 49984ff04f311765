package io.jenkins.plugins.stackorder.scan.lookup;

import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.util.Map;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * One instance of a data source or resource. Its values never leave the scan.
 *
 * @param address without any instance key if one of them is not known
 * @param directory the stack or local module that holds it
 */
@Restricted(NoExternalUse.class)
public record EvaluatedBlock(
        String type,
        String address,
        Location location,
        String directory,
        Map<String, Argument> arguments,
        Place place) {
    /**
     * Where its provider works. What is not known is empty.
     *
     * @param account also a subscription, a project or an organisation
     */
    public record Place(String account, String region, String profile, Role role) {}

    /** Whether its provider leaves the account of the job's credentials. */
    public enum Role {
        NONE,
        IN_UNKNOWN_ACCOUNT,
        UNSAID
    }

    public long bytes() {
        long bytes = 400 + 2L * address.length();
        for (Map.Entry<String, Argument> argument : arguments.entrySet()) {
            bytes += 200 + argument.getKey().length();
            for (String value : argument.getValue().values()) {
                bytes += 60 + 2L * value.length();
            }
        }
        return bytes;
    }
}
