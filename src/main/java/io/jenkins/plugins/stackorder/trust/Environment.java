package io.jenkins.plugins.stackorder.trust;

import io.jenkins.plugins.stackorder.run.Checkpoint;
import java.time.Duration;
import java.util.List;

/**
 * The administrators' rules for one environment.
 *
 * @param approvers users and groups
 * @param approvals how many of them must approve, if there are any
 * @param delay how long after the apply's start its stacks may start
 * @param approvalTimeout how long after that an apply still waits for approvals; zero for ever
 * @param branches those whose code may be applied; all if there are none
 * @param agent the label of the agents that are reserved for it, or empty
 */
public record Environment(
        String name,
        List<String> approvers,
        int approvals,
        boolean selfApproval,
        Duration delay,
        Duration approvalTimeout,
        Patterns branches,
        String agent) {
    public Environment {
        if (name.isBlank()) {
            throw new IllegalArgumentException("An environment needs a name.");
        }
        if (approvals < 1 || delay.isNegative() || approvalTimeout.isNegative()) {
            throw new IllegalArgumentException("The environment " + name
                    + " needs 1 or more for approvals, and 0 or more for waitMinutes and approvalTimeoutMinutes.");
        }
        if (approvals > 1 && approvers.isEmpty()) {
            throw new IllegalArgumentException("The environment " + name + " asks for " + approvals
                    + " approvals and has no approvers. Name them.");
        }
    }

    public boolean isProtected() {
        return needed() > 0 || !delay.isZero() || !branches.isEmpty() || !agent.isEmpty();
    }

    int needed() {
        return approvers.isEmpty() ? 0 : approvals;
    }

    boolean allows(String branch) {
        return branches.isEmpty() || branches.matchesBranch(branch);
    }

    /** Whether this person's approval counts. */
    boolean accepts(Person person, Checkpoint checkpoint) {
        return person.isAmong(approvers) && (selfApproval || !person.isOneOf(checkpoint.interested()));
    }
}
