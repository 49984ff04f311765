package io.jenkins.plugins.stackorder.jenkins.trust;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.StackSettings;
import io.jenkins.plugins.stackorder.environment.Environment;
import io.jenkins.plugins.stackorder.environment.RepositoryRules;
import io.jenkins.plugins.stackorder.jenkins.settings.Remedy;
import io.jenkins.plugins.stackorder.jenkins.settings.SetupStep;
import io.jenkins.plugins.stackorder.support.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Compares a repository's stacks with the environments and identities that administrators gave it, for the setup page.
 *
 * @param job the full name of the repository's project
 */
@Restricted(NoExternalUse.class)
public record EnvironmentSetup(String repo, String job, List<StackSettings> stacks) {
    private static final String ENVIRONMENTS = "Environments";
    private static final String IDENTITIES = "Identities";
    private static final String NO_STACKS = "This needs the stacks of the default branch.";
    private static final String WITHOUT_IDENTITY =
            " Their jobs have only the cloud credentials of the agent and the Jenkinsfile, which every pull request can use.";

    public List<SetupStep> steps() {
        TrustConfiguration trust = TrustConfiguration.get();
        Optional<String> mistake = trust.errorFor(repo, job);
        if (mistake.isPresent()) {
            return List.of(SetupStep.toDo(ENVIRONMENTS, mistake.get(), Remedy.ENVIRONMENTS));
        }
        return trust.entry(repo)
                .map(entry -> entry.rules(SystemCredentialsLookup.NO_BUILD))
                .map(rules -> List.of(environments(rules), identities(rules)))
                .orElse(List.of(
                        SetupStep.optional(
                                ENVIRONMENTS,
                                "No apply needs an approval in Jenkins. To protect production, add the repository "
                                        + repo + " with the job " + job + ", and give it environments.",
                                Remedy.ENVIRONMENTS),
                        SetupStep.optional(
                                IDENTITIES,
                                "No stack has an identity." + WITHOUT_IDENTITY
                                        + " Add one for plans, and one for each environment's applies.",
                                Remedy.ENVIRONMENTS)));
    }

    private SetupStep environments(RepositoryRules rules) {
        if (!rules.allowsJob(job)) {
            return SetupStep.toDo(
                    ENVIRONMENTS,
                    "Add " + job + " to the jobs of the repository's entry. Until then it gets no credentials.",
                    Remedy.ENVIRONMENTS);
        }
        if (!rules.protectsAny()) {
            return SetupStep.optional(
                    ENVIRONMENTS,
                    "No environment is protected. Give production approvers and agents of its own.",
                    Remedy.ENVIRONMENTS);
        }
        if (stacks.isEmpty()) {
            return SetupStep.notChecked(ENVIRONMENTS, NO_STACKS);
        }
        List<String> used = stacks.stream()
                .map(StackSettings::environment)
                .distinct()
                .sorted()
                .toList();
        List<String> unknown =
                used.stream().filter(name -> rules.environment(name).isEmpty()).toList();
        if (!unknown.isEmpty()) {
            return SetupStep.toDo(
                    ENVIRONMENTS,
                    "Stacks are in " + String.join(", ", unknown)
                            + ", which the repository's entry lacks, so their applies are refused. Add each, or set \"environments\" in stackorder.yaml.",
                    Remedy.ENVIRONMENTS);
        }
        List<String> guarded = used.stream()
                .filter(name ->
                        rules.environment(name).filter(Environment::isProtected).isPresent())
                .toList();
        return guarded.isEmpty()
                ? SetupStep.toDo(
                        ENVIRONMENTS,
                        "No stack of the default branch is in a protected environment. Set \"environments\" in stackorder.yaml.",
                        Remedy.ENVIRONMENTS)
                : SetupStep.done(ENVIRONMENTS, "Protected: " + String.join(", ", guarded) + ".");
    }

    private SetupStep identities(RepositoryRules rules) {
        if (stacks.isEmpty()) {
            return SetupStep.notChecked(IDENTITIES, NO_STACKS);
        }
        Optional<StackSettings> onlyPlanned = stacks.stream()
                .filter(stack -> rules.identity(Mode.PLAN, stack.environment(), stack.key())
                                .isPresent()
                        && rules.identity(Mode.APPLY, stack.environment(), stack.key())
                                .isEmpty())
                .findFirst();
        if (onlyPlanned.isPresent()) {
            return SetupStep.toDo(
                    IDENTITIES,
                    onlyPlanned.get().key()
                            + " has an identity for plans and none for applies, so its apply fails unless"
                            + " the agent has credentials. Add one with the mode apply and the environment "
                            + onlyPlanned.get().environment() + ".",
                    Remedy.ENVIRONMENTS);
        }
        List<String> gaps = new ArrayList<>();
        for (Mode mode : List.of(Mode.PLAN, Mode.APPLY)) {
            List<String> keys = stacks.stream()
                    .filter(stack -> rules.identity(mode, stack.environment(), stack.key())
                            .isEmpty())
                    .map(StackSettings::key)
                    .toList();
            if (!keys.isEmpty()) {
                gaps.add("No identity for " + mode + " covers " + keys.get(0)
                        + (keys.size() > 1 ? " and " + Words.count(keys.size() - 1, "other stack") : "") + ".");
            }
        }
        return gaps.isEmpty()
                ? SetupStep.done(IDENTITIES, "Every stack has one for its plans and one for its applies.")
                : SetupStep.optional(IDENTITIES, String.join(" ", gaps) + WITHOUT_IDENTITY, Remedy.ENVIRONMENTS);
    }
}
