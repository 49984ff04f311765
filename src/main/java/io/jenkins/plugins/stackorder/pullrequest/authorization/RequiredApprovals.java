package io.jenkins.plugins.stackorder.pullrequest.authorization;

import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.pullrequest.host.BranchRules;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The approvals that a branch's rules and the configuration ask for together. */
@Restricted(NoExternalUse.class)
public record RequiredApprovals(RootConfig.PullRequestSettings config, BranchRules rules) {
    /** Whether any is needed, be it only from a code owner or a team. */
    public boolean any() {
        return count() > 0
                || config.requireCodeownerReview()
                || rules.codeOwners()
                || !rules.teams().isEmpty();
    }

    public int count() {
        return Math.max(config.requireApprovals(), Math.max(rules.approvals(), rules.lastPush() ? 1 : 0));
    }
}
