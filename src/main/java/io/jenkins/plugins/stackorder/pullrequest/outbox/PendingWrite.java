package io.jenkins.plugins.stackorder.pullrequest.outbox;

import io.jenkins.plugins.stackorder.pullrequest.host.CheckRun;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** A comment, check, issue or reaction that should be on GitHub. Of several with one key, only the newest is sent. */
@Restricted(NoExternalUse.class)
public sealed interface PendingWrite {
    /** In the order of sending. */
    enum Priority {
        /** The merge gate of a pull request's head. */
        MERGE_GATE,
        /** Results, and replies to commands. */
        URGENT,
        /** The progress of a run. It waits a while after the last write with the same key. */
        PROGRESS,
        /** The check of a single stack. */
        DETAIL,
        /** The check of a single stack on a commit that is no longer the head. */
        CLEANUP,
        /** Not to be sent yet. */
        HELD;

        /** The merge gate ranks with the results, so that it is not sent before the comment that explains it. */
        int rank() {
            return Math.max(ordinal(), URGENT.ordinal());
        }

        public boolean isUrgent() {
            return rank() == URGENT.rank();
        }
    }

    String key();

    Priority priority();

    /** @param body its first line is a hidden marker, by which it is found again */
    record Comment(String body, Priority priority) implements PendingWrite {
        @Override
        public String key() {
            return body.substring(0, body.indexOf('\n'));
        }
    }

    /**
     * @param text its first line is a hidden marker. It is the issue's body, or else the comment that it is closed with.
     */
    record Issue(String title, String label, String text, boolean open) implements PendingWrite {
        @Override
        public String key() {
            return text.substring(0, text.indexOf('\n'));
        }

        @Override
        public Priority priority() {
            return Priority.DETAIL;
        }
    }

    /** @param body its first line is a hidden marker, by which it is found again */
    record IssueReply(int issue, String body) implements PendingWrite {
        @Override
        public String key() {
            return body.substring(0, body.indexOf('\n'));
        }

        @Override
        public Priority priority() {
            return Priority.URGENT;
        }
    }

    record CheckWrite(CheckRun check, Priority priority, boolean retires) implements PendingWrite {
        public CheckWrite(CheckRun check, Priority priority) {
            this(check, priority, false);
        }

        @Override
        public String key() {
            return check.sha() + " " + check.name();
        }
    }

    /**
     * A reply or a reaction. It is sent once, and kept on disk until then.
     *
     * @param comment the comment to react to, or 0 if the text is a comment of its own
     */
    record Reply(long comment, String text) implements PendingWrite {
        @Override
        public String key() {
            return comment + " " + text.lines().findFirst().orElse("");
        }

        @Override
        public Priority priority() {
            return Priority.URGENT;
        }
    }
}
