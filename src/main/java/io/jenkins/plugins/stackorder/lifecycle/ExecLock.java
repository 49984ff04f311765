package io.jenkins.plugins.stackorder.lifecycle;

import io.jenkins.plugins.stackorder.graph.StackState;
import io.jenkins.plugins.stackorder.run.StackSpec;
import io.jenkins.plugins.stackorder.store.RepoStore;
import io.jenkins.plugins.stackorder.store.StackLock;
import java.io.Closeable;
import java.io.IOException;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The lock and the audit entry of a command of the tool that a person runs on a stack. Closing it frees the lock. */
@Restricted(NoExternalUse.class)
public final class ExecLock implements Closeable {
    private final RepoStore repo;
    private final Optional<StackLock> own;

    /** The lock of an unknown apply, for which this one stands in. */
    private final Optional<StackLock> replaced;

    /** What a command does to a state. */
    public enum Access {
        READ,
        WRITE,
        /** It mends the state, so a pull request's lock or an unfinished move is no reason to refuse it. */
        RECOVER
    }

    /** @param details for the audit log, with {@code command} among them; redacted */
    public record Request(StackSpec stack, Access access, String actor, String action, Map<String, String> details) {}

    private ExecLock(RepoStore repo, Optional<StackLock> own, Optional<StackLock> replaced) {
        this.repo = repo;
        this.own = own;
        this.replaced = replaced;
    }

    /**
     * The lock of a stack whose apply is unknown is there for a person to put the state right, so it is no obstacle, and is back afterwards.
     *
     * @throws Refusal if somebody else may write the state
     */
    public static ExecLock acquire(RepoStore repo, Request request) throws IOException {
        StackSpec stack = request.stack();
        return repo.exclusively(() -> {
            Optional<StackLock> held = repo.lock(stack.key());
            if (request.access() != Access.READ) {
                requireFree(repo, request);
            }
            repo.audit().append(request.actor(), request.action(), repo.name() + "//" + stack.key(), request.details());
            if (request.access() == Access.READ) {
                return new ExecLock(repo, Optional.empty(), Optional.empty());
            }
            new MoveLog(repo).forgetDone(stack.key());
            // A pull request's lock follows that pull request, and must not be put back after a merge.
            if (held.filter(lock -> lock.pull() > 0).isPresent()) {
                return new ExecLock(repo, Optional.empty(), Optional.empty());
            }
            Instant now = Instant.now();
            StackLock lock = new StackLock(
                    repo.name() + "//" + stack.key(),
                    stack.key(),
                    stack.stateId(),
                    repo.runs().newId(now),
                    request.actor(),
                    now,
                    "running \"" + request.details().get("command") + "\"",
                    0,
                    StackLock.HeldUntil.RUN,
                    StackState.NONE,
                    false);
            repo.saveLock(lock);
            return new ExecLock(repo, Optional.of(lock), held);
        });
    }

    private static void requireFree(RepoStore repo, Request request) throws IOException {
        String key = request.stack().key();
        boolean recovers = request.access() == Access.RECOVER;
        for (StackLock lock : repo.locks()) {
            boolean idle = lock.kept() == StackLock.HeldUntil.UNKNOWN
                    || (recovers && lock.pull() > 0 && !repo.runs().active().contains(lock.runId()));
            if (lock.covers(request.stack()) && !idle) {
                throw new Refusal("Nothing was run: " + StackLocks.describe(key, lock)
                        + " Wait until that ends, or unlock " + lock.stackKey() + ".");
            }
        }
        for (MoveLog.Unfinished open : new MoveLog(repo).unfinished()) {
            if (!recovers && open.move().involves(key)) {
                throw new Refusal("Nothing was run. " + MoveChecks.describe(open));
            }
        }
    }

    @Override
    public void close() throws IOException {
        if (own.isPresent()) {
            String key = own.get().stackKey();
            repo.exclusively(() -> {
                if (repo.lock(key).equals(own)) {
                    repo.saveLocks(Stream.concat(
                                    repo.locks().stream()
                                            .filter(lock -> !lock.stackKey().equals(key)),
                                    replaced.stream())
                            .toList());
                }
                return repo;
            });
        }
    }
}
