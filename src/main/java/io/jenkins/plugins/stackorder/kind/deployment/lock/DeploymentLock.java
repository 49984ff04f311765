package io.jenkins.plugins.stackorder.kind.deployment.lock;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import edu.umd.cs.findbugs.annotations.CheckForNull;
import io.jenkins.plugins.stackorder.kind.deployment.Deployment;
import io.jenkins.plugins.stackorder.kind.deployment.Locking;
import io.jenkins.plugins.stackorder.kind.deployment.Provisioner;
import io.jenkins.plugins.stackorder.kind.deployment.ValueReference;
import io.jenkins.plugins.stackorder.kind.deployment.client.BackendOptions;
import io.jenkins.plugins.stackorder.kind.deployment.client.Consul;
import io.jenkins.plugins.stackorder.kind.deployment.values.ValueResolver;
import io.jenkins.plugins.stackorder.support.MayBeAbsent;
import io.jenkins.plugins.stackorder.support.client.ClientEnvironment;
import io.jenkins.plugins.stackorder.support.diagnostic.DiagnosticException;
import io.jenkins.plugins.stackorder.support.diagnostic.Location;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.kohsuke.accmod.Restricted;
import org.kohsuke.accmod.restrictions.NoExternalUse;

/** The lock of one deployment. It keeps nothing in memory, so any process can see the holder and release the lock. */
@Restricted(NoExternalUse.class)
public final class DeploymentLock {
    private static final int TRIES = 4;

    private final String name;
    private final Locking locking;
    private final LockBackend lockBackend;
    private final Clock clock;

    /**
     * @param hold the current holder; null if it changed too fast to tell
     * @param note for the log: who holds the lock, or which stale lock was released; else empty
     */
    public record Attempt(
            boolean taken, @MayBeAbsent @CheckForNull LockHolder hold, String note) {}

    DeploymentLock(String name, Locking locking, LockBackend lockBackend, Clock clock) {
        this.name = name;
        this.locking = locking;
        this.lockBackend = lockBackend;
        this.clock = clock;
    }

    /**
     * Opens it whatever {@code locking} says. Of the values, only those that the backend refers to are looked up.
     *
     * @param credentials as for {@link ValueResolver}
     * @param home where a lock that is a file is kept
     */
    public static DeploymentLock open(
            Deployment deployment,
            Map<String, String> environment,
            Map<String, String> credentials,
            Path root,
            Path home)
            throws IOException {
        Optional<Provisioner.Backend> backend = deployment.workspace().lockBackend();
        String type = backend.map(Provisioner.Backend::type).orElse("local");
        JsonNode configuration = MissingNode.getInstance();
        if (backend.isPresent() && Locking.SHARED_BACKENDS.contains(type)) {
            configuration = new ValueResolver(environment, credentials, root)
                    .resolveOnly(
                            deployment.declaredValues(),
                            ValueReference.findAll(backend.get().configuration()))
                    .expand(backend.get().configuration(), backend.get().location());
        }
        try {
            LockBackend lockBackend = createBackend(
                    type,
                    new BackendOptions(configuration, new ClientEnvironment(environment, root)),
                    deployment.name(),
                    home);
            return new DeploymentLock(deployment.name(), deployment.locking(), lockBackend, Clock.systemUTC());
        } catch (InterruptedIOException e) {
            throw e;
        } catch (IOException e) {
            throw new DiagnosticException(
                    backend.map(Provisioner.Backend::location).orElse(Location.of(deployment.file())),
                    "The lock of " + deployment.name() + " cannot be reached. " + e.getMessage());
        }
    }

    static LockBackend createBackend(String type, BackendOptions options, String name, Path home) throws IOException {
        String keyPrefix = "stackorder/locks/" + name;
        return switch (type) {
            case "consul" -> new ConsulLock(new Consul(options), keyPrefix);
            case "azurerm" -> new AzureLock(new BlobContainer(options), keyPrefix);
            case "s3" -> new VersionedObjectLock(new S3Object(options, keyPrefix + ".json"));
            case "gcs" -> new VersionedObjectLock(new GcsObject(options, keyPrefix + ".json"));
            case "terraform_cloud", "remote", "cloud" -> new TerraformCloudLock(options, name);
            default -> new VersionedObjectLock(new FileObject(home.resolve("deployment-locks"), name + ".json"));
        };
    }

    /**
     * Takes it if it is free or stale. An id that already holds it keeps it, and takes it anew once half of its time has
     * passed: after a long wait for an approval, the next stage must not begin under a lock that anybody may end.
     */
    public Attempt tryAcquire(LockHolder wanted) throws IOException {
        String note = "";
        for (int attempt = 0; attempt < TRIES; attempt++) {
            Optional<LockHolder> current = lockBackend.holder();
            if (current.isEmpty()) {
                LockHolder lockHolder = new LockHolder(wanted.id(), wanted.holder(), wanted.reason(), clock.instant());
                if (lockBackend.tryAcquire(lockHolder)) {
                    return new Attempt(true, lockHolder, note);
                }
            } else if (current.get().id().equals(wanted.id())) {
                if (attempt > 0 || !isOlder(current.get(), locking.staleSeconds() / 2)) {
                    return new Attempt(true, current.get(), note);
                }
                end(current.get(), LockHistoryEntry.Ending.RELEASED, wanted.holder());
            } else if (isStale(current.get()) && attempt < TRIES - 1) {
                if (end(current.get(), LockHistoryEntry.Ending.EXPIRED, wanted.holder())) {
                    note = "Ended the stale lock of " + name + ", held by " + current.get() + ".";
                }
            } else {
                return new Attempt(false, current.get(), name + " is locked by " + current.get() + ".");
            }
        }
        return new Attempt(false, null, "Another run is taking the lock of " + name + ".");
    }

    public Optional<LockHolder> holder() throws IOException {
        return lockBackend.holder();
    }

    public boolean isStale(LockHolder lockHolder) {
        return isOlder(lockHolder, locking.staleSeconds());
    }

    private boolean isOlder(LockHolder lockHolder, long seconds) {
        return !lockHolder.since().plusSeconds(seconds).isAfter(clock.instant());
    }

    /** False if this id does not hold it, in which case nothing changes. */
    public boolean release(String id) throws IOException {
        Optional<LockHolder> own = holder().filter(lockHolder -> lockHolder.id().equals(id));
        return own.isPresent()
                && end(own.get(), LockHistoryEntry.Ending.RELEASED, own.get().holder());
    }

    /** Releases someone else's lock. False if that holder no longer has it. */
    public boolean forceRelease(LockHolder lockHolder, String by) throws IOException {
        return end(lockHolder, LockHistoryEntry.Ending.FORCED, by);
    }

    private boolean end(LockHolder lockHolder, LockHistoryEntry.Ending ending, String by) throws IOException {
        return lockBackend.release(new LockHistoryEntry(lockHolder, clock.instant(), ending, by));
    }

    /** The latest former holders, the newest first. */
    public List<LockHistoryEntry> history(int count) throws IOException {
        return lockBackend.history().stream()
                .sorted(Comparator.comparing(
                                (LockHistoryEntry entry) -> entry.hold().since())
                        .reversed())
                .limit(count)
                .toList();
    }

    /** Where the lock is stored, for messages. */
    public String location() {
        return lockBackend.toString();
    }
}
