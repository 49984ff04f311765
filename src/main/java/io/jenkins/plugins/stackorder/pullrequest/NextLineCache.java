package io.jenkins.plugins.stackorder.pullrequest;

import io.jenkins.plugins.stackorder.config.ProjectsFile;
import io.jenkins.plugins.stackorder.config.RootConfig;
import io.jenkins.plugins.stackorder.config.StackConfig;
import io.jenkins.plugins.stackorder.lifecycle.Remedy;
import io.jenkins.plugins.stackorder.lifecycle.UnappliedChanges;
import io.jenkins.plugins.stackorder.pullrequest.authorization.ApplyDecision;
import io.jenkins.plugins.stackorder.pullrequest.host.Blob;
import io.jenkins.plugins.stackorder.pullrequest.host.FailureKind;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.host.Review;
import io.jenkins.plugins.stackorder.pullrequest.record.PlanAttempt;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestRecord;
import io.jenkins.plugins.stackorder.pullrequest.record.PullRequestState;
import io.jenkins.plugins.stackorder.pullrequest.report.NextLine;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.store.ApplyHistory;
import io.jenkins.plugins.stackorder.store.StackLock;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;

/**
 * Caches the "Next:" line of each pull request. Deciding whether it may be applied costs about ten requests and a scan,
 * so that is repeated only when an input has changed, and for one pull request in each tick. Changes that send no
 * event, such as to a branch's rules or a team, are found by slow periodic rechecks. Only the thread that ticks may use
 * it.
 */
final class NextLineCache {
    private static final Logger LOGGER = Logger.getLogger(NextLineCache.class.getName());
    private static final Duration MAX_AGE = Duration.ofHours(6);
    private static final Duration RECHECK_INTERVAL = Duration.ofSeconds(45);
    private static final Set<String> RULE_FILES =
            Set.of(RootConfig.FILE_NAME, StackConfig.FILE_NAME, ProjectsFile.FILE_NAME, "CODEOWNERS");

    interface Decider {
        ApplyDecision decide(int number) throws IOException;
    }

    /** The stored data that a decision depends on, without what changes with every comment and every poll. */
    private record Inputs(
            PullRequest.State state,
            boolean draft,
            boolean conflicts,
            String stackBase,
            Optional<PlanAttempt> attempt,
            int commands,
            List<StackRecord> stacks,
            List<StackLock> locks,
            List<ApplyHistory> histories,
            List<String> unapplied) {}

    /** @param commit of the default branch when it was decided */
    private record Line(String text, Inputs inputs, List<Review> reviews, String commit, Instant goodUntil) {}

    private final RepositoryContext repoContext;
    private final Decider decider;
    private final Map<Integer, Line> lines = new HashMap<>();
    private final Set<Integer> reviewsMayHaveChanged = new HashSet<>();
    private String commit = "";
    private Map<String, Blob> ruleFiles = Map.of();
    private Instant recheckAt = Instant.EPOCH;

    NextLineCache(RepositoryContext repoContext, Decider decider) {
        this.repoContext = repoContext;
        this.decider = decider;
    }

    /** Something has happened to the pull request on GitHub, which may be a review. */
    void onPullRequestEvent(int number) {
        if (lines.containsKey(number)) {
            reviewsMayHaveChanged.add(number);
        }
    }

    void forget(int number) {
        lines.remove(number);
        reviewsMayHaveChanged.remove(number);
    }

    /** Empty until it is decided. */
    Optional<String> of(PullRequestState pullState) throws IOException {
        Optional<String> recorded = line(pullState).fromRecords();
        Line known = lines.get(pullState.pull().number());
        return recorded.isEmpty() && known != null && known.inputs().equals(inputs(pullState))
                ? Optional.of(known.text())
                : recorded;
    }

    /** @return the pull requests whose lines are dropped, as the default branch has other rules now */
    Set<Integer> invalidateOnRuleChange(RepositoryClient client) throws IOException {
        String valid = repoContext.pullRequests().validCommit();
        if (valid.equals(commit)) {
            return Set.of();
        }
        Map<String, Blob> before = ruleFiles;
        ruleFiles = repoContext.commits(client).filesNamed(valid, RULE_FILES);
        commit = valid;
        Set<Integer> dropped = new HashSet<>();
        lines.forEach((number, line) -> {
            if (!ruleFiles.equals(before) && !line.commit().equals(valid)) {
                dropped.add(number);
            }
        });
        dropped.forEach(this::forget);
        return dropped;
    }

