package io.jenkins.plugins.stackorder.notification;

import io.jenkins.plugins.stackorder.lifecycle.DriftEntry;
import io.jenkins.plugins.stackorder.lifecycle.DriftLog;
import io.jenkins.plugins.stackorder.lifecycle.UnappliedChanges;
import io.jenkins.plugins.stackorder.run.ApprovalCheckpoint;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.run.RunSpec;
import io.jenkins.plugins.stackorder.run.StackRecord;
import io.jenkins.plugins.stackorder.run.StackStatus;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Words;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Finds in a repository's records what has not been told yet. It only reads, and takes no lock. Use an instance once. */
final class EventFinder {
    private static final int MOST_NAMES = 5;
    /** A merge is unapplied for a while even when all goes well. */
    private static final Duration UNAPPLIED_GRACE = Duration.ofMinutes(10);

    private final RepoStore repo;
    private final Set<String> told;
    private final SortedSet<String> present = new TreeSet<>();
    private final List<Notification> found = new ArrayList<>();
    private final Set<String> applying = new HashSet<>();

    /** @param told the events that were present at the last look */
    EventFinder(RepoStore repo, Collection<String> told) {
        this.repo = repo;
        this.told = Set.copyOf(told);
    }

    List<String> present() {
        return List.copyOf(present);
    }

    List<Notification> found() {
        return found;
    }

    private boolean isNew(String event) {
        return present.add(event) && !told.contains(event);
    }

    void lookAtApply(RunRecord run) {
        if (!run.status().isOver()) {
            run.stacks().stream().filter(stack -> !stack.leftOut()).forEach(stack -> applying.add(stack.key()));
            for (ApprovalCheckpoint checkpoint : run.checkpoints()) {
                Optional<String> who = checkpoint.whoMayApprove();
                if (who.isPresent()
                        && !run.interrupted()
                        && isNew("approval " + run.id() + " " + checkpoint.environment())) {
                    add(
                            Notification.Kind.APPROVAL,
                            run,
                            checkpoint.stacks(),
                            "The approval is for " + checkpoint.environment() + ". " + who.get());
                }
            }
        }
        // One message tells of all that fail together, and a wait for an approval does not delay it.
        if (run.stacks().stream().noneMatch(stack -> stack.status().isRunning())) {
            List<String> failed = newlyEnded(run, StackStatus.FAILED);
            if (!failed.isEmpty()) {
                add(Notification.Kind.FAILED, run, failed, "The run's page has the error.");
            }
            List<String> unknown = newlyEnded(run, StackStatus.UNKNOWN);
            if (!unknown.isEmpty()) {
                add(Notification.Kind.UNKNOWN, run, unknown, "Compare the state with what exists, then unlock.");
            }
        } else {
            told.stream().filter(event -> event.startsWith("ended " + run.id())).forEach(present::add);
        }
    }

    private List<String> newlyEnded(RunRecord run, StackStatus status) {
        return run.stacks().stream()
                .filter(stack -> stack.status() == status && stack.halt() != StackRecord.Halt.REJECTED)
                .map(StackRecord::key)
                .filter(key -> isNew("ended " + run.id() + " " + status + " " + key))
                .toList();
    }

    private void add(Notification.Kind kind, RunRecord run, List<String> keys, String next) {
        RunSpec spec = run.spec();
        found.add(new Notification(
                kind,
                repo.name() + ", " + spec.origin() + " at commit "
                        + spec.source().shortSha() + ", asked for by "
                        + spec.origin().actor() + ": " + Words.firstFew(keys, MOST_NAMES) + ". " + next,
                run.id()));
    }

    /** A stack is told of again only after a check has found it without drift. */
    void lookAtDrift() throws IOException {
        List<String> keys = new DriftLog(repo)
                .latest().values().stream()
                        .filter(entry -> entry.drifted() && isNew("drift " + entry.driftedSince() + " " + entry.key()))
                        .map(DriftEntry::key)
                        .toList();
        if (!keys.isEmpty()) {
            found.add(new Notification(
                    Notification.Kind.DRIFT,
                    repo.name() + ": " + Words.firstFew(keys, MOST_NAMES) + ". Each stack's page has \"Plan a fix\".",
                    ""));
        }
    }

    /** Call it after the applies, as a change that one of them is applying is not told of. */
    void lookAtDefaultBranch(Instant now) throws IOException {
        Set<String> keys = new LinkedHashSet<>();
        for (UnappliedChanges.Change change : new UnappliedChanges(repo).read().changes()) {
            String event = "unapplied " + change.commit() + " " + change.key();
            boolean due = !applying.contains(change.key())
                    && change.since().plus(UNAPPLIED_GRACE).isBefore(now);
            if ((due || told.contains(event)) && isNew(event)) {
                keys.add(change.key());
            }
        }
        if (!keys.isEmpty()) {
            found.add(new Notification(
                    Notification.Kind.UNAPPLIED,
                    repo.name() + " has changes that no apply has carried out, to " + Words.firstFew(keys, MOST_NAMES)
                            + ". Each stack's page has \"Plan a fix\".",
                    ""));
        }
    }
}
