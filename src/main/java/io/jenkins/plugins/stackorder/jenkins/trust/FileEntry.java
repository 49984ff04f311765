package io.jenkins.plugins.stackorder.jenkins.trust;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import io.jenkins.plugins.stackorder.trust.Credential;
import java.io.InputStream;
import java.util.List;
import org.jenkinsci.Symbol;
import org.jenkinsci.plugins.plaincredentials.FileCredentials;
import org.kohsuke.stapler.DataBoundConstructor;

/** A secret file of Jenkins. */
public final class FileEntry extends VariableEntry {

    @DataBoundConstructor
    public FileEntry(@CheckForNull String credentialsId, @CheckForNull String variable) {
        super(credentialsId, variable);
    }

    @Override
    Credential credential(Keychain keychain) {
        return keychain.stored(FileCredentials.class, getCredentialsId(), List.of(getVariable()), (found, satchel) -> {
            try (InputStream content = found.getContent()) {
                satchel.setSecretFile(getVariable(), content.readAllBytes());
            }
        });
    }

    @Extension
    @Symbol("secretFile")
    public static final class DescriptorImpl extends Kind {
        public DescriptorImpl() {
            super("Secret file", FileCredentials.class);
        }
    }
}
