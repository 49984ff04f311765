package io.jenkins.plugins.stackorder.notification;

import io.jenkins.plugins.stackorder.config.Mode;
import io.jenkins.plugins.stackorder.run.RunRecord;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Tells a repository's webhooks of each event once. It follows the records, so no run ever waits for it. A message is
 * stored before it is sent, and tried for a day. Only one thread may use it for a repository.
 */
@Restricted(NoExternalUse.class)
public final class Notifier {
    private static final Logger LOGGER = Logger.getLogger(Notifier.class.getName());
    private static final String NAME = "notifications";
    private static final Duration LIFETIME = Duration.ofDays(1);
    /** How far back the first look goes, so that a new webhook is not sent the past. */
    private static final Duration FIRST_LOOK_BACK = Duration.ofMinutes(1);

    private static final Duration FIRST_RETRY = Duration.ofSeconds(10);
    private static final Duration LONGEST_RETRY = Duration.ofMinutes(10);
    private static final int MOST_UNSENT = 500;

    /** Sends a message to a webhook. */
    public interface Sender {
        /** @return why it was not accepted, if it was not */
        Optional<String> send(String webhook, Notification notification) throws IOException;
    }

    private record Unsent(String webhook, Notification notification, Instant since, Instant due) {}

    /**
     * @param newestRun the newest run that was looked at, or empty
     * @param applies those that were not over then
     */
    private record Stored(String newestRun, List<String> applies, List<String> told, List<Unsent> unsent) {}

    private final RepoStore repo;
    private final List<String> webhooks;
    private final Sender sender;

    /** @param webhooks names for them, which are not secret */
    public Notifier(RepoStore repo, List<String> webhooks, Sender sender) {
        this.repo = repo;
        this.webhooks = webhooks;
        this.sender = sender;
    }

    /** Looks for events, and sends each webhook its oldest message. One at a time keeps within the services' limits. */
    public void tick(Instant now) throws IOException {
        Optional<Stored> before = repo.documents(NAME).read(NAME, Stored.class);
        Stored stored = look(
                before.orElse(new Stored("", List.of(), List.of(), List.of())),
                now.minus(before.isPresent() ? LIFETIME : FIRST_LOOK_BACK),
                now);
        if (!before.equals(Optional.of(stored))) {
            repo.documents(NAME).write(NAME, stored);
        }
        List<Unsent> unsent = new ArrayList<>(stored.unsent());
        for (String webhook : webhooks) {
            Optional<Unsent> oldest = unsent.stream()
                    .filter(each -> each.webhook().equals(webhook))
                    .findFirst()
                    .filter(each -> !each.due().isAfter(now));
            if (oldest.isPresent()) {
                send(oldest.get(), unsent, now);
                repo.documents(NAME)
                        .write(
                                NAME,
                                new Stored(stored.newestRun(), stored.applies(), stored.told(), List.copyOf(unsent)));
            }
        }
    }

    private void send(Unsent message, List<Unsent> unsent, Instant now) throws IOException {
        Optional<String> failure = sender.send(message.webhook(), message.notification());
        if (failure.isEmpty()) {
            unsent.remove(message);
            return;
        }
        LOGGER.log(
                message.due().equals(message.since()) ? Level.WARNING : Level.FINE,
                () -> "The webhook " + message.webhook() + " did not take a message about " + repo.name() + ": "
                        + failure.get() + ". Trying again later.");
        Duration wait =
                Collections.min(List.of(FIRST_RETRY.plus(Duration.between(message.since(), now)), LONGEST_RETRY));
        unsent.set(
                unsent.indexOf(message),
                new Unsent(message.webhook(), message.notification(), message.since(), now.plus(wait)));
    }

    private Stored look(Stored before, Instant oldest, Instant now) throws IOException {
        List<String> ids = before.newestRun().isEmpty() || repo.runs().hasBegunAfter(before.newestRun())
                ? repo.runs().ids()
                : List.of();
        SortedSet<String> candidates = new TreeSet<>(before.applies());
        candidates.addAll(repo.runs().active());
        for (String id : ids) {
            if (id.compareTo(before.newestRun()) <= 0
                    || read(id).filter(run -> run.spec().createdAt().isBefore(oldest))
                            .isPresent()) {
                break;
            }
            candidates.add(id);
        }
        // A run that began after the list was made is left for the next look, which would otherwise tell of it again.
        String newest = ids.stream().findFirst().orElse(before.newestRun());
        EventFinder events = new EventFinder(repo, before.told());
        List<String> open = new ArrayList<>();
        for (String id : candidates.headSet(newest + " ")) {
            read(id).filter(run -> run.mode() == Mode.APPLY).ifPresent(run -> {
                events.lookAtApply(run);
                if (!run.status().isOver()) {
                    open.add(id);
                }
            });
        }
        events.lookAtDrift();
        events.lookAtDefaultBranch(now);
        List<Unsent> unsent = new ArrayList<>(before.unsent());
        unsent.removeIf(each -> !webhooks.contains(each.webhook())
                || each.since().plus(LIFETIME).isBefore(now));
        events.found().forEach(found -> webhooks.forEach(webhook -> unsent.add(new Unsent(webhook, found, now, now))));
        return new Stored(
                newest,
                open,
                events.present(),
                List.copyOf(unsent.subList(Math.max(0, unsent.size() - MOST_UNSENT), unsent.size())));
    }

    /** A damaged record must not hold up the news of other runs. */
    private Optional<RunRecord> read(String id) throws IOException {
        try {
            return repo.runs().find(id);
        } catch (DiagnosticException e) {
            LOGGER.log(Level.FINE, e, () -> "Cannot read run " + id + " of " + repo.name());
            return Optional.empty();
        }
    }
}
