package io.jenkins.plugins.stackorder.jenkins.trust;

import com.cloudbees.plugins.credentials.CredentialsProvider;
import com.cloudbees.plugins.credentials.common.StandardCredentials;
import com.cloudbees.plugins.credentials.common.StandardListBoxModel;
import com.cloudbees.plugins.credentials.common.UsernameCredentials;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Util;
import hudson.model.Run;
import hudson.security.ACL;
import hudson.util.ListBoxModel;
import io.jenkins.plugins.stackorder.environment.Credential;
import io.jenkins.plugins.stackorder.environment.CredentialBundle;
import io.jenkins.plugins.stackorder.environment.TokenSubject;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import jenkins.model.Jenkins;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The credentials of Jenkins itself, those with the scope System included. A folder's are never looked at: whoever
 * configures the folder could put one of their own under the same id.
 *
 * @param build the build that uses them, or null if the configuration is only being read
 */
@Restricted(NoExternalUse.class)
public record SystemCredentialsLookup(@CheckForNull Run<?, ?> build) {
    static final SystemCredentialsLookup NO_BUILD = new SystemCredentialsLookup(null);

    interface Binder<C> {
        void bind(C found, CredentialBundle bundle) throws IOException;
    }

    public static <C extends StandardCredentials> Optional<C> find(Class<C> type, String id) {
        return CredentialsProvider.lookupCredentialsInItemGroup(type, Jenkins.get(), ACL.SYSTEM2, List.of()).stream()
                .filter(each -> each.getId().equals(id))
                .findFirst();
    }

    public static ListBoxModel choices(Class<? extends StandardCredentials> type, @CheckForNull String current) {
        StandardListBoxModel choices = new StandardListBoxModel();
        choices.includeEmptyValue();
        if (Jenkins.get().hasPermission(Jenkins.ADMINISTER)) {
            choices.includeAs(ACL.SYSTEM2, Jenkins.get(), type);
        }
        return choices.includeCurrentValue(Util.fixNull(current));
    }

    <C extends StandardCredentials> C use(Class<C> type, String id) {
        C found = find(type, id)
                .orElseThrow(() -> new DiagnosticException("Jenkins has no credential \"" + id
                        + "\" of the kind that its identity needs. Ask an administrator to add it."));
        if (build != null) {
            CredentialsProvider.track(build, found);
        }
        return found;
    }

    <C extends StandardCredentials> Credential stored(
            Class<C> type, String id, List<String> variables, Binder<C> binder) {
        if (id.isEmpty()) {
            throw new IllegalArgumentException("Choose the credential for " + String.join(" and ", variables) + ".");
        }
        variables.forEach(CredentialBundle::requireVariableName);
        return new Credential() {
            @Override
            public void issue(TokenSubject subject, CredentialBundle bundle) throws IOException {
                binder.bind(use(type, id), bundle);
            }

            @Override
            public String describe() {
                return "credential " + id;
            }

            @Override
            public String identity() {
                return CredentialBundle.digestOf(bundle -> binder.bind(use(type, id), bundle));
            }
        };
    }

    static void setUsername(CredentialBundle bundle, String variable, UsernameCredentials found) {
        if (found.isUsernameSecret()) {
            bundle.setSecret(variable, found.getUsername());
        } else {
            bundle.set(variable, found.getUsername());
        }
    }
}
