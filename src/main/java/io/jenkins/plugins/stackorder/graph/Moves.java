package io.jenkins.plugins.stackorder.graph;

import java.util.List;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The moves into and out of one stack of a run that are not known to be done.
 *
 * @param formerCommit for a source that the tree no longer has, a commit that has its code; else empty. Only its state is used.
 */
@Restricted(NoExternalUse.class)
public record Moves(List<Move> entries, String formerCommit) {
    public static final Moves NONE = new Moves(List.of(), "");

    private static final String FORMER = "@former";

    /** The key under which a run has the state that a stack had before its backend changed. */
    public static String formerKey(String key) {
        return key + FORMER;
    }

    /** The stack that a key of a run belongs to. */
    public static String stackOf(String key) {
        return key.endsWith(FORMER) ? key.substring(0, key.length() - FORMER.length()) : key;
    }

    /** The commit that has the stack's code, given that of a removed stack; empty for the checkout's. */
    public String codeCommit(String destroyFrom) {
        return hasFormerCode() ? formerCommit : destroyFrom;
    }

    public boolean hasFormerCode() {
        return !formerCommit.isEmpty();
    }
}
