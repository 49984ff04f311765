package io.jenkins.plugins.stackorder.run;

import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Who or what started a run.
 *
 * @param actor a person's name, or the system's
 * @param build the build's job and number, or empty for the command line
 * @param pull the number of the pull request that the run belongs to, or 0
 */
@Restricted(NoExternalUse.class)
public record RunOrigin(String actor, String build, Trigger trigger, int pull) {
    public RunOrigin(String actor, String build) {
        this(actor, build, Trigger.MANUAL, 0);
    }

    /** Whether it was requested for a pull request or the default branch, so that GitHub can be asked about it. */
    public boolean cameFromGitHub() {
        return pull > 0 || trigger != Trigger.MANUAL;
    }

    @Override
    public String toString() {
        return pull > 0 ? "PR #" + pull : build.isEmpty() ? actor : build;
    }
}
