package io.jenkins.plugins.stackorder.jenkins.trust;

import io.jenkins.plugins.stackorder.environment.NamePatterns;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.settings.FieldValidation;
import io.jenkins.plugins.stackorder.jenkins.settings.Finding;
import io.jenkins.plugins.stackorder.store.Store;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Checks the names of environments against those of the settings and of the stored graphs. One instance asks for each
 * repository's at most once, and only until a name has matched.
 */
@Restricted(NoExternalUse.class)
public final class EnvironmentChecks {
    private final ProjectChecks projects;
    private final Map<String, List<String>> scanned = new HashMap<>();

    public EnvironmentChecks(ProjectChecks projects) {
        this.projects = projects;
    }

    /**
     * @param repositories where to look; if this matches none that is known, any may be meant
     * @param consequence of a name that matches nothing, such as "freezes nothing"
     */
    public List<Finding> check(List<String> names, String repositories, String consequence) {
        if (names.isEmpty()) {
            return List.of();
        }
        List<String> matched = isValid(repositories) ? repositoriesMatching(repositories) : List.of();
        List<String> scope = matched.isEmpty() ? repositoriesMatching("**") : matched;
        List<String> configured = entriesOf(matched)
                .flatMap(entry -> entry.getEnvironments().stream())
                .map(EnvironmentEntry::getName)
                .toList();
        return names.stream()
                .filter(name -> known(configured, scope).noneMatch(new NamePatterns(name)::matches))
                .map(name -> Finding.warning(name + " matches no environment in the settings or the last scan of "
                        + (matched.isEmpty() ? "any repository" : repositories) + ", so it " + consequence + "."
                        + Suggestions.didYouMean(name, known(configured, scope).toList())
                        + " Correct the name, or add the environment."))
                .toList();
    }

    private static boolean isValid(String patterns) {
        return FieldValidation.errorOf(() -> new NamePatterns(patterns)).isEmpty();
    }

    private List<String> repositoriesMatching(String patterns) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        projects.sourcesOf(patterns).forEach(source -> names.addAll(source.names()));
        projects.recordedRepos().stream()
                .filter(new NamePatterns(patterns)::matches)
                .forEach(names::add);
        return List.copyOf(names);
    }

    /** Those that may be for one of these repositories, or all if there are none. */
    private static Stream<RepositoryEntry> entriesOf(List<String> repos) {
        return TrustConfiguration.get().getRepositories().stream()
                .filter(entry -> repos.isEmpty()
                        || (isValid(entry.getName())
                                && repos.stream().anyMatch(new NamePatterns(entry.getName())::matches)));
    }

    private Stream<String> known(List<String> configured, List<String> repos) {
        return Stream.concat(
                configured.stream(),
                repos.stream().flatMap(repo -> scanned.computeIfAbsent(repo, EnvironmentChecks::lastScanned).stream()));
    }

    private static List<String> lastScanned(String repo) {
        try {
            Store store = StackorderConfiguration.get().store();
            return store.repo(store.names().key(repo)).graphs().environments();
        } catch (IOException | DiagnosticException e) {
            // Jenkins hides a monitor that throws, and with it every other warning.
            return List.of();
        }
    }
}
