package io.jenkins.plugins.stackorder.environment;

import java.io.IOException;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Tells whether it is known who a Jenkins user is on GitHub. If it is not, they could be the author of any change. */
@Restricted(NoExternalUse.class)
@FunctionalInterface
public interface GitHubLogins {
    /** @throws IOException if GitHub has to be asked, and does not answer */
    boolean isKnown(String userId) throws IOException;
}
