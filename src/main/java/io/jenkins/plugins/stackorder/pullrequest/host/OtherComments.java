package io.jenkins.plugins.stackorder.pullrequest.host;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Finds what people have written elsewhere than in the conversation of an open pull request. */
@Restricted(NoExternalUse.class)
public interface OtherComments {
    /** The closed or merged pull requests that were updated at this time or later. */
    List<Integer> closedPullsUpdatedSince(Instant since) throws IOException;

    /** The submitted reviews whose texts are wanted. Their ids are negated, to keep them apart from those of comments. */
    List<IssueComment> reviewBodies(int number, Predicate<String> wanted) throws IOException;

    /** The comments of the open issues that have this label and were updated at this time or later, by number. */
    Map<Integer, List<IssueComment>> onIssues(String label, Instant since) throws IOException;
}
