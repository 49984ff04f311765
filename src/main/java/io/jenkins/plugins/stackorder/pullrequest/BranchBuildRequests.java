package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.lifecycle.DriftLog;
import io.jenkins.plugins.stackorder.pullrequest.host.CheckRun;
import io.jenkins.plugins.stackorder.pullrequest.record.BranchBuildRequest;
import io.jenkins.plugins.stackorder.run.Trigger;
import io.jenkins.plugins.stackorder.store.DocumentStore;
import io.jenkins.plugins.stackorder.support.metrics.Metric;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;

/** Stores and schedules the requests for builds of the default branch, until each build ends. */
final class BranchBuildRequests {
    private static final Logger LOGGER = Logger.getLogger(BranchBuildRequests.class.getName());
    private static final String DOCUMENT_NAME = "commissions";

    private static final String OUTCOMES_NAME = "branch-build-outcomes";
    private static final int MOST_OUTCOMES = 100;

    private record Stored(List<BranchBuildRequest> open) {}

    /** What came of a request to plan or apply: the run that it began, or else why there is none. */
    record Outcome(String request, String run, String error) {}

    private record Outcomes(List<Outcome> newestFirst) {}

    private final RepositoryContext repoContext;
    private final DocumentStore documents;
    private final BuildQueue buildQueue;
    private final MissingBuildTimer timer;

    BranchBuildRequests(RepositoryContext repoContext, DocumentStore documents, BuildQueue buildQueue) {
        this.repoContext = repoContext;
        this.documents = documents;
        this.buildQueue = buildQueue;
        this.timer = new MissingBuildTimer(repoContext.clock());
    }

    boolean has(Mode mode) throws IOException {
        return open().stream().anyMatch(branchRequest -> branchRequest.mode() == mode);
    }

    List<BranchBuildRequest> open() throws IOException {
        return documents.read(DOCUMENT_NAME, Stored.class).map(Stored::open).orElse(List.of());
    }

    /** @return the request's id */
    String add(Mode mode, Trigger trigger, String actor, Collection<String> keys) throws IOException {
        if (mode == Mode.APPLY) {
            throw new IllegalArgumentException("An apply must meet its preconditions first");
        }
        return add(mode, trigger, actor, keys, "");
    }

    /** Requests an apply that has met the preconditions. */
    String addApply(String actor, Collection<String> keys, String reviewedRun) throws IOException {
        return add(Mode.APPLY, Trigger.PUSH, actor, keys, reviewedRun);
    }

    private String add(Mode mode, Trigger trigger, String actor, Collection<String> keys, String reviewedRun)
            throws IOException {
        BranchBuildRequest branchRequest = new BranchBuildRequest(
                UUID.randomUUID().toString(),
                mode,
                trigger,
                actor,
                List.copyOf(keys),
                repoContext.clock().instant(),
                false,
                "",
                reviewedRun);
        update(open -> open.add(branchRequest));
        return branchRequest.id();
    }

    /** Schedules a build for each request, and drops the requests that get none in time. */
    void scheduleBuilds(String branch) throws IOException {
        for (BranchBuildRequest branchRequest : open()) {
            String id = branchRequest.id();
            if (branchRequest.queued()
                    ? buildQueue.isQueuedOrRunning(id)
                    : buildQueue.schedule(branchRequest, branch)) {
                timer.reset(id);
                if (!branchRequest.queued()) {
                    Metric.DISPATCHES_TOTAL.count(branchRequest.mode(), "scheduled");
                }
                update(open -> open.replaceAll(each -> each.id().equals(id) ? each.asQueued() : each));
            } else if (branchRequest.queued() && timer.hasExpired(id, MissingBuildTimer.BUILD_TIMEOUT)) {
                Metric.DISPATCHES_TOTAL.count(branchRequest.mode(), "lost");
                close(id, "Its build was cancelled or lost before it began.");
            } else if (!branchRequest.queued() && timer.hasExpired(id, MissingBuildTimer.PROJECT_TIMEOUT)) {
                Metric.DISPATCHES_TOTAL.count(branchRequest.mode(), "no_job");
                close(
                        id,
                        "Jenkins has no job for " + branch
                                + ". Scan the multibranch project, and check that it discovers that branch.");
            }
        }
    }

    /** Claims a request for a worker. Only the first worker gets it. */
    Optional<BranchBuildRequest> claim(String id, String worker) throws IOException {
        return update(open -> open.replaceAll(
                        each -> each.id().equals(id) && !each.claimed() ? each.claimedBy(worker) : each))
                .stream()
                .filter(each -> each.id().equals(id) && each.worker().equals(worker))
                .findFirst();
    }

    /** @param reason why it failed; used only if no worker has claimed it */
    void close(String id, String reason) throws IOException {
        repoContext.repo().exclusively(() -> {
            for (BranchBuildRequest branchRequest : open()) {
                if (branchRequest.id().equals(id) && !branchRequest.claimed()) {
                    recordFailure(branchRequest, reason);
                }
            }
            return update(open -> open.removeIf(each -> each.id().equals(id)));
        });
    }

    void recordFailure(BranchBuildRequest branchRequest, String reason) throws IOException {
        LOGGER.log(
                Level.WARNING,
                () -> "A " + branchRequest.mode() + " run of "
                        + repoContext.repo().name() + " did not begin. " + reason);
        if (branchRequest.mode() == Mode.DRIFT) {
            new DriftLog(repoContext.repo())
                    .recordMissed(
                            branchRequest.keys(),
                            CheckRun.truncate(reason, 500),
                            repoContext.clock().instant());
        } else {
            record(new Outcome(branchRequest.id(), "", CheckRun.truncate(reason, 2000)));
        }
    }

    void recordRun(BranchBuildRequest branchRequest, String run) throws IOException {
        record(new Outcome(branchRequest.id(), run, ""));
    }

    private void record(Outcome outcome) throws IOException {
        repoContext.repo().exclusively(() -> {
            documents.write(
                    OUTCOMES_NAME,
                    new Outcomes(Stream.concat(Stream.of(outcome), outcomes().stream())
                            .limit(MOST_OUTCOMES)
                            .toList()));
            return outcome;
        });
    }

    /** Those of the recent requests, newest first. */
    List<Outcome> outcomes() throws IOException {
        return documents
                .read(OUTCOMES_NAME, Outcomes.class)
                .map(Outcomes::newestFirst)
                .orElse(List.of());
    }

    Outcome outcome(String id) throws IOException {
        return outcomes().stream()
                .filter(outcome -> outcome.request().equals(id))
                .findFirst()
                .orElse(new Outcome(id, "", "Its build ended before it began a run. Ask again."));
    }

    private List<BranchBuildRequest> update(Consumer<List<BranchBuildRequest>> change) throws IOException {
        return repoContext.repo().exclusively(() -> {
            List<BranchBuildRequest> before = open();
            List<BranchBuildRequest> after = new ArrayList<>(before);
            change.accept(after);
            if (!after.equals(before)) {
                documents.write(DOCUMENT_NAME, new Stored(after));
            }
            return after;
        });
    }
}
