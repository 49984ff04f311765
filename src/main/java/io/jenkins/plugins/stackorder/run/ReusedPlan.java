package io.jenkins.plugins.stackorder.run;

import java.time.Duration;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * What is known of a plan that a later commit has kept.
 *
 * @param commit the one that it was made for
 * @param ageSeconds how old it was when it was kept
 */
@Restricted(NoExternalUse.class)
public record ReusedPlan(String commit, long ageSeconds) {
    public Duration age() {
        return Duration.ofSeconds(ageSeconds);
    }

    public String shortCommit() {
        return commit.substring(0, Math.min(commit.length(), 7));
    }
}
