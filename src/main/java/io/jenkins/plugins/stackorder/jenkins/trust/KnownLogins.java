package io.jenkins.plugins.stackorder.jenkins.trust;

import hudson.model.Run;
import hudson.model.User;
import io.jenkins.plugins.stackorder.environment.GitHubLogins;
import io.jenkins.plugins.stackorder.jenkins.ScmIntegration;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * A user's login is known if the settings list them, or if their id is a login that can write to the repository. Read
 * access would prove nothing, as every account has it to a public repository.
 */
@Restricted(NoExternalUse.class)
public record KnownLogins(List<LoginEntry> entries, Writers writers) implements GitHubLogins {
    /** Asks GitHub about one repository. */
    @FunctionalInterface
    public interface Writers {
        boolean canWrite(String login) throws IOException;
    }

    static KnownLogins of(Run<?, ?> build) {
        return new KnownLogins(TrustConfiguration.get().getLogins(), login -> {
            Optional<ScmIntegration.ScmBuild> scmBuild = ScmIntegration.of(build);
            return scmBuild.isPresent() && scmBuild.get().integration().canWrite(build, login);
        });
    }

    @Override
    public boolean isKnown(String userId) throws IOException {
        return isListed(entries, userId) || (!needsEntry(entries, userId) && writers.canWrite(userId));
    }

    /** Whether a user is not listed, and has an id that is no login, or is the login of another user. */
    static boolean needsEntry(List<LoginEntry> entries, String userId) {
        return !isListed(entries, userId)
                && (!LoginEntry.isLogin(userId)
                        || entries.stream().anyMatch(entry -> entry.getLogin().equalsIgnoreCase(userId)));
    }

    private static boolean isListed(List<LoginEntry> entries, String userId) {
        return entries.stream()
                .anyMatch(entry -> User.idStrategy().equals(entry.getUser(), userId)
                        && (entry.isNoAccount() || LoginEntry.isLogin(entry.getLogin())));
    }
}
