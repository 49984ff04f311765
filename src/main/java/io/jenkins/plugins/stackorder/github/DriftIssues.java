package io.jenkins.plugins.stackorder.github;

import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.control.DriftEntry;
import io.jenkins.plugins.stackorder.control.DriftLog;
import io.jenkins.plugins.stackorder.github.api.Client;
import io.jenkins.plugins.stackorder.github.api.Pull;
import io.jenkins.plugins.stackorder.github.outbox.Letter;
import io.jenkins.plugins.stackorder.github.outbox.Receipt;
import io.jenkins.plugins.stackorder.github.report.DriftIssue;
import io.jenkins.plugins.stackorder.run.Drift;
import io.jenkins.plugins.stackorder.store.Shelf;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;

/** Works out which issue each stack should have from the drift log, and has the outbox deliver it. */
final class DriftIssues {
    /** The outbox's tray for what belongs to no pull request. */
    private static final int TRAY = 0;

    private static final String ADDRESS = "jenkins";

    private record Address(String url) {}

    /** What a letter is written from. */
    private record Basis(@CheckForNull DriftEntry entry, boolean abandoned) {}

    private final Office office;
    private final Shelf shelf;
    private final DriftLog log;
    private final AtomicBoolean stale = new AtomicBoolean(true);
    private final Map<String, Basis> written = new HashMap<>();
    private final Map<String, Letter.Issue> unsent = new TreeMap<>();

    DriftIssues(Office office, Shelf shelf) {
        this.office = office;
        this.shelf = shelf;
        this.log = new DriftLog(office.repo());
    }

    /** The drift log may have changed. Any thread may call it. */
    void wake() {
        stale.set(true);
    }

    /** Notes the controller's URL, for the links to runs. */
    void linkTo(String url) throws IOException {
        shelf.write(ADDRESS, new Address(url));
    }

    /** @param wanted {@code drift.open_issue}; without it, issues from before are still closed */
    void deliver(Client client, boolean wanted) throws IOException {
        if (stale.getAndSet(false)) {
            compose(wanted);
        }
        if (unsent.isEmpty()) {
            return;
        }
        List<Letter> left = new ArrayList<>(office.outbox().outstanding(TRAY, List.copyOf(unsent.values())));
        office.outbox().deliver(client, Map.of(TRAY, left));
        Map<String, Integer> issues = log.issues();
        Map<String, Receipt> receipts = office.outbox().receipts(TRAY);
        for (Map.Entry<String, Letter.Issue> each : Map.copyOf(unsent).entrySet()) {
            Letter.Issue letter = each.getValue();
            if (left.contains(letter)) {
                continue;
            }
            unsent.remove(each.getKey());
            if (letter.open()) {
                issues.put(each.getKey(), (int) receipts.get(letter.key()).id());
            } else {
                issues.remove(each.getKey());
                written.remove(each.getKey());
                office.outbox().forget(TRAY, letter);
            }
        }
        log.saveIssues(issues);
    }

    private void compose(boolean wanted) throws IOException {
        Map<String, DriftEntry> latest = log.latest();
        Map<String, Integer> issues = log.issues();
        DriftIssue text = new DriftIssue(
                office.repo(),
                shelf.read(ADDRESS, Address.class).map(Address::url).orElse(""));
        Set<String> keys = new TreeSet<>(issues.keySet());
        keys.addAll(wanted ? latest.keySet() : Set.of());
        for (String key : keys) {
            Basis basis = basis(key, latest.get(key));
            DriftEntry entry = basis.entry();
            boolean known = issues.containsKey(key);
            if (basis.equals(written.get(key))) {
                continue;
            }
            if (!latest.containsKey(key) || (entry != null && entry.kind() == Drift.Kind.CLEAN && known)) {
                unsent.put(key, text.closing(key, entry));
            } else if (wanted && entry != null && (known || entry.kind().isDrift() || basis.abandoned())) {
                unsent.put(key, text.opening(entry, basis.abandoned()));
                // Noted first: should GitHub's answer be lost, the issue is still looked for and closed.
                issues.putIfAbsent(key, 0);
            } else {
                continue;
            }
            written.put(key, basis);
        }
        log.saveIssues(issues);
    }

    /** The last check that came to a conclusion, and whether the pull request that it blames was closed unmerged. */
    private Basis basis(String key, @CheckForNull DriftEntry newest) throws IOException {
        DriftEntry entry = newest == null || newest.kind().isConclusive()
                ? newest
                : log.history(key).stream()
                        .filter(old -> old.kind().isConclusive())
                        .findFirst()
                        .orElse(null);
        return new Basis(
                entry,
                entry != null
                        && entry.drift().pull() > 0
                        && office.ledger()
                                .find(entry.drift().pull())
                                .filter(dossier -> dossier.pull().state() == Pull.State.CLOSED)
                                .isPresent());
    }
}