    void update(RepositoryClient client, List<PullRequestState> pullStates) throws IOException {
        Map<PullRequestState, Line> decided = new IdentityHashMap<>();
        PullRequestState due = null;
        for (PullRequestState pullState : pullStates) {
            int number = pullState.pull().number();
            Line known = lines.get(number);
            if (pullState.pullRecord().lastAttempt() == null
                    || pullState.pull().fork()
                    || line(pullState).fromRecords().isPresent()) {
                forget(number);
            } else if (known != null && isStillValid(client, pullState, known)) {
                decided.put(pullState, known);
            } else {
                forget(number);
                due = due == null ? pullState : due;
            }
        }
        Instant now = repoContext.clock().instant();
        if (due == null && !now.isBefore(recheckAt)) {
            due = decided.entrySet().stream()
                    .filter(each -> !each.getValue().commit().equals(commit)
                            || each.getValue().goodUntil().isBefore(now))
                    .min(Comparator.comparing(each -> each.getValue().goodUntil()))
                    .map(Map.Entry::getKey)
                    .orElse(null);
            recheckAt = due == null ? recheckAt : now.plus(RECHECK_INTERVAL);
        }
        if (due != null) {
            decide(client, due);
        }
    }

    private boolean isStillValid(RepositoryClient client, PullRequestState pullState, Line known) throws IOException {
        int number = pullState.pull().number();
        try {
            return known.inputs().equals(inputs(pullState))
                    && (!reviewsMayHaveChanged.remove(number) || known.reviews().equals(client.reviews(number)));
        } catch (IOException e) {
            // The decision will say what cannot be read.
            return false;
        }
    }

    private void decide(RepositoryClient client, PullRequestState pullState) throws IOException {
        int number = pullState.pull().number();
        Inputs inputs = inputs(pullState);
        Instant now = repoContext.clock().instant();
        List<Review> reviews = List.of();
        String text;
        boolean lasting = false;
        try {
            reviews = client.reviews(number);
            ApplyDecision decision = decider.decide(number);
            text = line(pullState).of(decision);
            // GitHub lists a push, and works out conflicts, a little after the fact.
            lasting = !(decision instanceof ApplyDecision.Refused refused
                    && Set.of(Remedy.Kind.ASK_AGAIN, Remedy.Kind.PUSH)
                            .contains(refused.firstReason().remedy().kind()));
        } catch (IOException | RuntimeException e) {
            if (client.classify(e) == FailureKind.RATE_LIMIT) {
                throw e;
            }
            LOGGER.log(
                    Level.FINE,
                    e,
                    () -> "Cannot decide on " + repoContext.repo().name() + "#" + number);
            text = NextLine.undecided(FailureKind.describe(e));
        }
        // Deciding reads the pull request afresh, and may have found it changed.
        if (inputs.equals(inputs(repoContext.pullState(number)))) {
            lines.put(
                    number,
                    new Line(
                            text,
                            inputs,
                            reviews,
                            repoContext.pullRequests().validCommit(),
                            lasting ? now.plus(MAX_AGE) : now));
        }
    }

    private NextLine line(PullRequestState pullState) throws IOException {
        return new NextLine(
                pullState,
                unapplied(pullState),
                new ApplyQueue(repoContext).isWaiting(pullState.pull().number()));
    }

    private List<String> unapplied(PullRequestState pullState) throws IOException {
        return pullState.pull().open()
                ? List.of()
                : new UnappliedChanges(repoContext.repo())
                        .read()
                        .keysOf(pullState.pull().number());
    }

    private Inputs inputs(PullRequestState pullState) throws IOException {
        PullRequestRecord pullRecord = pullState.pullRecord();
        PullRequest pull = pullRecord.pull();
        List<StackRecord> stacks = pullState.stacks();
        Map<String, ApplyHistory> histories = repoContext.repo().applyHistories();
        return new Inputs(
                pull.state(),
                pull.draft(),
                pull.mergeable() == PullRequest.Mergeable.NO,
                pull.stackBase(),
                pullRecord.currentAttempt(),
                pullRecord.handledComments().size(),
                stacks,
                pullState.locks(),
                stacks.stream()
                        .map(stack -> histories.getOrDefault(stack.key(), ApplyHistory.NONE))
                        .toList(),
                unapplied(pullState));
    }
}
