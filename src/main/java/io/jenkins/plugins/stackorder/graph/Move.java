package io.jenkins.plugins.stackorder.graph;

import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * One entry of {@code moved}, for one instance of the stack that has it.
 *
 * @param source a stack's key, or {@linkplain Moves#formerKey that of the destination's former state}
 * @param from the address of a resource or a module; empty for the whole state
 * @param state the name of the destination's state, as a stack can change its backend key more than once
 * @param location the file and line of the entry
 * @param unknownSource why no source was found, as a sentence; else empty
 * @param addedLater whether the destination is newer than the entry, and other instances show that the entry is right.
 *     It is then no mistake if there is nothing to move.
 */
@Restricted(NoExternalUse.class)
public record Move(
        String source,
        String destination,
        String from,
        String to,
        String state,
        String location,
        String unknownSource,
        @MayBeAbsent boolean addedLater) {
    public boolean takesWholeState() {
        return from.isEmpty();
    }

    /** The same for as long as the entry means the same, wherever it stands in its file. */
    public String identity() {
        return String.join("\n", source, destination, from, to, state);
    }

    /** Whether it takes resources back to where the other has taken them from. */
    public boolean reverses(Move other) {
        return Moves.stackOf(source).equals(other.destination) && destination.equals(Moves.stackOf(other.source));
    }

    /** Whether, once this is done, the other's resources are in one state only. */
    public boolean settles(Move other) {
        return identity().equals(other.identity())
                || (reverses(other) && from.equals(other.to) && to.equals(other.from));
    }

    /** An entry on one line. */
    public static String yaml(String stack, String from, String to) {
        return "{stack: " + scalar(stack) + (from.isEmpty() ? "" : ", from: " + scalar(from))
                + (to.equals(from) ? "" : ", to: " + scalar(to)) + "}";
    }

    private static String scalar(String text) {
        return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "''") + "'";
    }

    public boolean involves(String key) {
        return source.equals(key) || destination.equals(key);
    }
}
