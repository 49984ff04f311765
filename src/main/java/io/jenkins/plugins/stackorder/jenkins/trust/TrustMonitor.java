package io.jenkins.plugins.stackorder.jenkins.trust;

import com.cloudbees.plugins.credentials.CredentialsScope;
import com.cloudbees.plugins.credentials.common.StandardCredentials;
import hudson.Extension;
import hudson.model.Node;
import hudson.security.AuthorizationStrategy;
import hudson.security.FullControlOnceLoggedInAuthorizationStrategy;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.jenkins.ProblemMonitor;
import io.jenkins.plugins.stackorder.trust.Credential;
import io.jenkins.plugins.stackorder.trust.Environment;
import io.jenkins.plugins.stackorder.trust.Federation;
import io.jenkins.plugins.stackorder.trust.Identity;
import io.jenkins.plugins.stackorder.trust.Rulebook;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jenkins.model.Jenkins;

/** Names the settings by which somebody could get round an environment. */
@Extension
public final class TrustMonitor extends ProblemMonitor {
    @Override
    public String getDisplayName() {
        return "Stackorder: an environment can be got round";
    }

    @Override
    public List<String> getProblems() {
        List<RepositoryEntry> entries = TrustConfiguration.get().getRepositories();
        if (entries.isEmpty()) {
            return List.of();
        }
        Set<String> problems = new LinkedHashSet<>();
        Jenkins jenkins = Jenkins.get();
        AuthorizationStrategy strategy = jenkins.getAuthorizationStrategy();
        if (!jenkins.isUseSecurity()
                || strategy instanceof AuthorizationStrategy.Unsecured
                || strategy instanceof FullControlOnceLoggedInAuthorizationStrategy) {
            problems.add(
                    "Every user is an administrator, and can read the credentials and change the environments. Choose an authorization strategy that tells users apart.");
        }
        if (jenkins.getNumExecutors() > 0) {
            problems.add(
                    "The built-in node has executors, and a build there can read every secret of the controller. Set their number to 0.");
        }
        for (RepositoryEntry entry : entries) {
            examineRules(entry, problems);
            examineCredentials(entry, problems);
        }
        examineAgents(entries, problems);
        return List.copyOf(problems);
    }

    private static void examineRules(RepositoryEntry entry, Set<String> problems) {
        Rulebook rules = entry.rulebook(Keychain.UNUSED);
        Set<String> reading = rules.identities().stream()
                .filter(identity -> identity.mode() != Mode.APPLY)
                .flatMap(TrustMonitor::lasting)
                .collect(Collectors.toSet());
        for (Identity identity : rules.identities()) {
            Optional<Environment> environment = rules.environment(identity.environment())
                    .filter(found -> identity.mode() == Mode.APPLY && found.isProtected());
            if (environment.isPresent()) {
                String name = environment.get().name() + " of " + entry.getName();
                if (environment.get().agent().isEmpty()) {
                    problems.add(
                            name
                                    + " has no agents of its own, so another build on the same agent can read its credentials. Give it a label, unless every agent runs one build and is then destroyed.");
                }
                lasting(identity)
                        .filter(reading::contains)
                        .forEach(same -> problems.add("Plans get the " + same + ", and so do applies to " + name
                                + ". Unless it can only read, give plans another."));
            }
        }
        if (rules.protectsAny()
                && entry.getAppCredentialsId().isEmpty()
                && entry.getTrustedJobs().isEmpty()) {
            problems.add(
                    entry.getName()
                            + " has no GitHub App of its own, so a Jenkinsfile can post the required check. Add one with the scope System.");
        }
        if (rules.identities().stream()
                        .flatMap(identity -> identity.credentials().stream())
                        .anyMatch(Federation.class::isInstance)
                && !TrustConfiguration.get().effectiveIssuerUrl().startsWith("https://")) {
            problems.add(
                    "The issuer of tokens is not an https URL, which the clouds demand. Set the URL of Jenkins, or the issuer URL.");
        }
    }

    /** A token says what it is for, so the same party can be given one for plans and one for applies. */
    private static Stream<String> lasting(Identity identity) {
        return identity.credentials().stream()
                .filter(credential -> !(credential instanceof Federation))
                .map(Credential::describe);
    }

    private static void examineCredentials(RepositoryEntry entry, Set<String> problems) {
        List<CredentialEntry> credentials = entry.getIdentities().stream()
                .flatMap(identity -> identity.getCredentials().stream())
                .toList();
        Stream.concat(credentials.stream().map(CredentialEntry::storedId), Stream.of(entry.getAppCredentialsId()))
                .filter(id -> !id.isEmpty())
                .distinct()
                .forEach(id -> {
                    Optional<StandardCredentials> found = Keychain.find(StandardCredentials.class, id);
                    if (found.isEmpty()) {
                        problems.add(entry.getName() + " uses the credential " + id
                                + ", which Jenkins does not have. Add it with the scope System.");
                    } else if (found.get().getScope() != CredentialsScope.SYSTEM) {
                        problems.add("Any Jenkinsfile can bind the credential " + id + ". Change its scope to System.");
                    }
                });
        if (credentials.stream().anyMatch(AwsRoleEntry.class::isInstance) && !AwsRoleEntry.hasSdk()) {
            problems.add("Assuming AWS roles needs the plugin " + AwsRoleEntry.SDK + ". Install it.");
        }
    }

    private static void examineAgents(List<RepositoryEntry> entries, Set<String> problems) {
        for (Node node : Jenkins.get().getNodes()) {
            List<String> owners = entries.stream()
                    .flatMap(entry -> entry.getEnvironments().stream()
                            .filter(environment -> environment.reserves(node))
                            .map(environment -> environment.getName() + " of " + entry.getName()))
                    .toList();
            if (owners.size() > 1) {
                problems.add("The agent " + node.getNodeName() + " serves " + String.join(" and ", owners)
                        + ", so an approval for one reaches the credentials of the other. Give each its own agents.");
            }
        }
    }
}
