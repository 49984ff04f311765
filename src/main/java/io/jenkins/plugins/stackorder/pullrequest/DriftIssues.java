package io.jenkins.plugins.stackorder.pullrequest;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.lifecycle.DriftEntry;
import io.jenkins.plugins.stackorder.lifecycle.DriftLog;
import io.jenkins.plugins.stackorder.pullrequest.host.PullRequest;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.pullrequest.outbox.PendingWrite;
import io.jenkins.plugins.stackorder.pullrequest.outbox.SentWrite;
import io.jenkins.plugins.stackorder.pullrequest.report.DriftIssue;
import io.jenkins.plugins.stackorder.run.Drift;
import io.jenkins.plugins.stackorder.store.DocumentStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;

/** Opens, updates and closes each stack's drift issue from the drift log, through the outbox. */
final class DriftIssues {
    /** The outbox's id for drift issues, in place of a pull request's number. */
    private static final int DRIFT_OUTBOX = 0;

    private static final String JENKINS_URL_DOCUMENT = "jenkins";

    private record JenkinsUrl(String url) {}

    /** What an issue's text is made from. */
    private record IssueSource(@CheckForNull DriftEntry entry, boolean abandoned) {}

    private final RepositoryContext repoContext;
    private final DocumentStore documents;
    private final DriftLog log;
    private final AtomicBoolean stale = new AtomicBoolean(true);
    private final Map<String, IssueSource> written = new HashMap<>();
    private final Map<String, PendingWrite.Issue> unsent = new TreeMap<>();

    DriftIssues(RepositoryContext repoContext, DocumentStore documents) {
        this.repoContext = repoContext;
        this.documents = documents;
        this.log = new DriftLog(repoContext.repo());
    }

    /** The drift log may have changed. Any thread may call it. */
    void onDriftLogChanged() {
        stale.set(true);
    }

    /** Notes the controller's URL, for the links to runs. */
    void saveJenkinsUrl(String url) throws IOException {
        documents.write(JENKINS_URL_DOCUMENT, new JenkinsUrl(url));
    }

    String jenkinsUrl() throws IOException {
        return documents
                .read(JENKINS_URL_DOCUMENT, JenkinsUrl.class)
                .map(JenkinsUrl::url)
                .orElse("");
    }

    /** @param wanted {@code drift.open_issue}; without it, issues from before are still closed */
    void publish(RepositoryClient client, boolean wanted) throws IOException {
        if (stale.getAndSet(false)) {
            prepareWrites(wanted);
        }
        if (unsent.isEmpty()) {
            return;
        }
        List<PendingWrite> left =
                new ArrayList<>(repoContext.outbox().pending(DRIFT_OUTBOX, List.copyOf(unsent.values())));
        repoContext.outbox().deliver(client, Map.of(DRIFT_OUTBOX, left));
        Map<String, Integer> issues = log.issues();
        Map<String, SentWrite> sentWrites = repoContext.outbox().sentWrites(DRIFT_OUTBOX);
        for (Map.Entry<String, PendingWrite.Issue> each : Map.copyOf(unsent).entrySet()) {
            PendingWrite.Issue write = each.getValue();
            if (left.contains(write)) {
                continue;
            }
            unsent.remove(each.getKey());
            if (write.open()) {
                issues.put(each.getKey(), (int) sentWrites.get(write.key()).id());
            } else {
                issues.remove(each.getKey());
                written.remove(each.getKey());
                repoContext.outbox().forget(DRIFT_OUTBOX, write);
            }
        }
        log.saveIssues(issues);
    }

    private void prepareWrites(boolean wanted) throws IOException {
        Map<String, DriftEntry> latest = log.latest();
        Map<String, Integer> issues = log.issues();
        DriftIssue text = new DriftIssue(repoContext.repo(), jenkinsUrl());
        Set<String> keys = new TreeSet<>(issues.keySet());
        keys.addAll(wanted ? latest.keySet() : Set.of());
        for (String key : keys) {
            IssueSource issueSource = issueSource(key, latest.get(key));
            DriftEntry entry = issueSource.entry();
            boolean known = issues.containsKey(key);
            if (issueSource.equals(written.get(key))) {
                continue;
            }
            if (!latest.containsKey(key) || (entry != null && entry.kind() == Drift.Kind.CLEAN && known)) {
                unsent.put(key, text.closeIssue(key, entry));
            } else if (wanted && entry != null && (known || entry.kind().isDrift() || issueSource.abandoned())) {
                unsent.put(key, text.openIssue(entry, issueSource.abandoned()));
                // Stored first, so that the issue is still found and closed if GitHub's response is lost.
                issues.putIfAbsent(key, 0);
            } else {
                continue;
            }
            written.put(key, issueSource);
        }
        log.saveIssues(issues);
    }

    /** The last check that came to a conclusion, and whether the pull request that it blames was closed unmerged. */
    private IssueSource issueSource(String key, @CheckForNull DriftEntry newest) throws IOException {
        DriftEntry entry = newest == null || newest.kind().isConclusive()
                ? newest
                : log.history(key).stream()
                        .filter(old -> old.kind().isConclusive())
                        .findFirst()
                        .orElse(null);
        return new IssueSource(
                entry,
                entry != null
                        && entry.drift().pull() > 0
                        && repoContext
                                .pullRequests()
                                .find(entry.drift().pull())
                                .filter(pullRecord -> pullRecord.pull().state() == PullRequest.State.CLOSED)
                                .isPresent());
    }
}
