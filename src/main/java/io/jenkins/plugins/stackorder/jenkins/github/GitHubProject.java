package io.jenkins.plugins.stackorder.jenkins.github;

import com.cloudbees.hudson.plugins.folder.AbstractFolder;
import com.cloudbees.plugins.credentials.common.StandardCredentials;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.Util;
import hudson.model.Action;
import hudson.model.CauseAction;
import hudson.model.Job;
import hudson.model.Queue;
import hudson.model.Run;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.BranchBuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import jenkins.model.Jenkins;
import jenkins.model.ParameterizedJobMixIn;
import jenkins.model.lazy.LazyBuildMixIn;
import jenkins.plugins.git.AbstractGitSCMSource;
import jenkins.scm.api.SCMHead;
import jenkins.scm.api.SCMRevisionAction;
import jenkins.scm.api.SCMSource;
import jenkins.scm.api.SCMSourceOwner;
import jenkins.scm.api.SCMSourceOwners;
import jenkins.scm.api.metadata.PrimaryInstanceMetadataAction;
import org.jenkinsci.plugins.github_branch_source.BranchSCMHead;
import org.jenkinsci.plugins.github_branch_source.Connector;
import org.jenkinsci.plugins.github_branch_source.GitHubAppCredentials;
import org.jenkinsci.plugins.github_branch_source.GitHubSCMSource;
import org.jenkinsci.plugins.github_branch_source.PullRequestSCMHead;
import org.jenkinsci.plugins.github_branch_source.PullRequestSCMRevision;

/** A multibranch project, with one of its GitHub sources. */
record GitHubProject(SCMSourceOwner owner, GitHubSCMSource source) {
    static List<GitHubProject> all() {
        return StreamSupport.stream(SCMSourceOwners.all().spliterator(), false)
                .flatMap(GitHubProject::in)
                .toList();
    }

    static Stream<GitHubProject> in(SCMSourceOwner owner) {
        return owner.getSCMSources().stream()
                .filter(GitHubSCMSource.class::isInstance)
                .map(source -> new GitHubProject(owner, (GitHubSCMSource) source));
    }

    /**
     * The project of a Jenkins job. That of a closed pull request has lost its source, but the rules must still hold
     * for its running builds.
     */
    static Optional<GitHubProject> of(Job<?, ?> job) {
        if (!(job.getParent() instanceof SCMSourceOwner owner)) {
            return Optional.empty();
        }
        SCMSource own = SCMSource.SourceByItem.findSource(job);
        boolean live = own != null && owner.getSCMSource(own.getId()) != null;
        return in(owner)
                .filter(project -> !live || project.source().getId().equals(own.getId()))
                .findFirst();
    }

    /** The key of its repository's records, which a rename does not change. */
    String repo() {
        return keyOf(name());
    }

