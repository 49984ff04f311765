package io.jenkins.plugins.stackorder.jenkins.github;

import io.jenkins.plugins.stackorder.jenkins.ProblemMonitor;
import io.jenkins.plugins.stackorder.jenkins.settings.Finding;
import io.jenkins.plugins.stackorder.jenkins.settings.Remedy;
import java.util.Comparator;
import java.util.List;
import org.jenkinsci.plugins.variant.OptionalExtension;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

@OptionalExtension(requirePlugins = GitHubIntegration.PLUGIN)
@Restricted(NoExternalUse.class)
public final class AppPermissionMonitor extends ProblemMonitor {
    public AppPermissionMonitor() {
        super("While an App lacks a permission, Stackorder's reports may be missing and applies may be refused:");
    }

    @Override
    public String getDisplayName() {
        return "Stackorder: a GitHub App lacks a permission";
    }

    @Override
    public List<Finding> getFindings() {
        return RepositoryPollers.get().serving().stream()
                .filter(poller -> !poller.missingPermissions().isEmpty())
                .map(poller -> Finding.warning(
                        "The GitHub App of " + poller.project().owner().getFullName() + " lacks "
                                + String.join(", ", poller.missingPermissions())
                                + ". " + advice(poller.project()),
                        Remedy.link(
                                "the repository's Apps on GitHub",
                                GitHubProject.webUrl(poller.project().source().getApiUri()) + "/"
                                        + poller.project().name() + "/settings/installations")))
                .sorted(Comparator.comparing(Finding::text))
                .toList();
    }

    /** The source's App lacks permissions on purpose if a second one is still to be chosen. */
    static String advice(GitHubProject project) {
        return "Change the App's settings on GitHub, then accept the change for its installation."
                + (project.hasSecondApp()
                        ? ""
                        : " If you made a second App for Stackorder, choose that one under Manage Jenkins > System >"
                                + " Stackorder environments instead.");
    }

    @Override
    public boolean isSecurity() {
        return false;
    }
}
