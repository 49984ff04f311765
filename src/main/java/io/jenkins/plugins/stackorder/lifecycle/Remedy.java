package io.jenkins.plugins.stackorder.lifecycle;

import java.util.Collection;
import java.util.List;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What must happen to resolve a {@link RefusalReason}.
 *
 * @param who the people, teams or pull request that it waits for; empty if anybody can do it
 */
@Restricted(NoExternalUse.class)
public record Remedy(Kind kind, List<String> who) {
    /** In the order in which to take them: an earlier one can undo a later one, as a push does an approval. */
    public enum Kind {
        /** A plan or an apply is under way. */
        AWAIT_RUN,
        REOPEN,
        OPEN_ANOTHER,
        CHANGE_BASE,
        RESOLVE_CONFLICTS,
        UPDATE_BRANCH,
        /** The code has to change. */
        PUSH,
        FIX_CHECK,
        /** Something is missing on the default branch, such as CODEOWNERS. */
        FIX_DEFAULT_BRANCH,
        /** The holder of a lock has to finish, be merged, or unlock. */
        AWAIT_LOCK,
        /** Somebody has to look at a state, and then unlock. */
        CHECK_STATE,
        PLAN,
        /** The rollback has to be planned again. */
        ROLL_BACK,
        AWAIT_CHECK,
        MARK_READY,
        /** Those who asked for changes have to approve, or have their reviews dismissed. */
        SATISFY_REVIEWERS,
        APPROVE,
        APPLY_UPSTREAM,
        /** Somebody else has to ask for the apply. */
        OTHER_REQUESTER,
        ASK_AGAIN,
        /** There is nothing that a comment could apply. */
        MERGE;

        public Remedy by(Collection<String> who) {
            return new Remedy(this, List.copyOf(who));
        }

        public Remedy byAnybody() {
            return by(List.of());
        }
    }
}
