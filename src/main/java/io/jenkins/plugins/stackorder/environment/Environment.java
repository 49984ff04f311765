package io.jenkins.plugins.stackorder.environment;

import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.EligibleApprovers;
import io.jenkins.plugins.stackorder.run.RunOrigin;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The administrators' rules for one environment.
 *
 * @param approvers users and groups
 * @param approvals how many of them must approve, if there are any
 * @param delay how long after the apply's start its stacks may start
 * @param approvalTimeout how long after that an apply still waits for approvals; zero for no limit
 * @param branches those whose code may be applied; all if there are none
 * @param agent the label of the agents that are reserved for it, or empty
 */
@Restricted(NoExternalUse.class)
public record Environment(
        String name,
        List<String> approvers,
        int approvals,
        boolean selfApproval,
        Duration delay,
        Duration approvalTimeout,
        NamePatterns branches,
        String agent) {
    /** What a Jenkinsfile needs in place of one {@code node} block, once an environment has agents of its own. */
    public static final String JENKINSFILE = "def agent = ''; while (agent != null) { node(agent) {"
            + " checkout scm; agent = stackorder(share: 'run').next_agent } }";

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
        return requiredApprovals() > 0 || !delay.isZero() || !branches.isEmpty() || !agent.isEmpty();
    }

    int requiredApprovals() {
        return approvers.isEmpty() ? 0 : approvals;
    }

    boolean allowsBranch(String branch) {
        return branches.isEmpty() || branches.matchesBranch(branch);
    }

    /**
     * Who may approve a change.
     *
     * @param interested the GitHub logins and user ids of the change's authors and of the apply's requester
     * @param users finds an approver, who may be one of those under another name
     */
    public EligibleApprovers eligible(List<String> interested, Function<String, Optional<JenkinsUser>> users) {
        if (selfApproval) {
            return new EligibleApprovers(approvers, List.of());
        }
        Set<String> barred = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (String name : approvers) {
            if (!name.startsWith(EligibleApprovers.GROUP)) {
                String id = EligibleApprovers.withoutPrefix(name);
                if (users.apply(id)
                        .orElseGet(() -> new JenkinsUser(id, id, id::equals))
                        .hasIdOrLoginIn(interested)) {
                    barred.add(id);
                }
            }
        }
        interested.stream()
                .filter(id -> users.apply(id)
                        .filter(user -> user.isInUsersOrGroups(approvers))
                        .isPresent())
                .forEach(barred::add);
        return new EligibleApprovers(approvers, List.copyOf(barred));
    }

    /** Whether an approver has to be told apart from people on GitHub. A plain job has only Jenkins users. */
    boolean needsLogins(RunOrigin origin) {
        return !selfApproval && origin.cameFromGitHub();
    }

    /** Whether this user's approval counts, as far as their names go. */
    boolean acceptsApprovalBy(JenkinsUser user, ApprovalCheckpoint checkpoint) {
        return user.isInUsersOrGroups(approvers) && (selfApproval || !user.hasIdOrLoginIn(checkpoint.interested()));
    }
}
