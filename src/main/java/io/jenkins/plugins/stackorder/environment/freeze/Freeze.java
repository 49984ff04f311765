package io.jenkins.plugins.stackorder.environment.freeze;

import io.jenkins.plugins.stackorder.environment.NamePatterns;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A time in which no new apply starts.
 *
 * @param environments those that it holds for; all if there are none
 * @param until when it ends, for people; empty for the switch, which an administrator turns off
 */
@Restricted(NoExternalUse.class)
public record Freeze(NamePatterns repositories, NamePatterns environments, String reason, String until) {
    /** The switch that stops all new applies. */
    public static Freeze stop(String reason) {
        return new Freeze(new NamePatterns(""), new NamePatterns(""), reason, "");
    }

    public boolean covers(String repo) {
        return repositories.isEmpty() || repositories.matches(repo);
    }

    boolean coversEnvironment(String name) {
        return environments.isEmpty() || environments.matches(name);
    }

    /** What is frozen, until when and why. An override names freezes by this sentence. */
    public String sentence() {
        String what = environments.isEmpty() ? "Every environment" : environments.toString();
        return (until.isEmpty() ? "An administrator has stopped all new applies" : what + " is frozen until " + until)
                + ": " + reason + (reason.matches("(?s).*[.!?]") ? "" : ".");
    }
}
