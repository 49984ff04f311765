package io.jenkins.plugins.stackorder.pullrequest.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jenkins.plugins.stackorder.pullrequest.host.CheckRun;
import io.jenkins.plugins.stackorder.pullrequest.host.FailureKind;
import io.jenkins.plugins.stackorder.pullrequest.host.RepositoryClient;
import io.jenkins.plugins.stackorder.store.DocumentStore;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.support.Sha256;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/**
 * Sends comments, checks and issues to GitHub. They are not queued as events: each is compared with what was last sent
 * under its key, so any number of changes cost one write, and nothing is lost to an outage or a restart. Only one
 * thread may {@link #deliver}.
 */
@Restricted(NoExternalUse.class)
public final class Outbox {
    private static final Logger LOGGER = Logger.getLogger(Outbox.class.getName());
    private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(20);
    private static final Duration RETRY_DELAY_AFTER_DENIAL = Duration.ofMinutes(5);
    private static final Duration RETRY_DELAY_AFTER_ERROR = Duration.ofSeconds(10);

    private record Stored(List<PendingWrite.Reply> notes, Map<String, SentWrite> receipts) {}

    private final RepoStore repo;
    private final DocumentStore documents;
    private final RateLimiter limiter;
    private final Clock clock;
    private final Map<String, Instant> postponed = new ConcurrentHashMap<>();

    /** Cached, as the same writes are compared at every tick. */
    private final Map<PendingWrite, String> digests = Collections.synchronizedMap(new WeakHashMap<>());

    public Outbox(RepoStore repo, DocumentStore documents, RateLimiter limiter, Clock clock) {
        this.repo = repo;
        this.documents = documents;
        this.limiter = limiter;
        this.clock = clock;
    }

    public void post(int pull, PendingWrite.Reply reply) throws IOException {
        update(pull, stored -> {
            if (stored.notes().stream().noneMatch(other -> other.key().equals(reply.key()))) {
                stored.notes().add(reply);
            }
        });
    }

    /** Cancels a reply that is not sent yet. */
    public void cancel(int pull, PendingWrite.Reply reply) throws IOException {
        update(pull, stored -> stored.notes().remove(reply));
    }

    public Map<String, SentWrite> sentWrites(int pull) throws IOException {
        return load(pull).receipts();
    }

    /** The unsent replies, and those of the writes that differ from what was last sent. */
    public List<PendingWrite> pending(int pull, List<PendingWrite> writes) throws IOException {
        Stored stored = load(pull);
        return Stream.concat(stored.notes().stream(), writes.stream().filter(write -> {
                    SentWrite sent = stored.receipts().get(write.key());
                    return sent == null || !sent.digest().equals(digest(write));
                }))
                .toList();
    }

    /**
     * Sends as many as the rate limiter allows, the urgent ones of each pull request first.
     *
     * @param pending by pull request; what is sent or given up is removed from the lists
     * @throws IOException if GitHub cannot be reached; nothing is lost
     */
    public void deliver(RepositoryClient client, Map<Integer, List<PendingWrite>> pending) throws IOException {
        postponed.values().removeIf(until -> !until.isAfter(clock.instant()));
        for (Map.Entry<Integer, List<PendingWrite>> stored : pending.entrySet()) {
            deliver(client, stored.getKey(), stored.getValue());
        }
    }

    private void deliver(RepositoryClient client, int pull, List<PendingWrite> writes) throws IOException {
        for (PendingWrite write : writes.stream()
                .sorted(Comparator.comparing(each -> each.priority().rank()))
                .toList()) {
            if (!limiter.hasRoom(rateLimitKey(pull), write.priority()) || !isDue(pull, write)) {
                continue;
            }
            if (!limiter.tryAcquire(rateLimitKey(pull), write.priority())) {
                return;
            }
            if (send(client, pull, write)) {
                writes.remove(write);
            }
        }
    }

    /** Sends a check ahead of all that waits, unless GitHub has been given one of that name for the commit. */
    public synchronized void sendFirst(RepositoryClient client, int pull, PendingWrite.CheckWrite checkWrite)
            throws IOException {
        if (!sentWrites(pull).containsKey(checkWrite.key())
                && isDue(pull, checkWrite)
                && limiter.tryAcquireEarly(rateLimitKey(pull))) {
            send(client, pull, checkWrite);
        }
    }

    private String rateLimitKey(int pull) {
        return repo.name() + "#" + pull;
    }

    private boolean isDue(int pull, PendingWrite write) throws IOException {
        SentWrite sent = write.priority() == PendingWrite.Priority.PROGRESS
                ? sentWrites(pull).get(write.key())
                : null;
        return !postponed.containsKey(pull + write.key())
                && (sent == null || !sent.at().plus(PROGRESS_INTERVAL).isAfter(clock.instant()));
    }

