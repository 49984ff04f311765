package io.jenkins.plugins.stackorder.jenkins.trust;

import hudson.model.Item;
import io.jenkins.plugins.stackorder.environment.ApproverNames;
import io.jenkins.plugins.stackorder.environment.NamePatterns;
import io.jenkins.plugins.stackorder.environment.RepositoryNames;
import io.jenkins.plugins.stackorder.environment.RepositoryRules;
import io.jenkins.plugins.stackorder.jenkins.settings.FieldValidation;
import io.jenkins.plugins.stackorder.jenkins.settings.Finding;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Checks the entries of repositories and logins together. A mistake refuses a Save; in what is already stored, it
 * refuses the applies that it concerns.
 */
record TrustChecks(List<RepositoryEntry> repositories, List<LoginEntry> logins) {
    private static final String APPLIES_REFUSED = " Until then, the applies that it concerns are refused.";

    /** The errors of all entries. */
    Stream<String> errors() {
        return Stream.concat(
                IntStream.range(0, repositories.size()).boxed().flatMap(index -> error(index).stream()), loginErrors());
    }

    /**
     * An entry whose name is not understood may have been meant for this repository, if it names the job.
     *
     * @param own the entry that the repository goes by
     */
    Optional<String> errorFor(Optional<RepositoryEntry> own, String job) {
        boolean approved = own.stream()
                .flatMap(entry -> entry.getEnvironments().stream())
                .anyMatch(environment -> !environment.getApprovers().isEmpty());
        return IntStream.range(0, repositories.size())
                .boxed()
                .filter(index -> own.equals(Optional.of(repositories.get(index)))
                        || hasInvalidNameButListsJob(repositories.get(index), job))
                .flatMap(index -> error(index).stream())
                .findFirst()
                .or(() -> approved ? loginErrors().findFirst() : Optional.empty());
    }

    private static boolean hasInvalidNameButListsJob(RepositoryEntry entry, String job) {
        return FieldValidation.errorOf(() -> RepositoryNames.parse(entry.getName()))
                        .isPresent()
                && entry.rules(SystemCredentialsLookup.NO_BUILD).allowsJob(job);
    }

    private Optional<String> error(int index) {
        RepositoryEntry entry = repositories.get(index);
        return FieldValidation.errorOf(() -> RepositoryNames.parseUnique(
                        entry.getName(), others(repositories, index, RepositoryEntry::getName)))
                .or(() -> FieldValidation.errorOf(() -> entry.rules(SystemCredentialsLookup.NO_BUILD)))
                .or(() -> entry.getEnvironments().stream()
                        .flatMap(environment -> error(environment).stream())
                        .findFirst())
                .map(mistake -> describe(entry) + ": " + mistake);
    }

    private static Optional<String> error(EnvironmentEntry environment) {
        return FieldValidation.errorOf(() -> ApproverNames.parse(environment.getApprovers()))
                .or(() -> FieldValidation.errorOf(() ->
                        ApproverNames.requireEnoughApprovers(environment.getApprovals(), environment.getApprovers())))
                .or(() -> FieldValidation.errorOf(() -> EnvironmentEntry.branches(environment.getBranches())))
                .map(mistake -> "In the environment " + environment.getName() + ": " + mistake);
    }

    private Stream<String> loginErrors() {
        return IntStream.range(0, logins.size()).boxed().flatMap(index -> {
            LoginEntry entry = logins.get(index);
            return FieldValidation.errorOf(
                    () -> LoginEntry.user(entry.getUser(), others(logins, index, LoginEntry::getUser)))
                    .or(() -> FieldValidation.errorOf(() -> LoginEntry.login(entry.getLogin(), entry.isNoAccount())))
                    .map(mistake -> "Stackorder's GitHub logins: " + mistake)
                    .stream();
        });
    }

    private static <T> List<String> others(List<T> entries, int index, Function<T, String> name) {
        return IntStream.range(0, entries.size())
                .filter(other -> other != index)
                .mapToObj(entries::get)
                .map(name)
                .toList();
    }

    static String describe(RepositoryEntry entry) {
        return "Stackorder's repository \"" + entry.getName() + "\"";
    }

    /** The errors, and the names that match nothing. Credentials are left to {@link TrustMonitor}. */
    List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        errors().forEach(mistake -> findings.add(Finding.error(mistake + APPLIES_REFUSED)));
        ProjectChecks projects = new ProjectChecks();
        for (RepositoryEntry entry : repositories) {
            checkReferences(entry, projects).forEach(finding -> findings.add(finding.about(entry.getName())));
        }
        logins.stream()
                .filter(login -> !login.getUser().isEmpty())
                .flatMap(login -> UserChecks.checkUser(login.getUser()).stream())
                .forEach(finding -> findings.add(finding.about("GitHub logins")));
        return findings;
    }

    private List<Finding> checkReferences(RepositoryEntry entry, ProjectChecks projects) {
        List<Finding> findings = new ArrayList<>();
        if (FieldValidation.errorOf(() -> RepositoryNames.parse(entry.getName()))
                .isEmpty()) {
            findings.addAll(projects.checkRepositories(NamePatterns.split(entry.getName()), RepositoryEntry.UNMATCHED));
        }
        List<GitHubProjects.Source> matched = projects.sourcesOf(entry.getName());
        List<GitHubProjects.Source> own =
                matched.stream().filter(source -> usesEntry(source, entry)).toList();
        if (own.isEmpty() && !matched.isEmpty()) {
            findings.add(Finding.warning("Each project that it matches goes by another entry, so it protects nothing."
                    + " Put it before wider patterns, or remove it."));
        }
        if (!own.isEmpty()) {
            ApproverSetup.finding(entry, logins).ifPresent(findings::add);
        }
        findings.addAll(projects.checkJobs(entry.getJobs(), own));
        findings.addAll(projects.checkTrustedJobs(entry.getTrustedJobs()));
        List<Item> jobs = projects.itemsOf(entry.getJobs() + "\n" + entry.getTrustedJobs());
        for (EnvironmentEntry environment : entry.getEnvironments()) {
            Stream.of(
                            UserChecks.checkApprovers(NamePatterns.split(environment.getApprovers()), jobs),
                            AgentChecks.checkLabel(environment.getAgent()))
                    .flatMap(List::stream)
                    .forEach(finding -> findings.add(finding.about(environment.getName())));
        }
        entry.getIdentities().forEach(identity -> findings.addAll(duplicateVariables(identity)));
        return findings;
    }

    private boolean usesEntry(GitHubProjects.Source source, RepositoryEntry entry) {
        return source.names().stream()
                .anyMatch(name -> RepositoryRules.choose(repositories, RepositoryEntry::getName, name)
                        .equals(Optional.of(entry)));
    }

    private static List<Finding> duplicateVariables(IdentityEntry identity) {
        Set<String> taken = new HashSet<>();
        return identity.getCredentials().stream()
                .flatMap(credential -> credential.variables().stream())
                .filter(variable -> !variable.isEmpty() && !taken.add(variable))
                .map(variable -> Finding.warning("An identity for " + identity.getMode() + " sets " + variable
                        + " twice, so its jobs fail. Keep one."))
                .toList();
    }
}
