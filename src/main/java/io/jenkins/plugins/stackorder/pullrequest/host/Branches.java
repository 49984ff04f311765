package io.jenkins.plugins.stackorder.pullrequest.host;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Reads the rules of a branch, the pushes to it, and its merge queue. */
@Restricted(NoExternalUse.class)
public interface Branches {
    /** The rules of the pull request's base branch. */
    BranchRules rules(PullRequest pull) throws IOException;

    BranchRules rules(String branch) throws IOException;

    List<RequiredCheck> requiredChecks(String branch) throws IOException;

    Optional<Push> pushOfHead(PullRequest pull) throws IOException;

    /** The pull request whose merge brought a commit into a branch, or 0. */
    int mergedPull(String branch, String commit) throws IOException;

    /** Who made each of the last pushes to a branch, by the commit that it brought. */
    Map<String, String> pushers(String branch) throws IOException;

    /** What is in a branch's merge queue, in no order. */
    List<MergeGroup> mergeQueue(String branch) throws IOException;
}
