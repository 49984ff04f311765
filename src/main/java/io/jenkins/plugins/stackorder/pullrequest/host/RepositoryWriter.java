package io.jenkins.plugins.stackorder.pullrequest.host;

import java.io.IOException;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Writes comments, issues and checks, and merges. Each method can be repeated after a failure. */
@Restricted(NoExternalUse.class)
public interface RepositoryWriter {
    /** Edits Stackorder's own comment that has the same first line, or else posts a new one. */
    void upsertComment(int pull, String body) throws IOException;

    /** The same on an issue. */
    void upsertIssueComment(int issue, String body) throws IOException;

    /**
     * Edits Stackorder's own open issue that has the same first line, or else opens one.
     *
     * @param number the one that it had, or 0
     * @return its number
     */
    int openIssue(int number, String label, String title, String body) throws IOException;

    /** @return the issue's number, or 0 if none was open */
    int closeIssue(int number, String label, String comment) throws IOException;

    /** @param content such as {@code eyes} or {@code rocket} */
    void addReaction(int pull, long commentId, String content) throws IOException;

    /**
     * @param id the check run to update, or 0 for a new one
     * @return the check run's id, or 0 for a commit status
     */
    long writeCheck(CheckRun check, long id) throws IOException;

    void merge(int pull, String head, String method) throws IOException;
}
