package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.pullrequest.outbox.PendingWrite;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.pullrequest.report.PullRequestStatus;
import io.jenkins.plugins.stackorder.pullrequest.report.StackText;
import io.jenkins.plugins.stackorder.run.RunRecord;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Works out the comments and checks that each pull request should have, and which of them the outbox must still send.
 */
final class StatusPublisher {
    private record Report(PullRequestState state, Optional<String> next, List<PendingWrite> writes) {}

    private final RepositoryContext repoContext;
    private final NextLineCache nextLineCache;

    /** Plan texts are large, so a report is written anew only when its records have changed. */
    private final Map<Integer, Report> reports = new HashMap<>();

    /** Kept only until the report has reached GitHub. */
    private final Map<Integer, StackText> texts = new HashMap<>();

    StatusPublisher(RepositoryContext repoContext, NextLineCache nextLineCache) {
        this.repoContext = repoContext;
        this.nextLineCache = nextLineCache;
    }

    /** The writes that have not reached GitHub, by pull request. */
    Map<Integer, List<PendingWrite>> pendingWrites(List<PullRequestState> pullStates) throws IOException {
        Map<Integer, List<PendingWrite>> pending = new LinkedHashMap<>();
        for (PullRequestState pullState : pullStates) {
            int number = pullState.pull().number();
            Report report = reports.get(number);
            Optional<String> next = nextLineCache.of(pullState);
            if (report == null
                    || !report.state().equals(pullState)
                    || !report.next().equals(next)) {
                RunRecord plans = pullState.lastPlanRun();
                report = new Report(
                        pullState,
                        next,
                        PullRequestStatus.writes(
                                pullState,
                                next,
                                plans == null
                                        ? Map.of()
                                        : repoContext
                                                .repo()
                                                .runDetails(plans.id())
                                                .via(),
                                texts.computeIfAbsent(number, same -> new StackText(repoContext.repo())),
                                repoContext.outbox().sentWrites(number)));
                reports.put(number, report);
            }
            pending.put(number, new ArrayList<>(repoContext.outbox().pending(number, report.writes())));
        }
        return pending;
    }

    void forget(int number) {
        reports.remove(number);
        nextLineCache.forget(number);
    }

    /** Called once GitHub has every write. Nothing more is sent until the records change. */
    void markPublished(int number) throws IOException {
        texts.remove(number);
        Report report = reports.get(number);
        if (!report.writes().isEmpty() && !PullRequestStatus.awaitsFirstPlan(report.state())) {
            reports.put(number, new Report(report.state(), report.next(), List.of()));
            repoContext
                    .outbox()
                    .keepOnly(
                            number,
                            report.writes().stream()
                                    .filter(write -> !PullRequestStatus.retiresCheck(write))
                                    .toList());
        }
    }
}
