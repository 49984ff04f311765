package io.jenkins.plugins.stackorder.notification;

import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * One message. It names stacks, runs and people, and holds nothing that a plan or a tool has said.
 *
 * @param text plain text, with whatever names users have chosen
 * @param run the run to link to; empty for the repository's page
 */
@Restricted(NoExternalUse.class)
public record Notification(Kind kind, String text, String run) {
    public enum Kind {
        APPROVAL("An apply waits for approval"),
        FAILED("An apply has failed"),
        UNKNOWN("The result of an apply is unknown"),
        DRIFT("Drift was found"),
        UNAPPLIED("The default branch is not applied");

        private final String title;

        Kind(String title) {
            this.title = title;
        }

        String title() {
            return "Stackorder: " + title;
        }
    }
}
