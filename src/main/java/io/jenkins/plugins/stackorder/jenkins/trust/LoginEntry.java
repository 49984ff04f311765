package io.jenkins.plugins.stackorder.jenkins.trust;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Extension;
import hudson.Util;
import hudson.model.Describable;
import hudson.model.Descriptor;
import hudson.model.User;
import hudson.util.FormValidation;
import io.jenkins.plugins.stackorder.jenkins.settings.FieldValidation;
import java.util.List;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;
import org.kohsuke.stapler.DataBoundConstructor;
import org.kohsuke.stapler.DataBoundSetter;
import org.kohsuke.stapler.QueryParameter;
import org.kohsuke.stapler.verb.POST;

/** Maps a Jenkins user to a GitHub login, or says that they have none. */
@Restricted(NoExternalUse.class)
public final class LoginEntry implements Describable<LoginEntry> {
    private final String user;
    private final String login;
    private boolean noAccount;

    @DataBoundConstructor
    public LoginEntry(@CheckForNull String user, @CheckForNull String login) {
        this.user = Util.fixNull(user).strip();
        this.login = Util.fixNull(login).strip();
    }

    public String getUser() {
        return user;
    }

    public String getLogin() {
        return login;
    }

    public boolean isNoAccount() {
        return noAccount;
    }

    @DataBoundSetter
    public void setNoAccount(boolean noAccount) {
        this.noAccount = noAccount;
    }

    static boolean isLogin(String name) {
        return name.matches("\\w[\\w.-]*");
    }

    /** @throws IllegalArgumentException if it is empty, or another entry's */
    static String user(String id, List<String> others) {
        if (id.isEmpty()) {
            throw new IllegalArgumentException("A login needs the id of its user in Jenkins.");
        }
        if (others.stream().anyMatch(other -> User.idStrategy().equals(other, id))) {
            throw new IllegalArgumentException(id + " has two logins, and only one could count. Keep one.");
        }
        return id;
    }

    /** @throws IllegalArgumentException if nobody on GitHub can have it, so that self-approval would not be found */
    static String login(String login, boolean noAccount) {
        if (noAccount != login.isEmpty()) {
            throw new IllegalArgumentException(
                    "Give either the user's login, or say that they have no GitHub account (noAccount: true).");
        }
        if (!noAccount && !isLogin(login)) {
            throw new IllegalArgumentException(
                    "\"" + login + "\" is not a login on GitHub. Write it alone, with no @.");
        }
        return login;
    }

    @Extension
    public static final class DescriptorImpl extends Descriptor<LoginEntry> {
        @Override
        public String getDisplayName() {
            return "Login";
        }

        @POST
        public FormValidation doCheckUser(@QueryParameter String value, @QueryParameter String others) {
            return FieldValidation.check(
                    () -> user(value.strip(), FieldValidation.nonBlankLines(others)), UserChecks::checkUser);
        }

        @POST
        public FormValidation doCheckLogin(@QueryParameter String value, @QueryParameter boolean noAccount) {
            return FieldValidation.check(() -> login(value.strip(), noAccount));
        }
    }
}