    private synchronized boolean send(RepositoryClient client, int pull, PendingWrite write) throws IOException {
        long id = 0;
        try {
            id = write(client, pull, write);
        } catch (IOException e) {
            FailureKind kind = client.classify(e);
            if (kind == FailureKind.RATE_LIMIT) {
                limiter.pause();
                throw e;
            }
            if (kind == FailureKind.OUTAGE) {
                // Postpone it, so that the others are sent if only this write makes GitHub fail.
                postponed.put(pull + write.key(), clock.instant().plus(RETRY_DELAY_AFTER_ERROR));
                // The write may have succeeded, so what GitHub shows is no longer known.
                update(
                        pull,
                        stored -> stored.receipts()
                                .computeIfPresent(
                                        write.key(), (key, old) -> new SentWrite("", old.at(), old.check(), 0)));
                throw e;
            }
            LOGGER.log(
                    Level.WARNING,
                    () -> "GitHub refused a write to " + repo.name() + "#" + pull + " (" + write.key() + "): "
                            + FailureKind.describe(e));
            // A check that GitHub goes on showing as it was may be a green merge gate, so it is never given up.
            if (kind == FailureKind.DENIED
                    || (write instanceof PendingWrite.CheckWrite
                            && sentWrites(pull).containsKey(write.key()))) {
                postponed.put(pull + write.key(), clock.instant().plus(RETRY_DELAY_AFTER_DENIAL));
                return false;
            }
        }
        CheckRun check = write instanceof PendingWrite.CheckWrite checkWrite
                ? new CheckRun(
                        checkWrite.check().sha(),
                        checkWrite.check().name(),
                        checkWrite.check().result(),
                        checkWrite.check().title(),
                        "",
                        "")
                : null;
        SentWrite sent = new SentWrite(digest(write), clock.instant(), check, id);
        update(pull, stored -> {
            if (write instanceof PendingWrite.Reply) {
                stored.notes().remove(write);
            } else {
                stored.receipts().put(write.key(), sent);
            }
        });
        return true;
    }

    private long write(RepositoryClient client, int pull, PendingWrite write) throws IOException {
        if (write instanceof PendingWrite.CheckWrite checkWrite) {
            SentWrite last = sentWrites(pull).get(write.key());
            CheckRun before = last == null ? null : last.check();
            // A check run that has a conclusion keeps it, so to be pending again takes a new one.
            boolean afresh = before == null
                    || (checkWrite.check().result() == CheckRun.Result.PENDING
                            && before.result() != CheckRun.Result.PENDING);
            return writeCheck(client, checkWrite.check(), afresh ? 0 : last.id());
        }
        if (write instanceof PendingWrite.Issue issue) {
            SentWrite last = sentWrites(pull).get(write.key());
            int number = last == null ? 0 : (int) last.id();
            return issue.open()
                    ? client.writer().openIssue(number, issue.label(), issue.title(), issue.text())
                    : client.writer().closeIssue(number, issue.label(), issue.text());
        }
        if (write instanceof PendingWrite.Comment comment) {
            client.writer().upsertComment(pull, comment.body());
        } else if (write instanceof PendingWrite.IssueReply reply) {
            client.writer().upsertIssueComment(reply.issue(), reply.body());
        } else if (write instanceof PendingWrite.Reply reply && reply.comment() == 0) {
            client.writer().upsertComment(pull, reply.text());
        } else if (write instanceof PendingWrite.Reply reply) {
            client.writer().addReaction(pull, reply.comment(), reply.text());
        }
        return 0;
    }

    /** If GitHub rejects the check's text or its link, the result is sent without them. */
    private static long writeCheck(RepositoryClient client, CheckRun check, long id) throws IOException {
        try {
            return client.writer().writeCheck(check, id);
        } catch (IOException e) {
            if (client.classify(e) != FailureKind.REJECTED) {
                throw e;
            }
            LOGGER.log(
                    Level.WARNING, () -> "GitHub rejected the check " + check.name() + ": " + FailureKind.describe(e));
            return client.writer()
                    .writeCheck(
                            new CheckRun(
                                    check.sha(), check.name(), check.result(), "See the comment or Jenkins", "", ""),
                            0);
        }
    }

    /** Forgets what was sent under any other keys than these writes'. */
    public void keepOnly(int pull, List<PendingWrite> writes) throws IOException {
        Set<String> keys = writes.stream().map(PendingWrite::key).collect(Collectors.toSet());
        update(pull, stored -> stored.receipts().keySet().retainAll(keys));
    }

    public void forget(int pull, PendingWrite write) throws IOException {
        update(pull, stored -> stored.receipts().remove(write.key()));
    }

    private String digest(PendingWrite write) {
        return digests.computeIfAbsent(write, Outbox::hash);
    }

    private static String hash(PendingWrite write) {
        Object content = write instanceof PendingWrite.CheckWrite checkWrite
                ? checkWrite.check()
                : write instanceof PendingWrite.Comment comment ? comment.body() : write;
        return Sha256.of(content.toString().getBytes(UTF_8));
    }

    private Stored load(int pull) throws IOException {
        return documents.read("outbox-" + pull, Stored.class).orElse(new Stored(List.of(), Map.of()));
    }

    private void update(int pull, Consumer<Stored> change) throws IOException {
        repo.exclusively(() -> {
            Stored before = load(pull);
            Stored after = new Stored(new ArrayList<>(before.notes()), new TreeMap<>(before.receipts()));
            change.accept(after);
            if (!after.equals(before)) {
                documents.write("outbox-" + pull, after);
            }
            return after;
        });
    }
}
