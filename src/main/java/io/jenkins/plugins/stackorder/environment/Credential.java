package io.jenkins.plugins.stackorder.environment;

import java.io.IOException;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** One way of giving a job access to something. */
@Restricted(NoExternalUse.class)
public interface Credential {
    /** @throws DiagnosticException if it cannot be had; the message holds no secret */
    void issue(TokenSubject subject, CredentialBundle bundle) throws IOException;

    /** For the audit log. */
    String describe();

    /** Differs whenever it may act as somebody else. It may hold a digest of a secret. */
    default String identity() {
        return describe();
    }
}
