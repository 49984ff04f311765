package io.jenkins.plugins.stackorder.plan;

import io.jenkins.plugins.stackorder.support.Lists;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.util.List;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * How somebody asked for a stack to be planned. Every later plan that stands in for that one is made in the same way.
 *
 * @param replace the addresses of resource instances to replace
 * @param targets the addresses of resources and modules to which the plan is limited
 * @param destroy whether a stack that still has its code is destroyed
 * @param rollback whether the plan takes the stack back to the default branch
 */
@Restricted(NoExternalUse.class)
public record PlanOptions(
        List<String> replace, List<String> targets, boolean refreshOnly, boolean destroy, boolean rollback) {
    public static final PlanOptions NONE = new PlanOptions(List.of(), List.of(), false, false, false);
    public static final PlanOptions DESTROY = new PlanOptions(List.of(), List.of(), false, true, false);
    public static final PlanOptions ROLLBACK = new PlanOptions(List.of(), List.of(), false, false, true);
    private static final int MAX_ADDRESSES = 100;

    /** @throws DiagnosticException if an address is not well formed, or the options contradict each other */
    public static PlanOptions of(List<String> replace, List<String> targets, boolean refreshOnly) {
        if (refreshOnly && !replace.isEmpty()) {
            throw new DiagnosticException(
                    "A refresh-only plan changes no resource, so it cannot replace one. Ask for one of the two.");
        }
        if (replace.size() + targets.size() > MAX_ADDRESSES) {
            throw new DiagnosticException(
                    "A plan takes at most " + MAX_ADDRESSES + " addresses. Name fewer, or target their module.");
        }
        targets.forEach(PlanOptions::requireAddress);
        for (String address : replace) {
            if (!requireAddress(address).isManagedResource()) {
                throw new DiagnosticException(address
                        + " cannot be replaced, as it is no managed resource. Name one, such as aws_instance.web.");
            }
        }
        return new PlanOptions(stripped(replace), stripped(targets), refreshOnly, false, false);
    }

    private static List<String> stripped(List<String> addresses) {
        return addresses.stream().map(String::strip).distinct().toList();
    }

    static ResourceAddress requireAddress(String text) {
        return ResourceAddress.parse(text.strip())
                .orElseThrow(() -> new DiagnosticException("'" + text
                        + "' is not the address of a resource or a module. Write it as a plan shows it, with the quotes"
                        + " of a key: aws_instance.web, aws_instance.web[\"a\"] or module.db."));
    }

    /** Whether the plan leaves a part of the code out. */
    public boolean partial() {
        return refreshOnly || !targets.isEmpty();
    }

    /** Whether it names addresses, which mean something only in given stacks. */
    public boolean hasAddresses() {
        return !replace.isEmpty() || !targets.isEmpty();
    }

    public PlanOptions withoutReplace() {
        return new PlanOptions(List.of(), targets, refreshOnly, destroy, rollback);
    }

    /** The options of the tool's {@code plan}. */
    public List<String> arguments() {
        return Lists.concat(
                replace.stream().map("-replace="::concat).toList(),
                targets.stream().map("-target="::concat).toList(),
                refreshOnly ? List.of("-refresh-only") : List.of(),
                destroy ? List.of("-destroy") : List.of());
    }

    /** A sentence for the reviewer. Empty for an ordinary plan. */
    public String description() {
        if (rollback) {
            return "Planned as a rollback to the default branch.";
        }
        return equals(NONE) ? "" : "Planned with " + String.join(" ", arguments());
    }
}
