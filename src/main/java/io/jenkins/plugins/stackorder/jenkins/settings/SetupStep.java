package io.jenkins.plugins.stackorder.jenkins.settings;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * One line of a project's setup page.
 *
 * @param text what was found and, unless it is done, what to do
 */
@Restricted(NoExternalUse.class)
public record SetupStep(
        String title,
        State state,
        String text,
        @CheckForNull Remedy remedy) {
    public enum State {
        DONE("Done"),
        TO_DO("To do"),
        /** Pull requests work without it. */
        OPTIONAL("Optional"),
        NOT_CHECKED("Not checked");

        private final String label;

        State(String label) {
            this.label = label;
        }

        public String label() {
            return label;
        }
    }

    public static SetupStep done(String title, String text) {
        return new SetupStep(title, State.DONE, text, null);
    }

    public static SetupStep toDo(String title, String text, Remedy remedy) {
        return new SetupStep(title, State.TO_DO, text, remedy);
    }

    public static SetupStep optional(String title, String text, Remedy remedy) {
        return new SetupStep(title, State.OPTIONAL, text, remedy);
    }

    public static SetupStep notChecked(String title, String text) {
        return new SetupStep(title, State.NOT_CHECKED, text, null);
    }
}
