package io.jenkins.plugins.stackorder.environment;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.StackKey;
import io.jenkins.plugins.stackorder.lifecycle.ApplyAuthorization;
import io.jenkins.plugins.stackorder.lifecycle.Refusal;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * The administrators' rules for a repository. Nothing in a repository or a Jenkinsfile changes them.
 *
 * @param jobs the Jenkins jobs, or folders, whose builds may be issued its credentials
 * @param trustedJobs the Jenkins jobs whose script and checkout are trusted, so that they may apply without a pull
 *     request
 * @param planSecrets the secrets that code may have before it is reviewed
 */
@Restricted(NoExternalUse.class)
public record RepositoryRules(
        NamePatterns jobs,
        NamePatterns trustedJobs,
        List<Environment> environments,
        List<Identity> identities,
        NamePatterns planSecrets) {
    public RepositoryRules {
        requireJobs(jobs);
        Set<String> names = requireUniqueNames(environments);
        Set<List<Object>> scopes = new HashSet<>();
        for (Identity identity : identities) {
            requireConfigured(identity, names);
            if (!scopes.add(
                    List.of(identity.mode(), identity.environment().toLowerCase(Locale.ROOT), identity.stacks()))) {
                throw new IllegalArgumentException("Two identities for " + identity.mode()
                        + " have the same environment and stacks. Join their credentials in one.");
            }
        }
    }

    /** @throws IllegalArgumentException if there are none */
    public static NamePatterns requireJobs(NamePatterns jobs) {
        if (jobs.isEmpty()) {
            throw new IllegalArgumentException(
                    "Name the jobs that build the repository, such as its multibranch project.");
        }
        return jobs;
    }

    /** @throws IllegalArgumentException if one is there twice */
    public static Set<String> requireUniqueNames(List<Environment> environments) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (Environment environment : environments) {
            if (!names.add(environment.name())) {
                throw new IllegalArgumentException(
                        "The environment " + environment.name() + " is there twice. Keep one.");
            }
        }
        return names;
    }

    /** @throws IllegalArgumentException if it names another environment than these */
    public static Identity requireConfigured(Identity identity, Collection<String> names) {
        if (!identity.environment().isEmpty() && names.stream().noneMatch(identity.environment()::equalsIgnoreCase)) {
            throw new IllegalArgumentException("An identity names the environment " + identity.environment()
                    + ", which is not configured." + Suggestions.didYouMean(identity.environment(), names));
        }
        return identity;
    }

    /** The entry that names a repository, or else the first whose pattern matches it. */
    public static <T> Optional<T> choose(List<T> entries, Function<T, String> pattern, String repo) {
        return entries.stream()
                .filter(entry ->
                        NamePatterns.split(pattern.apply(entry)).stream().anyMatch(repo::equalsIgnoreCase))
                .findFirst()
                .or(() -> entries.stream()
                        .filter(entry -> new NamePatterns(pattern.apply(entry)).matches(repo))
                        .findFirst());
    }

    public Optional<Environment> environment(String name) {
        return environments.stream()
                .filter(environment -> environment.name().equalsIgnoreCase(name))
                .findFirst();
    }

    public boolean protectsAny() {
        return environments.stream().anyMatch(Environment::isProtected);
    }

    public boolean allowsJob(String job) {
        return jobs.matchesJobOrFolder(job) || trustedJobs.matches(job);
    }

    boolean protects(String name) {
        return environment(name).filter(Environment::isProtected).isPresent();
    }

    /** One that names the environment comes before one that does not. Drift falls back to plan, and neither to apply. */
    public Optional<Identity> identity(Mode mode, String environment, String key) {
        StackKey stack = StackKey.parse(key);
        return identities.stream()
                .filter(identity -> identity.mode() == mode && identity.specificity(stack) >= 0)
                .filter(identity -> identity.environment().isEmpty()
                        || identity.environment().equalsIgnoreCase(environment))
                .max(Comparator.comparing(
                                (Identity identity) -> !identity.environment().isEmpty())
                        .thenComparing(identity -> identity.specificity(stack)))
                .or(() -> mode == Mode.DRIFT ? identity(Mode.PLAN, environment, key) : Optional.empty());
    }

    /**
     * The environment that a stack is applied under. A new stack may name a protected environment, and no stack can
     * leave one.
     *
     * @param claimed what the change's own configuration says
     * @throws Refusal if there is no such environment
     */
    String environmentFor(String key, ApplyAuthorization.StackEnvironments stackEnvironments, String claimed) {
        List<String> names = stackEnvironments.names();
        Set<String> guarded = names.stream()
                .filter(this::protects)
                .collect(Collectors.toCollection(() -> new TreeSet<>(String.CASE_INSENSITIVE_ORDER)));
        if (guarded.size() > 1) {
            throw new Refusal(key + " and its state belong to different protected environments: "
                    + String.join(", ", guarded) + ". Give it a state of its own.");
        }
        if (guarded.isEmpty() && stackEnvironments.newStack() && protects(claimed)) {
            return configuredName(claimed);
        }
        for (String name : guarded.isEmpty() && protectsAny() ? names : List.<String>of()) {
            if (environment(name).isEmpty()) {
                throw new Refusal(key + " is in the environment " + name
                        + ", which is not configured, and this repository has protected ones."
                        + " Ask an administrator to add it, or map the stack to another on the default branch.");
            }
        }
        return configuredName(guarded.stream().findFirst().orElse(names.get(0)));
    }

    String configuredName(String name) {
        return environment(name).map(Environment::name).orElse(name);
    }
}
