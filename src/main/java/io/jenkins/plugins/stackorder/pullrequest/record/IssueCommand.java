package io.jenkins.plugins.stackorder.pullrequest.record;

import java.time.Instant;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A command on a stack's drift issue, and how far it has got.
 *
 * @param apply false if it only plans
 * @param request the id of the build request that it waits for, or empty
 * @param plans the run that planned the fix, or empty
 * @param reply the comment that says where it stands, or empty for none
 */
@Restricted(NoExternalUse.class)
public record IssueCommand(
        long comment,
        int issue,
        String key,
        String actor,
        Instant at,
        boolean apply,
        Stage stage,
        String request,
        String plans,
        String reply) {
    public enum Stage {
        PLANNING,
        /** It waits for another apply of the default branch. */
        PLANNED,
        APPLYING,
        DONE
    }

    public IssueCommand with(Stage next, String buildRequest, String planRun, String text) {
        return new IssueCommand(comment, issue, key, actor, at, apply, next, buildRequest, planRun, text);
    }
}
