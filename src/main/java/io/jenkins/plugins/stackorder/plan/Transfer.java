package io.jenkins.plugins.stackorder.plan;

import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * One resource instance that goes from one stack's state to another's.
 *
 * @param from its address in the source
 * @param to its address in the destination
 * @param incoming whether the plan that lists it is the destination's
 */
@Restricted(NoExternalUse.class)
public record Transfer(String source, String destination, String from, String to, boolean incoming) {
    /** The stack at the other end. */
    public String partner() {
        return incoming ? source : destination;
    }

    /** In the stack whose plan lists it. */
    public String address() {
        return incoming ? to : from;
    }

    /** Such as "moved here from stacks/a". */
    public String note() {
        String other = from.equals(to) ? "" : incoming ? ", where it is " + from : " as " + to;
        return (incoming ? "moved here from " : "moved to ") + partner() + other;
    }
}
