package io.jenkins.plugins.stackorder.pullrequest;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.config.Cron;
import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.graph.Stack;
import io.jenkins.plugins.stackorder.lifecycle.CrossRepoDependencies;
import io.jenkins.plugins.stackorder.lifecycle.DriftLog;
import io.jenkins.plugins.stackorder.lifecycle.StackLocks;
import io.jenkins.plugins.stackorder.ownership.OwnershipIndex;
import io.jenkins.plugins.stackorder.pullrequest.changes.DefaultBranchPolicy;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.record.DriftSchedule;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.DocumentStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Follows the default branch: fires its drift schedule, and keeps its drift issues and its modules' versions current. */
final class DefaultBranchMonitor {
    private static final Logger LOGGER = Logger.getLogger(DefaultBranchMonitor.class.getName());
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(30);
    private static final String SCHEDULE_DOCUMENT = "rota";

    /** @param tip the commit that was looked at; the rest is that of the last one that was valid */
    private record Branch(String name, String tip, RootConfig.Drift settings, List<String> keys) {}

    private final RepositoryContext repoContext;
    private final DocumentStore documents;
    private final BranchBuildRequests branchBuilds;
    private final DriftIssues driftIssues;
    private final ModuleTags moduleTags;
    private final AtomicBoolean stale = new AtomicBoolean(true);
    private Branch branch = new Branch("", "", RootConfig.DEFAULT.drift(), List.of());
    private Instant retryAt = Instant.EPOCH;

    @CheckForNull
    private DriftSchedule driftSchedule;

    DefaultBranchMonitor(
            RepositoryContext repoContext,
            DocumentStore documents,
            BranchBuildRequests branchBuilds,
            DriftIssues issues,
            ModuleTags tags) {
        this.repoContext = repoContext;
        this.documents = documents;
        this.branchBuilds = branchBuilds;
        this.driftIssues = issues;
        this.moduleTags = tags;
    }

    /** The default branch may have moved. Any thread may call it. */
    void onBranchMoved() {
        stale.set(true);
    }

    /** Errors are logged and retried later, so that they delay no pull request. */
    void tick(RepositoryClient client) {
        Instant now = repoContext.clock().instant();
        if (now.isBefore(retryAt)) {
            return;
        }
        try {
            if (stale.getAndSet(false)) {
                readBranch(client);
            }
            scheduleDriftChecks(client, now);
            branchBuilds.scheduleBuilds(branch.name());
            moduleTags.refresh(client);
            driftIssues.publish(client, branch.settings().openIssue());
        } catch (IOException | RuntimeException e) {
            LOGGER.log(
                    now.isAfter(retryAt.plus(RETRY_DELAY)) ? Level.WARNING : Level.FINE,
                    e,
                    () -> "Cannot check the default branch of "
                            + repoContext.repo().name() + ". Trying again later.");
            stale.set(true);
            retryAt = now.plus(RETRY_DELAY);
        }
    }

    private void readBranch(RepositoryClient client) throws IOException {
        String name = client.defaultBranch();
        String tip = client.branchHead(name);
        if (!tip.equals(branch.tip()) || !name.equals(branch.name())) {
            try {
                DefaultBranchPolicy policy = repoContext.policy(client);
                List<String> keys =
                        policy.graph().stacks().stream().map(Stack::key).toList();
                DriftLog drift = new DriftLog(repoContext.repo());
                Set<String> kept = new HashSet<>(keys);
                drift.latest().keySet().stream()
                        .filter(key -> policy.graph().has(policy.graph().keyFor(key)))
                        .forEach(kept::add);
                drift.keepOnly(kept);
                new OwnershipIndex(repoContext.repo()).keepOnly(kept);
                moduleTags.updateModules(policy.graph());
                new CrossRepoDependencies(repoContext.repo()).recordEdges(policy.graph());
                branch = new Branch(name, tip, policy.config().drift(), keys);
            } catch (DiagnosticException e) {
                LOGGER.log(Level.WARNING, () -> repoContext.repo().name() + ": " + e.getMessage());
                branch = new Branch(name, tip, branch.settings(), branch.keys());
            }
        }
        driftIssues.onDriftLogChanged();
    }

    private void scheduleDriftChecks(RepositoryClient client, Instant now) throws IOException {
        DriftSchedule before = driftSchedule;
        // After downtime, only a scheduled time within the last hour is caught up on.
        DriftSchedule next = before != null
                ? before
                : documents.read(SCHEDULE_DOCUMENT, DriftSchedule.class).orElse(DriftSchedule.EMPTY);
        if (before == null && !next.firedAt().plus(HOUR).isAfter(now)) {
            next = next.dropDueBefore(Instant.MAX);
        }
        Optional<Cron> cron = branch.settings().schedule().map(Cron::parse);
        Optional<Instant> firing =
                cron.flatMap(schedule -> schedule.lastFiring(now)).filter(next.firedAt()::isBefore);
        if (firing.isPresent()) {
            releaseAbandonedLocks(client);
            next = next.fire(firing.get(), branch.keys());
        } else if (cron.isEmpty()) {
            next = next.dropDueBefore(Instant.MAX);
        }
        if (next.due().values().stream().anyMatch(turn -> !turn.isAfter(now)) && canStartDriftBuild(now)) {
            List<String> ready = next.dueStacks(now);
            if (!ready.isEmpty()) {
                branchBuilds.add(Mode.DRIFT, Trigger.SCHEDULE, "stackorder", ready);
            }
            next = next.markStarted(now);
        }
        if (!next.equals(before)) {
            documents.write(SCHEDULE_DOCUMENT, next);
        }
        driftSchedule = next;
    }

    /**
     * Drift checks use one executor. Stacks that become due meanwhile share the next build. A build that hangs is
     * waited for an hour.
     */
    private boolean canStartDriftBuild(Instant now) throws IOException {
        return branchBuilds.open().stream()
                .filter(branchRequest -> branchRequest.mode() == Mode.DRIFT)
                .allMatch(branchRequest ->
                        branchRequest.claimed() && branchRequest.at().plus(HOUR).isBefore(now));
    }

    /**
     * Releases abandoned locks; polls handle those of closed pull requests. A lock that protects applied changes is
     * never released here.
     */
    private void releaseAbandonedLocks(RepositoryClient client) throws IOException {
        StackLocks locks = new StackLocks(repoContext.repo());
        locks.releaseOrphaned();
        for (int number : repoContext.repo().locks().stream()
                .map(StackLock::pull)
                .filter(pull -> pull > 0)
                .distinct()
                .toList()) {
            if (!client.hasPull(number)) {
                locks.release(number, lock -> !lock.outlastsPlans(), "GitHub no longer has the pull request");
            }
        }
    }
}
