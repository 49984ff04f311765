package io.jenkins.plugins.stackorder.redact;

import java.util.regex.Pattern;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Tells from the name of a variable or setting that its value is secret. */
@Restricted(NoExternalUse.class)
public final class SecretNames {
    private static final String WORD_START = "(?:(?<![A-Za-z0-9])|(?<=[a-z0-9])(?=[A-Z]))";
    private static final Pattern NAME = Pattern.compile("(?:" + WORD_START
            + "(?i:secret|token|api_?key|private_?key|credentials?|access_?key|encryption_key|customer_key|conn_str)"
            + "|(?i:password|passwd|passphrase|http_auth|(?:_pass|_pwd|sshpass)$))(?![A-Za-z0-9])");

    private SecretNames() {}

    public static boolean match(String name) {
        return NAME.matcher(name).find();
    }
}
