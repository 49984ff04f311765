package io.jenkins.plugins.stackorder.jenkins.github;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import hudson.model.Computer;
import hudson.security.ACL;
import hudson.security.ACLContext;
import io.jenkins.plugins.stackorder.jenkins.StackorderConfiguration;
import io.jenkins.plugins.stackorder.jenkins.trust.TrustConfiguration;
import io.jenkins.plugins.stackorder.lifecycle.CrossRepoDependencies;
import io.jenkins.plugins.stackorder.pullrequest.BuildQueue;
import io.jenkins.plugins.stackorder.pullrequest.PullRequestService;
import io.jenkins.plugins.stackorder.pullrequest.RelatedRepositories;
import io.jenkins.plugins.stackorder.pullrequest.github.AppPermissions;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.outbox.RateLimiter;
import io.jenkins.plugins.stackorder.pullrequest.record.BranchBuildRequest;
import io.jenkins.plugins.stackorder.pullrequest.record.BuildRequest;
import io.jenkins.plugins.stackorder.store.RepoStore;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Level;
import java.util.logging.Logger;
import jenkins.model.Jenkins;

/**
 * Runs one repository's pull request service in Jenkins: polls on a background thread, connects to GitHub and schedules
 * builds.
 */
final class RepositoryPoller implements BuildQueue, RelatedRepositories {
    private static final Logger LOGGER = Logger.getLogger(RepositoryPoller.class.getName());

    /** How often an idle service checks its locks and timers. */
    private static final Duration IDLE_INTERVAL = Duration.ofSeconds(2);

    private static final Duration ERROR_BACKOFF = Duration.ofSeconds(30);
    private static final Duration PERMISSION_CHECK_INTERVAL = Duration.ofMinutes(15);

    private final ProjectConnection connection = new ProjectConnection(this::project);
    private final PullRequestService service;
    private final AtomicBoolean ticking = new AtomicBoolean();
    private final AtomicBoolean sending = new AtomicBoolean();
    private volatile GitHubProject project;
    private volatile Instant nextTickAt = Instant.EPOCH;
    private volatile Instant nextPermissionCheckAt = Instant.EPOCH;
    private volatile PermissionCheck permissions = new PermissionCheck("", List.of());

    @CheckForNull
    private volatile Webhook lastWebhook;

    record Webhook(String event, Instant at) {}

    /** It says nothing once another credential is chosen. */
    private record PermissionCheck(String credentialsId, List<String> missing) {}

    RepositoryPoller(GitHubProject project, RepoStore repo, RateLimiter limiter) throws IOException {
        this.project = project;
        this.service = new PullRequestService(
                repo, project.source().getApiUri(), connection, this, this, limiter, Clock.systemUTC());
    }

    GitHubProject project() {
        return project;
    }

    /** Saving a project's configuration replaces its sources. */
    void setProject(GitHubProject current) {
        project = current;
    }

    /** Returns the service, and makes its next tick due at once. */
    PullRequestService service() {
        nextTickAt = Instant.EPOCH;
        return service;
    }

    /** The permissions and events that the GitHub App lacked at the last check. */
    List<String> missingPermissions() {
        PermissionCheck last = permissions;
        return last.credentialsId().equals(project.credentialsId()) ? last.missing() : List.of();
    }

    void setMissingPermissions(List<String> missing) {
        permissions = new PermissionCheck(project.credentialsId(), missing);
        if (!missing.isEmpty()) {
            nextPermissionCheckAt = Instant.EPOCH;
        }
    }

    void onWebhook(String event) {
        lastWebhook = new Webhook(event, Instant.now());
    }

    /** Since Jenkins started. */
    Optional<Webhook> lastWebhook() {
        return Optional.ofNullable(lastWebhook);
    }

    void sendPendingChecks() {
        if (service.pendingChecks().hasWork() && sending.compareAndSet(false, true)) {
            Computer.threadPoolForRemoting.execute(() -> {
                try (ACLContext system = ACL.as2(ACL.SYSTEM2)) {
                    Objects.requireNonNull(system);
                    service.pendingChecks().send();
                } finally {
                    sending.set(false);
                }
                sendPendingChecks();
            });
        }
    }

    void tickIfDue(Duration polling) {
        if (nextTickAt.isBefore(Instant.now()) && ticking.compareAndSet(false, true)) {
            Computer.threadPoolForRemoting.execute(() -> tick(polling));
        }
    }

    private void tick(Duration polling) {
        try (ACLContext system = ACL.as2(ACL.SYSTEM2)) {
            Objects.requireNonNull(system);
            nextTickAt = Instant.now().plus(IDLE_INTERVAL);
            try {
                if (service.tick(polling)) {
                    nextTickAt = Instant.EPOCH;
                }
            } finally {
                // A permission that the App lacks may be why the tick failed.
                if (nextPermissionCheckAt.isBefore(Instant.now())
                        || !permissions.credentialsId().equals(project.credentialsId())) {
                    checkAppPermissions(polling);
                }
            }
        } catch (IOException | RuntimeException e) {
            LOGGER.log(Level.WARNING, e, () -> "Cannot process the pull requests of " + project.repo());
            nextTickAt = Instant.now().plus(ERROR_BACKOFF);
        } finally {
            ticking.set(false);
        }
    }

    private void checkAppPermissions(Duration polling) {
        nextPermissionCheckAt = Instant.now().plus(PERMISSION_CHECK_INTERVAL);
        String credentialsId = project.credentialsId();
        permissions = new PermissionCheck(credentialsId, missingPermissions());
        try {
            List<String> missing =
                    connection.appPermissions().map(AppPermissions::missing).orElse(List.of());
            permissions = new PermissionCheck(credentialsId, missing);
            if (!missing.isEmpty()) {
                nextPermissionCheckAt = Instant.now().plus(polling);
            }
        } catch (IOException | RuntimeException e) {
            LOGGER.log(Level.WARNING, e, () -> "Cannot read the permissions of the GitHub App for " + project.repo());
        }
    }

    @Override
    public boolean schedule(PullRequest pull, BuildRequest buildRequest) {
        return project.schedule(pull, buildRequest);
    }

    @Override
    public boolean schedule(BranchBuildRequest branchRequest, String branch) {
        return project.schedule(branchRequest, branch);
    }

    @Override
    public String unappliedPage(String branch) {
        String root = Jenkins.get().getRootUrl();
        return project.jobOf(branch)
                .filter(job -> root != null)
                .map(job -> root + job.getUrl() + UnappliedAction.URL + "/")
                .orElse("");
    }

    @Override
    public boolean isQueuedOrRunning(String id) {
        return project.isQueuedOrRunning(id);
    }

    @Override
    public SortedMap<String, SortedSet<String>> dependents(Collection<String> keys) throws IOException {
        return CrossRepoDependencies.dependents(
                StackorderConfiguration.get().store(),
                project.repo(),
                keys,
                other -> TrustConfiguration.get().areRelated(project.repo(), other)
                        && pollerOnSameServer(other).isPresent());
    }

    @Override
    public Optional<PullRequestService> service(String repo) {
        return pollerOnSameServer(repo).map(RepositoryPoller::service);
    }

    private Optional<RepositoryPoller> pollerOnSameServer(String repo) {
        return RepositoryPollers.get()
                .find(repo)
                .filter(poller -> poller.project
                        .source()
                        .getApiUri()
                        .equals(project.source().getApiUri()));
    }
}