    static String keyOf(String name) {
        try {
            return StackorderConfiguration.get().store().names().key(name);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    String name() {
        return source.getRepoOwner() + "/" + source.getRepository();
    }

    String pullUrl(int pull) {
        return webUrl(source.getApiUri()) + "/" + name() + "/pull/" + pull;
    }

    /** GitHub's own hosts have their API under another name, and an Enterprise Server has it below a path. */
    static String webUrl(String api) {
        String server = api.replaceFirst("/api/v3/*$", "");
        return server.equals(api) ? api.replaceFirst("://api\\.", "://").replaceFirst("/+$", "") : server;
    }

    boolean isDisabled() {
        return owner instanceof AbstractFolder<?> folder && folder.isDisabled();
    }

    @CheckForNull
    StandardCredentials credentials() {
        Optional<String> own = TrustConfiguration.get().appCredentialsId(repo());
        if (own.isPresent()) {
            // With no item, the credentials are those of Jenkins itself. The App's key is only ever used on its own
            // server.
            if (Connector.lookupScanCredentials(null, source.getApiUri(), own.get(), source.getRepoOwner())
                            instanceof GitHubAppCredentials app
                    && BranchSourceProjects.apiUrl(app).equals(source.getApiUri())) {
                return app;
            }
            throw new DiagnosticException("The credential " + own.get() + " is not a GitHub App of "
                    + source.getApiUri() + ". Ask an administrator to correct the entry of " + repo() + ".");
        }
        return sourceCredentials();
    }

    /** That of {@link #credentials()}, or empty. */
    String credentialsId() {
        return TrustConfiguration.get().appCredentialsId(repo()).orElse(Util.fixNull(source.getCredentialsId()));
    }

    boolean hasSecondApp() {
        return TrustConfiguration.get().appCredentialsId(repo()).isPresent();
    }

    /** What the branch source scans and checks out with. */
    @CheckForNull
    StandardCredentials sourceCredentials() {
        return Connector.lookupScanCredentials(
                owner, source.getApiUri(), source.getCredentialsId(), source.getRepoOwner());
    }

    private Stream<Job<?, ?>> jobs() {
        return owner.getAllJobs().stream().<Job<?, ?>>map(job -> job).filter(job -> {
            SCMSource own = SCMSource.SourceByItem.findSource(job);
            return own != null && own.getId().equals(source.getId()) && job.isBuildable();
        });
    }

    /** Where both strategies discover a pull request, the job that merges does the work. */
    Optional<Job<?, ?>> jobOf(int pull) {
        return jobs().filter(job ->
                        SCMHead.HeadByItem.findHead(job) instanceof PullRequestSCMHead head && head.getNumber() == pull)
                .max(Comparator.comparing(
                        job -> SCMHead.HeadByItem.findHead(job) instanceof PullRequestSCMHead head && head.isMerge()));
    }

    private Optional<Job<?, ?>> jobFor(PullRequest pull, BuildRequest buildRequest) {
        return buildRequest.commit().isEmpty() ? jobOf(pull.number()) : jobOf(pull.baseRef());
    }

    Optional<Job<?, ?>> jobOf(String branch) {
        return jobs().filter(job -> SCMHead.HeadByItem.findHead(job) instanceof BranchSCMHead head
                        && head.getName().equals(branch))
                .findFirst();
    }

    Optional<Job<?, ?>> defaultBranchJob() {
        return jobs().filter(job -> job.getAction(PrimaryInstanceMetadataAction.class) != null)
                .findFirst();
    }

    /** The build takes the tip of the branch when it starts. */
    boolean schedule(BranchBuildRequest branchRequest, String branch) {
        return jobOf(branch)
                .map(job -> ParameterizedJobMixIn.scheduleBuild2(
                        job, 0, new OrderAction(0, branchRequest.id()), new CauseAction(new OrderCause(branchRequest))))
                .isPresent();
    }

    boolean schedule(PullRequest pull, BuildRequest buildRequest) {
        Optional<Job<?, ?>> job = jobFor(pull, buildRequest);
        if (job.isEmpty()) {
            return false;
        }
        List<Action> actions = new ArrayList<>(List.of(
                new OrderAction(pull.number(), buildRequest.id()),
                new CauseAction(new OrderCause(pull, buildRequest))));
        if (!buildRequest.commit().isEmpty()) {
            actions.add(new SCMRevisionAction(
                    source,
                    new AbstractGitSCMSource.SCMRevisionImpl(
                            new BranchSCMHead(pull.baseRef()), buildRequest.commit())));
        }
        if (!buildRequest.base().isEmpty()
                && SCMHead.HeadByItem.findHead(job.get()) instanceof PullRequestSCMHead head
                && head.isMerge()) {
            // "checkout scm" takes the build's first revision.
            actions.add(
                    new SCMRevisionAction(source, new PullRequestSCMRevision(head, buildRequest.base(), pull.head())));
        }
        return ParameterizedJobMixIn.scheduleBuild2(job.get(), 0, actions.toArray(Action[]::new)) != null;
    }

    boolean isQueuedOrRunning(String id) {
        Stream<OrderAction> queued = Stream.of(Jenkins.get().getQueue().getItems())
                .map((Queue.Item item) -> item.getAction(OrderAction.class));
        Stream<OrderAction> running = owner.getAllJobs().stream()
                .flatMap(job -> runningBuilds(job).stream())
                .map(build -> build.getAction(OrderAction.class));
        return Stream.concat(queued, running)
                .anyMatch(action -> action != null && action.id().equals(id));
    }

    /** A build that is running is always in memory, so none is read from disk. */
    private static List<Run<?, ?>> runningBuilds(Job<?, ?> job) {
        return job instanceof LazyBuildMixIn.LazyLoadingJob<?, ?> lazy
                ? lazy.getLazyBuildMixIn()._getRuns().getLoadedBuilds().values().stream()
                        .<Run<?, ?>>map(build -> build)
                        .filter(Run::isBuilding)
                        .toList()
                : List.of();
    }
}
