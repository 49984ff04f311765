package io.jenkins.plugins.stackorder.jenkins.trust;

import io.jenkins.plugins.stackorder.environment.NamePatterns;
import io.jenkins.plugins.stackorder.jenkins.settings.Finding;
import io.jenkins.plugins.stackorder.jenkins.settings.Remedy;
import io.jenkins.plugins.stackorder.jenkins.settings.SetupStep;
import io.jenkins.plugins.stackorder.run.EligibleApprovers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Finds the approvers whose approvals would be refused because their GitHub login is not known. */
@Restricted(NoExternalUse.class)
public final class ApproverSetup {
    private static final String TITLE = "Approvers";

    private ApproverSetup() {}

    /** For the setup page. Empty if no environment needs the logins of approvers. */
    public static Optional<SetupStep> check(String repo, KnownLogins.Writers writers) {
        TrustConfiguration trust = TrustConfiguration.get();
        return trust.entry(repo)
                .map(ApproverSetup::approvers)
                .filter(names -> !names.isEmpty())
                .map(names -> step(names, new KnownLogins(trust.getLogins(), writers)));
    }

    /** For Manage Jenkins: what can be told without asking GitHub. */
    static Optional<Finding> finding(RepositoryEntry entry, List<LoginEntry> logins) {
        return Optional.of(userIds(approvers(entry)).stream()
                        .filter(id -> KnownLogins.needsEntry(logins, id))
                        .toList())
                .filter(ids -> !ids.isEmpty())
                .map(ids -> Finding.warning(unknown(ids)));
    }

    private static SetupStep step(List<String> approvers, KnownLogins logins) {
        List<String> unknown = new ArrayList<>();
        try {
            for (String id : userIds(approvers)) {
                if (!logins.isKnown(id)) {
                    unknown.add(id);
                }
            }
        } catch (IOException e) {
            return SetupStep.notChecked(TITLE, "GitHub did not say who can write to the repository. Reload the page.");
        }
        if (!unknown.isEmpty()) {
            return SetupStep.toDo(TITLE, unknown(unknown), Remedy.ENVIRONMENTS);
        }
        return approvers.stream().anyMatch(name -> name.startsWith(EligibleApprovers.GROUP))
                ? SetupStep.notChecked(
                        TITLE,
                        "A member of a group can approve only if their user id is a login with write access, or is listed under GitHub logins.")
                : SetupStep.done(TITLE, "The GitHub login of each approver is known.");
    }

    private static String unknown(List<String> ids) {
        return "Approvals by " + String.join(", ", ids)
                + " are refused, as their GitHub login is not known. List each under GitHub logins.";
    }

    private static List<String> approvers(RepositoryEntry entry) {
        return entry.getEnvironments().stream()
                .filter(environment -> !environment.isSelfApproval())
                .flatMap(environment -> NamePatterns.split(environment.getApprovers()).stream())
                .toList();
    }

    private static List<String> userIds(List<String> approvers) {
        return approvers.stream()
                .filter(name -> !name.startsWith(EligibleApprovers.GROUP))
                .map(EligibleApprovers::withoutPrefix)
                .distinct()
                .toList();
    }
}
