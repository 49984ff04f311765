package io.jenkins.plugins.stackorder.jenkins.trust;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.model.Item;
import hudson.model.Job;
import io.jenkins.plugins.stackorder.environment.NamePatterns;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.settings.FieldValidation;
import io.jenkins.plugins.stackorder.jenkins.settings.Finding;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Suggestions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import jenkins.model.Jenkins;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** Checks the names of repositories and Jenkins jobs against those that exist. One instance lists them at most once. */
@Restricted(NoExternalUse.class)
public final class ProjectChecks {
    @CheckForNull
    private List<GitHubProjects.Source> sources;

    @CheckForNull
    private List<String> recordedRepos;

    @CheckForNull
    private List<Item> items;

    List<GitHubProjects.Source> sources() {
        List<GitHubProjects.Source> known = sources;
        if (known == null) {
            known = GitHubProjects.get().map(GitHubProjects::sources).orElse(List.of());
            sources = known;
        }
        return known;
    }

    /** A plain job's repository is known only from its runs. */
    List<String> recordedRepos() {
        List<String> known = recordedRepos;
        if (known == null) {
            try {
                known = StackorderConfiguration.get().store().repos().stream()
                        .map(RepoStore::name)
                        .toList();
            } catch (IOException | DiagnosticException e) {
                // Jenkins hides a monitor that throws, and with it every other warning.
                known = List.of();
            }
            recordedRepos = known;
        }
        return known;
    }

    private List<Item> items() {
        List<Item> known = items;
        if (known == null) {
            known = Jenkins.get().getAllItems();
            items = known;
        }
        return known;
    }

    /** The GitHub projects of the repositories in a list. */
    List<GitHubProjects.Source> sourcesOf(String repositories) {
        NamePatterns names = new NamePatterns(repositories);
        return sources().stream()
                .filter(source -> source.names().stream().anyMatch(names::matches))
                .toList();
    }

    /** The jobs, projects and folders that a list names. If it names none, any may be meant. */
    List<Item> itemsOf(String jobs) {
        List<Item> named = FieldValidation.errorOf(() -> new NamePatterns(jobs)).isPresent()
                ? List.of()
                : NamePatterns.split(jobs).stream().flatMap(this::named).toList();
        return named.isEmpty() ? items() : named;
    }

    private Stream<Item> named(String part) {
        NamePatterns pattern = new NamePatterns(part);
        Item exact = Jenkins.get().getItemByFullName(part);
        return exact != null && pattern.matches(exact.getFullName())
                ? Stream.of(exact)
                : items().stream().filter(item -> pattern.matches(item.getFullName()));
    }

    /** @param consequence of a name that matches nothing, such as "protects nothing" */
    public List<Finding> checkRepositories(List<String> names, String consequence) {
        return names.stream()
                .filter(name -> sourcesOf(name).isEmpty()
                        && recordedRepos().stream().noneMatch(new NamePatterns(name)::matches))
                .map(name -> Finding.warning(name + " matches no project and no repository that has had a run, so it "
                        + consequence + "."
                        + Suggestions.didYouMean(
                                name,
                                Stream.concat(
                                                sources().stream()
                                                        .map(source ->
                                                                source.names().get(0)),
                                                recordedRepos().stream())
                                        .toList())
                        + " Correct the name, or add the project."))
                .toList();
    }

    /** @param projects those of the repositories that the jobs are to build */
    List<Finding> checkJobs(String jobs, List<GitHubProjects.Source> projects) {
        List<Finding> findings = new ArrayList<>(checkJobsExist(jobs));
        NamePatterns admitted = new NamePatterns(jobs);
        Set<String> served = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        projects.stream()
                .filter(source -> admitted.matchesJobOrFolder(source.job()))
                .forEach(source -> served.add(source.names().get(0)));
        projects.stream()
                .filter(source -> !served.contains(source.names().get(0)))
                .forEach(
                        source -> findings.add(
                                Finding.warning(
                                        source.job() + " builds "
                                                + source.names().get(0)
                                                + " and is not among its jobs, so it gets no credentials and cannot apply to a protected environment. Add it to Jobs.")));
        return findings;
    }

    List<Finding> checkTrustedJobs(String jobs) {
        List<Finding> findings = new ArrayList<>(checkJobsExist(jobs));
        for (String part : NamePatterns.split(jobs)) {
            List<Item> found = named(part).toList();
            if (!found.isEmpty() && found.stream().noneMatch(Job.class::isInstance)) {
                findings.add(Finding.warning("\"" + part + "\" is a folder or a multibranch project, and trust is given"
                        + " only to single jobs. Name the job, as in "
                        + found.get(0).getFullName() + "/NAME."));
            }
        }
        return findings;
    }

    private List<Finding> checkJobsExist(String jobs) {
        return NamePatterns.split(jobs).stream()
                .filter(part -> named(part).findAny().isEmpty())
                .map(part -> Finding.warning("No job or folder matches \"" + part + "\"."
                        + Suggestions.didYouMean(
                                part, items().stream().map(Item::getFullName).toList())
                        + " Write full names, as in folder/job, and separate them with commas."))
                .toList();
    }
}
